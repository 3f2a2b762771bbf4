"""Which of a set's listings a campaign judges."""

import random
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db.models import Count, F

from campaigns.models import Campaign, Candidate, Need
from campaigns.protocols.base import Protocol
from core.errors import Refusal
from listings.models import ListingSet
from translation.models import Output


@dataclass(frozen=True)
class Sample:
    """Listing ids, in the order they are handed out."""

    of_all: list[int]  # for questions about the listing itself
    compared: list[int]  # for questions about translations
    # How many of the set's listings `compared` could not take, and how many it could.
    identical: int
    differing: int

    def of(self, protocol: Protocol) -> list[int]:
        return self.compared if protocol.screen_size else self.of_all


def draw_sample(campaign: Campaign, run_ids: Collection[int] | None = None) -> Sample:
    """For these runs, or else the campaign's own."""
    ids, sizes = list(campaign.listings.values_list("id", flat=True)), campaign.set_sizes
    added = ids[sizes[0] :] if sizes else []
    # A longer list under the same seed would not be shuffled independently of the first.
    random.Random(f"{campaign.seed} {len(ids)}" if added else campaign.seed).shuffle(ids)
    if run_ids is None:
        run_ids = list(campaign.pins.values_list("run_id", flat=True))
    identical = set() if campaign.judge_identical else identical_listings(run_ids).intersection(ids)
    differing = [pk for pk in ids if pk not in identical]
    size = campaign.sample_size
    lacking = _lacking_outputs(added, run_ids)
    compared = [pk for pk in differing if pk not in lacking]
    return Sample(ids[:size], compared[:size], len(identical), len(differing))


def _lacking_outputs(listing_ids: list[int], run_ids: Collection[int]) -> set[int]:
    """Those of these listings that one of the runs was not given."""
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
    """The quotas of an opening that is under way are for another draw."""
    drafts = listing_set.campaigns.filter(state=Campaign.State.DRAFT)
    drafts.update(revision=F("revision") + 1)
    Need.objects.filter(task__campaign__in=drafts).delete()
    Candidate.objects.filter(campaign__in=drafts).delete()


def current_sample(campaign: Campaign) -> Sample:
    """Of a campaign that has opened. Listings with a quota keep their places, and the draw fills the rest."""
    drawn, tasks = draw_sample(campaign), list(campaign.tasks.all())

    def around_stored(ids: list[int], *, about_listing: bool) -> list[int]:
        alike = [task for task in tasks if task.criteria[0].about_listing == about_listing]
        needs = Need.objects.filter(task__in=alike, round=F("task__round"))
        stored = dict(needs.values_list("order", "listing"))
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
    needs = Need.objects.filter(task__in=tasks).order_by("order", "listing")
    return list(dict.fromkeys(needs.values_list("listing", flat=True)))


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
