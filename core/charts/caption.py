"""What a chart needs around it as a file of its own. On a page, the page says these things."""

from collections.abc import Sequence
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from core.charts import Chart, Theme, colour_of
from core.charts.labels import one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

POINTS_PER_INCH = 72
LINE_HEIGHT, LETTER_WIDTH = 1.4, 0.58  # in font sizes


def add_caption(figure: "Figure", chart: Chart, theme: Theme, source: str) -> None:
    """It lies outside the figure, so the chart keeps its layout. Save it with a tight bounding box."""
    width, height = figure.get_size_inches() * POINTS_PER_INCH

    def lines(texts: Sequence[str], size: float) -> list[str]:
        room = int(width / (size * LETTER_WIDTH))
        return [line for text in texts for line in wrap(one_line(text), room, break_on_hyphens=False)]

    def write(text: str, x: float, baseline: float, **style: Any) -> None:
        figure.text(x / width, baseline / height, text, **style)

    above = height + 8
    for text, size, style in (
        (source, 8.5, {"color": theme.muted}),
        (chart.title, 11, {"weight": "bold"}),
    ):
        for line in reversed(lines([text], size * 1.1)):
            write(line, 3, above, size=size, **style)
            above += size * LINE_HEIGHT

    below, size = -14.0, 8
    for name, colour in chart.legend.items():
        write("●", 3, below, size=size + 1, color=colour_of(colour))
        for line in lines([name], size) or [""]:
            write(line, 15, below, size=size)
            below -= size * LINE_HEIGHT
    in_full = [name for name in chart.shortened if name not in chart.legend]
    notes = [chart.note, *chart.details, f"Names in full: {'; '.join(in_full)}" if in_full else ""]
    below -= 4 if chart.legend else 0
    for line in lines(notes, size):
        write(line, 3, below, size=size, color=theme.muted)
        below -= size * LINE_HEIGHT
