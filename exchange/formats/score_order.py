"""Checks that scores go to the right listings, by comparing texts beside them with the set's outputs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from exchange.formats.ambiguity import Alternative, Ambiguity
from exchange.formats.keys import first_number, names_ids
from exchange.formats.listings.column_profile import SAMPLE_ROWS, ColumnProfile
from exchange.formats.matching import Matcher
from exchange.formats.row_order import key_doubt, may_be_renumbered, renumbering_doubt, unexplained_keys
from exchange.formats.table import Row

_FEWEST_MISPLACED = 2  # one output may be another listing's by chance


class ScoreOrder:
    def __init__(self, matcher: Matcher, spare: Sequence[int]) -> None:
        """The `spare` columns hold neither scores nor keys. They may hold the outputs that were scored."""
        self.matcher, self.spare = matcher, spare

    def check(self, rows: list[Row], placed: list[Row | None]) -> bool:
        """Whether titles or outputs in the file confirm the matching. Any reason for doubt is a question."""
        matcher = self.matcher
        if matcher.source is not None or self._outputs_confirm(placed):
            return True
        if self._may_be_renumbered(rows):
            raise _question(renumbering_doubt(matcher, rows))
        for key in unexplained_keys(matcher, rows, self.spare):
            if not key.is_text:
                raise _question(key_doubt(matcher, key))
        return False

    def _outputs_confirm(self, placed: list[Row | None]) -> bool:
        """Whether each row holds its own listing's translation. Asks if several hold another listing's."""
        rows = [(position, row) for position, row in enumerate(placed) if row]
        is_confirmed = False
        for column in self._text_columns:
            homes = [(at, row, self._homes.get(_spaced(row.cells[column]))) for at, row in rows]
            misplaced = [(at, row) for at, row, home in homes if home and at not in home]
            if len(misplaced) >= _FEWEST_MISPLACED:
                at, row = misplaced[0]
                raise _question(
                    f"{self.matcher.table.name} seems out of order: matched {self.matcher.method}, row "
                    f"{row.number} goes to “{self.matcher.index.sources[at][:80]}”, but "
                    f"“{row.cells[column][:80]}” is another listing's translation."
                )
            is_confirmed = is_confirmed or all(home and at in home for at, _, home in homes)
        return is_confirmed

    def _may_be_renumbered(self, rows: list[Row]) -> bool:
        column = self.matcher.id
        if column is None or not may_be_renumbered(self.matcher, rows):
            return False
        index, cells = self.matcher.index, [row.cells[column] for row in rows]
        positions = set(map(index.position_of, cells))
        starts_afresh = first_number([cell.lstrip("0") or "0" for cell in cells]) in (0, 1)
        if not starts_afresh or len(positions - {None}) == len(index.ids):
            return not names_ids(self.matcher.table.columns[column])
        return positions != set(range(len(rows))) or len(rows) not in self._short_runs

    @cached_property
    def _text_columns(self) -> list[int]:
        table = self.matcher.table
        sample = list(islice(table.rows(), SAMPLE_ROWS))
        return [
            at
            for at in self.spare
            if ColumnProfile.of(table.columns[at], [r.cells[at] for r in sample]).is_text
        ]

    @cached_property
    def _homes(self) -> dict[str, set[int]]:
        """For each text of the file that is a stored translation, the positions of its listings."""
        rows = self.matcher.table.rows()
        texts = {_spaced(row.cells[at]) for row in rows for at in self._text_columns} - {""}
        homes = defaultdict(set)
        for stored in self.matcher.index.stored():
            for position, text in enumerate(stored.texts):
                if (spaced := _spaced(text or "")) in texts:
                    homes[spaced].add(position)
        return homes

    @cached_property
    def _short_runs(self) -> set[int]:
        """The sizes of runs that have only the set's first listings, as after more listings were added."""
        runs = (stored.texts for stored in self.matcher.index.stored() if stored.system)
        sized = ((texts, len(texts) - texts.count(None)) for texts in runs)
        return {size for texts, size in sized if None not in texts[:size]}


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _question(doubt: str) -> Ambiguity:
    remedy = "Add a column with the set's titles, or confirm the matching."
    return Ambiguity(f"{doubt} {remedy}", [Alternative("Take it as it is", trust_order=True)])
