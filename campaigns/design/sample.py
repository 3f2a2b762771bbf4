"""Which of a set's listings a campaign judges."""

import random
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from django.db.models import Count, F

from campaigns.access import pinned_runs
from campaigns.models import Campaign, Candidate, Quota
from campaigns.protocols.base import Protocol
from core.errors import Refusal
from listings.models import ListingSet
from training.provenance import seen_by, seen_sentence
from translation.models import Output

ALL_SEEN = (
    "Every listing occurs in the training data of one of these systems, so none can compare them fairly. "
    "Choose another set or other systems."
)


@dataclass(frozen=True)
class Sample:
    """Listing ids, in the order they are handed out."""

    of_all: list[int]  # for questions about the listing itself
    compared: list[int]  # for questions about translations
    # How many of the set's listings `compared` could not take, for either reason, and how many it could.
    seen: int
    identical: int
    differing: int

    @property
    def all_seen(self) -> bool:
        return bool(self.seen) and not self.identical and not self.differing

    def of(self, protocol: Protocol) -> list[int]:
        return self.compared if protocol.screen_size else self.of_all


def draw_sample(campaign: Campaign, run_ids: Collection[int] | None = None) -> Sample:
    """For these runs, or else the campaign's own."""
    ids, sizes = list(campaign.listings.values_list("id", flat=True)), campaign.set_sizes
    added = ids[sizes[0] :] if sizes else []
    # A longer list under the same seed would not be shuffled independently of the first.
    random.Random(f"{campaign.seed} {len(ids)}" if added else campaign.seed).shuffle(ids)
    if run_ids is None:
        run_ids = list(campaign.campaign_runs.values_list("run_id", flat=True))
    seen, identical = left_out(campaign, run_ids, ids)
    differing = [pk for pk in ids if pk not in seen and pk not in identical]
    size = campaign.sample_size
    lacking = _lacking_outputs(added, run_ids)
    compared = [pk for pk in differing if pk not in lacking]
    return Sample(ids[:size], compared[:size], len(seen), len(identical), len(differing))


def left_out(campaign: Campaign, run_ids: Collection[int], ids: Iterable[int]) -> tuple[set[int], set[int]]:
    """Of these listings, those that a system had seen in training, and others where all wrote the same."""
    listings = set(ids)
    seen = set() if campaign.judge_seen else seen_by(run_ids).listing_ids & listings
    return seen, set() if campaign.judge_identical else identical_listings(run_ids) & (listings - seen)


def seen_note(campaign: Campaign) -> str:
    """What became of the listings that its systems had seen in training. Empty if there are none."""
    runs = {run.pk: run for run in pinned_runs(campaign)}
    if not (seen := seen_by(runs)).by_run:
        return ""
    is_judged = campaign.judge_seen or campaign.imported
    is_sample = campaign.judge_seen and campaign.sample_size
    ids = sampled_listings(campaign) if is_sample else list(campaign.listings.values_list("id", flat=True))
    if not (seen := seen.within(ids)).by_run:
        return ""
    names = [runs[run_id].name for run_id in seen.by_run]
    found = seen_sentence(names, len(seen.listing_ids), len(ids), untraced=seen.untraced)
    if is_judged:
        return f"{found} Such listings flatter a system, and this campaign does not leave them out."
    return f"{found} Such listings flatter a system, so no system is judged on them."


def _lacking_outputs(listing_ids: list[int], run_ids: Collection[int]) -> set[int]:
    """The listings for which one of the runs has no output."""
    if not listing_ids or not run_ids:
        return set()
    outputs = Output.objects.filter(run__in=run_ids, listing__gte=min(listing_ids)).values("listing")
    complete = outputs.annotate(count=Count("*")).filter(count=len(run_ids))
    return set(listing_ids).difference(complete.values_list("listing", flat=True))


def hold_samples(listing_set: ListingSet) -> None:
    """Call in the transaction that adds listings to the set, before it does. Only drafts draw on them."""
    _stop_openings(listing_set)
    begun = listing_set.campaigns.exclude(state=Campaign.State.DRAFT)
    begun.filter(set_sizes__0__isnull=True).update(set_sizes=[listing_set.listing_count])


def release_samples(listing_set: ListingSet, size: int) -> None:
    """Call in the transaction that cuts the set back to this size, before it does."""
    _stop_openings(listing_set)
    for campaign in listing_set.campaigns.exclude(state=Campaign.State.DRAFT).select_for_update():
        if campaign.set_size > size:
            raise Refusal(f"The added listings cannot be taken back: the campaign {campaign} draws on them.")
        if campaign.set_sizes == [size]:
            Campaign.objects.filter(pk=campaign.pk).update(set_sizes=[])


def _stop_openings(listing_set: ListingSet) -> None:
    """A draft that is being opened drew its sample from the old set, so its quotas must go."""
    drafts = listing_set.campaigns.filter(state=Campaign.State.DRAFT)
    drafts.update(revision=F("revision") + 1)
    Quota.objects.filter(task__campaign__in=drafts).delete()
    Candidate.objects.filter(campaign__in=drafts).delete()


def current_sample(campaign: Campaign) -> Sample:
    """Of a campaign that has opened. Listings with a quota keep their order, and the draw fills the rest."""
    drawn, tasks = draw_sample(campaign), list(campaign.tasks.all())

    def around_stored(ids: list[int], *, about_listing: bool) -> list[int]:
        alike = [task for task in tasks if task.criteria[0].about_listing == about_listing]
        quotas = Quota.objects.filter(task__in=alike, round=F("task__round"))
        stored = dict(quotas.values_list("order", "listing"))
        kept = set(stored.values())
        rest = (pk for pk in ids if pk not in kept)
        return [stored.get(order) or next(rest) for order in range(len(ids))]

    return replace(
        drawn,
        of_all=around_stored(drawn.of_all, about_listing=True),
        compared=around_stored(drawn.compared, about_listing=False),
    )


def sampled_listings(campaign: Campaign) -> list[int]:
    """The ids of those whose translations are judged. Once a campaign has opened, its quotas say which."""
    if campaign.state == Campaign.State.DRAFT:
        return draw_sample(campaign).compared
    tasks = [task for task in campaign.tasks.all() if not task.criteria[0].about_listing]
    quotas = Quota.objects.filter(task__in=tasks).order_by("order", "listing")
    return list(dict.fromkeys(quotas.values_list("listing", flat=True)))


def identical_listings(run_ids: Collection[int]) -> set[int]:
    """The ids of the listings for which two or more runs all wrote the same."""
    if len(run_ids) < 2:
        return set()
    first, *others = (
        Output.objects.filter(run=pk).order_by().values_list("listing", "text") for pk in run_ids
    )
    shared = {pk: as_shown(text) for pk, text in first.iterator()}
    for outputs in others:
        shared = {
            pk: shared[pk] for pk, text in outputs.iterator() if pk in shared and shared[pk] == as_shown(text)
        }
    return set(shared)


def as_shown(text: str) -> str:
    """Outputs that would look the same are the same; and stray spaces must not give a system away."""
    return re.sub(r"[ \t]+", " ", unicodedata.normalize("NFC", text)).strip()
