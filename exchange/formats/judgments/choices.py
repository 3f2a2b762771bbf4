"""What a user can say about how a file of judgments is to be read."""

from dataclasses import dataclass, field
from enum import StrEnum


class MissingRows(StrEnum):
    """What it means that an output has no row in a table of MQM errors."""

    FAULTLESS = "faultless"
    UNJUDGED = "unjudged"


@dataclass(frozen=True)
class JudgmentChoices:
    """Whatever is left empty is recognised from the file."""

    format: str = ""
    encoding: str = ""
    sheet: str = ""
    source_language: str = ""
    target_language: str = ""
    roles: dict[str, str] = field(default_factory=dict)  # a `JudgmentRole`, by the column's name
    score_columns: list[str] = field(default_factory=list)  # if given, no other column holds judgments
    directions: dict[str, str] = field(default_factory=dict)  # "lower" or "higher" is better, by criterion
    # For the scores whose direction the file does not declare: one answer for all, or the names of some.
    lower_is_better: bool | list[str] | None = None
    weights: dict[str, float] = field(default_factory=dict)  # by the kind of MQM error
    missing_rows: str = ""  # one of `MissingRows`
