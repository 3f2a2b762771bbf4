"""The human evaluation of WMT24 and WMT25 as JSON Lines: a line per segment, with every system's scores."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from core.errors import Refusal
from core.rules import UNNAMED_ANNOTATOR
from core.wording import counted
from exchange.formats.files import Problem
from exchange.formats.judgments import base
from exchange.formats.judgments.base import JudgmentFile, left_out
from exchange.formats.judgments.cells import by_language_pair
from exchange.formats.judgments.source import JudgmentSource, json_name, json_text
from exchange.formats.judgments.spans import read_spans, with_penalties

SEPARATOR = "_#_"  # in a `doc_id`: languages, domain, document and segment, or only the last two
COLUMNS = [
    *("line", "from", "to", "domain", "document", "listing", "source"),
    *("system", "translation", "annotator", "value", "seconds", "errors"),
]


def recognises(source: JudgmentSource) -> bool:
    has_scores = source.is_json_with(rb'"scores"\s*:\s*\{\s*(\}|"[^"]*"\s*:\s*\[\s*[{\]])')
    return has_scores and source.is_json_with(rb'"(doc_id|src_text|tgt_text)"\s*:')


def read(source: JudgmentSource) -> JudgmentFile:
    rows = []
    for number, segment in enumerate(source.records(), 1):
        try:
            rows += [(number, *row) for row in _answers(segment)]
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            raise Refusal(
                f"{source.name}, segment {number} is not as WMT writes it: it needs a doc_id, and scores "
                "that list each system's annotations, each with a number as its score."
            ) from None
    frame = pd.DataFrame(rows, columns=COLUMNS).astype({"value": float}).assign(criterion="score")
    frame["screen"] = frame.index
    pair = by_language_pair(frame, frame["from"], frame["to"])
    # WMT has each output annotated twice, now and then by the same person.
    is_again = frame.duplicated(["annotator", "listing", "system"])
    frame["repeat"] = is_again & (frame["annotator"] != UNNAMED_ANNOTATOR)
    given = frame
    frame, penalties = with_penalties(frame, set(frame["criterion"]), source.weigher)
    problems = left_out(pd.Index(given["line"].drop(frame.index)), "without a score", "annotation")
    if repeats := int(given["repeat"].sum()):
        message = (
            f"{counted(repeats, 'annotation')} of an output that the same annotator had judged before count "
            "only towards their agreement with themselves."
        )
        problems.append(Problem(int(given["line"][given["repeat"]].min()), message))
    fields = ["domain"] if frame["domain"].ne("").any() else []
    criteria = list(base.criteria_in(frame, penalties))
    return JudgmentFile(frame, criteria, problems, *pair, fields, texts=frame, penalties=penalties)


def _answers(segment: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    parts = json_name(segment["doc_id"]).split(SEPARATOR)
    languages, domain = (parts.pop(0), parts.pop(0)) if len(parts) > 3 else ("", "")
    source_language, _, target_language = languages.partition("-")
    # Documents of two domains may share a name.
    path = [*filter(None, [domain]), *parts]
    about = source_language, target_language, domain, "#".join(path[:-1]), "#".join(path)
    source, texts = json_text(segment.get("src_text")), segment.get("tgt_text") or {}
    for system, annotations in segment["scores"].items():
        for annotation in annotations:
            score = math.nan if annotation["score"] is None else float(annotation["score"])
            if math.isinf(score):
                raise ValueError("not a number")
            times = [float(time) for time in annotation.get("times") or () if time is not None]
            yield (
                *(*about, source, json_name(system), json_text(texts.get(system))),
                json_name(annotation.get("annotator")) or UNNAMED_ANNOTATOR,
                score,
                max(0, times[-1] - times[0]) if times else math.nan,
                read_spans(annotation.get("errors")),
            )
