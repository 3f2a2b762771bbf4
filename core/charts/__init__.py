"""A chart, described once. `analytics/chart.html` shows it, and `rendering.chart_file` draws it.

Describing a chart does not import matplotlib.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from core.colours import SYSTEM_COLOURS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHART_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
WIDE, NARROW = 560, 330  # CSS pixels


@dataclass(frozen=True)
class Theme:
    """The colours of static/site/base.css, and whether the chart is for a phone."""

    dark: bool = False
    narrow: bool = False

    @property
    def ink(self) -> str:
        return "#e6e9ef" if self.dark else "#1b2230"

    @property
    def muted(self) -> str:
        return "#a3acbb" if self.dark else "#586173"

    @property
    def line(self) -> str:
        return "#303642" if self.dark else "#dde1e8"

    @property
    def paper(self) -> str:
        return "#1b1f27" if self.dark else "#ffffff"


@dataclass(frozen=True)
class Chart:
    name: str  # in addresses and file names
    title: str
    description: str  # for those who cannot see it
    draw: Callable[["Figure", Theme], None]
    height: int  # CSS pixels, at either width
    note: str = ""  # what its dots and bars mean
    # The rest is printed only in a download, which has no page around it.
    details: Sequence[str] = ()  # sentences
    legend: Mapping[str, int | None] = field(default_factory=dict)  # systems, with their colours
    shortened: Sequence[str] = ()  # the names that its labels cut
    short_title: str = ""  # on a page whose heading already names the criterion


def colour_of(index: int | None) -> str:
    return SYSTEM_COLOURS[-1 if index is None else index]
