"""A model's learning curves."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from django.utils import timezone
from django.utils.timesince import timeuntil

from core.charts import Chart, Theme
from core.colours import SYSTEM_COLOURS
from training.models import TrainedModel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLES = {"loss": "Training loss", "dev_bleu": "Dev BLEU"}
MOST_MARKERS = 40


def charts_of(model: TrainedModel) -> dict[str, Chart]:
    # PBSMT reports no loss, and its steps are rounds of tuning.
    steps = "Updates" if any(point["loss"] is not None for point in model.curve) else "Tuning rounds"
    charts = {}
    for name, title in TITLES.items():
        points = [(point["step"], point[name]) for point in model.curve if point[name] is not None]
        if points:
            description = f"{title} went from {points[0][1]:.2f} to {points[-1][1]:.2f}."
            draw = partial(_draw, points, steps, model.curve[-1]["step"])
            charts[name] = Chart(name, title, description, draw, height=220)
    return charts


def time_left(model: TrainedModel) -> str:
    seconds, now = model.seconds_left, timezone.now()
    if seconds is None:
        return ""
    return "under a minute" if seconds < 60 else timeuntil(now + timedelta(seconds=seconds + 30), now)


def _draw(points: Sequence[tuple[int, float]], steps: str, last: int, figure: "Figure", theme: Theme) -> None:
    from matplotlib.ticker import MaxNLocator

    axes = figure.subplots()
    colour, marker = SYSTEM_COLOURS[4 if theme.dark else 0], "o" if len(points) <= MOST_MARKERS else ""
    axes.plot(*zip(*points, strict=True), color=colour, marker=marker, markersize=3, clip_on=False)
    axes.set(xlabel=steps, xlim=(0, max(1, last)))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.ticklabel_format(useOffset=False)
    axes.grid(axis="y")
