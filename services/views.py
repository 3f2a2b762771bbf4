"""The pages of connections and translators. They hand on the `set` or `catalogue` that the user came from."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from accounts.access import access_project, signed_in
from listings.access import catalogues_of, sets_of
from services import connections, translators
from services.access import access_connection, access_translator, shown_translations
from services.forms import ConnectionForm, TranslatorForm
from services.models import Connection, Translator
from services.targets import target_in
from translation.availability import is_available, require_available
from web.pages import page_of, posted, refusals_into


def translator_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    context = {
        "project": project,
        "target": target_in(project, request.GET),
        "translators": project.translators.select_related("connection"),
        "connections": [(one, connections.has_lost_key(one)) for one in project.connections.all()],
        "kinds": [(kind, is_available(kind)) for kind in translators.site_kinds()],
    }
    return render(request, "services/translators.html", context)


@sensitive_post_parameters("key")
def new_connection(request: HttpRequest, project_id: int, kind: str) -> HttpResponse:
    project = access_project(request.user, project_id, admin=True)
    if kind not in [one.name for one in translators.site_kinds() if one.is_service]:
        raise Http404
    return _connection_form(request, Connection(project=project, kind=kind))


@sensitive_post_parameters("key")
def edit_connection(request: HttpRequest, connection_id: int) -> HttpResponse:
    return _connection_form(request, access_connection(request.user, connection_id))


def _connection_form(request: HttpRequest, connection: Connection) -> HttpResponse:
    user, project, is_new = signed_in(request), connection.project, connection.pk is None
    form, target = ConnectionForm(user, connection, posted(request)), target_in(project, request.GET)
    has_lost_key = connections.has_lost_key(connection)
    if form.is_valid():
        with refusals_into(form):
            connections.save_connection(user, connection, **form.cleaned_data)
            if target and "judge" in request.GET:
                return redirect(reverse("scoring:learned", args=[target.sets[0].pk]) + "#judge")
            if is_new:
                onward = f"{target.query}&" if target else "?"
                url = reverse("services:new_translator", args=[project.pk])
                return redirect(f"{url}{onward}connection={connection.pk}")
            messages.success(request, f"Saved {connection}.")
            return redirect("services:translators", project.pk)
    context = {"project": project, "connection": connection, "form": form, "has_lost_key": has_lost_key}
    return render(request, "services/connection.html", context)


@require_POST
def delete_connection(request: HttpRequest, connection_id: int) -> HttpResponse:
    connection = access_connection(request.user, connection_id)
    connections.delete_connection(signed_in(request), connection)
    return redirect("services:translators", connection.project_id)


def new_translator(request: HttpRequest, project_id: int) -> HttpResponse:
    """Of the `connection` in the query, or else a Hub model."""
    project = access_project(request.user, project_id, admin=True)
    connection = {str(one.pk): one for one in project.connections.all()}.get(
        request.GET.get("connection", "")
    )
    if "connection" in request.GET and not connection:
        raise Http404
    kind = connection.kind if connection else "hub"
    return _translator_form(request, Translator(project=project, kind=kind, connection=connection))


def edit_translator(request: HttpRequest, translator_id: int) -> HttpResponse:
    return _translator_form(request, access_translator(request.user, translator_id, admin=True))


def _translator_form(request: HttpRequest, translator: Translator) -> HttpResponse:
    require_available(translator.description)
    form, target = TranslatorForm(translator, posted(request)), target_in(translator.project, request.GET)
    if form.is_valid():
        with refusals_into(form):
            translators.save_translator(signed_in(request), translator, **form.values())
            if target:
                return redirect(reverse("services:translate", args=[translator.pk]) + target.query)
            return redirect(translator)
    context = {"project": translator.project, "translator": translator, "form": form}
    return render(request, "services/translator_form.html", context)


def translator_page(request: HttpRequest, translator_id: int) -> HttpResponse:
    translator = access_translator(request.user, translator_id)
    project = translator.project
    context = {
        "project": project,
        "translator": translator,
        "sets": sets_of(project).exclude(target_language=""),
        "catalogues": catalogues_of(project),
        "page": page_of(request, shown_translations().filter(translator=translator)),
    }
    return render(request, "services/translator.html", context)


@require_POST
def delete_translator(request: HttpRequest, translator_id: int) -> HttpResponse:
    translator = access_translator(request.user, translator_id, admin=True)
    translators.delete_translator(signed_in(request), translator)
    return redirect("services:translators", translator.project_id)
