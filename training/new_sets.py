"""What the jobs that make one set from another share."""

from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import Any

from accounts.models import Project
from listings.models import EditedReference, FurtherPicture, Listing, ListingSet
from translation import hidden
from worker.attempts import Attempt

COPIED = (
    "position", "key", "source", "references", "source_html", "references_html", "picture_id", "picture_name",
    "document", "part", "fields",
)  # fmt: skip


def derived_names(project: Project, stem: str, additions: Iterable[str]) -> dict[str, str]:
    """An unused name "stem (addition)" for each. Call it in the transaction that makes the sets.

    Sets that are made together get the same number, so that the parts of two splits are not mixed up.
    """
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    taken = set(project.sets.values_list("name", flat=True))
    short = {addition: addition[:40] for addition in additions}
    if len(set(short.values())) < len(short):
        short = {addition: f"{number}: {addition[:36]}" for number, addition in enumerate(short, 1)}
    suffixes = chain([""], (f" {number}" for number in count(2)))
    tried = ({key: f"{stem[:150]} ({text}{suffix})" for key, text in short.items()} for suffix in suffixes)
    return next(names for names in tried if taken.isdisjoint(names.values()))


def start_sets(attempt: Attempt, stem: str, parts: Mapping[str, dict[str, Any]]) -> dict[str, ListingSet]:
    """A hidden set for each part, with these fields, named after the stem and the part."""
    with attempt.writing():
        names = derived_names(attempt.job.project, stem, parts)
        return {part: hidden.start_set(attempt, name=names[part], **parts[part]) for part in parts}


def inherited_from(original: ListingSet) -> dict[str, Any]:
    """The fields that a set of its listings keeps."""
    names = "source_language", "target_language", "field_names", "parts"
    return {name: getattr(original, name) for name in names}


def copy_of(listing: Listing, into: ListingSet, **changes: Any) -> Listing:
    return Listing(listing_set=into, **{name: getattr(listing, name) for name in COPIED} | changes)


def copy_further_pictures(copies: Mapping[int, Listing]) -> None:
    """`copies` are saved, and stand under the ids of their originals."""
    FurtherPicture.objects.bulk_create(
        FurtherPicture(
            listing=copies[each.listing_id], number=each.number, name=each.name, picture_id=each.picture_id
        )
        for each in FurtherPicture.objects.filter(listing__in=copies)
    )


def copy_editors(copies: Mapping[int, Listing]) -> None:
    """For copies that keep their references. `copies` are as above."""
    rows = list(EditedReference.objects.filter(listing__in=copies))
    for row in rows:
        row.pk, row.listing = None, copies[row.listing_id]
    EditedReference.objects.bulk_create(rows)
