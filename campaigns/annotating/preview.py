"""The annotator's page in a lead's hands: trying a campaign out, and answering an example."""

import random
from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from campaigns.access import access_campaign, access_example, pinned_run_ids
from campaigns.annotating.forms import WelcomeForm
from campaigns.annotating.payload import describe_screens, page_settings
from campaigns.annotating.replies import annotator_view, json_body, speak
from campaigns.answers import SentAnswer
from campaigns.assignment.attention_checks import example_screen
from campaigns.assignment.document_pages import screens_of
from campaigns.design.drafts import protocol_of
from campaigns.design.sample import draw_sample
from campaigns.design.workload import entries, quotas_for, screens_for
from campaigns.examples import answer_example
from campaigns.models import Campaign, Screen
from core.errors import Refusal

TRIED_LISTINGS = 2


def _page(request: HttpRequest, campaign: Campaign, banner: str, back: str, **urls: str) -> HttpResponse:
    speak(request, campaign)
    settings = page_settings(campaign, **urls) | {"csrf": get_token(request)}
    context = {"campaign": campaign, "settings": settings, "banner": banner, "back": back}
    return render(request, "annotate/page.html", context)


def _reply(request: HttpRequest, campaign: Campaign, screens: list[Screen]) -> JsonResponse:
    def picture_url(_listing_id: int, _number: int, picture_id: int) -> str:
        return reverse("listings:picture", args=[picture_id])

    speak(request, campaign)
    ending: dict[str, Any] = {"outlook": "tried", "done": 0, "later": 0, "completion": None}
    return JsonResponse(describe_screens(campaign, screens, picture_url) | ending)


@annotator_view
def try_out(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = _with_screens(access_campaign(request.user, campaign_id))
    if "welcome" in request.GET:
        speak(request, campaign)
        guide = protocol_of(campaign.tasks.all()[0]).prompt(False)["guide"]
        context = {"campaign": campaign, "form": WelcomeForm(campaign), "guide": guide, "trying": True}
        return render(request, "annotate/welcome.html", context)
    screens_url = reverse("annotate:try_screens", args=[campaign.pk])
    banner = "You are trying the annotator's screens. Nothing is recorded."
    if len(pinned_run_ids(campaign)) > 1:
        banner += " Identical outputs are shown once."
    return _page(request, campaign, banner, campaign.get_absolute_url(), screens=screens_url)


@annotator_view
@require_POST
def try_screens(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = _with_screens(access_campaign(request.user, campaign_id))
    if campaign.confirms_findings:
        task, first = campaign.tasks.get(), campaign.candidates.order_by("id")[:TRIED_LISTINGS]
        shown = [Screen(task=task, listing_id=one.listing_id, candidate_ids=[one.pk]) for one in first]
        return _reply(request, campaign, shown)
    sample = draw_sample(campaign)
    listed = next(entries(campaign, sample.compared or sample.of_all, None, sample.stretches), [])
    candidates = defaultdict(list)
    for candidate in (one for entry in listed for one in entry.candidates):
        candidates[candidate.listing_id].append(candidate)
    run_ids = pinned_run_ids(campaign)
    screens = []
    for task in campaign.tasks.all():
        protocol = protocol_of(task)
        tried = [entry for entry in listed if screens_for(campaign, protocol, entry)][:TRIED_LISTINGS]
        quotas = [quotas_for(campaign, task, entry, len(listed))[0] for entry in tried]
        for screen in screens_of(campaign, protocol, quotas, candidates, run_ids, random.Random()):
            if screen.kind == Screen.Kind.WORK:
                screen.task = task
                screens.append(screen)
    return _reply(request, campaign, screens)


def _with_screens(campaign: Campaign) -> Campaign:
    if campaign.imported:
        raise Refusal("These judgments were imported, so the campaign has no screens.")
    return campaign


@annotator_view
def example_page(request: HttpRequest, example_id: int) -> HttpResponse:
    example = access_example(request.user, example_id)
    campaign = example.task.campaign
    back = reverse("campaigns:examples", args=[campaign.pk])
    urls = {name: reverse(f"annotate:example_{name}", args=[example.pk]) for name in ("screens", "answers")}
    return _page(request, campaign, "Give the answer that you expect of annotators.", back, then=back, **urls)


@annotator_view
@require_POST
def example_screens(request: HttpRequest, example_id: int) -> HttpResponse:
    example = access_example(request.user, example_id)
    screen = example_screen(example, Screen.Kind.KNOWN)
    screen.task = example.task
    return _reply(request, example.task.campaign, [screen])


@annotator_view
@require_POST
def example_answers(request: HttpRequest, example_id: int) -> HttpResponse:
    example = access_example(request.user, example_id)
    regraded = answer_example(example, SentAnswer.from_json(json_body(request)).answer)
    if regraded.answers:
        messages.success(request, regraded.in_words())
    return JsonResponse({"stored": True})
