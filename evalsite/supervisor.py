"""The child processes that run jobs beside the web server on one machine."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from evalsite.environment import start_django

# Two runners, so that training never holds up an import.
RUNNERS = (("short",), ("long", "gpu"))


@contextmanager
def runners() -> Iterator[None]:
    """Keep one runner alive for each group of queues, and sweep."""
    from django.conf import settings

    from worker.presence import report_sweeper
    from worker.running import carrying_on, repeating
    from worker.sweeper import sweep

    context = multiprocessing.get_context("spawn")
    children: dict[tuple[str, ...], BaseProcess] = {}

    def tend() -> None:
        for queues in RUNNERS:
            if queues not in children or not children[queues].is_alive():
                children[queues] = context.Process(target=_run, args=[queues], name=f"runner {queues[0]}")
                children[queues].start()

    with carrying_on():
        report_sweeper()
    tend()
    try:
        with repeating(tend, 1), repeating(sweep, settings.JOB_HEARTBEAT_SECONDS):
            yield
    finally:
        for child in children.values():
            child.terminate()
        for child in children.values():
            child.join(10)
            child.kill()


def _run(queues: tuple[str, ...]) -> None:
    # Ctrl-C reaches the whole process group; the parent then ends its children in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    start_django()
    from worker.process import work

    if hasattr(os, "nice"):
        os.nice(5)  # annotators come first
    parent = multiprocessing.parent_process()
    work(queues, lambda: parent is not None and parent.is_alive())
