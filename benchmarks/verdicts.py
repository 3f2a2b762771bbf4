"""How often a verdict declares a difference that is not there, and finds one that is.

Simulated campaigns are analysed as a completed fixed plan, as a sequential plan, and as a dashboard that is
watched live. Then public judgments by real annotators are replayed, with their systems made equal.
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd

from analytics.stats.analysis import compare_systems
from analytics.stats.decisions import ALPHA
from analytics.stats.pair_result import PairResult
from analytics.stats.rows import Rows, code
from analytics.stats.scales import one_way_anova, scale_of
from benchmarks import DATA
from benchmarks.reporting import report
from benchmarks.simulated_judgments import KINDS, LISTINGS, SYSTEMS, Design, shared_out
from core.criteria import Criterion
from core.plans import LOOKS
from core.rules import Looks, Rules

ANNOTATORS = (2, 3, 6, 8, 18)
MEDIAN_TASTE, HIGH_TASTE, GAP = 0.07, 0.15, 0.3
LIVE_LOOKS = 10
CLOSE = 0.2  # S: a real pair that stands for equal systems differs by less
DESIGNS = [
    *(Design(*case) for case in product(list(KINDS)[:4], ANNOTATORS, (False, True))),
    *(Design(kind, annotators) for kind in list(KINDS)[4:] for annotators in (6, 18)),
]


def pairs_of(rows: Rows, rules: Rules) -> tuple[PairResult, ...]:
    """The dashboard's verdict, without the figures that play no part in it."""
    return compare_systems(rows, scale_of(rows.criterion, rows.value), rules, in_full=False)[1]


def differs(rows: Rows, rules: Rules) -> bool:
    return any(pair.better for pair in pairs_of(rows, rules))


def anova_differs(rows: Rows) -> bool:
    p = one_way_anova(rows.value, rows.system).p
    return p is not None and p < ALPHA


def watched(rows: Rows) -> Iterator[Rows]:
    step = LISTINGS // LIVE_LOOKS
    judged = np.array(rows.listings, int)[rows.listing]
    return (rows.take(judged < listings) for listings in range(step, LISTINGS + 1, step))


def campaigns(design: Design, taste: float, gap: float, runs: int) -> Iterator[Rows]:
    rng = np.random.default_rng([DESIGNS.index(design), round(100 * taste), round(100 * gap)])
    return (code(design.simulate(rng, taste, gap), design.criterion) for _ in range(runs))


def false_verdicts(design: Design, taste: float, runs: int) -> pd.Series:
    """The percentage of campaigns of equal systems in which each way of deciding finds a difference."""
    # A margin of nothing never ends a pair early, which gives a false verdict the most chances.
    sequential = Rules(planned_listings=LISTINGS, looks=Looks(design.criterion.name, 0, LOOKS))
    found = []
    for run, rows in enumerate(campaigns(design, taste, 0, runs)):
        pairs = pairs_of(rows, Rules())
        told = {
            "fixed": any(pair.better for pair in pairs),
            "these annotators": any(pair.favoured for pair in pairs),
            "ANOVA": anova_differs(rows),
        }
        if run < runs // 2:
            told["sequential"] = differs(rows, sequential)
        if run < runs // 8:
            told["live"] = any(differs(look, Rules(planned_listings=LISTINGS)) for look in watched(rows))
            told["live ANOVA"] = any(map(anova_differs, watched(rows)))
        found.append(told)
    return 100 * pd.DataFrame(found).astype(float).mean()


def power_of(design: Design, runs: int) -> float:
    """The percentage of the better system's pairs that a fixed plan finds."""
    found = [pairs_of(rows, Rules()) for rows in campaigns(design, MEDIAN_TASTE, GAP, runs)]
    return 100 * sum(pair.better == "0" for pairs in found for pair in pairs) / (runs * (SYSTEMS - 1))


def simulated(design: Design, runs: int) -> bool:
    usual, high = (false_verdicts(design, taste, runs) for taste in (MEDIAN_TASTE, HIGH_TASTE))
    power = power_of(design, runs // 2)
    plans = ["fixed", "sequential", "live"]
    met = usual[plans].max() <= 5 and high[plans].max() <= (9 if design.annotators == 2 else 7)
    met &= power >= 78 or design != Design("scale", 3)
    cells = "".join(f"{usual[name]:9.1f} /{high[name]:5.1f}" for name in usual.index)
    print(f"{design!s:<28}{cells}{power:8.0f}{'' if met else '   MISSED'}", flush=True)
    return bool(met)


def replayed(runs: int) -> bool:
    """Three of eleven annotators share the segments. Flipping each one's sign at random keeps their taste."""
    ratings = pd.read_csv(DATA / "judgments/ort-likert/segments.csv.gz")
    document = ratings.groupby("item")["doc"].first().to_numpy()
    rng, criterion, differences = np.random.default_rng(0), Criterion("score", "Score"), []
    for name in ("meaning", "overall"):
        scores = ratings.pivot(index=["rater", "item"], columns="system", values=name)
        differences += [(scores[a] - scores[b]).unstack().to_numpy() for a, b in combinations(scores, 2)]
    close = [gaps for gaps in differences if abs(np.nanmean(gaps)) < CLOSE * np.nanstd(gaps)]

    def false_verdict(gaps: np.ndarray) -> bool:
        gaps = (gaps - np.nanmean(gaps))[rng.choice(len(gaps), 3, replace=False)] * rng.choice(
            [-1, 1], (3, 1)
        )
        listing, annotator = shared_out(rng, gaps.shape[1], np.ones(3))
        keys = pd.DataFrame({"annotator": annotator, "listing": listing, "document": document[listing]})
        both = [keys.assign(system="A", value=gaps[annotator, listing]), keys.assign(system="B", value=0.0)]
        return differs(code(pd.concat(both), criterion), Rules())

    def percent(pairs: list[np.ndarray]) -> float:
        return 100 * float(np.mean([false_verdict(pairs[run % len(pairs)]) for run in range(runs)]))

    name = "False verdicts with three real annotators of ort-likert"
    # Centring a wide gap leaves the annotators' disagreement about its size, which equal systems do not have.
    report(f"{name}, all {len(differences)} pairs", percent(differences), "%")
    return report(f"{name}, the {len(close)} close pairs", percent(close), "%", at_most=8)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--runs", type=int, default=1000, help="of a fixed plan. Sequential gets half, and live an eighth"
    )
    parser.add_argument("--kind", choices=[*KINDS, "real"], action="append", help="by default, all")
    arguments = parser.parse_args()
    kinds = arguments.kind or [*KINDS, "real"]
    print(f"False verdicts in %, at taste {MEDIAN_TASTE} / {HIGH_TASTE}. Power is for a gap of {GAP} S.")
    print("Targets for the three plans: at most 5 / 7, or 5 / 9 with two annotators. Power of scale, 3: 78.")
    columns = ("fixed", "these annotators", "ANOVA", "sequential", "live", "live ANOVA")
    print(f"{'kind, annotators':<28}{''.join(f'{name:>16}' for name in columns)}{'power':>8}")
    met = [simulated(design, arguments.runs) for design in DESIGNS if design.kind in kinds]
    if "real" in kinds:
        met.append(replayed(3 * arguments.runs))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
