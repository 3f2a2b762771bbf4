"""Matching the rows of a file to the listings of a set: by id, by title, or line by line."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from core.errors import Refusal
from exchange.formats.files import InputFile, Problem
from exchange.formats.listings import Choices, vocabulary
from exchange.formats.listings.aligned import lines_table
from exchange.formats.listings.tables import is_table, open_table
from exchange.formats.table import NO_HEADER, Row, Table, column_key

_KNOWN = {*vocabulary.KNOWN, *vocabulary.SYSTEMS, "score"}
_SAMPLE_ROWS = 300
_PLAIN_NUMBER = re.compile(r"0|[1-9]\d{0,8}")
_LEADING_CELL = re.compile(r"[^;,|\t]+(?=[;,|\t])")
_PUNCTUATION = re.compile(r"\W+")


@dataclass(frozen=True)
class SetIndex:
    """The listings that a file is matched to, in the set's order."""

    ids: Sequence[str]
    sources: Sequence[str]


def open_for_set(file: InputFile, index: SetIndex, choices: Choices) -> Table:
    """The file as a table. Knowing the set tells whether its first row is a header."""
    if choices.format == "lines" or (
        choices.format != "table" and not is_table(file, choices.encoding, _KNOWN)
    ):
        lines = lines_table(file, choices.encoding)
        if choices.format or not _start_with_ids(lines, index):
            return lines
    table = open_table(file, choices.encoding, choices.sheet, choices.header_row, _KNOWN)
    if choices.header_row is not None or table.header_row == NO_HEADER or table.find(*_KNOWN) is not None:
        return table
    if table.header_row == 1:
        is_data = table.columns[0] in index.ids or sum(1 for _ in table.rows()) == len(index.ids) - 1
    else:  # a lone column whose first outputs are empty
        last = max((row.number for row in table.rows()), default=0)
        is_data = len(table.columns) == 1 and last == len(index.ids)
    return open_table(file, choices.encoding, choices.sheet, NO_HEADER, _KNOWN) if is_data else table


def _start_with_ids(lines: Table, index: SetIndex) -> bool:
    """Whether a text file is a table without a header, such as `007;roter Stuhl`."""
    texts = [row.cells[0] for row in islice(lines.rows(), _SAMPLE_ROWS)]
    starts = {match[0] for text in texts if (match := _LEADING_CELL.match(text))}
    return len(starts.intersection(index.ids)) > 0.7 * len(texts)


def find_keys(table: Table, index: SetIndex) -> tuple[int | None, int | None]:
    """The column of ids and the column of titles. A column called "title" may well hold translations."""
    if len(table.columns) < 2:
        return None, None
    rows = list(islice(table.rows(), _SAMPLE_ROWS))
    columns = [[row.cells[column] for row in rows] for column in range(len(table.columns))]
    titles, loose = set(index.sources), set(map(_loosely, index.sources))
    fits = [
        (sum(_loosely(cell) in loose for cell in cells), sum(cell in titles for cell in cells))
        for cells in columns
    ]
    source = fits.index(max(fits)) if max(fits)[0] > 0.8 * len(rows) else None
    id = table.find(*vocabulary.IDS)
    if id is None or id == source:
        id = _column_of_ids(columns, index)
    return id, source


def _column_of_ids(columns: list[list[str]], index: SetIndex) -> int | None:
    """By its cells. Missing it would match a sorted file line by line."""
    ids = {id.lstrip("0") for id in index.ids}
    highest = max(1_000, 2 * len(ids))
    for column, cells in enumerate(columns):
        known = [cell for cell in cells if cell and cell.lstrip("0") in ids]
        # Scores and lengths are among the ids of a numbered set too, but ids come first and differ.
        if all(_PLAIN_NUMBER.fullmatch(cell) and int(cell) <= highest for cell in known):
            if column == 0 and len(known) > 0.8 * len(cells) and len(set(cells)) * 2 > len(cells):
                return column
        elif len(known) * 2 >= len(cells):
            return column
    return None


def _loosely(title: str) -> str:
    """A title that comes back from a vendor may have lost its case, spacing or quotation marks."""
    return _PUNCTUATION.sub("", title).casefold() or title


def find_system_column(table: Table) -> int | None:
    """The column that names each row's system, if the table has a row for each listing and system."""
    column = table.find(*vocabulary.SYSTEMS)
    if column is None:
        return None
    cells = [row.cells[column] for row in table.rows()]
    is_name = column_key(table.columns[column]) != "system" or all(len(cell.split()) < 2 for cell in cells)
    return column if len(set(cells)) * 2 <= len(cells) or (is_name and len(table.columns) > 2) else None


def rows_by_system(table: Table, column: int | None) -> dict[str, list[Row]]:
    if column is None:
        return {"": list(table.rows())}
    groups = defaultdict(list)
    for row in table.rows():
        groups[row.cells[column]].append(row)
    return groups


