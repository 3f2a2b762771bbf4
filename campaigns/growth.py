"""Extending an open campaign: a larger sample, a higher quota, another system. Nothing shown changes.

Listings that were added to its set come in with a larger sample, and in no other way.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts.audit import record
from accounts.models import User
from campaigns.access import pinned_runs
from campaigns.assignment import preparation
from campaigns.design.drafts import protocol_of, require_few_enough
from campaigns.design.sample import ALL_SEEN, Sample, current_sample, draw_sample, size_for
from campaigns.design.stretches import scaled
from campaigns.design.workload import workload_of
from campaigns.models import Campaign, CampaignRun, Task
from campaigns.records import rules_of
from core.errors import Refusal
from core.wording import counted, listed
from listings.models import ListingSet
from translation.models import Run

# The fields of a campaign that growing changes.
CHANGED = (
    "sample_size", "annotators_per_listing", "extended_at", "added_listings", "earlier_shares",
    "identical_listings", "differing_listings", "set_sizes", "uneven", "seen_listings",
)  # fmt: skip


@dataclass(frozen=True)
class Growth:
    before: Campaign
    after: Campaign  # not saved
    runs: list[Run]  # the new ones
    sample: Sample

    @property
    def changes(self) -> list[str]:
        before, after, found = self.before, self.after, []
        if self.runs:
            found.append(f"adds {listed([run.name for run in self.runs])} in round {after.round}")
        if after.listing_count != before.listing_count:
            found.append(
                f"judges {counted(after.listing_count, after.unit)} instead of {before.listing_count:,}"
            )
        if (places := after.annotators_per_listing) != (earlier := before.annotators_per_listing):
            found.append(f"gives each {after.quota_word} {places} annotators instead of {earlier}")
        return found

    @property
    def added_screens(self) -> int:
        """An estimate. A new round counts in full, although it replaces the last round's unfinished work."""
        run_ids = [run.pk for run in (*pinned_runs(self.before), *self.runs)]
        loads = workload_of(self.after, self.sample, run_ids).tasks
        return sum(
            load.screens if self.runs and _compares(load.task) else load.screens - load.task.screen_count
            for load in loads
        )

    @property
    def consequences(self) -> list[str]:
        """What the lead must know before confirming."""
        planned = counted(self.before.planned_listings, self.before.unit)
        found = [
            f"From now on, and after closing too, the verdict comes from a confidence sequence tuned to the "
            f"{planned} planned at opening. It stays valid although you have seen results, but it is more "
            "cautious than a completed plan's and has no p-values. This cannot be undone."
        ]
        if self.runs:
            found.append(
                "Scores drift from week to week, so a new system is never compared with scores given before "
                "it came. The whole sample is judged again with all systems side by side, and what is left "
                "of the last round is no longer handed out. Earlier judgments still count for the earlier "
                "systems' pairs."
            )
        if self.runs and (more := self.after.seen_listings - self.before.seen_listings):
            noun = f"more {self.before.listing_set.row_word}"
            found.append(f"The new round leaves out {counted(more, noun)} as seen in training.")
        if self.after.uneven:
            found.append(
                f"The set's earlier and added {self.before.unit}s will have been judged at different rates. "
                "Differences are then those on the judged ones, and are no longer given for the whole set."
            )
        return found


def why_it_cannot_grow(campaign: Campaign) -> str:
    """Empty if it can."""
    if campaign.state == Campaign.State.DRAFT:
        return "This campaign is a draft, so change its settings instead."
    if campaign.confirms_findings:
        return (
            "This campaign confirms findings, so it cannot be extended. Start another from the set's checks."
        )
    if campaign.release_samples.exists():
        return "A release's sample has a fixed size, so this campaign cannot be extended."
    if not campaign.is_running:
        return "A closed campaign cannot be extended. Copy it to start another with the same settings."
    if campaign.stopping != Campaign.Stopping.FIXED:
        return "A campaign that may stop early cannot be extended. Copy it to start another."
    if campaign.preparing:
        return f"This campaign's {campaign.quota_word}s are still being prepared. Extend it once they are."
    return ""


