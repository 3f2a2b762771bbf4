"""From contrasts to the table of pairs, under fixed-sample tests or the confidence sequence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from analytics.stats.compare import Contrast
from analytics.stats.decisions import ALPHA, clusters, holm, rank_range, sequence_level
from analytics.stats.effects import Codes
from analytics.stats.pair_result import PairResult, Settling, StoppingState
from analytics.stats.power import MOST_ANNOTATORS, PlannedTest
from analytics.stats.results import SystemResult
from analytics.stats.rows import Rows
from analytics.stats.variance import Significance, Uncertainty, sign_test
from core.rules import Rules

# With more systems than this, results lead with a leaderboard and not with a sentence for each pair.
MOST_SYSTEMS_SPELLED_OUT = 4


@dataclass(frozen=True)
class WinCounts:
    """(systems, systems) counts. `wins[a, b]` is how often a beat b, and `ties` is symmetric."""

    wins: Codes
    ties: Codes

    def added_to(self, contrasts: Sequence[Contrast]) -> list[Contrast]:
        wins, ties = self.wins.tolist(), self.ties.tolist()
        return [
            replace(c, wins=wins[c.a][c.b], ties=ties[c.a][c.b], losses=wins[c.b][c.a]) for c in contrasts
        ]


@dataclass(frozen=True)
class PairDecision:
    contrast: Contrast
    level: float = ALPHA  # of its intervals
    passed: bool = False  # the test that decides: the general one, unless these annotators are the audience
    passed_for_these: bool = False
    # Fixed-sample tests only.
    p_holm: float | None = None
    p_holm_for_these: float | None = None
    # Sequential plans only.
    state: StoppingState | None = None
    look: int | None = None
    threshold: float | None = None


def tally(first: Codes, second: Codes, outcome: Codes, systems: int) -> WinCounts:
    """`outcome` is 1 where the first system won, 0 for a tie and -1 where it lost."""
    cells = np.bincount((first * systems + second) * 3 + outcome + 1, minlength=3 * systems**2)
    lost, tied, won = cells.reshape(systems, systems, 3).transpose(2, 0, 1)
    return WinCounts(won + lost.T, tied + tied.T)


def for_these_annotators(rows: Rows, rules: Rules) -> bool:
    """Whether the verdict makes no claim about other annotators."""
    return rules.these_annotators or rows.unnamed


def deciding(uncertainty: Uncertainty, rows: Rows, rules: Rules) -> Significance:
    return uncertainty.these if for_these_annotators(rows, rules) else uncertainty.general


def speaks_for_one(contrast: Contrast, rows: Rows, rules: Rules) -> bool:
    """One person cannot show that others agree, however large the lead."""
    return contrast.uncertainty.one_annotator and not for_these_annotators(rows, rules)


def ahead(contrast: Contrast, rows: Rows) -> int:
    return contrast.a if (contrast.difference or 0) * rows.criterion.lead_sign >= 0 else contrast.b


def to_test(contrasts: Sequence[Contrast], rows: Rows, rules: Rules) -> list[Contrast]:
    """The baseline's pairs, or all. Differences in points become those over the whole set."""
    if rules.baseline in rows.systems:
        contrasts = [c for c in contrasts if rows.systems.index(rules.baseline) in (c.a, c.b)]
    share = 1 if rows.criterion.kind == "rank" else rules.differing_share
    return [contrast.scaled(share) for contrast in contrasts] if share < 1 else list(contrasts)


def level_for(rows: Rows, rules: Rules, tests: int) -> float:
    """The level of intervals that hold however often anyone has looked, if that is needed."""
    if rules.planned_listings is None:
        return ALPHA
    return sequence_level(
        int(np.count_nonzero(np.bincount(rows.listing_in_round))), rules.planned_listings, tests
    )


def decide(contrasts: Sequence[Contrast], rows: Rows, rules: Rules) -> list[PairDecision]:
    ps = [deciding(c.uncertainty, rows, rules).p(c.difference) for c in contrasts]
    these_ps = [c.uncertainty.these.p(c.difference) for c in contrasts]
    judged = np.bincount(rows.system, minlength=len(rows.systems)) > 0
    tests = sum(bool(judged[c.a] and judged[c.b]) for c in contrasts)
    # For a pair with a system that was added later, the confidence sequence starts in that round.
    starts = [rows.first_shared_round(c.a, c.b) for c in contrasts]
    by_start = {start: level_for(rows.since(start), rules, tests) for start in set(starts)}
    levels = [by_start[start] for start in starts]
    if rules.final:
        ps, these_ps = holm(ps), holm(these_ps)
    return [
        PairDecision(
            contrast,
            level,
            passed=p is not None and p < level,
            passed_for_these=these_p is not None and these_p < level,
            p_holm=p if rules.final else None,
            p_holm_for_these=these_p if rules.final else None,
        )
        for contrast, level, p, these_p in zip(contrasts, levels, ps, these_ps, strict=True)
    ]


