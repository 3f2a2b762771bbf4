"""Splitting one set into new ones for training, tuning and testing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest
from operator import itemgetter
from random import Random

from django.urls import reverse
from django.utils.http import urlencode

from accounts.models import User
from core.errors import FinalRefusal, Refusal
from listings.models import Listing, ListingSet
from listings.sets import CHUNK
from listings.texts import titles_of
from training.access import set_by_id
from training.new_sets import copy_editors, copy_further_pictures, copy_of, inherited_from, start_sets
from translation import hidden
from translation.engines.base import Pair
from translation.engines.held_out import held_out_size
from translation.engines.overlap import line_keys, stock_titles
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job

MOST_PARTS = 10
# A picture on more listings is a placeholder, and not one product's in its sizes.
MOST_VARIANTS = 100
# How corpora name their parts, and the field of the training form that each goes into.
ROLES = {"train": "training_sets", "dev": "dev_set", "val": "dev_set", "test": "test_set"}

Parts = dict[str, list[int]]  # a part's name to its listings' positions


def start_split(
    user: User | None,
    listing_set: ListingSet,
    *,
    field: str = "",
    dev_size: int | None = None,
    test_size: int | None = None,
    seed: int = 1,
    form: str = "",
) -> Job:
    """By the values of a field, or else at random. A size that is not given is `held_out_size`.

    The finished job links to the page at `form`, by default the training form, with the new sets selected.
    """
    if listing_set.synthetic:
        raise Refusal(f"{listing_set} is synthetic, so it is for training only. Split a real set.")
    usual = held_out_size(listing_set.size)
    sizes = {
        "test": usual if test_size is None else test_size,
        "dev": usual if dev_size is None else dev_size,
    }
    if field and field not in listing_set.field_names:
        has = ", ".join(listing_set.field_names) or "none"
        raise Refusal(f"{listing_set} has no field called {field}. Its fields are: {has}.")
    if not field and not 0 < sum(sizes.values()) < listing_set.size:
        raise Refusal(
            f"The dev and test sets must take some of the {listing_set.size:,} {listing_set.unit}s of "
            f"{listing_set}, and leave some for training. Change their sizes."
        )
    arguments = {"set_id": listing_set.pk, "field": field, "seed": seed, "form": form, **sizes}
    return enqueue("split_set", listing_set.project, f"Split {listing_set}", arguments, user=user)


def split_job(
    attempt: Attempt, set_id: int, field: str, seed: int, test: int = 0, dev: int = 0, form: str = ""
) -> None:
    original = set_by_id(attempt.job.project, set_id)
    hidden.discard(attempt.job)
    units = _units(original)
    if field:
        values = [str(row.get(field, "")) for row in original.listings.values_list("fields", flat=True)]
        chosen = by_value([values[unit[0]] for unit in units])
    else:
        titles = titles_of(original).values_list("position", "source", "references").iterator()
        lines = {position: [source, *references] for position, source, references in titles}
        listings = [[line for position in unit for line in lines.get(position, [])] for unit in units]
        pictures = dict(original.listings.values_list("position", "picture"))
        chosen = at_random(listings, {"test": test, "dev": dev}, seed, [pictures[unit[0]] for unit in units])
    parts = {name: [position for at in own for position in units[at]] for name, own in chosen.items()}
    how = f"by {field}" if field else f"at random, with seed {seed}"
    fields = inherited_from(original) | {"note": f"Split from {original} {how}. {original.note}".strip()}
    made = start_sets(attempt, original.name, dict.fromkeys(parts, fields))
    done = 0
    for name, positions in parts.items():
        for start in range(0, len(positions), CHUNK):
            attempt.progress(done, original.listing_count, f"Copying the {original.row_word}s")
            chunk = original.listings.filter(position__in=positions[start : start + CHUNK])
            copies = {each.pk: copy_of(each, made[name], position=n) for n, each in enumerate(chunk, start)}
            with attempt.writing():
                # It may have been deleted meanwhile, or have lost references to an erasure.
                if set_by_id(original.project, set_id).revision != original.revision:
                    raise Refusal(f"{original} was changed meanwhile. Try again.")
                done += len(Listing.objects.bulk_create(copies.values()))
                copy_further_pictures(copies)
                copy_editors(copies)
    with hidden.publishing(attempt, made.values()):
        ids = {name: part.pk for name, part in made.items()}
        form = form or reverse("training:new", args=[original.project_id])
        attempt.finish({"url": _with_parts(form, ids), "sets": ids})


def _units(listing_set: ListingSet) -> list[list[int]]:
    """The positions that stay together: those of a product, or else one listing's."""
    if not listing_set.parts:
        return [[position] for position in range(listing_set.listing_count)]
    rows = listing_set.listings.values_list("document", "position").iterator()
    return [[position for _, position in own] for _, own in groupby(rows, itemgetter(0))]


