"""A table's cells as columns, and the steps that several tabular formats share."""

import re
from collections.abc import Mapping, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.formats.judgments import names
from exchange.formats.judgments.base import ONE_ANNOTATOR, left_out
from exchange.formats.judgments.roles import JudgmentColumn, JudgmentRole
from exchange.formats.table import FileTable, Row, parse_number

# Appraise's item types, and WMT's words for them.
OUTPUTS, REPEATS, CONTROLS = {"TGT", "SYSTEM"}, {"CHK", "REPEAT"}, {"BAD", "BAD_REF", "REF"}
ITEM_TYPES = OUTPUTS | REPEATS | CONTROLS

_FAILED_FORMULAS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NV", "#BEZUG!", "#WERT!"}
_WHOLE_NUMBER = re.compile(r"(\d+\.0)?")  # as pandas writes ids when some are missing


class Cells:
    """Columns are Series of strings, indexed by the row numbers that a user sees."""

    def __init__(self, table: FileTable, roles: Mapping[str, JudgmentRole] | None = None) -> None:
        """`roles` are those that the user chose, by the columns' names."""
        self.table = table
        self.roles = _chosen(table, roles or {})
        self.chosen = set(self.roles)
        self.taken = set(self.roles)
        self.asked = {JudgmentRole.IGNORE}  # the roles that the format has a use for
        pool: dict[str, str] = {}  # most cells repeat, and one copy of each is enough
        numbers, rows = [], []
        for number, cells in table.rows():
            numbers.append(number)
            rows.append(tuple(map(pool.setdefault, cells, cells)))
        self.frame = pd.DataFrame(rows, pd.Index(numbers, dtype=int), range(len(table.columns)), dtype=object)

    def free(self, *names: str) -> int | None:
        """The first column of these names that has no use yet."""
        found = (self.table.find(name) for name in names)
        return next((column for column in found if column is not None and column not in self.taken), None)

    def take(self, *names: str) -> int | None:
        if (column := self.free(*names)) is not None:
            self.taken.add(column)
        return column

    def give(self, column: int, role: JudgmentRole) -> None:
        self.roles[column] = role
        self.taken.add(column)

    def all_having(self, *roles: JudgmentRole) -> list[int]:
        self.asked.update(roles)
        return [column for role in roles for column, given in self.roles.items() if given == role]

    def having(self, role: JudgmentRole) -> int | None:
        return next(iter(self.all_having(role)), None)

    def column(self, role: JudgmentRole, *spellings: str) -> int | None:
        """The column that has the role. If none has, it goes to the first free one of its usual names."""
        if self.having(role) is None and (column := self.free(*spellings or names.BY_ROLE[role])) is not None:
            self.give(column, role)
        return self.having(role)

    def required(self, role: JudgmentRole, *spellings: str) -> int:
        column = self.column(role, *spellings)
        if column is None:
            found = ", ".join(name[:40] for name in self.table.columns[:12]) or "none"
            raise Refusal(
                f"{self.table.name} needs a column for the {role.label}. Name one “{role}”, or give it that "
                f"role (--role COLUMN={role}). Its columns are: {found}."
            )
        return column

    def described(self) -> tuple[JudgmentColumn, ...]:
        """Without the columns that the format reads in a way of its own."""
        return tuple(
            JudgmentColumn(name, self.roles.get(column, JudgmentRole.IGNORE), self._examples(column))
            for column, name in enumerate(self.table.columns)
            if column in self.roles or column not in self.taken
        )

    def _examples(self, column: int) -> tuple[str, ...]:
        return tuple(text[:80] for text in self.frame[column].head(200).unique() if text)[:3]

    def varies(self, column: int, within: int) -> bool:
        return bool((self.frame.groupby(within)[column].nunique() > 1).any())

    def require(self, *names: str) -> int:
        column = self.take(*names)
        return self.table.require(*names) if column is None else column

    def rest(self) -> list[int]:
        return [column for column in self.frame if column not in self.taken]

    def keep(self, rows: pd.Series) -> None:
        self.frame = self.frame[rows]

    def verbatim(self, column: int | None, default: str = "") -> pd.Series:
        """A column of sources or translations."""
        return pd.Series(default, self.frame.index, dtype=object) if column is None else self.frame[column]

    def text(self, column: int | None, default: str = "") -> pd.Series:
        """A column of names, without the differences in spelling that programs introduce."""
        cells = self.verbatim(column, default)
        distinct = cells.unique()
        if all(_WHOLE_NUMBER.fullmatch(text) for text in distinct):
            spelling = {text: text.removesuffix(".0") for text in distinct}
        else:
            spelling = {text: normalize("NFC", text) for text in distinct}
        return cells.map(spelling).astype(object)

    def key(self, column: int | None, default: str = "") -> pd.Series:
        """A column in which every row needs a value."""
        cells = self.text(column, default)
        if column is not None and (empty := cells == "").any():
            raise Refusal(f"{self.place(empty.idxmax(), column)} is empty. Fill it in, or delete the row.")
        if lost := _FAILED_FORMULAS.intersection(cells.unique()):
            row = cells.isin(lost).idxmax()
            raise Refusal(f"{self.place(row, column)} is “{cells[row]}”, which a formula left. Correct it.")
        return cells

    def numbers(self, column: int) -> pd.Series:
        """NaN for an empty cell. A cell that is no number is refused."""
        cells, width = self.frame[column], len(self.table.columns)
        # Beside a plain 0.9, "98%" might mean 0.98, and is refused.
        if all(text.endswith("%") for text in cells.unique() if any(map(str.isdigit, text))):
            cells = cells.map({text: text.removesuffix("%") for text in cells.unique()})
        parsed = {
            text: self.table.number(Row(number, [text] * width), column)
            for number, text in cells.drop_duplicates().items()
        }
        return cells.map(parsed).astype(float)

    def is_numeric(self, column: int) -> bool:
        """Mostly numbers: a mistyped score must be refused, not turn its column into text."""
        numbers = words = 0
        for text, count in self.frame[column].value_counts().head(200).items():
            try:
                if parse_number(text.removesuffix("%")) is not None:
                    numbers += count
            except ValueError:
                words += count
        return numbers > words

    def place(self, row: int, column: int | None = None) -> str:
        return self.table.place(Row(row, []), column)

    def annotators(self) -> pd.Series:
        return self.key(self.column(JudgmentRole.ANNOTATOR), ONE_ANNOTATOR)

    def languages(self) -> tuple[pd.Series, pd.Series]:
        source, target = self.column(JudgmentRole.SOURCE_LANGUAGE), self.column(JudgmentRole.TARGET_LANGUAGE)
        if (pair := self.column(JudgmentRole.LANGUAGE_PAIR)) is not None:
            pairs = in_one_case(self.text(pair))
            halves = {text: text.partition("-") for text in pairs.unique()}
            return pairs.map(lambda text: halves[text][0]), pairs.map(lambda text: halves[text][2])
        # A listing in several languages has several outputs of one system, which must not be pooled.
        plain, listing = self.free(*names.LANGUAGE), self.having(JudgmentRole.LISTING)
        if (
            target is None
            and plain is not None
            and listing is not None
            and self.varies(plain, within=listing)
        ):
            target = self.column(JudgmentRole.TARGET_LANGUAGE, *names.LANGUAGE)
        return in_one_case(self.text(source)), in_one_case(self.text(target))

    def fields(self, columns: Sequence[int], reserved: Sequence[str]) -> dict[str, pd.Series]:
        """These columns and those chosen as fields, if filled, under names that mean nothing else."""
        fields = {}
        for column in sorted({*columns, *self.all_having(JudgmentRole.FIELD)}):
            name, cells = self.table.columns[column], self.text(column)
            if (name not in reserved or column in self.chosen) and (cells != "").any():
                fields[f"{name} (field)" if name in reserved else name] = cells
                self.give(column, JudgmentRole.FIELD)
        return fields


