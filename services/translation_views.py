"""The page that says what a translation would send, and the page of one that was started."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from core.parts import stored_text
from listings.models import Listing
from services import translations
from services.access import access_translation, access_translator
from services.models import Translation
from services.questions import TRIAL_SIZE, questions_of
from services.targets import required_target, target_in
from services.twins import can_compare, twin_of
from web.pages import page_of


def translate(request: HttpRequest, translator_id: int) -> HttpResponse:
    translator = access_translator(request.user, translator_id, admin=True)
    target, afresh = required_target(translator.project, request.GET), "afresh" in request.GET
    if request.method == "POST":
        translations.require_offer(translator, target.sets, request.POST.get("offer", ""))
        trial = "trial" in request.POST
        sets = target.sets[:1] if trial else target.sets
        started = translations.start_translations(
            signed_in(request), translator, sets, trial=trial, afresh=afresh
        )
        if trial:
            return redirect(f"{started[0].get_absolute_url()}{target.query}")
        return redirect(started[0] if len(started) == 1 else translator)
    translations.require_ready(translator, target.sets)
    context = {
        "project": translator.project,
        "translator": translator,
        "target": target,
        "trial_size": TRIAL_SIZE,
        "offer": translations.estimate_digest(translator, target.sets),
        "estimate": translations.estimate(translator, target.sets, afresh=afresh),
    }
    if len(target.sets) == 1 and not afresh and can_compare(translator, target.sets[0]):
        context["twin_estimate"] = translations.estimate(twin_of(translator), target.sets)
    return render(request, "services/translate.html", context)


def translation_page(request: HttpRequest, translation_id: int) -> HttpResponse:
    translation = access_translation(request.user, translation_id)
    listing_set, failures = translation.listing_set, page_of(request, translation.failures, 20)
    sources = dict(
        listing_set.listings.filter(key__in=[one.key for one in failures]).values_list("key", "source")
    )
    project = translation.translator.project
    context = {
        "project": project,
        # A catalogue is tried on its first set, and then translated whole.
        "target": target_in(project, request.GET) or target_in(project, {"set": listing_set.pk}),
        "translation": translation,
        "translator": translation.translator,
        "set": listing_set,
        "run": translation.shown_run,
        "page": failures,
        "failures": [(one, sources.get(one.key, "")) for one in failures],
        "samples": list(_samples(translation)),
    }
    return render(request, "services/translation.html", context)


def _samples(translation: Translation) -> Iterator[dict[str, Any]]:
    """The listings of a trial, with their translations."""
    questions = list(questions_of(translation.listing_set, translation.settings["options"], trial=True))
    answers = translation.answers.filter(digest__in=[one.digest for one in questions], problem="")
    texts = dict(answers.values_list("digest", "text"))
    listings = Listing.objects.in_bulk([one.listing_id for one in questions])
    for question in questions:
        if question.digest in texts:
            listing = listings[question.listing_id]
            yield {"listing": listing, "output": stored_text(texts[question.digest], listing.part)}


@require_POST
def retry_failures(request: HttpRequest, translation_id: int) -> HttpResponse:
    translation = access_translation(request.user, translation_id, admin=True)
    translations.retry_failures(signed_in(request), translation)
    return redirect(translation)
