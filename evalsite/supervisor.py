"""The child process that runs jobs beside the web server on one machine."""

import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from evalsite.environment import start_django


@contextmanager
def runners() -> Iterator[None]:
    """Keep a worker of all queues alive, and sweep."""
    from worker.execution import repeating
    from worker.sweeper import sweeping

    worker = _start_worker()

    def tend() -> None:
        nonlocal worker
        if not worker.is_alive():
            worker = _start_worker()

    try:
        with repeating(tend, 1), sweeping():
            yield
    finally:
        worker.terminate()
        worker.join(10)
        worker.kill()


def _start_worker() -> BaseProcess:
    worker = multiprocessing.get_context("spawn").Process(target=_work, name="worker")
    worker.start()
    return worker


def _work() -> None:
    # Ctrl-C reaches the whole process group; the parent then ends its children in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    start_django()
    from worker.models import Queue
    from worker.process import work

    parent = multiprocessing.parent_process()
    work(Queue.values, lambda: parent is not None and parent.is_alive())
