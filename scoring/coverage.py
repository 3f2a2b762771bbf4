"""Which listings a table of scores could not cover."""

from collections.abc import Iterator, Sequence
from typing import Any

from listings.models import ListingSet
from translation.models import Run


def referenced_count(listing_set: ListingSet, first: int | None) -> int:
    if first is None:
        return listing_set.reference_count
    return listing_set.listings.filter(position__lt=first, references__0__isnull=False).count()


def coverage_notes(
    result: dict[str, Any], rows: list[tuple[str, Sequence[Run]]], listing_set: ListingSet, first: int | None
) -> Iterator[str]:
    """What was left out, and why. A row is its name and its runs."""
    total = result["listings"]
    short: dict[int, list[str]] = {}
    for column in result["columns"]:
        if column["listings"] < total:
            short.setdefault(column["listings"], []).append(column["label"])
    for listings, labels in short.items():
        which = "All scores are" if len(labels) == len(result["columns"]) else f"{', '.join(labels)}:"
        yield f"{which} on {listings:,} of {total:,} listings, those that could be scored for every system."
    size = first or listing_set.listing_count
    if short and 0 < (referenced := referenced_count(listing_set, first)) < size:
        yield f"Listings of the set without a reference: {size - referenced:,}."
    for (name, runs), empty in zip(rows, result["empty"], strict=True):
        for run in runs:
            later = run.outputs.filter(listing__position__gte=first).count() if short and first else 0
            if short and 0 < (given := run.output_count - later) < size:
                yield f"{run} has outputs for {given:,} of {size:,} listings."
        if empty:
            yield f"Empty outputs of {name}, scored as bad translations: {empty:,}."
