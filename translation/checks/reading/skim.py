"""A quick look that tells most sound translations, whose numbers then need no full reading."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from translation.checks.reading.quantities import DIGIT, FRACTIONS, number_values, reader
from translation.checks.reading.words import CheckedText

# A sign, a number, and what follows it up to the next space. Looking ahead passes over words quickly.
_MEASURE = re.compile(rf"(?![a-z ])([-–.]|[$€£¥] ?)?([\d{FRACTIONS}]+(?:[.,:/]\d+)*)[ \xa0-]?([^\s\d,;()]*)")
_TIMES = re.compile(r"[ap]\.?m\b|h\b")
_SIDES = re.compile(r"[lwhdbtp](?:x|\b)")
# Without one of these, a letter after a number is no side: it is a unit, or part of a model's name.
_SIZE = re.compile(r"[x×*] ?\d|\d ?[lwhdbtp]\)? ?(?:[cm]m|in)")


def agree_at_a_glance(source: CheckedText, output: CheckedText) -> bool:
    """Whether both have the same numbers and units in the same order. False only means: read on."""
    given = _skimmed(source)
    return None not in given and given == _skimmed(output)


def _skimmed(text: CheckedText) -> list[object]:
    if not (first := DIGIT.search(text.lowered)):
        return []
    measures = _MEASURE.findall(text.lowered, max(0, first.start() - 2))
    found = list(map(_meanings(text.language, True), measures))
    if None in found and not _SIZE.search(text.lowered):
        return list(map(_meanings(text.language, False), measures))
    return found


@cache
def _meanings(language: str, has_sides: bool) -> Callable[[tuple[str, str, str]], object]:
    own = reader(language)
    letters = {name for name in own.scales if len(name) == 1 and name.isascii()}  # "4K" may always be just 4
    openers = {name.split()[0] for name in own.units if " " in name} | (own.scales.keys() - letters)

    @lru_cache(maxsize=1 << 16)
    def units_of(word: str) -> frozenset[str] | None:
        """None where it depends on the words that follow."""
        if word.rstrip(".") in openers or _TIMES.match(word) or (has_sides and _SIDES.match(word)):
            return None
        suffix = own.suffixes.after(word, 0)
        if not suffix or suffix[1] in letters - own.units.keys():
            return frozenset()
        return own.units[suffix[1]].units if suffix[1] in own.units and suffix[1] not in openers else None

    @lru_cache(maxsize=1 << 16)
    def meaning(measure: tuple[str, str, str]) -> object:
        sign, digits, word = measure
        if (units := units_of(word)) is None:
            return None
        is_decimal = digits.replace(",", "").replace(".", "").isdecimal() and len(digits) < 30
        values = number_values(digits, own.decimal)[0] if is_decimal else ()
        return sign, values or digits, units

    return meaning
