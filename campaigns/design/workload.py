"""What a campaign asks for: its listings in seeded order, their candidates, and the quotas of each task."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from campaigns.design.drafts import arms_of, protocol_of
from campaigns.design.sample import Sample, as_shown, draw_sample, seen_note
from campaigns.models import Campaign, Candidate, Quota, Task
from campaigns.protocols.base import Protocol
from core.plans import LOOKS, OVERLAP_EVERY
from listings.models import Listing
from listings.sets import CHUNK
from translation.models import Output

# The page of a draft measures this many listings, and scales up from them.
MEASURED = 2000


@dataclass(frozen=True)
class SampledListing:
    order: int
    listing: Listing
    candidates: list[Candidate]


@dataclass(frozen=True)
class TaskLoad:
    task: Task
    sampled: int
    # Those of the sample that have what the task shows.
    listings: int
    # Listings, counted once for each of their annotators.
    places: int
    screens: int


@dataclass(frozen=True)
class Workload:
    listings: int
    tasks: list[TaskLoad]
    # Listings on which two or more systems wrote the same.
    merged: int
    # The set's listings that are left out because all systems wrote the same.
    identical: int
    estimated: bool
    # It takes this many to fill every place, since nobody judges a listing twice.
    fewest_annotators: int
    arms: int
    seen_note: str

    @property
    def screens(self) -> int:
        return sum(load.screens for load in self.tasks)

    def screens_each(self, team: int) -> list[int]:
        """One figure, or two where an odd team makes one arm smaller. Nobody judges a listing twice."""
        sizes = {max(1, team // self.arms), max(1, math.ceil(team / self.arms))}
        shares = (
            sum(
                load.screens * min(1 / (self.arms * size), load.listings / load.places)
                for load in self.tasks
                if load.places
            )
            for size in sizes
        )
        return sorted(set(map(round, shares)))


def entries(
    campaign: Campaign, ids: Sequence[int], first: int = 0, run_ids: Sequence[int] | None = None
) -> Iterator[list[SampledListing]]:
    """The listings from `first` on, with their candidates, which are not saved, a chunk at a time."""
    if run_ids is None:
        run_ids = list(campaign.campaign_runs.values_list("run_id", flat=True))
    for start in range(first, len(ids), CHUNK):
        chunk = ids[start : start + CHUNK]
        listings = Listing.objects.in_bulk(chunk)
        writers: dict[int, dict[str, list[int]]] = {listing_id: {} for listing_id in chunk}
        outputs = Output.objects.filter(run__in=run_ids, listing__in=chunk).order_by("run_id")
        for listing_id, run_id, text in outputs.values_list("listing_id", "run_id", "text"):
            writers[listing_id].setdefault(as_shown(text), []).append(run_id)
        yield [
            SampledListing(
                order,
                listings[listing_id],
                [
                    Candidate(
                        campaign=campaign,
                        listing_id=listing_id,
                        round=campaign.round,
                        number=number,
                        text=text,
                        run_ids=runs,
                    )
                    for number, (text, runs) in enumerate(writers[listing_id].items())
                ],
            )
            for order, listing_id in enumerate(chunk, start)
        ]


def screens_for(protocol: Protocol, entry: SampledListing) -> int | None:
    """How many screens one annotator gets for a listing. None if the task passes it over; 0 for a tie."""
    if protocol.studies_pictures and not entry.listing.picture_id:
        return None
    if protocol.shows_reference and not entry.listing.references:
        return None
    if sum(len(candidate.run_ids) for candidate in entry.candidates) < min(2, protocol.screen_size):
        return None
    if protocol.screen_size == 1:
        return len(entry.candidates)
    return 0 if protocol.screen_size > 1 and len(entry.candidates) == 1 else 1


def quotas_for(campaign: Campaign, task: Task, entry: SampledListing, listing_count: int) -> list[Quota]:
    wave_size = math.ceil(listing_count / (1 if campaign.stopping == Campaign.Stopping.FIXED else LOOKS))
    wave, index = divmod(entry.order, wave_size)
    # Every third listing gets a second annotator until there are enough. They come early, because at the
    # end only one annotator may be left, who cannot judge a listing twice.
    doubled = index % 3 == 0 and index // 3 < wave_size / OVERLAP_EVERY
    places = max(campaign.annotators_per_listing, 2 if campaign.overlap and doubled else 1)
    return [
        Quota(
            task=task,
            listing=entry.listing,
            round=task.round,
            arm=arm,
            places=places,
            wave=wave,
            order=entry.order,
        )
        for arm in arms_of(campaign)
    ]


def workload_of(
    campaign: Campaign, sample: Sample | None = None, run_ids: Sequence[int] | None = None
) -> Workload:
    """By default of the campaign's own sample and runs."""
    sample, loads, merged = sample or draw_sample(campaign), [], 0
    protocols = {task: protocol_of(task) for task in campaign.tasks.all()}
    measured: dict[bool, list[SampledListing]] = {}
    for task, protocol in protocols.items():
        ids, compares = sample.of(protocol), bool(protocol.screen_size)
        if compares not in measured:
            chunks = entries(campaign, ids[:MEASURED], run_ids=run_ids)
            measured[compares] = [entry for chunk in chunks for entry in chunk]
        some = measured[compares]
        scale = len(ids) / max(1, len(some))
        asked = [
            (count, sum(quota.places for quota in quotas_for(campaign, task, entry, len(some))))
            for entry in some
            if (count := screens_for(protocol, entry)) is not None
        ]
        totals = len(asked), sum(quota for _, quota in asked), sum(count * quota for count, quota in asked)
        loads.append(TaskLoad(task, len(ids), *(round(total * scale) for total in totals)))
        if compares:
            merged = round(scale * sum(any(len(c.run_ids) > 1 for c in entry.candidates) for entry in some))
    listings = max(load.sampled for load in loads)
    fewest = campaign.annotators_per_listing * len(arms_of(campaign))
    arms, note = len(arms_of(campaign)), seen_note(campaign)
    return Workload(listings, loads, merged, sample.identical, listings > MEASURED, fewest, arms, note)
