"""CPU time and peak memory of `analyze`, from the size of the listing study to a million judgments."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.stats.analysis import analyze
from core.criteria import Criterion

SCALE = Criterion("adequacy", "Adequacy", lower_is_better=True, minimum=1, maximum=4)
RANKING = Criterion("ranking", "Ranking", kind="rank", lower_is_better=True)


@dataclass(frozen=True)
class Case:
    name: str
    criteria: tuple[Criterion, ...]
    listings: int
    systems: int
    annotators: int
    per_listing: int
    seconds: float
    megabytes: float = 1000


CASES = (
    Case("the listing study, scale and ranking", (SCALE, RANKING), 444, 3, 18, 3, 0.5),
    Case("1,000,000 scores, 3 systems", (SCALE,), 111_112, 3, 500, 3, 8),
    Case("1,000,000 scores, 10 systems", (SCALE,), 33_334, 10, 500, 3, 8),
    Case("1,000,000 scores, everyone judges everything", (SCALE,), 667, 3, 500, 500, 8),
    Case("1,000,000 rankings of 3 systems", (RANKING,), 333_334, 3, 500, 3, 15, 1500),
)


def simulate(case: Case, criterion: Criterion, listings: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    listing, turn, system = np.indices((listings, case.per_listing, case.systems), np.int32).reshape(3, -1)
    first = rng.integers(case.annotators, size=listings)
    step = rng.integers(1, case.annotators // case.per_listing + 1, size=listings)
    latent = rng.normal(size=len(listing)) + rng.normal(size=(listings, case.systems))[listing, system]
    if criterion.kind == "rank":
        value = latent.reshape(-1, case.systems).argsort().argsort().ravel() + 1
    else:
        value = np.digitize(latent, [-1, 0, 1]) + 1
    columns = {
        "annotator": (first[listing] + turn * step[listing]) % case.annotators,
        "listing": listing,
        "system": system,
        "candidate": listing * case.systems + system,
        "screen": np.arange(len(listing)) // (case.systems if criterion.kind == "rank" else 1),
        "criterion": pd.Categorical.from_codes(np.zeros(len(listing), np.int8), [criterion.name]),
        "value": value,
    }
    return pd.DataFrame(columns)


def measure(case: Case) -> tuple[float, float]:
    analyze(simulate(case, RANKING, 2), [RANKING])  # imports happen once per process, so they are not timed
    observations = pd.concat(simulate(case, criterion, case.listings) for criterion in case.criteria)
    start = time.process_time()
    analyze(observations, case.criteria)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> int:
    missed = False
    for case in CASES:
        with ProcessPoolExecutor(1) as process:  # a new one, so that the peak is this case's own
            seconds, megabytes = process.submit(measure, case).result()
        met = seconds <= case.seconds and megabytes <= case.megabytes
        missed |= not met
        print(
            f"{case.name:<46}{seconds:6.2f} s (target {case.seconds:g}){megabytes:7,.0f} MB "
            f"(target {case.megabytes:,.0f}): {'met' if met else 'MISSED'}",
            flush=True,
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
