from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from accounts.pages import cleaned, page_of
from core.differences import mark_differences
from listings.access import access_set
from translation import runs
from translation.access import access_run, runs_of
from translation.forms import SystemForm


def browse_set(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id)
    shown_runs = list(runs_of(listing_set))
    listings = listing_set.listings.all()
    if query := request.GET.get("q", "").replace("\0", "").strip():
        listings = listings.filter(Q(source__icontains=query) | Q(key=query))
    page = page_of(request, listings, 25)
    texts = runs.outputs_by_listing(shown_runs, page)
    rows = []
    for listing in page:
        outputs = texts[listing.pk]
        marked = dict(zip(outputs, mark_differences(list(outputs.values())), strict=True))
        rows.append((listing, [(run, marked.get(run.pk)) for run in shown_runs]))
    context = {"set": listing_set, "runs": shown_runs, "page": page, "rows": rows, "query": query}
    return render(request, "translation/set.html", {"project": listing_set.project, **context})


def set_systems(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id)
    context = {"project": listing_set.project, "set": listing_set, "runs": runs_of(listing_set)}
    return render(request, "translation/systems.html", context)


@require_POST
def edit_system(request: HttpRequest, run_id: int) -> HttpResponse:
    run = access_run(request.user, run_id, admin=True)
    values = cleaned(SystemForm(request.POST))
    runs.edit_system(run.system, values["name"], values["type"])
    messages.success(request, f"Saved {run.system}.")
    return redirect("translation:systems", run.listing_set_id)


@require_POST
def delete_run(request: HttpRequest, run_id: int) -> HttpResponse:
    run = access_run(request.user, run_id, admin=True)
    runs.delete_run(signed_in(request), run)
    return redirect("translation:systems", run.listing_set_id)
