"""Numbers that a text gives in words."""

import re
from collections.abc import Iterator
from functools import cache

from core.languages import base_language
from translation.checks.reading.locales import cardinals, other_number_words, scales
from translation.checks.reading.quantities import Quantity
from translation.checks.reading.words import CheckedText

LONGEST = 5  # words in a number
JOINING = {"de", "nl", "pl", "sv", "da", "no", "nb", "fi", "hu", "it"}  # "zweiteilig", "dwuosobowy"
_ROMAN = re.compile(r"\b(X{0,3})(IX|IV|V?I{0,3})(?<=[IVX])(?:e|er|ème)?\b")
_ROMAN_ONES = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def spelled_values(text: CheckedText) -> set[float]:
    """Every number that its words might stand for. It is generous, and serves only to excuse digits."""
    values: set[float] = {
        10 * len(tens) + _ROMAN_ONES.index(ones) for tens, ones in _ROMAN.findall(text.prose)
    }
    tables = cardinals(text.language), other_number_words(text.language)
    joins = base_language(text.language) in JOINING
    for at, word in enumerate(text.words):
        keys = [tuple(text.words[at : at + count]) for count in range(1, LONGEST + 1)]
        keys += [(word[:length],) for length in range(3, min(len(word), 20))] if joins else []
        for key in keys:
            for value in (table[key] for table in tables if key in table):
                following = "".join(text.words[at + len(key) : at + len(key) + 1])
                multipliers = _scales(text.language)
                scale = multipliers.get(following) or multipliers.get(word[len(key[0]) :], 1)
                values |= {value, value * scale}
    return values


def plain_cardinals(text: CheckedText) -> Iterator[Quantity]:
    """The words for two to twelve. "One" is too often an article or a pronoun."""
    table = _small(text.language)
    for at, word in enumerate(text.words):
        if word in table:
            yield Quantity(*text.span(at), word, (table[word],))


def has_plain_cardinal(text: CheckedText) -> bool:
    return not _small(text.language).keys().isdisjoint(text.distinct)


@cache
def _small(language: str) -> dict[str, float]:
    # A single character, such as 三, is part of many words.
    words = ((key[0], value) for key, value in cardinals(language).items() if len(key) == 1)
    return {word: value for word, value in words if 2 <= value <= 12 and len(word) > 1}


_scales = cache(scales)
