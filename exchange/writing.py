"""Writing many rows without making annotators wait: SQLite has one writer at a time."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, models

from listings.imaging import PreparedPicture
from listings.models import Listing, ListingSet, Picture
from listings.pictures import discard_unused
from listings.sets import lock_unfrozen
from worker.attempts import Attempt

Item = TypeVar("Item")

ROWS_PER_WRITE = 1_000
PICTURES_PER_WRITE = 40


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


@contextmanager
def taking_turns(attempt: Attempt) -> Iterator[None]:
    """A transaction, then a pause as long. A waiting writer only polls, so it needs gaps to get in."""
    with attempt.writing():
        start = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep(min(time.monotonic() - start, 0.25))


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
    with taking_turns(attempt), connection.cursor() as cursor:
        cursor.executemany(statement, parameters)


def attach_pictures(
    attempt: Attempt, listing_set: ListingSet, batch: Sequence[tuple[list[int], PreparedPicture]]
) -> None:
    """Store pictures and give them to the listings at these positions, or leave no trace of them."""
    project = listing_set.project
    digests = [hashlib.sha256(prepared.screen).hexdigest() for _, prepared in batch]
    stored = project.pictures.filter(digest__in=digests)
    known = set(stored.values_list("digest", flat=True))
    positions = [position for own, _ in batch for position in own]
    had_one = listing_set.listings.filter(
        position__range=(min(positions), max(positions)), picture__isnull=False
    )
    replaced = set(had_one.values_list("picture_id", flat=True))
    new: dict[str, Picture] = {}
    try:
        for digest, (_, prepared) in zip(digests, batch, strict=True):
            if digest not in known and digest not in new:
                new[digest] = picture = Picture(
                    project=project, digest=digest, width=prepared.width, height=prepared.height
                )
                stem = f"projects/{project.pk}/pictures/{digest[:2]}/{digest}"
                picture.file = default_storage.save(f"{stem}.jpg", ContentFile(prepared.screen))
                picture.thumbnail = default_storage.save(f"{stem}-small.jpg", ContentFile(prepared.thumbnail))
        with taking_turns(attempt), connection.cursor() as cursor:
            lock_unfrozen(listing_set)
            Picture.objects.bulk_create(new.values(), ignore_conflicts=True)
            ids = dict(stored.values_list("digest", "id"))
            cursor.executemany(
                f"UPDATE {Listing._meta.db_table} SET picture_id = %s "
                "WHERE listing_set_id = %s AND position = %s",
                [
                    (ids[digest], listing_set.pk, position)
                    for digest, (own, _) in zip(digests, batch, strict=True)
                    for position in own
                ],
            )
    finally:
        # The transaction failed, or another import stored the same picture first.
        kept = set(stored.values_list("file", flat=True))
        for picture in new.values():
            if picture.file.name not in kept:
                picture.file.delete(save=False)
                picture.thumbnail.delete(save=False)
    for chunk in chunks(replaced, 500):
        discard_unused(chunk)
