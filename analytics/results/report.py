"""Everything at once: the report as one HTML file, all tables as one workbook, and all files as one zip."""

import tempfile
import zipfile
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, product
from pathlib import Path

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.template.loader import render_to_string

from accounts.access import is_viewer
from accounts.audit import record
from accounts.models import User
from analytics.downloads import attachment, exhibit_response
from analytics.errors.counts import AllErrors
from analytics.errors.sheet import remarks_sheet
from analytics.errors.tables import error_tables
from analytics.overview import AllFigures, Overview
from analytics.results.dashboard import Dashboard, dashboard_of
from analytics.results.methods import methods_of
from analytics.results.summary import answer_chart
from analytics.stored_results import LatestResult, answer, ready
from campaigns.models import Campaign
from core.charts.rendering import chart_file
from core.tables import Table
from core.tables.files import table_file, workbook
from core.tables.spreadsheet import XLSX_TYPE
from exchange.judgments.exports import export_response, file_name
from exchange.judgments.remarks import has_remarks

REPORT, ALL_TABLES, EVERYTHING = "report.html", "tables.xlsx", "everything.zip"
MOST_VERDICTS_ON_A_SHEET = 2
STYLES = ("site/base.css", "site/site.css", "analytics/results.css", "analytics/report.css")


def file_response(request: HttpRequest, user: User, campaign: Campaign, file: str) -> HttpResponseBase:
    """The report, the workbook, the zip, or one table or chart, such as "systems.tex"."""
    if campaign.state == Campaign.State.DRAFT:
        raise Http404
    found = answer(campaign, AllFigures(), version=request.GET.get("v", ""))
    # The report is made to be sent on.
    names = file != REPORT or request.GET.get("names") in ("1", "true")
    names = names and not is_viewer(user, campaign.project)
    dashboard = dashboard_of(user, campaign, ready(found), names=names)
    response: HttpResponseBase
    if file == REPORT:
        content = report_html(dashboard, found).encode()
        response = attachment(campaign, "report", "html", content, "text/html; charset=utf-8")
    elif file == ALL_TABLES:
        response = attachment(campaign, "tables", "xlsx", _all_tables(dashboard), XLSX_TYPE)
    elif file == EVERYTHING and names:
        response = _zipped(file_name(campaign, "results", "zip"), _every_file(user, dashboard, found))
    else:
        first = filter(None, map(answer_chart, dashboard.topics))
        return exhibit_response(request, campaign, chain(dashboard.tables, dashboard.charts, first), file)
    record(user, campaign.project, "exported", f"the results of campaign {campaign} ({file})")
    return response


def report_styles() -> str:
    return "\n".join(Path(settings.ASSETS, "static", name).read_text("utf-8") for name in STYLES)


def _all_tables(dashboard: Dashboard) -> bytes:
    campaign = dashboard.campaign
    # They hold annotators' names and words.
    marked = _error_sheets(campaign) if dashboard.names and has_remarks(campaign) else []
    return workbook([*dashboard.tables, *marked], simulated=campaign.simulated)


def _every_file(
    user: User, dashboard: Dashboard, found: LatestResult[Overview]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    campaign, simulated = dashboard.campaign, dashboard.campaign.simulated
    unnamed = dashboard_of(user, campaign, dashboard.overview, names=False)
    named = partial(file_name, campaign)
    yield named("report", "html"), [report_html(unnamed, found).encode()]
    yield named("tables", "xlsx"), [_all_tables(dashboard)]
    yield named("judgments", "csv"), export_response(user, campaign, "csv")
    if has_remarks(campaign):
        yield named("mqm", "tsv"), export_response(user, campaign, "mqm")
    for table, format in product(dashboard.tables, ("csv", "tex")):
        yield f"tables/{named(table.name, format)}", [table_file(table, format, simulated=simulated)]
    for chart, format in product(dashboard.charts, ("svg", "pdf")):
        drawn = chart_file(chart, format, simulated=simulated, captioned=True, source=f"Campaign: {campaign}")
        yield f"charts/{named(chart.name, format)}", [drawn]


def _zipped(name: str, files: Iterable[tuple[str, Iterable[bytes]]]) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, chunks in files:
            with archive.open(path, "w", force_zip64=True) as entry:
                entry.writelines(chunks)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/zip")


def _error_sheets(campaign: Campaign) -> list[Table]:
    found = answer(campaign, AllErrors()).value or AllErrors().compute(campaign)
    counts = error_tables(campaign, found)
    return [*counts, sheet] if (sheet := remarks_sheet(campaign)) else counts


def report_html(dashboard: Dashboard, found: LatestResult[Overview], back: str = "") -> str:
    """It needs no other file and no network. `back` is the page that leads to it, if the site shows it."""
    campaign = dashboard.campaign
    drawn = {chart.name: chart_file(chart, "svg", simulated=campaign.simulated) for chart in dashboard.charts}
    context = {
        "campaign": campaign,
        "dashboard": dashboard,
        "found": found,
        "methods": methods_of(dashboard),
        "standalone": True,
        "back": back,
        "answer_fits": len(dashboard.verdicts) <= MOST_VERDICTS_ON_A_SHEET,
        "drawn": {name: b64encode(svg).decode() for name, svg in drawn.items()},
        "styles": report_styles(),
    }
    return render_to_string("analytics/report.html", context)
