"""How often `analyze` declares a difference that is not there, and finds one that is.

Three systems, 18 annotators and three judgments per output, on a four-point scale. Annotators differ in
strictness and, with "taste", in how much they like each system. All judgments are simulated.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd

from analytics.stats.analysis import compare_systems
from analytics.stats.decisions import ALPHA
from analytics.stats.rows import Rows, code
from analytics.stats.scales import one_way_anova, scale_of
from core.criteria import Criterion

SYSTEMS, ANNOTATORS, PER_OUTPUT = 3, 18, 3
LISTINGS, WATCHED_LISTINGS, LOOK_EVERY = 100, 200, 10
TASTE, SHIFT, LEAST_POWER = 0.2, 0.3, 0.7
CRITERION = Criterion("adequacy", "Adequacy", minimum=1, maximum=4)


@dataclass(frozen=True)
class Design:
    name: str
    blocked: bool = False  # the same annotators see all outputs of a listing
    uneven: bool = False  # the nth annotator does 1/n of the first one's work
    batched: bool = False  # each annotator is ten times as likely to get one particular system


BLOCKED = Design("blocked", blocked=True)
DESIGNS = (
    BLOCKED,
    Design("blocked, uneven", blocked=True, uneven=True),
    Design("scattered"),
    Design("scattered, uneven", uneven=True),
    Design("batched", batched=True),
)


def simulate(
    rng: np.random.Generator,
    design: Design,
    listings: int,
    *,
    taste: float = 0,
    shift: float = 0,
) -> pd.DataFrame:
    weights = np.ones((SYSTEMS, ANNOTATORS))
    if design.uneven:
        weights /= np.arange(1, ANNOTATORS + 1)
    if design.batched:
        weights[np.arange(ANNOTATORS) % SYSTEMS, np.arange(ANNOTATORS)] = 10
    # The first of a race of exponentials are a weighted sample without replacement.
    race = rng.exponential(size=(listings, 1 if design.blocked else SYSTEMS, ANNOTATORS)) / weights
    annotator = race.argsort(axis=2)[:, :, :PER_OUTPUT].ravel()
    listing, system, _ = np.indices((listings, SYSTEMS, PER_OUTPUT)).reshape(3, -1)
    latent = (
        rng.normal(0, 0.5, ANNOTATORS)[annotator]
        + rng.normal(0, 0.6, listings)[listing]
        + rng.normal(0, 0.5, (listings, SYSTEMS))[listing, system]
        + rng.normal(0, taste, (ANNOTATORS, SYSTEMS))[annotator, system]
        + rng.normal(0, 0.7, len(listing))
        + shift * (system == 0)
    )
    value = 1 + np.digitize(latent, [-1, 0, 1])
    return pd.DataFrame({"annotator": annotator, "listing": listing, "system": system, "value": value})


def differs(rows: Rows, planned_listings: int | None = None) -> bool:
    """The dashboard's verdict, without the figures that play no part in it."""
    _, pairs = compare_systems(rows, scale_of(CRITERION, rows.value), planned_listings)
    return any(pair.better for pair in pairs)


def anova_differs(rows: Rows) -> bool:
    p = one_way_anova(rows.value, rows.system).p
    return p is not None and p < ALPHA


def one_look(rows: Rows) -> tuple[bool, ...]:
    return differs(rows), anova_differs(rows)


def many_looks(rows: Rows) -> tuple[bool, ...]:
    looks = [rows.take(rows.listing < n) for n in range(LOOK_EVERY, WATCHED_LISTINGS + 1, LOOK_EVERY)]
    return (
        any(differs(look, WATCHED_LISTINGS) for look in looks),
        any(map(anova_differs, looks)),
        any(map(differs, looks)),
    )


def rates(judge: Callable[[Rows], tuple[bool, ...]], design: Design, listings: int, runs: int) -> np.ndarray:
    """(rules, 3): false verdicts without taste, false verdicts with it, and power."""
    rng = np.random.default_rng([DESIGNS.index(design), listings])
    settings = ((runs, 0, 0), (runs, TASTE, 0), (runs // 2, 0, SHIFT))
    found = [
        [
            judge(code(simulate(rng, design, listings, taste=taste, shift=shift), CRITERION))
            for _ in range(count)
        ]
        for count, taste, shift in settings
    ]
    return np.array([np.mean(verdicts, axis=0) for verdicts in found]).T


def show(label: str, figures: np.ndarray, runs: int | None = None, least_power: float = 0) -> bool:
    """Print a line. With `runs` it has a target, and the result says whether that was met."""
    line = f"{label:<50}{figures[0]:>9.1%}{figures[1]:>12.1%}{figures[2]:>8.0%}"
    if runs is None:
        print(line, flush=True)
        return True
    most = ALPHA + 2 * sqrt(ALPHA * (1 - ALPHA) / runs)
    met = bool(figures[:2].max() <= most and figures[2] >= least_power)
    power = f", power at least {least_power:.0%}" if least_power else ""
    print(f"{line}   target: at most {most:.1%}{power}: {'met' if met else 'MISSED'}", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="per case without a difference")
    runs = parser.parse_args().runs
    print(f"{'':<50}{'no taste':>9}{'with taste':>12}{'power':>8}")
    met = []
    for design in DESIGNS:
        verdict, anova = rates(one_look, design, LISTINGS, runs)
        met.append(show(f"{design.name}: verdict", verdict, runs, LEAST_POWER if design is BLOCKED else 0))
        show(f"{design.name}: ANOVA", anova)
    sequence, anova, fixed = rates(many_looks, BLOCKED, WATCHED_LISTINGS, runs // 2)
    met.append(show("20 looks: confidence sequence", sequence, runs // 2))
    show("20 looks: ANOVA at every look", anova)
    show("20 looks: fixed-sample verdict at every look", fixed)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
