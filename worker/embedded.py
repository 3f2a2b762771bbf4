"""Taking jobs without a broker, from the Job table."""

import time
from collections.abc import Sequence

from worker.execution import carrying_on, run_job
from worker.models import Job, Queue
from worker.pool import Pool

POLL_SECONDS = 0.25


def run_next(queues: Sequence[str] = Queue.values) -> bool:
    """Run the oldest queued job, if there is one."""
    waiting = Job.objects.filter(state=Job.State.QUEUED, queue__in=queues).order_by("id")
    job_id = waiting.values_list("id", flat=True).first()
    if job_id is not None:
        run_job(job_id)
    return job_id is not None


def run_queued() -> None:
    """Run jobs in this process until none waits. For commands and tests."""
    while run_next():
        pass


def poll(pool: Pool) -> None:
    while True:
        with carrying_on():
            pool.fill()
        time.sleep(POLL_SECONDS)
