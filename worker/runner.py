"""A runner is a worker's child process. Jobs run in one, since only a process can be stopped at any point.

A new runner imports this module before Django is set up, so it imports no model.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from worker.termination import exit_on_sigterm

PRELOAD = "worker.preload"
# Between asking a runner to leave through its `finally` blocks and killing it.
UNWINDING_SECONDS = 1.0

if sys.platform == "linux":
    # A fork of a process that has imported everything starts at once. That process never touches CUDA.
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload([PRELOAD])
else:
    # macOS's own libraries do not survive a fork, and Windows has none.
    _context = multiprocessing.get_context("spawn")


class Died(Exception):
    """The runner ended without an answer."""


class Runner:
    """Makes one call at a time."""

    def __init__(self) -> None:
        self._pipe, theirs = _context.Pipe()
        self._process = _context.Process(target=_serve, args=[theirs], name="runner")
        # Or the fork server, which is `python -c`, would look for our modules in the current folder first.
        os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(sys.path))
        with theirs:
            self._process.start()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def begin(self, function: Callable[..., Any], *arguments: Any) -> None:
        with suppress(OSError):  # `answer` tells of a runner that has died
            self._pipe.send((function, arguments))

    def has_ended(self, within: float) -> bool:
        """Whether the call has returned, or the runner has died."""
        return bool(multiprocessing.connection.wait([self._pipe, self._process.sentinel], within))

    def answer(self) -> Any:
        """Wait for the call's value. It is None if the call raised an error, which the runner logs."""
        multiprocessing.connection.wait([self._pipe, self._process.sentinel])
        with suppress(EOFError, OSError):
            if self._pipe.poll():
                return self._pipe.recv()
        self._process.join()
        raise Died(f"its process ended with the status {self._process.exitcode}")

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(UNWINDING_SECONDS)
        # Python handles no signal inside a compiled loop.
        self._process.kill()
        self._process.join()


@cache
def give_way(niceness: int) -> None:
    """Lower this runner's priority, for good. A runner stays in one lane, whose jobs all ask for the same."""
    if hasattr(os, "nice"):
        os.nice(niceness)


def _serve(pipe: Connection) -> None:
    # Ctrl-C reaches the whole process group, and the worker then stops its runners itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_on_sigterm()
    threading.Thread(target=_end_with_worker, daemon=True).start()
    import_module(PRELOAD)
    from django.db import connection

    from worker.execution import carrying_on

    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = pipe.recv()
            value = None
            with carrying_on():
                value = function(*arguments)
            # The database may restart while this runner is idle.
            connection.close()
            pipe.send(value)


def _end_with_worker() -> None:
    if worker := multiprocessing.parent_process():
        worker.join()
        os._exit(1)
