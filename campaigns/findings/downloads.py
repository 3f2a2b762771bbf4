"""Findings as CSV. There is no column of scores, so no analysis can take the file for a sample."""

from collections.abc import Iterable, Iterator
from itertools import chain

from django.http import StreamingHttpResponse

from campaigns.access import pinned_runs
from campaigns.findings.confirming import identity_of, outcomes_in, outcomes_of, require_confirming
from campaigns.models import Campaign
from checking.findings import FindingSelection
from core.tables.spreadsheet import CSV_TYPE, csv_chunks
from translation.checks.messages import Message
from web.downloads import named_after, streamed_download

COLUMNS = ["id", "system", "check", "message", "source", "output", "confirmation"]


def _response(name: str, rows: Iterable[list[str]]) -> StreamingHttpResponse:
    chunks = csv_chunks(chain([COLUMNS], rows))
    return streamed_download(named_after(name, "findings.csv", otherwise="set"), chunks, CSV_TYPE)


def findings_file(selection: FindingSelection) -> StreamingHttpResponse:
    selection.require_checked()
    listing_set = selection.status.settings.listing_set
    outcomes = outcomes_in(listing_set)

    def rows() -> Iterator[list[str]]:
        for one in selection.in_context.iterator():
            outcome = outcomes.get(identity_of(one), "") if outcomes else ""
            yield [
                one.listing.key,
                one.run.name,
                one.kind,
                one.message,
                one.listing.source,
                one.text,
                outcome,
            ]

    return _response(listing_set.name, rows())


def confirmations_file(campaign: Campaign) -> StreamingHttpResponse:
    """The findings as they were shown, even if the checks no longer find them."""
    require_confirming(campaign)
    names, outcomes = (
        {run.pk: run.name for run in pinned_runs(campaign)},
        outcomes_of(campaign.candidates.all()),
    )

    def rows() -> Iterator[list[str]]:
        for one in campaign.candidates.select_related("listing").order_by("listing__position", "number"):
            finding = one.finding
            said = [finding["check"], Message(*finding["wording"]).text(), one.listing.source, one.text]
            for pk in one.run_ids:
                yield [one.listing.key, names[pk], *said, outcomes.get(finding["identity"], "open")]

    return _response(campaign.name, rows())
