"""Storing pictures once, and giving them to the products of every set that names them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from core.batches import batched
from core.errors import Refusal
from exchange.formats.pictures import is_address
from exchange.picture_matching import PicturePlan, Wanted, prepare_pictures
from listings.models import FurtherPicture, Listing, ListingSet
from listings.picture_files import PreparedPicture
from listings.pictures import discard_unused, storing_pictures
from listings.sets import CHUNK, first_parts, lock_unfrozen
from worker.attempts import Attempt
from worker.bulk import taking_turns, update_each

PICTURES_PER_WRITE = 40


def sharing_pictures(listing_set: ListingSet) -> list[ListingSet]:
    """The set, and the others of its catalogue that can still change."""
    others = listing_set.catalogue.published_sets if listing_set.catalogue else []
    return [listing_set, *(each for each in others if each != listing_set and not each.frozen)]


def pictures_wanted_by(sets: Sequence[ListingSet]) -> list[Wanted]:
    """Each photograph once. It counts as present if every set has it."""
    present: dict[tuple[str, str, int], bool] = {}
    for listing_set in sets:
        for id, name, number, has_picture in _photographs(listing_set):
            present[id, name, number] = present.get((id, name, number), True) and has_picture
    return [
        Wanted(None, id, name, has_picture, number) for (id, name, number), has_picture in present.items()
    ]


def _photographs(listing_set: ListingSet) -> Iterator[tuple[str, str, int, bool]]:
    rows = FurtherPicture.objects.filter(listing__listing_set=listing_set).order_by("listing", "number")
    further = list(rows.values_list("listing__key", "name", "number", "picture_id"))
    stand_ins = {(key, picture) for key, _, _, picture in further}
    for key, name, picture in first_parts(listing_set).values_list("key", "picture_name", "picture_id"):
        yield key, name, 1, picture is not None and (key, picture) not in stand_ins
    for key, name, number, picture in further:
        yield key, name, number, picture is not None


def write_pictures(attempt: Attempt, sets: Sequence[ListingSet], plan: PicturePlan) -> bool:
    """Prepare and store the pictures. Returns whether that found problems that the preview lacked."""
    batch, done, foreseen, total = [], 0, len(plan.problems), len(plan.matches)
    is_fetching = any(is_address(picture.name) for picture in plan.matches.values())
    verb = "Downloading" if is_fetching else "Preparing"
    if is_fetching:
        attempt.update(fraction=0, message=f"Downloading picture 1 of {total:,}")
    for positions, prepared in prepare_pictures(plan):
        done += len(positions)
        attempt.progress(done, total, f"{verb} picture {done:,} of {total:,}")
        if prepared:
            batch.append(([plan.wanted[at] for at in positions], prepared))
        if batch and (len(batch) == PICTURES_PER_WRITE or done == total):
            attach_pictures(attempt, sets, batch)
            batch = []
    return len(plan.problems) > foreseen


def attach_pictures(
    attempt: Attempt, sets: Sequence[ListingSet], batch: Sequence[tuple[list[Wanted], PreparedPicture]]
) -> None:
    """Store pictures and give them to the products that want them, or leave no trace of them."""
    replaced: set[int] = set()
    with (
        storing_pictures(sets[0].project, [prepared for _, prepared in batch]) as record,
        taking_turns(),
        attempt.writing(),
    ):
        lock_unfrozen(sets[0])
        given = [(each, stored.pk) for stored, (own, _) in zip(record(), batch, strict=True) for each in own]
        given.sort(key=lambda pair: pair[0].number)
        for listing_set in sets:
            with suppress(Refusal):  # a campaign may have opened on another language meanwhile
                lock_unfrozen(listing_set)
                for chunk in batched(given, CHUNK):
                    replaced |= _give(listing_set, chunk)
    for chunk_of_ids in batched(replaced, CHUNK):
        discard_unused(chunk_of_ids)


def _give(listing_set: ListingSet, given: Sequence[tuple[Wanted, int]]) -> set[int]:
    """Returns the pictures that were replaced.

    While a product lacks its first photograph, a later one stands in for it, so that annotators see one.
    """
    found = listing_set.listings.filter(key__in={wanted.id for wanted, _ in given}).order_by()
    products = {
        each.key: each for each in found.only("key", "position", "picture_name", "picture", "listing_set")
    }
    owners = [products[wanted.id].pk for wanted, _ in given if wanted.number > 1 and wanted.id in products]
    further = {
        (each.listing_id, each.number): each for each in FurtherPicture.objects.filter(listing__in=owners)
    }
    replaced, firsts, others = set[int | None](), dict[Listing, int](), []
    for wanted, picture in given:
        if (product := products.get(wanted.id)) is None:
            continue
        shown = firsts.get(product, product.picture_id)
        if wanted.number == 1 and product.picture_name == wanted.picture:
            replaced.add(shown)
            firsts[product] = picture
        elif (own := further.get((product.pk, wanted.number))) and own.name == wanted.picture:
            replaced.add(own.picture_id)
            others.append((picture, own.pk))
            if shown in (None, own.picture_id):
                firsts[product] = picture
    update_each(FurtherPicture, "picture_id", ["id"], others)
    update_each(Listing, "picture_id", ["id"], [(picture, each.pk) for each, picture in firsts.items()])
    # A product's other parts follow its first row. It may lack some, and the next product's are not its own.
    later_parts = [
        (picture, listing_set.pk, each.position + step, each.key)
        for each, picture in firsts.items()
        for step in range(1, len(listing_set.parts))
    ]
    update_each(Listing, "picture_id", ["listing_set_id", "position", "document"], later_parts)
    return {picture for picture in replaced if picture is not None}
