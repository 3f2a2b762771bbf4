from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from accounts.audit import record
from accounts.links import absolute_url
from campaigns.access import own_campaigns
from campaigns.catalogues import languages
from campaigns.catalogues.access import access_catalogue_campaign, grouped_campaigns
from campaigns.catalogues.forms import CatalogueDraftForm
from campaigns.models import Campaign, CatalogueCampaign
from campaigns.obstacles import obstacles_of
from campaigns.progress import progress_of
from campaigns.team.invitation import how_to_invite
from core.tables.spreadsheet import CSV_TYPE, csv_chunks
from listings.access import access_catalogue
from listings.models import Catalogue
from web.downloads import download, named_after
from web.pages import posted, refusals_into

# For each language. Its own page, and the download, have the rest.
MOST_LINKS = 20


def campaign_list(request: HttpRequest, catalogue_id: int) -> HttpResponse:
    catalogue = access_catalogue(request.user, catalogue_id)
    campaigns = grouped_campaigns(own_campaigns(catalogue.project).filter(listing_set__catalogue=catalogue))
    context = {"project": catalogue.project, "catalogue": catalogue, "campaigns": campaigns}
    return render(request, "campaigns/catalogues/list.html", context)


def new_campaign(request: HttpRequest, catalogue_id: int) -> HttpResponse:
    catalogue = access_catalogue(request.user, catalogue_id)
    form = CatalogueDraftForm(posted(request), catalogue)
    if form.is_valid():
        with refusals_into(form):
            chosen = form.teams(), form.cleaned_data["runs"], form.chosen_tasks()
            opens = "draft" not in request.POST
            group = languages.start_campaigns(
                signed_in(request), catalogue, *chosen, open=opens, **form.settings()
            )
            return after_start(request, group, opened=opens)
    return catalogue_form_page(request, catalogue, form)


def after_start(request: HttpRequest, group: CatalogueCampaign, *, opened: bool) -> HttpResponse:
    if job := languages.opening_of(group):
        return redirect(job)
    if opened:
        messages.success(request, f"The campaign is open. {how_to_invite(group.members)}")
    return redirect(group)


def catalogue_form_page(request: HttpRequest, catalogue: Catalogue, form: CatalogueDraftForm) -> HttpResponse:
    context = {
        "project": catalogue.project,
        "catalogue": catalogue,
        "set": catalogue.published_sets[0],
        "form": form,
        "plan_url": reverse("planning:catalogue_form_answer", args=[catalogue.pk]),
    }
    return render(request, "campaigns/catalogues/new.html", context)


def overview(request: HttpRequest, group_id: int) -> HttpResponse:
    group = access_catalogue_campaign(request.user, group_id)
    job = languages.opening_of(group)
    if (seen := request.headers.get("X-Seen")) and (job or seen != " ".join(group.states)):
        # The buttons of the page that polls no longer fit.
        return HttpResponse(headers={"HX-Refresh": "true"})
    if job:
        return redirect(job)  # the links wait until all languages have opened
    context = {
        "project": group.catalogue.project,
        "group": group,
        "languages": [_language(request, campaign) for campaign in group.members],
        "missing": languages.missing_systems(group),
    }
    return render(request, "campaigns/catalogues/overview.html", context)


def _language(request: HttpRequest, campaign: Campaign) -> dict[str, object]:
    progress, team = progress_of(campaign), campaign.annotators.filter(revoked=False)
    return {
        "campaign": campaign,
        "name": languages.language_of(campaign.listing_set),
        "finished": sum(one.finished for one in progress),
        "places": sum(one.places for one in progress),
        "is_stuck": campaign.is_running and bool(obstacles_of(campaign)),
        "links": [(annotator, absolute_url(request, annotator.path)) for annotator in team[:MOST_LINKS]],
        "more": max(0, team.count() - MOST_LINKS),
    }


def links(request: HttpRequest, group_id: int) -> HttpResponse:
    group = access_catalogue_campaign(request.user, group_id)
    rows = [
        [campaign.listing_set.target_language, one.name, one.group, absolute_url(request, one.path)]
        for campaign in group.members
        for one in campaign.annotators.filter(revoked=False)
    ]
    record(
        signed_in(request), group.catalogue.project, "exported", f"the annotators' links of campaign {group}"
    )
    content = b"".join(csv_chunks([["language", "annotator", "group", "link"], *rows]))
    return download(named_after(group.name, "links.csv"), content, CSV_TYPE)


@require_POST
def move(request: HttpRequest, group_id: int, move: str) -> HttpResponse:
    group = access_catalogue_campaign(request.user, group_id)
    languages.move_campaigns(signed_in(request), group, move)
    return redirect("analytics:languages", group.pk) if move == "close" else redirect(group)
