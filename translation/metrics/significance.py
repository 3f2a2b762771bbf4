"""Tests and intervals from stored statistics, as in MultEval (Clark et al. 2011).

A system is a list of runs, often only one, and a run is its `Scores.statistics`. All runs have the same
listings in the same order. Results depend only on the statistics and the seed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.batches import batched
from core.errors import Refusal
from core.progress import Progress, part_of, share, silent
from translation.metrics.base import Array, Formula
from translation.metrics.resampling import Sums, bootstrap, coin_flips

RunStatistics = Sequence[ArrayLike]
SystemPair = tuple[str, str]

TRIALS = 10_000
CONFIDENCE = 0.95
SAMPLES = 1_000
# With sacreBLEU's seed the trials are the very same as those of `sacrebleu --paired-ar`.
SEED = 12345
# Coins are flipped 32 at a time, so batches of a multiple of 32 give the same trials as one draw.
TRIALS_PER_BATCH = 256
PAIRS_PER_BATCH = 8
# Sums of fractions round differently in another order, and that must not break a tie.
TIE = 1e-10


@dataclass(frozen=True)
class RandomisationTest:
    """A two-sided test by approximate randomisation, without correction for testing several pairs."""

    a: str
    b: str
    listings: int
    """How many were scored in every run of both systems. Only those are compared."""
    trials: int
    difference: float | None = None
    """a's score minus b's, each over its pooled runs."""
    p: float | None = None
    reason: str | None = None
    """Why there is no p."""


@dataclass(frozen=True)
class Estimate:
    """A figure with its percentile bootstrap interval over listings."""

    value: float | None
    listings: int
    samples: int
    confidence: float = CONFIDENCE
    low: float | None = None
    high: float | None = None
    reason: str | None = None
    """Why there is no interval."""


@dataclass(frozen=True)
class MultEvalRow:
    """A row of MultEval's table."""

    score: Estimate
    """The mean of the runs' corpus scores."""
    runs: tuple[float | None, ...]
    s_sel: float | None
    """The standard deviation due to the choice of listings: each run's over the samples, averaged."""
    s_opt: float | None
    """The standard deviation between runs; None for a single run."""


def compare(
    formula: Formula,
    systems: Mapping[str, RunStatistics],
    pairs: Sequence[SystemPair] | None = None,
    *,
    trials: int = TRIALS,
    seed: int = SEED,
    progress: Progress = silent,
) -> list[RandomisationTest]:
    """Test the given pairs of systems, or all.

    Each trial swaps the two systems' outputs for each listing and run with probability one half. Where the
    systems differ in their number of runs, it swaps a listing's mean statistics. Trials that tie with the
    observed difference count, so identical systems get p = 1; MultEval and sacreBLEU leave them out.
    """
    if trials < 1:
        raise Refusal(f"A test needs at least one trial, not {trials}.")
    stacks = _stacked(formula, systems)
    pairs = list(combinations(systems, 2) if pairs is None else pairs)
    # Pairs with the same runs and listings share their trials, and so one matrix product.
    alike: dict[tuple[int, bytes], list[SystemPair]] = {}
    for a, b in pairs:
        runs = len(stacks[a]) if len(stacks[a]) == len(stacks[b]) else 0
        alike.setdefault((runs, (_scored(stacks[a]) & _scored(stacks[b])).tobytes()), []).append((a, b))

    results: dict[SystemPair, RandomisationTest] = {}
    for (runs, mask), group in alike.items():
        common = np.frombuffer(mask, np.bool_)
        if not common.any():
            reason = "No text was scored for both systems."
            results |= {(a, b): RandomisationTest(a, b, 0, trials, reason=reason) for a, b in group}
            continue
        kept = {name: stacks[name][:, common] for pair in group for name in pair}
        units = {name: np.concatenate(stack) if runs else stack.mean(axis=0) for name, stack in kept.items()}
        step = share(progress, len(results) / len(pairs), (len(results) + len(group)) / len(pairs))
        for pair, (difference, p) in _randomise(formula, units, group, trials, seed, step).items():
            results[pair] = RandomisationTest(*pair, int(common.sum()), trials, difference, p)
    return [results[a, b] for a, b in pairs]


