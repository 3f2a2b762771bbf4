"""A new campaign, from a goal. The pages are here and not in `campaigns`, because they need the planner."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.access import signed_in
from analytics.planning.goal_form import SHIP, GoalForm
from analytics.planning.proposals import GoalProposal
from analytics.stats.sample_size.spread import FEWEST_LISTINGS
from campaigns.access import access_campaign, pinned_run_ids
from campaigns.catalogues import languages
from campaigns.catalogues.forms import CatalogueDraftForm
from campaigns.catalogues.views import after_start, catalogue_form_page
from campaigns.copies import free_name, require_copyable, tasks_of
from campaigns.design.drafts import (
    DRAFT_SETTINGS,
    OPEN_SETTINGS,
    create_campaign,
    deciding_task_of,
    protocol_of,
)
from campaigns.design.goals import dated
from campaigns.forms import DraftForm
from campaigns.team.annotators import add_annotators
from campaigns.views.campaigns import form_page, open_campaign
from core.errors import Refusal
from core.plans import SECONDS_PER_OUTPUT
from listings.access import access_catalogue, access_set
from web.pages import refusals_into


def for_set(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id)
    form = GoalForm(request.POST or request.GET, [listing_set], shared=False)
    runs, name = form.runs_in(listing_set), free_name(listing_set.project, _name(form))

    def start(proposal: GoalProposal) -> HttpResponse:
        with transaction.atomic():
            campaign = create_campaign(listing_set, runs, proposal.tasks, name=name, **proposal.settings)
            add_annotators(campaign, proposal.annotators)
        try:
            return redirect(campaign) if "draft" in request.POST else open_campaign(request, campaign.pk)
        except Refusal as refusal:
            messages.error(request, f"It is saved as a draft. {refusal}")
            return redirect(campaign)

    def in_full(proposal: GoalProposal | None) -> HttpResponse:
        full = DraftForm(None, listing_set)
        _fill(full, form, proposal, name=name, runs=[run.pk for run in runs])
        return form_page(request, listing_set, full)

    return _respond(request, form, start, in_full, {"subject": listing_set})


def for_catalogue(request: HttpRequest, catalogue_id: int) -> HttpResponse:
    catalogue = access_catalogue(request.user, catalogue_id)
    form = GoalForm(request.POST or request.GET, catalogue.published_sets, shared=True)
    name = languages.free_group_name(catalogue, _name(form))

    def start(proposal: GoalProposal) -> HttpResponse:
        chosen = dict.fromkeys(form.fitting(), proposal.annotators), form.system_names(), proposal.tasks
        opens = "draft" not in request.POST
        group = languages.start_campaigns(
            signed_in(request), catalogue, *chosen, open=opens, name=name, **proposal.settings
        )
        return after_start(request, group, opened=opens)

    def in_full(proposal: GoalProposal | None) -> HttpResponse:
        full = CatalogueDraftForm(None, catalogue)
        _fill(full, form, proposal, name=name)
        if proposal:
            full.choose(form.system_names(), form.fitting(), proposal.annotators)
        return catalogue_form_page(request, catalogue, full)

    return _respond(request, form, start, in_full, {"subject": catalogue, "catalogue": catalogue})


def larger(request: HttpRequest, campaign_id: int) -> HttpResponse:
    """The full form, with the design of a campaign that left its question open, and that one as its pilot."""
    earlier = access_campaign(request.user, campaign_id)
    require_copyable(earlier)
    kept = model_to_dict(earlier, (*OPEN_SETTINGS, *DRAFT_SETTINGS), exclude=("name", "seed", "sample_size"))
    kept |= {
        "runs": pinned_run_ids(earlier),
        "annotators": earlier.annotators.count() or languages.USUAL_TEAM,
    }
    # The form has its own order of tasks.
    if protocol_of(deciding := deciding_task_of(earlier)).screen_size:
        kept["deciding_task"] = deciding.protocol
    if earlier.listing_count >= FEWEST_LISTINGS:
        kept["spread_from"] = earlier.pk
    if "difference" in request.GET:
        kept["difference"] = request.GET["difference"]
    form = DraftForm(None, earlier.listing_set)
    form.start_from(tasks_of(earlier), **kept)
    return form_page(request, earlier.listing_set, form, earlier=earlier)


def _name(form: GoalForm) -> str:
    return dated(form.wanted.name) if form.wanted else dated()


def _fill(full: DraftForm, form: GoalForm, proposal: GoalProposal | None, **values: Any) -> None:
    if proposal:
        full.start_from(proposal.tasks, annotators=proposal.annotators, **proposal.settings, **values)
    elif form.wanted and form.chosen and (lack := form.chosen.lack) and lack.what != "systems":
        # The goal's tasks can do without pictures or references.
        fullest = form.sets[0]
        settings = {**form.wanted.settings, "judged_parts": form.wanted.parts(fullest)}
        full.start_from(form.wanted.tasks(fullest, len(form.runs[fullest])), **settings)


def _respond(
    request: HttpRequest,
    form: GoalForm,
    start: Callable[[GoalProposal], HttpResponse],
    in_full: Callable[[GoalProposal | None], HttpResponse],
    context: dict[str, Any],
) -> HttpResponse:
    project = form.sets[0].project
    if "full" in request.POST:
        chosen = {name: form.data.get(name, "") for name in (*form.fields, "full")}
        return redirect(f"{request.path}?{urlencode(chosen)}")
    proposal = form.proposal()
    if "full" in request.GET:
        return in_full(proposal)
    if request.method == "POST" and proposal:
        with refusals_into(form):
            return start(proposal)
    release_url = ""
    if form.data["goal"] == SHIP:
        query = f"catalogue={context['subject'].pk}" if form.shared else f"set={context['subject'].pk}"
        release_url = f"{reverse('releases:new_programme', args=[project.pk])}?{query}"
    if request.method == "POST" and release_url:
        return redirect(release_url)
    context |= {
        "project": project,
        "set": form.sets[0],
        "form": form,
        "proposal": proposal,
        "release_url": release_url,
        "pace": SECONDS_PER_OUTPUT,
    }
    return render(request, "planning/goals.html", context)
