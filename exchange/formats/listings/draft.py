"""A table on its way to a `Layout`, with what the file itself has stated so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from exchange.formats.files import Problem
from exchange.formats.listings.base import Choices, ColumnRole
from exchange.formats.table import FileTable, Row


@dataclass
class Draft:
    table: FileTable
    choices: Choices
    label: str = ""
    source_language: str = ""  # as chosen or stated
    target_language: str = ""
    roles: dict[str, ColumnRole] = field(default_factory=dict)  # of the columns that need no guess
    problems: list[Problem] = field(default_factory=list)
    missing: dict[str, set[int]] = field(default_factory=dict)  # as in `Layout`

    def set_rows(self, rows: Iterable[Row], columns: list[str] | None = None) -> None:
        kept = list(rows)
        self.table = replace(self.table, columns=columns or self.table.columns, rows=lambda: iter(kept))

    def state_languages(self, source: str = "", target: str = "") -> None:
        """What was chosen or stated earlier stands."""
        self.source_language = self.source_language or source
        self.target_language = self.target_language or target
