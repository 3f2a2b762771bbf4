"""The rows that a release was decided from, as a file for `evalsite decide`."""

from django.http import StreamingHttpResponse

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.tables.spreadsheet import CSV_TYPE, csv_chunks
from releases.models import Release
from web.downloads import named_after, streamed_download


def export_response(user: User, release: Release) -> StreamingHttpResponse:
    from analytics.stats.release.record import COLUMNS

    if release.state != Release.State.DECIDED:
        raise Refusal(f"{release} has no decision, so there is nothing to export.")
    record(user, release.programme.project, "exported", f"the judgments of {release.title}")
    name = named_after(release.programme.name, f"release-{release.number}.csv")
    return streamed_download(name, csv_chunks([COLUMNS, *release.record.rows]), CSV_TYPE)
