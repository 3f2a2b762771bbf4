"""Taking a sequential campaign's looks as they fall due, and acting on them."""

from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from django.db import IntegrityError
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from analytics.models import StoredLook
from analytics.planning.estimates import estimate_saved
from analytics.stats.rows import code
from analytics.stats.sample_size.plan import OVERRUN, looks_at
from analytics.stats.sequential.looks import Look, latest_look
from campaigns.design.drafts import arms_of, deciding_task_of
from campaigns.design.sample import draw_sample
from campaigns.lifecycle import close_campaign, note_change, show_only
from campaigns.models import Assignment, Campaign, Screen, Task
from campaigns.progress import ending_of
from campaigns.records import COUNTED, STATUSES, deciding_criterion_of, observations_of, rules_of
from core.batches import batched
from core.errors import Refusal
from core.serialization import restore
from listings.sets import CHUNK
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import Job


@dataclass(frozen=True)
class LookSchedule:
    looks: tuple[int, ...]  # the finished quotas at which each falls due
    fixed_listings: int


def schedule_of(campaign: Campaign) -> LookSchedule:
    listings = _planned_listings(campaign)
    fixed = campaign.looks.values_list("fixed_listings", flat=True).first()
    return LookSchedule(looks_at(listings), fixed or _fixed_listings(campaign, listings))


def _planned_listings(campaign: Campaign) -> int:
    if campaign.preparing:
        of_documents = campaign.whole_documents and campaign.unit == "segment"
        return len(draw_sample(campaign).compared) if of_documents else campaign.planned_listings
    return deciding_task_of(campaign).quotas.count() // len(arms_of(campaign))


def _fixed_listings(campaign: Campaign, listings: int) -> int:
    """The size of the fixed plan that savings are counted against. An oversized sample does not raise it."""
    try:
        return min(round(listings / OVERRUN), estimate_saved(campaign).fixed_quotas)
    except Refusal:
        return round(listings / OVERRUN)


def looks_of(campaign: Campaign) -> list[Look]:
    return [restore(Look, result) for result in campaign.looks.values_list("result", flat=True)]


def finished_listings(campaign: Campaign, task: Task | None = None) -> list[int]:
    """The listings that all their annotators have judged, in the order they were handed out.

    By default in the task that decides.
    """
    done = _finished_assignments(task or deciding_task_of(campaign))
    # Counted for each study arm, since a listing needs its annotators in both.
    in_arms = {f"arm_{n}": Count("id", filter=Q(quota__arm=arm)) for n, arm in enumerate(arms_of(campaign))}
    counts = done.values("quota__listing").annotate(first=Min("id"), **in_arms)
    finished = counts.filter(**{f"{arm}__gte": campaign.annotators_per_listing for arm in in_arms})
    return list(finished.order_by("first").values_list("quota__listing", flat=True))


def _finished_assignments(task: Task) -> QuerySet[Assignment]:
    return task.assignments.filter(state=Assignment.State.HELD, unanswered=0)


def _listings_due(campaign: Campaign, looks: tuple[int, ...], earlier: list[Look]) -> list[int]:
    """The listings for the next look, if it is due. A look that comes late sees no more than planned."""
    if earlier and earlier[-1].close:
        return []
    size = looks[len(earlier)]
    # If annotators skipped listings, the last look may never reach its size, so it takes what there is.
    if ending_of(campaign):
        return finished_listings(campaign)[:size]
    # The sweeper calls this often, and a cheap count usually shows that no look is due.
    fewest = size * campaign.annotators_per_listing * len(arms_of(campaign))
    if _finished_assignments(deciding_task_of(campaign)).count() < fewest:
        return []
    finished = finished_listings(campaign)
    return finished[:size] if len(finished) >= size and _others_keep_up(campaign, len(earlier)) else []


