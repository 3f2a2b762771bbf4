"""One title, translated and explained."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from training.access import access_model, access_trial
from training.attention_maps import attention_maps_of, svg_box
from training.experiments import trials
from training.forms import IdForm, TrialForm
from translation.access import access_run
from translation.models import Output
from web.pages import cleaned


@require_POST
def try_title(request: HttpRequest, model_id: int) -> HttpResponse:
    model = access_model(request.user, model_id)
    values = cleaned(TrialForm(request.POST, request.FILES))
    source, picture = values["source"], values["picture"]
    return redirect(trials.try_title(signed_in(request), model, source, picture, after=values["after"]))


@require_POST
def explain(request: HttpRequest, run_id: int) -> HttpResponse:
    run = access_run(request.user, run_id)
    return redirect(trials.explain_output(signed_in(request), run, cleaned(IdForm(request.POST))["id"]))


def trial_page(request: HttpRequest, trial_id: int) -> HttpResponse:
    trial = access_trial(request.user, trial_id)
    context = {
        "project": trial.model.project,
        "model": trial.model,
        "trial": trial,
        "trial_form": TrialForm(initial={"source": trial.source, "after": trial.pk}),
        "output": trial.run and Output.objects.filter(run=trial.run, listing=trial.listing).first(),
        "maps": trial.picture and trial.explanation and attention_maps_of(trial.explanation),
        "box": trial.picture and svg_box(trial.picture),
    }
    return render(request, "training/trial.html", context)
