from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.access import access_project, is_admin, require_admin, signed_in
from campaigns.design.sample import identical_listings
from campaigns.models import Campaign
from campaigns.progress import ending_of
from campaigns.records import judgments_of
from core.errors import Refusal
from listings.access import sets_of
from listings.models import ListingSet
from scoring.tables import metric_table
from services.access import access_translator
from services.targets import required_target
from services.translations import require_offer
from studies import scheduler
from studies.access import access_study
from studies.catalogue import products_named
from studies.design import Design, picture_warning, what_is_missing
from studies.forms import FEWEST_TO_TRAIN_ON, StudyForm
from studies.models import Study
from studies.picture_question import start_picture_question
from studies.stages import runs_of
from studies.status import obstacle_to, state_of, statuses_of, steps_of
from training.forms import chosen_in, given
from training.languages import fits
from training.provenance import shared_pictures
from translation.access import latest_runs
from translation.models import Run
from web.pages import posted, refusals_into
from worker.presence import has_sweeper, unserved_queues


def studies(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    if request.method == "POST":
        require_admin(request.user, project)
    form = StudyForm(project, posted(request), initial=chosen_in(request.GET))
    if form.is_valid():
        with refusals_into(form):
            design = Design(**given(form.cleaned_data))
            return redirect(scheduler.start_study(signed_in(request), project, design))
    context = {
        "project": project,
        "form": form,
        "admin": is_admin(request.user, project),
        "missing": what_is_missing(),
        "fewest": FEWEST_TO_TRAIN_ON,
        "studies": [(study, state_of(study)) for study in project.studies.all()[:20]],
    }
    return render(request, "study/studies.html", context)


def demo(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    if request.method == "POST":
        return redirect(scheduler.start_demo(signed_in(request), project))
    if started := project.studies.filter(demo=True).first():
        return redirect(started)
    return render(request, "study/demo.html", {"project": project, "missing": what_is_missing()})


def study_page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request.user, study_id)
    context = _steps(study)
    if context["state"] == "stopped":
        context["obstacle"] = obstacle_to(study)
    if test_set := sets_of(study.project).filter(pk=study.sets.get("test_set", 0)).first():
        shared = shared_pictures(test_set, study.sets["training_sets"])
        context["picture_warning"] = f"{picture_warning(test_set)} {shared}".strip()
    if study.finished_at:
        if (campaign := study.campaign) and campaign.published and judgments_of(campaign).exists():
            context["is_judged"] = campaign.state == Campaign.State.CLOSED or ending_of(campaign)
        with suppress(Refusal):  # its runs have been deleted since
            runs = runs_of(steps_of(study))
            context |= {"test_set": runs[0].listing_set, "table": metric_table(runs)}
            if len(identical_listings([run.pk for run in runs])) == max(run.output_count for run in runs):
                context |= {"all_agree": True, **_way_on(study, runs)}
            if study.demo:
                named = {run: products_named(run) for run in runs}
                context["named"] = [(run, sum(right), len(right)) for run, right in named.items()]
    return render(request, "study/study.html", context)


def _way_on(study: Study, runs: list[Run]) -> dict[str, Any]:
    """A harder set, and how far it has come."""
    if not (harder := _next_set(study, runs[0].listing_set)):
        return {}
    if not {run.system_id for run in runs} <= {run.system_id for run in latest_runs(harder)}:
        return {"next_set": harder}
    campaign = Campaign.objects.filter(listing_set=harder, published=True).order_by("pk").last()
    return {"translated_set": harder, "next_campaign": campaign}


def _next_set(study: Study, test_set: ListingSet) -> ListingSet | None:
    """The newest set that its models could translate. One older than its own may be their unsplit source."""
    singles = [pk for name, pk in study.sets.items() if name != "training_sets"]
    later = sets_of(study.project).filter(synthetic=False, pk__gt=max(*singles, *study.sets["training_sets"]))
    languages = test_set.source_language, test_set.target_language
    return next((each for each in later.order_by("-pk") if fits(each, *languages)), None)


def steps(request: HttpRequest, study_id: int) -> HttpResponse:
    """What the page polls. It reloads when the study's state is no longer the one that it shows."""
    context = _steps(access_study(request.user, study_id))
    if request.GET.get("state") != context["state"]:
        return HttpResponseClientRefresh()
    return render(request, "study/steps.html", context)


@require_POST
def resume(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request.user, study_id, admin=True)
    scheduler.resume(study)
    return redirect(study)


@require_POST
def delete(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request.user, study_id, admin=True)
    scheduler.delete_study(signed_in(request), study)
    return redirect("study:studies", study.project_id)


def _steps(study: Study) -> dict[str, Any]:
    return {
        "project": study.project,
        "study": study,
        "state": state_of(study),
        "statuses": statuses_of(study),
        "unserved": unserved_queues(),
        "has_sweeper": has_sweeper(),
    }


@require_POST
def picture_question(request: HttpRequest, translator_id: int) -> HttpResponse:
    translator = access_translator(request.user, translator_id, admin=True)
    listing_set = required_target(translator.project, request.GET).sets[0]
    require_offer(translator, [listing_set], request.POST.get("offer", ""))
    return redirect(start_picture_question(signed_in(request), translator, listing_set))
