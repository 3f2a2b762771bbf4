from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import access_project, signed_in
from campaigns.access import access_campaign
from core.errors import Refusal
from exchange import uploads
from exchange.formats.judgments.roles import JudgmentRole
from exchange.formats.judgments.weights import HEAVIEST
from exchange.forms import posted_roles
from exchange.judgments import replacement
from exchange.judgments.access import access_upload, uploads_of
from exchange.judgments.choices import choices_of, choose
from exchange.judgments.corrections import correct, interpretation_of
from exchange.judgments.exports import export_response, require_judgments
from exchange.judgments.files import file_name, start_upload
from exchange.judgments.forms import ChoicesForm, FilesForm, posted_directions, posted_weights
from exchange.judgments.previews import preview_upload
from web.pages import posted, refusals_into

WAITING_SHOWN = 10


def export(request: HttpRequest, campaign_id: int) -> HttpResponseBase:
    campaign = access_campaign(request.user, campaign_id)
    format, criterion = request.GET.get("as", "csv"), request.GET.get("criterion", "")
    require_judgments(campaign)
    return export_response(signed_in(request), campaign, format, criterion)


def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    form = FilesForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_into(form):
            return redirect(start_upload(signed_in(request), project, **form.cleaned_data))
    waiting = uploads_of(project).filter(imported=False)[:WAITING_SHOWN]
    return render(request, "judgments/upload.html", {"project": project, "form": form, "waiting": waiting})


def preview(request: HttpRequest, upload_id: int) -> HttpResponse:
    upload = access_upload(request.user, upload_id)
    context: dict[str, object] = {"project": upload.project, "upload": upload, "job": upload.job}
    # A request to refresh the preview can arrive after the user has pressed Import.
    if upload.state != "waiting" and "HX-Request" in request.headers:
        return HttpResponse(status=204)
    if upload.imported:
        return redirect("analytics:results", upload.campaign_id)
    if upload.state == "importing":
        return render(request, "judgments/importing.html", context)
    form = ChoicesForm(posted(request), initial=asdict(choices_of(upload)) | {"name": upload.name})
    mistake, data = "", request.POST
    if form.is_valid():
        try:
            by_name = {
                "roles": posted_roles(data, "role:", JudgmentRole),
                "directions": posted_directions(data, choices_of(upload).directions),
                "weights": posted_weights(data),
            }
            choose(upload, form.cleaned_data | by_name)
        except Refusal as refusal:
            mistake = str(refusal)
    shown = preview_upload(upload)
    if "confirm" in data and form.is_valid() and not (mistake or shown.error):
        uploads.confirm(signed_in(request), upload)
        return redirect(upload)
    for name in ("source_language", "target_language"):
        form.fields[name].widget.attrs["placeholder"] = getattr(shown, name)
    for name in ("format", "encoding", "sheet", "missing_rows"):
        form.fields[name].widget.attrs["data-reread"] = True
    earlier = upload.campaign if upload.campaign and upload.campaign.published else None
    context |= {
        "form": form,
        "preview": shown,
        "error": mistake or shown.error,
        "roles": [(role.value, role.label) for role in JudgmentRole],
        "heaviest": HEAVIEST,
        "file_name": file_name(upload),
        "texts_name": file_name(upload, texts=True),
        "earlier": earlier,
        "replaces": earlier and replacement.may_replace(signed_in(request), earlier),
    }
    return render(request, "judgments/preview.html", context)


@require_POST
def discard(request: HttpRequest, upload_id: int) -> HttpResponse:
    upload = access_upload(request.user, upload_id)
    uploads.discard(upload)
    if upload.campaign and upload.campaign.published:
        return redirect("judgments:interpretation", upload.campaign_id)
    return redirect("judgments:upload", upload.project_id)


def interpretation(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    if request.method == "POST":
        correct(signed_in(request), campaign, posted_directions(request.POST), posted_weights(request.POST))
        messages.success(request, "Saved. The results follow these directions and weights.")
        return redirect("analytics:results", campaign.pk)
    found = interpretation_of(campaign)
    can_change = found.weights or not all(criterion.direction_is_fixed for criterion in found.criteria)
    context = {"project": campaign.project, "campaign": campaign, "found": found, "can_change": can_change}
    return render(request, "judgments/interpretation.html", context | {"heaviest": HEAVIEST})


@require_POST
def read_again(request: HttpRequest, campaign_id: int) -> HttpResponse:
    return redirect(replacement.read_again(signed_in(request), access_campaign(request.user, campaign_id)))
