"""Marked errors. They are kept as Evalsite's own error spans are, and give the MQM penalty."""

import json
from collections.abc import Collection
from typing import Any, TypedDict

import pandas as pd

from core.criteria import Criterion
from core.errors import Refusal
from core.text import storable
from exchange.formats.judgments.cells import Cells
from exchange.formats.judgments.weights import Weigher
from exchange.formats.table import column_key

PENALTY = "mqm"
# Google's tool puts errors into some outputs to test the rater, and notes each test under this severity.
RATER_TEST = "hotwtest"


class ErrorSpan(TypedDict):
    start: int | None  # in code points; None if the error has no place, as with an omission
    end: int | None  # exclusive
    severity: str
    category: str


class SourceSpan(ErrorSpan):
    in_source: bool


def read_spans(given: Any) -> list[ErrorSpan]:
    """From Appraise, Pearmut or WMT, whose ends are inclusive. Raises ValueError for anything else."""
    if given is None:
        return []
    if not isinstance(given, list) or not all(isinstance(span, dict) for span in given):
        raise ValueError("not a list of spans")
    spans = []
    for span in given:
        span = {key.lower(): value for key, value in span.items()}
        start, end = _place(span.get("start_i")), _place(span.get("end_i"))
        category = span.get("error_type") or span.get("category") or ""
        spans.append(
            ErrorSpan(
                start=start,
                end=None if end is None else end + 1,
                severity=storable(str(span.get("severity") or "")),
                category=storable("/".join(map(str, category if isinstance(category, list) else [category]))),
            )
        )
    return [span for span in spans if column_key(span["severity"]) != RATER_TEST]


def spans_in(cells: Cells, column: int | None) -> pd.Series:
    """A column of lists in JSON. One without any list, such as a column of times, holds no spans."""
    written = cells.verbatim(column)
    has_spans = written.str.startswith("[").any()
    spans: dict[str, list[ErrorSpan]] = {}
    for row, text in written.drop_duplicates().items():
        try:
            spans[text] = read_spans(json.loads(text)) if has_spans and text not in ("", "None") else []
        except (ValueError, RecursionError):
            raise Refusal(
                f"{cells.place(row, column)} is not a list of error spans in JSON. Export it again."
            ) from None
    return written.map(spans.get).astype(object)


def _place(given: object) -> int | None:
    """Appraise writes "missing" for an omission."""
    return int(str(given)) if str(given).isdecimal() else None


def as_details(errors: Collection[ErrorSpan]) -> str:
    return json.dumps({"errors": errors}, ensure_ascii=False)


def penalty_criterion(name: str) -> Criterion:
    return Criterion(name, "MQM penalty".join(name.rsplit(PENALTY, 1)), lower_is_better=True, minimum=0)


def with_penalties(
    frame: pd.DataFrame, scores: Collection[str], weigher: Weigher
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Keep the column `errors` as `details`, and add the penalties. Returns their criteria's names too.

    `scores` are the criteria that were given along with the errors, each with "score" in its name. In MQM
    annotators give no score, which tools write as 0 or null, or their errors have categories. In error span
    annotation (ESA), the score is their verdict on the errors, so it stands alone.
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
        if spans and (not is_scored or any(span["category"] for span in spans)):
            penalties.append(PENALTY.join(str(name).rsplit("score", 1)))
            parts.append(part.assign(criterion=penalties[-1], value=part["errors"].map(weigher.penalty)))
    frame = pd.concat(parts) if parts else frame
    return frame[frame["value"].notna()], tuple(penalties)


def count_spans(observations: pd.DataFrame) -> int:
    if "details" not in observations:
        return 0
    answers = observations.drop_duplicates(["annotator", "listing", "screen"])["details"].value_counts()
    return sum(len(json.loads(text).get("errors", ())) * int(n) for text, n in answers.items() if text)


def kept_errors(cells: Cells) -> pd.Series:
    """The `details` of Evalsite's own export, where they hold errors. Its JSON Lines nest them."""
    written = cells.verbatim(cells.take("details"))
    if (nested := cells.take("details.errors")) is not None:
        # An empty list leaves its cell empty, as a task without errors does.
        lists, criterion = cells.verbatim(nested), cells.verbatim(cells.table.find("criterion"))
        has_errors = criterion.isin(criterion[lists != ""])
        written = lists.map(lambda text: f'{{"errors": {text or "[]"}}}').where(has_errors, "")
    kept = {}
    for text in written.unique():
        try:
            errors = json.loads(text)["errors"] if '"errors"' in text else None
            kept[text] = "" if errors is None else as_details([_own_span(**error) for error in errors])
        except (ValueError, KeyError, TypeError, RecursionError):
            place = cells.place((written == text).idxmax())
            raise Refusal(f"{place}: the details are not a list of errors. Export it again.") from None
    return written.map(kept).astype(object)


def _own_span(start: Any, end: Any, severity: Any, category: Any, in_source: Any = False) -> ErrorSpan:
    span = ErrorSpan(
        start=_place(start),
        end=_place(end),
        severity=storable(str(severity)),
        category=storable(str(category)),
    )
    return SourceSpan(**span, in_source=True) if in_source else span
