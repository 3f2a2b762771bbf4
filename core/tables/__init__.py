"""A table, described once. `analytics/table.html` shows it, and the modules here write it out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

from core.limits import MOST_RUNS
from core.wording import better_end

MISSING = "–"
MINUS = "\N{MINUS SIGN}"

Value = str | int | float | None
T = TypeVar("T")


@dataclass(frozen=True)
class Column:
    label: str
    numeric: bool = True
    # A spreadsheet gets one column for each part, such as ("mean", "SD") for cells like 2.36 ± 0.84.
    parts: tuple[str, ...] = ()
    bare_parts: bool = False  # a spreadsheet heads those columns with the parts alone, without the label
    hint: str = ""  # a page prints it under the label


def with_directions(columns: Sequence[Column], lower_is_better: Sequence[bool]) -> list[Column]:
    """Where their scales run in opposite directions, each column says in words which end is better."""
    if len(set(lower_is_better)) < 2:
        return list(columns)
    return [replace(one, hint=better_end(lower)) for one, lower in zip(columns, lower_is_better, strict=True)]


@dataclass(frozen=True)
class Cell:
    text: str
    # What a spreadsheet gets in place of the text: unrounded, one for each of the column's parts.
    values: tuple[Value, ...] = ()
    superscript: str = ""  # such as †
    strong: bool = False
    colour: int | None = None  # a system's
    shade: int = 0  # from 0 to 4, for a matrix
    url: str = ""


# A row's cells by their columns. A plain label stands for a column of numbers.
CellsByColumn = Mapping[Column | str, Cell]


class LazyRows(Sequence[Sequence[Cell]], Generic[T]):
    """A row for each item, made when it is read. A page reads only the first rows, and a chart none."""

    def __init__(self, items: Sequence[T], row_of: Callable[[T], Sequence[Cell]]) -> None:
        self._items, self._row_of = items, row_of

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        return list(map(self._row_of, self._items[index])) if isinstance(index, slice) else self._all[index]

    @cached_property
    def _all(self) -> list[Sequence[Cell]]:
        return self[:]


@dataclass(frozen=True)
class Table:
    name: str  # in addresses and file names
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]  # a row's first cell is its heading
    notes: Sequence[str] = ()
    rows_on_a_page: int = MOST_RUNS
    short_title: str = ""  # for where a heading already names the criterion

    @classmethod
    def of(cls, name: str, title: str, rows: Sequence[CellsByColumn], notes: Sequence[str] = ()) -> "Table":
        """The first row says which columns there are. Those in which every cell is missing are left out."""
        keys = [key for key in (rows[0] if rows else ()) if any(row[key].text != MISSING for row in rows)]
        columns = [Column(key) if isinstance(key, str) else key for key in keys]
        return cls(name, title, columns, [[row[key] for key in keys] for row in rows], notes)

    @property
    def lines(self) -> list[list[tuple[Column, Cell]]]:
        return [list(zip(self.columns, row, strict=True)) for row in self.rows]

    def shortened(self, most: int) -> "Table":
        """For a page. Downloads have every row."""
        if len(self.rows) <= most:
            return self
        note = f"These are the first {most:,} of {len(self.rows):,} rows. The downloads have them all."
        return replace(self, rows=self.rows[:most], notes=[note, *self.notes])


def words(label: str) -> Column:
    return Column(label, numeric=False)


def written(value: float | None, form: str = ".2f") -> str:
    """A number as it is printed. `form` is a format such as ".2f", ".1%" or ",d"."""
    if value is None:
        return MISSING
    text = format(value, form)
    is_zero = not text.strip("+-0.%")
    return text.lstrip("+-") if is_zero else text.replace("-", MINUS)


def number(value: float | None, form: str = ".2f", *, strong: bool = False, url: str = "") -> Cell:
    return Cell(written(value, form), (value,), strong=strong and value is not None, url=url)


def count(value: int | None, *, url: str = "") -> Cell:
    return number(value, ",d", url=url)


def probability(p: float | None) -> Cell:
    return Cell("< 0.001", (p,)) if p is not None and p < 0.001 else number(p, ".3f")


def interval(low: float | None, high: float | None, form: str = ".2f") -> Cell:
    """For a column with the parts ("low", "high")."""
    return Cell(MISSING if low is None else f"{written(low, form)} to {written(high, form)}", (low, high))


def mean_and_sd(mean: float | None, sd: float | None, *, strong: bool = False, url: str = "") -> Cell:
    """For a column with the parts ("mean", "SD")."""
    text = written(mean) if sd is None else f"{written(mean)} ± {written(sd)}"
    return Cell(text, (mean, sd), strong=strong and mean is not None, url=url)
