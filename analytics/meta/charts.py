"""The charts of a meta-evaluation."""

from typing import TYPE_CHECKING

import numpy as np

from analytics.charts.intervals import IntervalRow, interval_chart
from analytics.figures import BARS
from analytics.meta.tables import Tables
from analytics.stats.meta.results import MetricResult
from core.charts import Chart, Theme, colour_of
from core.charts.labels import label, labels
from core.tables import written
from core.wording import better_end, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_IN_A_LEGEND = 6
LONGEST_LABEL = 18
# With more distinct judgments than this, points seldom hide each other.
MOST_COLUMNS = 15


def agreement_chart(tables: Tables) -> Chart | None:
    """The figure that the advice rests on, for each metric."""
    paired = "decided" in tables.evaluation.rankings
    rows = []
    for metric in tables.metrics:
        figure = metric.decided if paired else metric.pearson
        if figure.value is not None:
            text = written(figure.value, ".0%" if paired else ".2f")
            leads = tables.ranks.get(metric.name) == 1
            rows.append(
                IntervalRow(metric.label, "", figure.value, figure.low, figure.high, text, None, leads)
            )
    if not rows:
        return None
    return interval_chart(
        "agreement",
        "Agreement with the annotators",
        rows,
        axis="Decided pairs ordered alike" if paired else "Pearson's correlation",
        shares=paired,
        note=f"{BARS}." + (" A filled dot shares the first rank." if tables.ranks else ""),
        details=[f"On the outputs of {listed(list(tables.evaluation.human_scores))}."],
        line="chance",
    )


def scatter_chart(tables: Tables, metric: MetricResult) -> Chart | None:
    evaluation, criterion = tables.evaluation, tables.criterion
    points = [point for point in evaluation.scatter if metric.name in point.metrics]
    if not points:
        return None
    human = np.array([point.human for point in points])
    scores = np.array([point.metrics[metric.name] for point in points])
    systems = {point.system: tables.colours.get(point.system) for point in points}
    levels = np.unique(human)
    discrete = 1 < len(levels) <= MOST_COLUMNS

    def draw(figure: "Figure", theme: Theme) -> None:
        from matplotlib.lines import Line2D

        axes = figure.subplots()
        spread = 0.3 * np.diff(levels).min() if discrete else 0
        across = human + np.random.default_rng(0).uniform(-spread, spread, len(points))
        colours = [colour_of(systems[point.system]) for point in points]
        axes.scatter(across, scores, s=11, c=colours, alpha=0.6, linewidths=0)
        if discrete:
            medians = [np.median(scores[human == level]) for level in levels]
            axes.plot(levels, medians, "-o", color=theme.ink, linewidth=1.2, markersize=3.5)
        if 1 < len(criterion.points) <= MOST_COLUMNS:
            axes.set_xticks([point.value for point in criterion.points])
        axes.set_xlabel(f"Median judgment ({better_end(criterion.lower_is_better)})")
        axes.set_ylabel(f"{label(metric.label)} ({better_end(metric.lower_is_better)})")
        axes.grid(axis="y")
        if len(systems) <= MOST_IN_A_LEGEND:
            dots = [Line2D([], [], marker="o", ls="", color=colour_of(one)) for one in systems.values()]
            names = list(labels(systems, 14 if theme.narrow else LONGEST_LABEL).values())
            figure.legend(dots, names, loc="outside upper left", ncols=2 if theme.narrow else 3)

    outputs = metric.correlations.pooled.points if metric.correlations else len(points)
    note = "Each dot is an output."
    if len(points) < outputs:
        note = f"A sample of {len(points):,} of the {outputs:,} outputs."
    if discrete:
        note += " Dots are spread sideways, and the line joins the metric's medians."
    title = f"{metric.label} against the median judgment"
    described = f"{title}: a scatter plot of {len(points):,} outputs."
    many = len(systems) > MOST_IN_A_LEGEND
    legend = {name: colour for name, colour in systems.items() if many or len(name) > LONGEST_LABEL}
    return Chart("scatter", title, described, draw, 340, note, legend=legend)
