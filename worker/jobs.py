"""Asking for work, and calling it off."""

import logging
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.models import Project, User
from core.errors import Refusal
from web.uniqueness import refusing_duplicates
from worker.models import LIVE, Job, Queue
from worker.registry import KINDS

logger = logging.getLogger(__name__)


def has_gpu_worker_for(queue: str) -> bool:
    """If so, that worker has the neural extra, even if the web server does not."""
    return queue == Queue.GPU and settings.GPU_WORKER


def enqueue(
    kind: str,
    project: Project,
    label: str,
    arguments: dict[str, Any],
    *,
    user: User | None = None,
    key: str = "",
    queue: str = "",
) -> Job:
    """Queue a job. If one with the same key is waiting or running, that one is returned instead."""
    queue = queue or KINDS[kind].queue
    if queue == Queue.GPU and not settings.GPU_WORKER:
        queue = Queue.LONG
    values = {"project": project, "created_by": user, "kind": kind, "label": label, "arguments": arguments}
    if key:
        job, created = Job.objects.filter(state__in=LIVE).get_or_create(
            key=key, defaults={**values, "queue": queue}
        )
    else:
        job, created = Job.objects.create(**values, queue=queue), True
    if created:
        send(job)
    return job


def send(job: Job) -> None:
    """Tell the broker, once the job is committed. Without a broker, workers poll the table."""
    if settings.REDIS_URL:
        # If the broker is down the request still succeeds, and the sweeper sends the job later.
        transaction.on_commit(lambda: import_string("worker.celery_app.publish")(job), robust=True)


def cancel(job: Job) -> None:
    """A running job stops at its next report of progress, or else its worker stops it."""
    row = Job.objects.filter(pk=job.pk)
    if row.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, ended_at=timezone.now()):
        clean_up(job)
    elif not row.filter(state=Job.State.RUNNING).update(cancel_requested=True):
        raise Refusal("This job has already ended.")
    job.refresh_from_db()


def retry(job: Job) -> None:
    """Queue a failed or cancelled job again. It goes on from what it had saved."""
    job.refresh_from_db()
    if job.can_retry and (obstacle := job.retry_obstacle):
        raise Refusal(obstacle)
    ended = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    with refusing_duplicates("Another job is already doing this work."):
        changed = ended.update(
            state=Job.State.QUEUED,
            interruptions=0,
            cancel_requested=False,
            error="",
            ended_at=None,
            not_before=None,
            sent_at=None,
        )
    if not changed:
        raise Refusal("Only a failed or cancelled job can be retried.")
    job.refresh_from_db()
    send(job)


def start_over(running: QuerySet[Job]) -> None:
    """Queue these running jobs again. Their attempts can write nothing more, and their workers stop them."""
    for job in running.filter(state=Job.State.RUNNING, cancel_requested=False):
        if running.filter(pk=job.pk, state=Job.State.RUNNING).update(state=Job.State.QUEUED, sent_at=None):
            send(job)


def clean_up(job: Job) -> None:
    if cleanup := job.traits.cleanup:
        try:
            # Another process may have done the work, and a save of this one's may have been rolled back.
            job.refresh_from_db(fields=["saved"])
            import_string(cleanup)(job)
        except Exception:
            # The job must still end, with its own error.
            logger.exception("Could not clean up after job %s", job.pk)
