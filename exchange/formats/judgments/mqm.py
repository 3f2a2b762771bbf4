"""MQM annotations, with a row for each error."""

import math
import re

import pandas as pd

from exchange.formats.flags import flag
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import PENALTY, JudgmentFile
from exchange.formats.judgments.cells import Cells, by_language_pair, joined, within_documents
from exchange.formats.judgments.error_logs import with_missing_rows
from exchange.formats.judgments.mqm_rows import COMMENT, FLAG, NEUTRAL, SPAN_TAG
from exchange.formats.judgments.roles import TEXTS, JudgmentRole
from exchange.formats.judgments.row_keys import find_product, numbered, report_lacking, same_documents
from exchange.formats.judgments.source import JudgmentSource
from exchange.formats.judgments.spans import RATER_TEST, WEIGHT, StoredSpan, as_details, error_span
from exchange.formats.judgments.weights import HEAVIEST, kind_of
from exchange.formats.table import column_key

MOST_IN_A_ROW = 100

_OUTPUT = ["criterion", "annotator", "listing", "system"]


def recognises(source: JudgmentSource) -> bool:
    if JudgmentRole.SEVERITY in source.roles.values():
        return True
    cells = source.cells
    severity, score = cells.free(*names.SEVERITY), cells.free(*names.SCORE)
    if severity is None or source.choices.score_columns or cells.has(JudgmentRole.SCORE, JudgmentRole.RANK):
        return False
    category = cells.free(*names.CATEGORY)
    if score is None or category is None:
        return score is None
    # A table with scores and severities lists errors if an output has several rows. Else it is a long table.
    others = (names.SYSTEM, names.ANNOTATOR, names.DOCUMENT, names.CRITERION)
    languages = (names.LANGUAGE_PAIR, names.TARGET_LANGUAGE, names.LANGUAGE)
    keys = [cells.free(*spellings) for spellings in (names.LISTING, *others, *languages)]
    return keys[0] is not None and bool(cells.frame.duplicated([k for k in keys if k is not None]).any())


def read(source: JudgmentSource) -> JudgmentFile:
    cells, problems = source.cells, source.cells.problems
    _find_columns(cells)
    severity = cells.text(cells.required(JudgmentRole.SEVERITY))
    is_test = severity.map(column_key) == RATER_TEST
    cells.leave_out(is_test, "that record tests of the rater (HOTW-test)")
    _leave_out_lone_remarks(cells)
    report_lacking(cells, JudgmentRole.ANNOTATOR)
    report_lacking(cells, JudgmentRole.SYSTEM)

    annotator, system = cells.annotators(), cells.key(JudgmentRole.SYSTEM, base.UNNAMED_SYSTEM)
    segment = _segments(cells)
    document = same_documents(cells.text(JudgmentRole.DOCUMENT), [annotator, system, segment], problems)
    sources, references, translations = map(cells.verbatim, TEXTS)
    parts = cells.having(JudgmentRole.CATEGORY), cells.take("subcategory", "error subcategory")
    category = joined(*map(cells.text, parts), separator="/")
    severity, is_remark = severity[cells.frame.index], _is_remark(cells)
    comments, weights = cells.verbatim(cells.take("comment", "comments")), cells.take(WEIGHT)
    fields = cells.fields([], (*TEXTS, "error"))
    rows = pd.DataFrame(
        {
            "criterion": PENALTY,
            "annotator": annotator,
            "listing": within_documents(segment, document),
            "system": system,
            "document": document,
            "group": cells.text(JudgmentRole.GROUP),
            "source": sources.str.replace(SPAN_TAG, "", regex=True),
            "reference": references,
            "translation": translations.str.replace(SPAN_TAG, "", regex=True),
            "error": list(
                map(
                    _error,
                    category.mask(is_remark, ""),
                    severity.mask(is_remark, ""),
                    sources,
                    translations,
                    _weights(cells, weights),
                )
            ),
            **fields,
        }
    )
    pair = by_language_pair(rows, *cells.languages())
    _align_errors(rows)
    frame = rows.drop_duplicates(_OUTPUT)
    errors: list[list[StoredSpan]] = [[] for _ in range(len(frame))]
    outputs = rows.groupby(_OUTPUT, sort=False).ngroup()
    for output, error, count in zip(outputs, rows["error"], _counts(cells, outputs), strict=True):
        errors[output] += [error] * count if error else []
    frame = frame.assign(
        value=list(map(source.weigher.penalty, errors)), details=list(map(as_details, errors))
    )
    if is_remark.any() or comments.ne("").any():
        flags = (is_remark & (category == FLAG)).groupby(outputs).any()
        said = comments[comments != ""].groupby(outputs).agg(lambda texts: "\n".join(texts.unique()))
        frame["flagged_critical"] = flags.to_numpy()
        frame["annotator_comment"] = said.reindex(flags.index, fill_value="").to_numpy()
    # Our own export, which states weights, has a row for every judged output.
    frame = with_missing_rows(frame, source, lists_only_errors=all(errors) and weights is None)
    penalties = tuple(frame["criterion"].unique())
    criteria = list(map(base.penalty_criterion, penalties))
    return JudgmentFile(frame, criteria, problems, *pair, fields, texts=rows, penalties=penalties)


