"""Finding the header among the first rows of a grid."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from exchange.formats.grids import Row

SAMPLE_ROWS = 60

_EBAY_NOTE = re.compile(r"#INFO|Info$")


def column_key(name: str) -> str:
    """A column's name without case, spaces and punctuation: `*Title`, `title` and `TITLE ` are one."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@dataclass(frozen=True)
class Header:
    row: Row
    known: int  # how many of its names the caller expects
    fitting: int  # how many rows, itself included, split into as many cells; 0 if most cannot be its rows


def find_header(rows: list[Row], known: Collection[str]) -> Header:
    """The first row that is as wide as the table, unless another has more of the `known` column keys."""
    rows = [row for row in rows if not _is_ebay_note(row, known)] or rows
    if not rows:
        return Header(Row(0, []), 0, 0)
    # Most common first, and the wider of two that are equally common.
    usual = max(Counter(map(_extent, rows)).items(), key=lambda item: item[::-1])[0]
    first = next(row for row in rows if _extent(row) >= usual)
    # A row of only known names is the header. `source (pt-BR)` and `output: DeepL` count as known.
    names = [column_key(re.split("[(:]", cell)[0]) for cell in first.cells if cell]
    if len(names) > 1 and all(name in known for name in names):
        return header_at(rows, first.number, known)
    numbers = {row.number for row in rows}
    best = first
    for row in rows:
        count = _count_known(row, known)
        if count <= _count_known(best, known):
            continue
        # One familiar word may be just a title or a value, so the row must also stand where headers do.
        if row.number < first.number:
            # A header may name only its first column. The row just below it then has texts, not names.
            on_texts = row.number + 1 == first.number and len("".join(first.cells)) > 15 * _filled(first)
            stands_out = _filled(row) * 2 > _filled(first) or on_texts
        else:
            stands_out = _filled(row) > _filled(first) or row.number - 1 not in numbers or usual == 1
        if count > 1 or stands_out:
            best = row
    return header_at(rows, best.number, known)


def header_at(rows: list[Row], number: int, known: Collection[str]) -> Header:
    """The evidence for row `number` as the header. For a table without one (0), the first row is weighed."""
    row = next((row for row in rows if row.number >= number), Row(number, []))
    below = [other for other in rows if other.number >= row.number]
    count = _count_known(row, known)
    plausible = count or sum(1 < len(other.cells) <= len(row.cells) for other in below) > 0.6 * len(below)
    fitting = sum(1 < len(other.cells) == len(row.cells) for other in below)
    return Header(row, count, fitting if plausible else 0)


def _is_ebay_note(row: Row, known: Collection[str]) -> bool:
    return bool(_EBAY_NOTE.match(next(filter(None, row.cells)))) and not _count_known(row, known)


def _count_known(row: Row, known: Collection[str]) -> int:
    return sum(key in known for key in {column_key(cell) for cell in row.cells if len(cell) < 80})


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _extent(row: Row) -> int:
    return max(position for position, cell in enumerate(row.cells, 1) if cell)
