from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import access_project
from analytics.downloads import exhibit_response
from analytics.planning.charts import power_chart
from analytics.planning.estimates import SizeEstimate, estimate, estimate_saved, plan_for
from analytics.planning.forms import PlanInputsForm
from analytics.planning.summary import sequential_summary
from campaigns.access import access_campaign
from campaigns.catalogues.forms import CatalogueDraftForm
from campaigns.catalogues.languages import language_of
from campaigns.design.drafts import deciding_protocol, settle_documents
from campaigns.forms import DraftForm
from campaigns.models import Campaign
from campaigns.protocols import configure
from core.charts.labels import label
from core.errors import Refusal
from listings.access import access_catalogue, access_set
from listings.models import ListingSet
from translation.access import latest_runs
from translation.models import Run
from web.pages import cleaned

# The fields of the campaign form without which there is no plan.
NEEDED = (
    "runs",
    "tasks",
    "judged_parts",
    "sample_size",
    "annotators_per_listing",
    "difference",
    "spread_from",
    "stopping",
    "annotators",
)


def _answer(project_id: int, estimating: Callable[[], SizeEstimate]) -> dict[str, Any]:
    try:
        found = estimating()
    except Refusal as refusal:
        return {"no_plan": str(refusal)}
    inputs = {name: value for name, value in found.inputs.items() if value}
    query = urlencode(inputs | {"criterion": found.criterion.label})
    chart_files = reverse("planning:chart", args=[project_id, "-"]).removesuffix("-")
    return {
        "estimate": found,
        "chart": power_chart(found.plan),
        "chart_files": chart_files,
        "chart_query": f"?{query}",
    }


@require_POST
def form_answer(request: HttpRequest, set_id: int) -> HttpResponse:
    """The plan for the campaign form as it stands."""
    listing_set = access_set(request.user, set_id)
    form = DraftForm(request.POST, listing_set)

    def estimating() -> SizeEstimate:
        _require_needed(form)
        return _estimate(form, listing_set, form.cleaned_data["runs"], form.cleaned_data["annotators"] or 0)

    return _in_form(request, _answer(listing_set.project_id, estimating))


@require_POST
def catalogue_form_answer(request: HttpRequest, catalogue_id: int) -> HttpResponse:
    """The plan for the first chosen language of a catalogue's form."""
    catalogue = access_catalogue(request.user, catalogue_id)
    form = CatalogueDraftForm(request.POST, catalogue)
    form.full_clean()
    listing_set, annotators = next(iter(form.teams().items()), (None, 0))

    def estimating() -> SizeEstimate:
        _require_needed(form)
        if listing_set is None:
            raise Refusal("Choose at least one language.")
        runs = {run.name: run for run in latest_runs(listing_set) if run.name in form.cleaned_data["runs"]}
        form.instance.baseline = runs.get(form.baseline_name)
        return _estimate(form, listing_set, runs.values(), annotators)

    language = listing_set and language_of(listing_set)
    return _in_form(request, {"language": language} | _answer(catalogue.project_id, estimating))


def _require_needed(form: DraftForm) -> None:
    if faulty := [form[name] for name in NEEDED if name in form.errors]:
        raise Refusal(f"{faulty[0].label}: {faulty[0].errors[0]}")


def _estimate(form: DraftForm, listing_set: ListingSet, runs: Iterable[Run], annotators: int) -> SizeEstimate:
    campaign, tasks = form.instance, form.chosen_tasks()
    campaign.listing_set = listing_set
    protocol = configure(name := deciding_protocol(campaign, list(tasks)), tasks[name])
    campaign.judged_parts = [part for part in campaign.judged_parts if part in listing_set.parts]
    settle_documents(campaign, [protocol])
    return estimate(campaign, protocol, [run.pk for run in runs], annotators)


def _in_form(request: HttpRequest, answer: dict[str, Any]) -> HttpResponse:
    context = {"in_form": True, "task_count": len(request.POST.getlist("tasks"))}
    return render(request, "planning/answer.html", context | answer)


def plan(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    context: dict[str, Any] = {
        "project": campaign.project,
        "campaign": campaign,
        "sequential": sequential_summary(campaign),
        "task_count": campaign.tasks.count(),
    }
    context |= _answer(campaign.project_id, lambda: estimate_saved(campaign))
    return render(request, "planning/plan.html", context)


def chart(request: HttpRequest, project_id: int, file: str) -> HttpResponse:
    access_project(request.user, project_id)
    criterion = label(request.GET.get("criterion", ""), 200)
    power = power_chart(plan_for(cleaned(PlanInputsForm(request.GET))), criterion)
    return exhibit_response(request, Campaign(name="plan"), [power], file)