def _randomise(
    formula: Formula,
    units: Mapping[str, Array],
    pairs: list[SystemPair],
    trials: int,
    seed: int,
    progress: Progress,
) -> dict[SystemPair, tuple[float, float]]:
    """Each pair's difference, and its p: the share of trials with a difference as great as that."""

    def scores_of(sums: Array) -> Array:
        """From (statistics, pairs, trials) to (pairs, trials)."""
        return formula.scores_of_sums(sums.reshape(len(sums), -1).T).reshape(sums.shape[1:])

    stack = np.stack(list(units.values()), axis=1)  # (listings * runs, systems, statistics)
    totals, sums = stack.sum(axis=0), Sums(stack.reshape(len(stack), -1))
    firsts, seconds = np.transpose([[list(units).index(name) for name in pair] for pair in pairs])
    scores = formula.scores_of_sums(totals)
    differences, tolerance = scores[firsts] - scores[seconds], TIE * np.abs(scores).max()
    generator, extreme = np.random.default_rng(seed), np.zeros(len(pairs), np.int64)
    for batch in batched(range(trials), TRIALS_PER_BATCH):
        swapped = sums.of(coin_flips(generator, len(batch), len(stack))).reshape(-1, *totals.shape)
        # As (statistics, systems, trials), since a formula works on one statistic at a time.
        given = np.ascontiguousarray(swapped.T)
        kept = totals.T[:, :, None] - given
        for part in batched(range(len(pairs)), PAIRS_PER_BATCH):
            a, b = firsts[part], seconds[part]
            first = scores_of(kept.take(a, axis=1) + given.take(b, axis=1))
            second = scores_of(kept.take(b, axis=1) + given.take(a, axis=1))
            excess = np.abs(first - second) - np.abs(differences[part])[:, None]
            extreme[part] += (excess >= -tolerance).sum(axis=1)
        progress(batch[-1] + 1, trials, f"Testing {formula.label}")
    p = (1 + extreme) / (1 + trials)
    return {pair: (float(differences[at]), float(p[at])) for at, pair in enumerate(pairs)}


def summarise(
    formula: Formula, runs: RunStatistics, *, samples: int = SAMPLES, seed: int = SEED
) -> MultEvalRow:
    """A system's score with its interval, which covers the choice of listings and not the luck of runs."""
    return summaries(formula, {"the system": runs}, samples=samples, seed=seed)["the system"]


def summaries(
    formula: Formula,
    systems: Mapping[str, RunStatistics],
    *,
    samples: int = SAMPLES,
    seed: int = SEED,
    progress: Progress = silent,
) -> dict[str, MultEvalRow]:
    """What `summarise` gives for each. Systems with equally many listings share the drawing of samples."""
    stacks = {name: stack[:, _scored(stack)] for name, stack in _stacked(formula, systems).items()}
    sizes = sorted({stack.shape[1] for stack in stacks.values()} - {0})
    resampled: dict[str, Array] = {}
    for done, size in enumerate(sizes):
        alike = {name: stack for name, stack in stacks.items() if stack.shape[1] == size}
        step = part_of(progress, done, len(sizes))
        resampled |= zip(alike, bootstrap(formula, list(alike.values()), samples, seed, step), strict=True)

    def summary(name: str, stack: Array) -> MultEvalRow:
        scores = tuple(formula.corpus_score(run) for run in stack)
        if not stack.size:
            estimate = Estimate(None, 0, samples, reason="No text was scored.")
            return MultEvalRow(estimate, scores, None, None)
        observed = formula.scores_of_sums(stack.sum(axis=1))
        estimate = _estimate(observed.mean(), resampled[name].mean(axis=1), stack.shape[1])
        s_sel = None if estimate.reason else float(resampled[name].std(axis=0, ddof=1).mean())
        return MultEvalRow(estimate, scores, s_sel, float(observed.std(ddof=1)) if len(stack) > 1 else None)

    return {name: summary(name, stack) for name, stack in stacks.items()}


def difference(
    formula: Formula, a: RunStatistics, b: RunStatistics, *, samples: int = SAMPLES, seed: int = SEED
) -> Estimate:
    """a's mean score minus b's, with a paired interval: both systems get the same samples of listings."""
    stack = np.concatenate(list(_stacked(formula, {"the first system": a, "the second system": b}).values()))
    stack = stack[:, _scored(stack)]
    if not stack.size:
        return Estimate(None, 0, samples, reason="No text was scored for both systems.")
    scores = np.vstack(
        [formula.scores_of_sums(stack.sum(axis=1)), *bootstrap(formula, [stack], samples, seed, silent)]
    )
    differences = scores[:, : len(a)].mean(axis=1) - scores[:, len(a) :].mean(axis=1)
    return _estimate(differences[0], differences[1:], stack.shape[1])


def _estimate(value: float, resampled: Array, listings: int) -> Estimate:
    if listings < 2:
        return Estimate(float(value), listings, len(resampled), reason="An interval needs two texts.")
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    return Estimate(float(value), listings, len(resampled), low=low, high=high)


def _stacked(formula: Formula, systems: Mapping[str, RunStatistics]) -> dict[str, Array]:
    """Each system's statistics as (runs, listings, statistics)."""
    rows = {name: [formula.rows(run) for run in runs] for name, runs in systems.items()}
    expected = next((len(run) for runs in rows.values() for run in runs), 0)
    for name, runs in rows.items():
        if not runs:
            raise Refusal(f"There is no run of {name}. Give each system at least one.")
        for run in runs:
            if len(run) != expected:
                raise Refusal(
                    f"A run of {name} has {len(run):,} listings and another run has {expected:,}. "
                    "Compare runs of the same set."
                )
    return {name: np.stack(runs) for name, runs in rows.items()}


def _scored(stack: Array) -> NDArray[np.bool_]:
    """Which listings every run has a score for."""
    return np.all(stack[:, :, 0] > 0, axis=0)
