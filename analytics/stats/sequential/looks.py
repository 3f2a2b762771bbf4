"""Stopping when the answer is known: the planned looks, each computed from the judgments that it saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from analytics.stats import rankings, scores
from analytics.stats.compare import Contrast
from analytics.stats.counts import count
from analytics.stats.decisions import ALPHA
from analytics.stats.pair_result import StoppingState
from analytics.stats.pairs import PairDecision, ahead, deciding, speaks_for_one, to_test
from analytics.stats.rows import Rows
from analytics.stats.sequential import boundaries
from analytics.stats.sequential.skew import allowing_for_skew
from analytics.stats.variance import NO_VARIATION, sign_test
from core.plans import LOOKS
from core.rules import Rules

NO_LOOK = "There is no verdict before the first interim look."
# Looks of version 1 were taken by release 1.0.0, which did not allow for the taste of a few annotators.
VERSION = 2


@dataclass(frozen=True)
class PairState:
    """A pair's state, with the figures of the look that last tested it. `a` comes first in the alphabet.

    `difference` is `a` minus `b` in scale points, or for rankings `a`'s share of decided comparisons minus
    0.5. Its interval is the one that had to lie inside the margin, so it is wide at early looks.
    """

    a: str
    b: str
    state: StoppingState
    look: int
    better: str | None
    difference: float | None
    low: float | None
    high: float | None
    p: float | None
    threshold: float | None  # what p had to be below


@dataclass(frozen=True)
class Look:
    """The record of a look, as the campaign acted on it."""

    number: int
    listings: int
    judgments: int
    annotators: int
    pairs: tuple[PairState, ...]
    showing: tuple[str, ...]  # the systems still to show
    close: bool
    version: int = VERSION


def replay(rows: Rows, rules: Rules) -> list[PairDecision]:
    """Where each pair stands after the looks taken so far."""
    assert rules.looks
    pairs = [Contrast.missing(a, b, NO_LOOK) for a, b in combinations(range(len(rows.systems)), 2)]
    decisions = [PairDecision(contrast, state="open") for contrast in to_test(pairs, rows, rules)]
    for number in range(1, rules.looks.taken + 1):
        if any(decision.state == "open" for decision in decisions):
            decisions = _look(decisions, number, rows.take(rows.look <= number), rules)
    return decisions


def latest_look(rows: Rows, rules: Rules) -> Look:
    assert rules.looks
    rows, number = rows.counted, rules.looks.taken
    decisions, (counts, _) = replay(rows, rules), count(rows.take(rows.look <= number))
    needed = {code for one in decisions if one.state == "open" for code in (one.contrast.a, one.contrast.b)}
    return Look(
        number=number,
        listings=counts.listings,
        judgments=counts.judgments,
        annotators=counts.annotators,
        pairs=tuple(_record(decision, rows, rules) for decision in decisions),
        showing=tuple(rows.systems[code] for code in sorted(needed)),
        close=not needed,
    )


def _look(before: Sequence[PairDecision], number: int, rows: Rows, rules: Rules) -> list[PairDecision]:
    """Pairs that are no longer open stay as they are."""
    assert rules.looks
    ranked = rows.criterion.kind == "rank"
    found = rankings.contrasts(rows) if ranked else map(allowing_for_skew, scores.contrasts(rows, rules.pool))
    contrasts = to_test(list(found), rows, rules)
    still_open = {index: contrasts[index] for index, one in enumerate(before) if one.state == "open"}
    undecided = sum(decision.state != "different" for decision in before)
    ps = {i: _p(c, deciding(c.uncertainty, rows, rules).p(c.difference)) for i, c in still_open.items()}
    these_ps = {i: _p(c, c.uncertainty.these.p(c.difference)) for i, c in still_open.items()}
    thresholds, these_thresholds = (_thresholds(each, number, undecided) for each in (ps, these_ps))
    decisions = list(before)
    for index, contrast in still_open.items():
        passed = ps[index] < thresholds[index]
        decision = PairDecision(
            contrast,
            level=thresholds[index],
            passed=passed,
            passed_for_these=these_ps[index] < these_thresholds[index],
            state="open",
            look=number,
            threshold=thresholds[index],
        )
        level = boundaries.within(number, ALPHA)
        ends = deciding(contrast.uncertainty, rows, rules).interval(contrast.difference, level)
        # At an early look one annotator may have done nearly all the work. The pair then stays open.
        if not speaks_for_one(contrast, rows, rules):
            if passed:
                decision = replace(decision, state="different")
            elif ends and max(-ends[0], ends[1]) < rules.looks.margin:
                decision = replace(decision, state="within", level=level)
        decisions[index] = decision
    different = [one.contrast for one in decisions if one.state == "different"]
    beaten = {one.b if ahead(one, rows) == one.a else one.a for one in different}
    for index, one in enumerate(decisions):
        if one.state == "open" and rules.looks.winner_only and {one.contrast.a, one.contrast.b} & beaten:
            decisions[index] = replace(one, state="dropped")
        elif one.state == "open" and number == LOOKS:
            decisions[index] = replace(one, state="inconclusive")
    return decisions


def _p(contrast: Contrast, p: float | None) -> float:
    # If everyone finds the same gap on every listing, a t test has no variance, so a sign test is used.
    if contrast.uncertainty.reason == NO_VARIATION and contrast.difference and not contrast.uncertainty.taste:
        return sign_test(contrast.wins, contrast.losses)
    return 1.0 if p is None else p


def _thresholds(ps: dict[int, float], look: int, undecided: int) -> dict[int, float]:
    """Holm's steps: each pair found different, now or earlier, hands its share of alpha to the rest."""
    thresholds = {}
    for index in sorted(ps, key=ps.__getitem__):
        thresholds[index] = boundaries.different(look, ALPHA / undecided)
        if ps[index] < thresholds[index]:
            undecided -= 1
    return thresholds


def _record(decision: PairDecision, rows: Rows, rules: Rules) -> PairState:
    contrast = decision.contrast
    assert decision.state and decision.look
    test = deciding(contrast.uncertainty, rows, rules)
    low, high = test.interval(contrast.difference, boundaries.within(decision.look, ALPHA)) or (None, None)
    return PairState(
        a=rows.systems[contrast.a],
        b=rows.systems[contrast.b],
        state=decision.state,
        look=decision.look,
        better=rows.systems[ahead(contrast, rows)] if decision.state == "different" else None,
        difference=contrast.difference,
        low=low,
        high=high,
        p=None if contrast.difference is None else _p(contrast, test.p(contrast.difference)),
        threshold=decision.threshold,
    )
