"""Taking a sequential campaign's looks as they fall due, and acting on them."""

from dataclasses import asdict
from datetime import timedelta

import pandas as pd
from django.db import IntegrityError
from django.db.models import Count, Max, Min, Q
from django.utils import timezone

from analytics.planning.estimates import estimate_saved, looks_at
from analytics.planning.models import StoredLook
from analytics.stats.sequential import Look, SequentialPlan, next_look, take_look
from campaigns.arms import arms_of
from campaigns.lifecycle import close_campaign, note_change, retire_runs
from campaigns.models import Assignment, Campaign
from campaigns.progress import all_judged
from campaigns.records import COUNTED, marks_of
from core.errors import Refusal
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job

# A sequential plan may run a tenth past the fixed plan, which wins back the power that its looks cost.
OVERRUN = 1.1


def plan_of(campaign: Campaign) -> SequentialPlan:
    task = campaign.tasks.get()
    listings = task.needs.count() // len(arms_of(campaign))
    return SequentialPlan(
        task.criteria[0],
        systems=tuple(str(run_id) for run_id in campaign.pins.values_list("run_id", flat=True)),
        difference=campaign.difference or 0,
        looks=looks_at(listings),
        fixed_listings=campaign.looks.values_list("fixed_listings", flat=True).first()
        or _fixed_listings(campaign, listings),
        winner_only=campaign.stopping == Campaign.Stopping.WINNER,
    )


def _fixed_listings(campaign: Campaign, listings: int) -> int:
    """What savings are counted against. A sample larger than the plan asks for must not swell them."""
    try:
        return min(round(listings / OVERRUN), estimate_saved(campaign).plan.listings)
    except Refusal:
        return round(listings / OVERRUN)


def looks_of(campaign: Campaign) -> list[Look]:
    return [Look.from_dict(result) for result in campaign.looks.values_list("result", flat=True)]


def finished_listings(campaign: Campaign) -> list[int]:
    """Those that all their annotators have judged, in the order they were handed out."""
    done = Assignment.objects.filter(task__campaign=campaign, state=Assignment.State.HELD, unanswered=0)
    # For each arm by itself: a second annotator in one does not stand in for the other.
    in_arms = {f"arm_{n}": Count("id", filter=Q(need__arm=arm)) for n, arm in enumerate(arms_of(campaign))}
    counts = done.values("need__listing").annotate(first=Min("id"), **in_arms)
    finished = counts.filter(**{f"{arm}__gte": campaign.annotators_per_listing for arm in in_arms})
    return list(finished.order_by("first").values_list("need__listing", flat=True))


def _listings_due(campaign: Campaign, plan: SequentialPlan, earlier: list[Look]) -> list[int]:
    """The listings for the next look, if it is due. A look that comes late sees no more than planned."""
    size = next_look(plan, earlier)
    finished = finished_listings(campaign) if size else []
    # Skipped listings can leave the last look short for good.
    return finished[:size] if size and (len(finished) >= size or all_judged(campaign)) else []


def queue_due_looks() -> None:
    # A lead may close a campaign in the seconds before its last look.
    watched = Q(state__in=["open", "paused"]) | Q(closed_at__gt=timezone.now() - timedelta(minutes=10))
    for campaign in Campaign.objects.filter(watched, published=True).exclude(
        stopping=Campaign.Stopping.FIXED
    ):
        earlier, key = looks_of(campaign), f"looks {campaign.pk}"
        unclosed = earlier and earlier[-1].close and campaign.is_running
        just_failed = Job.objects.filter(
            key=key, state=Job.State.FAILED, ended_at__gt=timezone.now() - timedelta(minutes=10)
        )
        if (unclosed or _listings_due(campaign, plan_of(campaign), earlier)) and not just_failed.exists():
            enqueue(
                "take_looks", campaign.project, f"Look at {campaign}", {"campaign_id": campaign.pk}, key=key
            )


def take_looks(attempt: Attempt, campaign_id: int) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    plan = plan_of(campaign)
    while listing_ids := _listings_due(campaign, plan, earlier := looks_of(campaign)):
        stored = StoredLook(
            campaign=campaign,
            number=len(earlier) + 1,
            fixed_listings=plan.fixed_listings,
            listing_ids=listing_ids,
            last_screen_id=campaign.tasks.aggregate(last=Max("screens"))["last"],
            excluded_ids=excluded_ids(campaign),
        )
        look = take_look(plan, earlier, seen_by(stored, marks_of(campaign)))
        stored.result = asdict(look)
        try:
            with attempt.writing():
                stored.save()
                retire_runs(
                    campaign,
                    [int(system) for system in plan.systems if system not in look.showing and not look.close],
                )
                note_change(campaign)
        except IntegrityError:
            attempt.log(f"Another worker has taken look {stored.number}.")
    campaign.refresh_from_db()
    if earlier and earlier[-1].close and campaign.is_running:
        close_campaign(None, campaign)


def excluded_ids(campaign: Campaign) -> list[int]:
    return list(campaign.annotators.exclude(excluded_at=None).values_list("id", flat=True))


def seen_by(stored: StoredLook, marks: pd.DataFrame) -> pd.DataFrame:
    """The observations of a look's listings and time that count now."""
    seen = marks[
        (marks["status"] == COUNTED)
        & marks["listing"].isin(stored.listing_ids)
        & (marks["screen"] <= stored.last_screen_id)
    ]
    return seen.assign(system=seen["run"].astype(str))
