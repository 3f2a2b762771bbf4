"""Appraise's score CSV, which has no header: user, system, item, type, two languages, score, and more."""

import json
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import pandas as pd

from core.criteria import Criterion
from core.errors import Refusal
from core.tables.spreadsheet import SheetValue
from core.text import storable
from core.wording import listed
from exchange.formats.judgments import base, names
from exchange.formats.judgments.appraise_documents import FILLER, parts_named, segment_numbers, without_system
from exchange.formats.judgments.base import JudgmentFile, left_out
from exchange.formats.judgments.cells import (
    ITEM_TYPES,
    REPEATS,
    Cells,
    by_language_pair,
    in_one_case,
    joined,
    latest,
    within_documents,
)
from exchange.formats.judgments.export_frames import BEST, counted_rows, out_of_best, plain_csv
from exchange.formats.judgments.row_keys import same_documents
from exchange.formats.judgments.source import JudgmentSource
from exchange.formats.judgments.spans import StoredSpan, inclusive_spans, spans_in, with_penalties
from exchange.formats.judgments.units import with_units
from exchange.formats.table import NO_HEADER

USER, SYSTEM, ITEM, TYPE, SOURCE_LANGUAGE, TARGET_LANGUAGE, SCORE, DOCUMENT, WHOLE_DOCUMENT, SPANS = range(10)

TYPES = ("TGT", "REF", "BAD", "CHK")
WHOLE_SCORE = "document score"

# As Python writes them, and as a spreadsheet in another language saves them again.
_TRUE, _FALSE = {"true", "wahr", "vrai", "verdadero", "vero"}, {"false", "falsch", "faux", "falso"}


def recognises(source: JudgmentSource) -> bool:
    table = source.table
    if len(table.columns) <= SCORE or table.find(*names.SCORE) is not None:
        return False
    first = [row.cells for row in islice(table.rows(), 3)]
    # The first row may have been taken for a header. A real one may have "tgt" or "ref" in the type's column.
    if len({table.find(name) for name in names.KNOWN} - {None}) < 4:
        first.append(table.columns)
    return any(cells[TYPE].upper() in TYPES for cells in first)


def read(source: JudgmentSource) -> JudgmentFile:
    cells = _cells(source)
    cells.leave_out_controls(TYPE)
    cells.leave_out(cells.frame[SYSTEM].str.contains("tutorial", case=False).astype(bool), "of a tutorial")
    is_filler = cells.text(DOCUMENT if DOCUMENT in cells.frame else None).str.contains(FILLER).astype(bool)
    cells.leave_out(is_filler, "of documents that only fill up a batch (#dup and #incomplete)")

    frame, problems = _answers(cells), cells.problems
    scores = frame["value"].notna()
    # A file without any score may still have error spans.
    if scores.any() or not frame["errors"].map(bool).any():
        problems += left_out(frame.index[~scores], "without a score")
        frame = frame[scores].copy()
    languages = (in_one_case(cells.text(column)) for column in (SOURCE_LANGUAGE, TARGET_LANGUAGE))
    pair = by_language_pair(frame, *languages)
    # An output scored beside another opponent is a new judgment, not a correction.
    frame["beside"] = ""
    if frame["pairwise"].any():
        shown = frame[frame["pairwise"]].groupby(["annotator", "listing", "end"], dropna=False)["system"]
        frame.loc[frame["pairwise"], "beside"] = shown.transform(lambda systems: "\n".join(sorted(systems)))
    frame = latest(frame.sort_values("end", kind="stable", na_position="first"), "beside", problems)
    frame = frame.sort_index().assign(screen=range(len(frame)))
    frame, penalties = with_penalties(frame, set(frame["criterion"]), source.weigher)
    if len(frame) and not penalties and frame["value"].eq(0).all():
        cells.report("Every score is 0, as in an MQM campaign, but no errors are marked.")
    criteria = [
        base.penalty_criterion(name)
        if name in penalties
        else Criterion(name, name, minimum=0, maximum=BEST, standardise=True)
        for name in frame["criterion"].unique()
    ]
    criteria = with_units(criteria, frame, wholes="document ")
    return JudgmentFile(frame, criteria, problems, *pair, penalties=penalties)


