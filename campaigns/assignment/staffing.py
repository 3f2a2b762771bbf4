"""Who could still judge the listings that an arm's plan waits for, and how many more it would take."""

import math
from collections import Counter
from dataclasses import dataclass

from django.db.models import Aggregate, Count, F, Max, Min, Q, QuerySet, Sum, Value

from campaigns.assignment import quotas
from campaigns.assignment.arms import team_size
from campaigns.assignment.shares import even_share, seated
from campaigns.design.drafts import arms_of
from campaigns.models import Annotator, Assignment, Campaign, Screen, Task


@dataclass(frozen=True)
class Staffing:
    """Of one arm, or of a campaign without arms."""

    arm: str
    listings: int  # that lack judgments
    all_skipped: bool
    most_missing: int  # on one listing
    # The annotators who could still judge one of the listings, and those of them who are short of their
    # share.
    able: list[Annotator]
    owing: list[Annotator]
    at_work: bool
    # How many more annotators it takes (nobody judges a listing twice), and how many if from a crowd.
    lacking: int
    lacking_in_crowd: int


def staffing_of(campaign: Campaign) -> list[Staffing]:
    """One for each arm that lacks judgments and may be short of people. Expire the leases first."""
    members = list(campaign.annotators.filter(revoked=False, failed_test=False, excluded_at=None))
    sizes, working = Counter(one.arm for one in members), _working(campaign)
    # A crowd worker who has left does not come back. Beside an open link, unused personal links stay unused.
    present = [one for one in members if one.pk in working or not (one.from_crowd or campaign.crowd_secret)]
    if not campaign.crowd_secret and _in_good_hands(campaign, present, working):
        return []
    undrawn = [one for one in present if not one.arm] if campaign.picture_arms else []
    tasks, spare, found = list(campaign.tasks.all()), len(undrawn), []
    for arm in arms_of(campaign):
        short = quotas.short_quotas(campaign).filter(arm=arm)
        missing = campaign.annotators_per_listing - F("taken")
        by_task = short.values("task").annotate(
            quotas=Count("pk"), missing=Sum(missing * F("length")), most=Max(missing), skips=Min("skips")
        )
        if not (rows := {row["task"]: row for row in by_task.order_by()}):
            continue
        drawn = [one for one in present if one.arm == arm]
        # Whoever let a listing expire gets it back on returning, so it is not closed to them.
        closed_to = Assignment.objects.filter(annotator__in=drawn).exclude(
            state=Assignment.State.RELEASED, unanswered__gt=0
        )
        closed_to = closed_to.filter(quota__in=short)
        most = max(row["most"] for row in rows.values())
        hardest = closed_to.values("quota").annotate(
            takes=Count("pk") + Value(campaign.annotators_per_listing) - Max("quota__taken")
        )
        lacking = max(0, max(most, hardest.aggregate(most=Max("takes"))["most"] or 0) - len(drawn))
        lacking, spare = max(0, lacking - spare), max(0, spare - lacking)
        closed = _totals(closed_to, Count("pk"))
        open_to = {
            one: [
                task
                for task in tasks
                if task.pk in rows and closed[one.pk, task.pk] < rows[task.pk]["quotas"]
            ]
            for one in drawn + undrawn
        }
        had = _had(campaign, drawn)
        teams = seated((one for one in members if one.arm in (arm, "")), team_size(campaign, sizes, arm))
        able = [one for one, its_tasks in open_to.items() if its_tasks and not one.from_crowd]
        owing = [
            one
            for one in able
            if any(had[one.pk, task.pk] < even_share(campaign, task, teams[one]) for task in open_to[one])
        ]
        crowd = [
            _more_workers(campaign, drawn, had, one, rows[one.pk]["missing"])
            for one in tasks
            if one.pk in rows
        ]
        found.append(
            Staffing(
                arm,
                listings=short.values("listing").distinct().count(),
                all_skipped=all(row["skips"] for row in rows.values()),
                most_missing=most,
                able=able,
                owing=owing,
                at_work=any(one.pk in working for one in drawn),
                lacking=lacking,
                lacking_in_crowd=max(lacking, *crowd),
            )
        )
    return found


def _in_good_hands(campaign: Campaign, present: list[Annotator], working: set[int]) -> bool:
    """Whether every arm has a full team at work. The overview polls this, so it counts no judgments."""
    places = campaign.annotators_per_listing
    teams = [{one.pk for one in present if one.arm == arm} for arm in arms_of(campaign)]
    # A full team still falls short on a listing that one of them has skipped or given up.
    passed_by = Assignment.objects.filter(
        task__campaign=campaign,
        state__in=[Assignment.State.SKIPPED, Assignment.State.RELEASED],
        unanswered=0,
        quota__taken__lt=places,
    )
    return all(len(team) >= places and team & working for team in teams) and not passed_by.exists()


def _working(campaign: Campaign) -> set[int]:
    """The ids of those who have unanswered screens."""
    out = Screen.objects.filter(
        Q(assignment=None) | Q(assignment__state=Assignment.State.HELD),
        annotator__in=campaign.annotators.exclude(lease_expires_at=None),
        answer_key="",
    )
    return set(out.values_list("annotator", flat=True).distinct())


def _totals(assignments: QuerySet[Assignment], total: Aggregate) -> Counter[tuple[int, int]]:
    rows = assignments.values_list("annotator", "task").annotate(total=total).order_by()
    return Counter({(annotator, task): count for annotator, task, count in rows})


def _had(campaign: Campaign, annotators: list[Annotator]) -> Counter[tuple[int, int]]:
    """By annotator and task, as `shares.length_had` counts them."""
    had = Assignment.objects.filter(
        annotator__in=annotators, state__in=[Assignment.State.HELD, Assignment.State.SKIPPED]
    )
    if campaign.earlier_shares:
        had = had.filter(Q(round=F("task__round")) | Q(annotator__from_crowd=True))
    return _totals(had, Sum("length"))


def _more_workers(
    campaign: Campaign, team: list[Annotator], had: Counter[tuple[int, int]], task: Task, missing: int
) -> int:
    """How many newcomers from the crowd it takes to fill a task's places."""
    if any(not one.from_crowd for one in team):
        return 0
    each = round(campaign.crowd_listings * task.unit_length)
    in_hand = sum(max(0, each - had[one.pk, task.pk]) for one in team)
    return math.ceil(max(0, missing - in_hand) / each)
