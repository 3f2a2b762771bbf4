"""The runner for one machine: a process that polls the Job table."""

import logging
import time
from collections.abc import Sequence

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from worker.models import Job, Queue, Worker
from worker.presence import report_presence
from worker.running import repeating, run_job, worker_name

logger = logging.getLogger(__name__)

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


def run_forever(queues: Sequence[str]) -> None:
    report_presence(queues)
    with repeating(lambda: report_presence(queues), settings.JOB_HEARTBEAT_SECONDS):
        while True:
            try:
                if run_next(queues):
                    continue
            except DatabaseError as error:
                logger.warning("The database did not answer: %s", error)
                connection.close()
            time.sleep(POLL_SECONDS)


def sign_off() -> None:
    """Hand this process's job back at once, so that the next start need not wait for the sweeper."""
    mine = Job.objects.filter(state=Job.State.RUNNING, worker=worker_name(), cancel_requested=False)
    mine.update(state=Job.State.QUEUED, sent_at=None)
    Worker.objects.filter(name=worker_name()).delete()