def _answers(cells: Cells) -> pd.DataFrame:
    value = cells.numbers(SCORE)
    if (outside := (value < 0) | (value > BEST)).any():
        raise Refusal(
            f"{cells.where(outside.idxmax(), SCORE)}: a score must be from 0 to {BEST}. Correct it."
        )
    flag = cells.text(WHOLE_DOCUMENT if WHOLE_DOCUMENT in cells.frame else None).str.lower()
    in_document, whole, pairwise = flag.isin(_TRUE | _FALSE), flag.isin(_TRUE), flag == "none"
    start, end = _times(cells, WHOLE_DOCUMENT + 1 if (in_document | pairwise).any() else DOCUMENT)
    frame = pd.DataFrame(
        {
            "annotator": cells.key(USER),
            "system": cells.key(SYSTEM),
            "item": cells.key(ITEM),
            "criterion": whole.map({False: "score", True: WHOLE_SCORE}),
            "value": value,
            "repeat": cells.frame[TYPE].str.upper().isin(REPEATS),
            "seconds": (end - start).clip(lower=0),
            "end": end,
            "pairwise": pairwise,
            "errors": spans_in(cells, SPANS if SPANS in cells.frame else None),
            **_remarks(cells),
        }
    )
    if not in_document.any():
        return frame.assign(listing=frame["item"])
    written = cells.text(DOCUMENT).where(in_document, "")
    document = pd.Series(list(map(without_system, written, frame["system"])), written.index, dtype=object)
    in_batch = (document != written) & ~whole
    outputs = [frame["annotator"], frame["system"], frame["item"]]
    frame["document"] = document = same_documents(document, outputs, cells.problems)
    if in_batch.any():
        is_number = frame["item"].str.fullmatch("[0-9]{1,9}").astype(bool)
        cells.refuse_any(in_batch & ~is_number, ITEM, "must be the item's number. Correct it.")
        numbers = segment_numbers(frame[in_batch])
        if numbers.ne(frame["item"][in_batch]).any():
            cells.report("Items are numbered by batch, so a document's segments are matched in their order.")
        frame.loc[in_batch, "item"] = numbers
    frame["part"] = parts_named(frame["item"], document.mask(whole, ""))
    segment = within_documents(frame["item"], document.mask(whole, ""))
    return frame.assign(listing=segment.mask(whole, joined(document, cells.text(None, "(whole document)"))))


def _remarks(cells: Cells) -> dict[str, pd.Series]:
    """The flags and comments that our own export has in its last column."""
    written = cells.verbatim(last := len(cells.table.columns) - 1)
    if not written.str.startswith('{"flagged_critical"').any():
        return {}
    flags, comments = {}, {}
    for row, text in written.drop_duplicates().items():
        try:
            said = json.loads(text or "{}")
            flags[text], comments[text] = (
                said.get("flagged_critical") is True,
                storable(said.get("comment", "")),
            )
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise Refusal(f"{cells.where(row, last)} is not a flag and a comment. Export it again.") from None
    return {"flagged_critical": written.map(flags), "annotator_comment": written.map(comments)}


def _cells(source: JudgmentSource) -> Cells:
    """From the first row of scores on: somebody may have put a title or a header above it."""
    table = source.read_table(header_row=NO_HEADER, separator=source.table.separator.strip(" "))
    if len(table.columns) <= SCORE:
        raise Refusal(
            f"{source.name} does not have Appraise's seven columns. Check its format, or export it again."
        )
    cells = Cells(table)
    typed = cells.frame[TYPE].str.upper().isin(ITEM_TYPES)
    scored = cells.frame[SCORE].str.fullmatch(r"[\d.,]+").astype(bool)
    is_strange = ~typed & (scored | typed.cummax())
    cells.refuse_any(is_strange, TYPE, f"must be {listed(TYPES, 'or')}. Correct it.")
    cells.frame = cells.frame[typed]
    return cells


def _times(cells: Cells, first: int) -> tuple[pd.Series, pd.Series]:
    """The first two columns of numbers from `first` on. Error spans may come before them, batches after."""
    numeric = (column for column in range(first, len(cells.table.columns)) if cells.is_numeric(column))
    times = [cells.numbers(column) for column in islice(numeric, 2)]
    return (times[0], times[1]) if len(times) == 2 else (cells.numbers(None), cells.numbers(None))


def write(observations: pd.DataFrame, criterion: Criterion, languages: tuple[str, str]) -> Iterator[bytes]:
    """The file's bytes, in chunks. The criterion's scale is mapped onto whole numbers from 0 to `BEST`.

    The columns `answered_at` (datetimes) and `seconds` give the start and end times. If there are such
    columns, `errors` become spans, and `flagged` and `comment` a last cell that Appraise lacks.
    """
    rows = counted_rows(observations, criterion, repeats=True)
    since = pd.to_datetime(rows["answered_at"], utc=True, format="ISO8601") - pd.Timestamp(0, tz="UTC")
    end, seconds = since.dt.total_seconds().fillna(0), rows["seconds"].astype(float).fillna(0)
    rows = rows.assign(
        score=out_of_best(rows["value"], criterion),
        errors=rows.get("errors"),
        flagged=rows.get("flagged", False),
        comment=rows.get("comment", ""),
        start=(end - seconds).clip(lower=0).round(3),
        end=end.round(3),
    )
    return plain_csv(_lines(rows, languages, criterion.is_of_wholes))


def _lines(rows: pd.DataFrame, languages: tuple[str, str], wholes: bool) -> Iterator[tuple[SheetValue, ...]]:
    remarks = rows["flagged"].any() or rows["comment"].ne("").any()
    # Appraise has a cell for spans only where it has those for documents.
    documents = remarks or rows["document"].ne("").any() or any(rows["errors"])
    row: Any
    for row in rows.itertuples():
        context = (row.document, str(wholes), _spans(row.errors or ())) if documents else ()
        listing = f"{row.document}#{row.part}" if row.part else row.listing
        item = row.annotator, row.system, listing, "CHK" if row.repeat else "TGT"
        said = {"flagged_critical": bool(row.flagged), "comment": row.comment}
        last = [json.dumps(said, ensure_ascii=False)] if remarks else []
        yield *item, *languages, row.score, *context, row.start, row.end, *last


def _spans(errors: Collection[StoredSpan]) -> str:
    spans = list(inclusive_spans(errors))
    for span in spans:
        category = span.pop("category")
        span["error_type"] = category and category.split("/")
    return json.dumps(spans, ensure_ascii=False)
