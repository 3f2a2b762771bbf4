"""How often a metric orders two outputs of a listing as people do."""

from dataclasses import dataclass

import numpy as np

from analytics.stats.effects import Floats
from analytics.stats.meta.outputs import Pairs
from analytics.stats.meta.results import SentenceAccuracy, resampled
from analytics.stats.resampling import Resampler
from analytics.stats.results import Figure
from analytics.stats.rows import ratio

NO_PAIRS = "No source has two judged outputs."


@dataclass(frozen=True)
class Credit:
    """What each pair of outputs adds to an accuracy, and the most that it could add."""

    earned: Floats
    possible: Floats

    def estimate(self, pairs: Pairs, resampler: Resampler) -> Figure:
        if not self.possible.any():
            return Figure(reason="The annotators tied every pair." if len(pairs) else NO_PAIRS)
        earned, possible = resampler.totals(self.by_listing(pairs, resampler.listings)).T
        return resampled(self.earned.sum() / self.possible.sum(), ratio(earned, possible))

    def by_listing(self, pairs: Pairs, listings: int) -> Floats:
        return np.column_stack(
            [np.bincount(pairs.listing, v, listings) for v in (self.earned, self.possible)]
        )


def decided_credit(pairs: Pairs, scores: Floats) -> Credit:
    """Only comparisons that people decided. A tie of the metric earns half, as a coin would."""
    decided = pairs.wins + pairs.losses
    return Credit((decided + np.sign(pairs.gaps(scores)) * (pairs.wins - pairs.losses)) / 2, decided)


def tie_credit(pairs: Pairs, scores: Floats, epsilon: float) -> Credit:
    """acc_eq (Deutsch, Foster and Freitag 2023), in which every listing weighs the same."""
    gaps, weight = pairs.gaps(scores), _weights(pairs)
    right = np.where(np.abs(gaps) <= epsilon, pairs.ties, np.where(gaps > 0, pairs.wins, pairs.losses))
    return Credit(weight * right, weight * (pairs.wins + pairs.ties + pairs.losses))


def calibrate(pairs: Pairs, scores: Floats) -> float:
    """The smallest epsilon, of 0 and the observed differences, that gives the highest acc_eq."""
    gaps = pairs.gaps(scores)
    gain = _weights(pairs) * (pairs.ties - np.where(gaps > 0, pairs.wins, pairs.losses))
    thresholds, codes = np.unique(np.append(np.abs(gaps), 0), return_inverse=True)
    accuracy = np.cumsum(np.bincount(codes, np.append(gain, 0)))
    return float(thresholds[np.argmax(accuracy >= accuracy.max() - 1e-9)])


def sentence_accuracy(pairs: Pairs, scores: Floats, resampler: Resampler) -> SentenceAccuracy:
    epsilon = calibrate(pairs, scores)
    return SentenceAccuracy(
        decided=decided_credit(pairs, scores).estimate(pairs, resampler),
        tie_calibrated=tie_credit(pairs, scores, epsilon).estimate(pairs, resampler),
        epsilon=epsilon if len(pairs) else None,
    )


def _weights(pairs: Pairs) -> Floats:
    return 1 / np.bincount(pairs.listing, pairs.wins + pairs.ties + pairs.losses)[pairs.listing]
