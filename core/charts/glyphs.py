"""A PNG or PDF is drawn with the server's fonts, which may lack a name's script."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from core.charts.labels import labels
from core.romanisation import romanised, tags_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LONGEST_TICK = 30
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~…]+")


def romanise_missing(figure: "Figure", families: Sequence[str]) -> None:
    """Spell out the words that would be drawn as a row of empty boxes, all alike."""
    from matplotlib.font_manager import FontProperties, findfont, get_font
    from matplotlib.text import Text

    ticks = {
        axis: [tick.get_text() for tick in axis.get_ticklabels()]
        for axes in figure.axes
        for axis in (axes.xaxis, axes.yaxis)
    }
    texts = figure.findobj(Text)
    words = {word for text in texts for word in _WORD.findall(text.get_text())}
    fonts = [get_font(findfont(FontProperties(family=[family]))) for family in families]
    missing = {w for w in words if not all(any(f.get_char_index(ord(c)) for f in fonts) for c in w)}
    spellings = {word: romanised(word) + tag for word, tag in tags_of(missing, words - missing).items()}

    def spelt(text: str) -> str:
        return _WORD.sub(lambda word: spellings.get(word[0], word[0]), text)

    for text in texts:
        text.set_text(spelt(text.get_text()))
    # An axis writes its labels anew when it is drawn.
    for axis, names in ticks.items():
        if names != [spelt(name) for name in names]:
            short = labels((line for name in names for line in spelt(name).split("\n")), LONGEST_TICK)
            axis.set_ticklabels(
                ["\n".join(map(short.__getitem__, spelt(name).split("\n"))) for name in names]
            )
