"""Minimum error rate training (Och 2003): the weights under which n-best lists give the highest BLEU."""

import math
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numba import int64

from core.progress import Progress, silent
from translation.engines.pbsmt.compiled import helper, in_parallel, kernel
from translation.engines.pbsmt.features import DEFAULT_WEIGHTS, LEAST_WEIGHTS
from translation.engines.pbsmt.tune.bleu import bleu

RESTARTS = 11
LEAST_GAIN = 0.01  # in BLEU points
# How far past the outermost breakpoint to go, when the best interval has no end.
OVERSHOOT = 0.05


class Candidates(NamedTuple):
    """The translations of the dev set found so far, sentence by sentence."""

    starts: np.ndarray
    features: np.ndarray  # features × candidates
    statistics: np.ndarray  # candidates × BLEU statistics


class Envelopes(NamedTuple):
    """The pieces of each sentence's upper envelope, from left to right."""

    begins: np.ndarray  # the step from which a candidate is best; -inf starts a sentence
    candidates: np.ndarray


def optimise(
    candidates: Candidates, weights: np.ndarray, random: np.random.Generator, progress: Progress = silent
) -> np.ndarray:
    """Climb from the given weights and from random ones, and average the better half of the local optima.

    The best one alone fits the dev set too closely, and translates new text worse.
    """
    sentence = np.repeat(np.arange(len(candidates.starts) - 1), np.diff(candidates.starts))
    by_slope = list(in_parallel(lambda slopes: np.lexsort((slopes, sentence)), list(candidates.features)))
    starts = [weights, *(DEFAULT_WEIGHTS * random.uniform(0, 2, (RESTARTS, len(weights))))]
    optima = in_parallel(partial(climb, candidates, by_slope), starts, progress)
    ranked = [found for _, found in sorted(optima, key=itemgetter(0), reverse=True)]
    return _normalised(np.mean(ranked[: len(ranked) // 2], axis=0))


def climb(
    candidates: Candidates, by_slope: list[np.ndarray], weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Move one weight at a time, until none gains. Returns the BLEU reached, and its weights."""
    weights = _normalised(np.maximum(weights, LEAST_WEIGHTS))
    scores = np.einsum("f,fc->c", weights, candidates.features)
    best, feature, unmoved = -math.inf, 0, 0
    while unmoved < len(weights):
        slopes, least = candidates.features[feature], LEAST_WEIGHTS[feature] - weights[feature]
        step, value = line_search(candidates, scores, slopes, by_slope[feature], least)
        unmoved += 1
        if value > best + LEAST_GAIN:
            weights[feature] += step
            scores += step * slopes
            best, unmoved = value, 1
        feature = (feature + 1) % len(weights)
    return best, _normalised(weights)


def line_search(
    candidates: Candidates, scores: np.ndarray, slopes: np.ndarray, by_slope: np.ndarray, least: float
) -> tuple[float, float]:
    """The best step above `least` when candidates score `scores + step * slopes`, and its BLEU."""
    envelopes = Envelopes(np.empty(len(scores)), np.empty(len(scores), np.int64))
    count = _upper_envelopes(candidates.starts, scores, slopes, by_slope, envelopes)
    begins, statistics = envelopes.begins[:count], candidates.statistics[envelopes.candidates[:count]]
    leftmost = begins == -math.inf
    turns = np.flatnonzero(~leftmost)
    turns = turns[np.argsort(begins[turns])]
    changes = np.vstack((statistics[leftmost].sum(axis=0), statistics[turns] - statistics[turns - 1]))
    edges = np.clip(np.concatenate(([least], begins[turns], [math.inf])), least, None)
    # Sentences can turn at the same step, and nothing lies between those.
    values = np.where(np.diff(edges) > 1e-7, bleu(changes.cumsum(axis=0)), -1)
    best = np.flatnonzero(values == values.max())
    nearest = best[np.argmin(np.abs(np.clip(0, edges[best], edges[best + 1])))]
    return _inside(edges[nearest], edges[nearest + 1]), float(values[nearest])


def _inside(left: float, right: float) -> float:
    if left < 0 < right:
        return 0.0
    if math.isinf(left) or math.isinf(right):
        return right - OVERSHOOT if math.isinf(left) else left + OVERSHOOT
    return (left + right) / 2


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / (np.abs(weights).sum() or 1)


@kernel
def _upper_envelopes(
    starts: np.ndarray, scores: np.ndarray, slopes: np.ndarray, by_slope: np.ndarray, envelopes: Envelopes
) -> int:
    count = int64(0)
    for sentence in range(len(starts) - 1):
        first = count
        for line in by_slope[starts[sentence] : starts[sentence + 1]]:
            count = _add_line(scores, slopes, envelopes, first, count, line)
    return count


@helper
def _add_line(
    scores: np.ndarray, slopes: np.ndarray, envelopes: Envelopes, first: int, count: int, line: int
) -> int:
    """Add the steepest line so far to the envelope in first:count, and return where that now ends."""
    begin = -math.inf
    while count > first:
        last = envelopes.candidates[count - 1]
        if slopes[line] != slopes[last]:
            crossing = (scores[last] - scores[line]) / (slopes[line] - slopes[last])
            if crossing > envelopes.begins[count - 1]:
                begin = crossing
                break
        elif scores[line] <= scores[last]:
            return count
        count -= 1
    envelopes.begins[count], envelopes.candidates[count] = begin, line
    return count + 1
