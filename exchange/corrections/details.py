"""A set's name and languages."""

from django.db import transaction
from django.db.models import F

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from exchange.formats.listings.languages import NO_LANGUAGE, chosen_language
from listings.models import ListingSet
from listings.sets import lock_unfrozen
from scoring.models import RunScores
from worker.results import forget


@transaction.atomic
def edit_set(
    user: User, listing_set: ListingSet, name: str, source_language: str, target_language: str
) -> None:
    """Without a target language, the set is monolingual."""
    former = listing_set.source_language, listing_set.target_language
    source, target = (
        typed if typed == own else _tag(typed)
        for typed, own in zip((source_language, target_language), former, strict=True)
    )
    if (source, target) != former:
        if former[0] and not source:
            raise Refusal("Say which language the source texts are in, such as en or pt-BR.")
        others = listing_set.catalogue.published_sets if listing_set.catalogue else []
        if twin := next(
            (each for each in others if each != listing_set and each.target_language == target), None
        ):
            raise Refusal(f"{twin} is in the same catalogue, and has that target language. Choose another.")
        lock_unfrozen(listing_set)
        forget_scores(listing_set)
        change = f"from {_pair(*former)} to {_pair(source, target)}"
        record(user, listing_set.project, "changed", f"the languages of set {listing_set} {change}")
    listing_set.name, listing_set.source_language, listing_set.target_language = name, source, target
    listing_set.save(update_fields=["name", "source_language", "target_language"])


def _tag(typed: str) -> str:
    return "" if (tag := chosen_language(typed)) == NO_LANGUAGE else tag


def _pair(source: str, target: str) -> str:
    return " → ".join(filter(None, [source, target])) or "none"


def forget_scores(listing_set: ListingSet, *, same_texts: bool = False) -> None:
    """What was computed from the set is computed again when it is next asked for. Uploaded scores stay.

    So do those of learned metrics, if the listings that remain have the `same_texts`.
    """
    computed = RunScores.objects.filter(run__listing_set=listing_set, uploaded=False)
    (computed.filter(learned="") if same_texts else computed).only("id").delete()
    ListingSet.objects.filter(pk=listing_set.pk).update(revision=F("revision") + 1)
    forget(listing_set)


def update_unless_changed(listing_set: ListingSet, **values: object) -> None:
    """Refuse if the set is no longer as it was read. The update locks it for the rest of the transaction."""
    unchanged = ListingSet.objects.filter(pk=listing_set.pk, published=True, revision=listing_set.revision)
    if not unchanged.update(**values):
        raise Refusal(f"{listing_set} was changed or deleted meanwhile. Look at it, and try again.")
