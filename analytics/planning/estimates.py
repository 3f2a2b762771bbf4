"""From a campaign's design, saved or not, to its plan."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from django.core.cache import cache
from django.db.models import Avg, Count

from analytics.planning.units import Material, material_in, settled_material
from analytics.stats.sample_size.plan import WITH_OVERLAP, Plan, looks_at, plan_campaign
from analytics.stats.sample_size.spread import FEWEST_DOCUMENTS, Spread, default_spread, measure_spread
from analytics.stats.variance import SEVERAL, effective_count
from campaigns.access import pinned_run_ids, require_sample
from campaigns.assignment.queries import team_by_arm
from campaigns.catalogues.languages import USUAL_TEAM
from campaigns.design.drafts import arms_of, deciding_task_of, protocol_of
from campaigns.design.sample import ALL_SEEN, Sample, shuffled_set
from campaigns.models import Campaign, Judgment
from campaigns.protocols.base import Protocol
from campaigns.records import COUNTED, criteria_in, labelled, marks_of, results_version, unit_of
from core.criteria import Criterion
from core.errors import Refusal
from core.plans import SECONDS_PER_OUTPUT

# The share of the judgments that a campaign needs if good metrics assist it.
ASSISTED_COST = 0.9
ASSISTED = (
    f"This counts on the metrics to save {1 - ASSISTED_COST:.0%}, as good ones do in a set much larger than "
    "the sample. If they save less, the verdict stays valid, but a difference is found a little less often."
)


@dataclass(frozen=True)
class SizeEstimate:
    plan: Plan
    # The arguments of `plan_campaign` that gave it.
    inputs: dict[str, Any]
    criterion: Criterion
    spread: Spread
    # Whether the difference is a default, because the lead stated none.
    assumed: bool
    # The sample size that the plan needs, the campaign's own, and the power of that if it is smaller.
    recommended: int
    size: int
    power_at_size: float | None
    # The quotas after which a sequential campaign of that size looks. Empty for a fixed plan.
    looks: tuple[int, ...]
    quota_word: str
    # The size of the fixed plan in quotas. For documents it is an estimate, since their lengths vary.
    fixed_quotas: int
    # How many units the campaign could judge, and for whole documents what they hold.
    available: int
    material: Material | None
    # The annotators that it counts on, if the campaign has none yet.
    assumed_team: int | None


def default_difference(criterion: Criterion) -> float:
    """A difference so large that a team of three annotators can show it."""
    return 0.15 if criterion.kind == "rank" else float(f"{(criterion.span or 10) / 10:.1g}")


def annotators_on_each(campaign: Campaign) -> float:
    """The mean number on a listing."""
    per_arm = max(campaign.annotators_per_listing, WITH_OVERLAP if campaign.overlap else 1)
    return per_arm * len(arms_of(campaign))


def estimate(
    campaign: Campaign,
    protocol: Protocol,
    run_ids: Collection[int],
    annotators: int,
    sample: Sample | None = None,
) -> SizeEstimate:
    """The plan for the protocol's first criterion. The campaign need not be saved.

    `sample` is a draft's `shuffled_set`, if the caller has it already.
    """
    criterion, systems, listings = protocol.criteria()[0], len(run_ids), campaign.set_size
    if criterion.about_listing or systems < 2:
        raise Refusal("A plan says how much work it takes to tell systems apart, so it needs two or more.")
    if not sample and campaign.state == Campaign.State.DRAFT:
        sample = shuffled_set(campaign, run_ids)
    material, shown = None, min(protocol.screen_size, systems)
    if campaign.whole_documents:
        wholes = campaign.compare_wholes and criterion.kind == "rank"
        criterion = replace(criterion, unit=unit_of(campaign, wholes=wholes))
        if sample:
            material = material_in(campaign, sample, wholes=wholes)
        else:
            material = settled_material(campaign, run_ids, wholes=wholes)
        seen, identical = material.seen, material.identical
        listings = seen + identical + material.listings
    elif sample:
        seen, identical = sample.seen, sample.identical
    else:
        seen, identical = campaign.seen_listings, campaign.identical_listings
    if not (listings := listings - seen):
        raise Refusal(ALL_SEEN)
    if not (available := listings - identical):
        raise all_the_same(campaign)
    if campaign.spread_from:
        spread, seconds = _learn(campaign.spread_from, criterion, differing_only=bool(identical))
    else:
        spread, seconds = default_spread(criterion), None
    if campaign.spread_from and campaign.spread_from.judged_parts != campaign.judged_parts:
        seconds = None  # the pace on titles says nothing of descriptions
    assumed_team = None if annotators else max(USUAL_TEAM, ceil(annotators_on_each(campaign)))
    inputs = {
        "systems": systems,
        "difference": default_difference(criterion) if campaign.difference is None else campaign.difference,
        "sd": spread.sd,
        "ranked": criterion.kind == "rank",
        "per_screen": protocol.screen_size if criterion.kind == "rank" else None,
        "annotators": annotators or assumed_team,
        "per_listing": annotators_on_each(campaign),
        "seconds": seconds,
        "available": available,
        "baseline": campaign.baseline_id is not None,
        "these_annotators": campaign.these_annotators,
        "differing": available / listings,
        "scale": criterion.span,
    }
    if material:
        inputs |= _for_documents(campaign, material, spread)
        inputs["seconds"] = seconds or round(SECONDS_PER_OUTPUT * shown * material.length)
        spread = replace(spread, source=" ".join([spread.source, *_likeness(material, spread, criterion)]))
    assisted = bool(campaign.assisted_by) and criterion.kind == "score"
    if assisted:
        inputs["variance"] = (inputs.get("variance") or 1) * ASSISTED_COST
    plan, available = plan_for(inputs), material.units if material else available
    plan = replace(plan, cautions=(*plan.cautions, *(() if material else _about_documents(campaign))))
    plan = replace(plan, cautions=(*plan.cautions, ASSISTED)) if assisted else plan
    size = min(campaign.sample_size or available, available)

    def quotas(units: int) -> int:
        return ceil(units * material.stretches / material.units) if material else units

    return SizeEstimate(
        plan,
        inputs,
        criterion,
        spread,
        assumed=campaign.difference is None,
        recommended=plan.listings if campaign.stopping == Campaign.Stopping.FIXED else plan.looks[-1],
        size=size,
        power_at_size=plan_for(inputs | {"available": size}).power if size < plan.listings else None,
        looks=() if campaign.stopping == Campaign.Stopping.FIXED else looks_at(quotas(size)),
        quota_word=campaign.quota_word,
        assumed_team=assumed_team,
        fixed_quotas=quotas(plan.listings),
        available=available,
        material=material,
    )


def _for_documents(campaign: Campaign, material: Material, spread: Spread) -> dict[str, Any]:
    return {
        "unit": campaign.unit if campaign.unit != "listing" else "segment",
        "available": material.units,
        "answers": material.answers / material.units,
        "variance": material.variance(1 if spread.correlation is None else spread.correlation),
        "least": ceil(FEWEST_DOCUMENTS * material.units / material.documents),
    }


def _likeness(material: Material, spread: Spread, criterion: Criterion) -> Iterator[str]:
    if material.together == 1:
        return
    whole = criterion.document_noun
    pieces = "pieces" if criterion.is_of_wholes else f"{criterion.noun}s"
    if spread.correlation is None:
        yield (
            f"A {whole}'s {pieces} are taken to tell no more than one of them, which is the worst case. "
            f"A pilot of {FEWEST_DOCUMENTS} {whole}s measures that, and usually makes the plan smaller."
        )
    else:
        yield f"Within a {whole}, the differences had a correlation of {spread.correlation:.2f}."


def _about_documents(campaign: Campaign) -> Iterator[str]:
    """Before any judgment, nothing says how alike the listings of one document are."""
    named = campaign.listings.exclude(document="").order_by().values("document")
    sizes = list(named.annotate(size=Count("id")).values_list("size", flat=True))
    sizes += [1] * (campaign.set_size - sum(sizes))
    if len(sizes) < campaign.set_size and effective_count(sizes) >= SEVERAL:
        yield (
            f"The {campaign.unit}s come from {len(sizes):,} documents, and a verdict must hold for other "
            f"documents too. This plan takes {campaign.unit}s to be independent, so the real chance is "
            f"lower: at worst, a document counts as one {campaign.unit}."
        )


def plan_for(inputs: dict[str, Any]) -> Plan:
    return plan_campaign(**{name: value for name, value in inputs.items() if value is not None})


def estimate_saved(campaign: Campaign) -> SizeEstimate:
    require_sample(campaign, "plan")
    if campaign.imported:
        raise Refusal("Imported judgments have no plan.")
    team = sum(size for _, size in team_by_arm(campaign.pk))
    annotators = max(team, campaign.crowd_size if campaign.crowd_secret else 0)
    return estimate(campaign, protocol_of(deciding_task_of(campaign)), pinned_run_ids(campaign), annotators)


def _learn(earlier: Campaign, criterion: Criterion, *, differing_only: bool) -> tuple[Spread, float | None]:
    """The spread in an earlier campaign, and the seconds that one of its screens took."""
    asked = [
        (task, other)
        for task in earlier.tasks.all()
        for other in criteria_in(task)
        if _alike(other, criterion)
    ]
    if not asked:
        raise Refusal(
            f"{earlier} did not ask for “{criterion.label}” on the same scale. Choose another campaign."
        )
    task, theirs = next((pair for pair in asked if pair[1].name == criterion.name), asked[0])
    revision, judgments = results_version(earlier)
    # Cached, since the campaign form asks again whenever one of its fields changes.
    key = f"spread-{task.pk}-{criteria_in(task).index(theirs)}-{earlier.seed}-{revision}-{judgments}"
    key += f"-{differing_only}"
    if (learnt := cache.get(key)) is None:
        marks = marks_of(earlier)
        marks["document"] = labelled(marks["listing"], dict(earlier.listings.values_list("id", "document")))
        seconds = Judgment.objects.filter(screen__task=task, seconds__range=(0.1, 300)).aggregate(
            mean=Avg("seconds")
        )["mean"]
        spread = measure_spread(marks[marks["status"] == COUNTED], theirs, differing_only=differing_only)
        learnt = spread, seconds and round(seconds, 1)
        cache.set(key, learnt)
    spread, seconds = learnt
    if criterion.unit and theirs.unit != criterion.unit:
        return replace(spread, correlation=None), None
    return spread, seconds


def _alike(one: Criterion, other: Criterion) -> bool:
    if one.kind == other.kind == "rank":
        return True
    same_scale = (one.minimum, one.maximum) == (other.minimum, other.maximum)
    return (
        one.kind == other.kind
        and not one.about_listing
        and (same_scale or (one.name == other.name and one.maximum is None))
    )


def all_the_same(campaign: Campaign) -> Refusal:
    return Refusal(f"These systems wrote the same for every {campaign.unit}, so nothing can tell them apart.")
