"""A campaign of whole documents hands out stretches: a product, a document, or a piece of a long document."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

from django.db.models.functions import Length

from campaigns.models import Campaign

MOST_SEGMENTS, MOST_CHARACTERS = 30, 6000
NEIGHBOURS = 2
# Giving an answer takes about as long as reading this many characters.
ANSWER_LENGTH = 40


@dataclass(frozen=True)
class Stretch:
    """Listings' ids, in the order of their set. Quotas store these fields."""

    shown: list[int]
    asked: list[int]
    # Those of `shown` that belong to the stretches before and after. They are context, in both languages.
    around: list[int]

    def without(self, listing_ids: Collection[int]) -> Self:
        return replace(self, asked=[pk for pk in self.asked if pk not in listing_ids])


class _Row(NamedTuple):
    pk: int
    part: str
    length: int


def documents_of(campaign: Campaign) -> dict[str, list[Stretch]]:
    """Each document that has a listing to judge, as its stretches, under a name of its own."""
    grouped: dict[str, list[_Row]] = defaultdict(list)
    rows = campaign.listings.values_list("id", "position", "document", "part", Length("source"))
    for pk, position, document, part, length in rows.iterator():
        # Listings that were added later must not change what an earlier one is shown with.
        name = f"{bisect_right(campaign.set_sizes, position)} {document}" if document else str(position)
        grouped[name].append(_Row(pk, part, length))
    if not campaign.listing_set.parts:
        return {name: list(_cut(rows)) for name, rows in grouped.items()}
    judged = campaign.judged_parts
    asked = {
        name: [row.pk for row in own if not judged or row.part in judged] for name, own in grouped.items()
    }
    return {name: [Stretch([row.pk for row in grouped[name]], ids, [])] for name, ids in asked.items() if ids}


def _cut(rows: Sequence[_Row]) -> Iterator[Stretch]:
    """Into about equal pieces, so that none is left with a single segment."""
    ids = [row.pk for row in rows]
    # A stretch has this much room. A segment fills it by count or by length, whichever takes more.
    room = MOST_SEGMENTS * MOST_CHARACTERS
    sizes = [min(room, max(MOST_CHARACTERS, row.length * MOST_SEGMENTS)) for row in rows]
    even, starts, taken = sum(sizes) / math.ceil(sum(sizes) / room), [0], 0
    for at, size in enumerate(sizes):
        if taken >= even or taken + size > room:
            starts.append(at)
            taken = 0
        taken += size
    for start, end in pairwise([*starts, len(ids)]):
        before, after = ids[max(0, start - NEIGHBOURS) : start], ids[end : end + NEIGHBOURS]
        yield Stretch([*before, *ids[start:end], *after], ids[start:end], [*before, *after])


def scaled(campaign: Campaign, listings: int) -> int:
    """How many quotas to take at a time, in place of so many single listings."""
    return max(1, listings // 10) if campaign.whole_documents else listings
