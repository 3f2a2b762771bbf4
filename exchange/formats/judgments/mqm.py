"""MQM annotations, one row for each marked error, weighted as by Freitag et al. (2021)."""

import pandas as pd

from core.criteria import Criterion
from exchange.formats.files import Problem
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import JudgmentFile, Source
from exchange.formats.judgments.cells import Cells, by_language_pair, within_documents
from exchange.formats.table import column_key

SEVERITIES = {"major": 5.0, "minor": 1.0, "neutral": 0.0, "noerror": 0.0}
NON_TRANSLATION = 25.0
MINOR_PUNCTUATION = 0.1


def recognises(source: Source) -> bool:
    return source.table.find("severity") is not None and source.table.find(*names.SCORE) is None


def weight(category: str, severity: str) -> float:
    category, severity = column_key(category), column_key(severity)
    if "nontranslation" in (category, severity):
        return NON_TRANSLATION
    if (category, severity) == ("fluencypunctuation", "minor"):
        return MINOR_PUNCTUATION
    return SEVERITIES.get(severity, 0.0)


def read(source: Source) -> JudgmentFile:
    cells = Cells(source.table)
    category, severity = cells.text(cells.require("category")), cells.text(cells.require("severity"))
    # Here `doc_id` is not a document but the segment's number within one.
    segment = cells.key(cells.require("seg id", *names.LISTING, "doc id"))
    document = cells.text(cells.take("doc", "document", "doc name"))
    errors = pd.DataFrame(
        {
            "criterion": "mqm",
            "annotator": cells.annotators(),
            "listing": within_documents(segment, document),
            "system": cells.key(cells.take(*names.SYSTEM), base.ONE_SYSTEM),
            "document": document,
            "source": _unmarked(cells.verbatim(cells.take(*names.SOURCE))),
            "translation": _unmarked(cells.verbatim(cells.take(*names.TRANSLATION))),
            "value": [weight(*error) for error in zip(category, severity, strict=True)],
        }
    )
    pair = by_language_pair(errors, *cells.languages())
    judgments = errors.groupby(["criterion", "annotator", "listing", "system"], sort=False, as_index=False)
    frame = judgments.agg(document=("document", "first"), value=("value", "sum")).round({"value": 6})
    problems = tuple(
        Problem(row, f"The severity “{text[:40]}” has no weight in MQM's standard scheme, so it counts 0.")
        for row, text in severity[errors["value"] == 0].drop_duplicates().head(20).items()
        if text and column_key(text) not in SEVERITIES
    )
    return JudgmentFile(
        base.observations(frame),
        tuple(
            Criterion(name, name.replace("mqm", "MQM penalty", 1), lower_is_better=True, minimum=0)
            for name in frame["criterion"].unique()
        ),
        listings=base.listing_texts(errors),
        outputs=base.output_texts(errors),
        problems=problems,
        source_language=pair[0],
        target_language=pair[1],
    )


def _unmarked(texts: pd.Series) -> pd.Series:
    return texts.str.replace("</?v>", "", regex=True)
