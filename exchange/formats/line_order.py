"""What the user is shown of a file that has no key, and so is matched to the listings line by line."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from exchange.formats.files import Problem


@dataclass(frozen=True)
class LineColumn:
    name: str
    titles: Sequence[str]
    cells: Sequence[str | float | None]  # one for each title
    is_confirmed: bool  # the texts show that the lines stand beside their own titles, down to the last


@dataclass(frozen=True)
class SampleRow:
    number: int  # the listing's position in the set, from 1
    title: str
    cells: list[str]  # one for each column


@dataclass
class LineOrder:
    """The columns of an upload that are matched line by line. They all have the same titles."""

    columns: list[LineColumn] = field(default_factory=list)

    @property
    def unconfirmed(self) -> list[LineColumn]:
        return [column for column in self.columns if not column.is_confirmed and len(column.titles) > 1]

    @property
    def samples(self) -> list[SampleRow]:
        """The first, the middle and the last row. A line that is lost or added shifts all that follow it."""
        rows = zip(*(column.cells for column in self.columns), strict=True)
        given = [at for at, cells in enumerate(rows) if cells.count(None) < len(cells)]
        shown = sorted({given[0], given[len(given) // 2], given[-1]}) if given else []
        return [self._row(at) for at in shown]

    def _row(self, position: int) -> SampleRow:
        cells = (column.cells[position] for column in self.columns)
        texts = ["" if cell is None else str(cell) for cell in cells]
        return SampleRow(position + 1, self.columns[0].titles[position], texts)

    @property
    def statements(self) -> list[str]:
        """Each column with its samples, for a reply that has no table. Texts can confirm a wrong order."""
        return [_statement(column) for column in self.columns if len(column.titles) > 1]

    @property
    def problems(self) -> list[Problem]:
        return [Problem(None, _statement(column)) for column in self.unconfirmed]


def _statement(column: LineColumn) -> str:
    pairs = "; ".join(
        f"line {row.number}, “{row.title[:80]}”, gets “{row.cells[0][:80]}”"
        for row in LineOrder([column]).samples
    )
    evidence = "its texts fit that order" if column.is_confirmed else "nothing in it confirms that order"
    return f"“{column.name}” is matched line by line, and {evidence}. Check it: {pairs}."
