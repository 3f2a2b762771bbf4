"""What a translator is asked for each listing of a set. Listings that ask the same get one answer."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from checking.glossary import glossary_of
from listings.models import ListingSet
from translation.checks import Glossary
from translation.translators.base import Source

TRIAL_SIZE = 5
CHUNK = 2_000
_COLUMNS = ("id", "position", "key", "document", "part", "source", "source_html", "picture__file")


class ServiceQuestion(NamedTuple):
    listing_id: int
    key: str
    digest: str  # of all that is sent; empty for a blank source, which is not
    source: Source  # without its picture, which is in the storage
    picture: str  # its name there, if it is to be sent


def questions_of(
    listing_set: ListingSet,
    options: Mapping[str, Any],
    *,
    trial: bool = False,
    check: Callable[[], None] = lambda: None,
) -> Iterator[ServiceQuestion]:
    """In the set's order. A `trial` takes the first few products, or listings. `check` follows each read."""
    products = groupby(_rows(listing_set, check), lambda row: (listing_set.parts and row.document) or row.id)
    glossary = glossary_of(listing_set) if options.get("glossary") else None
    asked = (_of_product(list(rows), options, glossary) for _, rows in products)
    return chain.from_iterable(islice(asked, TRIAL_SIZE) if trial else asked)


def _rows(listing_set: ListingSet, check: Callable[[], None]) -> Iterator[Any]:
    """In chunks, since a job writes between them, for hours."""
    listings, position = listing_set.listings.values_list(*_COLUMNS, named=True), 0
    while rows := list(listings.filter(position__gte=position)[:CHUNK]):
        check()
        yield from rows
        position = rows[-1].position + 1


def _of_product(
    rows: list[Any], options: Mapping[str, Any], glossary: Glossary | None
) -> Iterator[ServiceQuestion]:
    for row in rows:
        others = rows if options.get("other_parts") else []
        source = Source(
            row.source_html or row.source,
            is_html=bool(row.source_html),
            part=row.part,
            other_parts=tuple((one.part, one.source) for one in others if one is not row and one.source),
            terms=tuple(glossary.contained_in(row.source)) if glossary and glossary.entries else (),
        )
        # A picture's name holds the digest of its content.
        picture = (options.get("picture") and row.picture__file) or ""
        sent = repr(
            (source.text, source.is_html, source.is_phrase, source.other_parts, source.terms, picture)
        )
        digest = hashlib.blake2b(sent.encode(), digest_size=16).hexdigest() if row.source.strip() else ""
        yield ServiceQuestion(row.id, row.key, digest, source, picture)
