"""Files of judgments, our own and other tools'.

A format is a module with `recognises(source)` and `read(source)`, and a line in `FORMATS`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.formats.judgments.roles import JudgmentColumn, JudgmentRole
from exchange.formats.judgments.weights import Weigher, Weight

if TYPE_CHECKING:  # pandas is loaded only when a file is read
    from exchange.formats.judgments.base import JudgmentFile
    from exchange.formats.judgments.source import JudgmentSource


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    module: str
    declares_direction: bool = False

    def load(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module}")


# A file is offered to these in turn. The long table takes whatever is left.
FORMATS = {
    format.name: format
    for format in (
        Format("appraise-xml", "Appraise ranking XML", "appraise_xml", declares_direction=True),
        Format("pearmut", "Pearmut export or log", "pearmut"),
        Format("wmt-jsonl", "WMT JSON Lines", "wmt_segments"),
        Format("evalsite", "Evalsite export", "own_export", declares_direction=True),
        Format("wmt-ranking", "WMT ranking CSV", "wmt_ranking", declares_direction=True),
        Format("appraise-scores", "Appraise score CSV", "appraise_scores"),
        Format("mqm", "MQM table", "mqm", declares_direction=True),
        Format("winners", "table of winners", "winners", declares_direction=True),
        Format("table", "long table", "long_table"),
    )
}


class MissingRows(StrEnum):
    """What it means that an output has no row in a table of MQM errors."""

    FAULTLESS = "faultless"
    UNJUDGED = "unjudged"


class Unsettled(Refusal):
    """The file cannot be read as it is. Another role for a column, or a weight, may be all that it needs."""

    def __init__(self, message: str, columns: Sequence[JudgmentColumn], weights: Sequence[Weight]) -> None:
        super().__init__(message)
        self.columns, self.weights = columns, weights


def read_judgments(
    path: Path | str,
    *,
    name: str | None = None,
    format: str | None = None,
    texts: Path | str | None = None,
    texts_name: str | None = None,
    lower_is_better: bool | Collection[str] | None = None,
    directions: Mapping[str, str] | None = None,
    roles: Mapping[str, str] | None = None,
    weights: Mapping[str, float] | None = None,
    missing_rows: str = "",
    score_columns: Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
) -> "JudgmentFile":
    """Read a file in any of the `FORMATS`, which is recognised unless it is named.

    `name` is what messages call the file. `texts` is a second file, joined by listing.

    `lower_is_better` holds for all scores whose direction the file does not declare, or lists those for which
    it does, besides penalties. `directions` says "lower" or "higher" for single criteria. `roles` says what
    columns hold, and `score_columns` that only these hold judgments. `weights` are those of MQM errors. All
    are by name. `missing_rows` is one of `MissingRows`.
    """
    from exchange.formats.judgments.directions import directed
    from exchange.formats.judgments.source import JudgmentSource
    from exchange.formats.judgments.texts import add_texts

    if format and format not in FORMATS:
        raise Refusal(f"“{format}” is not a format of judgments. Choose one of: {', '.join(FORMATS)}.")
    if strange := set((roles or {}).values()) - set(JudgmentRole):
        raise Refusal(
            f"“{min(strange)}” is not a role of a column. Choose one of: {', '.join(JudgmentRole)}."
        )
    chosen = {column: JudgmentRole(role) for column, role in (roles or {}).items()}
    name = name or Path(path).name
    weigher = Weigher(weights or {})
    source = JudgmentSource(
        Path(path), name, encoding, sheet, tuple(score_columns), chosen, weigher, missing_rows
    )
    try:
        found = directed(_read(source, format), lower_is_better, directions or {})
        if texts:
            found = add_texts(found, JudgmentSource(Path(texts), texts_name or Path(texts).name, encoding))
    except Refusal as refusal:
        raise Unsettled(str(refusal), source.columns(), source.weigher.used()) from None
    return found


def _read(source: "JudgmentSource", format: str | None) -> "JudgmentFile":
    from exchange.formats.judgments.base import check, lookalikes

    chosen = FORMATS[format] if format else next(f for f in FORMATS.values() if f.load().recognises(source))
    found: JudgmentFile = chosen.load().read(source)
    source.weigher.require_all(source.name)
    check(found, source.name)
    columns = source.columns()
    if source.roles and not columns:
        raise Refusal(
            f"{source.name} is read as {chosen.label}, whose columns have their roles already. "
            "To choose them, read it as a long table (--format table)."
        )
    unused = [
        Problem(None, f"“{name}” is left out: this {chosen.label} has no use for the role “{role.label}”.")
        for name, role in source.roles.items()
        if role not in source.cells.asked
    ]
    problems = (*found.problems, *unused, *lookalikes(found))
    return replace(
        found, format=chosen.name, columns=columns, weights=source.weigher.used(), problems=problems
    )
