"""How often a candidate ships that is as good as the baseline, and one that is at the margin. Simulated.

python -m benchmarks.releases [--languages N]

Each language's judgments go through the product's own comparison once. Moving a candidate's scores moves
its lead and nothing else, so one pool of equal languages serves every case.
"""

import argparse
import sys
from dataclasses import replace
from math import ceil

import numpy as np

from analytics.stats.compare import compare_scores
from analytics.stats.decisions import ALPHA
from analytics.stats.power import USUAL_TASTE
from analytics.stats.release.rule import decide
from analytics.stats.release.sizes import CHANCE, QualityTest
from analytics.stats.release.standard import Evidence, Standard
from analytics.stats.release.tango import listings_to_pass
from benchmarks.reporting import report
from core.outcomes import USUAL_TOLERANCE

LANGUAGES, RELEASES = 6, 4000
TASTES = (0.07, 0.15)  # the median and the largest among close pairs of public judgments
# Annotators for each language, and the margin in SDs of a difference. The planner gives the listings.
DESIGNS = ((2, 0.4), (3, 0.4), (3, 0.3), (6, 0.3))
RATES = (0.002, 0.005, 0.01, 0.02)  # of new critical errors in an equal candidate, and of mended ones
CLEARLY_FINE = 10


def equal_language(rng: np.random.Generator, annotators: int, listings: int, taste: float) -> Evidence:
    listing, system = np.repeat(np.arange(listings), 2), np.tile([0, 1], listings)
    annotator = listing % annotators
    score = rng.normal(0, 0.5**0.5, 2 * listings) + rng.normal(0, taste, annotators)[annotator] * system
    (contrast,) = compare_scores(score, system, listing, annotator).contrasts
    return Evidence(contrast.difference, contrast.uncertainty, listings)


def shipped(pool: list[Evidence], standard: Standard, *leads: list[float]) -> float:
    """The percentage of releases in which something ships. `leads` has each candidate's true ones.

    Where languages ship separately, one that is clearly fine does not count.
    """
    rng, count = np.random.default_rng(1), 0
    for _ in range(RELEASES):
        drawn = iter(rng.integers(len(pool), size=len(leads) * LANGUAGES))
        evidence = {
            str(name): {
                str(at): replace(one := pool[next(drawn)], lead=one.lead + lead)
                for at, lead in enumerate(own)
            }
            for name, own in enumerate(leads)
        }
        decided = list(decide(evidence, standard).values())
        if not standard.together:
            pairs = zip(decided[0].languages.values(), leads[0], strict=True)
            decided = [language for language, lead in pairs if lead != CLEARLY_FINE]
        if any(one.decision == "ship" for one in decided):
            count += 1
    return 100 * count / RELEASES


def critical_errors(rng: np.random.Generator, rate: float) -> list[bool]:
    """Scores are clearly fine, so the critical errors decide."""
    each = ceil(listings_to_pass(rate, rate, USUAL_TOLERANCE, ALPHA, CHANCE) / LANGUAGES)
    fine = replace(equal_language(rng, 3, each, TASTES[0]), lead=CLEARLY_FINE)

    def percentage(new: float) -> float:
        counts = rng.multinomial(each, [new, rate, 1 - new - rate], (RELEASES, LANGUAGES)).tolist()
        releases = (
            {str(at): replace(fine, new_critical=b, mended_critical=c) for at, (b, c, _) in enumerate(own)}
            for own in counts
        )
        return 100 * np.mean([decide({"": one}, Standard(0.3))[""].decision == "ship" for one in releases])

    what = f"critical errors in {rate:.1%}, {each * LANGUAGES:,} listings: an equal candidate ships"
    return [
        report(what, percentage(rate), "%", at_least=85),
        report("  one at the margin", percentage(rate + USUAL_TOLERANCE), "%", at_most=5),
    ]


def main(size: int) -> bool:
    met, rng = [], np.random.default_rng(23)
    for annotators, margin in DESIGNS:
        listings = QualityTest(margin, 1, USUAL_TASTE, ALPHA, CHANCE ** (1 / LANGUAGES)).listings(annotators)
        standard = Standard(margin, tolerance=None)
        at_margin = [-margin, *[CLEARLY_FINE] * (LANGUAGES - 1)]
        for taste in TASTES:
            pool = [equal_language(rng, annotators, listings, taste) for _ in range(size)]
            equal, bad = shipped(pool, standard, [0] * LANGUAGES), shipped(pool, standard, at_margin)
            what = f"{annotators} annotators, margin {margin}, {listings} listings, taste {taste}"
            if (annotators, taste) != (3, TASTES[0]):
                print(f"{what}: an equal candidate ships in {equal:.1f}%, one at the margin in {bad:.1f}%")
                continue
            apart = shipped(pool, replace(standard, together=False), [-margin] * LANGUAGES)
            met += [
                report(f"{what}: an equal candidate ships", equal, "%", at_least=85),
                report("  one at the margin", bad, "%", at_most=5),
                report(
                    "  any of three at the margin", shipped(pool, standard, *[at_margin] * 3), "%", at_most=5
                ),
                report("  any of six separate languages at the margin", apart, "%", at_most=5),
            ]
    return all([*met, *(one for rate in RATES for one in critical_errors(rng, rate))])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--languages", type=int, default=3000, help="simulated for each design and taste")
    sys.exit(not main(parser.parse_args().languages))
