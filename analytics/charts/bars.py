"""Shares as bars: side by side for a few systems, and in a row each for many."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from core.charts import Chart, Theme, colour_of
from core.charts.labels import label, labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_SIDE_BY_SIDE = 5
LONGEST_LABEL = 22


@dataclass(frozen=True)
class Series:
    name: str
    colour: int | None
    shares: Sequence[float]  # one for each category


# The parts of a category's name, each of which starts a line: ("1", "All of it").
Category = tuple[str, ...]


def share_chart(
    name: str, title: str, categories: Sequence[Category], series: Sequence[Series], *, axis: str
) -> Chart:
    def names_for(theme: Theme) -> list[str]:
        short = labels((one.name for one in series), 14 if theme.narrow else LONGEST_LABEL)
        return [short[one.name] for one in series]

    def bars(figure: "Figure", theme: Theme) -> None:
        from matplotlib.ticker import MaxNLocator, PercentFormatter

        axes, width = figure.subplots(), 0.8 / len(series)
        roomy = len(series) * len(categories) <= (12 if theme.narrow else 20)
        drawn = []
        for index, one in enumerate(series):
            at = [x - 0.4 + width * (index + 0.5) for x in range(len(categories))]
            drawn.append(axes.bar(at, one.shares, 0.9 * width, color=colour_of(one.colour)))
            if roomy:
                axes.bar_label(drawn[-1], [f"{100 * share:.0f}" for share in one.shares], padding=2, size=8)
        _name_categories(axes, categories, theme)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set(ylabel=axis, ymargin=0.1)
        axes.tick_params(length=0)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="y")
        names = names_for(theme)
        if any(names):
            across = max(1, (42 if theme.narrow else 76) // (max(map(len, names)) + 4))
            anchor: dict[str, Any] = {
                "loc": "lower left",
                "bbox_to_anchor": (-0.12 if theme.narrow else 0, 1),
            }
            axes.legend(drawn, names, ncols=across, borderaxespad=0, columnspacing=0.9, **anchor)

    def grid(figure: "Figure", theme: Theme) -> None:
        axes = figure.subplots()
        largest = max(share for one in series for share in one.shares) or 1
        for row, one in enumerate(series):
            heights = [-0.85 * share / largest for share in one.shares]
            edges = [x - 0.5 for x in range(len(categories) + 1)]
            base = row + 0.45
            axes.stairs(
                [base + h for h in heights], edges, baseline=base, fill=True, fc=colour_of(one.colour)
            )
        _name_categories(axes, categories, theme)
        axes.set_yticks(range(len(series)), names_for(theme))
        axes.set(ylim=(len(series) - 0.5, -0.5), xlabel=f"{axis} (the tallest bar is {largest:.0%})")
        axes.tick_params(length=0)
        axes.spines["left"].set_visible(False)

    described = f"{title}: the {axis.lower()}. The table that goes with it has the figures."
    draw, height = (grid, 80 + 26 * len(series)) if len(series) > MOST_SIDE_BY_SIDE else (bars, 280)
    details = [f"Bars show the {axis.lower()}{', for each system by itself' if series[0].name else ''}."]
    cut = {one.name: one.colour for one in series if len(one.name) > LONGEST_LABEL}
    return Chart(name, title, described, draw, height, details=details, legend=cut)


def _name_categories(axes: "Axes", categories: Sequence[Category], theme: Theme) -> None:
    step = ceil(len(categories) / (7 if theme.narrow else 11))
    room = max(6, (36 if theme.narrow else 72) * step // len(categories))
    names = []
    for parts in categories[::step]:
        lines = [line for part in parts for line in wrap(label(part, 60), room, max_lines=2, placeholder="…")]
        names.append("\n".join(lines))
    axes.set_xticks(range(0, len(categories), step), names)
