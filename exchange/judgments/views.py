from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import access_project, signed_in
from accounts.pages import posted, refusals_into
from campaigns.access import access_campaign
from exchange import uploads
from exchange.judgments.access import access_upload, uploads_of
from exchange.judgments.choices import choices_of, choose
from exchange.judgments.exporting import export_response
from exchange.judgments.files import file_name, start_upload
from exchange.judgments.forms import ChoicesForm, FilesForm
from exchange.judgments.previews import preview_upload

WAITING_SHOWN = 10


def export(request: HttpRequest, campaign_id: int) -> HttpResponseBase:
    campaign = access_campaign(request.user, campaign_id)
    format, criterion = request.GET.get("as", "csv"), request.GET.get("criterion", "")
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
    context = {"project": upload.project, "upload": upload, "job": upload.job}
    if upload.imported:
        return redirect("analytics:results", upload.campaign_id)
    if upload.state == "importing":
        return render(request, "judgments/importing.html", context)
    context |= {"file_name": file_name(upload), "texts_name": file_name(upload, texts=True)}
    choices = choices_of(upload)
    initial = asdict(choices) | {"name": upload.name, "score_columns": "\n".join(choices.score_columns)}
    form = ChoicesForm(posted(request), initial=initial)
    if form.is_valid():
        choose(upload, form.choices())
        if "confirm" in request.POST:
            uploads.confirm(signed_in(request), upload)
        return redirect(upload)
    shown = preview_upload(upload)
    for name in ("source_language", "target_language"):
        form.fields[name].widget.attrs["placeholder"] = getattr(shown, name)
    return render(request, "judgments/preview.html", context | {"form": form, "preview": shown})


@require_POST
def discard(request: HttpRequest, upload_id: int) -> HttpResponse:
    upload = access_upload(request.user, upload_id)
    uploads.discard(upload)
    return redirect("judgments:upload", upload.project_id)
