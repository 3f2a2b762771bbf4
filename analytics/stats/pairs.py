"""From tested contrasts to the table of pairs, under a fixed-sample rule or the confidence sequence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np

from analytics.stats.compare import Contrast, sign_test
from analytics.stats.decisions import ALPHA, clusters, holm, rank_range, sequence_level
from analytics.stats.effects import Codes
from analytics.stats.results import Pair, SystemResult
from analytics.stats.rows import Rows


@dataclass(frozen=True)
class Tally:
    """(systems, systems) counts. `wins[a, b]` is how often a beat b, and `ties` is symmetric."""

    wins: Codes
    ties: Codes


def tally(first: Codes, second: Codes, outcome: Codes, systems: int) -> Tally:
    """`outcome` is 1 where the first system won, 0 for a tie and -1 where it lost."""
    cells = np.bincount((first * systems + second) * 3 + outcome + 1, minlength=3 * systems**2)
    lost, tied, won = cells.reshape(systems, systems, 3).transpose(2, 0, 1)
    return Tally(won + lost.T, tied + tied.T)


def decide(
    rows: Rows,
    contrasts: Sequence[Contrast],
    counts: Tally,
    order: Sequence[int],
    planned_listings: int | None,
) -> tuple[Pair, ...]:
    """`order` lists the systems' codes, best first."""
    place = {system: index for index, system in enumerate(order)}
    contrasts = [c if place[c.a] < place[c.b] else _reversed(c) for c in contrasts]
    contrasts = sorted(contrasts, key=lambda c: (place[c.a], place[c.b]))
    fixed = planned_listings is None
    level = ALPHA
    if planned_listings is not None:
        listings = int(np.count_nonzero(np.bincount(rows.listing)))
        level = sequence_level(listings, planned_listings, len(contrasts))
    ranking = rows.criterion.kind == "rank"
    pairs = []
    for contrast, p_holm in zip(contrasts, holm([c.p for c in contrasts]), strict=True):
        a, b = contrast.a, contrast.b
        deciding = p_holm if fixed else contrast.p
        better = None
        if deciding is not None and deciding < level and contrast.difference:
            better = rows.systems[a if contrast.difference * (1 if ranking else rows.sign) > 0 else b]
        low, high = contrast.interval(level) or (None, None)
        if ranking and low is not None and high is not None:
            low, high = max(low, -0.5), min(high, 0.5)
        wins, losses = int(counts.wins[a, b]), int(counts.wins[b, a])
        pairs.append(
            Pair(
                a=rows.systems[a],
                b=rows.systems[b],
                difference=contrast.difference,
                low=low,
                high=high,
                standard_error=None if contrast.variance is None else sqrt(contrast.variance),
                df=contrast.df,
                p=contrast.p if fixed else None,
                p_holm=p_holm if fixed else None,
                better=better,
                wins=wins,
                ties=int(counts.ties[a, b]),
                losses=losses,
                rate=wins / (wins + losses) if wins + losses else None,
                rate_low=low + 0.5 if ranking and low is not None else None,
                rate_high=high + 0.5 if ranking and high is not None else None,
                sign_test_p=sign_test(wins, losses) if fixed and wins + losses else None,
                paired=contrast.paired,
                few_annotators=contrast.few_annotators,
                reason=contrast.reason,
            )
        )
    return tuple(pairs)


def with_ranks(systems: Sequence[SystemResult], pairs: Sequence[Pair]) -> tuple[SystemResult, ...]:
    beats = {(pair.a, pair.b) if pair.better == pair.a else (pair.b, pair.a) for pair in pairs if pair.better}
    numbers = clusters([system.name for system in systems], beats)
    return tuple(
        replace(system, rank_range=rank_range(system.name, len(systems), beats), cluster=cluster)
        for system, cluster in zip(systems, numbers, strict=True)
    )


def best_first(merit: np.ndarray) -> list[int]:
    """Systems without a figure come last, and rounding noise does not break ties."""
    return np.argsort(-np.round(merit, 10), kind="stable").tolist()


def _reversed(contrast: Contrast) -> Contrast:
    return replace(
        contrast,
        a=contrast.b,
        b=contrast.a,
        difference=contrast.difference and -contrast.difference,
        sign_test=contrast.sign_test and (contrast.sign_test[1], contrast.sign_test[0]),
    )
