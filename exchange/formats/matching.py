"""Matching the rows of a file to the listings of a set: by id, by title, or line by line."""

from collections import defaultdict

from core.errors import Refusal
from exchange.formats.ambiguity import Alternative, Ambiguity
from exchange.formats.files import Problem
from exchange.formats.keys import first_number, placing
from exchange.formats.listings import ColumnRole
from exchange.formats.set_index import SetIndex, loosely, may_be_a_count
from exchange.formats.table import FileTable, Row


def rows_by_system(table: FileTable, column: int | None) -> dict[str, list[Row]]:
    if column is None:
        return {"": list(table.rows())}
    groups = defaultdict(list)
    for row in table.rows():
        groups[row.cells[column]].append(row)
    return groups


class Matcher:
    def __init__(self, table: FileTable, index: SetIndex, id: int | None, source: int | None) -> None:
        self.table, self.index, self.id, self.source = table, index, id, source
        self.method = ""  # as the preview says it
        self.problems: list[Problem] = []
        self._left_out: set[int] = set()  # rows, by number

    def match(self, rows: list[Row]) -> list[Row | None]:
        """Each listing's row, in the set's order."""
        if not rows:
            raise Refusal(f"{self.table.name} holds no rows. Check that it is the right file.")
        if self.id is not None:
            positions = [self.index.position_of(row.cells[self.id]) for row in rows]
            if self.source is None:
                self._check_ids(rows, positions, self.id)
            if self.source is None or self._titles_agree(rows, positions, self.id, self.source):
                self.method = "by id"
                return self._place(rows, positions, self.id, "id")
        if self.source is not None:
            self.method = "by title"
            positions = self._title_positions(rows, self.source)
            if not self._are_enough(positions):
                raise self._foreign_titles(rows[positions.index(None)], self.source)
            return self._place(rows, positions, self.source, "title")
        self.method = "line by line"
        return self._by_line(rows)

    def _are_enough(self, positions: list[int | None]) -> bool:
        """Whether at least half match. A file may cover a part of the set, or more than the set."""
        return (len(positions) - positions.count(None)) * 2 >= min(len(positions), len(self.index.ids))

    def _may_be_counts(self, rows: list[Row], column: int) -> bool:
        return all(may_be_a_count(row.cells[column] or "0", len(self.index.ids)) for row in rows)

    def _check_ids(self, rows: list[Row], positions: list[int | None], column: int) -> None:
        """Refuse ids that are not the set's, or that count from another number than the set's do."""
        if None not in positions:
            return
        name, ids = self.table.name, self.index.ids
        cells, unknown = {row.cells[column] for row in rows}, rows[positions.index(None)].cells[column]
        first, own_first = first_number(cells), first_number(ids)
        if not self._are_enough(positions) and (
            set(positions) == {None} or self._may_be_counts(rows, column)
        ):
            raise Refusal(
                f"{name}: {'none' if set(positions) == {None} else 'hardly any'} of its ids, such as "
                f"“{unknown[:40]}”, is an id of this set, such as “{ids[0]}”. Choose another column as the "
                "id. If the rows are in the set's order, leave that column out to match line by line."
            )
        if own_first == 1 and "0" in cells:
            first = 0
        elif len(cells) != len(ids):
            return
        if first is not None and own_first is not None:
            raise Refusal(
                f"{name} counts its ids from {first}, and the set from {own_first}. Sort it by that column, "
                "and leave the column out to match line by line."
            )

    def _titles_agree(self, rows: list[Row], positions: list[int | None], id: int, source: int) -> bool:
        """Whether the ids can be followed. Rows whose title has changed are listed."""
        index = self.index
        found = [(row, at) for row, at in zip(rows, positions, strict=True) if at is not None]
        wrong = [(row, at) for row, at in found if index.contradicts(row.cells[source], at)]
        if not self._are_enough(positions) or len(wrong) * 2 > len(found):
            by_title = self._are_enough(self._title_positions(rows, source))
            if by_title and (not wrong or self._may_be_counts(rows, id)):
                return False  # numbered from 0, say, where the set is numbered from 1
            if len(wrong) * 2 > len(found):
                raise self._conflict(*wrong[0], id, source, by_title)
        for row, at in found:
            title, own = row.cells[source], index.sources[at]
            if title not in ("", own) and loosely(title) != loosely(own):
                message = f"The title of {index.ids[at]} is “{own[:80]}” in the set, but “{title[:80]}” here."
                if index.has_title(title):
                    self._left_out.add(row.number)
                    message += " That is another listing's, so the row is left out."
                self.problems.append(Problem(row.number, message))
        return bool(found)

    def _conflict(self, row: Row, position: int, id: int, source: int, by_title: bool) -> Ambiguity:
        ids, titles, index = self.table.columns[id], self.table.columns[source], self.index
        alternatives = [
            Alternative(
                f"By id, without “{titles}”",
                {ids: ColumnRole.ID, titles: ColumnRole.IGNORE},
                example=placing(row, position, index),
            )
        ]
        if by_title:
            example = placing(row, self._title_positions([row], source)[0], index)
            alternatives.append(
                Alternative("By title", {ids: ColumnRole.IGNORE, titles: ColumnRole.SOURCE}, example=example)
            )
        else:
            alternatives.append(
                Alternative(
                    f"By id, with “{titles}” as a system's outputs",
                    {ids: ColumnRole.ID, titles: ColumnRole.OUTPUT},
                )
            )
        return Ambiguity(
            f"{self.table.name}: its ids and its titles disagree. Row {row.number} has "
            f"“{row.cells[source][:80]}” for {index.ids[position]}, which is "
            f"“{index.sources[position][:80]}” in the set. Check that the file is for this set, and was "
            "sorted as a whole.",
            alternatives,
        )

    def _foreign_titles(self, row: Row, source: int) -> Ambiguity:
        titles = self.table.columns[source]
        return Ambiguity(
            f"{self.table.name}: most texts in “{titles}”, such as “{row.cells[source][:80]}”, are not "
            "titles of this set. Check that the file is for this set.",
            [
                Alternative(f"Without “{titles}”", {titles: ColumnRole.IGNORE}),
                Alternative(f"With “{titles}” as a system's outputs", {titles: ColumnRole.OUTPUT}),
            ],
        )

    def _title_positions(self, rows: list[Row], column: int) -> list[int | None]:
        """A title that the set has twice is matched in order, and exact matches go first."""
        positions: list[int | None] = [None] * len(rows)
        for spelled in (str, loosely):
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
            if row.number in self._left_out:
                continue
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
