"""A release's page, from its draft to its decision."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import is_viewer, signed_in
from analytics.stats.decisions import ALPHA
from campaigns.models import Annotator
from core.errors import Refusal
from listings.pictures import picture_response
from releases import drafts, rulings, scheduler
from releases.access import access_release
from releases.decisions import decision_of
from releases.exports import export_response
from releases.forms import AllowanceForm, RulingForm, StartForm
from releases.models import Release
from releases.offers import awaited_jobs, offer_of
from releases.programmes import save_programme
from releases.regressions import MOST_KEPT, MOST_WITHOUT_ERROR
from releases.shortfalls import shortfalls_of
from releases.status import (
    comparisons_of,
    hitches_of,
    progress_by_language,
    waiting_findings,
    waits_for_start,
)
from web.pages import cleaned, page_of, posted, refusals_into

REGRESSIONS_SHOWN = 4


def _page(request: HttpRequest, release: Release, template: str, **context: Any) -> HttpResponse:
    own = {"project": release.programme.project, "programme": release.programme, "release": release}
    return render(request, f"releases/{template}.html", own | context)


def release_page(request: HttpRequest, release_id: int) -> HttpResponse:
    release = access_release(request.user, release_id, viewers=True)
    if release.state == Release.State.DECIDED:
        return _decision_page(request, release)
    if waits_for_start(release):
        return _start_page(request, release)
    is_draft = release.state == Release.State.DRAFT
    progress, findings = progress_by_language(release), waiting_findings(release)
    context = {
        "hitches": hitches_of(release),
        "jobs": [
            job for job in (*(awaited_jobs(release) if is_draft else ()), release.job) if job and job.is_live
        ],
        "progress": progress,
        "findings": findings,
        "is_judged": progress and not findings and all(0 < one.places <= one.finished for one in progress),
        "shortfalls": shortfalls_of(comparisons_of(release), release)
        if release.state == Release.State.JUDGING
        else [],
        "candidates": dict.fromkeys(release.comparisons.values_list("name", flat=True)),
    }
    return _page(request, release, "progress", **context)


def _start_page(request: HttpRequest, release: Release) -> HttpResponse:
    try:
        offer = offer_of(release)
    except Refusal as refusal:
        return _page(request, release, "start", no_proposal=str(refusal))
    usual, is_asking = request.GET.getlist("again") or drafts.likely_candidates(offer), "plan" in request.GET
    form = StartForm(request.GET if is_asking else posted(request), offer, usual)
    if "allow" in request.POST:
        allowed = cleaned(AllowanceForm(request.POST))["allow"]
        save_programme(signed_in(request), release.programme, critical_margin=allowed)
        messages.success(request, f"The programme now allows {allowed:g} more critical errors in 100.")
    elif request.method == "POST" and form.is_valid():
        with refusals_into(form):
            drafts.start(signed_in(request), release, **form.cleaned_data)
            scheduler.queue_if_due(release, again=True)
            return redirect(release)
    products = next(iter(offer.sets.values()))
    context: dict[str, Any] = {"form": form, "products": products, "unit": products.whole_word}
    if not form.is_bound or form.is_valid():
        values = form.cleaned_data if form.is_bound else {}
        baseline, candidates = values.get("baseline", ""), values.get("candidates", usual)
        try:
            context["proposal"] = drafts.propose(release, offer, baseline, candidates, values.get("listings"))
        except Refusal as refusal:
            context["no_proposal"] = str(refusal)
    return _page(request, release, "proposal" if is_asking else "start", **context)


def _decision_page(request: HttpRequest, release: Release) -> HttpResponse:
    decision, is_lead = decision_of(release), not is_viewer(request.user, release.programme.project)
    regressions, samples = decision.regressions, release.comparisons.values("sample")
    judges = Annotator.objects.filter(campaign__in=samples, answer_count__gt=0)
    context = {
        "decision": decision,
        "rules": release,
        "unit": release.unit,
        "one_time_in": round(1 / ALPHA),
        "regressions": regressions[:REGRESSIONS_SHOWN],
        "regression_count": len(regressions),
        "may_rule": is_lead and rulings.is_latest(release),
        "is_lead": is_lead,
        "excluded_before": judges.filter(excluded_at__lte=release.decided_at).exists(),
        "excluded_since": judges.filter(excluded_at__gt=release.decided_at).exists(),
    }
    return _page(request, release, "decision", **context)


def regressions(request: HttpRequest, release_id: int) -> HttpResponse:
    release = access_release(request.user, release_id, viewers=True)
    decision = decision_of(release)
    limits = {"most_without_error": MOST_WITHOUT_ERROR, "most_kept": MOST_KEPT}
    return _page(
        request,
        release,
        "regressions",
        decision=decision,
        page=page_of(request, decision.regressions),
        **limits,
    )


def picture(request: HttpRequest, release_id: int, picture_id: int) -> HttpResponseBase:
    """A viewer sees no pictures but those that a decision shows."""
    release = access_release(request.user, release_id, viewers=True)
    if all(each.picture_id != picture_id for _, each in decision_of(release).regressions):
        raise Http404
    return picture_response(
        str(get_object_or_404(release.programme.project.pictures, pk=picture_id).thumbnail)
    )


def export(request: HttpRequest, release_id: int) -> HttpResponseBase:
    return export_response(signed_in(request), access_release(request.user, release_id))


@require_POST
def rule(request: HttpRequest, release_id: int) -> HttpResponse:
    release, values = access_release(request.user, release_id), cleaned(RulingForm(request.POST))
    languages = request.POST.getlist("language")
    if "ticked" in request.POST and not languages:  # none would mean all
        raise Refusal("Tick at least one language.")
    rulings.rule_on(signed_in(request), release, languages=languages, **values)
    return redirect(release)


@require_POST
def decide_now(request: HttpRequest, release_id: int) -> HttpResponse:
    scheduler.decide_now(signed_in(request), release := access_release(request.user, release_id))
    return redirect(release)


@require_POST
def cancel(request: HttpRequest, release_id: int) -> HttpResponse:
    scheduler.cancel(signed_in(request), release := access_release(request.user, release_id))
    return redirect(release)


@require_POST
def delete(request: HttpRequest, release_id: int) -> HttpResponse:
    scheduler.delete_release(signed_in(request), release := access_release(request.user, release_id))
    messages.success(request, f"{release} is deleted.")
    return redirect(release.programme)
