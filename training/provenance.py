"""What the model behind a run learned from, and which of the run's listings it had seen."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
from django.core.files.storage import default_storage

from core.wording import counted, listed
from listings.models import Listing, ListingSet
from listings.texts import all_lines, lines_by_listing, titles_of
from training.models import Origin, TrainedModel
from translation.engines.folder import SEEN
from translation.engines.overlap import among, digests_of, read_seen
from translation.models import Run

MOST_NAMED = 5


def training_set_ids(run: Run) -> list[int]:
    """The sets that the run's model learned from, monolingual ones included.

    There are none for uploaded outputs and uploaded models. Sets that have been deleted are left out.
    """
    recorded = Origin.objects.filter(run=run).values_list("training_set_ids", flat=True).first() or []
    remaining = ListingSet.objects.filter(pk__in=recorded, published=True)
    return list(remaining.order_by("id").values_list("id", flat=True))


@dataclass(frozen=True)
class Seen:
    """The listings whose source or reference the models behind some runs were trained or tuned on."""

    by_run: dict[int, set[int]] = field(default_factory=dict)  # the listings' ids, for runs that have any
    # A run's model and training sets have been deleted, so all its listings have to count as seen.
    untraced: bool = False

    @property
    def listing_ids(self) -> set[int]:
        return set().union(*self.by_run.values())

    def within(self, listing_ids: Collection[int]) -> "Seen":
        wanted = set(listing_ids)
        found = {run_id: ids & wanted for run_id, ids in self.by_run.items()}
        return replace(self, by_run={run_id: ids for run_id, ids in found.items() if ids})


def seen_by(run_ids: Collection[int]) -> Seen:
    """The runs must be on one set. Uploaded outputs have no known training data, so they have seen none."""
    origins = Origin.objects.filter(run__in=run_ids).select_related("run__listing_set")
    found = {origin.run: _seen_ids(origin) for origin in origins}
    for run in (untraced := [run for run, ids in found.items() if ids is None]):
        found[run] = list(run.listing_set.listings.values_list("id", flat=True))
    return Seen({run.pk: set(ids) for run, ids in found.items() if ids}, bool(untraced))


def seen_listings(listing_set: ListingSet, digests: np.ndarray) -> list[int]:
    """The ids of those whose source, or one of whose references, has one of these digests."""
    lines = [(pk, line) for pk, own in lines_by_listing(listing_set) for line in own]
    return sorted({lines[at][0] for at in among(digests, (line for _, line in lines))})


def as_seen(listing_set: ListingSet, listing_ids: list[int]) -> dict[str, object]:
    """Fields for an `Origin`. Load the set before its listings, so that a later correction shows."""
    return {
        "seen_listing_ids": listing_ids,
        "seen_count": len(listing_ids),
        "checked_revision": listing_set.revision,
    }


def copy_origin(run: Run, copy: Run, listing_ids: Mapping[int, int]) -> None:
    """A copy of a run on a copy of its set has seen the same listings. `listing_ids` lead to their copies."""
    if origin := Origin.objects.filter(run=run).first():
        seen = sorted(listing_ids[pk] for pk in seen_by([run.pk]).listing_ids if pk in listing_ids)
        fields = as_seen(copy.listing_set, seen)
        Origin.objects.create(
            run=copy, model=origin.model, training_set_ids=origin.training_set_ids, **fields
        )


def seen_sentence(names: list[str], seen: int, total: int, noun: str, *, untraced: bool = False) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1:,} other systems"]
    verb = "may occur" if untraced else "occurs" if seen == 1 else "occur"
    return f"{seen:,} of the {counted(total, noun)} {verb} in the training data of {listed(names, 'or')}."


def shared_pictures(test_set: ListingSet, set_ids: Collection[int]) -> str:
    """A model that reads pictures may recall the words that went with one. Empty if none is in these sets."""
    learned = Listing.objects.filter(listing_set__in=set_ids, picture__isnull=False)
    if not (shared := titles_of(test_set).filter(picture__in=learned.values("picture")).count()):
        return ""
    return (
        f"{shared:,} of the {counted(test_set.size, test_set.unit)} {'has' if shared == 1 else 'have'} "
        "a picture from the training sets, which can flatter NMT_m."
    )


def _seen_ids(origin: Origin) -> list[int] | None:
    """The stored ids, found anew if the set was corrected or 1.0.0 made the run. None if unknowable."""
    listing_set = origin.run.listing_set
    if origin.checked_revision == listing_set.revision:
        return origin.seen_listing_ids
    if origin.model:
        found = seen_listings(listing_set, _digests_of_model(origin.model))
    elif origin.checked_revision is None:
        # Release 1.0.0 left nothing out, so the deleted model had seen all of its sets.
        sets = ListingSet.objects.filter(pk__in=training_set_ids(origin.run))
        found = seen_listings(listing_set, digests_of(all_lines(sets)))
        if len(found) < origin.seen_count:
            return None  # its sets are gone too
    else:
        found = sorted(set(origin.seen_listing_ids) & set(listing_set.listings.values_list("id", flat=True)))
    Origin.objects.filter(pk=origin.pk).update(**as_seen(listing_set, found))
    return found


def _digests_of_model(model: TrainedModel) -> np.ndarray:
    """A page may be waiting, so of a model in a bucket only this one file is fetched."""
    open_archive = getattr(default_storage, "open_in_parts", default_storage.open)
    with TemporaryDirectory() as scratch:
        with open_archive(str(model.archive)) as file, ZipFile(file) as archive:
            archive.extract(SEEN, scratch)
        return read_seen(Path(scratch))
