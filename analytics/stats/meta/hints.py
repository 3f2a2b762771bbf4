"""What to check when a metric agrees with the annotators less than chance would."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytics.stats.meta.outputs import MetricScores
from analytics.stats.meta.results import MetricResult
from core.criteria import Criterion
from core.wording import better_end, listed


@dataclass(frozen=True)
class _Shortfall:
    figure: str
    turned: str  # the figure with the direction reversed
    clear: bool  # its whole interval is below chance


def direction_hints(
    results: Sequence[MetricResult], metrics: Sequence[MetricScores], criterion: Criterion
) -> tuple[str, ...]:
    """Directions are never changed here, since that would turn bad luck into agreement."""
    known = {metric.name for metric in metrics if metric.direction_is_known}
    below = [(result, found) for result in results if (found := _shortfall(result))]
    hints = []
    suspects = [result for result, found in below if found.clear]
    all_clearly = len(results) > 1 and len(suspects) == len(results)
    if all_clearly or any(result.name in known for result in suspects):
        verb = "agree" if len(suspects) > 1 else "agrees"
        who = "Every metric agrees" if all_clearly else f"{listed([one.label for one in suspects])} {verb}"
        hints.append(
            f"{who} with the annotators less than chance. Check the direction of “{criterion.label}”, "
            f"which is read as “{better_end(criterion.lower_is_better)}”."
        )
    for result, found in below:
        if result.name not in known:
            hints.append(
                f"{result.label} agrees with the annotators less than chance ({found.figure})"
                f"{'' if found.clear else ', though that may be luck'}. Check its direction: it is read as "
                f"“{better_end(result.lower_is_better)}”. As “{better_end(not result.lower_is_better)}”, it "
                f"would get {found.turned}."
            )
    return tuple(hints)


def _shortfall(result: MetricResult) -> _Shortfall | None:
    """None unless the metric does worse than chance, by the figure that the advice would use."""
    if (share := result.decided).value is not None:
        clear = share.value == 0 if share.high is None else share.high < 0.5
        found = _Shortfall(f"{share.value:.1%} of decided pairs", f"{1 - share.value:.1%}", clear)
        return found if share.value < 0.5 - 1e-9 else None
    if (r := result.pearson).value is not None:
        clear = r.high is not None and r.high < 0
        found = _Shortfall(f"a correlation of {r.value:.2f}", f"{-r.value:.2f}", clear)
        return found if r.value < 0 else None
    systems = result.systems
    # A tie between two systems counts as a miss either way round, so it says nothing about the direction.
    if result.sentences or len(set(systems.scores.values())) < len(systems.scores):
        return None
    found = _Shortfall(
        f"{systems.agreeing_pairs} of {systems.pairs} pairs of systems",
        f"up to {systems.pairs - systems.agreeing_pairs}",
        clear=False,
    )
    return found if 2 * systems.agreeing_pairs < systems.pairs else None
