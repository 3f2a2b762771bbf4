"""Systems' outputs for the listings of a set.

A file holds one output on each line, or a column for each system, or a row for each listing and system.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.files import InputFile, Problem, in_order
from exchange.formats.listings import Choices, Role, read_listings, vocabulary
from exchange.formats.listings.guessing import guess_layout
from exchange.formats.listings.reading import check_system_names, check_texts, chosen_roles
from exchange.formats.listings.tables import unread_sheets
from exchange.formats.matching import (
    Matcher,
    SetIndex,
    find_keys,
    find_system_column,
    open_for_set,
    rows_by_system,
)
from exchange.formats.table import NO_HEADER, Table, column_key
from exchange.formats.xml import is_xml

ROLES = [Role.OUTPUT, Role.ID, Role.SOURCE, Role.IGNORE]

_NAMELESS = {*vocabulary.OUTPUTS, *vocabulary.TRANSLATIONS, *vocabulary.TITLES, *vocabulary.REFERENCES}


@dataclass(frozen=True)
class SystemOutputs:
    key: str  # the column or the system as the file has it, which is its key in `Choices.systems`
    name: str
    outputs: list[str | None]  # one for each listing of the set; None where the file has no row for it


@dataclass(frozen=True)
class Outputs:
    systems: list[SystemOutputs]
    method: str  # "by id", "by title" or "line by line"
    problems: list[Problem]


class OutputsFile:
    """Opening and reading are apart, so that a preview can offer the columns even when reading fails."""

    def __init__(self, file: InputFile, index: SetIndex, choices: Choices | None = None) -> None:
        self.file, self.index, self.choices = file, index, choices or Choices()
        if is_xml(file.start()):
            layout = read_listings([file], Choices(encoding=self.choices.encoding)).layout
            self.table, guessed = layout.table, _outputs_among(layout.roles)
        else:
            self.table = open_for_set(file, index, self.choices)
            guessed = _guess_roles(self.table, index, self.choices)
        self.roles = chosen_roles(self.table.columns, guessed, self.choices)

    def read(self) -> Outputs:
        table = self.table
        columns = [column for column, role in enumerate(self.roles) if role == Role.OUTPUT]
        if next(table.rows(), None) is None:
            raise Refusal(f"{table.name} holds no outputs. Check that it is the right file.")
        if not columns:
            raise Refusal(f"{table.name} has no column of outputs. Choose one, or name it “output”.")
        id, source = (
            self.roles.index(role) if role in self.roles else None for role in (Role.ID, Role.SOURCE)
        )
        system_column = find_system_column(table)
        groups = rows_by_system(table, None if system_column in columns else system_column)
        if len(groups) * len(columns) > limits.SYSTEMS:
            raise Refusal(f"{table.name} holds more than {limits.SYSTEMS} systems. Leave some out.")
        matcher = Matcher(table, self.index, id, source)
        systems = []
        for system, rows in groups.items():
            placed = matcher.match(rows)
            for row in filter(None, placed):
                check_texts(table, row, columns, matcher.problems)
            for column in columns:
                outputs = [row.cells[column] if row else None for row in placed]
                systems.append(self._named(system, table.columns[column], len(columns) == 1, outputs))
        for each in systems:
            if not any(each.outputs):
                raise Refusal(f"{table.name} holds no output of “{each.name}”. Leave that column out.")
            if empty := sum(not output for output in each.outputs):
                message = f"“{each.name}” has no output for {empty:,} of {len(each.outputs):,} listings."
                matcher.problems.append(Problem(None, message))
            matcher.problems += self._doubts(each, matcher.method)
        check_system_names([each.name for each in systems], table.name)
        return Outputs(systems, matcher.method, in_order(matcher.problems + unread_sheets(table)))

    def _doubts(self, system: SystemOutputs, method: str) -> Iterator[Problem]:
        """Signs of the wrong file, or of lines that are all one place too low."""
        for what, texts in [("titles", self.index.sources), ("ids", self.index.ids)]:
            if set(system.outputs) == set(texts):
                yield Problem(
                    None, f"“{system.name}” only repeats the {what}. Check that it is the right file."
                )
        first = system.outputs[0] or ""
        has_no_header = method == "line by line" and self.table.header_row == NO_HEADER
        if has_no_header and 0 < len(first.encode()) * 3 < len(self.index.sources[0].encode()):
            yield Problem(
                1, f"“{first}” is taken as the first listing's output. If it is a header, a line is missing."
            )

    def _named(self, system: str, column: str, alone: bool, outputs: list[str | None]) -> SystemOutputs:
        key = system if system and alone else f"{system} {column}".strip()
        name = vocabulary.without_role(key)
        is_nameless = column_key(column) in _NAMELESS or column.startswith(
            ("Column ", self.file.plain_name.name)
        )
        if alone and not system and is_nameless:
            name = self.file.stem
        return SystemOutputs(key, " ".join(self.choices.systems.get(key, "").split()) or name, outputs)


def _guess_roles(table: Table, index: SetIndex, choices: Choices) -> list[Role]:
    if len(table.columns) == 1:
        return [Role.OUTPUT if table.find(*vocabulary.IDS) is None else Role.ID]
    id, source = find_keys(table, index)
    titles = {} if source is None else {table.columns[source]: Role.SOURCE}
    roles = guess_layout(table, replace(choices, roles=titles), "").roles
    # Whatever else looked like the titles is a translation of them.
    roles = [
        Role.OUTPUT if role == Role.SOURCE else Role.IGNORE if role == Role.ID else role for role in roles
    ]
    for column, role in [(id, Role.ID), (source, Role.SOURCE), (find_system_column(table), Role.IGNORE)]:
        if column is not None:
            roles[column] = role
    return _outputs_among(roles)


def _outputs_among(roles: list[Role]) -> list[Role]:
    """In a file without outputs, the target texts are meant, as when a vendor sends a file back."""
    if Role.OUTPUT not in roles:
        roles = [Role.OUTPUT if role == Role.REFERENCE else role for role in roles]
    return [role if role in ROLES else Role.IGNORE for role in roles]
