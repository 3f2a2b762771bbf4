"""The life of a process that takes jobs: from Celery if there is a broker, or else from the Job table."""

import faulthandler
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import NoReturn

from django.conf import settings

from worker.execution import carrying_on, repeating, worker_name
from worker.models import Job, Worker
from worker.pool import RunnerPool
from worker.presence import device_for, report_presence

POLL_SECONDS = 0.25
# A worker that takes longer to stop writes where it is stuck to its log, and ends.
LEAVING_SECONDS = 45


def work(queues: Sequence[str], is_wanted: Callable[[], bool] = lambda: True) -> NoReturn:
    """Run jobs until SIGTERM or Ctrl-C, or until `is_wanted` says no. It then ends the process."""
    if settings.REDIS_URL:
        from worker.celery_app import broker_answers
        from worker.celery_app import consume as take
    else:
        take = _poll
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    pool = RunnerPool(queues)
    jobs = threading.Thread(target=take, args=[pool], daemon=True)
    jobs.start()
    device = device_for(queues)

    def report() -> None:
        # A worker that Redis turns away serves no queue, and the Jobs page must say so.
        if not settings.REDIS_URL or broker_answers():
            report_presence(queues, device)

    with carrying_on():
        report()
    try:
        with repeating(report, settings.JOB_HEARTBEAT_SECONDS):
            while jobs.is_alive() and is_wanted() and not stop.is_set():
                jobs.join(0.2)
                pool.dismiss_idle()
            faulthandler.dump_traceback_later(LEAVING_SECONDS, exit=True)
    finally:
        pool.close()
        with carrying_on():
            sign_off()
    sys.exit(0 if jobs.is_alive() else 1)


def _poll(pool: RunnerPool) -> NoReturn:
    while True:
        with carrying_on():
            pool.fill()
        time.sleep(POLL_SECONDS)


def sign_off() -> None:
    """Hand this process's jobs back at once, so that the next worker need not wait for its silence."""
    mine = Job.objects.filter(state=Job.State.RUNNING, worker=worker_name(), cancel_requested=False)
    mine.update(state=Job.State.QUEUED, sent_at=None)
    Worker.objects.filter(name=worker_name()).delete()
