"""Any table with a row per annotator, listing and system, and scores or ranks in one column or several."""

import re
from dataclasses import replace

import pandas as pd

from core.criteria import Criterion
from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import JudgmentFile, Source, left_out
from exchange.formats.judgments.cells import (
    ITEM_TYPES,
    REPEATS,
    Cells,
    by_language_pair,
    joined,
    latest,
    within_documents,
    without_controls,
)
from exchange.formats.table import column_key

# These match column keys: lower case, without spaces or punctuation.
_HUMAN = re.compile(r"(mqm|da|esa|sqm)(score)?|adequacy|fluency")
_METRIC = re.compile(r".*(bleu|chrf|comet|meteor|metric|gemba|bertscore|rouge|yisi|prism).*|h?ter|wer|nist")
_BOOKKEEPING = re.compile(
    r".*(seconds|duration|time|timestamp|date|length|index|number|(?<!com)position)|.*(batch|hit|task|row|doc|seg)id"
    r"|id|no|nr|n|row|order|batch|block|year|age|words|price|z|zscore|unnamed\d+|column[a-z]{1,2}"
)
_PENALTY = re.compile(r"mqm(score)?|.*(penalty|errors)")
_WIDE = (
    "Each column of numbers is read as a criterion. If they are systems, give each answer a row of its own, "
    "with the columns “system” and “score”."
)


def recognises(source: Source) -> bool:
    return True


def read(source: Source) -> JudgmentFile:
    cells = Cells(source.table)
    chosen = [cells.require(name) for name in source.score_columns]
    named = {kind: cells.take(*spellings) for kind, spellings in _COLUMNS.items()}
    kinds = _item_types(cells)
    problems = [] if kinds is None else without_controls(cells, kinds)
    languages = cells.languages()
    scores, metrics = _numeric_columns(cells, chosen, named, source.name)
    values = pd.DataFrame({column: cells.numbers(column) for column in scores})
    answered = values.notna().any(axis=1)
    problems += left_out(answered.index[~answered], "without a score")
    cells.keep(answered)

    rows = _keys(cells, named, problems)
    if named["system"] is None and len(scores) > 1:
        problems.append(Problem(None, _WIDE))
    if kinds is not None:
        rows["repeat"] = cells.text(kinds).str.upper().isin(REPEATS)
    fields = cells.fields(cells.rest(), (*base.REQUIRED, *base.OPTIONAL, *rows, "column"))
    rows = rows.assign(**fields)
    asked = cells.key(named["criterion"])
    parts = []
    for column in scores:
        heading = cells.text(
            None, cells.table.columns[column] if len(scores) > 1 or asked.eq("").all() else ""
        )
        part = rows.assign(criterion=joined(asked, heading), value=values[column], column=column)
        parts.append(part[part["value"].notna()])
    frame = pd.concat(parts)
    pair = by_language_pair(frame, *languages)

    criteria, parts = [], []
    for name, part in frame.groupby("criterion", sort=False):
        criterion = _criterion(name, cells.table.columns[part["column"].iloc[0]], part)
        if not criterion.about_listing and (unnamed := part["system"] == "").any():
            raise Refusal(f"{cells.place(unnamed.idxmax(), named['system'])} is empty. Name the system.")
        if criterion.kind == "rank":
            part = _rankings(part, problems)
        elif named["annotator"] is not None:
            part, replaced = latest(part, ["screen"])
            problems += replaced
        criteria.append(criterion)
        parts.append(part)
    frame = pd.concat(parts) if parts else frame
    frame["screen"] = frame["screen"].mask(frame["screen"] == "", "row " + frame.index.astype(str))
    measured = frame[["listing", "system"]].join(
        pd.DataFrame({cells.table.columns[column]: cells.numbers(column) for column in metrics}, rows.index)
    )
    return JudgmentFile(
        base.observations(frame, list(fields)),
        tuple(criteria),
        fields=tuple(fields),
        listings=base.listing_texts(frame),
        outputs=base.output_texts(frame),
        metrics=measured.groupby(["listing", "system"], sort=False, as_index=False).mean()
        if metrics
        else measured[:0],
        problems=tuple(problems),
        source_language=pair[0],
        target_language=pair[1],
    )


_COLUMNS = {
    "annotator": names.ANNOTATOR,
    "listing": names.LISTING,
    "system": names.SYSTEM,
    "document": names.DOCUMENT,
    "criterion": names.CRITERION,
    "group": names.GROUP,
    "screen": names.SCREEN,
    "source": names.SOURCE,
    "reference": names.REFERENCE,
    "translation": names.TRANSLATION,
}


