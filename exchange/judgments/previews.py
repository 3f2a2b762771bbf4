"""What was understood of a file of judgments, before anything is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from core.criteria import Criterion
from core.errors import Refusal
from exchange.formats.files import Problem, in_order
from exchange.formats.judgments import FORMATS, Unsettled
from exchange.formats.judgments.roles import JudgmentColumn
from exchange.formats.judgments.weights import Weight
from exchange.formats.text import reporting_encodings
from exchange.judgments.choices import choices_of
from exchange.judgments.corrections import Direction
from exchange.models import Upload

if TYPE_CHECKING:
    import pandas as pd

SAMPLE_ROWS = 5
SAMPLE_COLUMNS = ["annotator", "listing", "system", "criterion", "value"]


@dataclass(frozen=True)
class CriterionPreview(Direction):
    kind: str
    lowest: float
    highest: float
    answers: int
    # The systems by their mean, so that the user notices a wrong direction. Empty unless the means differ.
    best_first: list[str]


@dataclass(frozen=True)
class JudgmentPreview:
    error: str = ""  # why the file cannot be imported as it is
    format: str = ""
    format_label: str = ""
    annotators: int = 0
    listings: int = 0
    noun: str = "listing"  # what `listings` counts
    systems: int = 0
    sources: int = 0
    translations: int = 0
    error_spans: int = 0
    source_language: str = ""
    target_language: str = ""
    simulated: bool = False
    columns: Sequence[JudgmentColumn] = ()
    weights: Sequence[Weight] = ()
    criteria: Sequence[CriterionPreview] = ()
    metrics: Sequence[dict[str, Any]] = ()  # each with `name` and `lower_is_better`
    listing_fields: Sequence[str] = ()
    sample: Sequence[dict[Any, Any]] = ()
    problems: Sequence[Problem] = ()


def preview_upload(upload: Upload) -> JudgmentPreview:
    notes: list[str] = []
    with reporting_encodings(notes.append):
        try:
            shown = _preview(upload)
        except Unsettled as refusal:
            shown = JudgmentPreview(error=str(refusal), columns=refusal.columns, weights=refusal.weights)
        except Refusal as refusal:
            shown = JudgmentPreview(error=str(refusal))
    return replace(shown, problems=in_order([*shown.problems, *(Problem(None, note) for note in notes)]))


def _preview(upload: Upload) -> JudgmentPreview:
    from exchange.formats.judgments.directions import is_fixed, unused_choices
    from exchange.formats.judgments.spans import count_spans
    from exchange.formats.judgments.units import with_units
    from exchange.judgments.reader import metric_directions, read_upload

    found = read_upload(upload)
    rows, unused = found.observations, unused_choices(found, choices_of(upload))
    metrics = metric_directions(upload, found)
    return JudgmentPreview(
        format=found.format,
        format_label=FORMATS[found.format].label,
        annotators=len({*rows["annotator"].unique()} - {""}),
        listings=rows["listing"].nunique(),
        noun=next((one.noun for one in with_units(found.criteria, rows)), "listing"),
        systems=len({*rows["system"].unique()} - {""}),
        sources=int(found.listings["source"].ne("").sum()),
        translations=len(found.outputs),
        error_spans=count_spans(rows),
        columns=found.columns,
        weights=found.weights,
        source_language=found.source_language,
        target_language=found.target_language,
        simulated=found.simulated,
        criteria=[_criterion(criterion, rows, is_fixed(found, criterion)) for criterion in found.criteria],
        metrics=[{"name": name, "lower_is_better": lower} for name, lower in metrics.items()],
        listing_fields=list(found.fields),
        sample=rows.head(SAMPLE_ROWS)[SAMPLE_COLUMNS].to_dict("records"),
        problems=[*found.problems, *(Problem(None, message) for message in unused)],
    )


def _criterion(criterion: Criterion, observations: "pd.DataFrame", is_fixed: bool) -> CriterionPreview:
    rows = observations[observations["criterion"] == criterion.name]
    means = rows[rows["system"] != ""].groupby("system")["value"].mean()
    means = means if means.nunique() > 1 else means[:0]
    return CriterionPreview(
        name=criterion.name,
        label=criterion.label,
        kind=criterion.kind,
        lower_is_better=criterion.lower_is_better,
        direction_is_fixed=is_fixed,
        lowest=float(rows["value"].min()),
        highest=float(rows["value"].max()),
        answers=len(rows),
        best_first=means.sort_values(ascending=criterion.lower_is_better, kind="stable").index.tolist(),
    )
