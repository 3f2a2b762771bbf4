"""Which sets fit which models. A language that a set does not state fits any."""

from collections.abc import Sequence

from core.errors import Refusal
from core.languages import same_language
from listings.models import ListingSet


def fits(listing_set: ListingSet, source: str, target: str) -> bool:
    return same_language(listing_set.source_language, source) and same_language(
        listing_set.target_language, target
    )


def require_fit(listing_set: ListingSet, source: str, target: str) -> None:
    if not fits(listing_set, source, target):
        stated = " to ".join(filter(None, [listing_set.source_language, listing_set.target_language]))
        wanted = " to ".join(filter(None, [source, target]))
        raise Refusal(f"{listing_set} is {stated}, but {wanted} is needed here. Choose another set.")


def languages_of(sets: Sequence[ListingSet]) -> tuple[str, str]:
    """The source and target language that the sets share."""
    source = next((each.source_language for each in sets if each.source_language), "")
    target = next((each.target_language for each in sets if each.target_language), "")
    for each in sets:
        require_fit(each, source, target)
    return source, target