def _find_columns(cells: Cells) -> None:
    about_errors = (JudgmentRole.SEVERITY, JudgmentRole.CATEGORY, JudgmentRole.ERROR_COUNT)
    for role in (*about_errors, JudgmentRole.ANNOTATOR, JudgmentRole.SYSTEM, JudgmentRole.GROUP, *TEXTS):
        cells.column(role)
    # In Google's files, `doc_id` is not a document but the segment's number within one.
    listing = cells.column(JudgmentRole.LISTING, "seg id", *names.LISTING, "doc id")
    named = [name for name in names.DOCUMENT if name != "doc id"]
    if cells.column(JudgmentRole.DOCUMENT, *named) is None and listing is not None:
        other = cells.free("doc id")
        if other is not None and (not cells.is_numeric(other) or cells.varies(other, within=listing)):
            cells.give(other, JudgmentRole.DOCUMENT)
        else:
            find_product(cells, listing)
    cells.languages()


def _segments(cells: Cells) -> pd.Series:
    if cells.has(JudgmentRole.SOURCE) and not cells.has(JudgmentRole.LISTING):
        return numbered(cells.key(JudgmentRole.SOURCE).str.replace(SPAN_TAG, "", regex=True))
    return cells.key(cells.required(JudgmentRole.LISTING))


def _is_remark(cells: Cells) -> pd.Series:
    """Whether a row holds only a flag or a comment, as our own export writes them."""
    return cells.text(JudgmentRole.CATEGORY).isin([FLAG, COMMENT]) & cells.text(JudgmentRole.SEVERITY).eq(
        NEUTRAL
    )


def _leave_out_lone_remarks(cells: Cells) -> None:
    """Nobody searched those outputs for errors, so they must not count as faultless."""
    if (is_remark := _is_remark(cells)).any():
        roles = JudgmentRole.ANNOTATOR, JudgmentRole.SYSTEM, JudgmentRole.DOCUMENT
        lone = is_remark.groupby([*map(cells.text, roles), _segments(cells)]).transform("all")
        cells.leave_out(lone, "with a flag or comment on an output that has no error marks")


def _weights(cells: Cells, column: int | None) -> list[float | None]:
    weights = cells.numbers(column)
    cells.refuse_any(
        (weights < 0) | (weights > HEAVIEST), column, f"must be from 0 to {HEAVIEST:,}. Correct it."
    )
    return [None if math.isnan(weight) else weight for weight in weights.tolist()]


def _align_errors(rows: pd.DataFrame) -> None:
    """Only a text's first spelling is kept. Where a row spells it otherwise, find its words in that one."""
    for column, keys in (("source", ["listing"]), ("translation", ["listing", "system"])):
        first = rows[column].mask(rows[column] == "").groupby([rows[key] for key in keys]).transform("first")
        other = rows[column] != first.fillna("")
        for error, own, kept in zip(rows["error"][other], rows[column][other], first[other], strict=True):
            if error and error["start"] is not None and ("in_source" in error) == (column == "source"):
                words = own[error["start"] : error["end"]].strip()
                starts = [match.start() for match in re.finditer(re.escape(words), kept)]
                start = min(starts, key=lambda at: abs(at - error["start"]), default=None)
                error.update(start=start, end=None if start is None else start + len(words))


def _error(
    category: str, severity: str, source: str, translation: str, weight: float | None
) -> StoredSpan | None:
    if kind_of(category, severity) is None:
        return None
    for text, in_source in ((translation, False), (source, True)):
        before, *tagged = SPAN_TAG.split(text)
        if tagged:
            return error_span(
                len(before), len(before) + len(tagged[0]), severity, category, in_source, weight
            )
    return error_span(None, None, severity, category, weight=weight)


def _counts(cells: Cells, outputs: pd.Series) -> list[int]:
    """How many errors each row stands for."""
    if (column := cells.having(JudgmentRole.ERROR_COUNT)) is None:
        return [1] * len(cells.frame)
    counts = cells.numbers(column).fillna(1)
    # Some tables repeat the output's number of errors in each of its rows. Each row is then one error.
    if (counts.eq(outputs.map(outputs.value_counts())) | counts.eq(0)).all():
        return counts.clip(upper=1).astype(int).tolist()
    remedy = f"Correct it, or leave the column out{flag('--role COLUMN=ignore')}."
    wrong = ~counts.isin(range(MOST_IN_A_ROW + 1))
    cells.refuse_any(wrong, column, f"must be a number of errors, from 0 to {MOST_IN_A_ROW}. {remedy}")
    return counts.astype(int).tolist()
