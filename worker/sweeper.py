"""Finds the jobs that a dead worker or a forgetful broker dropped, and runs the apps' chores."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone
from django.utils.module_loading import import_string

from worker.attempts import with_line
from worker.jobs import clean_up
from worker.kinds import CHORES
from worker.models import Job, Worker
from worker.presence import report_sweeper
from worker.running import carrying_on

MAX_INTERRUPTIONS = 5


def sweep() -> None:
    report_sweeper()
    long_ago = timezone.now() - timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    _take_back_silent(long_ago)
    if settings.REDIS_URL:
        _resend_waiting(long_ago)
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


def _resend_waiting(long_ago: datetime) -> None:
    """A second message for a job is harmless, since only one claim succeeds."""
    from worker.celery_app import publish

    waiting = Job.objects.filter(Q(sent_at=None) | Q(sent_at__lt=long_ago), state=Job.State.QUEUED)
    for job in waiting.order_by("id"):
        if not publish(job):
            break
