"""MQM annotations, one row for each marked error."""

import re

import pandas as pd

from core.errors import Refusal
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import JudgmentFile, left_out
from exchange.formats.judgments.cells import Cells, by_language_pair, joined, within_documents
from exchange.formats.judgments.error_logs import with_missing_rows
from exchange.formats.judgments.roles import JudgmentRole
from exchange.formats.judgments.row_keys import find_product, lacking, same_documents
from exchange.formats.judgments.source import JudgmentSource
from exchange.formats.judgments.spans import (
    PENALTY,
    RATER_TEST,
    ErrorSpan,
    SourceSpan,
    as_details,
    penalty_criterion,
)
from exchange.formats.judgments.weights import kind_of
from exchange.formats.table import column_key

MOST_IN_A_ROW = 100

_MARK = re.compile("</?v>", re.IGNORECASE)
_OUTPUT = ["criterion", "annotator", "listing", "system"]


def recognises(source: JudgmentSource) -> bool:
    if JudgmentRole.SEVERITY in source.roles.values():
        return True
    cells = source.cells
    severity, score = cells.free(*names.BY_ROLE[JudgmentRole.SEVERITY]), cells.free(*names.SCORE)
    if severity is None or source.score_columns or cells.all_having(JudgmentRole.SCORE, JudgmentRole.RANK):
        return False
    category = cells.free(*names.BY_ROLE[JudgmentRole.CATEGORY])
    if score is None or category is None:
        return score is None
    # A log of errors may have each one's points, or its output's total. A long table has each output once.
    roles = (
        JudgmentRole.LISTING,
        JudgmentRole.SYSTEM,
        JudgmentRole.ANNOTATOR,
        JudgmentRole.DOCUMENT,
        JudgmentRole.CRITERION,
        JudgmentRole.LANGUAGE_PAIR,
    )
    keys = [cells.free(*names.BY_ROLE[role]) for role in (*roles, JudgmentRole.TARGET_LANGUAGE)]
    keys.append(cells.free(*names.LANGUAGE))
    return keys[0] is not None and bool(cells.frame.duplicated([k for k in keys if k is not None]).any())


def read(source: JudgmentSource) -> JudgmentFile:
    cells = source.cells
    _find_columns(cells)
    severity = cells.text(cells.required(JudgmentRole.SEVERITY))
    is_test = severity.map(column_key) == RATER_TEST
    problems = left_out(is_test.index[is_test], "that record tests of the rater (HOTW-test)")
    problems += [
        lacking(role) for role in (JudgmentRole.ANNOTATOR, JudgmentRole.SYSTEM) if cells.having(role) is None
    ]
    cells.keep(~is_test)

    annotator, system = cells.annotators(), cells.key(cells.having(JudgmentRole.SYSTEM), base.ONE_SYSTEM)
    segment = _segments(cells)
    document = same_documents(
        cells.text(cells.having(JudgmentRole.DOCUMENT)), [annotator, system, segment], problems
    )
    sources, translations = (
        cells.verbatim(cells.having(role)) for role in (JudgmentRole.SOURCE, JudgmentRole.TRANSLATION)
    )
    parts = cells.having(JudgmentRole.CATEGORY), cells.take("subcategory", "error subcategory")
    category = joined(*map(cells.text, parts), separator="/")
    fields = cells.fields([], (*base.REQUIRED, *base.OPTIONAL, *base.TEXTS, "error"))
    rows = pd.DataFrame(
        {
            "criterion": PENALTY,
            "annotator": annotator,
            "listing": within_documents(segment, document),
            "system": system,
            "document": document,
            "group": cells.text(cells.having(JudgmentRole.GROUP)),
            "source": sources.str.replace(_MARK, "", regex=True),
            "reference": cells.verbatim(cells.having(JudgmentRole.REFERENCE)),
            "translation": translations.str.replace(_MARK, "", regex=True),
            "error": list(map(_error, category, severity[~is_test], sources, translations)),
            **fields,
        }
    )
    pair = by_language_pair(rows, *cells.languages())
    frame = rows.drop_duplicates(_OUTPUT)
    errors: list[list[ErrorSpan]] = [[] for _ in range(len(frame))]
    outputs = rows.groupby(_OUTPUT, sort=False).ngroup()
    for output, error, count in zip(outputs, rows["error"], _counts(cells, outputs), strict=True):
        errors[output] += [error] * count if error else []
    frame = frame.assign(
        value=list(map(source.weigher.penalty, errors)), details=list(map(as_details, errors))
    )
    frame = with_missing_rows(frame, source, problems, lists_only_errors=all(errors))
    penalties = tuple(frame["criterion"].unique())
    criteria = map(penalty_criterion, penalties)
    return base.judgment_file(frame, criteria, problems, pair, fields, texts=rows, penalties=penalties)


def _find_columns(cells: Cells) -> None:
    for role in (
        JudgmentRole.SEVERITY,
        JudgmentRole.CATEGORY,
        JudgmentRole.ERROR_COUNT,
        JudgmentRole.ANNOTATOR,
        JudgmentRole.SYSTEM,
        JudgmentRole.GROUP,
        *map(JudgmentRole, base.TEXTS),
    ):
        cells.column(role)
    # In Google's files, `doc_id` is not a document but the segment's number within one.
    listing = cells.column(JudgmentRole.LISTING, "seg id", *names.LISTING, "doc id")
    named = [name for name in names.BY_ROLE[JudgmentRole.DOCUMENT] if name != "doc id"]
    if cells.column(JudgmentRole.DOCUMENT, *named) is None and listing is not None:
        other = cells.free("doc id")
        if other is not None and (not cells.is_numeric(other) or cells.varies(other, within=listing)):
            cells.give(other, JudgmentRole.DOCUMENT)
        else:
            find_product(cells, listing)
    cells.languages()


def _segments(cells: Cells) -> pd.Series:
    source = cells.having(JudgmentRole.SOURCE)
    if cells.having(JudgmentRole.LISTING) is not None or source is None:
        return cells.key(cells.required(JudgmentRole.LISTING))
    numbers = pd.factorize(cells.key(source).str.replace(_MARK, "", regex=True), sort=True)[0] + 1
    return pd.Series(numbers.astype(str), cells.frame.index, dtype=object)


def _error(category: str, severity: str, source: str, translation: str) -> ErrorSpan | None:
    if kind_of(category, severity) is None:
        return None
    error = ErrorSpan(start=None, end=None, severity=severity, category=category)
    for text, in_source in ((translation, False), (source, True)):
        before, *marked = _MARK.split(text)
        if marked:
            error["start"], error["end"] = len(before), len(before) + len(marked[0])
            return SourceSpan(**error, in_source=True) if in_source else error
    return error


def _counts(cells: Cells, outputs: pd.Series) -> list[int]:
    """How many errors each row stands for."""
    if (column := cells.having(JudgmentRole.ERROR_COUNT)) is None:
        return [1] * len(cells.frame)
    counts = cells.numbers(column).fillna(1)
    # An output's total, repeated in each of its rows, says nothing that the rows do not.
    if (counts.eq(outputs.map(outputs.value_counts())) | counts.eq(0)).all():
        return counts.clip(upper=1).astype(int).tolist()
    if (wrong := ~counts.isin(range(MOST_IN_A_ROW + 1))).any():
        raise Refusal(
            f"{cells.place(wrong.idxmax(), column)} must be a number of errors, from 0 to {MOST_IN_A_ROW}. "
            "Correct it, or leave the column out (--role COLUMN=ignore)."
        )
    return counts.astype(int).tolist()
