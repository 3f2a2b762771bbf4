"""Which of a set's listings a campaign judges."""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import groupby
from typing import Self

from django.db.models import Count, F

from campaigns.access import pinned_run_ids, pinned_runs, require_sample
from campaigns.design.candidates import as_compared
from campaigns.design.drafts import protocol_of
from campaigns.design.stretches import Stretch, documents_of
from campaigns.models import Campaign, Candidate, Quota
from campaigns.protocols.base import Protocol
from core.errors import Refusal
from listings.models import ListingSet
from training.provenance import seen_by, seen_sentence
from translation.models import Output

ALL_SEEN = (
    "Every source is in the training data of one of these systems, so they cannot be compared fairly. "
    "Choose another set or other systems."
)


@dataclass(frozen=True)
class Sample:
    """Listing ids, in the order they are handed out. A stretch goes by the first of its own listings."""

    of_all: list[int]  # for questions about the listing itself
    compared: list[int]  # for questions about translations
    # How many of the set's listings `compared` could not take, for either reason, and how many it could.
    seen: int
    identical: int
    differing: int
    # For whole documents: each stretch, the document that it is of, and whether its sample counts products.
    stretches: Mapping[int, Stretch] = field(default_factory=dict)
    documents: Mapping[int, int] = field(default_factory=dict)
    counts_products: bool = False

    @property
    def all_seen(self) -> bool:
        return bool(self.seen) and not self.identical and not self.differing

    def of(self, protocol: Protocol) -> list[int]:
        return self.compared if protocol.screen_size else self.of_all

    def listings_in(self, ids: Iterable[int]) -> list[int]:
        """Those whose translations are judged."""
        return [one for pk in ids for one in self.stretches[pk].asked] if self.stretches else list(ids)

    def size_of(self, ids: Sequence[int]) -> int:
        """As `sample_size` counts."""
        return len(ids) if self.counts_products else len(self.listings_in(ids))

    def cut_to(self, size: int | None) -> Self:
        return replace(self, of_all=self._first(self.of_all, size), compared=self._first(self.compared, size))

    def _first(self, ids: list[int], size: int | None) -> list[int]:
        if not (size and self.stretches):
            return ids[:size]
        taken: list[int] = []
        count = 0
        for _, grouped in groupby(ids, self.documents.get):
            # A document is taken whole, unless it is longer than the whole sample.
            is_too_long = self.size_of(document := list(grouped)) > size
            for pk in document:
                if count >= size and (is_too_long or pk == document[0]):
                    return taken
                taken.append(pk)
                count += self.size_of([pk])
        return taken


def draw_sample(campaign: Campaign, run_ids: Collection[int] | None = None) -> Sample:
    """For these runs, or else the campaign's own."""
    return shuffled_set(campaign, run_ids).cut_to(campaign.sample_size)


def shuffled_set(campaign: Campaign, run_ids: Collection[int] | None = None) -> Sample:
    """The sample that takes all it can. The campaign need not be saved, if the runs are given."""
    require_sample(campaign, "sample")
    ids, sizes = list(campaign.listings.values_list("id", flat=True)), campaign.set_sizes
    if run_ids is None:
        run_ids = pinned_run_ids(campaign)
    added = ids[sizes[0] :] if sizes else []
    # A longer list under the same seed would not be shuffled independently of the first.
    seed = f"{campaign.seed} {len(ids)}" if added else campaign.seed
    seen = set() if campaign.judge_seen else seen_by(run_ids).listing_ids & set(ids)
    # Where whole products are compared, identical ones stay in the sample and tie unseen. Left out, the
    # result would be scaled by the share of listings that differ, which is not that of the products.
    keeps_identical = campaign.judge_identical or campaign.compare_wholes
    identical = set() if keeps_identical else identical_listings(run_ids) & (set(ids) - seen)
    lacking = _lacking_outputs(added, run_ids)
    if campaign.whole_documents:
        return _shuffled_documents(campaign, seed, seen, identical, lacking)
    random.Random(seed).shuffle(ids)
    differing = [pk for pk in ids if pk not in seen and pk not in identical]
    compared = [pk for pk in differing if pk not in lacking]
    return Sample(ids, compared, len(seen), len(identical), len(differing))