def pairs_of(
    decisions: Sequence[PairDecision], systems: Sequence[SystemResult], rows: Rows, rules: Rules
) -> tuple[PairResult, ...]:
    """In the order of `systems`, which is best first."""
    rank = {rows.systems.index(system.name): index for index, system in enumerate(systems)}
    turned = [
        one if rank[one.contrast.a] < rank[one.contrast.b] else replace(one, contrast=one.contrast.reversed())
        for one in decisions
    ]
    turned.sort(key=lambda one: (rank[one.contrast.a], rank[one.contrast.b]))
    return tuple(_pair(one, rows, rules, len(decisions)) for one in turned)


def _pair(decision: PairDecision, rows: Rows, rules: Rules, pairs: int) -> PairResult:
    contrast, ranking = decision.contrast, rows.criterion.kind == "rank"
    difference, uncertainty = contrast.difference, contrast.uncertainty
    test, leader = deciding(uncertainty, rows, rules), rows.systems[ahead(contrast, rows)]

    def interval(of: Significance) -> tuple[float | None, float | None]:
        ends = of.interval(difference, decision.level)
        if ends is None:
            return None, None
        return (max(ends[0], -0.5), min(ends[1], 0.5)) if ranking else ends

    (low, high), (these_low, these_high) = interval(test), interval(uncertainty.these)
    alone, decided = speaks_for_one(contrast, rows, rules), contrast.wins + contrast.losses
    only_for_these = decision.passed_for_these and not decision.passed and not alone
    return PairResult(
        a=rows.systems[contrast.a],
        b=rows.systems[contrast.b],
        difference=difference,
        low=low,
        high=high,
        standard_error=None if test.variance is None else sqrt(test.variance),
        df=test.df,
        p=test.p(difference) if rules.final else None,
        p_holm=decision.p_holm,
        better=leader if decision.passed and not alone else None,
        wins=contrast.wins,
        ties=contrast.ties,
        losses=contrast.losses,
        rate=contrast.wins / decided if decided else None,
        rate_low=low + 0.5 if ranking and low is not None else None,
        rate_high=high + 0.5 if ranking and high is not None else None,
        sign_test_p=sign_test(contrast.wins, contrast.losses) if rules.final and decided else None,
        paired=contrast.paired,
        few_annotators=alone,
        reason=uncertainty.reason,
        p_these_annotators=uncertainty.these.p(difference) if rules.final else None,
        p_holm_these_annotators=decision.p_holm_for_these,
        low_these_annotators=these_low,
        high_these_annotators=these_high,
        favoured=leader if decision.passed_for_these else None,
        beyond_taste=decision.passed and not for_these_annotators(rows, rules),
        annotators=uncertainty.annotators,
        leaning=uncertainty.above if (difference or 0) > 0 else uncertainty.below,
        settling=_settling(decision, rows, pairs) if only_for_these else None,
        state=decision.state,
        look=decision.look,
        unassisted_difference=contrast.unassisted_difference,
        assisted_cost=contrast.assisted_cost,
    )


def _settling(decision: PairDecision, rows: Rows, pairs: int) -> Settling | None:
    """What a new campaign needs to show the gap that was seen, with the spread and taste that were seen."""
    contrast, seen = decision.contrast, rows.take(rows.look <= decision.look) if decision.look else rows
    uncertainty, units = contrast.uncertainty, seen.cluster_count
    if not contrast.difference or uncertainty.these.variance is None:
        return None
    planned = PlannedTest(
        abs(contrast.difference), sqrt(uncertainty.these.variance * units), uncertainty.taste, pairs
    )
    # Where taste differs much, no team reaches the power on about the textbook's number of listings.
    annotators = planned.comfortable_annotators() or planned.annotators(max(units, MOST_ANNOTATORS))
    if annotators is None:
        return None
    annotators = max(annotators, uncertainty.annotators + 1)
    return Settling(
        annotators,
        listings=max(units, planned.listings(annotators) or 0),
        listings_for_these=planned.listings(max(2, round(uncertainty.effective_annotators))),
        unit=seen.cluster_noun,
    )


def with_ranks(systems: Sequence[SystemResult], pairs: Sequence[PairResult]) -> tuple[SystemResult, ...]:
    beats = {(pair.a, pair.b) if pair.better == pair.a else (pair.b, pair.a) for pair in pairs if pair.better}
    numbers = clusters([system.name for system in systems], beats)
    return tuple(
        replace(system, rank_range=rank_range(system.name, len(systems), beats), cluster=cluster)
        for system, cluster in zip(systems, numbers, strict=True)
    )


def best_first(merit: np.ndarray) -> list[int]:
    """Systems without a figure come last, and rounding noise does not break ties."""
    return np.argsort(-np.round(merit, 10), kind="stable").tolist()
