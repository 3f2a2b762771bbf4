"""The annotators as spreadsheets: their links, and the time they worked."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts.access import signed_in
from accounts.audit import record
from accounts.links import absolute_url
from analytics.downloads import attachment
from campaigns.assignment.status import status_of
from campaigns.models import Annotator, Campaign
from campaigns.team.completion import completion_for
from campaigns.team.crowd import DETAILS
from core.tables.spreadsheet import CSV_TYPE, csv_chunks

TIME_COLUMNS = (
    "annotator", "platform_id", *DETAILS, "screens", "minutes", "started_at", "last_seen_at", "status",
    "simulated", "code",
)  # fmt: skip


def links_file(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    rows = [
        [a.name, a.group, absolute_url(request, a.path)] for a in campaign.annotators.filter(revoked=False)
    ]
    return _file(request, campaign, "links", [["annotator", "group", "link"], *rows])


def time_file(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """For paying people, so this is the one export that has the platform's ids."""
    annotators = list(campaign.annotators.all())
    others = sorted({name for one in annotators for name in one.platform_details} - set(DETAILS))
    # Whoever opens the link chooses its parameters, so none may pass for one of our columns.
    header = [*TIME_COLUMNS, *(f"link: {name}" if name.lower() in TIME_COLUMNS else name for name in others)]
    rows = [[*_time_row(one), *(one.platform_details.get(name, "") for name in others)] for one in annotators]
    return _file(request, campaign, "time-worked", [header, *rows])


def _time_row(annotator: Annotator) -> list:
    moments = (annotator.started_at, annotator.last_seen_at)
    completion = completion_for(annotator)
    return [
        annotator.name,
        annotator.platform_id,
        *(annotator.platform_details.get(name, "") for name in DETAILS),
        annotator.answer_count,
        round(annotator.seconds / 60, 1),
        *(timezone.localtime(moment).isoformat(timespec="seconds") if moment else "" for moment in moments),
        "" if annotator.campaign.imported else status_of(annotator).value,
        "true" if annotator.campaign.simulated else "false",
        completion.code if completion else "",
    ]


def _file(request: HttpRequest, campaign: Campaign, name: str, rows: list[list]) -> HttpResponse:
    what = f"the annotators' {name.replace('-', ' ')} of campaign {campaign}"
    record(signed_in(request), campaign.project, "exported", what)
    return attachment(campaign, name, "csv", b"".join(csv_chunks(rows)), CSV_TYPE)