def plan_growth(
    campaign: Campaign,
    sample_size: int | None = None,
    annotators_per_listing: int | None = None,
    runs: Sequence[Run] = (),
) -> Growth:
    """Settings that are not given stay. A sample larger than the set takes all of it."""
    if reason := why_it_cannot_grow(campaign):
        raise Refusal(reason)
    after, pinned = copy(campaign), pinned_runs(campaign)
    new = sorted(set(runs) - set(pinned), key=lambda run: run.pk)
    if any(run.listing_set_id != campaign.listing_set_id or not run.published for run in new):
        raise Refusal(f"Choose only systems that have translated {campaign.listing_set}.")
    if new:
        require_few_enough(len(pinned) + len(new))
    if new and campaign.assisted_by:
        raise Refusal(
            "The metrics' scores were fixed at opening, so an assisted campaign takes no other system. "
            "Copy it to start another."
        )
    if new and not pinned:
        raise Refusal("None of this campaign's tasks shows translations, so it takes no system.")
    if sample_size is not None and sample_size < campaign.listing_count:
        raise Refusal(
            f"The sample can only grow, and it has {counted(campaign.listing_count, campaign.unit)}."
        )
    if annotators_per_listing is not None and annotators_per_listing < campaign.annotators_per_listing:
        raise Refusal(
            f"Annotators per {campaign.quota_word} can only rise, from {campaign.annotators_per_listing}."
        )
    takes_added = bool(campaign.first_listings and (sample_size or 0) > campaign.listing_count)
    takes_added &= not campaign.assisted_by  # its sample stays within the pool that the metrics scored
    if takes_added:
        after.sample_size = sample_size
        after.set_sizes = [*campaign.set_sizes, campaign.listing_set.listing_count]
    elif campaign.sample_size and sample_size and sample_size > campaign.listing_count:
        after.sample_size = max(sample_size, campaign.sample_size)
    after.annotators_per_listing = annotators_per_listing or campaign.annotators_per_listing
    after.extended_at = timezone.now()
    if new:
        sample = draw_sample(after, [run.pk for run in (*pinned, *new)])
        after.earlier_shares = [*campaign.earlier_shares, rules_of(campaign).differing_share]
    else:
        sample = current_sample(after)
    if sample.all_seen:
        raise Refusal(ALL_SEEN)
    if new or takes_added:
        after.seen_listings = sample.seen
        after.identical_listings = sample.identical
        after.differing_listings = sample.differing if sample.identical else 0
    if takes_added or campaign.uneven:
        # Earlier rounds never showed the added listings.
        after.uneven = len(sample.listings_in(sample.compared)) < sample.differing or after.round > 1
    size = size_for(campaign, sample)
    after.added_listings = max(0, size - campaign.planned_listings)
    growth = Growth(campaign, after, new, sample)
    if not growth.changes:
        is_whole = sample_size and sample_size > size
        whole = f"It already has every {campaign.unit} that it can judge. " if is_whole else ""
        raise Refusal(f"Nothing would be added. {whole}Raise a number, or add a system.")
    return growth


def grow(user: User | None, growth: Growth, *, wait: bool = True) -> None:
    """Unless `wait`, a job prepares all but the first listings of a large sample."""
    campaign, after, sample = growth.before, growth.after, growth.sample
    changes = listed(growth.changes)
    # With the first listings in the same transaction, no annotator finds the new round empty.
    with transaction.atomic():
        unchanged = Campaign.objects.filter(
            pk=campaign.pk,
            state__in=[Campaign.State.OPEN, Campaign.State.PAUSED],
            extended_at=campaign.extended_at,
            set_sizes=campaign.set_sizes,
            preparing=False,
        )
        values = {name: getattr(after, name) for name in CHANGED}
        if not unchanged.update(**values, preparing=True, revision=F("revision") + 1):
            raise Refusal(f"{campaign} was changed just now. Look at it again.")
        if after.set_sizes and not ListingSet.objects.filter(
            pk=campaign.listing_set_id, listing_count__gte=after.set_size
        ):
            raise Refusal(f"The added {campaign.unit}s were taken back just now. Look at the campaign again.")
        campaign.refresh_from_db()
        if growth.runs:
            CampaignRun.objects.bulk_create(
                CampaignRun(campaign=campaign, run=run, round=after.round) for run in growth.runs
            )
            compared = [task.pk for task in campaign.tasks.all() if _compares(task)]
            Task.objects.filter(pk__in=compared).update(round=after.round)
        steps = preparation.write_quotas(campaign, sample, lambda: preparation.lock_preparing(campaign))
        tally = next(steps)
        preparation.save_counts(campaign, sample, tally)
        record(user, campaign.project, "extended", f"campaign {campaign}, which now {changes}")
        if not wait and tally.total > scaled(campaign, preparation.IN_A_REQUEST):
            preparation.queue_preparation(campaign)
            return
    while not tally.complete:
        tally = next(steps)
    preparation.finish_preparing(campaign, sample, tally)


def _compares(task: Task) -> bool:
    return bool(protocol_of(task).screen_size)
