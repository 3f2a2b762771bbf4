"""The errors that annotators highlighted. They are stored as Evalsite's own are, and give the MQM penalty."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NotRequired, TypedDict

import pandas as pd

from core.errors import Refusal
from core.text import storable
from exchange.formats.judgments.base import PENALTY
from exchange.formats.judgments.cells import Cells
from exchange.formats.judgments.weights import HEAVIEST, Weigher
from exchange.formats.table import column_key

# Google's tool puts errors into some outputs to test the rater, and notes each test under this severity.
RATER_TEST = "hotwtest"
# Where our exports in other tools' formats say what an error added to the penalty.
WEIGHT = "evalsite_weight"


class StoredSpan(TypedDict):
    start: int | None  # in code points; None if the error is not in the text, as with an omission
    end: int | None  # exclusive
    severity: str
    category: str
    in_source: NotRequired[bool]  # present only if the span is in the source text
    weight: NotRequired[float]  # present only if the file states it


def error_span(
    start: Any, end: Any, severity: Any, category: Any, in_source: Any = False, weight: Any = None
) -> StoredSpan:
    """An offset that is no number becomes None: Appraise writes "missing" for an omission."""
    start, end = (int(str(offset)) if str(offset).isdecimal() else None for offset in (start, end))
    span = StoredSpan(
        start=start, end=end, severity=storable(str(severity)), category=storable(str(category))
    )
    if in_source:
        span["in_source"] = True
    if weight is not None:
        if type(weight) not in (int, float) or not 0 <= weight <= HEAVIEST:
            raise ValueError("not a weight")
        span["weight"] = weight
    return span


def read_spans(given: Any) -> list[StoredSpan]:
    """From Appraise, Pearmut or WMT, whose ends are inclusive. Raises ValueError for anything else."""
    if given is None:
        return []
    if not isinstance(given, list) or not all(isinstance(span, dict) for span in given):
        raise ValueError("not a list of spans")
    spans = []
    for span in given:
        span = {key.lower(): value for key, value in span.items()}
        category = span.get("error_type") or span.get("category") or ""
        category = "/".join(map(str, category)) if isinstance(category, list) else category
        error = error_span(
            span.get("start_i"),
            span.get("end_i"),
            span.get("severity") or "",
            category,
            weight=span.get(WEIGHT),
        )
        if error["end"] is not None:
            error["end"] += 1
        spans.append(error)
    return [span for span in spans if column_key(span["severity"]) != RATER_TEST]


def inclusive_spans(errors: Collection[StoredSpan]) -> Iterator[dict[str, Any]]:
    """As Appraise and Pearmut write them. Neither can point into the source."""
    for error in errors:
        start, end = error["start"], error["end"]
        is_in_text = start is not None and end and not error.get("in_source")
        first, last = (start, (end or 0) - 1) if is_in_text else ("missing", "missing")
        yield {
            "start_i": first,
            "end_i": last,
            "severity": error["severity"],
            "category": error["category"] or None,
            **({WEIGHT: error["weight"]} if "weight" in error else {}),
        }


def spans_in(cells: Cells, column: int | None) -> pd.Series:
    """A column of lists in JSON. One without any list, such as a column of times, holds no spans."""
    written = cells.verbatim(column)
    has_spans = written.str.startswith("[").any()
    spans: dict[str, list[StoredSpan]] = {}
    for row, text in written.drop_duplicates().items():
        try:
            spans[text] = read_spans(json.loads(text)) if has_spans and text not in ("", "None") else []
        except (ValueError, RecursionError):
            raise Refusal(
                f"{cells.where(row, column)} is not a list of error spans in JSON. Export it again."
            ) from None
    return written.map(spans.get).astype(object)


def errors_in(answer: dict[str, Any]) -> Any:
    """Its marked errors, or None. A custom scale may call its question "errors", and then has a number."""
    return None if isinstance(errors := answer.get("errors"), int | float) else errors


def as_details(errors: Collection[StoredSpan]) -> str:
    return json.dumps({"errors": errors}, ensure_ascii=False)


def with_penalties(
    frame: pd.DataFrame, scores: Collection[str], weigher: Weigher
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Store the column `errors` as `details`, and add rows of penalties. Also returns the penalties' names.

    `scores` names the criteria that were answered along with the errors, each with "score" in its name. One
    gets a penalty if the file is MQM: its scores are all 0 or empty, or errors have categories or weights.
    Otherwise it is error span annotation (ESA), where the annotator's score already sums up the errors.
    """
    parts, penalties = [], []
    has_errors = frame["errors"].map(bool).any()
    if has_errors:
        frame = frame.assign(details=frame["errors"].map(as_details))
    for name, part in frame.groupby("criterion", sort=False) if has_errors else ():
        is_scored = part["value"].fillna(0).ne(0).any()
        part = part[part["value"].notna()] if is_scored else part
        spans = [span for errors in part["errors"] for span in errors] if name in scores else []
        if is_scored or not spans:
            parts.append(part)
        if spans and (not is_scored or any(span["category"] or "weight" in span for span in spans)):
            penalties.append(_as_penalty(str(name)))
            names = part.filter(["criterion", "criterion_in_any_language"]).iloc[0].map(_as_penalty)
            parts.append(part.assign(**names.to_dict(), value=part["errors"].map(weigher.penalty)))
    frame = pd.concat(parts) if parts else frame
    return frame[frame["value"].notna()], tuple(penalties)


def _as_penalty(criterion: str) -> str:
    return PENALTY.join(criterion.rsplit("score", 1))


def count_spans(observations: pd.DataFrame) -> int:
    if "details" not in observations:
        return 0
    answers = observations.drop_duplicates(["annotator", "listing", "screen"])["details"].value_counts()
    return sum(len(json.loads(text).get("errors", ())) * int(n) for text, n in answers.items() if text)


def kept_details(cells: Cells) -> pd.Series:
    """The `details` of Evalsite's own export, where they hold errors or an edit. Its JSON Lines nest them."""
    written = cells.verbatim(cells.take("details"))
    if (nested := cells.take("details.errors")) is not None:
        # An empty list leaves its cell empty, as a task without errors does.
        lists, criterion = cells.verbatim(nested), cells.verbatim(cells.table.find("criterion"))
        has_errors = criterion.isin(criterion[lists != ""])
        written = lists.map(lambda text: f'{{"errors": {text or "[]"}}}').where(has_errors, "")
    edits = cells.verbatim(cells.take("details.text"))
    written = written.mask(edits != "", edits[edits != ""].map(lambda text: json.dumps({"text": text})))
    kept = {}
    for text in written.unique():
        try:
            kept[text] = _kept(json.loads(text)) if '"errors"' in text or '"text"' in text else ""
        except (ValueError, AttributeError, TypeError, RecursionError):
            row = cells.where((written == text).idxmax())
            raise Refusal(
                f"{row}: the details are not a list of errors, or an edit. Export it again."
            ) from None
    return written.map(kept).astype(object)


def _kept(answer: dict[str, Any]) -> str:
    if (errors := errors_in(answer)) is not None:
        return as_details([error_span(**error) for error in errors])
    # An edit that was erased is null. A custom scale may call its question "text".
    edit = answer.get("text")
    return (
        json.dumps({"text": storable(edit)}, ensure_ascii=False)
        if isinstance(edit, str) and edit.strip()
        else ""
    )
