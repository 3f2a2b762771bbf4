"""False verdicts and false releases where a few grave errors skew the differences.

python -m benchmarks.skew [--runs N]

Each sample is tested by the plain t, and as the product does. Its two systems have equal means. For a
release, the candidate's mean is at the margin.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from math import sqrt

import numpy as np

from analytics.stats.compare import compare_scores
from analytics.stats.decisions import ALPHA
from analytics.stats.effects import Floats
from analytics.stats.release.rule import decide
from analytics.stats.release.standard import Evidence, Standard
from analytics.stats.variance import Uncertainty
from benchmarks.assistance import close_pairs
from benchmarks.reporting import report
from benchmarks.verdicts import MEDIAN_TASTE

MARGIN = 10
# The gaps of each pair, the listings, and the annotators (0: nobody's taste counts).
Case = tuple[list[Floats], int, int]


def grave_errors(share: float, size: float, sd: float) -> list[Floats]:
    """Only the first system makes them."""
    rng, listings = np.random.default_rng(0), 100_000
    return [rng.normal(0, sd, listings) - size * (np.arange(listings) < share * listings)]


def samples(case: Case, runs: int) -> Iterator[tuple[float, list[Uncertainty]]]:
    """Each difference, with its uncertainty by the plain t and by the product."""
    (pairs, listings, annotators), rng = case, np.random.default_rng(1)
    listing, system = np.arange(listings).repeat(2), np.tile([0, 1], listings)
    annotator, centred = listing % max(1, annotators), [(gaps - gaps.mean(), gaps.std()) for gaps in pairs]
    for run in range(runs):
        gaps, sd = centred[run % len(pairs)]
        drawn = gaps[rng.integers(len(gaps), size=listings)][listing]
        if annotators:
            drawn += rng.normal(0, MEDIAN_TASTE * sd, annotators)[annotator]
        (found,) = compare_scores(np.where(system, 0, drawn), system, listing, annotator).contrasts
        own = found.uncertainty
        plain = replace(own, general=replace(own.general, skew=0), these=replace(own.these, skew=0))
        yield found.difference, [plain, own]


def differs(difference: float, uncertainty: Uncertainty, case: Case) -> bool:
    p = (uncertainty.general if case[2] else uncertainty.these).p(difference)
    return p is not None and p < ALPHA


def passes(difference: float, uncertainty: Uncertainty, case: Case) -> bool:
    """The rule's first step."""
    evidence = Evidence(difference - MARGIN, uncertainty, case[1])
    decision = decide({"": {"": evidence}}, Standard(MARGIN, None, these_annotators=not case[2]))[""]
    return decision.languages[""].low > -MARGIN


def main(runs: int) -> bool:
    real = [pair.human for pair in close_pairs()]
    worst = [max(real, key=lambda gaps: abs(np.mean((gaps - gaps.mean()) ** 3)) / gaps.std() ** 3)]
    limit, met = round(100 * (ALPHA + 2 * sqrt(ALPHA * (1 - ALPHA) / runs)), 2), []
    for name, pairs, errs, sizes, team in (
        (f"WMT23 MQM, {len(real)} close pairs", real, differs, (50, 100), 18),
        ("Its most skewed pair", worst, differs, (50, 100), 18),
        ("3% lose 25 points", grave_errors(0.03, 25, 2), differs, (50, 100), 18),
        ("A release in which an eighth lose 80 of 100", grave_errors(1 / 8, 80, 12), passes, (30, 60), 3),
    ):
        for case in ((pairs, listings, annotators) for listings in sizes for annotators in (team, 0)):
            found = [[errs(gap, one, case) for one in both] for gap, both in samples(case, runs)]
            plain, own = 100 * np.mean(found, axis=0)
            # A smaller sample may hold no grave error at all, and no test can then know of them.
            target = limit if case[1] == max(sizes) and case[2] else None
            what = f"{name}, {case[1]} listings, {case[2] or 'these'} annotators"
            met.append(report(what, own, "%", at_most=target, note=f"plain t: {plain:.1f}"))
    return all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=10_000)
    sys.exit(not main(parser.parse_args().runs))
