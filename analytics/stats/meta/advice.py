"""The closing sentence: which metric to use on this data, and how far to trust it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose
from typing import Literal

from scipy import special

from analytics.stats.decisions import ALPHA, CONFIDENCE
from analytics.stats.meta.results import Advice, MetricRanking, MetricResult
from analytics.stats.results import Figure
from core.wording import counted, listed

FEWEST_LISTINGS = 10
MOST_IN_A_HEADLINE = 4
TRUST = {
    "weak": "Trust it only as a rough guide, never for a single output.",
    "moderate": "Trust it for averages over many outputs, but not for a single one.",
    "strong": "It is a good guide even for single outputs; have people confirm close calls.",
}


@dataclass(frozen=True)
class _Bands:
    """What the lower end of a figure's interval must exceed. The upper two are conventions."""

    chance: float
    moderate: float
    strong: float

    def trust(self, low: float) -> Literal["weak", "moderate", "strong"]:
        return "strong" if low >= self.strong else "moderate" if low >= self.moderate else "weak"


ACCURACY, CORRELATION = _Bands(0.5, 0.6, 0.8), _Bands(0.0, 0.3, 0.8)


def advise(
    metrics: Sequence[MetricResult],
    rankings: Mapping[str, MetricRanking],
    listings: int,
    *,
    final: bool = True,
) -> Advice:
    if listings < FEWEST_LISTINGS:
        return Advice.of((), "none", f"Choosing a metric needs at least {FEWEST_LISTINGS} judged texts")
    by_name = {metric.name: metric for metric in metrics}
    for statistic in ("decided", "pearson"):
        if statistic in rankings:
            level = [by_name[name] for name, rank in rankings[statistic].ranks.items() if rank == 1]
            paired = statistic == "decided"
            # Of metrics with the same figure, the one that orders the systems best comes first.
            level.sort(key=lambda m: (-round(_figure(m, paired).value or 0, 9), -m.systems.agreeing_pairs))
            return _by_sentences(level, paired, len(rankings[statistic].ranks), final=final)
    if any(metric.sentences for metric in metrics):
        return Advice.of(
            (), "none", "No metric can be recommended", "the scores do not vary enough to compare"
        )
    return _by_systems(metrics)


def _figure(metric: MetricResult, paired: bool) -> Figure:
    return metric.decided if paired else metric.pearson


def _by_sentences(level: Sequence[MetricResult], paired: bool, contenders: int, *, final: bool) -> Advice:
    """`level` holds the metrics that share the first rank, the best first. `paired`: ranked by accuracy."""
    best, bands = level[0], ACCURACY if paired else CORRELATION
    figure = _figure(best, paired)
    lows = {metric.name: _lower_bound(_figure(metric, paired), contenders) for metric in level}
    above_chance = [metric for metric in level if (lows[metric.name] or 0) > bands.chance]
    equals = [m for m in level if isclose(_figure(m, paired).value or 0, figure.value or 0, abs_tol=1e-9)]

    def finding(tied: Sequence[MetricResult]) -> str:
        subject = f"the first, {best.label}," if tied[1:] else "it"
        if paired:
            return (
                f"where annotators preferred one of two translations, {subject} agrees {figure.value:.0%} of "
                f"the time ({_interval(figure, '.0%')}a coin gets 50%)"
            )
        whose = f"for {subject} the" if tied[1:] else "its"
        return (
            f"{whose} correlation with the annotators is {figure.value:.2f} "
            f"({_interval(figure, '.2f')}Pearson)"
        )

    low = lows[best.name]
    if low is None or low <= bands.chance:
        opening = f"The best {'are' if equals[1:] else 'is'} {listed(_labels(equals))}"
        told = f"{opening}: {finding(equals)}."
        return Advice.of((), "none", "Rely on no metric here", "none is shown to beat chance", told)
    if not final:
        claim = f"{_in_headline(equals, 'and')} {'are' if equals[1:] else 'is'} ahead on the judgments given"
        caution = "That lead is not tested, so take it only as a rough guide."
        return Advice.of(equals, "weak", claim, finding(equals), *_unnamed(equals), caution)
    sentences = []
    if level[1:]:
        sentences.append(f"It is not significantly better than {listed(_labels(level[1:]), 'or')}.")
    if best.systems.pairs:
        sentences.append(f"It orders {_system_pairs(best)} as the annotators do.")
    # A metric can follow people sentence by sentence and still favour the wrong kind of system.
    trust = "weak" if _misorders(best) else bands.trust(low)
    tied = [metric for metric in above_chance if _misorders(best) or not _misorders(metric)]
    claim = f"Use {_in_headline(tied, 'or')} on this data"
    return Advice.of(tied, trust, claim, finding(tied), *sentences, TRUST[trust])


def _misorders(metric: MetricResult) -> bool:
    return metric.systems.pairs > 0 and 2 * metric.systems.agreeing_pairs <= metric.systems.pairs


def _labels(metrics: Sequence[MetricResult]) -> list[str]:
    return [metric.label for metric in metrics]


def _in_headline(tied: Sequence[MetricResult], word: str) -> str:
    labels = _labels(tied)
    if len(tied) > MOST_IN_A_HEADLINE:
        rest = f"{len(tied) - MOST_IN_A_HEADLINE + 1} other tied metrics"
        labels = [*labels[: MOST_IN_A_HEADLINE - 1], f"any of {rest}" if word == "or" else rest]
    return listed(labels, word)


def _unnamed(tied: Sequence[MetricResult]) -> list[str]:
    others = _labels(tied[MOST_IN_A_HEADLINE - 1 :])
    return [f"The others are {listed(others)}."] if len(tied) > MOST_IN_A_HEADLINE else []


def _lower_bound(figure: Figure, contenders: int) -> float | None:
    """The interval's lower end, moved out by Bonferroni's rule: the best of many metrics is partly lucky."""
    assert figure.value is not None
    if figure.low is None:
        return figure.value if figure.value > 1 - 1e-9 else None  # perfect in every resample
    widening = float(special.ndtri(ALPHA / 2 / contenders) / special.ndtri(ALPHA / 2))
    return figure.value - widening * (figure.value - figure.low)


def _by_systems(metrics: Sequence[MetricResult]) -> Advice:
    most = max(metric.systems.agreeing_pairs for metric in metrics)
    tied = [metric for metric in metrics if metric.systems.agreeing_pairs == most]
    if 2 * most <= tied[0].systems.pairs:
        return Advice.of((), "none", "Rely on no metric here", "none orders the systems better than chance")
    return Advice.of(
        tied,
        "weak",
        f"Use {_in_headline(tied, 'or')} on this data",
        f"{'each' if tied[1:] else 'it'} orders {_system_pairs(tied[0])} as the annotators do",
        *_unnamed(tied),
        "Without sentence scores no lead can be tested, so take this only as a rough guide.",
    )


def _system_pairs(metric: MetricResult) -> str:
    pairs = metric.systems.pairs
    return f"{metric.systems.agreeing_pairs} of {counted(pairs, 'pair')} of systems"


def _interval(figure: Figure, style: str) -> str:
    low, high = figure.low, figure.high
    return "" if low is None else f"{CONFIDENCE} interval {low:{style}} to {high:{style}}; "
