"""Stopping when the answer is known: five planned looks, each a pure function of what came before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from analytics.stats.analysis import count
from analytics.stats.boundaries import OBrienFleming
from analytics.stats.compare import NO_VARIATION, Contrast, compare_preference, compare_scores, sign_test
from analytics.stats.decisions import ALPHA
from analytics.stats.planning import Plan
from analytics.stats.rankings import comparisons
from analytics.stats.rows import Rows, code
from core.criteria import Criterion
from core.errors import Refusal
from core.plans import LOOKS

# "dropped": only the winner is sought, and one of the two has been beaten by a third.
State = Literal["open", "different", "within", "inconclusive", "dropped"]


@dataclass(frozen=True)
class SequentialPlan:
    """What is fixed before a campaign opens."""

    criterion: Criterion
    systems: tuple[str, ...]
    difference: float
    looks: tuple[int, ...]  # judged listings at which each look falls due
    fixed_listings: int
    winner_only: bool = False
    version: int = 1

    @classmethod
    def of(
        cls, plan: Plan, criterion: Criterion, systems: Sequence[str], *, winner_only: bool = False
    ) -> Self:
        if len(systems) != plan.systems or len(set(systems)) != plan.systems:
            raise Refusal(f"The plan is for {plan.systems} different systems. Plan again for those chosen.")
        if plan.ranked != (criterion.kind == "rank") or criterion.about_listing:
            raise Refusal(
                f"The plan does not fit the kind of question that “{criterion.label}” asks. Plan again."
            )
        if plan.looks[0] < 2:
            raise Refusal("The set has too few listings for five looks. Add listings, or use a fixed plan.")
        return cls(criterion, tuple(systems), plan.difference, plan.looks, plan.listings, winner_only)

    def describe(self) -> str:
        """For a report's methods paragraph."""
        ranked = self.criterion.kind == "rank"
        margin = (
            f"{100 * self.difference:.3g} percentage points of an even split"
            if ranked
            else f"{self.difference:g}"
        )
        dropping = "once another had beaten it, or " if self.winner_only else ""
        *early, last = self.looks
        return (
            f"The campaign followed a sequential plan with looks after {', '.join(map(str, early))} and "
            f"{last} listings, in place of a fixed {self.fixed_listings}. At each look a pair of systems was "
            f"found different (O'Brien-Fleming boundaries, two-sided {ALPHA:.0%} over all pairs by Holm's "
            f"method), or within {margin} ({ALPHA:.0%} per pair), or stayed open. Verdicts were final, and a "
            f"system was no longer shown {dropping}once all its pairs had one. Gaps estimated at an early "
            "stop run about 10% too large."
        )


@dataclass(frozen=True)
class PairState:
    """A pair's state, with the figures of the look that last tested it. `a` comes first in the alphabet.

    `difference` is `a` minus `b` in scale points, or for rankings `a`'s share of decided comparisons minus
    0.5. Its interval is the one that had to lie inside the margin, so it is wide at early looks.
    """

    a: str
    b: str
    state: State = "open"
    look: int = 0
    better: str | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    threshold: float | None = None  # what p had to be below
    few_annotators: bool = False  # the verdict holds for these annotators only
    reason: str | None = None


