"""Draft, open, paused, closed, deleted."""

from collections import Counter
from collections.abc import Collection
from itertools import product

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.access import require_admin
from accounts.log import record
from accounts.models import User
from campaigns import places
from campaigns.drafts import protocol_of, require_listings_for_looks
from campaigns.models import Campaign, Candidate, Need, Screen, Task
from campaigns.prepared import renew_plans
from campaigns.sample import Sample, draw_sample
from campaigns.workload import entries, needs_for, screens_for
from core.errors import Refusal
from listings.models import Listing, ListingSet
from listings.turns import delete_in_turns
from worker.attempts import Attempt
from worker.jobs import enqueue

State = Campaign.State


def open_campaign(user: User | None, campaign: Campaign) -> None:
    """Open a draft, or let a paused campaign go on."""
    if campaign.state == State.PAUSED:
        with transaction.atomic():
            _move(user, campaign, [State.PAUSED], State.OPEN, "resumed")
            campaign.annotators.exclude(lease_expires_at=None).update(lease_expires_at=places.lease_end())
        return
    if campaign.state != State.DRAFT:
        raise Refusal(f"{campaign} is {campaign.state}, so it cannot be opened.")
    if campaign.pass_mark and not campaign.tasks.filter(
        examples__use="practice", examples__answer__isnull=False
    ):
        raise Refusal("The qualifying test has no practice screens. Add some, or set the pass mark to 0.")
    sample = draw_sample(campaign)
    listing_count = _plan_work(campaign, sample)
    renew_plans(Need, Candidate, Listing)
    with transaction.atomic():
        _lock_draft(campaign)
        if not ListingSet.objects.filter(pk=campaign.listing_set_id, published=True).update(frozen=True):
            raise Refusal(f"The columns of {campaign.listing_set} are being changed. Try again in a moment.")
        _move(
            user,
            campaign,
            [State.DRAFT],
            State.OPEN,
            "opened",
            opened_at=timezone.now(),
            planned_listings=listing_count,
            identical_listings=sample.identical,
            differing_listings=sample.differing if sample.identical else 0,
        )


def _plan_work(campaign: Campaign, sample: Sample) -> int:
    """Write the candidates and needs in short transactions. Doing it again changes nothing."""
    protocols = {task: protocol_of(task) for task in campaign.tasks.all()}
    by_sample: dict[tuple[int, ...], list[Task]] = {}
    for task, protocol in protocols.items():
        by_sample.setdefault(tuple(sample.of(protocol)), []).append(task)
    place_counts: Counter[Task] = Counter()
    screen_counts: Counter[Task] = Counter()
    for ids, tasks in by_sample.items():
        for chunk in entries(campaign, ids):
            needs = []
            for entry, task in product(chunk, tasks):
                if (screens := screens_for(protocols[task], entry)) is not None:
                    for need in needs_for(campaign, task, entry, len(ids)):
                        needs.append(need)
                        place_counts[task] += need.quota
                        screen_counts[task] += need.quota * screens
            with transaction.atomic():
                _lock_draft(campaign)
                Candidate.objects.bulk_create(
                    [c for entry in chunk for c in entry.candidates], ignore_conflicts=True
                )
                Need.objects.bulk_create(needs, ignore_conflicts=True)
    if not screen_counts.total():
        why = (
            "the systems wrote the same for every listing"
            if place_counts or not sample.differing
            else "no listing has what its tasks show"
        )
        raise Refusal(
            f"This campaign would hand out nothing: {why}. Choose other systems, listings or tasks."
        )
    if campaign.stopping != Campaign.Stopping.FIXED:
        # The task may have passed over listings, such as those without a reference.
        require_listings_for_looks(
            Need.objects.filter(task__campaign=campaign).values("listing").distinct().count()
        )
    for task in protocols:
        Task.objects.filter(pk=task.pk).update(
            place_count=place_counts[task], screen_count=screen_counts[task]
        )
    return max(map(len, by_sample))


def _lock_draft(campaign: Campaign) -> None:
    if not _row(campaign).filter(state=State.DRAFT, revision=campaign.revision).update(state=State.DRAFT):
        raise Refusal(f"{campaign} was changed or opened just now. Look at it again.")


def pause_campaign(user: User | None, campaign: Campaign) -> None:
    """Hand out nothing more. Answers to screens that are out are still stored."""
    _move(user, campaign, [State.OPEN], State.PAUSED, "paused")


def close_campaign(user: User | None, campaign: Campaign) -> None:
    """Take no more answers, for good: reopening after a look at the results would void their p-values."""
    with transaction.atomic():
        _move(user, campaign, [State.OPEN, State.PAUSED], State.CLOSED, "closed", closed_at=timezone.now())
    completed = places.settle_at_close(campaign)
    _row(campaign).update(completed=completed, revision=F("revision") + 1)
    campaign.refresh_from_db()


def show_only(campaign: Campaign, run_ids: Collection[int]) -> None:
    """Leave the other runs out of new blocks. Screens that are already out stay as they are."""
    campaign.pins.filter(retired_at=None).exclude(run__in=run_ids).update(retired_at=timezone.now())
    campaign.pins.filter(run__in=run_ids).update(retired_at=None)


def note_change(campaign: Campaign) -> None:
    """Mark stored results as stale."""
    _row(campaign).update(revision=F("revision") + 1)


def _row(campaign: Campaign) -> QuerySet[Campaign]:
    return Campaign.objects.filter(pk=campaign.pk)


def _move(
    user: User | None, campaign: Campaign, sources: list[State], state: State, deed: str, **values: object
) -> None:
    moved = _row(campaign).filter(state__in=sources).update(state=state, revision=F("revision") + 1, **values)
    campaign.refresh_from_db()
    if not moved:
        now = "a draft" if campaign.state == State.DRAFT else campaign.state
        raise Refusal(f"{campaign} is {now}, so it cannot be {deed}.")
    record(user, campaign.project, deed, f"campaign {campaign}")


@transaction.atomic
def delete_campaign(user: User, campaign: Campaign) -> None:
    if campaign.state != State.DRAFT:
        require_admin(user, campaign.project)
    if not _row(campaign).filter(state__in=[State.DRAFT, State.CLOSED]).update(published=False):
        raise Refusal("Close the campaign before you delete it.")
    record(user, campaign.project, "deleted", f"campaign {campaign}")
    enqueue("purge_campaign", campaign.project, f"Delete {campaign}", {"campaign_id": campaign.pk}, user=user)


def purge_campaign(campaign_id: int) -> None:
    """Remove a hidden campaign in short transactions."""
    hidden = Campaign.objects.filter(pk=campaign_id, published=False)
    for rows in (
        Screen.objects.filter(task__campaign__in=hidden),
        Need.objects.filter(task__campaign__in=hidden),
        Candidate.objects.filter(campaign__in=hidden),
    ):
        delete_in_turns(rows)
    hidden.delete()


def purge_job(attempt: Attempt, campaign_id: int) -> None:
    purge_campaign(campaign_id)
