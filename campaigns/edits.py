"""Post-edits, and the lead's approval of them."""

from collections.abc import Collection, Iterator
from hashlib import sha256
from itertools import groupby
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from campaigns.access import pinned_run_ids
from campaigns.findings.doubts import doubts_of
from campaigns.models import ApprovedEdit, Campaign, Mark
from campaigns.protocols.post_editing import is_edited
from campaigns.records import COUNTED, criteria_of, status_of
from checking.status import kept_checked
from core.batches import batched
from core.criteria import UNEDITED
from core.errors import Refusal
from listings.sets import CHUNK
from worker.bulk import taking_turns


def edits_of(campaign: Campaign) -> QuerySet[Mark]:
    """The marks that say whether an output was edited, with `approved`, in the order of the set.

    Only edits that count are offered. An approval lapses while its edit does not: after a correction, or
    for as long as its annotator is excluded.
    """
    names = [one.name for one in criteria_of(campaign) if one.name.endswith(UNEDITED)]
    marks = Mark.objects.filter(
        judgment__screen__task__campaign=campaign,
        criterion__in=names,
        candidate__isnull=False,
        judgment__answer__has_key="text",
    ).exclude(judgment__answer__text=None)
    approved = Exists(ApprovedEdit.objects.filter(judgment=OuterRef("judgment")))
    counted = marks.alias(status=status_of("judgment__")).filter(status=COUNTED).annotate(approved=approved)
    return counted.order_by("candidate__listing__position", "candidate__number", "judgment")


class _Offer(NamedTuple):
    listing: int
    output: str
    judgment: int
    approved: bool
    unedited: float
    flags: list[int] | None
    run_ids: list[int]


def _offers(edits: QuerySet[Mark]) -> Iterator[_Offer]:
    columns = "candidate__listing", "candidate__text", "judgment", "approved", "value", "judgment__critical"
    for listing, text, *rest in edits.values_list(*columns, "candidate__run_ids").iterator(CHUNK):
        yield _Offer(listing, sha256(text.encode()).hexdigest(), *rest)


def approve_edit(campaign: Campaign, judgment_id: int) -> bool:
    """It takes the place of any other edit of the same output. Returns whether it is on offer."""
    return bool(_store(campaign, list(_offers(edits_of(campaign).filter(judgment=judgment_id)))))


def approve_waiting(campaign: Campaign, edits: QuerySet[Mark]) -> int:
    """Approve one of these `edits` for each output that has no approved one. Returns how many.

    A correction comes before an acceptance. An output needs a correction if anyone flagged it as critical,
    or if the checks found a wrong number, unit or term in it.
    """
    status, run_ids = kept_checked(campaign.listing_set), set(pinned_run_ids(campaign))
    if not run_ids <= {run.pk for run in status.checked_runs}:
        raise Refusal(
            "The automatic checks have not read these outputs yet, so a wrong size could be approved. "
            "Try again when the set's checks have finished."
        )
    doubts = doubts_of(status, run_ids)
    wanted, chosen = set(edits.values_list("judgment", flat=True)), []
    for _, of_listing in groupby(_offers(edits_of(campaign)), lambda offer: offer.listing):
        outputs: dict[str, list[_Offer]] = {}
        for offer in of_listing:
            outputs.setdefault(offer.output, []).append(offer)
        for offers in outputs.values():
            flagged = any(
                one.flags or any(one.listing in doubts.get(pk, ()) for pk in one.run_ids) for one in offers
            )
            fit = [one for one in offers if one.judgment in wanted and not (flagged and one.unedited)]
            if fit and not any(one.approved for one in offers):
                chosen.append(min(fit, key=lambda one: one.unedited))
    return _store(campaign, chosen)


def _store(campaign: Campaign, offers: Collection[_Offer]) -> int:
    for chunk in batched(offers, CHUNK):
        rows = [
            ApprovedEdit(
                campaign=campaign, listing_id=one.listing, output=one.output, judgment_id=one.judgment
            )
            for one in chunk
        ]
        with taking_turns(), transaction.atomic():
            ApprovedEdit.objects.bulk_create(
                rows,
                update_conflicts=True,
                unique_fields=["campaign", "listing", "output"],
                update_fields=["judgment"],
            )
    return len(offers)


def withdraw(campaign: Campaign, edits: QuerySet[Mark]) -> int:
    """Undo the approval of these edits. Returns how many had one."""
    return campaign.approved_edits.filter(judgment__in=edits.order_by().values("judgment")).delete()[0]


class Approved(NamedTuple):
    listing: int
    output: str
    html: str  # the output's
    annotator: int
    text: str

    @property
    def is_accepted(self) -> bool:
        return not is_edited(self.output, self.text)


def approved_edits(campaign: Campaign) -> Iterator[Approved]:
    """In the order of the set."""
    columns = ("candidate__listing", "candidate__text", "candidate__html", "judgment__screen__annotator")
    rows: Any = edits_of(campaign).filter(approved=True).values_list(*columns, "judgment__answer")  # type: ignore[misc]
    for *output, answer in rows.iterator(CHUNK):
        yield Approved._make([*output, answer["text"].strip()])