def _shuffled_documents(
    campaign: Campaign, seed: int | str, seen: set[int], identical: set[int], lacking: set[int]
) -> Sample:
    """Seen listings stay as context. Identical ones are judged, unless all of their document is."""
    # By name, so that a catalogue's languages draw the same products even if one lacks some.
    named = sorted(
        documents_of(campaign).items(), key=lambda one: sha256(f"{seed} {one[0]}".encode()).digest()
    )
    stretches: dict[int, Stretch] = {}
    numbers: dict[int, int] = {}
    compared, counts = [], Counter[str]()
    for number, (_, document) in enumerate(named):
        own = {stretch.asked[0]: stretch.without(seen) for stretch in document}
        asked = {pk for stretch in own.values() for pk in stretch.asked}
        stretches |= own
        numbers |= dict.fromkeys(own, number)
        counts["seen"] += sum(len(stretch.asked) for stretch in document) - len(asked)
        counts["identical" if asked <= identical else "differing"] += len(asked)
        if not asked <= identical and not asked <= lacking:
            compared += [pk for pk, stretch in own.items() if stretch.asked]
    left_out = counts["seen"], counts["identical"], counts["differing"]
    return Sample(list(stretches), compared, *left_out, stretches, numbers, bool(campaign.listing_set.parts))


def size_for(campaign: Campaign, sample: Sample) -> int:
    """The size of the largest of its tasks' samples."""
    return max(sample.size_of(sample.of(protocol_of(task))) for task in campaign.tasks.all())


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
    noun = campaign.listing_set.row_word
    found = seen_sentence(names, len(seen.listing_ids), len(ids), noun, untraced=seen.untraced)
    if is_judged:
        return f"{found} Such {noun}s flatter a system, and this campaign does not leave them out."
    return f"{found} Such {noun}s flatter a system, so no system is judged on them."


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


def allow_cutting_back(listing_set: ListingSet, size: int) -> None:
    """Call in the transaction that cuts the set back to this size, before it does."""
    _stop_openings(listing_set)
    for campaign in listing_set.campaigns.exclude(state=Campaign.State.DRAFT).select_for_update():
        if campaign.set_size > size:
            raise Refusal(
                f"The added {listing_set.unit}s cannot be taken back: the campaign {campaign} draws on them."
            )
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
    drawn, tasks = shuffled_set(campaign), list(campaign.tasks.all())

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
    ).cut_to(campaign.sample_size)


def sampled_listings(campaign: Campaign) -> list[int]:
    """The ids of those whose translations are judged. Once a campaign has opened, its quotas say which."""
    if campaign.state == Campaign.State.DRAFT:
        sample = draw_sample(campaign)
        return sample.listings_in(sample.compared)
    tasks = [task for task in campaign.tasks.all() if not task.criteria[0].about_listing]
    quotas = Quota.objects.filter(task__in=tasks).order_by("order", "listing")
    stored = quotas.values_list("listing", "stretch")
    return list(dict.fromkeys(pk for first, own in stored for pk in (own["asked"] if own else [first])))


def identical_listings(run_ids: Collection[int]) -> set[int]:
    """The ids of the listings for which two or more runs all wrote the same."""
    if len(run_ids) < 2:
        return set()
    first, *others = (
        Output.objects.filter(run=pk).order_by().values_list("listing", "text", "html") for pk in run_ids
    )
    shared = {pk: as_compared(text, html) for pk, text, html in first.iterator()}
    for outputs in others:
        shared = {
            pk: shared[pk]
            for pk, text, html in outputs.iterator()
            if pk in shared and shared[pk] == as_compared(text, html)
        }
    return set(shared)
