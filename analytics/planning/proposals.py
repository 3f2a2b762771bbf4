"""From a goal to a campaign's tasks, size and stopping, and the work that they take."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf
from typing import Any

from analytics.planning.estimates import SizeEstimate, annotators_on_each, estimate
from analytics.planning.units import Material, material_of
from analytics.stats.sample_size.plan import SECONDS_PER_OUTPUT
from campaigns.design.drafts import FEWEST_FOR_LOOKS, Tasks, settle_documents
from campaigns.design.goals import Goal
from campaigns.design.sample import ALL_SEEN, shuffled_set
from campaigns.models import Campaign
from campaigns.protocols import configure
from campaigns.protocols.base import Protocol
from core.errors import Refusal
from core.wording import counted
from listings.models import ListingSet
from translation.models import Run


@dataclass(frozen=True)
class GoalProposal:
    tasks: Tasks
    settings: dict[str, Any]  # of `create_campaign`
    protocols: Sequence[Protocol]
    annotators: int
    size: int
    unit: str
    # Of all its tasks, at most: identical outputs are judged once, and it may stop early.
    judgments: int
    hours: float
    # None unless it compares systems.
    estimate: SizeEstimate | None

    @property
    def time_each(self) -> str:
        hours = self.hours / self.annotators
        minutes = max(1, round(60 * hours))
        return f"{minutes} min" if minutes < 60 else f"{hours:,.1f} h"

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
        gap = f"a winner at {0.5 + plan.difference:.0%}" if plan.ranked else f"a gap of {plan.difference:g}"
        team = next((one.annotators for one in plan.staffing if one.listings <= plan.listings), None)
        advice = f"To show {gap} takes {counted(plan.needed_listings, self.unit)}"
        advice += f", or {team} annotators" if team else ""
        return f"{advice}. You can start now, add more later, and extend the campaign.", *plan.cautions[1:]

    @property
    def stops_early(self) -> bool:
        return "stopping" in self.settings


def propose(
    goal: Goal, listing_set: ListingSet, runs: Sequence[Run], annotators: int, *, shared: bool = False
) -> GoalProposal:
    """A `shared` one is for all of a catalogue's languages.

    It has a fixed plan, and takes all outputs to differ, since how many do varies with the language.
    """
    tasks, run_ids = goal.tasks(listing_set, len(runs)), [run.pk for run in runs]
    protocols = [configure(name, options) for name, options in tasks.items()]
    settings = {**goal.settings, "judged_parts": goal.parts(listing_set)}
    campaign = Campaign(listing_set=listing_set, whole_documents=listing_set.document_count > 0, **settings)
    campaign.judge_identical |= shared
    settle_documents(campaign, protocols)
    if annotators < (fewest := campaign.annotators_per_listing):
        raise Refusal(f"Each {campaign.quota_word} goes to {counted(fewest, 'annotator')}. Enter that many.")
    found = estimate(campaign, protocols[0], run_ids, annotators) if goal.compares else None
    if found:
        settings |= _plan_settings(found, annotators, stops_early=goal.stops_early and not shared)
    available, material = (found.available, found.material) if found else _scope(campaign, run_ids)
    # For each unit: its answers, and their length in titles.
    answers, length = (material.answers / available, material.length) if material else (1, 1)
    size = min(settings.get("sample_size") or available, available)
    answers *= size * min(annotators_on_each(campaign), annotators)
    # A comparison is one judgment of several outputs. Otherwise each output is judged by itself.
    judgments = sum(1 if one.screen_size > 1 else len(runs) for one in protocols)
    read = sum(min(one.screen_size, len(runs)) if one.screen_size > 1 else len(runs) for one in protocols)
    hours = answers * read * length * SECONDS_PER_OUTPUT / 3600
    work = ceil(round(answers * judgments, 6)), hours
    return GoalProposal(tasks, settings, protocols, annotators, size, campaign.unit, *work, found)


def _plan_settings(found: SizeEstimate, annotators: int, *, stops_early: bool) -> dict[str, Any]:
    """Too small a set or team gets a fixed plan, since only that can be extended later."""
    plan = found.plan
    if found.size <= plan.listings:
        return {}
    if stops_early and annotators >= plan.annotators and found.fixed_quotas >= FEWEST_FOR_LOOKS:
        stopping = Campaign.Stopping.SEQUENTIAL
        return {"sample_size": plan.looks[-1], "difference": plan.difference, "stopping": stopping}
    return {"sample_size": plan.listings}


def _scope(campaign: Campaign, run_ids: Sequence[int]) -> tuple[int, Material | None]:
    """`SizeEstimate.available` and `.material`, for a goal that compares no systems and so has no plan."""
    material = material_of(campaign, run_ids, wholes=False) if campaign.whole_documents else None
    if not (available := material.units if material else len(shuffled_set(campaign, run_ids).compared)):
        raise Refusal(ALL_SEEN)
    return available, material
