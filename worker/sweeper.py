"""Finds the jobs that a dead worker or a forgetful broker dropped, and runs the apps' chores."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from worker.attempts import with_line
from worker.execution import carrying_on
from worker.jobs import clean_up
from worker.models import Job, Queue, Worker
from worker.presence import report_sweeper
from worker.registry import CHORES

MAX_INTERRUPTIONS = 5


def sweep() -> None:
    report_sweeper()
    long_ago = timezone.now() - timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    _take_back_silent(long_ago)
    if settings.REDIS_URL:
        _send_missing(long_ago)
    gone = Worker.objects.filter(seen_at__lt=timezone.now() - timedelta(hours=1))
    if gone.exists():
        gone.delete()
    for chore in CHORES:
        with carrying_on():
            import_string(chore)()


def _take_back_silent(long_ago: datetime) -> None:
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=long_ago)
    for job in silent:
        row = silent.filter(pk=job.pk, attempt=job.attempt)
        if job.cancel_requested or job.interruptions + 1 >= MAX_INTERRUPTIONS:
            state = Job.State.CANCELLED if job.cancel_requested else Job.State.FAILED
            error = f"Its worker stopped {MAX_INTERRUPTIONS} times. It may have run out of memory or disk."
            if row.update(state=state, error="" if job.cancel_requested else error, ended_at=timezone.now()):
                clean_up(job)
        else:
            log = with_line("The worker stopped answering. Queued again.")
            row.update(state=Job.State.QUEUED, interruptions=F("interruptions") + 1, sent_at=None, log=log)


def _send_missing(long_ago: datetime) -> None:
    """Send the jobs that never reached the broker, and as many again as it has lost."""
    from worker.celery_app import publish

    waiting = Job.objects.filter(state=Job.State.QUEUED).only("queue", "attempt", "sent_at")
    for job in [*_lost(waiting, long_ago), *waiting.filter(sent_at=None).order_by("id")]:
        if not publish(job):
            break


def _lost(waiting: QuerySet[Job], long_ago: datetime) -> Iterator[Job]:
    """A broker with fewer messages than jobs has lost those that were sent first.

    A wrong guess is harmless, since only one claim of a job succeeds. A cancelled job's message can hide a
    loss, but only until a worker has taken that message.
    """
    from worker.celery_app import messages_in

    for queue in Queue.values:
        sent = waiting.filter(queue=queue, sent_at__isnull=False)
        overdue = sent.filter(sent_at__lt=long_ago).order_by("sent_at", "id")
        if overdue.exists():
            expected, held = sent.count(), messages_in(queue)
            if held is None:
                return
            yield from overdue[: max(0, expected - held)]
