"""What the jobs that make one set from another share. They save their hidden sets' ids as `sets`."""

from typing import Any

from listings.models import Listing, ListingSet
from listings.sets import purge_set
from worker.models import Job

COPIED = ("position", "key", "source", "references", "picture_id", "picture_name", "document", "fields")


def derived_name(original: ListingSet, addition: str) -> str:
    return f"{original.name[:150]} ({addition[:40]})"


def copy_of(listing: Listing, into: ListingSet, **changes: Any) -> Listing:
    return Listing(listing_set=into, **{name: getattr(listing, name) for name in COPIED} | changes)


def discard_sets(job: Job) -> None:
    for set_id in job.saved.get("sets", []):
        purge_set(set_id)
