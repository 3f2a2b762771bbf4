"""How a metric orders whole systems: pairwise accuracy (Kocmi et al. 2021) and its soft form.

Two systems are compared on the listings that both were judged on. With a complete table of systems by
listings that is WMT's definition, and it stays fair when a system was retired early.
"""

import numpy as np

from analytics.stats.effects import Floats, crossed
from analytics.stats.meta.correlation import NO_INTERVAL, correlate, undefined
from analytics.stats.meta.outputs import JudgedOutputs, MetricScores, pair_up
from analytics.stats.meta.results import SystemAgreement, resampled
from analytics.stats.rankings import expected_wins
from analytics.stats.resampling import Resampler
from analytics.stats.results import Figure
from analytics.stats.rows import means, per_group

FEWEST_TO_CORRELATE = 4
TOO_FEW_SYSTEMS = f"A correlation over systems needs at least {FEWEST_TO_CORRELATE} systems."


class SystemLevel:
    """The people's side of the comparison, which all metrics share."""

    def __init__(self, outputs: JudgedOutputs, draws: int, seed: int) -> None:
        self.outputs, self.pairs = outputs, pair_up(outputs)
        first, second = outputs.system[self.pairs.first], outputs.system[self.pairs.second]
        # Each pair of outputs has an index into `a` and `b`, which list the pairs of systems compared.
        self.system_pair = crossed(first, second)
        self.a, self.b = per_group(first, self.system_pair), per_group(second, self.system_pair)
        self.resampler = Resampler(len(outputs.listings), draws, seed, outputs.documents)
        self.human = expected_wins(self._wins()) if outputs.ranked else means(outputs.mean, outputs.system)
        self.leads = self._table(self.pairs.lead)
        self.human_p = self._p_values(self.leads)
        self.resampled_signs = _sign(self.resampler.totals(self.leads))

    def agreement(self, metric: MetricScores) -> SystemAgreement:
        """A metric's corpus scores are used if every system has one, and else its sentence scores' means."""
        sentences = self.outputs.metrics.get(metric.name)
        gaps = None
        if sentences is not None:
            gaps = self._table(self.pairs.gaps(sentences / (np.ptp(sentences) or 1)))
        corpus = metric.of_systems(self.outputs.systems)
        if corpus is not None:
            scores = metric.sign * corpus
            signs = drawn = np.sign(scores[self.a] - scores[self.b])
        else:
            assert sentences is not None and gaps is not None
            scores = means(sentences, self.outputs.system)
            signs, drawn = _sign(gaps.sum(axis=0)), _sign(self.resampler.totals(gaps))
        agreeing = signs == _sign(self.leads.sum(axis=0))
        hard = soft = Figure(reason="No two systems were judged on the same source.")
        if len(agreeing):
            hard = resampled(agreeing.mean(), (drawn == self.resampled_signs).mean(axis=1))
            soft = Figure(reason="Soft pairwise accuracy needs sentence scores.")
            if gaps is not None:
                # SPA (Thompson et al. 2024): how close the metric's p-values are to the people's.
                soft = Figure(float(1 - np.abs(self.human_p - self._p_values(gaps)).mean()), NO_INTERVAL)
        scored = np.isfinite(self.human)
        correlation = undefined(TOO_FEW_SYSTEMS, int(scored.sum()))
        if scored.sum() >= FEWEST_TO_CORRELATE:
            correlation = correlate(scores[scored], self.human[scored])
        return SystemAgreement(
            source="sentences" if corpus is None else "corpus",
            scores=dict(zip(self.outputs.systems, (metric.sign * scores + 0.0).tolist(), strict=True)),
            agreeing_pairs=int(agreeing.sum()),
            pairs=len(agreeing),
            pairwise_accuracy=hard,
            soft_pairwise_accuracy=soft,
            correlation=correlation,
        )

    def _p_values(self, table: Floats) -> Floats:
        # Flipping some listings' signs gives at least the observed sum when those listings sum to 0 or less.
        return (_sign(self.resampler.half_totals(table)) <= 0).mean(axis=0)

    def _table(self, leads: Floats) -> Floats:
        """(listings, compared pairs of systems), with 0 where a listing lacks the pair."""
        table = np.zeros((len(self.outputs.listings), len(self.a)))
        table[self.pairs.listing, self.system_pair] = leads
        return table

    def _wins(self) -> Floats:
        pairs, wins = self.pairs, np.zeros((len(self.outputs.systems),) * 2)
        wins[self.a, self.b] = np.bincount(self.system_pair, pairs.wins)
        wins[self.b, self.a] = np.bincount(self.system_pair, pairs.losses)
        return wins


def _sign(values: Floats) -> Floats:
    """Sums that should cancel do so only up to rounding."""
    return np.sign(values.round(7))
