"""Which sets a picker offers, and why it leaves the others out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from core.languages import same_language
from listings.models import ListingSet
from web.languages import language_name

# A rule returns why a set is not offered, as the rest of a sentence that begins with its name, or else "".
Rule = Callable[[ListingSet], str]


@dataclass(frozen=True)
class Picker:
    offered: list[ListingSet]
    left_out: list[tuple[ListingSet, str]]


def pick(sets: Iterable[ListingSet], *rules: Rule) -> Picker:
    """A set that is left out gets the reason of the first rule that it breaks."""
    reasons = {each: next(filter(None, (rule(each) for rule in rules)), "") for each in sets}
    return Picker(
        [each for each, reason in reasons.items() if not reason],
        [(each, reason) for each, reason in reasons.items() if reason],
    )


def with_references(listing_set: ListingSet) -> str:
    return "" if listing_set.reference_count else "has no reference translations"


def monolingual(listing_set: ListingSet) -> str:
    return "has reference translations, so it is not monolingual" if listing_set.reference_count else ""


def real(listing_set: ListingSet) -> str:
    return "is synthetic, so it is for training only" if listing_set.synthetic else ""


def with_pictures(listing_set: ListingSet) -> str:
    return "" if listing_set.picture_count > 1 else "has fewer than two pictures"


def with_language(listing_set: ListingSet) -> str:
    is_known = listing_set.source_language or (listing_set.target_language and listing_set.reference_count)
    return "" if is_known else "does not say which language it is in"


def written_in(language: str, listing_set: ListingSet) -> str:
    if same_language(stated := listing_set.source_language, language):
        return ""
    return f"is in {language_name(stated)}, and the model reads {language_name(language)}"


def translated_into(language: str, listing_set: ListingSet) -> str:
    if same_language(wanted := listing_set.target_language, language):
        return ""
    return f"is for translation into {language_name(wanted)}, and the model writes {language_name(language)}"
