from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.access import is_viewer, signed_in
from analytics.downloads import exhibit_response
from analytics.drilldown import Selection
from analytics.figures import topics_of
from analytics.figures.slices import explore
from analytics.judged_listings import judged_listings
from analytics.overview import AllFigures
from analytics.results.dashboard import Dashboard, dashboard_of
from analytics.results.methods import methods_of
from analytics.results.polling import follow
from analytics.results.report import file_response
from analytics.results.sharing import report_page
from analytics.results.summary import first_screen_of, flagged_note
from analytics.results.trained_systems import picture_answer
from analytics.slices import criterion_named, label_of_way, ways_to_slice
from analytics.stats.quality.assess import QualityReport
from analytics.stored_results import answer
from campaigns.access import access_campaign, pinned_runs
from campaigns.models import Campaign
from campaigns.progress import ending_of, progress_of
from campaigns.records import judgments_of
from campaigns.team.invitation import how_to_invite
from exchange.judgments.exports import formats_for
from exchange.judgments.remarks import has_remarks
from translation.runs import listings_on_a_page
from web.pages import page_of

MOST_CRITERIA_ON_A_PAGE = 4
LISTINGS_ON_A_PAGE = 20


def _page(request: HttpRequest, template: str, campaign: Campaign, **context: Any) -> HttpResponse:
    return render(
        request, f"analytics/{template}.html", {"project": campaign.project, "campaign": campaign, **context}
    )


def _files_of(campaign: Campaign) -> str:
    return reverse("analytics:results", args=[campaign.pk]) + "files/"


def results(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id, viewers=True)
    if campaign.confirms_findings:
        return redirect("findings:confirmations", campaign.pk)
    if is_viewer(request.user, campaign.project):
        return report_page(signed_in(request), campaign, back=campaign.project.get_absolute_url())
    return _results_page(request, campaign, "results", _first_screen)


def _first_screen(shown: Dashboard, quality: QualityReport | None) -> dict[str, Any]:
    summary = first_screen_of(shown, quality)
    topics = [summary.verdict.topic, *(one.topic for one in summary.others)] if summary else []
    return {"summary": summary, "pictures": picture_answer(shown.campaign, [one.result for one in topics])}


def details(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    if campaign.confirms_findings:
        return redirect("findings:confirmations", campaign.pk)
    return _results_page(request, campaign, "details", _details)


def _details(shown: Dashboard, quality: QualityReport | None) -> dict[str, Any]:
    return {"methods": methods_of(shown), "flagged": flagged_note(shown.campaign, quality)}


def _results_page(
    request: HttpRequest,
    campaign: Campaign,
    template: str,
    own: Callable[[Dashboard, QualityReport | None], dict[str, Any]],
) -> HttpResponse:
    topics = topics_of(campaign)
    shown = list(topics)
    if len(topics) > MOST_CRITERIA_ON_A_PAGE:
        shown = [criterion_named(campaign, request.GET.get("criterion", "")).name]
    found = answer(campaign, AllFigures(), polled=(polled := "X-Seen" in request.headers))
    followed = follow(campaign, found, polled=polled, among=2)
    if request.headers.get("X-Seen") == followed.state:
        return HttpResponse(status=204)
    dashboard = found.value and dashboard_of(signed_in(request), campaign, found.value, shown)
    progress = progress_of(campaign) if campaign.is_running else []
    is_fixed = campaign.stopping == Campaign.Stopping.FIXED
    return _page(
        request,
        template,
        campaign,
        found=found,
        state=followed.state,
        is_checking=followed.is_checking,
        dashboard=dashboard,
        choices=topics.values() if len(shown) < len(topics) else (),
        shown=shown,
        progress=progress,
        invitation=partial(how_to_invite, [campaign]),
        ending=ending_of(campaign) if campaign.is_running and is_fixed else None,
        files=_files_of(campaign),
        file_query=f"?v={found.version}",
        **own(dashboard, followed.quality) if dashboard else {},
    )


def file(request: HttpRequest, campaign_id: int, name: str) -> HttpResponseBase:
    campaign = access_campaign(request.user, campaign_id, viewers=True)
    return file_response(request, signed_in(request), campaign, name)


def listings(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    selection = Selection.checked(campaign, request.GET)
    found, topics = answer(campaign, selection), topics_of(campaign)
    size = listings_on_a_page(campaign.listing_set, pinned_runs(campaign), LISTINGS_ON_A_PAGE)
    page = page_of(request, found.value.entries if found.value else (), size)
    return _page(
        request,
        "listings",
        campaign,
        found=found,
        selection=selection,
        title=selection.title(topics[selection.criterion].criterion),
        topics=topics.values(),
        topic=topics[selection.criterion],
        way=label_of_way(campaign, selection.by) if selection.by else "",
        page=page,
        rows=judged_listings(campaign, selection, page),
    )


def slices(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    shown = explore(campaign, request.GET)
    chosen = {"criterion": shown.topic.criterion.name, "by": shown.by}
    query = chosen | {"first": shown.first, "second": shown.second, "v": shown.found.version}
    return _page(
        request,
        "slices",
        campaign,
        found=shown.found,
        shown=shown,
        topics=topics_of(campaign).values(),
        ways=ways_to_slice(campaign),
        files=f"{request.path}files/",
        file_query="?" + urlencode(query),
    )


def slices_file(request: HttpRequest, campaign_id: int, name: str) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    return exhibit_response(request, campaign, explore(campaign, request.GET).exhibits, name)


def export(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    found = answer(campaign, AllFigures())
    fitting = [topic for topic in topics_of(campaign).values() if formats_for(topic.criterion)]
    rankings, scores = ([one for one in fitting if one.ranking is ranked] for ranked in (True, False))
    return _page(
        request,
        "export",
        campaign,
        found=found,
        dashboard=found.value and dashboard_of(signed_in(request), campaign, found.value),
        has_remarks=has_remarks(campaign),
        has_judgments=judgments_of(campaign).exists(),
        for_other_tools=[(same, formats_for(same[0].criterion)) for same in (rankings, scores) if same],
        files=_files_of(campaign),
    )
