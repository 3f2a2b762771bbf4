"""A programme's pages, and beginning a release."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from accounts.access import access_project, is_admin, require_admin, signed_in
from accounts.models import Project
from core.errors import Refusal
from exchange import uploads
from exchange.forms import posted_files
from exchange.models import FOR_PROGRAMME, Upload
from exchange.views import received
from listings.catalogues import grouped_sets
from listings.models import ListingSet
from releases import drafts, programmes
from releases.access import access_known_error, access_programme, known_errors_of
from releases.forms import ProgrammeForm
from releases.history import history_of
from releases.models import Programme
from releases.naming import named_runs
from releases.offers import offer_on, sets_for
from releases.planning import plan_of, plan_on
from releases.regressions import dismiss
from releases.summaries import summaries_of, summary_of
from web.pages import came_from, page_of, posted, refusals_into

OTHERS_OFFERED = 8
ENTERED = "programme_form"  # in the session, while a lead adds people


def programme_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    context = {"project": project, "summaries": summaries_of(project.programmes.all())}
    return render(request, "releases/programmes.html", context)


def _products(project: Project) -> list[ListingSet]:
    """The first set of each catalogue, and the sets that are in none. The newest come first."""
    groups = ([one for one in group.sets if one.target_language] for group in grouped_sets(project))
    return [own[0] for own in groups if own]


def new_programme(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    if request.FILES:
        return _upload_products(request, project)
    translated = [one for one in _products(project) if one.runs.filter(published=True).exists()]
    usual = programmes.sets_with(translated[0]) if translated else []
    is_named = request.GET.get("set") or request.GET.get("catalogue")
    sets = programmes.named_sets(project, request.GET) if is_named else usual
    if not any(one.runs.filter(published=True).exists() for one in sets):
        return render(request, "releases/needs_outputs.html", {"project": project})
    others = [one for one in translated if one not in sets][:OTHERS_OFFERED]
    return _form_page(request, Programme(project=project), sets, others=others)


def _upload_products(request: HttpRequest, project: Project) -> HttpResponse:
    require_admin(user := signed_in(request), project)
    try:
        upload = uploads.start_upload(user, project, Upload.Kind.LISTINGS, posted_files(request))
    except Refusal as refusal:
        return received(request, request.get_full_path(), error=str(refusal))
    upload.choices[FOR_PROGRAMME] = True
    upload.save(update_fields=["choices"])
    return received(request, upload.get_absolute_url(), upload)


def settings(request: HttpRequest, programme_id: int) -> HttpResponse:
    programme = access_programme(request.user, programme_id)
    own = {one.tag: one.listing_set for one in programme.languages.all()}
    siblings = {one.target_language: one for one in programmes.sets_with(next(iter(own.values())))}
    return _form_page(request, programme, list((siblings | own).values()))


def _form_page(
    request: HttpRequest, programme: Programme, sets: list[ListingSet], **more: Any
) -> HttpResponse:
    is_asking = "plan" in request.GET
    form = ProgrammeForm(request.GET if is_asking else posted(request), programme, sets)
    own_url = f"{request.path}?set={sets[0].pk}"
    if "add_people" in request.POST:
        request.session[ENTERED] = {own_url: form.entered()}
        back = urlencode({"programme": f"{own_url}&entered"})
        return redirect(f"{reverse('people:people', args=[programme.project_id])}?{back}")
    if "entered" in request.GET:
        form.restore(request.session.get(ENTERED, {}).get(own_url, {}))
    context = {
        "project": programme.project,
        "programme": programme,
        "form": form,
        "products": sets[0],
        "own_url": own_url,
        "unit": sets[0].whole_word,
        **more,
    }
    if request.method == "POST" and form.is_valid():
        teams, rules = form.chosen()
        own = Programme.objects.filter(pk=programme.pk).first() or Programme(project=programme.project)
        with refusals_into(form):
            baseline, name = form.cleaned_data["baseline"], form.cleaned_data["name"]
            return redirect(
                programmes.save_programme(signed_in(request), own, teams, baseline, name=name, **rules)
            )
    if not form.is_bound or form.is_valid():
        context |= _planned(programme, *form.chosen(), form.baseline_name())
    return render(request, "releases/plan.html" if is_asking else "releases/programme_form.html", context)


def _planned(
    programme: Programme, teams: programmes.TeamsBySet, rules: dict[str, Any], baseline: str
) -> dict[str, Any]:
    trial = Programme(pk=programme.pk, project=programme.project)
    try:
        programmes.settle_rules(trial, **rules)
        people = {one: len(team) for one, team in teams.items()}
        return {"rules": trial, "plan": plan_on(trial, people, baseline)}
    except Refusal as refusal:
        return {"no_plan": str(refusal)}


def programme_page(request: HttpRequest, programme_id: int) -> HttpResponse:
    programme = access_programme(request.user, programme_id)
    page = page_of(request, programme.releases.all(), 12)
    context = {
        "project": programme.project,
        "programme": programme,
        "rules": programme,
        "unit": drafts.current_sets(programme)[0].whole_word,
        "baselines": named_runs({one.tag: one.baseline for one in programme.languages.all()}),
        "page": page,
        "summaries": [summary_of(one) for one in page],
        "history": history_of(programme),
        "known_errors": known_errors_of(programme).filter(dismissed=False).count(),
    }
    try:
        context["plan"] = plan_of(programme)
    except Refusal as refusal:
        context["no_plan"] = str(refusal)
    return render(request, "releases/programme.html", context)


@require_POST
def delete_programme(request: HttpRequest, programme_id: int) -> HttpResponse:
    programme = access_programme(request.user, programme_id)
    programmes.delete_programme(signed_in(request), programme)
    messages.success(request, f"{programme} is deleted. Its campaigns and outputs stay.")
    return redirect("releases:programmes", programme.project_id)


def new_release(request: HttpRequest, programme_id: int) -> HttpResponse:
    programme = access_programme(request.user, programme_id)
    project, new_products = programme.project, "new_products" in request.GET
    sets = programmes.named_sets(project, request.GET) or drafts.current_sets(programme)
    if request.method == "POST":
        return _begin(request, programme, sets, new_products)
    drafts.require_idle(programme)
    tags = {one.tag for one in programme.languages.all()}
    others = (one for one in _products(project) if one not in programmes.sets_with(sets[0]))
    calls = []
    for translator in (
        project.translators.all() if is_admin(request.user, project) and not new_products else ()
    ):
        try:
            calls.append((translator, drafts.orders_for(programme, [translator], sets), ""))
        except Refusal as refusal:
            calls.append((translator, [], str(refusal)))
    unjudged: list[str] = []
    with suppress(Refusal):  # they lack a language, which beginning will say
        unjudged = (
            [] if new_products else drafts.likely_candidates(offer_on(programme, sets_for(programme, sets)))
        )
    context = {
        "project": project,
        "programme": programme,
        "products": sets[0],
        "unjudged": unjudged,
        "new_products": new_products,
        "corrected": "corrected" in request.GET,
        "calls": calls,
        "others": [
            one for one in others if tags <= {each.target_language for each in programmes.sets_with(one)}
        ],
    }
    return render(request, "releases/new_release.html", context)


def _begin(
    request: HttpRequest, programme: Programme, sets: list[ListingSet], new_products: bool
) -> HttpResponse:
    user = signed_in(request)
    if chosen := request.POST.getlist("translator"):
        require_admin(user, programme.project)
        translators = [one for one in programme.project.translators.all() if str(one.pk) in chosen]
        offers = request.POST.getlist("offer")
        return redirect(drafts.from_translators(user, programme, translators, sets, offers=offers))
    if not request.FILES:
        url, again = drafts.new_draft(user, programme, sets).get_absolute_url(), request.POST.getlist("again")
        return redirect(f"{url}?{urlencode({'again': again}, doseq=True)}" if again else url)
    require_admin(user, programme.project)
    try:
        upload = drafts.from_files(user, programme, posted_files(request), sets, new_products=new_products)[1]
    except Refusal as refusal:
        return received(request, request.get_full_path(), error=str(refusal))
    return received(request, upload.get_absolute_url(), upload)


def known_errors(request: HttpRequest, programme_id: int) -> HttpResponse:
    programme = access_programme(request.user, programme_id)
    page = page_of(request, known_errors_of(programme))
    context = {"project": programme.project, "programme": programme, "page": page}
    return render(request, "releases/known_errors.html", context)


@require_POST
def dismiss_error(request: HttpRequest, error_id: int) -> HttpResponse:
    error = access_known_error(request.user, error_id)
    dismiss(signed_in(request), error, dismissed="restore" not in request.POST)
    return redirect(came_from(request) or reverse("releases:known_errors", args=[error.release.programme_id]))
