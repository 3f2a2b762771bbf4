"""Running jobs in the test's own process."""

from worker.execution import run_job
from worker.models import Job, Queue


def run_next(queues=Queue.values):
    """Run the oldest queued job, and say whether there was one."""
    job = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues).order_by("id").first()
    if job:
        run_job(job.pk)
    return bool(job)


def run_queued():
    while run_next():
        pass
