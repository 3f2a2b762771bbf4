"""Checks that scores go to the right listings, by comparing texts beside them with the set's outputs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from exchange.formats.ambiguity import Alternative, Ambiguity
from exchange.formats.keys import first_number
from exchange.formats.matching import Match
from exchange.formats.output_columns import profiles
from exchange.formats.row_order import key_doubt, renumbering_doubt, unexplained_keys
from exchange.formats.set_index import SetIndex
from exchange.formats.table import FileTable

_FEWEST_MISPLACED = 2  # one output may be another listing's by chance


class ScoreOrder:
    def __init__(self, table: FileTable, index: SetIndex, spare: Sequence[int]) -> None:
        """The `spare` columns hold neither scores nor keys. They may hold the outputs that were scored."""
        self.table, self.index, self.spare = table, index, spare
        self._text_columns = [each.position for each in profiles(table, table.rows(), spare) if each.is_text]

    def check(self, match: Match) -> bool:
        """Whether titles or outputs in the file confirm the matching. Any reason for doubt is a question."""
        if match.source is not None or self._outputs_confirm(match):
            return True
        if match.may_be_renumbered and self._is_doubtful(match):
            raise _question(renumbering_doubt(match))
        for key in unexplained_keys(match, self.spare):
            if not key.is_text:
                raise _question(key_doubt(match, key))
        return False

    def _outputs_confirm(self, match: Match) -> bool:
        """Whether each row holds its own listing's translation. Asks if several hold another listing's."""
        rows = [(position, row) for position, row in enumerate(match.placed) if row]
        is_confirmed = False
        for column in self._text_columns:
            homes = [(at, row, self._homes.get(_spaced(row.cells[column]))) for at, row in rows]
            misplaced = [(at, row) for at, row, home in homes if home and at not in home]
            if len(misplaced) >= _FEWEST_MISPLACED:
                at, row = misplaced[0]
                raise _question(
                    f"{self.table.name} seems out of order: matched {match.method}, row "
                    f"{row.number} goes to “{self.index.sources[at][:80]}”, but "
                    f"“{row.cells[column][:80]}” is another row's translation."
                )
            is_confirmed = is_confirmed or all(home and at in home for at, _, home in homes)
        return is_confirmed

    def _is_doubtful(self, match: Match) -> bool:
        """Whether neither its column's name nor a run of its length explains a running number."""
        positions, count = set(match.by_id), len(match.rows)
        starts_afresh = first_number([id.lstrip("0") or "0" for id in match.ids]) in (0, 1)
        if not starts_afresh or len(positions - {None}) == len(self.index.ids):
            return match.goes_by_line
        return positions != set(range(count)) or count not in self._short_runs

    @cached_property
    def _homes(self) -> dict[str, set[int]]:
        """For each text of the file that is a stored translation, the positions of its listings."""
        texts = {_spaced(row.cells[at]) for row in self.table.rows() for at in self._text_columns} - {""}
        homes = defaultdict(set)
        for stored in self.index.stored():
            for position, text in enumerate(stored.texts):
                if (spaced := _spaced(text or "")) in texts:
                    homes[spaced].add(position)
        return homes

    @cached_property
    def _short_runs(self) -> set[int]:
        """The sizes of runs that have only the set's first listings, as after more listings were added."""
        runs = (stored.texts for stored in self.index.stored() if stored.system)
        sized = ((texts, len(texts) - texts.count(None)) for texts in runs)
        return {size for texts, size in sized if None not in texts[:size]}


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _question(doubt: str) -> Ambiguity:
    remedy = "Add a column with the set's source texts, or confirm the matching."
    return Ambiguity(f"{doubt} {remedy}", [Alternative("Take it as it is", trust_order=True)])
