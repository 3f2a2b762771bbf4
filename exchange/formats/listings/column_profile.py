"""A column of a table, and what its first cells look like."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from core.parts import stored_text
from exchange.formats.listings.base import ColumnRole, Layout
from exchange.formats.listings.languages import CODES
from exchange.formats.listings.vocabulary import ColumnName
from exchange.formats.table import column_key

SAMPLE_ROWS = 300
SAMPLE_CHARACTERS = 5_000

_PICTURE = re.compile(r"\.(jpe?g|png|webp|gif|avif|hei[cf]|tiff?|bmp)($|[?#|,;])", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2}")
_CODE = re.compile(r"https?://\S*|[a-zA-Z./#:]*[\d_-][!-~]*|[!-~]+/[!-~]+\.\w+")
_ARTICLE_NUMBER = re.compile(r"[A-Z #./_-]*\d[A-Z\d #./_-]*")


@dataclass(eq=False)
class ColumnProfile:
    header: str
    key: str
    name: ColumnName
    cells: list[str]  # of the sampled rows
    role: ColumnRole | None = None
    read_as: str = ""  # `Title en` for `Title UK`, if the code is a market's

    @classmethod
    def of(cls, header: str, cells: list[str], **more: Any) -> Self:
        return cls(header, column_key(header), ColumnName.parse(header, CODES), cells, **more)

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_text(self) -> bool:
        words = sum(bool(_WORD.search(cell)) and not _CODE.fullmatch(cell) for cell in self.filled)
        return words * 2 > len(self.filled) and not holds_pictures(self.filled)

    @property
    def holds_article_numbers(self) -> bool:
        return sum(bool(_ARTICLE_NUMBER.fullmatch(cell)) for cell in self.filled) * 2 > len(self.filled)

    @property
    def is_short(self) -> bool:
        return bool(self.filled) and max(map(len, self.filled)) <= 500

    @property
    def variety(self) -> float:
        return len(set(self.filled)) / max(len(self.filled), 1)


def first_cells(layout: Layout, columns: Iterable[int], part: str) -> list[list[str]]:
    """The start of these columns, which hold this part, without any markup."""
    table = layout.table
    rows = [row.cells for row in islice(table.rows(), SAMPLE_ROWS)]
    at = table.columns.index(layout.part_column) if layout.part_column else None
    parts = [part if at is None else cells[at] for cells in rows]
    return [
        [
            stored_text(cells[column][:SAMPLE_CHARACTERS], own).visible
            for cells, own in zip(rows, parts, strict=True)
        ]
        for column in columns
    ]


def holds_pictures(cells: list[str]) -> bool:
    return sum(bool(_PICTURE.search(cell)) for cell in cells) * 2 > len(cells)
