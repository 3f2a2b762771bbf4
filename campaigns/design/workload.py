"""What a campaign asks for: its listings in seeded order, their candidates, and the quotas of each task."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from campaigns.access import pinned_run_ids
from campaigns.design.candidates import alone, candidates_in_context, candidates_of, outputs_of, versions_of
from campaigns.design.drafts import arms_of, protocol_of
from campaigns.design.sample import Sample, draw_sample, seen_note
from campaigns.design.stretches import ANSWER_LENGTH, Stretch, scaled
from campaigns.models import Campaign, Candidate, Quota, Task
from campaigns.protocols.base import Protocol
from core.plans import LOOKS, OVERLAP_EVERY, SECONDS_PER_OUTPUT
from listings.models import Listing
from listings.sets import CHUNK

# The page of a draft measures this many listings, and scales up from them.
MEASURED = 2000


@dataclass(frozen=True)
class SampledListing:
    order: int
    listing: Listing
    candidates: list[Candidate]
    # For whole documents, the stretch that `listing` begins, and its listings that may be asked about.
    stretch: Stretch | None = None
    parts: Sequence[Listing] = ()


@dataclass(frozen=True)
class TaskLoad:
    task: Task
    sampled: int
    # Those of the sample that have what the task shows.
    listings: int
    # Listings, counted once for each of their annotators.
    places: int
    screens: int
    outputs: int  # that those show


@dataclass(frozen=True)
class Workload:
    listings: int  # as `sample_size` counts
    documents: int
    tasks: list[TaskLoad]
    # Listings on which two or more systems wrote the same.
    merged: int
    all_same: int  # of those, the ones on which all did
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

    def hours_each(self, team: int) -> float:
        """For the busiest, or in all without a team. It takes texts to be as short as titles."""
        share = max(self.screens_each(team)) / max(1, self.screens) if team else 1
        return share * sum(load.outputs for load in self.tasks) * SECONDS_PER_OUTPUT / 3600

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
    campaign: Campaign,
    ids: Sequence[int],
    run_ids: Sequence[int] | None = None,
    stretches: Mapping[int, Stretch] | None = None,
    first: int = 0,
    protocols: Sequence[Protocol] = (),
) -> Iterator[list[SampledListing]]:
    """The listings or stretches from `first` on, a chunk at a time. Their candidates are not saved.

    A campaign that is not saved has no tasks, and needs `protocols`.
    """
    if run_ids is None:
        run_ids = pinned_run_ids(campaign)
    for start in range(first, len(ids), size := scaled(campaign, CHUNK)):
        chunk = ids[start : start + size]
        if stretches:
            protocols = protocols or [protocol_of(task) for task in campaign.tasks.all()]
            yield _stretch_entries(campaign, {pk: stretches[pk] for pk in chunk}, run_ids, start, protocols)
            continue
        listings, outputs = Listing.objects.in_bulk(chunk), outputs_of(run_ids, chunk)
        yield [
            SampledListing(order, listings[pk], candidates_of(campaign, pk, outputs))
            for order, pk in enumerate(chunk, start)
        ]


def _stretch_entries(
    campaign: Campaign,
    stretches: Mapping[int, Stretch],
    run_ids: Sequence[int],
    start: int,
    protocols: Sequence[Protocol],
) -> list[SampledListing]:
    shown = {pk for stretch in stretches.values() for pk in stretch.shown}
    listings, outputs = Listing.objects.in_bulk(shown), outputs_of(run_ids, shown)
    sizes = {protocol.screen_size for protocol in protocols}
    compares = max(sizes) > 1
    found = []
    for order, (first, stretch) in enumerate(stretches.items(), start):
        candidates = []
        if compares and not campaign.compare_wholes:
            candidates += [one for pk in stretch.asked for one in candidates_of(campaign, pk, outputs)]
        if 1 in sizes or (compares and campaign.compare_wholes):
            candidates += candidates_in_context(campaign, stretch, outputs)
        own = [listings[pk] for pk in stretch.asked]
        found.append(SampledListing(order, listings[first], candidates, stretch, own))
    return found


def asked_by(protocol: Protocol, entry: SampledListing) -> list[Listing]:
    """Those of a stretch's listings that have what the task shows."""
    if not protocol.screen_size:
        return [
            one for one in entry.parts or [entry.listing] if one.picture_id or not protocol.studies_pictures
        ]
    translated = {candidate.listing_id for candidate in entry.candidates}
    return [
        one
        for one in entry.parts
        if one.pk in translated and (one.references or not protocol.shows_reference)
    ]


