"""A stored set, as the files of outputs and scores are matched to it. Texts are as they were written."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from sys import intern

from exchange.formats.set_index import SetIndex, StoredColumn
from listings.models import ListingSet
from translation.access import runs_of


def index_of(listing_set: ListingSet) -> SetIndex:
    rows = listing_set.listings.values_list("key", "source_html", "source", "part", "document").iterator()
    ids, sources, parts, products = [], [], [], []
    for key, html, source, part, document in rows:
        ids.append(key)
        sources.append(html or source)
        if listing_set.parts:
            parts.append(intern(part))
            products.append(key if key == document else document)
    stored, noun = partial(_stored_columns, listing_set), listing_set.row_word
    language = listing_set.target_language
    return SetIndex(ids, sources, language, listing_set.field_names, stored, parts, products, noun)


def indexes_of(sets: Iterable[ListingSet]) -> Iterator[SetIndex]:
    """A catalogue's sets have mostly the same ids and sources, which are then held once."""
    known: dict[str, str] = {}
    lists: list[list[str]] = []

    def shared(texts: Sequence[str]) -> list[str]:
        if texts not in lists:
            lists.append([known.setdefault(text, text) for text in texts])
        return next(own for own in lists if own == texts)

    for index in map(index_of, sets):
        ids, sources, parts, products = map(shared, (index.ids, index.sources, index.parts, index.products))
        yield replace(index, ids=ids, sources=sources, parts=parts, products=products)


def _stored_columns(listing_set: ListingSet) -> Iterator[StoredColumn]:
    yield from _references(listing_set)
    for run in runs_of(listing_set):
        texts: list[str | None] = [None] * listing_set.listing_count
        rows = run.outputs.filter(listing__position__lt=len(texts))
        for position, html, text in rows.values_list("listing__position", "html", "text").iterator():
            texts[position] = html or text
        yield StoredColumn(run.name, run.system.name, texts)


def _references(listing_set: ListingSet) -> Iterator[StoredColumn]:
    references = [
        [html or text for text, html in zip(texts, marked, strict=True)] if marked else texts
        for texts, marked in listing_set.listings.values_list("references", "references_html").iterator()
    ]
    return (StoredColumn("", "", texts) for texts in zip_longest(*references))