def _item_types(cells: Cells) -> int | None:
    """The column that marks quality-control items. Another kind of type is left as a field."""
    column = cells.table.find(*names.ITEM_TYPE)
    if column is None or not {text.upper() for text in cells.frame[column].unique()} <= ITEM_TYPES | {""}:
        return None
    cells.taken.add(column)
    return column


def _listing_fields(cells: Cells, columns: list[int], named: dict[str, int | None]) -> list[int]:
    """The columns that are the same for all systems of a listing, such as a category's number or a weight."""
    keys = [column for kind in ("listing", "source", "document") if (column := named[kind]) is not None]
    if not keys or not columns or named["system"] is None:
        return []
    varies = cells.frame.groupby(keys)[[named["system"], *columns]].nunique().max() > 1
    return [column for column in columns if varies[named["system"]] and not varies[column]]


def _numeric_columns(
    cells: Cells, chosen: list[int], named: dict[str, int | None], name: str
) -> tuple[list[int], list[int]]:
    """The columns of judgments, and those of metric scores."""
    keys = [column_key(column) for column in cells.table.columns]
    score, rank = (None, None) if chosen else (cells.take(*names.SCORE), cells.take(*names.RANK))
    numeric = [c for c in cells.rest() if not _BOOKKEEPING.fullmatch(keys[c]) and cells.is_numeric(c)]
    unknown = [c for c in numeric if not _HUMAN.fullmatch(keys[c]) and not _METRIC.fullmatch(keys[c])]
    fields = _listing_fields(cells, unknown, named)
    rest = [column for column in numeric if column not in fields]
    if rest or chosen or score is not None or rank is not None:
        numeric = rest
    human = [] if chosen else [column for column in numeric if _HUMAN.fullmatch(keys[column])]
    # Beside a column that is plainly the score, other numbers are metrics; else each is a criterion.
    if chosen or score is not None or any(keys[column] not in ("adequacy", "fluency") for column in human):
        others = human
    else:
        others = [column for column in numeric if not _METRIC.fullmatch(keys[column])]
    scores = [column for column in (*chosen, score, *others, rank) if column is not None]
    if not scores:
        found = ", ".join(column[:40] for column in cells.table.columns[:12]) or "none"
        raise Refusal(
            f"{name} has no column of scores or ranks. Name one “score” or “rank”, and fill it with numbers. "
            f"Its columns are: {found}."
        )
    cells.taken.update(numeric)
    return scores, [column for column in numeric if column not in scores]


def _keys(cells: Cells, named: dict[str, int | None], problems: list[Problem]) -> pd.DataFrame:
    stand_ins = (named[kind] for kind in ("listing", "source", "document"))
    listing = next((column for column in stand_ins if column is not None), None)
    if listing is None:
        if named["system"] is None and named["annotator"] is None:
            cells.table.require(*names.LISTING)
        problems.append(Problem(None, "No column names the listing, so each row is a listing of its own."))
    for kind in ("annotator", "system"):
        if named[kind] is None:
            problems.append(Problem(None, f"No column names the {kind}, so all rows count as one {kind}'s."))
    rows = pd.DataFrame(
        {
            kind: cells.verbatim(column) if kind in base.TEXTS else cells.text(column)
            for kind, column in named.items()
            if column is not None
        }
    )
    if listing is None:
        rows["listing"] = "row " + cells.frame.index.astype(str)
    elif listing == named["source"]:
        rows["listing"] = (pd.factorize(cells.key(listing), sort=True)[0] + 1).astype(str)
    else:
        rows["listing"] = within_documents(cells.key(listing), cells.text(named["document"]))
    return rows.assign(
        annotator=cells.key(named["annotator"], base.ONE_ANNOTATOR),
        system=cells.text(named["system"], base.ONE_SYSTEM),
        screen=cells.text(named["screen"]),
    )


def _criterion(name: str, heading: str, part: pd.DataFrame) -> Criterion:
    if {column_key(name), column_key(heading)} & set(names.RANK):
        return base.rank_criterion(name)
    if _PENALTY.fullmatch(column_key(heading)) and part["value"].min() >= 0:
        return Criterion(name, name, lower_is_better=True)
    return replace(base.score_criterion(name, part["value"]), about_listing=bool(part["system"].eq("").all()))


def _rankings(part: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """An annotator's second rank for a system on a listing belongs to a second ranking."""
    visit = part.groupby(["annotator", "listing", "screen", "system"], sort=False).cumcount()
    screen = (
        part.assign(visit=visit).groupby(["annotator", "listing", "screen", "visit"], sort=False).ngroup()
    )
    unranked = part["value"] < 0
    problems += left_out(part.index[unranked], "with a negative rank, which means unranked")
    return part.assign(screen="ranking " + screen.astype(str))[~unranked]
