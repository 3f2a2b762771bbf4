"""A table's rows as lines of JSON."""

import base64
import json
from collections.abc import Callable, Iterable, Sequence
from datetime import date, time, timedelta
from typing import IO, Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.migrations.loader import MigrationLoader
from django.utils.duration import duration_iso_string

from core.batches import batched

BATCH = 2000
# A restored site has a secret key of its own, under which these would be void.
LEFT_OUT = ("django_session", "accounts_submission")

Table = type[models.Model]


def tables_at(migrations: MigrationLoader, applied: Iterable[tuple[str, str]]) -> dict[str, Table]:
    """The models as these migrations leave them, by the names of their tables."""
    state = migrations.project_state([key for key in applied if key in migrations.graph.nodes])
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.db_table not in LEFT_OUT
    }


def columns_of(table: Table) -> list[str]:
    return [field.attname for field in table._meta.local_concrete_fields if not field.generated]


def dump(table: Table, file: IO[bytes]) -> int:
    """Returns the number of rows."""
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    count = 0
    stored = table._base_manager.order_by("pk").values_list(*columns_of(table))
    for rows in batched(stored.iterator(BATCH), BATCH):
        file.write("".join(encode(row) + "\n" for row in rows).encode())
        count += len(rows)
    return count


def load(table: Table, columns: Sequence[str], lines: Iterable[bytes]) -> None:
    """Plain INSERTs, since saving a model would give `created_at` today's date."""
    connection = connections[DEFAULT_DB_ALIAS]
    by_name = {field.attname: field for field in table._meta.local_concrete_fields}
    fields = [by_name[column] for column in columns]
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    converters = [_converter(field) for field in fields]
    with connection.cursor() as cursor:
        for batch in batched(lines, BATCH):
            rows = [zip(converters, json.loads(line), strict=True) for line in batch]
            cursor.executemany(insert, [[convert(value) for convert, value in row] for row in rows])


def _converter(field: models.Field) -> Callable[[Any], Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    if isinstance(field, models.JSONField) and not field.null:
        return lambda value: field.get_db_prep_value(value, connection)  # None is JSON's null here
    if isinstance(field, models.IntegerField | models.FloatField | models.CharField | models.TextField):
        return lambda value: value
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)


def _as_text(value: object) -> str:
    """As the field's `to_python` reads it back. Django's own encoder would drop the microseconds."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)
