"""Writing many rows without making annotators wait: SQLite has one writer at a time."""

from collections.abc import Sequence
from typing import Any

from django.db import connection, models

from core.batches import batched
from listings.models import Listing, ListingSet
from listings.picture_files import PreparedPicture
from listings.pictures import discard_unused, storing_pictures
from listings.sets import lock_unfrozen
from worker.attempts import Attempt
from worker.bulk import taking_turns

ROWS_PER_WRITE = 1_000
PICTURES_PER_WRITE = 40


def insert(attempt: Attempt, model: type[models.Model], rows: Sequence[dict[str, Any]]) -> None:
    """Like `bulk_create`, which would hold the lock ten times as long, while it builds its SQL."""
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    quote = connection.ops.quote_name
    statement = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )
    columns = []
    for field in fields:
        values = (
            [row[field.attname] for row in rows]
            if field.attname in rows[0]
            else [field.get_default()] * len(rows)
        )
        if isinstance(field, models.JSONField):
            adapt = connection.ops.adapt_json_value
            values = [adapt(value, None) for value in values]
        columns.append(values)
    parameters = list(zip(*columns, strict=True))
    with taking_turns(), attempt.writing(), connection.cursor() as cursor:
        cursor.executemany(statement, parameters)


def attach_pictures(
    attempt: Attempt, listing_set: ListingSet, batch: Sequence[tuple[list[int], PreparedPicture]]
) -> None:
    """Store pictures and give them to the listings at these positions, or leave no trace of them."""
    positions = [position for own, _ in batch for position in own]
    had_one = listing_set.listings.filter(
        position__range=(min(positions), max(positions)), picture__isnull=False
    )
    replaced = set(had_one.values_list("picture_id", flat=True))
    with (
        storing_pictures(listing_set.project, [prepared for _, prepared in batch]) as record,
        taking_turns(),
        attempt.writing(),
        connection.cursor() as cursor,
    ):
        lock_unfrozen(listing_set)
        cursor.executemany(
            f"UPDATE {Listing._meta.db_table} SET picture_id = %s "
            "WHERE listing_set_id = %s AND position = %s",
            [
                (picture.pk, listing_set.pk, position)
                for picture, (own, _) in zip(record(), batch, strict=True)
                for position in own
            ],
        )
    for chunk in batched(replaced, 500):
        discard_unused(chunk)
