"""Removing much that a cancelled job wrote is a job of its own, so that Cancel takes effect at once."""

from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job
from worker.registry import CLEAN_UP


@transaction.atomic
def cancel_and_clean_later(attempt: Attempt) -> None:
    job = attempt.job
    if attempt.row.update(state=Job.State.CANCELLED, message="", ended_at=timezone.now()):
        label = f"Clean up after “{job}”"
        enqueue(CLEAN_UP, job.project, label, {"job_id": job.pk}, user=job.created_by, key=job.cleaning_key)


def clean_up_job(attempt: Attempt, job_id: int) -> None:
    # The cancelled job may have been retried before this one was queued again. Its work must then stay.
    job = Job.objects.filter(pk=job_id, state=Job.State.CANCELLED).first()
    if job and job.traits.cleanup:
        import_string(job.traits.cleanup)(job)
