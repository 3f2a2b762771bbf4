"""What a column of a table of judgments can hold."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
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
        return self not in (Role.SCORE, Role.RANK, Role.SYSTEM_SCORE, Role.METRIC, Role.FIELD, Role.IGNORE)

    @property
    def label(self) -> str:
        return _LABELS.get(self, self.value.replace("-", " "))


_LABELS = {
    Role.LISTING: "listing's id",
    Role.SYSTEM_SCORE: "one system's scores",
    Role.WINNER: "winner of a pair",
    Role.FIRST_SYSTEM: "first system of a pair",
    Role.SECOND_SYSTEM: "second system of a pair",
    Role.SEVERITY: "error's severity",
    Role.CATEGORY: "error's category",
    Role.ERROR_COUNT: "number of errors",
    Role.SPANS: "error spans (JSON)",
    Role.GROUP: "annotator's group",
    Role.SCREEN: "ranking's id",
    Role.ITEM_TYPE: "type of item (TGT, BAD)",
    Role.SOURCE: "source text",
    Role.METRIC: "metric's scores",
    Role.FIELD: "field to slice by",
    Role.IGNORE: "left out",
}


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    examples: tuple[str, ...]
