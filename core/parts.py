"""The parts of a product. Any name but these two is an item specific, such as "Colour"."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from core.markup import is_html, visible_text

TITLE, DESCRIPTION = "title", "description"

_STRUCTURE = re.compile(r"</[a-z]\w*\s*>|<(?:br|li)\s*/?>", re.IGNORECASE)


class StoredText(NamedTuple):
    """A text as the site keeps it. Whatever reads `visible` needs to know nothing of markup."""

    visible: str
    html: str  # as the file had it; empty for plain text

    @property
    def written(self) -> str:
        return self.html or self.visible


def packed_markup(texts: Sequence[StoredText]) -> list[str]:
    """For a list that is stored beside their visible texts. It is empty if none has markup."""
    return [text.html for text in texts] if any(text.html for text in texts) else []


def unpacked(visible: Sequence[str], markup: Sequence[str]) -> list[StoredText]:
    return [StoredText(*pair) for pair in zip_longest(visible, markup, fillvalue="")]


def is_description(part: str) -> bool:
    """Short ones are too."""
    return DESCRIPTION in part


def holds_html(part: str, written: str) -> bool:
    """A title never does. An item specific needs a closing tag or a break, so a size `<S>` stays text."""
    if part in ("", TITLE):
        return False
    return (is_description(part) or bool(_STRUCTURE.search(written))) and is_html(written)


def stored_text(written: str, part: str) -> StoredText:
    if holds_html(part, written):
        return StoredText(visible_text(written), written)
    return StoredText(written, "")
