"""Draft, open, paused, closed, deleted."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.access import require_admin
from accounts.audit import record
from accounts.models import User
from campaigns.annotator_log import erase_reasons
from campaigns.assignment import preparation, quotas
from campaigns.design.assistance import fix_predictors
from campaigns.design.drafts import FEWEST_FOR_LOOKS, TOO_FEW_FOR_LOOKS, deciding_task_of, protocol_of
from campaigns.design.sample import ALL_SEEN, Sample, draw_sample, size_for
from campaigns.design.stretches import scaled
from campaigns.models import Annotator, Campaign, Candidate, DocumentPage, Quota, Screen
from core.errors import Refusal
from core.rules import Pool
from listings.models import Listing, ListingSet
from worker.attempts import Attempt
from worker.bulk import delete_in_turns, renew_plans
from worker.jobs import enqueue


def open_campaign(
    user: User | None, campaign: Campaign, *, wait: bool = True, sample: Sample | None = None
) -> None:
    """Open a draft, or let a paused campaign go on.

    Unless `wait`, a large one opens on its first listings, and a job prepares the rest. That job would
    draw its own sample, so one that is given is always waited for.
    """
    if campaign.state == Campaign.State.PAUSED:
        with transaction.atomic():
            _move(user, campaign, [Campaign.State.PAUSED], Campaign.State.OPEN, "resumed")
            campaign.annotators.exclude(lease_expires_at=None).update(lease_expires_at=quotas.lease_end())
        return
    if campaign.state != Campaign.State.DRAFT:
        raise Refusal(f"{campaign} is {campaign.state}, so it cannot be opened.")
    if campaign.pass_mark and not campaign.tasks.filter(
        examples__use="practice", examples__answer__isnull=False
    ):
        raise Refusal("The qualifying test has no practice screens. Add some, or set the pass mark to 0.")
    wait, sample = wait or sample is not None, sample or draw_sample(campaign)
    if sample.all_seen:
        option = f"Also judge {campaign.unit}s that a system had seen in training"
        raise Refusal(f"{ALL_SEEN} Or tick “{option}”.")
    predictors, pool = fix_predictors(campaign, user) if campaign.assisted_by else (None, Pool(0, 0))
    for tally in preparation.write_quotas(campaign, sample, lambda: _lock_draft(campaign)):
        if (
            not wait
            and tally.done >= scaled(campaign, preparation.IN_A_REQUEST)
            and not _lack(campaign, sample, tally)
        ):
            break
    if lack := _lack(campaign, sample, tally):
        raise Refusal(lack)
    renew_plans(Quota, Candidate, Listing)
    with transaction.atomic():
        _lock_draft(campaign)
        if not ListingSet.objects.filter(pk=campaign.listing_set_id, published=True).update(frozen=True):
            raise Refusal(f"The columns of {campaign.listing_set} are being changed. Try again in a moment.")
        preparation.save_counts(campaign, sample, tally)
        if predictors:
            predictors.save()
        _move(
            user,
            campaign,
            [Campaign.State.DRAFT],
            Campaign.State.OPEN,
            "opened",
            opened_at=timezone.now(),
            opened_by=user,
            planned_listings=size_for(campaign, sample),
            planned_rows=_planned_rows(campaign, sample),
            preparing=not tally.complete,
            seen_listings=sample.seen,
            pool_listings=pool.listings,
            pool_documents=pool.documents,
            identical_listings=sample.identical,
            differing_listings=sample.differing if sample.identical else 0,
        )
        if campaign.preparing:
            preparation.queue_preparation(campaign)


def _planned_rows(campaign: Campaign, sample: Sample) -> int:
    if not campaign.whole_documents:
        return 0
    task = deciding_task_of(campaign)
    ids = sample.of(protocol_of(task))
    return len(ids if task.judges_wholes else sample.listings_in(ids))


def _lack(campaign: Campaign, sample: Sample, tally: preparation.QuotaTally) -> str:
    """Why the listings prepared so far are too few to open on. Empty if they are enough."""
    if not tally.screens.total():
        why = (
            f"the systems wrote the same for every {campaign.unit}"
            if tally.places.total() or not sample.differing
            else f"no {campaign.unit} has what its tasks show"
        )
        return (
            f"This campaign has nothing to judge: {why}. "
            "Choose other systems or tasks, or start a campaign on another set."
        )
    # The task may have passed over listings, such as those without a reference.
    sequential = campaign.stopping != Campaign.Stopping.FIXED
    return (
        TOO_FEW_FOR_LOOKS
        if sequential and tally.listings[deciding_task_of(campaign)] < FEWEST_FOR_LOOKS
        else ""
    )


def _lock_draft(campaign: Campaign) -> None:
    if (
        not _row(campaign)
        .filter(state=Campaign.State.DRAFT, revision=campaign.revision)
        .update(state=Campaign.State.DRAFT)
    ):
        raise Refusal(f"{campaign} was changed or opened just now. Look at it again.")


def pause_campaign(user: User | None, campaign: Campaign) -> None:
    """Hand out nothing more. Answers to screens that are out are still stored."""
    _move(user, campaign, [Campaign.State.OPEN], Campaign.State.PAUSED, "paused")


def close_campaign(user: User | None, campaign: Campaign) -> None:
    """Take no more answers, for good: reopening after a look at the results would void their p-values."""
    with transaction.atomic():
        _move(
            user,
            campaign,
            [Campaign.State.OPEN, Campaign.State.PAUSED],
            Campaign.State.CLOSED,
            "closed",
            closed_at=timezone.now(),
            closed_by_plan=user is None,
        )
    completed = quotas.settle_at_close(campaign)
    _row(campaign).update(completed=completed, revision=F("revision") + 1)
    campaign.refresh_from_db()


def show_only(campaign: Campaign, run_ids: Collection[int]) -> None:
    """Leave the other runs out of new blocks. Screens that are already out stay as they are."""
    campaign.campaign_runs.filter(retired_at=None).exclude(run__in=run_ids).update(retired_at=timezone.now())
    campaign.campaign_runs.filter(run__in=run_ids).update(retired_at=None)


def note_change(campaign: Campaign) -> None:
    """Make stored results stale."""
    _row(campaign).update(revision=F("revision") + 1)


def _row(campaign: Campaign) -> QuerySet[Campaign]:
    return Campaign.objects.filter(pk=campaign.pk)


def _move(
    user: User | None,
    campaign: Campaign,
    sources: list[Campaign.State],
    state: Campaign.State,
    deed: str,
    **values: object,
) -> None:
    moved = _row(campaign).filter(state__in=sources).update(state=state, revision=F("revision") + 1, **values)
    campaign.refresh_from_db()
    if not moved:
        now = "a draft" if campaign.state == Campaign.State.DRAFT else campaign.state
        raise Refusal(f"{campaign} is {now}, so it cannot be {deed}.")
    record(user, campaign.project, deed, f"campaign {campaign}")


@transaction.atomic
def delete_campaign(user: User, campaign: Campaign) -> None:
    if campaign.state != Campaign.State.DRAFT:
        require_admin(user, campaign.project)
    if (
        not _row(campaign)
        .filter(state__in=[Campaign.State.DRAFT, Campaign.State.CLOSED])
        .update(published=False)
    ):
        raise Refusal("Close the campaign before you delete it.")
    record(user, campaign.project, "deleted", f"campaign {campaign}")
    enqueue("purge_campaign", campaign.project, f"Delete {campaign}", {"campaign_id": campaign.pk}, user=user)


def purge_campaign(campaign_id: int) -> None:
    """Remove a hidden campaign in short transactions."""
    hidden = Campaign.objects.filter(pk=campaign_id, published=False)
    # Once the annotators are gone, nobody could erase them.
    erase_reasons(Annotator.objects.filter(campaign__in=hidden))
    for rows in (
        Screen.objects.filter(task__campaign__in=hidden),
        DocumentPage.objects.filter(annotator__campaign__in=hidden),
        Quota.objects.filter(task__campaign__in=hidden),
        Candidate.objects.filter(campaign__in=hidden),
    ):
        delete_in_turns(rows)
    with unfreezing(hidden.values_list("listing_set", flat=True)):
        hidden.delete()


@contextmanager
def unfreezing(set_ids: Iterable[int]) -> Iterator[None]:
    """Around a deletion. Afterwards the sets can change again, unless a campaign or release rests on them."""
    with transaction.atomic():
        sets = ListingSet.objects.filter(pk__in=list(set_ids), frozen=True)
        # A campaign that is opening holds this lock until it is open.
        list(sets.select_for_update(no_key=True).order_by("pk"))
        yield
        in_use = Campaign.objects.exclude(state=Campaign.State.DRAFT).values("listing_set")
        sets.filter(release_comparisons=None).exclude(pk__in=in_use).update(frozen=False)


def purge_job(attempt: Attempt, campaign_id: int) -> None:
    purge_campaign(campaign_id)
