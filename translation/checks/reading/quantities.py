"""The numbers of a text, each with its value and its unit."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

from core.languages import UNSPACED
from translation.checks.reading.locales import decimal_sign, scales
from translation.checks.reading.units import CURRENCIES, DIMENSION, Spelling, spellings
from translation.checks.reading.words import CheckedText, TextSpan

FRACTIONS = "¼½¾⅓⅔⅛⅜⅝⅞"
DIGIT = re.compile(rf"[\d{FRACTIONS}]")
_NUMBER = re.compile(
    rf"""(?=[\d{FRACTIONS}])(?:
    (?P<plain>\d{{1,30}}+(?![.,:/'’h{FRACTIONS}]|[ \xa0-][\d{FRACTIONS}h]|[ \xa0]?[ap]\.?m\b))
    |(?P<time>(?P<hour>[012]?\d)(?:
        (?:[:.](?P<minute>[0-5]\d))?[ \xa0]?(?P<half>[ap])\.?m\b(?![ ]\d)
        |(?::|[ \xa0]?h[ \xa0]?)(?P<minutes>[0-5]\d)(?![\d:]|[.,]\d)))
    |(?:(?P<whole>\d{{1,4}})[ \xa0-]?)??(?:(?P<sign>[{FRACTIONS}])
        |(?<!\d)(?P<above>[1-9]|1[1-5])/(?P<below>[2348]|16|32)(?![\d/]|[.,]\d))
    |\d{{1,3}}(?:[ \xa0'’]\d{{3}}){{1,6}}(?!\d)(?:[.,]\d{{1,30}})?
    |\d{{1,30}}(?:[.,]\d{{1,30}}){{0,8}})""",
    re.VERBOSE,
)
_GROUPING = re.compile("[ \xa0'’]")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,](\d+))?")
# What stands between numbers that share the last one's unit: 10 x 20 cm, 5 to 8 kg, 10L x 20W cm.
_LINK = re.compile(
    r" ?(?:\(?[lwhdbtp]\)? ?)?(?:[x×*/~〜–-]|to|by|bis|à|a|al|do|tot|and|und|et|至|到) ?(?:[lwhdbtp] ?)?"
)
_SIDE = re.compile(r" ?\(?[lwhdbtp]\)?(?= ?[x×*] ?\d)")  # a length or a width, and no litre or watt
_LAST_SIDE = re.compile(r" ?\(?[lwhdbtp]\)?(?= ?(?:[cm]m|in))")
# A word may have an ending ("3 Metern"). An x or a side may follow at once ("10cmx20cm", '10"W').
_WORD_END = (
    r"(?:(?<=[^\W\d]{4})(?:e?[ns]|e))?"
    r"(?:(?![a-zß-öø-ÿĀ-žа-яё]|['’][a-zé])|(?=x ?\d)|(?<=\W)(?=[lwhdb]\b))"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SYMBOLS = {symbol: Spelling(frozenset({unit}), False, False) for unit, symbol in CURRENCIES.items()}
_TEMPERATURES = {"celsius", "fahrenheit"}


@dataclass(slots=True, eq=False)
class Quantity:
    start: int
    end: int  # of the number, with its scale
    digits: str  # as written
    values: tuple[float, ...]  # all that it may mean; none for a date or a version
    is_divisible: bool = False  # it may as well be several numbers: "12 128", "3/4", "1.2.2020"
    unit: Spelling | None = None
    unit_span: TextSpan | None = None
    inches: float | None = None  # the sum, for each part of 5'10"

    @property
    def span(self) -> TextSpan:
        return TextSpan(self.start, self.end)

    @property
    def whole_span(self) -> TextSpan:
        """With its unit."""
        start, end = self.unit_span or self.span
        return TextSpan(min(start, self.start), max(end, self.end))

    @property
    def measures(self) -> list[tuple[float, str]]:
        own = [(value, unit) for value in self.values for unit in self.unit.units] if self.unit else []
        return [*own, (self.inches, "inch")] if self.inches else own

    @property
    def dimensions(self) -> set[str]:
        return {DIMENSION[unit] for unit in self.unit.units} if self.unit else set()


class _Suffixes:
    """Finds the longest of some spellings after a number."""

    def __init__(self, texts: list[str]) -> None:
        by_initial = defaultdict(list)
        for text in sorted(texts, key=len, reverse=True):
            by_initial[text[0]].append(re.escape(text).replace(r"\ ", r"\.?[ \xa0-]"))
        self.patterns = {initial: f"({'|'.join(own)})" for initial, own in by_initial.items()}
        self.compiled: dict[str, re.Pattern[str]] = {}

    def after(self, text: str, at: int) -> re.Match[str] | None:
        if text[at : at + 1] in " \xa0-":
            at += 1
        if (initial := text[at : at + 1]) not in self.patterns:
            return None
        if initial not in self.compiled:
            ending = "" if _UNSPACED.match(initial) else _WORD_END
            self.compiled[initial] = re.compile(self.patterns[initial] + ending)
        return self.compiled[initial].match(text, at)


class _Reader:
    def __init__(self, language: str) -> None:
        self.decimal = decimal_sign(language)
        self.scales, self.units = scales(language), spellings(language)
        self.suffixes = _Suffixes([*self.scales, *self.units])

    def read(self, text: str, first_digit: int) -> list[Quantity]:
        found: list[Quantity] = []
        at = 0
        for number in _NUMBER.finditer(text, first_digit):
            if number.start() < at:  # the 2 of "m2"
                continue
            quantity = self._number(number)
            at = self._add_suffixes(quantity, text)
            if found and found[-1].end == quantity.start and _continues(found[-1], quantity, text):
                quantity.start, quantity.values = (
                    found[-1].start,
                    (found.pop().values[0] + quantity.values[0],),
                )
            found.append(quantity)
        for index in range(len(found) - 1, 0, -1):
            if found[index].unit:
                _share_unit(found[index - 1], found[index], text)
        return found

    def _number(self, number: re.Match[str]) -> Quantity:
        (start, end), digits = number.span(), number[0]
        if number["plain"] and number.string[start - 1 : start] != ".":
            return Quantity(start, end, digits, (float(digits),))
        if number["time"]:  # 2:30 pm is 14.30, which is how many languages write it
            hour, minutes = int(number["hour"]), int(number["minute"] or number["minutes"] or 0)
            hours = (
                {hour, hour % 12 + 12 if number["half"] == "p" else hour % 12} if number["half"] else {hour}
            )
            return Quantity(start, end, digits, tuple(round(h + minutes / 100, 2) for h in hours), True)
        if number["sign"] or number["above"]:
            sign = number["sign"]
            part = unicodedata.numeric(sign) if sign else int(number["above"]) / int(number["below"])
            return Quantity(start, end, digits, (int(number["whole"] or 0) + part,), True)
        if digits.isdecimal() and number.string[max(0, start - 2) : start] in (".", " ."):
            return Quantity(start - 1, end, digits, (float(f"0.{digits}"), float(digits)))
        return Quantity(start, end, digits, *number_values(digits, self.decimal))

    def _add_suffixes(self, quantity: Quantity, text: str) -> int:
        """Returns where the next number may start."""
        at = quantity.end
        if side := _LAST_SIDE.match(text, at):
            at = side.end()
        suffix = self.suffixes.after(text, at)
        if suffix and (scale := self.scales.get(name := _name(suffix))):
            scaled = tuple(round(value * scale, 6) for value in quantity.values)
            if len(name) == 1 and name.isascii():  # "4K" and "5m" need not be thousands and millions
                quantity.values += scaled
            else:
                quantity.values, quantity.end, quantity.is_divisible = scaled, suffix.end(), False
                suffix = self.suffixes.after(text, suffix.end() + text.startswith(".", suffix.end()))
        before = text[max(0, quantity.start - 2) : quantity.start]
        symbol = _SYMBOLS.get(before.rstrip()[-1:])
        if symbol and not (suffix and suffix[1] in _SYMBOLS) and not _follows_digit(text, quantity.start):
            start = quantity.start - len(before) + len(before.rstrip()) - 1
            quantity.unit, quantity.unit_span = symbol, TextSpan(start, start + 1)
        elif suffix and (unit := self.units.get(_name(suffix))) and not _is_side(text, quantity, suffix):
            quantity.unit, quantity.unit_span = unit, TextSpan(*suffix.span())
            if before in ("-", " -", "(-", " –") and unit.units & _TEMPERATURES:
                quantity.start, quantity.values = quantity.start - 1, tuple(-v for v in quantity.values)
            return suffix.end()
        return quantity.end


def _name(suffix: re.Match[str]) -> str:
    name = suffix[1]
    return name if name.isalpha() or name == "us-dollar" else re.sub(r"\.?[ \xa0-]", " ", name)


def _follows_digit(text: str, start: int) -> bool:
    """In "5 € 2 pieces" the euros are the first number's."""
    return text[max(0, start - 4) : start].rstrip()[:-1].rstrip()[-1:].isdecimal()


def _is_side(text: str, quantity: Quantity, suffix: re.Match[str]) -> bool:
    if len(suffix[1]) > 1 or suffix[1] not in "lwhdbtp":
        return False
    before = text[max(0, quantity.start - 4) : quantity.start]
    return bool(_SIDE.match(text, quantity.end) or re.search(r"[lwhdbtp] ?[x×*] ?$", before))


def _continues(first: Quantity, second: Quantity, text: str) -> bool:
    """As in 1万5000."""
    is_scaled = text[first.end - 1] in "千万萬亿億"
    return is_scaled and bool(first.values and second.values) and first.values[0] > second.values[0]


def _share_unit(first: Quantity, second: Quantity, text: str) -> None:
    assert second.unit
    if not first.unit:
        if "money" not in second.dimensions and _LINK.fullmatch(text, first.end, second.start):
            first.unit, first.unit_span = second.unit, second.unit_span
    elif "foot" in first.unit.units and "inch" in second.unit.units:
        is_adjacent = second.start - first.whole_span.end <= 1
        if is_adjacent and first.values and second.values:
            first.inches = second.inches = 12 * first.values[0] + second.values[0]


@lru_cache(maxsize=1 << 14)
def number_values(digits: str, decimal: str) -> tuple[tuple[float, ...], bool]:
    """Only "1,000" and "1.000" depend on the language: "13.3" is the same wherever it was copied to."""
    if digits.isdecimal():
        return (float(digits),), False
    joined = _GROUPING.sub("", digits)
    signs = [sign for sign in joined if sign in ".,"]
    as_decimal = (float(joined.replace(",", ".")),) if len(signs) < 2 else ()
    if joined == digits and (grouped := _GROUPED.fullmatch(digits)):
        whole = re.sub("[.,]", "", digits[: grouped.start(2)] if grouped[2] else digits)
        as_grouped = (float(f"{whole}.{grouped[2] or 0}"),)
        if len(signs) > 1 or decimal not in ("", signs[0]):
            return as_grouped, len(signs) > 1 and not grouped[2]
        return (as_decimal if decimal else as_decimal + as_grouped), False
    return as_decimal, joined != digits or not as_decimal


reader = cache(_Reader)


def quantities(text: CheckedText) -> list[Quantity]:
    first = DIGIT.search(text.lowered)
    return reader(text.language).read(text.lowered, first.start()) if first else []
