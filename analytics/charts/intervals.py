"""Estimates with their intervals, one below the other, against a line of no difference."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.charts import Chart, Look, colour_of, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Estimate:
    """To the right of the line `right` is ahead, and to the left `left`."""

    right: str
    left: str
    value: float
    low: float | None
    high: float | None
    text: str
    colour: int | None
    decided: bool


def interval_chart(
    name: str,
    title: str,
    estimates: Sequence[Estimate],
    *,
    axis: str,
    shares: bool = False,
    reach: float | None = None,
    note: str = "",
) -> Chart:
    """With `shares` the line is at one half, and else at 0. Intervals are cut at `reach` from it."""
    centre = 0.5 if shares else 0.0
    ends = [end for e in estimates for end in (e.value, e.low, e.high) if end is not None]
    lowest, highest = min(centre, *ends), max(centre, *ends)
    if reach:
        values = [estimate.value for estimate in estimates]
        lowest, highest = (
            max(lowest, min(centre - reach, *values)),
            min(highest, max(centre + reach, *values)),
        )
    margin = 0.06 * (highest - lowest) or 0.25

    def draw(figure: "Figure", look: Look) -> None:
        from matplotlib.ticker import MaxNLocator, PercentFormatter

        axes = figure.subplots()
        axes.axvline(centre, color=look.muted, linewidth=1)
        # Each label stands above its interval, which leaves the whole width to the scale.
        across = axes.get_yaxis_transform()
        behind = {"facecolor": look.paper, "edgecolor": "none", "pad": 1}
        for row, estimate in enumerate(estimates):
            colour, most = colour_of(estimate.colour), 14 if look.narrow else 28
            if estimate.low is not None and estimate.high is not None:
                span = [estimate.low, estimate.high]
                strength = 1 if estimate.decided else 0.45
                axes.plot(span, [row, row], color=colour, lw=3, alpha=strength, solid_capstyle="round")
            face = colour if estimate.decided else look.paper
            axes.plot(estimate.value, row, "o", markersize=8, color=colour, mfc=face, mew=1.8)
            names = " vs ".join(label(side, most) for side in (estimate.right, estimate.left) if side)
            for x, side, text, weight in ((0, "left", names, "normal"), (1, "right", estimate.text, "bold")):
                words = axes.text(x, row - 0.27, text, transform=across, ha=side, weight=weight, bbox=behind)
                words.set_in_layout(False)
        axes.set(xlim=(lowest - margin, highest + margin), ylim=(len(estimates) - 0.6, -0.65), yticks=[])
        axes.set_xlabel(axis)
        axes.xaxis.set_major_locator(MaxNLocator(5 if look.narrow else 7, steps=[1, 2, 5, 10]))
        if shares:
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")

    told = "; ".join(f"{' against '.join(filter(None, (e.right, e.left)))}: {e.text}" for e in estimates)
    return Chart(name, title, f"{title}. {told}.", draw, 70 + 46 * len(estimates), note)
