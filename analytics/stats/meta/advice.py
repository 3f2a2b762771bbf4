"""The closing sentence: which metric to use on this data, and how far to trust it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from scipy import special

from analytics.stats.decisions import ALPHA
from analytics.stats.meta.results import Advice, Estimate, MetricRanking, MetricResult
from core.wording import counted

FEWEST_LISTINGS = 10
TRUST = {
    "weak": "Trust it only as a rough guide, never for a single listing.",
    "moderate": "Trust it for averages over many listings, but not for a single one.",
    "strong": "It is a good guide even for single listings; have people confirm close calls.",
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
        return Advice(None, "none", f"Choosing a metric needs at least {FEWEST_LISTINGS} judged listings.")
    by_name = {metric.name: metric for metric in metrics}
    for statistic in ("decided", "pearson"):
        if statistic in rankings:
            best, *level = (by_name[name] for name, rank in rankings[statistic].ranks.items() if rank == 1)
            contenders = len(rankings[statistic].ranks)
            return _by_sentences(best, level, statistic == "decided", contenders, final=final)
    if any(metric.sentences for metric in metrics):
        return Advice(None, "none", "No metric can be recommended: the scores do not vary enough to compare.")
    return _by_systems(metrics)


def _by_sentences(
    best: MetricResult, level: Sequence[MetricResult], paired: bool, contenders: int, *, final: bool
) -> Advice:
    if paired:
        assert best.sentences
        figure, bands = best.sentences.decided, ACCURACY
        finding = (
            f"where annotators preferred one of two translations, it agrees {figure.value:.0%} of the time "
            f"({_interval(figure, '.0%')}a coin gets 50%)"
        )
    else:
        assert best.correlations
        figure, bands = best.correlations.pooled.pearson, CORRELATION
        finding = (
            f"its correlation with the annotators is {figure.value:.2f} ({_interval(figure, '.2f')}Pearson)"
        )
    low = _lower_bound(figure, contenders)
    if low is None or low <= bands.chance:
        opening = f"Rely on no metric here: none is shown to beat chance. The best is {best.label}"
        return Advice(None, "none", f"{opening}: {finding}.")
    if not final:
        caution = "Its lead is not tested, so take it only as a rough guide."
        return Advice(
            best.name, "weak", f"{best.label} is ahead on the judgments given: {finding}. {caution}"
        )
    sentences = [f"Use {best.label} on this data: {finding}."]
    if level:
        sentences.append(
            f"It is not significantly better than {', '.join(metric.label for metric in level)}."
        )
    if best.systems.pairs:
        sentences.append(f"It orders {_system_pairs(best)} as the annotators do.")
    # A metric can follow people sentence by sentence and still favour the wrong kind of system.
    misorders = best.systems.pairs and 2 * best.systems.agreeing_pairs <= best.systems.pairs
    trust = "weak" if misorders else bands.trust(low)
    return Advice(best.name, trust, " ".join([*sentences, TRUST[trust]]))


def _lower_bound(figure: Estimate, contenders: int) -> float | None:
    """The interval's lower end, moved out by Bonferroni's rule: the best of many metrics is partly lucky."""
    assert figure.value is not None
    if figure.low is None:
        return figure.value if figure.value > 1 - 1e-9 else None  # perfect in every resample
    widening = float(special.ndtri(ALPHA / 2 / contenders) / special.ndtri(ALPHA / 2))
    return figure.value - widening * (figure.value - figure.low)


def _by_systems(metrics: Sequence[MetricResult]) -> Advice:
    best = max(metrics, key=lambda metric: metric.systems.agreeing_pairs)
    if 2 * best.systems.agreeing_pairs <= best.systems.pairs:
        return Advice(None, "none", "Rely on no metric here: none orders the systems better than chance.")
    return Advice(
        best.name,
        "weak",
        f"Use {best.label} on this data: it orders {_system_pairs(best)} as the annotators do. Without "
        "sentence scores its lead cannot be tested, so trust it only as a rough guide.",
    )


def _system_pairs(metric: MetricResult) -> str:
    pairs = metric.systems.pairs
    return f"{metric.systems.agreeing_pairs} of {counted(pairs, 'pair')} of systems"


def _interval(figure: Estimate, style: str) -> str:
    return "" if figure.low is None else f"95% interval {figure.low:{style}} to {figure.high:{style}}; "
