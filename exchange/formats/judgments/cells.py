"""A table's cells as columns, and the steps that several tabular formats share."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.formats.judgments import names
from exchange.formats.judgments.base import ONE_ANNOTATOR, left_out
from exchange.formats.table import Row, Table, parse_number

# Appraise's item types, and WMT's words for them.
OUTPUTS, REPEATS, CONTROLS = {"TGT", "SYSTEM"}, {"CHK", "REPEAT"}, {"BAD", "BAD_REF", "REF"}
ITEM_TYPES = OUTPUTS | REPEATS | CONTROLS

_WHOLE_NUMBER = re.compile(r"(\d+\.0)?")  # as pandas writes ids when some are missing


class Cells:
    """Columns are Series of strings, indexed by the row numbers that a user sees."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.taken: set[int] = set()
        pool: dict[str, str] = {}  # most cells repeat, and one copy of each is enough
        numbers, rows = [], []
        for number, cells in table.rows():
            numbers.append(number)
            rows.append(tuple(map(pool.setdefault, cells, cells)))
        self.frame = pd.DataFrame(rows, pd.Index(numbers, dtype=int), range(len(table.columns)), dtype=object)

    def take(self, *names: str) -> int | None:
        """The first column of these names that has no other use yet."""
        for name in names:
            column = self.table.find(name)
            if column is not None and column not in self.taken:
                self.taken.add(column)
                return column
        return None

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
        return cells

    def numbers(self, column: int) -> pd.Series:
        """NaN for an empty cell. A cell that is no number is refused."""
        cells, width = self.frame[column], len(self.table.columns)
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
                numbers += count * (parse_number(text) is not None)
            except ValueError:
                words += count
        return numbers > words

    def place(self, row: int, column: int | None = None) -> str:
        return self.table.place(Row(row, []), column)

    def annotators(self) -> pd.Series:
        return self.key(self.take(*names.ANNOTATOR), ONE_ANNOTATOR)

    def languages(self) -> tuple[pd.Series, pd.Series]:
        source, target = self.take(*names.SOURCE_LANGUAGE), self.take(*names.TARGET_LANGUAGE)
        if (pair := self.take(*names.LANGUAGE_PAIR)) is None:
            return self.text(source), self.text(target)
        halves = {text: text.partition("-") for text in self.frame[pair].unique()}
        return self.frame[pair].map(lambda text: halves[text][0]), self.frame[pair].map(
            lambda text: halves[text][2]
        )

    def fields(self, columns: Sequence[int], reserved: Sequence[str]) -> dict[str, pd.Series]:
        """The filled columns, under names that mean nothing else."""
        named = {self.table.columns[column]: self.text(column) for column in columns}
        return {name: cells for name, cells in named.items() if name not in reserved and (cells != "").any()}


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
