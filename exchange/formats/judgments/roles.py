"""What a column of a table of judgments can hold."""

from dataclasses import dataclass
from enum import StrEnum


class JudgmentRole(StrEnum):
    ANNOTATOR = "annotator"
    LISTING = "listing"
    SYSTEM = "system"
    SCORE = "score"
    RANK = "rank"
    SYSTEM_SCORE = "system-score"
    WINNER = "winner"
    FIRST_SYSTEM = "first-system"
    SECOND_SYSTEM = "second-system"
    SEVERITY = "severity"
    CATEGORY = "category"
    ERROR_COUNT = "count"
    SPANS = "spans"
    CRITERION = "criterion"
    DOCUMENT = "document"
    GROUP = "group"
    SCREEN = "screen"
    ITEM_TYPE = "type"
    SOURCE = "source"
    REFERENCE = "reference"
    TRANSLATION = "translation"
    LANGUAGE_PAIR = "language-pair"
    SOURCE_LANGUAGE = "source-language"
    TARGET_LANGUAGE = "target-language"
    METRIC = "metric"
    FIELD = "field"
    IGNORE = "ignore"

    @property
    def is_single(self) -> bool:
        """Whether only one column can have this role."""
        return self not in (
            JudgmentRole.SCORE,
            JudgmentRole.RANK,
            JudgmentRole.SYSTEM_SCORE,
            JudgmentRole.METRIC,
            JudgmentRole.FIELD,
            JudgmentRole.IGNORE,
        )

    @property
    def label(self) -> str:
        return _LABELS.get(self, self.value.replace("-", " "))


_LABELS = {
    JudgmentRole.LISTING: "listing's id",
    JudgmentRole.SYSTEM_SCORE: "one system's scores",
    JudgmentRole.WINNER: "winner of a pair",
    JudgmentRole.FIRST_SYSTEM: "first system of a pair",
    JudgmentRole.SECOND_SYSTEM: "second system of a pair",
    JudgmentRole.SEVERITY: "error's severity",
    JudgmentRole.CATEGORY: "error's category",
    JudgmentRole.ERROR_COUNT: "number of errors",
    JudgmentRole.SPANS: "error spans (JSON)",
    JudgmentRole.GROUP: "annotator's group",
    JudgmentRole.SCREEN: "ranking's id",
    JudgmentRole.ITEM_TYPE: "type of item (TGT, BAD)",
    JudgmentRole.SOURCE: "source text",
    JudgmentRole.METRIC: "metric's scores",
    JudgmentRole.FIELD: "field to slice by",
    JudgmentRole.IGNORE: "left out",
}


@dataclass(frozen=True)
class JudgmentColumn:
    name: str
    role: JudgmentRole
    examples: tuple[str, ...]