def by_value(values: Sequence[str]) -> Parts:
    parts: Parts = defaultdict(list)
    for position, value in enumerate(values):
        parts[value.strip() or "other"].append(position)
    if not 2 <= len(parts) <= MOST_PARTS:
        raise FinalRefusal(
            f"A field to split by has 2 to {MOST_PARTS} different values, and this one has {len(parts):,}. "
            "Choose another, or split at random."
        )
    return parts


def at_random(
    listings: Sequence[Sequence[str]], sizes: dict[str, int], seed: int, pictures: Sequence[int | None] = ()
) -> Parts:
    """Each listing is its source and references. Those that share a line or a picture stay together.

    So a part may get a few more than its size. Stock titles and placeholders tie nothing.
    """

    def stock_in(positions: Iterable[int]) -> set[str]:
        return stock_titles(Pair(listings[at][0], line) for at in positions for line in listings[at][1:])

    stock = stock_in(range(len(listings)))
    # Training tells stock titles by its own part, and would drop the pairs of any other that a test has.
    while lost := stock - stock_in((parts := _drawn(listings, pictures, stock, sizes, seed))["train"]):
        stock -= lost
    return parts


def _drawn(
    listings: Sequence[Sequence[str]],
    pictures: Sequence[int | None],
    stock: set[str],
    sizes: dict[str, int],
    seed: int,
) -> Parts:
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and pages need none of it

    most = min(MOST_VARIANTS, max(sizes.values()))
    products = {picture for picture, uses in Counter(pictures).items() if picture and uses <= most}
    alike, first_with = DisjointSet(range(len(listings))), dict[object, int]()
    for position, (lines, picture) in enumerate(zip_longest(listings, pictures)):
        for tie in line_keys(lines[:1]) - stock | line_keys(lines[1:]) | {picture} & products:
            alike.merge(first_with.setdefault(tie, position), position)
    groups = sorted(sorted(group) for group in alike.subsets())
    Random(seed).shuffle(groups)
    groups.sort(key=lambda group: len(group) > max(sizes.values()))  # these would swamp a part
    parts: Parts = {name: [] for name in ["train", *sizes]}
    for group in groups:
        parts[next((name for name, size in sizes.items() if len(parts[name]) < size), "train")] += group
    if not parts["train"] and pictures:
        # They chain all listings together. A study then says how many the parts share.
        return _drawn(listings, (), stock, sizes, seed)
    if not parts["train"]:
        raise FinalRefusal(
            "So many titles are the same that none is left for training. Choose smaller sizes."
        )
    return {name: sorted(positions) for name, positions in parts.items() if positions}


def _with_parts(form: str, ids: dict[str, int]) -> str:
    chosen = [
        (role, pk)
        for name, pk in ids.items()
        for start, role in ROLES.items()
        if name.lower().startswith(start)
    ]
    return f"{form}?{urlencode(chosen)}"
