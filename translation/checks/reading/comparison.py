"""Which number of an output answers which of its source, and which are left over."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from translation.checks.reading.locales import locale_of
from translation.checks.reading.quantities import Quantity, quantities
from translation.checks.reading.skim import agree_at_a_glance
from translation.checks.reading.spelled import has_plain_cardinal, plain_cardinals, spelled_values
from translation.checks.reading.units import is_conversion
from translation.checks.reading.words import CheckedText

# Each stage compares all with all. Longer lists of numbers are first thinned out in one pass.
MOST_COMPARED = 60
SHORTEST_TELEPHONE = 7  # digits


class Mismatches(NamedTuple):
    numbers: Sequence[tuple[Quantity | None, Quantity | None]] = ()  # changed, lost or added
    units: Sequence[tuple[Quantity, Quantity]] = ()  # the same number, with another unit or only one


_NONE = Mismatches()


def differences(source: CheckedText, output: CheckedText) -> Mismatches:
    if agree_at_a_glance(source, output):
        return _in_words(source, output)
    given, written = quantities(source), quantities(output)
    lost, added = _without_equals(given, written)
    if not lost and not added:
        return _in_words(source, output)
    lost, added = lost[:MOST_COMPARED], added[:MOST_COMPARED]
    _pair_off(lost, added, _is_same)
    _pair_off(lost, added, _converts)
    # "12 in (30 cm)" may lose or gain either half.
    lost = [a for a in lost if not any(_converts(a, b) and not _has_value(a, added) for b in written)]
    added = [b for b in added if not any(_converts(a, b) and not _has_value(b, lost) for a in given)]
    units = _pair_off(lost, added, _same_value)
    if not (locale_of(source.language) and locale_of(output.language)):  # its "million" is not known
        _pair_off(lost, added, lambda a, b: _pieces(a) == _pieces(b))
    _pair_off_pieces(lost, added)
    lost, added = _not_spelled(lost, output), _not_spelled(added, source)
    if not (lost and added):  # saying a number once that the other says twice changes nothing
        lost = [a for a in lost if not any(_is_same(a, b) for b in written)]
        added = [b for b in added if not any(_is_same(a, b) for a in given)]
    if added and not lost:
        said = spelled_values(output) | {value for b in written for value in b.values}
        lost = [a for a in plain_cardinals(source) if a.values[0] not in said][: len(added)]
    changed = _pair_off(lost, added, lambda a, b: bool(a.dimensions & b.dimensions))
    return Mismatches([*changed, *zip_longest(lost, added)], units)


def _without_equals(given: list[Quantity], written: list[Quantity]) -> tuple[list[Quantity], list[Quantity]]:
    waiting: dict[object, list[Quantity]] = {}
    for each in written:
        waiting.setdefault((each.values or each.digits, each.unit and each.unit.units), []).append(each)
    lost = []
    for each in given:
        if equals := waiting.get((each.values or each.digits, each.unit and each.unit.units)):
            equals.pop(0)
        else:
            lost.append(each)
    return lost, sorted((each for left in waiting.values() for each in left), key=lambda each: each.start)


def _pair_off(
    lost: list[Quantity], added: list[Quantity], fit: Callable[[Quantity, Quantity], bool]
) -> list[tuple[Quantity, Quantity]]:
    """Takes the pairs out of both lists."""
    pairs = []
    for a in list(lost):
        if b := next((b for b in added if fit(a, b)), None):
            lost.remove(a)
            added.remove(b)
            pairs.append((a, b))
    return pairs


def _same_value(a: Quantity, b: Quantity) -> bool:
    return any(value in b.values for value in a.values)


def _has_value(quantity: Quantity, others: list[Quantity]) -> bool:
    return any(_same_value(quantity, other) for other in others)


def _is_same(a: Quantity, b: Quantity) -> bool:
    return _same_value(a, b) and (
        bool(a.unit.units & b.unit.units) if a.unit and b.unit else a.unit is b.unit
    )


def _converts(a: Quantity, b: Quantity) -> bool:
    if not a.unit or not b.unit or (a.unit.units == b.unit.units and not (a.inches or b.inches)):
        return False
    if (a.inches or b.inches) and _same_value(a, b):
        return False
    return any(is_conversion(*one, *other) for one in a.measures for other in b.measures)


def _pair_off_pieces(lost: list[Quantity], added: list[Quantity]) -> None:
    """Dates, times and telephone numbers are cut up differently from one language to the next."""
    if not lost or not added:
        return
    if len(lost) > 1 or len(added) > 1:
        has_decimals = any(not each.is_divisible and not each.digits.isdecimal() for each in lost + added)
        figures = _figures(lost)
        if (
            len(figures) >= SHORTEST_TELEPHONE
            and not has_decimals
            and figures == _figures(added)
            and len(lost) != len(added)
        ):
            lost.clear()
            added.clear()
    for own, others in ((lost, added), (added, lost)):
        for whole in [each for each in own if each.is_divisible or _may_be_date(each, others)]:
            wanted = _pieces(whole)
            used = []
            for other in others:
                pieces = _pieces(other)
                is_cut = other.is_divisible or len(pieces) == 1 or not whole.values
                if is_cut and Counter(pieces) <= Counter(wanted) and not _both_numbers(whole, other):
                    wanted = list((Counter(wanted) - Counter(pieces)).elements())
                    used.append(other)
            # The month of a date may have become a word, and a full hour needs no minutes.
            if used and (not any(wanted) or (not whole.values and len(wanted) == 1 and wanted[0] <= 12)):
                own.remove(whole)
                others[:] = [other for other in others if other not in used]
    _pair_off(lost, added, lambda a, b: _is_short_year(a, b) or _is_short_year(b, a))


def _both_numbers(a: Quantity, b: Quantity) -> bool:
    """Then their values have been compared: "1 000" is not "1"."""
    return bool(a.values and b.values) and (
        len(_pieces(a)) == len(_pieces(b)) or (a.values[0] >= 1000 > b.values[0] and 0 in _pieces(a))
    )


def _may_be_date(quantity: Quantity, others: list[Quantity]) -> bool:
    """As in "24.12." beside "12/24". But "10.5" beside "10, 5" is a decimal that was torn apart."""
    if quantity.unit or not re.fullmatch(r"[0-3]?\d\.(0\d|1[0-2])", quantity.digits):
        return False
    singles = [other.values[0] for other in others if other.digits.isdecimal()]
    return all(piece in singles for piece in _pieces(quantity))


def _pieces(quantity: Quantity) -> list[int]:
    return [int(piece) for piece in re.findall(r"\d+", quantity.digits)]


def _figures(some: list[Quantity]) -> str:
    return re.sub(r"\D", "", "".join(each.digits for each in some))


def _is_short_year(short: Quantity, year: Quantity) -> bool:
    """As in "the 80s" beside "die 1980er"."""
    is_year = len(year.digits) == 4 and year.digits[:2] in ("19", "20") and not year.unit
    return is_year and short.digits == year.digits[2:] and short.dimensions <= {"duration"}


def _not_spelled(left: list[Quantity], other: CheckedText) -> list[Quantity]:
    values = spelled_values(other) if left else set()
    return [each for each in left if values.isdisjoint(each.values)]


def _in_words(source: CheckedText, output: CheckedText) -> Mismatches:
    """Finds "two" as "drei". A number word that is merely lost or added is mostly a turn of phrase."""
    if not (has_plain_cardinal(source) and has_plain_cardinal(output)):
        return _NONE
    lost = _not_spelled(list(plain_cardinals(source)), output)
    return Mismatches(list(zip(lost, _not_spelled(list(plain_cardinals(output)), source), strict=False)))
