"""Estimates with their intervals, one below the other, against a line of no difference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from core.charts import Chart, Theme, colour_of
from core.charts.labels import labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LONGEST_LABEL = 24


@dataclass(frozen=True)
class IntervalRow:
    """To the right of the line `right` is ahead, and to the left `left`, which may have no name."""

    right: str
    left: str
    value: float
    low: float | None
    high: float | None
    text: str
    colour: int | None
    decided: bool
    heading: str = ""  # such as its language, above the two names

    @property
    def names(self) -> list[str]:
        return [name for name in (self.right, self.left) if name]


def interval_chart(
    name: str,
    title: str,
    intervals: Sequence[IntervalRow],
    *,
    axis: str,
    shares: bool = False,
    reach: float | None = None,
    note: str = "",
    line: str = "even",
    details: Sequence[str] = (),
    legend: Mapping[str, int | None] | None = None,
) -> Chart:
    """With `shares` the line is at one half, and else at 0. Intervals are cut at `reach` from it.

    `line` names the line; without a name there is none, as for scores. `Chart` explains the rest.
    """
    names = list(dict.fromkeys(name for one in intervals for name in one.names))
    centre = 0.5 if shares else 0.0
    ends = [end for one in intervals for end in (one.value, one.low, one.high) if end is not None]
    ends += [centre] if line else []
    lowest, highest = min(ends), max(ends)
    if reach:
        values = [one.value for one in intervals]
        lowest = max(lowest, min(centre - reach, *values))
        highest = min(highest, max(centre + reach, *values))
    margin = 0.07 * (highest - lowest) or 0.25

    def draw(figure: "Figure", theme: Theme) -> None:
        from matplotlib.ticker import MaxNLocator, PercentFormatter

        axes, longest = figure.subplots(), 14 if theme.narrow else LONGEST_LABEL
        # Under a heading, two names share a line.
        short = labels(names, longest * 3 // 4 if intervals[0].heading else longest)
        headings = labels((one.heading for one in intervals), LONGEST_LABEL)
        if line:
            axes.axvline(centre, color=theme.muted, linewidth=1)
            axes.text(centre, -0.62, line, ha="center", va="bottom", size=8, color=theme.muted)
        for row, one in enumerate(intervals):
            colour = colour_of(one.colour)
            if one.low is not None and one.high is not None:
                span, strength = [one.low, one.high], 1 if one.decided else 0.5
                axes.plot(span, [row, row], color=colour, lw=3.5, alpha=strength, solid_capstyle="round")
            face = colour if one.decided else theme.paper
            axes.plot(one.value, row, "o", markersize=9, color=colour, mfc=face, mew=1.8)
            beside: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
            axes.annotate(one.text, (1, row), (6, 0), va="center", weight="bold", size=10, **beside)
        rows = [_label(headings[one.heading], [short[name] for name in one.names]) for one in intervals]
        axes.set_yticks(range(len(intervals)), rows, color=theme.ink, size=9 if theme.narrow else 9.5)
        axes.set(xlim=(lowest - margin, highest + margin), ylim=(len(intervals) - 0.45, -0.55))
        figure.supxlabel(axis, size=9, color=theme.muted)
        axes.xaxis.set_major_locator(MaxNLocator(4 if theme.narrow else 7, steps=[1, 2, 5, 10]))
        if shares:
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0 if margin > 0.005 else 1))
        axes.spines["left"].set_visible(False)
        axes.tick_params(length=0, pad=6)
        axes.grid(axis="x")

    told = "; ".join(
        ": ".join(filter(None, (one.heading, " against ".join(one.names), one.text))) for one in intervals
    )
    row_height = 32 if not intervals[0].left else 56 if len(intervals) <= 3 else 38
    height = 84 + row_height * len(intervals)
    shortened = [one for one in names if len(one) > LONGEST_LABEL]
    return Chart(name, title, f"{title}. {told}.", draw, height, note, details, legend or {}, shortened)


def _label(heading: str, names: Sequence[str]) -> str:
    return f"{heading}\n{' vs '.join(names)}" if heading else "\nvs ".join(names)
