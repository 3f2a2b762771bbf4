"""The rows that a release was decided from, as a file for `evalsite decide`."""

from django.http import StreamingHttpResponse

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.tables.spreadsheet import CSV_TYPE, csv_chunks
from releases.models import Release
from web.downloads import named_after, streamed_download


def export_response(user: User, release: Release) -> StreamingHttpResponse:
    from analytics.stats.release.record import COLUMNS, UNIT

    if release.state != Release.State.DECIDED:
        raise Refusal(f"{release} has no decision, so there is nothing to export.")
    record(user, release.programme.project, "exported", f"the judgments of {release.title}")
    name = named_after(release.programme.name, f"release-{release.number}.csv")
    unit = release.unit
    rows = [[*COLUMNS, UNIT], *([*row, unit] for row in release.record.rows)]
    return streamed_download(name, csv_chunks(rows), CSV_TYPE)
