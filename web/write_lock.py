"""Waiting for SQLite's write lock, which one connection holds at a time.

The web server has few threads. If all of them waited for a writer that is stuck, nothing could be read
either. So one thread waits patiently, and the others only until the lock has been held for a moment too long.
"""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.db import OperationalError, connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from web.outages import sqlite_code

PATIENT_SECONDS = 8.0
STUCK_AFTER_SECONDS = 2.0
# SQLite's own waiters sleep for up to 100 ms, and so miss the gaps between an import's transactions.
POLL_SECONDS = 0.002
WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")


class Jam:
    """A time in which this process's threads ask for the lock, and none gets it."""

    def __init__(self) -> None:
        self._began = self._last_refused = float("-inf")

    def note_refusal(self) -> None:
        if not self.seconds:
            self._began = time.monotonic()
        self._last_refused = time.monotonic()

    def clear(self) -> None:
        self._last_refused = float("-inf")

    @property
    def seconds(self) -> float:
        now = time.monotonic()
        # While nobody asks, the lock may have been free.
        return now - self._began if now - self._last_refused < STUCK_AFTER_SECONDS else 0


_jam = Jam()
_patience = threading.Lock()
_line = threading.Lock()


def limit_waiting() -> None:
    """For the web server's process. Jobs and commands hold nobody up, and wait as the settings say."""
    connection_created.connect(_take_over_waiting)


@contextmanager
def in_line() -> Iterator[None]:
    """Put this around a frequent transaction, so that newcomers do not overtake threads that are waiting."""
    with ExitStack() as stack:
        # A thread that is in a transaction has SQLite's lock already, and would wait here for one that waits
        # for it. One whose turn does not come goes on without it.
        queues = connection.vendor == "sqlite" and not connection.in_atomic_block
        if queues and _line.acquire(timeout=max(0, STUCK_AFTER_SECONDS - _jam.seconds)):
            stack.callback(_line.release)
        yield


def _take_over_waiting(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA busy_timeout = 0")
        if _execute not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, _execute)


def _execute(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: dict[str, Any]) -> Any:
    if context["connection"].in_atomic_block:
        return execute(sql, values, many, context)
    began, is_patient = time.monotonic(), False
    try:
        while True:
            try:
                result = execute(sql, values, many, context)
            except OperationalError as error:
                if sqlite_code(error) != sqlite3.SQLITE_BUSY or many:
                    raise
                _jam.note_refusal()
                is_patient = is_patient or _patience.acquire(blocking=False)
                waited = time.monotonic() - began
                if waited > PATIENT_SECONDS or (not is_patient and _jam.seconds > STUCK_AFTER_SECONDS):
                    raise
                time.sleep(POLL_SECONDS)
            else:
                if sql.startswith(WRITES):
                    _jam.clear()
                return result
    finally:
        if is_patient:
            _patience.release()
