"""The queries that leasing makes.

A lease must stay quick however large the campaign is, so they read only one annotator's own assignments and
the first few listings with a free place. The last two read everybody's work, and run only as a task ends.
"""

from typing import Any

from django.db.models import (
    Count,
    Exists,
    ExpressionWrapper,
    F,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Sum,
    Value,
)

from campaigns.models import Annotator, Assignment, CampaignRun, Candidate, Example, Quota, Screen, Task
from campaigns.prepared import prepared, prepared_count
from listings.models import FurtherPicture, Listing


@prepared
def tasks(campaign_id: int) -> QuerySet[Task]:
    return Task.objects.filter(campaign=campaign_id)


def _team(campaign_id: int) -> QuerySet[Annotator]:
    return Annotator.objects.filter(campaign=campaign_id, revoked=False, failed_test=False, excluded_at=None)


@prepared
def team_by_arm(campaign_id: int) -> QuerySet[Annotator, tuple[str, int]]:
    """The number of annotators who may work, in each arm. Those without an arm yet are under ""."""
    return _team(campaign_id).values_list("arm").annotate(count=Count("*")).order_by()


@prepared
def team_before(campaign_id: int, annotator_id: int) -> QuerySet[Annotator, tuple[str, int, int]]:
    """As `team_by_arm`, and how many of each were added before this annotator."""
    earlier = Count("pk", filter=Q(pk__lt=annotator_id))
    return _team(campaign_id).values_list("arm").annotate(count=Count("*"), earlier=earlier).order_by()


@prepared
def shown_runs(campaign_id: int) -> QuerySet[CampaignRun, tuple[int]]:
    return CampaignRun.objects.filter(campaign=campaign_id, retired_at=None).values_list("run_id")


@prepared
def listings(listing_ids: list[int]) -> QuerySet[Any]:
    """With what leads to their glossary and further pictures, to save a query for each."""
    return (
        Listing.objects.filter(pk__in=listing_ids)
        .annotate(
            glossary_version=F("listing_set__project__glossary_version__token"),
            language=F("listing_set__source_language"),
            into=F("listing_set__target_language"),
            has_further_pictures=Exists(FurtherPicture.objects.filter(listing=OuterRef("pk"))),
        )
        .order_by()
    )


@prepared
def further_pictures(listing_ids: list[int]) -> QuerySet[FurtherPicture, tuple[int, int, int]]:
    found = FurtherPicture.objects.filter(listing__id__in=listing_ids, picture__isnull=False)
    return found.values_list("listing", "number", "picture")


@prepared
def candidates(campaign_id: int, round: int, listing_ids: list[int]) -> QuerySet[Candidate]:
    found = Candidate.objects.filter(campaign=campaign_id, round=round, listing__id__in=listing_ids)
    return found.order_by("number")


@prepared
def examples(task_id: int, use: str) -> QuerySet[Example]:
    return Example.objects.filter(task=task_id, use=use, answer__isnull=False)


@prepared
def pending_screens(annotator_id: int) -> QuerySet[Screen]:
    """The unanswered screens, but for those whose listing has gone to someone else."""
    still_wanted = Q(assignment=None) | Q(assignment__state=Assignment.State.HELD)
    return Screen.objects.filter(still_wanted, annotator=annotator_id, answer_key="").order_by("id")


@prepared
def expired_assignments(annotator_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        annotator=annotator_id, state=Assignment.State.RELEASED, unanswered__gt=0
    )


def returnable_assignments(annotator_id: int) -> QuerySet[Assignment]:
    """The expired ones whose place no colleague has taken since."""
    expired = Assignment.objects.filter(
        annotator=annotator_id, state=Assignment.State.RELEASED, unanswered__gt=0
    )
    return expired.filter(quota__taken__lt=F("quota__places"))


@prepared
def length_had(annotator_id: int) -> QuerySet[Assignment, tuple[int, str, int, int]]:
    """For each task, state and round, the length of what counts towards an annotator's share."""
    had = Assignment.objects.filter(
        annotator=annotator_id, state__in=[Assignment.State.HELD, Assignment.State.SKIPPED]
    )
    # Grouped in the order of the index, or PostgreSQL may choose another.
    return had.values_list("task", "state", "round").annotate(had=Sum("length")).order_by()


def free_quotas(annotator_id: int, task_id: int, round: int, arm: str) -> QuerySet[Quota]:
    # PostgreSQL hashes a NOT IN. For NOT EXISTS, in a young campaign, it compares every pair of rows.
    seen = Assignment.objects.filter(annotator=annotator_id, task=task_id).values("quota")
    free = Quota.objects.filter(task=task_id, round=round, arm=arm, taken__lt=F("places"))
    return free.exclude(pk__in=seen).order_by("wave", "turn", "order")


@prepared
def lock_free_quotas(annotator_id: int, task_id: int, round: int, arm: str, *, size: int) -> QuerySet[Quota]:
    free = free_quotas(annotator_id, task_id, round, arm)
    return free.select_for_update(skip_locked=True, no_key=True)[:size]


@prepared
def lock_dealt_quotas(
    annotator_id: int, task_id: int, round: int, arm: str, places: int, seats: int, offset: int, *, size: int
) -> QuerySet[Quota]:
    """The free quotas that fall to one seat when their places are dealt round a table, like cards.

    Dealing skips a seat after every `seats` listings, so that the same annotators do not always share one.
    """
    each, table, own = (ExpressionWrapper(value, IntegerField()) for value in (places, seats, offset))  # type: ignore[type-var]
    card = F("order") * each + F("order") / table + own
    # `card % table`, spelled out so that the SQL has no percent sign.
    free = free_quotas(annotator_id, task_id, round, arm).alias(at=card - card / table * table)
    return free.filter(at__lt=places).select_for_update(skip_locked=True, no_key=True)[:size]


@prepared_count
def count_free_quotas(annotator_id: int, task_id: int, round: int, arm: str, *, most: int) -> QuerySet:
    return free_quotas(annotator_id, task_id, round, arm).values("pk")[:most]


def team_with_work(annotator: Annotator, task: Task) -> QuerySet[Annotator]:
    """Those who share this annotator's work, and the length that each has `had`.

    This one counts everybody's work, so it is only for the end of a task.
    """
    had = Q(
        assignments__task=task,
        assignments__round=task.round,
        assignments__state__in=[Assignment.State.HELD, Assignment.State.SKIPPED],
    )
    team = _team(annotator.campaign_id).filter(arm__in=[annotator.arm, ""]).only("arm")
    return team.annotate(had=Sum("assignments__length", filter=had, default=0))


def lock_stranded_quotas(annotator: Annotator, task: Task, with_room: list[int], size: int) -> list[Quota]:
    """Quotas with more free places than the annotators `with_room` in their shares could still fill."""
    free = free_quotas(annotator.pk, task.pk, task.round, annotator.arm)
    have_had_it = (
        Count("assignments", filter=Q(assignments__annotator__in=with_room)) if with_room else Value(0)
    )
    stranded = free.annotate(out=have_had_it).filter(places__gt=F("taken") + len(with_room) - F("out"))
    ids = list(stranded.values_list("pk", flat=True)[:size])
    return list(free.filter(pk__in=ids).select_for_update(skip_locked=True, no_key=True))