@dataclass(frozen=True)
class Look:
    number: int
    listings: int
    judgments: int
    annotators: int
    pairs: tuple[PairState, ...]
    showing: tuple[str, ...]  # the systems still to show
    unbeaten: tuple[str, ...]
    close: bool
    version: int = 1

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`, also after a trip through JSON."""
        nested = {"showing": tuple(stored["showing"]), "unbeaten": tuple(stored["unbeaten"])}
        return cls(**{**stored, **nested, "pairs": tuple(PairState(**pair) for pair in stored["pairs"])})


@dataclass(frozen=True)
class Saving:
    judgments: int
    fixed_judgments: int
    share: float  # negative when the campaign ran past the fixed plan


def next_look(plan: SequentialPlan, earlier: Sequence[Look]) -> int | None:
    """The number of judged listings at which the next look falls due, or None after the last."""
    return None if earlier and earlier[-1].close else plan.looks[len(earlier)]


def take_look(plan: SequentialPlan, earlier: Sequence[Look], observations: pd.DataFrame) -> Look:
    """The next look, from all observations so far, retired systems' included. Earlier verdicts stand."""
    return look_at(plan, earlier, code(observations, plan.criterion, systems=plan.systems), OBrienFleming())


def look_at(plan: SequentialPlan, earlier: Sequence[Look], coded: Rows, boundaries: OBrienFleming) -> Look:
    """The same, from observations that are coded already."""
    if next_look(plan, earlier) is None:
        raise Refusal("The plan has had its last look, and looks are never taken again.")
    number, ranked = len(earlier) + 1, plan.criterion.kind == "rank"
    rows = coded.counted
    if strangers := set(rows.systems) - set(plan.systems):
        raise Refusal(f"The plan does not include {', '.join(sorted(strangers))}. Its systems cannot change.")
    counts, _ = count(rows)
    before = earlier[-1].pairs if earlier else [PairState(a, b) for a, b in combinations(rows.systems, 2)]
    contrasts = _preferences(rows) if ranked else _differences(rows)
    level = boundaries.within(number, ALPHA)
    pairs = [
        _measured(pair, contrast, number, level) if pair.state == "open" else pair
        for pair, contrast in zip(before, contrasts, strict=True)
    ]
    pairs = _find_differences(pairs, number, boundaries, a_wins_if_positive=ranked or rows.sign > 0)
    beaten = {pair.b if pair.better == pair.a else pair.a for pair in pairs if pair.better}
    pairs = [_settle(pair, plan, beaten, last=number == LOOKS) for pair in pairs]
    needed = {system for pair in pairs if pair.state == "open" for system in (pair.a, pair.b)}
    return Look(
        number=number,
        listings=counts.listings,
        judgments=counts.judgments,
        annotators=counts.annotators,
        pairs=tuple(pairs),
        showing=tuple(system for system in plan.systems if system in needed),
        unbeaten=tuple(system for system in plan.systems if system not in beaten),
        close=not needed,
    )


def saving(plan: SequentialPlan, looks: Sequence[Look]) -> Saving | None:
    """Judgments so far against the fixed plan of the same design, costed at the first look's rate.

    Every system was shown until then, so merged outputs and second annotators count on both sides.
    """
    if not looks or not looks[0].listings:
        return None
    fixed = round(plan.fixed_listings * looks[0].judgments / looks[0].listings)
    return Saving(looks[-1].judgments, fixed, 1 - looks[-1].judgments / fixed)


def _differences(rows: Rows) -> list[Contrast]:
    system, listing = rows.system, rows.listing
    contrasts = compare_scores(rows.value, system, listing, rows.annotator, systems=len(rows.systems))
    for index, contrast in enumerate(contrasts):
        # The same gap on every listing has no variance to test it by, yet is as clear as a gap can be.
        if contrast.reason == NO_VARIATION and contrast.difference:
            shared = np.intersect1d(listing[system == contrast.a], listing[system == contrast.b])
            contrasts[index] = replace(contrast, p=sign_test(len(shared), 0))
    return contrasts


def _preferences(rows: Rows) -> list[Contrast]:
    compared, contrasts = comparisons(rows), []
    for a, b in combinations(range(len(rows.systems)), 2):
        chosen = (
            (rows.system[compared.first] == a) & (rows.system[compared.second] == b) & (compared.outcome != 0)
        )
        won, row = compared.outcome[chosen] > 0, compared.first[chosen]
        contrasts.append(compare_preference(won, rows.listing[row], rows.annotator[row], a=a, b=b))
    return contrasts


def _measured(pair: PairState, contrast: Contrast, look: int, level: float) -> PairState:
    low, high = contrast.interval(level) or (None, None)
    return replace(
        pair,
        look=look,
        difference=contrast.difference,
        low=low,
        high=high,
        p=contrast.p,
        few_annotators=contrast.few_annotators,
        reason=contrast.reason,
    )


def _find_differences(
    pairs: list[PairState], look: int, boundaries: OBrienFleming, a_wins_if_positive: bool
) -> list[PairState]:
    """Holm's steps: each pair found different, now or earlier, hands its share of alpha to the rest."""
    pairs = list(pairs)
    tested = [index for index, pair in enumerate(pairs) if pair.state == "open"]
    for index in sorted(tested, key=lambda index: (pairs[index].p is None, pairs[index].p)):
        remaining = sum(pair.state != "different" for pair in pairs)
        pair = pairs[index] = replace(pairs[index], threshold=boundaries.different(look, ALPHA / remaining))
        if pair.p is not None and pair.threshold and pair.difference and pair.p < pair.threshold:
            better = pair.a if (pair.difference > 0) == a_wins_if_positive else pair.b
            pairs[index] = replace(pair, state="different", better=better)
    return pairs


def _settle(pair: PairState, plan: SequentialPlan, beaten: set[str], last: bool) -> PairState:
    if pair.state != "open":
        return pair
    if pair.low is not None and pair.high is not None and max(-pair.low, pair.high) < plan.difference:
        return replace(pair, state="within")
    if plan.winner_only and {pair.a, pair.b} & beaten:
        return replace(pair, state="dropped")
    return replace(pair, state="inconclusive") if last else pair