def _others_keep_up(campaign: Campaign, looks_taken: int) -> bool:
    """A look may close the campaign, so it waits until the other tasks have come as far."""
    others = campaign.tasks.exclude(pk=deciding_task_of(campaign).pk)
    return all(
        len(finished_listings(campaign, task))
        >= looks_at(task.quotas.count() // len(arms_of(campaign)))[looks_taken]
        for task in others
    )


def queue_due_looks() -> None:
    # A lead may close a campaign in the seconds before its last look.
    watched = Q(state__in=["open", "paused"]) | Q(closed_at__gt=timezone.now() - timedelta(minutes=10))
    for campaign in Campaign.objects.filter(watched, published=True, imported=False, preparing=False).exclude(
        stopping=Campaign.Stopping.FIXED
    ):
        earlier, key = looks_of(campaign), f"looks {campaign.pk}"
        unclosed = earlier and earlier[-1].close and campaign.is_running
        just_failed = Job.objects.filter(
            key=key, state=Job.State.FAILED, ended_at__gt=timezone.now() - timedelta(minutes=10)
        )
        is_due = unclosed or _listings_due(campaign, looks_at(_planned_listings(campaign)), earlier)
        if is_due and not just_failed.exists():
            enqueue(
                "take_looks",
                campaign.project,
                f"Interim look at {campaign}",
                {"campaign_id": campaign.pk},
                key=key,
            )


def take_looks(attempt: Attempt, campaign_id: int) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    schedule = schedule_of(campaign)
    while listing_ids := _listings_due(campaign, schedule.looks, earlier := looks_of(campaign)):
        number = len(earlier) + 1
        look, screen_ids = _look_at(campaign, number, listing_ids)
        try:
            with attempt.writing():
                StoredLook.objects.create(
                    campaign=campaign,
                    number=number,
                    result=asdict(look),
                    fixed_listings=schedule.fixed_listings,
                    excluded_ids=excluded_ids(campaign),
                )
                for chunk in batched(screen_ids, CHUNK):
                    Screen.objects.filter(pk__in=chunk).update(look=number)
                Campaign.objects.filter(pk=campaign.pk).update(looks_taken=number)
                if not look.close:
                    show_only(campaign, [int(run_id) for run_id in look.showing])
                note_change(campaign)
        except IntegrityError:
            attempt.log(f"Another worker has taken look {number}.")
    campaign.refresh_from_db()
    if earlier and earlier[-1].close and campaign.is_running:
        close_campaign(None, campaign)


def _look_at(campaign: Campaign, number: int, listing_ids: list[int]) -> tuple[Look, list[int]]:
    """The look, which knows systems by their runs' ids, and the screens that it is the first to see.

    Those include screens that do not count now, such as an excluded annotator's, since they may count later.
    """
    frame = observations_of(campaign, STATUSES)
    frame = frame[frame["criterion"].isin([one.name for one in deciding_task_of(campaign).criteria])]
    if campaign.whole_documents:
        firsts = set(listing_ids)
        quotas = deciding_task_of(campaign).quotas.only("task", "listing", "stretch")
        listing_ids = [pk for quota in quotas if quota.listing_id in firsts for pk in quota.listing_ids]
    new = frame["seen_at_look"].isna() & frame["listing_id"].isin(listing_ids)
    frame = frame.assign(seen_at_look=frame["seen_at_look"].mask(new, number), system=frame["run"])
    rules = rules_of(campaign)
    assert rules.looks
    rules = replace(rules, baseline=str(campaign.baseline_id or ""), looks=replace(rules.looks, taken=number))
    run_ids = [str(run_id) for run_id in campaign.campaign_runs.values_list("run_id", flat=True)]
    rows = code(frame[frame["status"] == COUNTED], deciding_criterion_of(campaign), systems=run_ids)
    return latest_look(rows, rules), frame.loc[new, "screen"].unique().tolist()


def excluded_ids(campaign: Campaign) -> list[int]:
    return list(campaign.annotators.exclude(excluded_at=None).values_list("id", flat=True))