def _chosen(table: FileTable, roles: Mapping[str, JudgmentRole]) -> dict[int, JudgmentRole]:
    chosen: dict[int, JudgmentRole] = {}
    for name, role in roles.items():
        if role.is_single and role in chosen.values():
            raise Refusal(f"Only one column of {table.name} can hold the {role.label}. Choose one.")
        chosen[table.columns.index(name) if name in table.columns else table.require(name)] = role
    return chosen


def in_one_case(codes: pd.Series) -> pd.Series:
    """Each as it was first written."""
    first: dict[str, str] = {}
    return codes.map({code: first.setdefault(code.casefold(), code) for code in codes.unique()}).astype(
        object
    )


def joined(*parts: pd.Series, separator: str = " ") -> pd.Series:
    values = [separator.join(filter(None, row)) for row in zip(*parts, strict=True)]
    return pd.Series(values, parts[0].index, dtype=object)


def within_documents(listing: pd.Series, document: pd.Series) -> pd.Series:
    """Where segment numbers start again in each document, a listing is `document#number`."""
    known = document != ""
    if (document[known].groupby(listing[known].to_numpy()).nunique() > 1).any():
        return joined(document, listing, separator="#")
    return listing


def by_language_pair(frame: pd.DataFrame, source: pd.Series, target: pd.Series) -> tuple[str, str]:
    """Keep several language pairs apart, in place, as criteria of their own. Return a single pair."""
    if source.nunique() <= 1 and target.nunique() <= 1:
        return (source.iloc[0], target.iloc[0]) if len(source) else ("", "")
    pair = joined(source, target, separator="-").loc[frame.index]
    frame["criterion"] = joined(frame["criterion"], pair).to_numpy()
    frame["listing"] = joined(pair, frame["listing"]).to_numpy()
    return "", ""


def without_controls(cells: Cells, column: int) -> list[Problem]:
    control = cells.frame[column].str.upper().isin(CONTROLS)
    cells.keep(~control)
    return left_out(control.index[control], "of quality control (degraded outputs and references)")


def latest(frame: pd.DataFrame, also: Sequence[str] = ()) -> tuple[pd.DataFrame, list[Problem]]:
    """Keep an annotator's last answer for each output. Deliberate repeats all stay."""
    repeat = frame["repeat"].to_numpy() if "repeat" in frame else np.zeros(len(frame), bool)
    keys = frame[["criterion", "annotator", "listing", "system", *also]].assign(repeat=repeat)
    replaced = keys.duplicated(keep="last").to_numpy() & ~repeat
    why = "that the same annotator later gave again for the same output"
    return frame[~replaced], left_out(frame.index[replaced], why, "answer")
