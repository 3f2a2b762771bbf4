"""Writing many rows in plain SQL, and letting annotators in between the transactions."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.db.models import Model, QuerySet

from core.batches import batched
from worker.attempts import Attempt

TURN_SECONDS = 0.05
LONGER_PAUSE = 6  # times the transaction
PAUSE_FOR_A_COMMIT = 0.1
MOST_OWN_COMMITS = 2  # deleting listings, and then their pictures
NEXT_TRANSACTION = "SELECT pg_snapshot_xmax(pg_current_snapshot())"
FEWEST_ROWS, MOST_ROWS = 20, 640
ROWS_PER_CREATE = 500
# The database takes the values of these fields as they are.
_PLAIN = (models.IntegerField, models.FloatField, models.CharField, models.TextField, models.ForeignKey)


@contextmanager
def taking_turns() -> Iterator[None]:
    """Put this around a transaction, to pause after it while others write, who are probably annotators."""
    # Inside an outer transaction, a pause would only hold its locks for longer.
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        start = time.monotonic()
        yield
        # SQLite has one writer at a time, and the others poll for the lock, so each turn ends with a pause.
        pause, before = min(time.monotonic() - start, 0.25), _number("PRAGMA data_version")
        time.sleep(pause)
        if _number("PRAGMA data_version") != before:
            time.sleep(min(LONGER_PAUSE * pause, 0.5))
    else:
        start, before = time.monotonic(), _number(NEXT_TRANSACTION)
        yield
        # PostgreSQL does the work in a process whose priority a job cannot lower. Each commit of another's
        # adds to the pause, so that a crowd makes it long and a few heartbeats do not.
        if (others := _number(NEXT_TRANSACTION) - before - MOST_OWN_COMMITS) > 0:
            time.sleep(min(others * PAUSE_FOR_A_COMMIT, LONGER_PAUSE * (time.monotonic() - start), 2))


def _number(query: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return int(cursor.fetchone()[0])


def insert(attempt: Attempt | None, model: type[Model], columns: Mapping[str, Sequence[Any]]) -> None:
    """Like `bulk_create`, which would hold the lock ten times as long, while it builds its SQL.

    Outside a job there is no `attempt`.
    """
    statement, rows = insertion(model, columns)
    writing = attempt.writing() if attempt else transaction.atomic()
    with taking_turns(), writing, connection.cursor() as cursor:
        cursor.executemany(statement, rows)


def update_each(model: type[Model], column: str, where: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Each row holds a value for `column`, and then those of the columns that say `where` it goes."""
    found = " AND ".join(f'"{name}" = %s' for name in where)
    with connection.cursor() as cursor:
        cursor.executemany(f'UPDATE "{model._meta.db_table}" SET "{column}" = %s WHERE {found}', rows)


def delete_unread(rows: QuerySet[Any]) -> None:
    """Without making an object of each, so nothing that refers to them is deleted with them."""
    query, parameters = rows.order_by().values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f'DELETE FROM "{rows.model._meta.db_table}" WHERE id IN ({query})', parameters)


def insertion(model: type[Model], columns: Mapping[str, Sequence[Any]]) -> tuple[str, list[tuple[Any, ...]]]:
    """The arguments of `executemany`, from each field's values. No default is filled in."""
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in columns]
    stored = map(_as_stored, fields, columns.values())
    return insert_statement(model, fields), list(zip(*stored, strict=True))


def insert_statement(model: type[Model], fields: Sequence[models.Field], rows: int = 1) -> str:
    columns = ", ".join(f'"{field.column}"' for field in fields)
    blanks = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * rows)
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES {blanks}'


def _as_stored(field: models.Field, values: Sequence[Any]) -> Sequence[Any]:
    if isinstance(field, _PLAIN):
        return values
    database = connections[DEFAULT_DB_ALIAS]
    if isinstance(field, models.JSONField) and not field.null:
        return [field.get_db_prep_value(value, database) for value in values]  # None is JSON's null here
    return [field.get_db_prep_save(field.to_python(value), database) for value in values]


def create_in_chunks(attempt: Attempt, rows: Iterable[Model], message: str = "") -> list[int]:
    """Save new rows of one model, and return their ids. The job's page shows `message` meanwhile."""
    ids: list[int] = []
    for chunk in batched(rows, ROWS_PER_CREATE):
        with attempt.writing():
            ids += [made.pk for made in type(chunk[0])._default_manager.bulk_create(chunk)]
        if message:
            attempt.progress(0, 1, message)
    return ids


def renew_plans(*models: type[Model]) -> None:
    """After these tables have grown at a stroke. PostgreSQL's plan for a small one reads it whole."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE (SKIP_LOCKED) " + ", ".join(model._meta.db_table for model in models))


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
