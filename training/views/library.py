"""The project's models, and the forms that add to them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import access_project, require_admin, signed_in
from listings.access import sets_of
from training.access import models_of
from training.archives import upload_model
from training.experiments.corpus_comparison import corpus_studies_of, start_corpus_study
from training.forms import CorpusStudyForm, ModelUploadForm, SplitForm, TrainingForm, chosen_in, given
from training.lifecycle import start_training
from training.plans import TrainingPlan
from training.split_job import start_split
from translation.engines.held_out import HELD_OUT_SHARE, MOST_HELD_OUT
from web.pages import cleaned, page_of, posted, refusals_into


def model_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    context = {
        "project": project,
        "page": page_of(request, models_of(project).defer("curve", "job__log")),
        "can_train": sets_of(project).filter(reference_count__gt=0).exists(),
        "upload_form": ModelUploadForm(),
    }
    return render(request, "training/models.html", context)


def new_model(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    form = TrainingForm(project, posted(request), initial=chosen_in(request.GET))
    if form.is_valid():
        with refusals_into(form):
            plan = TrainingPlan(**given(form.cleaned_data))
            return redirect(start_training(signed_in(request), project, plan))
    return render(request, "training/new.html", {"project": project, "form": form})


@require_POST
def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    values = cleaned(ModelUploadForm(request.POST, request.FILES))
    return redirect(upload_model(signed_in(request), project, **values))


def split(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    form = SplitForm(project, posted(request))
    # The address says only which of the two forms sent the admin here, so it cannot lead off the site.
    for_study = request.GET.get("for") == "study"
    back = reverse("study:studies" if for_study else "training:new", args=[project.pk])
    if form.is_valid():
        with refusals_into(form):
            return redirect(start_split(signed_in(request), **given(form.cleaned_data), form=back))
    context = {"project": project, "form": form, "back": back, "for_study": for_study}
    return render(request, "training/split.html", context | {"share": HELD_OUT_SHARE, "most": MOST_HELD_OUT})


def corpora(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    if request.method == "POST":
        require_admin(request.user, project)
    form = CorpusStudyForm(project, posted(request))
    if form.is_valid():
        with refusals_into(form):
            start_corpus_study(signed_in(request), project, **given(form.cleaned_data))
            return redirect("training:corpora", project.pk)
    context = {"project": project, "form": form, "page": page_of(request, corpus_studies_of(project), 10)}
    return render(request, "training/corpora.html", context)
