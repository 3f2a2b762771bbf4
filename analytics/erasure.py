"""Erasing someone also takes their corrections out of the sets that were made of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet

from accounts.audit import record
from accounts.models import User
from campaigns.lifecycle import note_change
from campaigns.models import Annotator
from campaigns.team import annotators
from core.batches import batched
from core.wording import counted, listed
from exchange.corrections.details import forget_scores
from listings.models import EditedReference, Listing, ListingSet
from listings.sets import CHUNK
from scoring.models import EditedRun
from training.models import SetUse, TrainedModel
from translation.models import Output
from worker.results import digest, forget

ERASED_NOTE = "Some references were erased with their editor's personal data."


@dataclass(frozen=True)
class Consequences:
    """What an erasure does beyond its campaigns."""

    references: dict[str, int]  # how many each set loses, by its name
    # These keep their texts: models that learned them, and sets in which they have another role now.
    models: list[str]
    sets: list[str]

    def sentences(self, *, done: bool = False) -> list[str]:
        found = []
        if self.references:
            sets = listed([f"{counted(n, 'reference')} from “{name}”" for name, n in self.references.items()])
            found.append(
                f"{'This removed' if done else 'This removes'} their corrections: {sets}. "
                "Scores against those sets are computed again."
            )
        if self.sets:
            found.append(
                f"Their corrections stay in {_quoted(self.sets)}, where they are no longer references. "
                "Delete them there."
            )
        if self.models:
            found.append(
                f"Models cannot unlearn their corrections, so delete {_quoted(self.models)} under Models."
            )
        return [*found, "Backups and downloaded files, such as TMX, XLIFF and exports, cannot be recalled."]


def _quoted(names: list[str]) -> str:
    return listed([f"“{name}”" for name in names])


def references_by_annotator(annotator: Annotator) -> QuerySet[EditedReference]:
    return EditedReference.objects.filter(annotator_id=annotator.pk)


def consequences_of(theirs: QuerySet[EditedReference]) -> Consequences:
    lost, moved = Counter[int](), set[int]()
    for chunk in _texts_of(theirs):
        elsewhere = {}
        for listing, digests in chunk.items():
            references = set(map(digest, listing.references))
            if count := len(digests & references):
                lost[listing.listing_set_id] += count
            if digests - references:
                elsewhere[listing] = digests - references
        moved.update(_in_other_roles(elsewhere))
    sets = ListingSet.objects.filter(pk__in={*lost, *moved}).order_by("id")
    uses = SetUse.objects.filter(listing_set__in=sets).exclude(role=SetUse.Role.TEST)
    by_name = Counter[str]()
    for each in sets.filter(published=True, pk__in=lost):
        by_name[each.name] += lost[each.pk]
    return Consequences(
        dict(by_name),
        [model.name for model in TrainedModel.objects.filter(uses__in=uses).distinct().order_by("id")],
        [each.name for each in sets.filter(published=True, pk__in=moved)],
    )


def _texts_of(theirs: QuerySet[EditedReference]) -> Iterator[dict[Listing, set[str]]]:
    """In chunks, each listing's digests of the texts that nobody else wrote or accepted too."""
    own = defaultdict[int, set[str]](set)
    for pk, text in theirs.values_list("listing", "digest"):
        own[pk].add(text)
    for chunk in batched(own, CHUNK):
        others = EditedReference.objects.filter(listing__in=chunk).exclude(pk__in=theirs.values("pk"))
        for pk, text in others.values_list("listing", "digest"):
            own[pk].discard(text)
        yield {listing: own[listing.pk] for listing in Listing.objects.filter(pk__in=chunk)}


def _in_other_roles(wanted: dict[Listing, set[str]]) -> Iterator[int]:
    """The sets in which an admin has since made these texts a source, a field or a system's outputs."""
    texts = {one.pk: [one.source, one.key, one.document, *one.fields.values()] for one in wanted}
    for pk, text in Output.objects.filter(listing__in=texts).values_list("listing", "text"):
        texts[pk].append(text)
    for listing, digests in wanted.items():
        if not digests.isdisjoint(map(digest, texts[listing.pk])):
            yield listing.listing_set_id


@transaction.atomic
def erase_annotator(user: User, annotator: Annotator) -> Consequences:
    annotators.erase(user, annotator)
    return erase_references(user, references_by_annotator(annotator))


@transaction.atomic
def erase_references(user: User, theirs: QuerySet[EditedReference]) -> Consequences:
    """Also from a set on which a campaign has opened, which nothing else may change."""
    holders = ListingSet.objects.filter(pk__in=theirs.values("listing__listing_set"))
    sets = list(holders.select_for_update(no_key=True).order_by("pk"))
    consequences, lost = consequences_of(theirs), Counter[int]()
    for chunk in _texts_of(theirs):
        for listing, digests in chunk.items():
            kept = [text for text in listing.stored_references if digest(text.visible) not in digests]
            lost[listing.listing_set_id] += len(listing.references) - len(kept)
            listing.stored_references = kept
        Listing.objects.bulk_update(chunk, ["references", "references_html"])
    for listing_set in sets:
        _count_edited_runs(listing_set, theirs)
        if lost[listing_set.pk]:
            _note_loss(user, listing_set, lost[listing_set.pk])
    theirs.delete()
    return consequences


def _count_edited_runs(listing_set: ListingSet, theirs: QuerySet[EditedReference]) -> None:
    systems = theirs.filter(listing__listing_set=listing_set).values_list("systems", flat=True)
    for name, count in Counter(name for names in systems for name in names).items():
        edited = EditedRun.objects.filter(listing_set=listing_set, name=name)
        edited.filter(listings__lte=count).delete()
        edited.update(listings=F("listings") - count)


def _note_loss(user: User, listing_set: ListingSet, lost: int) -> None:
    listing_set.reference_count = listing_set.listings.filter(references__0__isnull=False).count()
    if ERASED_NOTE not in listing_set.note:
        listing_set.note = f"{listing_set.note} {ERASED_NOTE}".strip()
    listing_set.save(update_fields=["reference_count", "note"])
    forget_scores(listing_set)
    for campaign in listing_set.campaigns.all():
        note_change(campaign)
        forget(campaign)
    record(user, listing_set.project, "erased", f"{counted(lost, 'reference')} in set {listing_set}")
