"""A chart as SVG, PDF or PNG."""

import io
import threading
import warnings
from typing import Any
from xml.etree import ElementTree

from core.charts import NARROW, WIDE, Chart, Theme
from core.charts.caption import add_caption
from core.charts.glyphs import romanise_missing

SVG = "http://www.w3.org/2000/svg"
PIXELS_PER_INCH = 96
SCREEN_FONTS = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Noto Sans', sans-serif"
# For scripts that matplotlib's own font lacks, where the machine has them.
MORE_FONTS = ("Noto Sans CJK JP", "Noto Sans", "Arial Unicode MS", "Microsoft YaHei")

# matplotlib's settings belong to the whole process.
_drawing = threading.Lock()


def chart_file(
    chart: Chart,
    format: str,
    theme: Theme | None = None,
    *,
    simulated: bool = False,
    captioned: bool = False,
    source: str = "",
) -> bytes:
    """`format` is one of `CHART_TYPES`. A `captioned` chart stands alone, with `source` under its title."""
    import matplotlib
    from matplotlib.figure import Figure

    theme = theme or Theme()
    size = ((NARROW if theme.narrow else WIDE) / PIXELS_PER_INCH, chart.height / PIXELS_PER_INCH)
    file = io.BytesIO()
    with _drawing, matplotlib.rc_context(_settings(theme)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size, layout="constrained")
        chart.draw(figure, theme)
        if simulated:
            figure.suptitle("Simulated judgments", x=0.995, ha="right", size=7, color=theme.muted)
        if captioned:
            add_caption(figure, chart, theme, source)
        if format != "svg":
            romanise_missing(figure, matplotlib.rcParams["font.family"])
        paper = "none" if format == "svg" and not captioned else theme.paper
        figure.savefig(
            file, format=format, dpi=300, facecolor=paper, bbox_inches="tight" if captioned else None
        )
    return _without_styles(file.getvalue()) if format == "svg" else file.getvalue()


def _settings(theme: Theme) -> Any:
    from matplotlib.font_manager import get_font_names

    return {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
        "font.family": ["DejaVu Sans", *sorted(set(MORE_FONTS) & set(get_font_names()))],
        "font.size": 9,
        "text.color": theme.ink,
        "axes.facecolor": "none",
        "axes.edgecolor": theme.line,
        "axes.labelcolor": theme.muted,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": theme.line,
        "grid.linewidth": 0.6,
        "xtick.color": theme.line,
        "ytick.color": theme.line,
        "xtick.labelcolor": theme.muted,
        "ytick.labelcolor": theme.muted,
        "legend.frameon": False,
        "legend.handlelength": 1,
        "legend.handletextpad": 0.5,
        "legend.columnspacing": 1.4,
    }


def _without_styles(svg: bytes) -> bytes:
    """Turn styles into attributes, since the content security policy forbids styles within a document."""
    root = ElementTree.fromstring(svg)
    root.attrib |= {"stroke-linejoin": "round", "font-family": SCREEN_FONTS}
    for element in list(root.iter()):
        for rule in filter(None, element.attrib.pop("style", "").split(";")):
            name, _, value = (part.strip() for part in rule.partition(":"))
            if name != "font-family":
                element.set(name, value)
        for child in [*element.findall(f"{{{SVG}}}style"), *element.findall(f"{{{SVG}}}metadata")]:
            element.remove(child)
    ElementTree.register_namespace("", SVG)
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
