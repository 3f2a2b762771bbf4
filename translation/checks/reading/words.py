"""A text and its words."""

import re
from typing import NamedTuple

from core.languages import UNSPACED
from core.parts import StoredText
from translation.checks.reading.codes import without_codes

_MARKS = "\u00ad\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0981-\u0dff"  # within words, though no letters
WORD = re.compile(rf"[^\W_{UNSPACED}]++(?:[{_MARKS}]++[^\W_{UNSPACED}]*+)*+|[{UNSPACED}]")
_LATIN_WORD = re.compile("[0-9a-zß-öø-ÿ]+")  # several times quicker
# In ASCII, blanking the rest and splitting is quicker still.
_ONLY_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_BEYOND_LATIN = re.compile("[^\0-\x7f\xa0ß-ÿ°–—‘-„€«»®™£×]")
_PLAIN_FORMS = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F) if chr(code) not in "，："}
    | dict(zip("₀₁₂₃₄₅₆₇₈₉٫٬−‑\u2009\u202f", "0123456789.,--\xa0\xa0", strict=True))
)
LONGEST_QUOTE = 60


class TextSpan(NamedTuple):
    start: int
    end: int


class CheckedText:
    def __init__(self, stored: StoredText, language: str) -> None:
        self.visible, self.html = stored
        self.language = language
        self.prose = without_codes(self.visible)
        # In lower case and without full-width forms, at the same offsets. "İ" alone would grow.
        self.lowered = self.prose.replace("İ", "i").lower()
        self._word = _LATIN_WORD
        if self.lowered.isascii():
            self.words: list[str] = self.lowered.encode().translate(_ONLY_WORDS).decode().split()
        else:
            if _BEYOND_LATIN.search(self.lowered):
                self.lowered, self._word = self.lowered.translate(_PLAIN_FORMS), WORD
            self.words = self._word.findall(self.lowered)
        self.distinct = set(self.words)
        self._places: list[tuple[int, int]] = []

    def span(self, first: int, count: int = 1) -> TextSpan:
        """Where some consecutive words stand."""
        places = self._places or self._find_places()
        return TextSpan(places[first][0], places[first + count - 1][1])

    def spellings(self, first: int, count: int) -> list[str]:
        """Some consecutive words in their own case."""
        places = self._places or self._find_places()
        return [self.visible[start:end] for start, end in places[first : first + count]]

    def _find_places(self) -> list[tuple[int, int]]:
        self._places = list(map(re.Match.span, self._word.finditer(self.lowered)))
        return self._places

    def quote(self, span: TextSpan) -> str:
        return quoted(self.visible[span.start : span.end])


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text[:LONGEST_QUOTE]}…”" if len(text) > LONGEST_QUOTE else f"“{text}”"


def words_of(text: str) -> list[str]:
    return CheckedText(StoredText(text, ""), "").words
