"""A service gets only what the admin saw counted, though sets and glossaries change while a job waits."""

from collections.abc import Iterable, Mapping
from typing import Any

from checking.glossary import version_of
from core.errors import FinalRefusal
from listings.models import ListingSet
from services.models import Translation
from services.questions import ServiceQuestion
from worker.results import digest

UNCOUNTED = (
    "{} changed after the texts were counted, so nothing more is sent. "
    "Start the translation again: nothing is paid for twice."
)


def basis_of(listing_set: ListingSet, settings: Mapping[str, Any]) -> dict[str, str]:
    """Stands for all that decides how much goes to whom, without reading the listings."""
    options = settings["options"]
    pictures = listing_set.picture_count if options.get("picture") else 0
    return {
        "set": digest([listing_set.revision, pictures]),
        "settings": digest([settings["address"], options.get("picture"), options.get("other_parts")]),
        "glossary": version_of(listing_set.project_id) if options.get("glossary") else "",
    }


def require_same_set(translation: Translation) -> None:
    """Call it after reading listings, and before sending them."""
    now = ListingSet.objects.filter(pk=translation.listing_set_id, published=True).first()
    if not now or basis_of(now, translation.settings)["set"] != translation.basis.get("set"):
        raise FinalRefusal(UNCOUNTED.format("The set"))


def require_counted(translation: Translation, questions: Iterable[ServiceQuestion]) -> None:
    now = basis_of(translation.listing_set, translation.settings)
    if now["settings"] != translation.basis.get("settings"):
        raise FinalRefusal(UNCOUNTED.format("The translator"))
    require_same_set(translation)
    if now["glossary"] != translation.basis["glossary"]:
        # A changed glossary costs more only if a text that was answered would now be sent again.
        answered = set(translation.answers.filter(is_wanted_again=False).values_list("key", flat=True))
        if any(question.key in answered for question in questions):
            raise FinalRefusal(UNCOUNTED.format("The glossary"))
