from copy import copy

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import access_project, signed_in
from accounts.links import absolute_url
from campaigns import lifecycle
from campaigns.access import access_campaign, campaigns_of, own_campaigns, pinned_runs
from campaigns.assignment.preparation import preparation_of
from campaigns.catalogues.access import grouped_campaigns
from campaigns.catalogues.languages import USUAL_TEAM
from campaigns.design import drafts
from campaigns.design.assistance import readiness_of
from campaigns.design.expected_answers import unanswered_examples
from campaigns.design.task_order import can_precede
from campaigns.design.workload import workload_of
from campaigns.forms import DraftForm, RunningCampaignForm
from campaigns.growth import why_it_cannot_grow
from campaigns.models import Campaign
from campaigns.obstacles import obstacles_of
from campaigns.progress import ending_of, progress_of
from campaigns.team import crowd
from campaigns.team.annotators import add_annotators
from campaigns.team.forms import AnnotatorsForm
from campaigns.team.invitation import SEND_LINKS, how_to_invite
from campaigns.views.team import team_is_as_seen, team_state
from listings.access import access_set
from listings.catalogues import grouped_sets
from listings.models import ListingSet
from web.pages import page_of, posted, refusals_into


def campaign_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    shown = campaigns_of(project) if "all" in request.GET else own_campaigns(project)
    context = {
        "project": project,
        "campaigns": grouped_campaigns(shown),
        "of_releases": campaigns_of(project).count() - shown.count(),
        "sets": grouped_sets(project),
    }
    return render(request, "campaigns/list.html", context)


def new_campaign(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id)
    form = DraftForm(posted(request), listing_set)
    if form.is_valid():
        with refusals_into(form), transaction.atomic():
            runs = list(form.cleaned_data["runs"])
            campaign = drafts.create_campaign(listing_set, runs, form.chosen_tasks(), **form.settings())
            if form.cleaned_data["annotators"]:
                add_annotators(campaign, form.cleaned_data["annotators"])
            return redirect(campaign)
    return form_page(request, listing_set, form)


def form_page(
    request: HttpRequest, listing_set: ListingSet, form: DraftForm, earlier: Campaign | None = None
) -> HttpResponse:
    """`earlier` is the campaign that it follows up."""
    context = {"project": listing_set.project, "set": listing_set, "form": form, "earlier": earlier}
    return render(request, "campaigns/new.html", context)


def overview(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    if team_is_as_seen(request, campaign):
        return HttpResponse(status=204)
    if "HX-Request" in request.headers and campaign.state != Campaign.State.OPEN:
        # The page is following a campaign that has stopped, perhaps by its own plan.
        return HttpResponse(headers={"HX-Refresh": "true"})
    page = page_of(request, campaign.annotators.select_related("engagement__person"), 100)
    context = {
        "project": campaign.project,
        "campaign": campaign,
        "team_state": team_state(campaign),
        "runs": pinned_runs(campaign),
        "page": page,
        "links": [(annotator, absolute_url(request, annotator.path)) for annotator in page],
        "open_link": crowd.open_link_of(request, campaign),
        "form": AnnotatorsForm(),
        "to_add": 1 if page else USUAL_TEAM,
        "unanswered_examples": campaign.state != Campaign.State.CLOSED and unanswered_examples(campaign),
    }
    if campaign.state == Campaign.State.DRAFT:
        workload = workload_of(campaign)
        team = campaign.annotators.filter(revoked=False).count()
        context |= {
            "workload": workload,
            "assistance": readiness_of(campaign, signed_in(request)),
            "team": team,
            "screens_each": workload.screens_each(team),
            "hours_each": workload.hours_each(team),
        }
    else:
        context |= {
            "progress": progress_of(campaign),
            "obstacles": obstacles_of(campaign),
            "ending": ending_of(campaign) if campaign.is_running else None,
            "job": preparation_of(campaign),
            "can_grow": not why_it_cannot_grow(campaign),
        }
    return render(request, "campaigns/overview.html", context)


def settings(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    # A model form writes what was typed into its instance, valid or not.
    form: RunningCampaignForm
    if campaign.state == Campaign.State.DRAFT:
        form = DraftForm(posted(request), campaign.listing_set, copy(campaign))
    else:
        form = RunningCampaignForm(posted(request), copy(campaign))
    if form.is_valid():
        with refusals_into(form):
            if isinstance(form, DraftForm):
                drafts.edit_campaign(
                    campaign, list(form.cleaned_data["runs"]), form.chosen_tasks(), **form.settings()
                )
            else:
                drafts.edit_campaign(campaign, **form.settings())
            messages.success(request, "Saved.")
            return redirect(campaign)
    context: dict[str, object] = {
        "project": campaign.project,
        "campaign": campaign,
        "set": campaign.listing_set,
        "form": form,
    }
    tasks = list(campaign.tasks.all()) if campaign.state != Campaign.State.CLOSED else []
    context["task_rows"] = [(task, n > 0 and can_precede(task, tasks[n - 1])) for n, task in enumerate(tasks)]
    return render(request, "campaigns/settings.html", context)


@require_POST
def open_campaign(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    next_step = how_to_invite([campaign], "The links work again." if campaign.opened_at else SEND_LINKS)
    lifecycle.open_campaign(signed_in(request), campaign, wait=False)
    messages.success(request, f"The campaign is open. {next_step}")
    return redirect(campaign)


@require_POST
def pause_campaign(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    lifecycle.pause_campaign(signed_in(request), campaign)
    return redirect(campaign)


@require_POST
def close_campaign(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    lifecycle.close_campaign(signed_in(request), campaign)
    return redirect("analytics:results", campaign.pk)


@require_POST
def delete_campaign(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    lifecycle.delete_campaign(signed_in(request), campaign)
    messages.success(request, f"Deleted {campaign}.")
    return redirect("campaigns:list", campaign.project_id)
