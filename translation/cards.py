"""A set's page: a card for each product, document or listing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from typing import NamedTuple, overload

from core.batches import batched
from core.differences import Piece, highlight_differences
from listings.models import Listing, ListingSet
from listings.sets import first_parts
from translation.models import Output, Run
from translation.runs import listings_on_a_page
from translation.search import find_listings

CARDS_ON_A_PAGE, ROWS_ON_A_PAGE = 25, 60
LONGEST_CARD = 100  # segments. A longer document goes on in the next card.


class ShownOutput(NamedTuple):
    run: Run
    pieces: list[Piece] | None  # None if the run has no output here
    html: str


@dataclass(frozen=True)
class CardRow:
    listing: Listing
    outputs: list[ShownOutput]

    @property
    def pictures(self) -> list[tuple[int, int]]:
        """Each photograph's number and its picture's id."""
        further = [(each.number, each.picture_id) for each in self.listing.further_pictures.all()]
        stands_in = any(pk == self.listing.picture_id for _, pk in further)
        first = [] if stands_in else [(1, self.listing.picture_id)]
        return [(number, pk) for number, pk in [*first, *further] if pk]


@dataclass(frozen=True)
class Card:
    rows: list[CardRow]

    @property
    def listing(self) -> Listing:
        return self.rows[0].listing


class _AllProducts(Sequence[range]):
    """The positions of each product's parts. Only the products that are asked for are read."""

    def __init__(self, listing_set: ListingSet) -> None:
        self.listing_set = listing_set

    def __len__(self) -> int:
        return self.listing_set.document_count

    @overload
    def __getitem__(self, which: int) -> range: ...
    @overload
    def __getitem__(self, which: slice) -> list[range]: ...
    def __getitem__(self, which: int | slice) -> range | list[range]:
        wanted = range(len(self))[which]
        if isinstance(wanted, int):
            return self[wanted : wanted + 1][0]
        if not wanted:
            return []
        first, last = min(wanted), max(wanted)
        # A product ends where the next one starts.
        starts = first_parts(self.listing_set).values_list("position", flat=True)[first : last + 2]
        edges = [*starts, self.listing_set.listing_count]
        return [range(edges[at - first], edges[at - first + 1]) for at in wanted]


def find_cards(listing_set: ListingSet, query: str) -> Sequence[Sequence[int]] | Sequence[int]:
    """The positions on each card, or just one for each. A product is shown whole if any part matches."""
    found, parts = find_listings(listing_set, query), listing_set.parts
    if not listing_set.document_count:
        return found
    if parts and len(found) == listing_set.listing_count:
        return _AllProducts(listing_set)
    wanted, cards = set(found), list[Sequence[int]]()
    rows = listing_set.listings.values_list("document", "position").iterator()
    for document, own in groupby(rows, itemgetter(0)):
        positions = [position for _, position in own]
        matching = [position for position in positions if position in wanted]
        if parts and matching:
            cards.append(positions)
        elif not parts:
            cards += batched(matching, LONGEST_CARD if document else 1)
    return cards


def cards_on_a_page(listing_set: ListingSet, runs: Sequence[Run]) -> int:
    if not listing_set.document_count:
        return listings_on_a_page(listing_set, runs, CARDS_ON_A_PAGE)
    rows = listings_on_a_page(listing_set, runs, ROWS_ON_A_PAGE)
    return max(1, min(CARDS_ON_A_PAGE, rows * listing_set.document_count // listing_set.listing_count))


def cards_at(
    listing_set: ListingSet, runs: Sequence[Run], found: Sequence[Sequence[int] | int]
) -> list[Card]:
    """`found` is a page of what `find_cards` gave."""
    groups = [[each] if isinstance(each, int) else each for each in found]
    shown = listing_set.listings.filter(position__in=list(chain(*groups)))
    listings = {each.position: each for each in shown.prefetch_related("further_pictures")}
    outputs: dict[int, dict[int, Output]] = {each.pk: {} for each in listings.values()}
    for output in Output.objects.filter(run__in=runs, listing__in=outputs):
        outputs[output.listing_id][output.run_id] = output

    def row(listing: Listing) -> CardRow:
        own = outputs[listing.pk]
        pieces = dict(zip(own, highlight_differences([each.text for each in own.values()]), strict=True))
        html = {run_id: each.html for run_id, each in own.items()}
        return CardRow(listing, [ShownOutput(run, pieces.get(run.pk), html.get(run.pk, "")) for run in runs])

    return [Card([row(listings[position]) for position in group]) for group in groups]
