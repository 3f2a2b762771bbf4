"""One model's page, and what can be done from it."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.access import signed_in
from core.charts import CHART_TYPES, Theme
from core.charts.rendering import chart_file
from listings.access import access_set, sets_of
from training import archives, pickers
from training.access import access_model, jobs_of, models_of, set_by_id
from training.curves import charts_of, time_left
from training.experiments.back_translation import start_back_translation
from training.experiments.picture_check import CHECKABLE, LEVEL, start_picture_check
from training.forms import IdForm, TrialForm
from training.languages import fits
from training.lifecycle import delete_model
from training.models import SetUse, TrainedModel
from training.pickers import pick
from training.plans import site_options
from training.translate_job import start_translation
from translation.availability import is_available
from web.pages import cleaned

ACTIONS = {
    "translate": start_translation,
    "back_translate": start_back_translation,
    "check_pictures": start_picture_check,
}
SHOWN_JOBS = 20


def model_page(request: HttpRequest, model_id: int) -> HttpResponse:
    model = access_model(request.user, model_id)
    context = {"project": model.project, "uses": model.uses.select_related("listing_set"), **_curves(model)}
    if model.ready:
        context |= _uses_of(model)
    return render(request, "training/model.html", context)


def curves(request: HttpRequest, model_id: int) -> HttpResponse:
    """The model's page polls this. The reply is empty unless the curves have changed."""
    model = access_model(request.user, model_id)
    if "stopped" in request.GET and (model.ready or (model.job and model.job.is_live)):
        return HttpResponseClientRefresh()  # it was retried from another page
    context = _curves(model)
    if request.GET.get("version") == context["version"]:
        return HttpResponse(status=204)
    return render(request, "training/curves.html", context)


def chart(request: HttpRequest, model_id: int, name: str) -> HttpResponse:
    found = charts_of(access_model(request.user, model_id)).get(name)
    if found is None:
        raise Http404
    theme = Theme(dark="dark" in request.GET, narrow="narrow" in request.GET)
    return HttpResponse(chart_file(found, "svg", theme), content_type=CHART_TYPES["svg"])


@require_POST
def use_on_set(request: HttpRequest, model_id: int, action: str) -> HttpResponse:
    model = access_model(request.user, model_id, admin=True)
    listing_set = set_by_id(model.project, cleaned(IdForm(request.POST))["id"])
    return redirect(ACTIONS[action](signed_in(request), model, listing_set))


def choose_model(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id, admin=True)
    ready = models_of(listing_set.project).exclude(archive="").defer("curve")
    fitting = [model for model in ready if fits(listing_set, model.source_language, model.target_language)]
    others = [model for model in ready if model not in fitting]
    context = {"project": listing_set.project, "set": listing_set, "models": fitting, "others": others}
    return render(request, "training/choose_model.html", context)


def download(request: HttpRequest, model_id: int) -> HttpResponseBase:
    return archives.download_model(signed_in(request), access_model(request.user, model_id, admin=True))


def arpa(request: HttpRequest, model_id: int) -> HttpResponseBase:
    model = access_model(request.user, model_id, admin=True)
    if request.method == "POST":
        return redirect(archives.start_arpa_export(signed_in(request), model))
    return archives.download_arpa(signed_in(request), model)


@require_POST
def delete(request: HttpRequest, model_id: int) -> HttpResponse:
    model = access_model(request.user, model_id, admin=True)
    delete_model(signed_in(request), model)
    messages.success(request, f"Deleted {model}.")
    return redirect("training:models", model.project_id)


def _curves(model: TrainedModel) -> dict[str, Any]:
    last = model.curve[-1]["step"] if model.curve else ""
    return {
        "model": model,
        "charts": charts_of(model).values(),
        "time_left": time_left(model),
        "version": f"{last}-{len(model.warnings)}",
    }


def _uses_of(model: TrainedModel) -> dict[str, Any]:
    learned_from = model.sets(SetUse.Role.TRAINING, SetUse.Role.DEV)
    tested_on = model.sets(SetUse.Role.TEST)
    # The likeliest choice comes first.
    sets = sorted(
        sets_of(model.project), key=lambda each: (each not in tested_on, each in learned_from, each.synthetic)
    )
    readable = partial(pickers.written_in, model.source_language)
    writable = partial(pickers.translated_into, model.target_language)
    jobs, settings = jobs_of(model).defer("log"), model.record["settings"]
    return {
        "available": is_available(model.description),
        "trial_form": TrialForm(),
        "to_translate": pick(sets, readable, writable),
        # The target language is not checked, because an import guesses one even for monolingual text.
        "to_back_translate": pick(sets, readable, pickers.monolingual),
        "to_shuffle": pick(sets, readable, writable, *CHECKABLE),
        "checks": jobs.filter(kind="check_pictures")[:SHOWN_JOBS],
        "picture_check_level": LEVEL,
        "jobs": jobs.filter(kind__in=["translate_set", "back_translate"])[:SHOWN_JOBS],
        "settings": {
            option.label: settings[option.name]
            for option in site_options(model.description)
            if settings.get(option.name) is not None
        },
    }
