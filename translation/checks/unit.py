from collections.abc import Iterator
from functools import cache

from translation.checks.base import Check, CheckedPair, Finding
from translation.checks.messages import worded
from translation.checks.reading.locales import locale_of
from translation.checks.reading.quantities import Quantity
from translation.checks.reading.units import spellings
from translation.checks.reading.words import CheckedText

# These are put in many ways ("5-jährig", "aged 5"), so only a swap is certain.
MAY_BE_LEFT_OUT = {"duration", "money", "temperature"}


class Unit(Check):
    name, label = "unit", "Unit"
    summary = "A number is kept, but its unit or currency is swapped or lost."

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        reported = set()
        for given, written in pair.quantities.units:
            if given.unit_span in reported:  # 10 x 20 cm has one unit
                continue
            if _is_swapped(given, written) or _is_lost(given, written, pair.output):
                reported.add(given.unit_span)
                source, output = given.whole_span, written.whole_span
                text = pair.source.quote(source)
                message = worded("{text} lost its unit.", text=text)
                if written.unit:
                    message = worded("{text} became {other}.", text=text, other=pair.output.quote(output))
                yield self.finding(message, [source], [output])


def _is_swapped(given: Quantity, written: Quantity) -> bool:
    if not given.unit or not written.unit:
        return False
    is_doubtful = given.unit.is_doubtful or written.unit.is_doubtful
    return not is_doubtful or bool(given.dimensions & written.dimensions)


def _is_lost(given: Quantity, written: Quantity, output: CheckedText) -> bool:
    if written.unit or not given.unit or not given.unit.is_plain or given.dimensions & MAY_BE_LEFT_OUT:
        return False
    if not locale_of(output.language):
        return False
    # It may stand elsewhere, or be inflected: "Length (cm): 30", "13-calowy".
    symbols, beginnings = _traces(given.unit.units, output.language)
    return not any(symbol in output.lowered for symbol in symbols) and not any(
        word.lstrip("0123456789").startswith(beginnings) for word in output.words
    )


@cache
def _traces(units: frozenset[str], language: str) -> tuple[list[str], tuple[str, ...]]:
    own = [text for text, each in spellings(language).items() if each.units & units and each.is_plain]
    return [text for text in own if not text.isascii() or not text.isalpha()], tuple(text[:5] for text in own)
