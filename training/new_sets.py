"""What the jobs that make one set from another share. They save their hidden sets' ids as `sets`."""

from collections.abc import Iterable
from itertools import chain, count
from typing import Any

from accounts.models import Project
from listings.models import Listing, ListingSet
from listings.sets import purge_set
from worker.models import Job

COPIED = ("position", "key", "source", "references", "picture_id", "picture_name", "document", "fields")


def derived_names(project: Project, stem: str, additions: Iterable[str]) -> dict[str, str]:
    """A name for each addition, which no other set has. Call it in the transaction that makes the sets.

    Sets that are made together get the same number, so that the parts of two splits are not mixed up.
    """
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    taken = set(project.sets.values_list("name", flat=True))
    short = {addition: addition[:40] for addition in additions}
    if len(set(short.values())) < len(short):
        short = {addition: f"{place}: {addition[:36]}" for place, addition in enumerate(short, 1)}
    suffixes = chain([""], (f" {number}" for number in count(2)))
    tried = ({key: f"{stem[:150]} ({text}{suffix})" for key, text in short.items()} for suffix in suffixes)
    return next(names for names in tried if taken.isdisjoint(names.values()))


def derived_name(original: ListingSet, addition: str) -> str:
    return derived_names(original.project, original.name, [addition])[addition]


def copy_of(listing: Listing, into: ListingSet, **changes: Any) -> Listing:
    return Listing(listing_set=into, **{name: getattr(listing, name) for name in COPIED} | changes)


def discard_sets(job: Job) -> None:
    for set_id in job.saved.get("sets", []):
        purge_set(set_id)
