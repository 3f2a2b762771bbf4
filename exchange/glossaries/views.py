from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import access_project, signed_in
from accounts.models import Project
from checking import glossary
from checking.models import GlossaryEntry
from exchange.glossaries import files
from exchange.glossaries.entries import language_typed, save_typed
from exchange.glossaries.forms import EntryForm, GlossaryUploadForm
from web.pages import page_of, posted, refusals_into


def _page(request: HttpRequest, name: str, project: Project, **context: Any) -> HttpResponse:
    return render(request, f"glossaries/{name}.html", {"project": project, **context})


def _listed(request: HttpRequest, entries: QuerySet[GlossaryEntry]) -> dict[str, Any]:
    query, language = (request.GET.get(name, "").replace("\0", "") for name in ("q", "language"))
    page = page_of(request, glossary.search(entries, query, language))
    return {"page": page, "entries": glossary.entries_with(list(page)), "query": query, "language": language}


def show(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    entries = glossary.entries_of(project)
    languages = entries.values_list("target_language", flat=True).order_by("target_language").distinct()
    uploads = glossary.uploads_of(project).annotate(size=Count("entries"))
    return _page(
        request, "glossary", project, languages=list(languages), uploads=uploads, **_listed(request, entries)
    )


def _edit(request: HttpRequest, row: GlossaryEntry, initial: dict[str, Any]) -> HttpResponse:
    form = EntryForm(posted(request), initial=initial)
    if form.is_valid():
        with refusals_into(form):
            save_typed(signed_in(request), row, form.cleaned_data)
            messages.success(request, f"Saved “{row}”.")
            return redirect("glossaries:glossary", row.project_id)
    return _page(request, "entry", row.project, form=form, entry=row)


def add(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    return _edit(request, GlossaryEntry(project=project), files.usual_languages(project))


def edit(request: HttpRequest, entry_id: int) -> HttpResponse:
    row = glossary.access_entry(request.user, entry_id)
    return _edit(request, row, {name: getattr(row, name) for name in EntryForm.base_fields})


@require_POST
def delete(request: HttpRequest, entry_id: int) -> HttpResponse:
    glossary.delete_entry(signed_in(request), row := glossary.access_entry(request.user, entry_id))
    messages.success(request, f"Deleted “{row}”.")
    return redirect("glossaries:glossary", row.project_id)


def upload(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    form = GlossaryUploadForm(posted(request), request.FILES or None, initial=files.usual_languages(project))
    if form.is_valid():
        with refusals_into(form):
            languages = (
                language_typed(form.cleaned_data[f"{side}_language"]) for side in ("source", "target")
            )
            return redirect(
                "glossaries:preview", files.receive(project, form.cleaned_data["file"], *languages).pk
            )
    return _page(request, "upload", project, form=form)


def preview(request: HttpRequest, upload_id: int) -> HttpResponse:
    found = glossary.access_upload(request.user, upload_id)
    if request.method == "POST":
        glossary.use_upload(signed_in(request), found, "take_back" not in request.POST)
        messages.success(
            request, f"Added {found} to the glossary." if found.in_use else f"Took {found} back."
        )
        return redirect("glossaries:glossary", found.project_id)
    shown = _listed(request, found.entries.all())
    return _page(request, "preview", found.project, upload=found, counts=files.counts_of(found), **shown)


@require_POST
def discard(request: HttpRequest, upload_id: int) -> HttpResponse:
    glossary.discard_upload(found := glossary.access_upload(request.user, upload_id))
    return redirect("glossaries:glossary", found.project_id)


def download(request: HttpRequest, project_id: int, format: str) -> HttpResponse:
    return files.glossary_file(access_project(request.user, project_id), format)
