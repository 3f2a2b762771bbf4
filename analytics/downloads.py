"""Tables and charts as responses, for any page that has some."""

from collections.abc import Iterable

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.text import slugify

from campaigns.models import Campaign
from core.charts import CHART_TYPES, Chart, Theme
from core.charts.rendering import chart_file
from core.tables import Table
from core.tables.files import TABLE_TYPES, table_file
from exchange.judgments.exports import file_name
from web.downloads import download

Exhibit = Table | Chart


def exhibit_response(
    request: HttpRequest, campaign: Campaign, exhibits: Iterable[Exhibit], file: str
) -> HttpResponse:
    """`file` is an exhibit's name and a format, as in "systems.csv".

    A chart takes `dark` and `narrow` from the query, and with `v`, which names a version, it may be cached.
    With `bare` it has no title, legend and notes, for a page that shows those itself.
    """
    name, _, format = file.rpartition(".")
    for exhibit in exhibits:
        if exhibit.name != name:
            continue
        if isinstance(exhibit, Table) and format in TABLE_TYPES:
            content = table_file(exhibit, format, simulated=campaign.simulated)
            return attachment(campaign, name, format, content, TABLE_TYPES[format])
        if isinstance(exhibit, Chart) and format in CHART_TYPES:
            theme = Theme(dark="dark" in request.GET, narrow="narrow" in request.GET)
            captioned, source = "bare" not in request.GET, f"Campaign: {campaign}" if campaign.pk else ""
            content = chart_file(
                exhibit, format, theme, simulated=campaign.simulated, captioned=captioned, source=source
            )
            response = attachment(campaign, name, format, content, CHART_TYPES[format])
            if "v" in request.GET:
                response["Cache-Control"] = "private, max-age=3600"
            return response
    raise Http404


def attachment(campaign: Campaign, name: str, format: str, content: bytes, content_type: str) -> HttpResponse:
    return download(file_name(campaign, slugify(name), format), content, content_type)
