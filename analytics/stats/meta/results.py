"""What a meta-evaluation finds. `dataclasses.asdict` turns any of these into strict JSON.

Correlations, accuracies and differences are oriented: higher always means closer to the annotators. Scores
that are shown as such (points and disagreements) stay in their own units.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from analytics.stats.decisions import ALPHA
from analytics.stats.results import Figure

Trust = Literal["none", "weak", "moderate", "strong"]
NOTHING_TO_COMPARE = Figure(reason="Nothing to compare.")


def resampled(value: float, draws: NDArray[np.float64]) -> Figure:
    """The figure, with a percentile interval from its values in resamples of the listings."""
    defined = draws[np.isfinite(draws)]
    # Resamples of a handful of listings are often undefined, or all alike; neither makes an interval.
    if not len(defined) or len(defined) < 0.9 * len(draws) or np.ptp(defined) < 1e-12:
        return Figure(float(value), "Too few or too uniform judgments for an interval.")
    low, high = np.quantile(defined, [ALPHA / 2, 1 - ALPHA / 2])
    return Figure(float(value), low=float(low), high=float(high))


@dataclass(frozen=True)
class Correlation:
    pearson: Figure
    spearman: Figure
    points: int
    groups: int = 1  # of a mean: the correlations in it
    skipped: int = 0  # of a mean: the undefined ones left out


@dataclass(frozen=True)
class TypeCorrelation:
    """Pooling adds the differences between systems, so read `within` beside it."""

    systems: tuple[str, ...]
    pooled: Correlation
    within: Correlation


@dataclass(frozen=True)
class Correlations:
    """One metric against the median judgment of each output: Echizen-ya et al.'s Tables 2 to 7."""

    by_system: dict[str, Correlation]
    average: Correlation
    by_type: dict[str, TypeCorrelation]
    pooled: Correlation
    kendall: Figure  # tau-b, pooled
    per_listing: Correlation  # the mean of the correlations among each listing's outputs


@dataclass(frozen=True)
class SentenceAccuracy:
    """How a metric orders two outputs of one listing."""

    decided: Figure  # where annotators preferred one; a tie of the metric counts half, so a coin gets 0.5
    tie_calibrated: Figure  # acc_eq
    epsilon: float | None = None  # the difference up to which the metric is taken to tie


@dataclass(frozen=True)
class SystemAgreement:
    """How a metric orders whole systems."""

    source: Literal["corpus", "sentences"]
    scores: dict[str, float]
    agreeing_pairs: int
    pairs: int
    pairwise_accuracy: Figure
    soft_pairwise_accuracy: Figure
    correlation: Correlation


@dataclass(frozen=True)
class Disagreement:
    """A row of Echizen-ya et al.'s Table 8. Percentiles run from 0 (worst output) to 100 (best)."""

    listing: str
    system: str
    human: float
    metric: float
    human_percentile: float
    metric_percentile: float


@dataclass(frozen=True)
class MetricResult:
    name: str
    label: str
    lower_is_better: bool
    systems: SystemAgreement
    sentences: SentenceAccuracy | None = None
    correlations: Correlations | None = None
    reason: str | None = None  # why either of the two is null
    underrated: tuple[Disagreement, ...] = ()  # people liked these far more than the metric did
    overrated: tuple[Disagreement, ...] = ()
    # If it lacks systems that the others have, its figures are from its own outputs, and it is in no ranking.
    lacks: tuple[str, ...] = ()

    @property
    def decided(self) -> Figure:
        """The accuracy on decided pairs, on which the advice rests if any listing has two judged outputs."""
        return self.sentences.decided if self.sentences else Figure()

    @property
    def pearson(self) -> Figure:
        """The pooled correlation, on which the advice rests otherwise."""
        return self.correlations.pooled.pearson if self.correlations else Figure()


@dataclass(frozen=True)
class TypeAverage:
    """The last row of Tables 6 and 7: the mean over metrics."""

    pooled: Correlation
    within: Correlation


@dataclass(frozen=True)
class MetricTest:
    """Whether `better`, which is ahead on this data, is significantly so. One-sided and unadjusted."""

    better: str
    worse: str
    difference: float
    p: float | None
    reason: str | None = None


@dataclass(frozen=True)
class MetricRanking:
    method: str
    ranks: dict[str, int]  # best first; metrics that cannot be told apart share a rank
    tests: tuple[MetricTest, ...]


@dataclass(frozen=True)
class ScatterPoint:
    listing: str
    system: str
    human: float
    metrics: dict[str, float]


@dataclass(frozen=True)
class Advice:
    metric: str | None  # the first of `metrics`
    trust: Trust
    sentence: str  # all of the advice
    headline: str  # the same advice in two parts, with `explanation`
    explanation: str
    metrics: tuple[str, ...]  # those that it recommends, which are tied

    @classmethod
    def of(
        cls, tied: Sequence[MetricResult], trust: Trust, claim: str, evidence: str = "", *more: str
    ) -> Self:
        """`claim` and `evidence` are clauses, and `more` whole sentences."""
        sentence = " ".join([f"{claim}: {evidence}." if evidence else f"{claim}.", *more])
        explanation = " ".join([f"{evidence[0].upper()}{evidence[1:]}.", *more] if evidence else more)
        names = tuple(metric.name for metric in tied)
        return cls(next(iter(names), None), trust, sentence, f"{claim}.", explanation, names)


@dataclass(frozen=True)
class MetaCounts:
    judgments: int = 0
    listings: int = 0
    annotators: int = 0
    outputs: int = 0
    outputs_left_out: int = 0  # judged, but not scored by every metric
    output_pairs: int = 0


@dataclass(frozen=True)
class MetaEvaluation:
    criterion: str
    advice: Advice
    counts: MetaCounts
    method: str
    metrics: tuple[MetricResult, ...] = ()
    human_scores: dict[str, float] = field(default_factory=dict)  # means, or Expected Wins for rankings
    tie_rate: Figure = NOTHING_TO_COMPARE  # the acc_eq of a constant metric
    type_averages: dict[str, TypeAverage] = field(default_factory=dict)
    rankings: dict[str, MetricRanking] = field(default_factory=dict)  # decided, acc_eq, pearson, williams
    scatter: tuple[ScatterPoint, ...] = ()  # a seeded sample, if there are many outputs
    notes: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()  # on metrics that agree less than chance
    final: bool = True  # if not, the rankings have no tests, and all metrics share the first rank
    version: int = 1
