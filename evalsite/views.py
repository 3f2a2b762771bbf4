"""The pages that draw on every app."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import access_project, is_viewer, projects_of, require_site_admin, signed_in
from accounts.credentials import user_of_token
from accounts.models import Project, User
from campaigns.access import own_campaigns
from campaigns.catalogues.access import grouped_campaigns
from evalsite.demo import DEMO_PROJECT, demo_project, simulated_campaign, tour_of
from evalsite.overview import MOST_SHOWN, decided_releases, release_summaries, to_dos
from listings.access import sets_of
from listings.catalogues import grouped_sets
from releases.summaries import summary_of
from web.pages import page_of
from worker.jobs import enqueue
from worker.models import LIVE


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if request.user.is_anonymous:
        if User.objects.exists():
            return redirect("accounts:sign_in")
        return render(request, "site/first_start.html")
    projects = list(projects_of(request.user, viewers=True))
    if len(projects) == 1 and "all" not in request.GET:
        return redirect(projects[0])
    return render(request, "site/projects.html", {"projects": projects})


def project_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id, viewers=True)
    if is_viewer(request.user, project):
        page = page_of(request, grouped_campaigns(own_campaigns(project), drafts=False))
        decisions = [summary_of(one) for one in decided_releases(project)[: 2 * MOST_SHOWN]]
        shown = {"page": page, "decisions": decisions}
        return render(request, "site/for_viewer.html", {"project": project, **shown})
    sets, campaigns = sets_of(project), grouped_campaigns(own_campaigns(project))
    groups, summaries = grouped_sets(project), release_summaries(project)
    translated = set(sets.filter(runs__published=True))
    context = {
        "project": project,
        "to_dos": list(to_dos(request.user, project, summaries)),
        "releases": summaries,
        "sets": sets[:1],
        "groups": groups[:5],
        "has_more_sets": len(groups) > 5,
        "set_count": sets.count(),
        "to_judge": next((one for one in groups if translated.intersection(one.sets)), None),
        "to_translate": sets.exclude(target_language="").first(),
        "study": project.studies.filter(finished_at=None).first(),
        "campaigns": campaigns[:8],
        "campaign_count": len(campaigns),
        "offer_demo": request.user.is_superuser and project.name != DEMO_PROJECT,
        "tour": list(tour_of(project)),
        "jobs": project.jobs.filter(state__in=LIVE)[:5],
    }
    return render(request, "site/project.html", context)


@require_POST
def add_demo(request: HttpRequest) -> HttpResponse:
    require_site_admin(request.user)
    project = demo_project()
    if simulated_campaign(project):
        return redirect(project)
    return redirect(enqueue("demo", project, "Make the demo", {}, user=signed_in(request), key="demo"))


@login_not_required
def sign_in_check(request: HttpRequest) -> HttpResponse:
    """A proxy asks this before it takes a large body, with the cookies or the token of that request."""
    token = request.headers.get("Authorization", "").partition(" ")[2].strip()
    user = request.user if request.user.is_authenticated else token and user_of_token(token)
    # Anyone whom the sign-on service knows can have an account.
    is_known = user and projects_of(user, viewers=True).exists()
    return HttpResponse(status=204 if is_known else 401)


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        Project.objects.exists()
    except DatabaseError:
        return HttpResponse("The database does not answer.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
