"""Long work that lets annotators in between its transactions: SQLite has one writer at a time."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

from core.batches import batched
from worker.attempts import Attempt

TURN_SECONDS = 0.05
FEWEST_ROWS, MOST_ROWS = 20, 640
ROWS_PER_CREATE = 500


@contextmanager
def taking_turns() -> Iterator[None]:
    """Put this around a transaction, for a pause as long after it. A waiting writer only polls for a gap."""
    start = time.monotonic()
    yield
    # Inside an outer transaction, a pause would only hold the lock for longer.
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - start, 0.25))


def create_in_chunks(attempt: Attempt, rows: Iterable[Model], message: str = "") -> list[int]:
    """Save new rows of one model, and return their ids. The job's page shows `message` meanwhile."""
    ids: list[int] = []
    for chunk in batched(rows, ROWS_PER_CREATE):
        with attempt.writing():
            ids += [made.pk for made in type(chunk[0])._default_manager.bulk_create(chunk)]
        if message:
            attempt.progress(0, 1, message)
    return ids


def delete_in_turns(
    rows: QuerySet[Any], delete: Callable[[QuerySet[Any]], object] = lambda chunk: chunk.delete()
) -> None:
    """Chunks are sized by the clock, since a row may take any number of others with it."""
    size = FEWEST_ROWS
    while ids := list(rows.order_by().values_list("pk", flat=True)[:size]):
        with taking_turns():
            start = time.monotonic()
            delete(rows.model._default_manager.filter(pk__in=ids))
            is_quick = time.monotonic() - start < TURN_SECONDS
        size = min(size * 2, MOST_ROWS) if is_quick else max(size // 2, FEWEST_ROWS)