def screens_for(campaign: Campaign, protocol: Protocol, entry: SampledListing) -> int | None:
    """How many screens one annotator gets for an entry. None if the task passes it over; 0 for a tie."""
    if not entry.stretch:
        lacks_picture = protocol.studies_pictures and not entry.listing.picture_id
        lacks_reference = protocol.shows_reference and not entry.listing.references
        return None if lacks_picture or lacks_reference else _screens(protocol, entry.candidates)
    asked = [listing.pk for listing in asked_by(protocol, entry)]
    if not protocol.screen_size:
        return len(asked[:1] if entry.listing.part else asked) or None
    if protocol.screen_size == 1:
        versions = versions_of(entry.candidates, asked, complete=False)
        return _screens(protocol, [one for version in versions for one in version.values()])
    if campaign.compare_wholes:
        return _screens(
            protocol, [own[asked[0]] for own in versions_of(entry.candidates, asked, complete=True)]
        )
    counts = [count for pk in asked if (count := _screens(protocol, alone(entry.candidates, pk))) is not None]
    return sum(counts) if counts else None


def outputs_on_a_screen(protocol: Protocol, entry: SampledListing, systems: int) -> int:
    return min(protocol.screen_size, systems, len(entry.candidates))


def _screens(protocol: Protocol, candidates: Sequence[Candidate]) -> int | None:
    if sum(len(candidate.run_ids) for candidate in candidates) < min(2, protocol.screen_size):
        return None
    if protocol.screen_size == 1:
        return len(candidates)
    return 0 if protocol.screen_size > 1 and len(candidates) == 1 else 1


def quotas_for(campaign: Campaign, task: Task, entry: SampledListing, listing_count: int) -> list[Quota]:
    wave_size = math.ceil(listing_count / (1 if campaign.stopping == Campaign.Stopping.FIXED else LOOKS))
    wave, index = divmod(entry.order, wave_size)
    # Every third listing gets a second annotator until there are enough. They come early, because at the
    # end only one annotator may be left, who cannot judge a listing twice.
    doubled = index % 3 == 0 and index // 3 < wave_size / OVERLAP_EVERY
    places = max(campaign.annotators_per_listing, 2 if campaign.overlap and doubled else 1)
    stretch, length = None, 1
    if entry.stretch:
        asked = asked_by(protocol_of(task), entry)
        stretch = asdict(replace(entry.stretch, asked=[listing.pk for listing in asked]))
        length = sum(len(listing.source) + ANSWER_LENGTH for listing in asked)
    return [
        Quota(
            task=task,
            listing=entry.listing,
            round=task.round,
            arm=arm,
            places=places,
            wave=wave,
            order=entry.order,
            stretch=stretch,
            length=length,
        )
        for arm in arms_of(campaign)
    ]


def workload_of(
    campaign: Campaign, sample: Sample | None = None, run_ids: Sequence[int] | None = None
) -> Workload:
    """By default of the campaign's own sample and runs."""
    sample, loads, merged, all_same = sample or draw_sample(campaign), [], 0, 0
    protocols = {task: protocol_of(task) for task in campaign.tasks.all()}
    measured: dict[bool, list[SampledListing]] = {}
    most, systems = scaled(campaign, MEASURED), len(pinned_run_ids(campaign) if run_ids is None else run_ids)
    for task, protocol in protocols.items():
        ids, compares = sample.of(protocol), bool(protocol.screen_size)
        if compares not in measured:
            chunks = entries(campaign, ids[:most], run_ids, sample.stretches)
            measured[compares] = [entry for chunk in chunks for entry in chunk]
        some = measured[compares]
        scale = len(ids) / max(1, len(some))
        asked = [
            (entry, count, sum(quota.places for quota in quotas_for(campaign, task, entry, len(some))))
            for entry in some
            if (count := screens_for(campaign, protocol, entry)) is not None
        ]
        screens = [(entry, count * quota) for entry, count, quota in asked]
        # A question about the listing itself takes as long as one output.
        outputs = sum(
            count * (outputs_on_a_screen(protocol, entry, systems) or 1) for entry, count in screens
        )
        totals = len(asked), sum(quota for *_, quota in asked), sum(count for _, count in screens), outputs
        loads.append(TaskLoad(task, len(ids), *(round(total * scale) for total in totals)))
        if compares:
            merging = [entry for entry in some if any(len(c.run_ids) > 1 for c in entry.candidates)]
            merged = round(scale * len(merging))
            all_same = round(scale * sum(len(entry.candidates) == 1 for entry in merging))
    largest = max((sample.of(protocol) for protocol in protocols.values()), key=len)
    listings, documents = sample.size_of(largest), len({sample.documents.get(pk, pk) for pk in largest})
    fewest = campaign.annotators_per_listing * len(arms_of(campaign))
    arms, note = len(arms_of(campaign)), seen_note(campaign)
    return Workload(
        listings,
        documents,
        loads,
        merged,
        all_same,
        sample.identical,
        len(largest) > most,
        fewest,
        arms,
        note,
    )
