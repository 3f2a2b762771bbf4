"""What a column of a table of judgments can hold."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from exchange.formats.judgments import names


class JudgmentRole(StrEnum):
    """Each has its word in `--role`, the column names that suggest it, and a label if the word is unclear."""

    ANNOTATOR = "annotator", names.ANNOTATOR
    LISTING = "listing", names.LISTING, "text's id"
    SYSTEM = "system", names.SYSTEM
    SCORE = "score", names.SCORE
    RANK = "rank", names.RANK
    SYSTEM_SCORE = "system-score", (), "one system's scores"
    WINNER = "winner", names.WINNER, "winner of a pair"
    FIRST_SYSTEM = "first-system", names.FIRST_SYSTEM, "first system of a pair"
    SECOND_SYSTEM = "second-system", names.SECOND_SYSTEM, "second system of a pair"
    SEVERITY = "severity", names.SEVERITY, "error's severity"
    CATEGORY = "category", names.CATEGORY, "error's category"
    ERROR_COUNT = "count", names.ERROR_COUNT, "number of errors"
    SPANS = "spans", names.SPANS, "error spans (JSON)"
    CRITERION = "criterion", names.CRITERION
    DOCUMENT = "document", names.DOCUMENT
    GROUP = "group", names.GROUP, "annotator's group"
    SCREEN = "screen", names.SCREEN, "ranking's id"
    ITEM_TYPE = "type", names.ITEM_TYPE, "type of item (TGT, BAD)"
    SOURCE = "source", names.SOURCE, "source text"
    REFERENCE = "reference", names.REFERENCE
    TRANSLATION = "translation", names.TRANSLATION
    LANGUAGE_PAIR = "language-pair", names.LANGUAGE_PAIR
    SOURCE_LANGUAGE = "source-language", names.SOURCE_LANGUAGE
    TARGET_LANGUAGE = "target-language", names.TARGET_LANGUAGE
    METRIC = "metric", (), "metric's scores"
    FIELD = "field", (), "field to slice by"
    IGNORE = "ignore", (), "left out"

    spellings: tuple[str, ...]
    label: str

    def __new__(cls, word: str, spellings: tuple[str, ...] = (), label: str = "") -> Self:
        role = str.__new__(cls, word)
        role._value_, role.spellings, role.label = word, spellings, label or word.replace("-", " ")
        return role

    @property
    def is_single(self) -> bool:
        """Whether only one column can have this role."""
        return self not in (*ANSWERS, JudgmentRole.METRIC, JudgmentRole.FIELD, JudgmentRole.IGNORE)


ANSWERS = (JudgmentRole.SYSTEM_SCORE, JudgmentRole.SCORE, JudgmentRole.RANK)
TEXTS = (JudgmentRole.SOURCE, JudgmentRole.REFERENCE, JudgmentRole.TRANSLATION)


@dataclass(frozen=True)
class JudgmentColumn:
    name: str
    role: JudgmentRole
    examples: tuple[str, ...]
