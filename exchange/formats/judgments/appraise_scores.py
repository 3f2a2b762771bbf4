"""Appraise's score CSV, which has no header: user, system, item, type, two languages, score, and more."""

from collections.abc import Iterator
from itertools import islice

import pandas as pd

from core.criteria import Criterion
from core.errors import Refusal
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
from exchange.formats.judgments.writing import counted_rows, plain_csv
from exchange.formats.spreadsheet import Cell
from exchange.formats.table import NO_HEADER, read_table

USER, SYSTEM, ITEM, TYPE, SOURCE_LANGUAGE, TARGET_LANGUAGE, SCORE, DOCUMENT, WHOLE_DOCUMENT = range(9)

# Python's spelling, and that of spreadsheets which saved the file again.
_TRUE, _FALSE = {"true", "wahr"}, {"false", "falsch"}


def recognises(source: Source) -> bool:
    table = source.table
    if len(table.columns) <= SCORE or table.find(*names.SCORE) is not None:
        return False
    first = [table.columns, *(row.cells for row in islice(table.rows(), 3))]
    return any(cells[TYPE].upper() in ("TGT", "REF", "BAD", "CHK") for cells in first)


def read(source: Source) -> JudgmentFile:
    cells = _cells(source)
    problems = without_controls(cells, TYPE)
    practice = cells.frame[SYSTEM].str.contains("tutorial", case=False).astype(bool)
    problems += left_out(practice.index[practice], "of a tutorial")
    cells.keep(~practice)
    value = cells.numbers(SCORE)
    if (outside := (value < 0) | (value > 100)).any():
        raise Refusal(f"{cells.place(outside.idxmax(), SCORE)}: a score must be from 0 to 100. Correct it.")
    problems += left_out(value.index[value.isna()], "without a score")
    cells.keep(value.notna())

    flag = cells.text(WHOLE_DOCUMENT if WHOLE_DOCUMENT in cells.frame else None).str.lower()
    in_document, whole, pairwise = flag.isin(_TRUE | _FALSE), flag.isin(_TRUE), flag == "none"
    document = cells.text(DOCUMENT if in_document.any() else None).where(in_document, "")
    start, end = _times(cells, WHOLE_DOCUMENT + 1 if (in_document | pairwise).any() else DOCUMENT)
    segment = within_documents(cells.key(ITEM), document.mask(whole, ""))
    frame = pd.DataFrame(
        {
            "annotator": cells.key(USER),
            "listing": segment.mask(whole, joined(document, cells.text(None, "(whole document)"))),
            "system": cells.key(SYSTEM),
            "criterion": whole.map({False: "score", True: "document score"}),
            "value": value[cells.frame.index],
            "repeat": cells.frame[TYPE].str.upper().isin(REPEATS),
            "seconds": (end - start).clip(lower=0),
            "end": end,
            "beside": "",
        }
    )
    if in_document.any():
        frame["document"] = document
    pair = by_language_pair(frame, cells.frame[SOURCE_LANGUAGE], cells.frame[TARGET_LANGUAGE])
    if pairwise.any():
        # An output scored beside another opponent is a new judgment, not a correction.
        shown = frame[pairwise].groupby(["annotator", "listing", "end"], dropna=False)["system"]
        frame.loc[pairwise, "beside"] = shown.transform(lambda systems: "\n".join(sorted(systems)))
    frame, replaced = latest(frame.sort_values("end", kind="stable", na_position="first"), ["beside"])
    frame = frame.sort_index()
    return JudgmentFile(
        base.observations(frame),
        tuple(
            Criterion(name, name, minimum=0, maximum=100, standardise=True)
            for name in frame["criterion"].unique()
        ),
        problems=(*problems, *replaced),
        source_language=pair[0],
        target_language=pair[1],
    )


def _cells(source: Source) -> Cells:
    """From the first row of scores on: somebody may have put a title or a header above it."""
    table = read_table(
        source.path, name=source.name, encoding=source.encoding, sheet=source.sheet, header_row=NO_HEADER
    )
    if len(table.columns) <= SCORE:
        raise Refusal(
            f"{source.name} does not start with Appraise's seven columns. Delete any lines above them."
        )
    cells = Cells(table)
    typed = cells.frame[TYPE].str.upper().isin(ITEM_TYPES)
    scored = cells.frame[SCORE].str.fullmatch(r"[\d.,]+").astype(bool)
    if (strange := ~typed & (scored | typed.cummax())).any():
        raise Refusal(f"{cells.place(strange.idxmax(), TYPE)} must be TGT, REF, BAD or CHK. Correct it.")
    cells.keep(typed)
    return cells


def _times(cells: Cells, first: int) -> tuple[pd.Series, pd.Series]:
    """The first two columns of numbers from `first` on. Error spans may come before them, batches after."""
    numeric = (column for column in range(first, len(cells.table.columns)) if cells.is_numeric(column))
    times = [cells.numbers(column) for column in islice(numeric, 2)]
    unknown = pd.Series(float("nan"), cells.frame.index)
    return (times[0], times[1]) if len(times) == 2 else (unknown, unknown)


def write(
    observations: pd.DataFrame, criterion: Criterion, source_language: str = "", target_language: str = ""
) -> Iterator[bytes]:
    """The file's bytes, in chunks. The scale is mapped onto whole numbers from 0 to 100, with 100 best.

    The optional columns `answered_at` (datetimes) and `seconds` give the start and end times.
    """
    if criterion.kind != "score" or criterion.about_listing:
        raise Refusal(
            f"“{criterion.label}” is not a score for translations, so Appraise's format cannot hold it."
        )
    if criterion.minimum is None or criterion.maximum is None or criterion.minimum == criterion.maximum:
        raise Refusal(
            f"“{criterion.label}” has no fixed lowest and highest score, so it cannot be put on Appraise's "
            "scale of 0 to 100. Export CSV instead."
        )
    rows = counted_rows(observations, criterion, repeats=True)
    share = (rows["value"].astype(float) - criterion.minimum) / (criterion.maximum - criterion.minimum)
    end = pd.Series(0.0, rows.index)
    if "answered_at" in rows:
        since = pd.to_datetime(rows["answered_at"], utc=True, format="ISO8601") - pd.Timestamp(0, tz="UTC")
        end = since.dt.total_seconds().fillna(0)
    seconds = rows["seconds"].astype(float).fillna(0) if "seconds" in rows else 0
    rows = rows.assign(
        score=(100 * (1 - share if criterion.lower_is_better else share)).round().astype(int),
        start=(end - seconds).clip(lower=0).round(3),
        end=end.round(3),
    )
    return plain_csv(_lines(rows, source_language, target_language))


def _lines(rows: pd.DataFrame, *languages: str) -> Iterator[tuple[Cell, ...]]:
    documents = rows["document"].ne("").any()
    for row in rows.itertuples():
        context = (row.document, "False", "[]") if documents else ()
        kind = "CHK" if row.repeat else "TGT"
        yield (
            row.annotator,
            row.system,
            row.listing,
            kind,
            *languages,
            row.score,
            *context,
            row.start,
            row.end,
        )
