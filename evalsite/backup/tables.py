"""A table's rows as lines of JSON."""

import base64
import json
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from typing import IO

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils.duration import duration_iso_string

from core.batches import batched
from worker.bulk import insertion

BATCH = 2000
# A restored site has a secret key of its own, under which these would be void.
LEFT_OUT = ("django_session", "accounts_submission", "services_sealedkey")

ModelClass = type[models.Model]


def tables_at(migrations: MigrationLoader, applied: Iterable[tuple[str, str]]) -> dict[str, ModelClass]:
    """The models as these migrations leave them, by the names of their tables."""
    state = migrations.project_state([key for key in applied if key in migrations.graph.nodes])
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.db_table not in LEFT_OUT
    }


def columns_of(table: ModelClass) -> list[str]:
    return [field.attname for field in table._meta.local_concrete_fields if not field.generated]


def dump(table: ModelClass, file: IO[bytes]) -> int:
    """Returns the number of rows."""
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    count = 0
    stored = table._base_manager.order_by("pk").values_list(*columns_of(table))
    for rows in batched(stored.iterator(BATCH), BATCH):
        file.write("".join(encode(row) + "\n" for row in rows).encode())
        count += len(rows)
    return count


def load(table: ModelClass, columns: Sequence[str], lines: Iterable[bytes]) -> None:
    """Plain INSERTs, since saving a model would give `created_at` today's date."""
    with connection.cursor() as cursor:
        for batch in batched(lines, BATCH):
            values = zip(*map(json.loads, batch), strict=True)
            cursor.executemany(*insertion(table, dict(zip(columns, values, strict=True))))


def _as_text(value: object) -> str:
    """As the field's `to_python` reads it back. Django's own encoder would drop the microseconds."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)
