"""Files of judgments, our own and other tools'.

A format is a module with `recognises(source)` and `read(source)`, and a line in `FORMATS`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from core.errors import Refusal

if TYPE_CHECKING:  # pandas is loaded only when a file is read
    from exchange.formats.judgments.base import JudgmentFile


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
        Format("pearmut", "Pearmut export", "pearmut"),
        Format("evalsite", "Evalsite export", "own_export", declares_direction=True),
        Format("wmt-ranking", "WMT ranking CSV", "wmt_ranking", declares_direction=True),
        Format("mqm", "MQM TSV", "mqm", declares_direction=True),
        Format("appraise-scores", "Appraise score CSV", "appraise_scores"),
        Format("table", "long table", "long_table"),
    )
}


def read_judgments(
    path: Path | str,
    *,
    name: str | None = None,
    format: str | None = None,
    texts: Path | str | None = None,
    texts_name: str | None = None,
    lower_is_better: bool | Collection[str] = False,
    score_columns: Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
) -> "JudgmentFile":
    """Read a file in any of the `FORMATS`, which is recognised unless it is named.

    `name` is what messages call the file. `texts` is a second file, joined by listing. `lower_is_better`
    holds for all scores, or names criteria; formats that declare their direction keep it. `score_columns`
    says which columns of a long table hold the judgments.
    """
    from exchange.formats.judgments.base import Source, check, lookalikes
    from exchange.formats.judgments.texts import add_texts

    if format and format not in FORMATS:
        raise Refusal(f"“{format}” is not a format of judgments. Choose one of: {', '.join(FORMATS)}.")
    source = Source(Path(path), name or Path(path).name, encoding, sheet, tuple(score_columns))
    chosen = FORMATS[format] if format else next(f for f in FORMATS.values() if f.load().recognises(source))
    found: JudgmentFile = replace(chosen.load().read(source), format=chosen.name)
    check(found, source.name)
    found = replace(found, problems=(*found.problems, *lookalikes(found)))
    if lower_is_better and not chosen.declares_direction:
        named = {c.name for c in found.criteria} if lower_is_better is True else lower_is_better
        criteria = (replace(c, lower_is_better=True) if c.name in named else c for c in found.criteria)
        found = replace(found, criteria=tuple(criteria))
    if texts:
        found = add_texts(found, Source(Path(texts), texts_name or Path(texts).name, encoding))
    return found
