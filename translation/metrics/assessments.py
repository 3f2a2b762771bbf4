"""What a learned metric says of one output, and the memory that keeps it from being asked twice."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from translation.translators.chat import Chat, Usage
    from translation.translators.patience import Patience

CRITICAL = "critical"


@dataclass(frozen=True)
class ErrorSpan:
    """`start` and `end` count the output's characters. They are None for an omission or a wrong quote."""

    text: str
    severity: str
    reason: str
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Assessment:
    score: float | None
    errors: tuple[ErrorSpan, ...] = ()
    problem: str = ""  # why there is no score


class AssessmentStore(Protocol):
    """Assessments by their keys, which stand for the metric's signature and all that it read."""

    def recall(self, keys: Collection[str]) -> dict[str, Assessment]: ...

    def keep(self, assessments: Mapping[str, Assessment]) -> None: ...


class ShortMemory:
    """It lasts as long as the process, so a text that several systems wrote is assessed once."""

    def __init__(self) -> None:
        self.known: dict[str, Assessment] = {}

    def recall(self, keys: Collection[str]) -> dict[str, Assessment]:
        return {key: self.known[key] for key in keys if key in self.known}

    def keep(self, assessments: Mapping[str, Assessment]) -> None:
        self.known.update(assessments)


@dataclass(frozen=True)
class JudgeModel:
    kind: str  # of its connection
    name: str
    service: str  # its host
    open: Callable[[], "Chat"]
    sees_pictures: bool = False
    concurrency: int | None = None  # requests at a time, if not the usual number
    patience: "Patience | None" = None  # with rate limits and outages, if not the usual
    count: Callable[["Usage"], None] = lambda usage: None  # is told what each answer used, readable or not
