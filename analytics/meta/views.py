from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from accounts.forms import NameForm
from analytics.meta import score_exports, score_uploads
from analytics.meta.exhibits import Exhibits, exhibit_file
from analytics.meta.forms import ScoresForm
from analytics.meta.status import criteria_for_metrics, meta_status
from campaigns.access import access_campaign
from core.errors import Refusal
from exchange.formats.ambiguity import Ambiguity
from listings.access import access_set
from listings.models import ListingSet
from scoring.run_scores import uploads_of
from web.pages import cleaned, posted, refusals_into

PROBLEMS_SHOWN = 5


def metrics(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    name, metric = request.GET.get("criterion", ""), request.GET.get("metric", "")
    status = meta_status(campaign, name, signed_in(request), update=request.method == "POST")
    if request.method == "POST":
        return redirect(request.get_full_path())
    context = {
        "project": campaign.project,
        "campaign": campaign,
        "criteria": criteria_for_metrics(campaign).values(),
        "status": status,
    }
    if status.findings and status.criterion:
        version = f"{status.computed_at:%Y%m%d%H%M%S%f}"
        context |= {
            "evaluation": status.findings.evaluation,
            "shown": Exhibits(campaign, status.criterion, status.findings, metric),
            "files": f"{request.path}files/",
            "file_query": "?" + urlencode({"criterion": name, "metric": metric, "v": version}),
        }
    return render(request, "meta/metrics.html", context)


def file(request: HttpRequest, campaign_id: int, name: str) -> HttpResponse:
    return exhibit_file(request, signed_in(request), access_campaign(request.user, campaign_id), name)


def upload(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id, admin=True)
    if "check" in request.GET:
        return render(request, "meta/upload_check.html", _check(request, listing_set))
    form, is_asked = ScoresForm(posted(request), request.FILES or None, listing_set), False
    if form.is_valid():
        with refusals_into(form):
            try:
                _tell(request, score_uploads.upload_scores(listing_set, **form.cleaned_data))
            except Ambiguity as question:
                is_asked = any(each.trust_order for each in question.alternatives)
                raise
            return redirect("scoring:scores", set_id)
    uploads = uploads_of(listing_set).filter(run__published=True).select_related("run__system")
    context = {"project": listing_set.project, "set": listing_set, "form": form, "is_asked": is_asked}
    return render(request, "meta/upload.html", context | {"uploads": uploads.order_by("label", "run_id")})


def _check(request: HttpRequest, listing_set: ListingSet) -> dict[str, object]:
    """How a file would be matched. The page asks as soon as one is chosen."""
    context: dict[str, object] = {"set": listing_set}
    for file in request.FILES.getlist("file"):
        try:
            try:
                context["order"] = score_uploads.match_scores(listing_set, file).order
            except Ambiguity as question:
                context["order"] = score_uploads.match_scores(listing_set, file, trust_order=True).order
                context |= {"doubt": str(question), "is_asked": True}
        except Refusal as refusal:
            context["error"] = str(refusal)
    return context


def _tell(request: HttpRequest, receipt: score_uploads.Receipt) -> None:
    names = ", ".join(dict.fromkeys(stored.label for stored in receipt.stored))
    scores = sum(stored.listing_count for stored in receipt.stored)
    messages.success(request, f"Stored the scores of {names}: {scores:,}, matched {receipt.method}.")
    for problem in receipt.problems[:PROBLEMS_SHOWN]:
        messages.warning(request, problem)
    if more := len(receipt.problems[PROBLEMS_SHOWN:]):
        messages.warning(request, f"Further problems, not shown: {more:,}.")


@require_POST
def delete_scores(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id, admin=True)
    score_uploads.delete_scores(signed_in(request), listing_set, cleaned(NameForm(request.POST))["name"])
    return redirect("meta:upload", set_id)


def scores_file(request: HttpRequest, set_id: int, name: str) -> HttpResponseBase:
    return score_exports.scores_response(signed_in(request), access_set(request.user, set_id), name)
