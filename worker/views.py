from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from accounts.access import access_project
from web.pages import came_from, page_of
from worker import jobs
from worker.access import access_job
from worker.models import Job
from worker.presence import has_sweeper, present_workers, unserved_queues


def job_list(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    context = {
        "project": project,
        "page": page_of(request, project.jobs.defer("log", "saved", "result")),
        "workers": present_workers(),
        "unserved": unserved_queues(),
        "has_sweeper": has_sweeper(),
    }
    return render(request, "worker/jobs.html", context)


def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    job = access_job(request.user, job_id)
    return render(request, "worker/job.html", {"project": job.project, "job": job})


def job_progress(request: HttpRequest, job_id: int) -> HttpResponse:
    """The bar that pages poll. When the job ends the page reloads or, with `follow`, goes to the result."""
    job = access_job(request.user, job_id)
    follow = "follow" in request.GET
    if job.is_live:
        stuck = job.state == Job.State.QUEUED and job.queue in unserved_queues()
        return render(request, "worker/progress.html", {"job": job, "follow": follow, "stuck": stuck})
    if follow and job.result.get("url"):
        return HttpResponseClientRedirect(job.result["url"])
    return HttpResponseClientRefresh()


@require_POST
def cancel(request: HttpRequest, job_id: int) -> HttpResponse:
    job = access_job(request.user, job_id, control=True)
    jobs.cancel(job)
    return HttpResponseRedirect(came_from(request) or job.get_absolute_url())


@require_POST
def retry(request: HttpRequest, job_id: int) -> HttpResponse:
    job = access_job(request.user, job_id, control=True)
    jobs.retry(job)
    return HttpResponseRedirect(came_from(request) or job.get_absolute_url())
