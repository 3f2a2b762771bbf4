"""Systems' outputs for the listings of a set.

A file holds one output on each line, or a column for each system, or a row for each listing and system.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import PurePosixPath

from core.errors import Refusal
from core.parts import TITLE
from exchange.formats import limits
from exchange.formats.alignment import Aligner
from exchange.formats.ambiguity import Ambiguity
from exchange.formats.files import InputFile, Problem, in_order
from exchange.formats.keys import find_id_column, find_system_column
from exchange.formats.line_order import LineOrder
from exchange.formats.listings import Choices, ColumnRole, read_listings, vocabulary
from exchange.formats.listings.arrangement import chosen_roles
from exchange.formats.listings.checks import check_system_names, check_texts
from exchange.formats.listings.suggestions import EVERY_TARGET
from exchange.formats.listings.tables import unread_sheets
from exchange.formats.matching import BY_LINE, Match, rows_by_system
from exchange.formats.output_columns import (
    TextColumn,
    holds_texts,
    in_another_language,
    is_like_titles,
    profiles,
    targets_as_outputs,
    title_column,
)
from exchange.formats.row_order import disorder, line_column, order_doubt, require_evidence
from exchange.formats.set_index import SetIndex, StoredColumn
from exchange.formats.set_tables import open_for_set
from exchange.formats.table import NO_HEADER, Row, column_key
from exchange.formats.xml import is_xml

NAMELESS = {*vocabulary.OUTPUTS, *vocabulary.TRANSLATIONS, *vocabulary.TITLES, *vocabulary.REFERENCES}
NAMELESS.add(column_key(EVERY_TARGET))


@dataclass(frozen=True)
class SystemOutputs:
    key: str  # the column or the system as the file has it, which is its key in `Choices.systems`
    name: str
    outputs: Sequence[str | None]  # one for each listing of the set; None where the file has no row for it


@dataclass(frozen=True)
class MatchedOutputs:
    systems: list[SystemOutputs]
    method: str  # "by id", "by title" or "line by line"
    problems: list[Problem]
    order: LineOrder


class OutputsFile:
    """A file of outputs. Opening it is a step of its own, so a preview has its columns if `read` fails."""

    def __init__(
        self, file: InputFile, index: SetIndex, choices: Choices | None = None, part: str = TITLE
    ) -> None:
        """`part` is that of all the listings, if the index names none."""
        self.part = part
        self.file, self.index, self.choices = file, index, choices or Choices()
        self._question: Ambiguity | None = None
        self._notes: list[Problem] = []  # on the columns that are left out
        self._aligner = Aligner(index)
        self._unchosen: list[int] = []  # the id's column and the unused ones, unless the user chose so
        self._systems: dict[str, str] = {}  # by the names of columns that our own export wrote for runs
        if is_xml(file.start()):
            layout = read_listings([file], Choices(encoding=self.choices.encoding, keeps_units=True)).layout
            self.table = layout.table
            self.roles = chosen_roles(self.table.columns, targets_as_outputs(layout), self.choices)
        else:
            self.table = open_for_set(file, index, self.choices)
            self.table.keep_rows()
            self._guess_roles()
            self._settle_by_texts()
            self._unchosen = [
                at
                for at, (name, role) in enumerate(zip(self.table.columns, self.roles, strict=True))
                if role in (ColumnRole.ID, ColumnRole.IGNORE) and name not in self.choices.roles
            ]

    def _guess_roles(self) -> None:
        table, index = self.table, self.index
        chosen = {
            at: self.choices.roles[name]
            for at, name in enumerate(table.columns)
            if name in self.choices.roles
        }
        guessed = [ColumnRole.IGNORE] * len(table.columns)
        if len(table.columns) == 1:
            guessed = [ColumnRole.OUTPUT if table.find(*vocabulary.IDS) is None else ColumnRole.ID]
        system_column = find_system_column(table)
        others = [at for at in range(len(table.columns)) if at != system_column]
        wordy = [each for each in profiles(table, table.rows(), others) if holds_texts(each, index)]
        texts = [each for each in wordy if is_like_titles(each, index)]
        source = next((at for at, role in chosen.items() if role == ColumnRole.SOURCE), None)
        if source is None and (found := title_column(table, index, texts)) not in chosen:
            source = found
        try:
            id = None if ColumnRole.ID in chosen.values() else find_id_column(table, index, source, chosen)
        except Ambiguity as question:
            id, self._question = None, question
        for column, role in [(id, ColumnRole.ID), (source, ColumnRole.SOURCE)]:
            if column is not None:
                guessed[column] = role
        self.roles = chosen_roles(table.columns, guessed, self.choices)
        free = [each for each in wordy if guessed[each.position] == ColumnRole.IGNORE]
        free = [each for each in free if each.position not in chosen and not in_another_language(each, index)]
        if ColumnRole.OUTPUT in chosen.values() or any(each in texts for each in free):
            free = [each for each in free if each in texts]
        if system_column is None and (len(free) > 1 or any(each.stated_role for each in texts)):
            free = self._without_stored(texts, free)
        for each in self._outputs_among(free, any(each.is_called_reference for each in texts)):
            self.roles[each.position] = ColumnRole.OUTPUT

    def _settle_by_texts(self) -> None:
        """If the column of ids is in doubt, take the one reading that the outputs' texts confirm."""
        columns, guessed = self.table.columns, self.roles
        if self._question:
            ways = [each.roles for each in self._question.alternatives]
        elif self._has_guessed_false_ids():
            ways = [{columns[guessed.index(ColumnRole.ID)]: ColumnRole.IGNORE}]
        else:
            return
        readings = (
            [way.get(name, role) for name, role in zip(columns, guessed, strict=True)] for way in ways
        )
        if len(confirmed := list(filter(self._is_confirmed, readings))) == 1:
            self.roles, self._question = confirmed[0], None

    def _has_guessed_false_ids(self) -> bool:
        """Whether the guessed ids fail in a file with a row for each listing. Titles may be another set's."""
        roles, rows = self.roles, list(self.table.rows())
        if ColumnRole.ID not in roles or ColumnRole.ID in self.choices.roles.values():
            return False
        ids = (row.cells[roles.index(ColumnRole.ID)] for row in rows)
        has_unknown = len(rows) == len(self.index.ids) and None in map(self.index.position_of, ids)
        return has_unknown and ColumnRole.SOURCE not in roles and not self._placed(roles)

    def _is_confirmed(self, roles: list[ColumnRole]) -> bool:
        if ColumnRole.OUTPUT not in roles or not (placed := self._placed(roles)):
            return False
        return self._aligner.judge(self._outputs_in(roles.index(ColumnRole.OUTPUT), placed)).is_confirmed

    def _outputs_among(self, free: list[TextColumn], has_reference: bool) -> list[TextColumn]:
        """The columns of outputs. One called "target" is a reference if others hold systems' outputs."""
        references = [each for each in free if each.is_called_reference]
        outputs = [each for each in free if each not in references]
        targets = [each for each in outputs if each.is_called_translation(self.index)]
        if len(targets) == 1 < len(outputs) and not has_reference:
            message = f"“{targets[0].header}” is left out, as a reference. If a system wrote it, say so."
            self._notes.append(Problem(None, message))
            outputs.remove(targets[0])
        return outputs if outputs or self._notes else references

    def _without_stored(self, texts: list[TextColumn], free: list[TextColumn]) -> list[TextColumn]:
        """Leave out the columns whose texts the set has already, as when its own export comes back."""
        if not (placed := self._placed(self.roles)):
            return free
        rows = [(position, row.cells) for position, row in enumerate(placed) if row]
        same: dict[int, StoredColumn] = {}
        for stored in self.index.stored():
            for each in texts:
                is_its_own = vocabulary.without_role(each.header) == stored.name
                if is_its_own:
                    self._systems[each.header] = stored.system
                # Two systems may well agree on a few titles, so a new name means a new system.
                may_be_stored = (
                    each.stated_role
                    if stored.system
                    else each.is_called_reference or each.is_called_translation(self.index)
                )
                if (is_its_own or may_be_stored) and all(
                    cells[each.position].split() == (stored.texts[at] or "").split() for at, cells in rows
                ):
                    same[each.position] = stored
        for each in free:
            if (twin := same.get(each.position)) and twin.system:
                message = f"“{each.header}” is left out: the set has these outputs already, as {twin.name}."
                self._notes.append(Problem(None, message))
        return [each for each in free if each.position not in same]

    def _match(self, roles: list[ColumnRole], rows: list[Row]) -> Match:
        first = {role: roles.index(role) for role in roles}
        return Match(self.table, self.index, rows, first.get(ColumnRole.ID), first.get(ColumnRole.SOURCE))

    def _placed(self, roles: list[ColumnRole]) -> list[Row | None]:
        """Each listing's row under these roles. Empty if matching refuses, which `read` will explain."""
        try:
            return self._match(roles, list(self.table.rows())).placed
        except Refusal:
            return []

    def read(self) -> MatchedOutputs:
        table = self.table
        columns = [column for column, role in enumerate(self.roles) if role == ColumnRole.OUTPUT]
        if next(table.rows(), None) is None:
            raise Refusal(f"{table.name} holds no outputs. Check that it is the right file.")
        if self._question:
            raise self._question
        if not columns and self._notes:
            raise Refusal(
                f"{table.name} holds only outputs that the set has already. Add a column of new ones."
            )
        if not columns:
            raise Refusal(f"{table.name} has no column of outputs. Choose one, or name it “output”.")
        system_column = find_system_column(table)
        groups = rows_by_system(table, None if system_column in columns else system_column)
        if len(groups) * len(columns) > limits.SYSTEMS:
            raise Refusal(f"{table.name} holds more than {limits.SYSTEMS} systems. Leave some out.")
        problems, order = list[Problem](), LineOrder()
        systems: list[SystemOutputs] = []
        for system, rows in groups.items():
            match = self._match(self.roles, rows)
            problems += match.problems
            for row, part in zip(match.placed, self.index.parts or repeat(self.part), strict=False):
                if row:
                    check_texts(table, row, columns, problems, part)
            for column in columns:
                outputs = self._outputs_in(column, match.placed)
                systems.append(self._named(system, table.columns[column], len(columns) == 1, outputs))
            problems += self._check_order(match, systems[-len(columns) :], order)
        for each in systems:
            if not any(each.outputs):
                raise Refusal(f"{table.name} holds no output of “{each.name}”. Leave that column out.")
            problems += self._doubts(each, match.method)
        check_system_names([each.name for each in systems], table.name)
        problems = in_order(problems + self._notes + unread_sheets(table))
        return MatchedOutputs(systems, match.method, problems, order)

    def _check_order(self, match: Match, systems: list[SystemOutputs], order: LineOrder) -> Iterator[Problem]:
        """Ask about outputs that do not fit their titles. Those matched line by line are added to `order`."""
        alignments = [self._aligner.judge(system.outputs) for system in systems]
        for system, alignment in zip(systems, alignments, strict=True):
            if match.goes_by_line:
                order.columns.append(line_column(system.name, system.outputs, self.index, alignment))
            if (stray := alignment.stray) is not None:
                doubt = order_doubt(system.name, match)
                yield disorder(doubt, self.index.goes_to(system.outputs[stray], stray), self.choices)
        require_evidence(match, systems[0].outputs, alignments, self._unchosen)

    def _outputs_in(self, column: int, placed: list[Row | None]) -> list[str | None]:
        """Our own export marks the empty cells that stand for no output."""
        marks = vocabulary.with_role(vocabulary.GAPS, vocabulary.without_role(self.table.columns[column]))
        if marks in self.table.columns:
            at = self.table.columns.index(marks)
            placed = [None if row and row.cells[at] and not row.cells[column] else row for row in placed]
        return [row.cells[column] if row else None for row in placed]

    def _doubts(self, system: SystemOutputs, method: str) -> Iterator[Problem]:
        """Gaps, and signs of the wrong file or of lines that are all one place too low."""
        if empty := sum(not output for output in system.outputs):
            total = f"{len(system.outputs):,} {self.index.noun}s"
            yield Problem(None, f"“{system.name}” has no output for {empty:,} of {total}.")
        for what, texts in [("source texts", self.index.sources), ("ids", self.index.ids)]:
            if system.outputs[0] in texts and set(system.outputs) == set(texts):
                yield Problem(
                    None, f"“{system.name}” only repeats the {what}. Check that it is the right file."
                )
        first = system.outputs[0] or ""
        has_no_header = method == BY_LINE and self.table.header_row == NO_HEADER
        if has_no_header and 0 < len(first.encode()) * 3 < len(self.index.sources[0].encode()):
            yield Problem(1, f"“{first}” is taken as the first output. If it is a header, a line is missing.")

    def _named(self, system: str, column: str, alone: bool, outputs: list[str | None]) -> SystemOutputs:
        key = system if system and alone else f"{system} {column}".strip()
        name = self._systems.get(key) or vocabulary.without_role(key)
        is_nameless = column_key(column) in NAMELESS or column in self.table.unnamed
        if alone and not system and is_nameless:
            folder = PurePosixPath(self.file.name).parent.name  # deepl/output.txt
            name = folder if folder and column_key(self.file.stem) in NAMELESS else self.file.stem
        return SystemOutputs(key, " ".join(self.choices.systems.get(key, "").split()) or name, outputs)
