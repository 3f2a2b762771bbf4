"""Reading a whole set's text."""

from collections.abc import Iterable, Iterator

from listings.models import ListingSet


def lines_by_listing(listing_set: ListingSet) -> Iterator[tuple[int, list[str]]]:
    """Each listing's id, with its source and then its references."""
    for pk, source, references in listing_set.listings.values_list("id", "source", "references").iterator():
        yield pk, [source, *references]


def all_lines(sets: Iterable[ListingSet]) -> list[str]:
    return [line for each in sets for _, lines in lines_by_listing(each) for line in lines]


def lines_in(listing_set: ListingSet, column: str) -> list[str]:
    """The column is "source" or "references"."""
    values = listing_set.listings.values_list(column, flat=True).iterator()
    return list(values) if column == "source" else [line for references in values for line in references]
