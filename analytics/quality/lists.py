"""The annotators as spreadsheets: their links, and the time they worked."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts.access import signed_in
from accounts.links import absolute_url
from accounts.log import record
from analytics.downloads import attachment
from campaigns.crowd import DETAILS
from campaigns.models import Campaign
from exchange.formats.spreadsheet import csv_chunks


def links_file(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    rows = [
        [a.name, a.group, absolute_url(request, a.path)] for a in campaign.annotators.filter(revoked=False)
    ]
    return _file(request, campaign, "links", [["annotator", "group", "link"], *rows])


def time_file(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """For paying people, so this is the one export that has the platform's ids."""
    header = [
        "annotator",
        "platform_id",
        *DETAILS,
        "screens",
        "minutes",
        "started_at",
        "last_seen_at",
        "status",
        "simulated",
    ]
    return _file(request, campaign, "time-worked", [header, *_time_rows(campaign)])


def _time_rows(campaign: Campaign) -> Iterator[list]:
    for annotator in campaign.annotators.all():
        moments = (annotator.started_at, annotator.last_seen_at)
        yield [
            annotator.name,
            annotator.platform_id,
            *(annotator.platform_details.get(name, "") for name in DETAILS),
            annotator.answer_count,
            round(annotator.seconds / 60, 1),
            *(
                timezone.localtime(moment).isoformat(timespec="seconds") if moment else ""
                for moment in moments
            ),
            "excluded" if annotator.excluded_at else "failed the test" if annotator.failed_test else "",
            "true" if campaign.simulated else "false",
        ]


def _file(request: HttpRequest, campaign: Campaign, name: str, rows: list[list]) -> HttpResponse:
    record(
        signed_in(request),
        campaign.project,
        "exported",
        f"the annotators' {name.replace('-', ' ')} of campaign {campaign}",
    )
    return attachment(campaign, name, "csv", b"".join(csv_chunks(rows)), "text/csv; charset=utf-8")