class Matcher:
    def __init__(self, table: Table, index: SetIndex, id: int | None, source: int | None) -> None:
        self.table, self.index, self.id, self.source = table, index, id, source
        self.method = ""  # as the preview says it
        self.problems: list[Problem] = []

    def match(self, rows: list[Row]) -> list[Row | None]:
        """Each listing's row, in the set's order."""
        if not rows:
            raise Refusal(f"{self.table.name} holds no rows. Check that it is the right file.")
        if self.id is not None and (positions := self._id_positions(rows, self.id)):
            self.method = "by id"
            return self._place(rows, positions, self.id, "id")
        if self.source is not None:
            self.method = "by title"
            return self._place(rows, self._title_positions(rows, self.source), self.source, "title")
        if self.id is not None:
            raise Refusal(
                f"{self.table.name}: none of its ids, such as “{rows[0].cells[self.id][:40]}”, is an id of "
                f"this set, such as “{self.index.ids[0]}”. Choose another column as the id, or none to match "
                "line by line."
            )
        self.method = "line by line"
        return self._by_line(rows)

    def _id_positions(self, rows: list[Row], column: int) -> list[int | None]:
        """Empty if the ids are not the set's."""
        exact = {id: position for position, id in enumerate(self.index.ids)}
        # Excel drops the leading zeros of an id that looks like a number.
        bare: dict[str, int | None] = {}
        for id, position in exact.items():
            if id.isdigit():
                bare[id.lstrip("0")] = None if id.lstrip("0") in bare else position
        ids = (row.cells[column] for row in rows)
        positions = [exact.get(id, bare.get(id.lstrip("0")) if id else None) for id in ids]
        found = [(row, at) for row, at in zip(rows, positions, strict=True) if at is not None]
        if self.source is not None:
            titles = ((row, row.cells[self.source], self.index.sources[at]) for row, at in found)
            changed = [row for row, own, other in titles if _loosely(own) != _loosely(other)]
            if len(changed) * 2 > len(found):
                return []  # numbered from 0, say, where the set is numbered from 1
            self.problems += [
                Problem(row.number, "The set has another title under this id.") for row in changed
            ]
        elif "0" not in exact and {row.cells[column] for row in rows} == set(map(str, range(len(exact)))):
            raise Refusal(
                f"{self.table.name} counts its ids from 0, and the set does not. Leave its column of ids "
                "out, to match line by line."
            )
        return positions if found else []

    def _title_positions(self, rows: list[Row], column: int) -> list[int | None]:
        """A title that the set has twice is matched in order, and exact matches go first."""
        positions: list[int | None] = [None] * len(rows)
        for spelled in (str, _loosely):
            taken, waiting = set(positions), defaultdict(list)
            for position, title in reversed(list(enumerate(self.index.sources))):
                if position not in taken:
                    waiting[spelled(title)].append(position)
            for number, row in enumerate(rows):
                if positions[number] is None and (own := waiting[spelled(row.cells[column])]):
                    positions[number] = own.pop()
        return positions

    def _place(self, rows: list[Row], positions: list[int | None], column: int, key: str) -> list[Row | None]:
        placed: list[Row | None] = [None] * len(self.index.ids)
        for row, position in zip(rows, positions, strict=True):
            if position is None:
                message = f"No listing has the {key} “{row.cells[column][:80]}”, so the row is left out."
                self.problems.append(Problem(row.number, message))
            elif (earlier := placed[position]) and earlier.cells != row.cells:
                raise Refusal(
                    f"{self.table.place(row)} has the id “{row.cells[column]}”, as row {earlier.number} "
                    "does. Keep one row for each listing."
                )
            else:
                placed[position] = row
        if not any(placed):
            raise Refusal(f"No row of {self.table.name} has the {key} of a listing in this set.")
        return placed

    def _by_line(self, rows: list[Row]) -> list[Row | None]:
        ids, count = self.index.ids, len(self.index.ids)
        while len(rows) > count and not any(rows[-1].cells):
            rows = rows[:-1]
        if len(rows) == count:
            return list(rows)
        # The table reader skips empty rows, and an import skips empty titles; both keep their line numbers.
        by_line = {str(row.number - self.table.header_row): row for row in rows}
        last = str(rows[-1].number - self.table.header_row)
        if last == str(count) and len(rows) < count:
            return [
                by_line.get(str(line), Row(line, [""] * len(self.table.columns)))
                for line in range(1, count + 1)
            ]
        if last == ids[-1] and all(id in by_line for id in ids):
            return [by_line[id] for id in ids]
        raise Refusal(
            f"{self.table.name} has {len(rows):,} lines, but the set has {count:,} listings. Give one line "
            "for each listing, in the set's order, or a table with a column of ids."
        )
