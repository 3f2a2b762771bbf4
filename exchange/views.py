from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import access_project, signed_in
from accounts.models import Project
from core.errors import Refusal
from exchange import uploads
from exchange.access import access_upload, uploads_of
from exchange.formats import output_columns
from exchange.formats.listings import FORMATS
from exchange.formats.listings.reader import ROLE_LABELS
from exchange.forms import ALL_LANGUAGES, ENCODINGS, LANGUAGES, apply_form, posted_files
from exchange.models import Upload
from exchange.previews import preview_upload
from exchange.set_exports import export_response
from listings.access import access_catalogue, access_set
from listings.models import Catalogue, ListingSet
from listings.sets import first_parts
from translation.access import runs_of
from web.pages import page_of

_WAITING_SHOWN = 10
_NOTES_SHOWN = 3


def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    return _drop_page(request, "exchange/upload.html", Upload.Kind.LISTINGS, project)


def add_listings(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id, admin=True)
    context: dict[str, object] = {"runs": runs_of(listing_set)}
    if listing_set.additions:
        after = listing_set.additions[-1]["after"]
        added = first_parts(listing_set).filter(position__gte=after).count()
        context |= {"after": after, "added": added, "before": listing_set.size - added}
    return _drop_page(request, "exchange/add_listings.html", Upload.Kind.LISTINGS, listing_set, **context)


def upload_outputs(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id, admin=True)
    return _drop_page(request, "exchange/upload_outputs.html", Upload.Kind.OUTPUTS, listing_set)


def upload_catalogue_outputs(request: HttpRequest, catalogue_id: int) -> HttpResponse:
    catalogue = access_catalogue(request.user, catalogue_id, admin=True)
    return _drop_page(request, "exchange/upload_outputs.html", Upload.Kind.OUTPUTS, catalogue)


def pictures(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id, admin=True)
    without = first_parts(listing_set).filter(picture=None)
    context = {"page": page_of(request, without), "addresses": uploads.count_addresses(listing_set)}
    return _drop_page(request, "exchange/pictures.html", Upload.Kind.PICTURES, listing_set, **context)


def _drop_page(
    request: HttpRequest,
    template: str,
    kind: str,
    target: Project | ListingSet | Catalogue,
    **context: object,
) -> HttpResponse:
    project = target if isinstance(target, Project) else target.project
    listing_set = target if isinstance(target, ListingSet) else None
    catalogue = target if isinstance(target, Catalogue) else None
    if request.method == "POST":
        try:
            made = uploads.start_upload(
                signed_in(request), project, kind, posted_files(request), listing_set, catalogue
            )
        except Refusal as refusal:
            return received(request, request.path, error=str(refusal))
        return received(request, made.get_absolute_url(), made)
    waiting = uploads_of(project).filter(
        kind=kind, listing_set=listing_set, catalogue=catalogue, imported=False
    )
    context |= {
        "project": project,
        "set": listing_set,
        "catalogue": catalogue,
        "waiting": waiting[:_WAITING_SHOWN],
    }
    return render(request, template, context)


@require_POST
def add_files(request: HttpRequest, upload_id: int) -> HttpResponse:
    upload = access_upload(request.user, upload_id)
    try:
        for note in uploads.add_files(upload, posted_files(request))[:_NOTES_SHOWN]:
            messages.warning(request, note)
    except Refusal as refusal:
        return received(request, upload.get_absolute_url(), error=str(refusal))
    return received(request, upload.get_absolute_url(), upload)


def received(request: HttpRequest, url: str, upload: Upload | None = None, error: str = "") -> HttpResponse:
    """The drop zone's script sends a folder in several requests, so it is told where to send more."""
    if request.headers.get("Accept") == "application/json":
        if upload is None:
            return JsonResponse({"error": error}, status=400)
        return JsonResponse({"url": url, "more": reverse("exchange:add_files", args=[upload.pk])})
    if error:
        messages.error(request, error)
    return redirect(url)


def preview(request: HttpRequest, upload_id: int) -> HttpResponse:
    upload = access_upload(request.user, upload_id)
    context: dict[str, object] = {
        "project": upload.project,
        "upload": upload,
        "set": upload.listing_set,
        "catalogue": upload.catalogue if upload.kind == Upload.Kind.OUTPUTS else None,
        "job": upload.job,
    }
    if upload.state != "waiting":
        if request.method == "POST":  # a second click on Import
            return HttpResponse(status=204) if "HX-Request" in request.headers else redirect(upload)
        if upload.next_url:
            return redirect(upload.next_url)
        return render(
            request, "exchange/import.html", context | {"page": page_of(request, upload.problems, 100)}
        )
    mistake = ""
    if request.method == "POST":
        try:
            apply_form(upload, request.POST)
            uploads.save_choices(upload)
        except Refusal as refusal:
            mistake = str(refusal)
        if (file_id := request.POST.get("remove", "")) == "pictures" or file_id.isdecimal():
            uploads.remove_file(upload, int(file_id[:18]) if file_id.isdecimal() else None)
            return redirect(upload)
    shown = preview_upload(upload)
    shown.error = mistake or shown.error
    if "confirm" in request.POST and not shown.error:
        uploads.confirm(signed_in(request), upload, name=shown.name, listings=shown.all_listings)
        return redirect(upload)
    is_listings, into = upload.kind == Upload.Kind.LISTINGS, next(iter(upload.sets), None)
    context |= {
        "preview": shown,
        "unit": into.unit if into else shown.unit,
        "obstacle": upload.job.retry_obstacle if upload.job else "",
        "texts": upload.files.filter(holds_pictures=False),
        "picture_files": upload.files.filter(holds_pictures=True),
        "roles": {
            role: label for role, label in ROLE_LABELS.items() if is_listings or role in output_columns.ROLES
        },
        "formats": {n: f.label for n, f in FORMATS.items() if is_listings or n in ("table", "lines")},
        "encodings": ENCODINGS,
        "languages": LANGUAGES,
        "all_languages": ALL_LANGUAGES,
    }
    return render(request, "exchange/preview.html", context)


@require_POST
def discard(request: HttpRequest, upload_id: int) -> HttpResponse:
    upload = access_upload(request.user, upload_id)
    uploads.discard(upload)
    target = upload.listing_set or upload.catalogue
    return redirect(target) if target else redirect("exchange:upload", upload.project_id)


@require_POST
def fetch_pictures(request: HttpRequest, set_id: int) -> HttpResponse:
    return redirect(uploads.fetch_pictures(signed_in(request), access_set(request.user, set_id, admin=True)))


def export(request: HttpRequest, set_id: int) -> HttpResponseBase:
    listing_set = access_set(request.user, set_id)
    if format := request.GET.get("as"):
        return export_response(signed_in(request), listing_set, format)
    return render(request, "exchange/export.html", {"project": listing_set.project, "set": listing_set})
