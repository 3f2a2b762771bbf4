"""From a goal to a campaign's tasks, size and stopping, and the work that they take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, inf
from operator import mul
from typing import Any

from analytics.planning.estimates import SizeEstimate, all_the_same, annotators_on_each, estimate
from analytics.planning.units import Material, material_in
from analytics.stats.sample_size.plan import WITH_OVERLAP
from campaigns.design.drafts import FEWEST_FOR_LOOKS, Tasks, settle_documents
from campaigns.design.goals import Goal
from campaigns.design.sample import ALL_SEEN, Sample, identical_listings, shuffled_set
from campaigns.design.stretches import scaled
from campaigns.design.workload import MEASURED, entries, outputs_on_a_screen, screens_for
from campaigns.models import Campaign
from campaigns.protocols import configure
from campaigns.protocols.base import Protocol
from core.errors import Refusal
from core.plans import OVERLAP_EVERY, SECONDS_PER_OUTPUT
from core.wording import counted
from listings.models import ListingSet
from translation.models import Run


@dataclass(frozen=True)
class GoalProposal:
    tasks: Tasks
    settings: dict[str, Any]  # of `create_campaign`
    protocols: Sequence[Protocol]
    annotators: int
    # With several languages: the most in one, and the fewest.
    size: int
    least_size: int
    unit: str
    # In all its tasks, if it does not stop early. With several languages: the most in one, and the fewest.
    judgments: int
    fewest_judgments: int
    hours: float
    # None unless it compares systems.
    estimate: SizeEstimate | None
    # The listings that are left out because all systems wrote the same. Not counted for whole documents.
    identical: int
    # One in so many goes to a second annotator, or 0.
    overlap_every: int

    @property
    def hours_each(self) -> float:
        return self.hours / self.annotators

    @property
    def is_short(self) -> bool:
        """Whether the set is smaller than the plan."""
        return bool(self.estimate and self.estimate.plan.listings < self.estimate.plan.needed_listings)

    @property
    def can_show(self) -> str:
        assert self.estimate
        plan, criterion = self.estimate.plan, self.estimate.criterion
        gap = plan.detectable_difference or inf
        if gap >= (0.5 if plan.ranked else criterion.span or inf):
            return "A first impression, but seldom a winner"
        if plan.ranked:
            return f"A system that wins {0.5 + gap:.0%} or more of decided comparisons"
        return f"A gap of {float(f'{gap:.2g}'):g} points or more in {criterion.label.lower()}"

    @property
    def cautions(self) -> Sequence[str]:
        """The plan's, with advice in place of a small set's low chance."""
        if not self.estimate:
            return ()
        plan = self.estimate.plan
        if not self.is_short:
            return plan.cautions
        winner = f"a system that wins {0.5 + plan.difference:.0%}"
        gap = winner if plan.ranked else f"a gap of {plan.difference:g}"
        team = next((one.annotators for one in plan.staffing if one.listings <= plan.listings), None)
        advice = f"To show {gap} takes {counted(plan.needed_listings, self.unit)}"
        advice += f", or {team} annotators" if team else ""
        return f"{advice}. You can start now, add more later, and extend the campaign.", *plan.cautions[1:]

    @property
    def stops_early(self) -> bool:
        return "stopping" in self.settings


def propose(
    goal: Goal,
    listing_set: ListingSet,
    runs: Sequence[Run],
    annotators: int,
    *,
    languages: Mapping[ListingSet, Sequence[Run]] | None = None,
) -> GoalProposal:
    """With `languages`, it is for those sets of a catalogue.

    It then has a fixed plan, whose size takes all outputs to differ, since that varies with the language.
    """
    shared = languages is not None
    tasks, run_ids = goal.tasks(listing_set, len(runs)), [run.pk for run in runs]
    protocols = [configure(name, options) for name, options in tasks.items()]
    settings = {**goal.settings, "judged_parts": goal.parts(listing_set)}
    campaign = _draft(listing_set, protocols, settings)
    campaign.judge_identical |= shared
    if annotators < (fewest := campaign.annotators_per_listing):
        raise Refusal(f"Each {campaign.quota_word} goes to {counted(fewest, 'annotator')}. Enter that many.")
    sample = shuffled_set(campaign, run_ids)
    # A study judges identical outputs too, but needs some that differ.
    is_study = goal.compares and campaign.judge_identical and not shared
    if is_study and sample.compared and identical_listings(run_ids) >= {*sample.listings_in(sample.compared)}:
        raise all_the_same(campaign)
    found = estimate(campaign, protocols[0], run_ids, annotators, sample) if goal.compares else None
    if found:
        settings |= _plan_settings(found, annotators, stops_early=goal.stops_early and not shared)
    material = found.material if found else _material(campaign, sample)
    each = min(annotators_on_each(campaign), annotators)
    # The languages' own samples leave out identical outputs, so they are drawn apart from the plan's.
    drawn = None if shared else sample
    drafts = [
        (_draft(own_set, protocols, settings), [run.pk for run in own_runs])
        for own_set, own_runs in (languages or {listing_set: runs}).items()
    ]
    loads = [_load(*draft, protocols, drawn) for draft in drafts]
    sizes = [size for size, _, _ in loads]
    if shared and found:
        # It can show only what its weakest language can, which may have few outputs that differ.
        small = (draft for draft, size in zip(drafts, sizes, strict=True) if 0 < size < found.plan.listings)
        own = [estimate(draft, protocols[0], own_ids, annotators) for draft, own_ids in small]
        found = min([found, *own], key=lambda one: one.plan.power)
    judgments = [ceil(round(each * screens, 6)) for _, screens, _ in loads]
    read = each * max(outputs for _, _, outputs in loads) * (material.length if material else 1)
    work = max(judgments), min(judgments), read * SECONDS_PER_OUTPUT / 3600
    scope = max(sizes), min(sizes), campaign.unit
    identical = 0 if shared or material else sample.identical
    overlap_every = OVERLAP_EVERY if each == WITH_OVERLAP else 0
    return GoalProposal(
        tasks, settings, protocols, annotators, *scope, *work, found, identical, overlap_every
    )


def _draft(listing_set: ListingSet, protocols: Sequence[Protocol], settings: dict[str, Any]) -> Campaign:
    """It is not saved."""
    parts = [part for part in settings["judged_parts"] if part in listing_set.parts]
    # With a fixed seed, the same choices give the same figures.
    own = settings | {"judged_parts": parts, "seed": 0}
    campaign = Campaign(listing_set=listing_set, whole_documents=listing_set.document_count > 0, **own)
    settle_documents(campaign, protocols)
    return campaign


def _load(
    campaign: Campaign, run_ids: Sequence[int], protocols: Sequence[Protocol], drawn: Sample | None
) -> tuple[int, float, float]:
    """The sample's size, its screens, each counted once, and the outputs that they show."""
    sample = drawn or shuffled_set(campaign, run_ids)
    ids = sample.compared[: scaled(campaign, MEASURED)]
    chunks = entries(campaign, ids, run_ids, sample.stretches, protocols=protocols)
    measured = [entry for chunk in chunks for entry in chunk]
    available = sample.size_of(sample.compared)
    size = min(campaign.sample_size or available, available)
    scale = size / max(1, sample.size_of(ids))
    tasks = [(protocol, entry) for protocol in protocols for entry in measured]
    screens = [screens_for(campaign, protocol, entry) or 0 for protocol, entry in tasks]
    shown = [outputs_on_a_screen(protocol, entry, len(run_ids)) for protocol, entry in tasks]
    return size, scale * sum(screens), scale * sum(map(mul, screens, shown))


def _plan_settings(found: SizeEstimate, annotators: int, *, stops_early: bool) -> dict[str, Any]:
    """Too small a set or team gets a fixed plan, since only that can be extended later."""
    plan = found.plan
    if found.size <= plan.listings:
        return {}
    if stops_early and annotators >= plan.annotators and found.fixed_quotas >= FEWEST_FOR_LOOKS:
        stopping = Campaign.Stopping.SEQUENTIAL
        return {"sample_size": plan.looks[-1], "difference": plan.difference, "stopping": stopping}
    return {"sample_size": plan.listings}


def _material(campaign: Campaign, sample: Sample) -> Material | None:
    """`SizeEstimate.material`, for a goal that compares no systems and so has no plan."""
    if not sample.compared:
        raise Refusal(ALL_SEEN)
    return material_in(campaign, sample, wholes=False) if campaign.whole_documents else None
