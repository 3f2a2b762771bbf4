"""Matching the rows of a file to the listings of a set: by id, by title, or line by line."""

from collections import defaultdict
from functools import cached_property

from core.errors import Refusal
from exchange.formats.ambiguity import Alternative, Ambiguity
from exchange.formats.files import Problem
from exchange.formats.keys import counts_rows, first_number, names_ids, placing
from exchange.formats.listings import ColumnRole
from exchange.formats.set_index import SetIndex, loosely, may_be_a_count
from exchange.formats.table import FileTable, Row

BY_LINE = "line by line"


def rows_by_system(table: FileTable, column: int | None) -> dict[str, list[Row]]:
    if column is None:
        return {"": list(table.rows())}
    groups = defaultdict(list)
    for row in table.rows():
        groups[row.cells[column]].append(row)
    return groups


class Match:
    """One system's rows, matched to the listings. `id` and `source` are the columns of ids and titles."""

    def __init__(
        self, table: FileTable, index: SetIndex, rows: list[Row], id: int | None, source: int | None
    ) -> None:
        if not rows:
            raise Refusal(f"{table.name} holds no rows. Check that it is the right file.")
        self.table, self.index, self.rows, self.id, self.source = table, index, rows, id, source
        self.ids = [] if id is None else [row.cells[id] for row in rows]
        self.by_id = list(map(index.position_of, self.ids))  # the position of each row's listing
        self.problems: list[Problem] = []
        self._left_out: set[int] = set()  # rows, by number
        # The method as the preview says it, and each listing's row in the set's order.
        self.method, self.placed = self._match()

    @cached_property
    def is_running_number(self) -> bool:
        """Whether the ids are what numbering the rows afresh would give, and no titles confirm them."""
        ids, listings = [id.lstrip("0") or "0" for id in self.ids], len(self.index.ids)
        if not ids or self.source is not None or not may_be_a_count(ids[0], listings):
            return False
        # A part of the set may have been sorted again after it was numbered.
        return counts_rows(ids) or (len(ids) < listings and first_number(ids) is not None)

    @property
    def goes_by_line(self) -> bool:
        """Whether only their order places the rows. A column that merely counts them is no key."""
        if self.id is None:
            return self.source is None
        return self.is_running_number and not names_ids(self.table.columns[self.id])

    @property
    def may_be_renumbered(self) -> bool:
        """Whether the ids are a running number that does not give each listing its own line, as in a part."""
        return self.is_running_number and self.by_id != list(range(len(self.index.ids)))

    def _match(self) -> tuple[str, list[Row | None]]:
        id, source = self.id, self.source
        if id is not None and source is None:
            self._check_ids()
        if id is not None and (source is None or self._titles_agree(id, source)):
            return "by id", self._place(self.by_id, id, "id")
        if source is None:
            return BY_LINE, self._by_line()
        positions = self._title_positions(self.rows, source)
        if not self._are_enough(positions):
            raise self._foreign_titles(self.rows[positions.index(None)], source)
        return "by title", self._place(positions, source, "source text")

    def _are_enough(self, positions: list[int | None]) -> bool:
        """Whether at least half match. A file may cover a part of the set, or more than the set."""
        return (len(positions) - positions.count(None)) * 2 >= min(len(positions), len(self.index.ids))

    def _may_be_counts(self) -> bool:
        return all(may_be_a_count(id or "0", len(self.index.ids)) for id in self.ids)

    def _check_ids(self) -> None:
        """Refuse ids that are not the set's, or that count from another number than the set's do."""
        name, ids, positions = self.table.name, self.index.ids, self.by_id
        if None not in positions:
            return
        cells, unknown = set(self.ids), self.ids[positions.index(None)]
        first, own_first = first_number(cells), first_number(ids)
        if not self._are_enough(positions) and (set(positions) == {None} or self._may_be_counts()):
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

    def _titles_agree(self, id: int, source: int) -> bool:
        """Whether the ids can be followed. Rows whose title has changed are listed."""
        index, rows, positions = self.index, self.rows, self.by_id
        found = [(row, at) for row, at in zip(rows, positions, strict=True) if at is not None]
        wrong = [(row, at) for row, at in found if index.contradicts(row.cells[source], at)]
        if not self._are_enough(positions) or len(wrong) * 2 > len(found):
            by_title = self._are_enough(self._title_positions(rows, source))
            if by_title and (not wrong or self._may_be_counts()):
                return False  # numbered from 0, say, where the set is numbered from 1
            if len(wrong) * 2 > len(found):
                raise self._conflict(*wrong[0], id, source, by_title)
        for row, at in found:
            title, own = row.cells[source], index.sources[at]
            if title not in ("", own) and loosely(title) != loosely(own):
                message = f"The text of {index.ids[at]} is “{own[:80]}” in the set, but “{title[:80]}” here."
                if index.has_title(title):
                    self._left_out.add(row.number)
                    message += f" That is another {index.noun}'s, so the row is left out."
                self.problems.append(Problem(row.number, message))
        return bool(found)

    def _conflict(self, row: Row, position: int, id: int, source: int, by_title: bool) -> Ambiguity:
        ids, titles, index = self.table.columns[id], self.table.columns[source], self.index
        roles = {ids: ColumnRole.ID, titles: ColumnRole.IGNORE}
        first = Alternative(f"By id, without “{titles}”", roles, example=placing(row, position, index))
        if by_title:
            example = placing(row, self._title_positions([row], source)[0], index)
            roles = {ids: ColumnRole.IGNORE, titles: ColumnRole.SOURCE}
            second = Alternative("By source text", roles, example=example)
        else:
            roles = {ids: ColumnRole.ID, titles: ColumnRole.OUTPUT}
            second = Alternative(f"By id, with “{titles}” as a system's outputs", roles)
        return Ambiguity(
            f"{self.table.name}: its ids and its source texts disagree. Row {row.number} has "
            f"“{row.cells[source][:80]}” for {index.ids[position]}, which is "
            f"“{index.sources[position][:80]}” in the set. Check that the file is for this set, and was "
            "sorted as a whole.",
            [first, second],
        )

    def _foreign_titles(self, row: Row, source: int) -> Ambiguity:
        titles = self.table.columns[source]
        return Ambiguity(
            f"{self.table.name}: most texts in “{titles}”, such as “{row.cells[source][:80]}”, are not "
            "source texts of this set. Check that the file is for this set.",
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

    def _place(self, positions: list[int | None], column: int, key: str) -> list[Row | None]:
        placed: list[Row | None] = [None] * len(self.index.ids)
        for row, position in zip(self.rows, positions, strict=True):
            if row.number in self._left_out:
                continue
            if position is None:
                cell = row.cells[column][:80]
                message = f"No {self.index.noun} has the {key} “{cell}”, so the row is left out."
                self.problems.append(Problem(row.number, message))
            elif (earlier := placed[position]) and earlier.cells != row.cells:
                raise Refusal(
                    f"{self.table.location(row)} has the id “{row.cells[column]}”, as row {earlier.number} "
                    f"does. Keep one row for each {self.index.noun}."
                )
            else:
                placed[position] = row
        return placed

    def _by_line(self) -> list[Row | None]:
        rows, ids, count = self.rows, self.index.ids, len(self.index.ids)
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
            f"{self.table.name} has {len(rows):,} lines, but the set has {count:,} {self.index.noun}s. Give "
            f"one line for each {self.index.noun}, in the set's order, or a table with a column of ids."
        )
