"""Places in a listing's quota. Judgments count only while their assignment holds one.

Locks are taken in one order: the annotator, then quotas by id, then assignments.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Least
from django.utils import timezone

from campaigns.models import Annotator, Assignment, Campaign, Quota
from campaigns.prepared import prepared
from web.write_lock import in_line

# Assignments that change in one transaction.
BATCH = 25


def lease_end() -> datetime:
    return timezone.now() + timedelta(minutes=settings.LEASE_MINUTES)


@contextmanager
def turn_of(annotator: Annotator) -> Iterator[None]:
    """A transaction that holds this annotator's lock."""
    with in_line(), transaction.atomic():
        lock(annotator)
        yield


def lock(annotator: Annotator) -> None:
    """Make this annotator's requests take turns, and read what the last one wrote."""
    (fresh,) = _locked(annotator.pk)
    vars(annotator).update(zip(_COLUMNS, fresh, strict=True))


_COLUMNS = [field.attname for field in Annotator._meta.concrete_fields]


@prepared
def _locked(annotator_id: int) -> QuerySet[Annotator, tuple]:
    return Annotator.objects.select_for_update(no_key=True).filter(pk=annotator_id).values_list(*_COLUMNS)


def shift(campaign: Campaign, quota_ids: Iterable[int], by: int) -> None:
    """Take (1) or free (-1) a place of each of these quotas, which the caller has locked."""
    last_turn = campaign.annotators_per_listing - 1
    Quota.objects.filter(pk__in=quota_ids).update(
        taken=F("taken") + by, turn=Least(F("taken") + by, last_turn)
    )


def _lock_quota(assignment: Assignment) -> Quota:
    return Quota.objects.select_for_update(no_key=True).get(pk=assignment.quota_id)


def retake(campaign: Campaign, assignment: Assignment) -> None:
    """Give an assignment its place back, if one is free."""
    quota = _lock_quota(assignment)
    unheld = Assignment.objects.filter(pk=assignment.pk).exclude(state=Assignment.State.HELD)
    if quota.taken >= quota.places:
        unheld.update(state=Assignment.State.RELEASED)
    elif unheld.update(state=Assignment.State.HELD):
        shift(campaign, [quota.pk], 1)


def release(campaign: Campaign, assignment: Assignment, state: Assignment.State) -> None:
    """Free a place. It goes to finished work that had lost its place, if there is any."""
    quota = _lock_quota(assignment)
    if not Assignment.objects.filter(pk=assignment.pk, state=Assignment.State.HELD).update(state=state):
        return
    surplus = quota.assignments.filter(
        state=Assignment.State.RELEASED, unanswered=0, annotator__excluded_at=None
    )
    if heir := surplus.exclude(pk=assignment.pk).order_by("id").first():
        quota.assignments.filter(pk=heir.pk).update(state=Assignment.State.HELD)
    else:
        shift(campaign, [quota.pk], -1)


def raise_quotas(campaign: Campaign, places: Mapping[int, int]) -> None:
    """`places` is by quota id. Finished work that had lost its place gets the new places first."""
    locked = Quota.objects.filter(pk__in=places).order_by("id").select_for_update(no_key=True)
    ids = list(locked.values_list("pk", flat=True))
    for count in set(places.values()):
        Quota.objects.filter(pk__in=[pk for pk in ids if places[pk] == count]).update(
            places=count, turn=Least("taken", campaign.annotators_per_listing - 1)
        )
    surplus = Assignment.objects.filter(
        quota__in=ids, state=Assignment.State.RELEASED, unanswered=0, annotator__excluded_at=None
    )
    for assignment in surplus.order_by("id"):
        retake(campaign, assignment)


def current_quotas(campaign: Campaign) -> QuerySet[Quota]:
    """The quotas of each task's latest round. Earlier ones are no longer handed out."""
    return Quota.objects.filter(task__campaign=campaign, round=F("task__round"))


def short_quotas(campaign: Campaign) -> QuerySet[Quota]:
    """Quotas that still lack annotators, not counting second annotators who only measure agreement."""
    return (
        current_quotas(campaign)
        .filter(taken__lt=F("places"))
        .filter(taken__lt=campaign.annotators_per_listing)
    )


def pass_on_skipped(campaign: Campaign, assignment: Assignment) -> None:
    """Offer a skipped listing to someone else, at most as often as its quota has places."""
    if Quota.objects.filter(pk=assignment.quota_id, skips__lt=F("places")).update(skips=F("skips") + 1):
        release(campaign, assignment, Assignment.State.SKIPPED)


def release_all(annotator: Annotator, assignments: QuerySet[Assignment], state: Assignment.State) -> None:
    held = assignments.filter(state=Assignment.State.HELD).order_by("quota_id")
    while held.exists():
        with turn_of(annotator):
            for assignment in held[:BATCH]:
                release(annotator.campaign, assignment, state)


def retake_all(annotator: Annotator, assignments: Iterable[Assignment]) -> None:
    wanted = sorted(assignments, key=lambda assignment: assignment.quota_id)
    for start in range(0, len(wanted), BATCH):
        with turn_of(annotator):
            for assignment in wanted[start : start + BATCH]:
                retake(annotator.campaign, assignment)
            # Unfinished work must be able to expire again.
            Annotator.objects.filter(pk=annotator.pk).update(lease_expires_at=lease_end())


def release_unfinished(annotator: Annotator) -> None:
    release_all(annotator, annotator.assignments.filter(unanswered__gt=0), Assignment.State.RELEASED)


def expire_leases(campaign: Campaign) -> None:
    """Return the unfinished listings of annotators who have gone quiet to the pool."""
    now = timezone.now()
    for annotator in _overdue(campaign.pk, now):
        annotator.campaign = campaign
        with transaction.atomic():
            # The update takes the lock, and misses if an answer has renewed the lease since.
            if Annotator.objects.filter(pk=annotator.pk, lease_expires_at__lt=now).update(
                lease_expires_at=None
            ):
                release_unfinished(annotator)


@prepared
def _overdue(campaign_id: int, now: datetime) -> QuerySet[Annotator]:
    return Annotator.objects.filter(campaign=campaign_id, lease_expires_at__lt=now)


def settle_at_close(campaign: Campaign) -> bool:
    """Give free places to partly finished work. Returns whether the planned work had all been done."""
    for annotator in campaign.annotators.exclude(lease_expires_at=None):
        release_unfinished(annotator)
    completed = not campaign.preparing and not short_quotas(campaign).exists()
    partial = Assignment.objects.filter(
        task__campaign=campaign,
        state=Assignment.State.RELEASED,
        screens__answer_key__gt="",
        annotator__excluded_at=None,
    )
    for assignment in partial.distinct().order_by("unanswered", "id"):
        with transaction.atomic():
            retake(campaign, assignment)
    return completed
