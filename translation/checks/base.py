"""The contract of a check: it reads a `CheckedPair` in its `RunContext`, and gives `Finding`s."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from core.parts import StoredText
from translation.checks.glossary import Entry, Glossary, Occurrence
from translation.checks.messages import Message
from translation.checks.reading.comparison import Mismatches, differences
from translation.checks.reading.words import CheckedText, TextSpan


@dataclass(frozen=True)
class Finding:
    check: str
    wording: Message
    source: tuple[TextSpan, ...] = ()  # code points of the visible text
    output: tuple[TextSpan, ...] = ()

    @property
    def message(self) -> str:
        return self.wording.text()


@dataclass(frozen=True)
class RunContext:
    """What all outputs of one run share."""

    source_language: str = ""
    target_language: str = ""
    glossary: Sequence[Entry] = ()
    """Entries for other languages are ignored."""
    length_limit: int | None = None
    """The most characters in a title, or 0 for no limit. None is eBay's, where the source keeps to it."""
    vocabulary: Set[str] | None = None
    """The known words, from `translation.metrics.invented.vocabulary`. Without them, none is invented."""
    off: Collection[str] = ()
    """The names of checks to leave out."""

    @cached_property
    def terms(self) -> Glossary:
        return Glossary(self.glossary, self.source_language, self.target_language)


class CheckedPair:
    """A source and its output, with the readings of them that several checks share."""

    def __init__(self, source: StoredText, output: StoredText, part: str, settings: RunContext) -> None:
        self.source = CheckedText(source, settings.source_language)
        self.output = CheckedText(output, settings.target_language)
        self.part = part
        self.quantities: Mismatches = differences(self.source, self.output)
        self.terms: list[Occurrence] = settings.terms.occurrences(self.source)


class Check(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    summary: ClassVar[str]
    reads_empty_outputs: ClassVar[bool] = False
    """An output without a word lacks every number and term too, which need not be said."""

    def __init__(self, settings: RunContext) -> None:
        self.settings = settings

    @classmethod
    def applies(cls, settings: RunContext) -> bool:
        """Whether it has what it needs. One that does not apply has not found "nothing"."""
        return True

    @abstractmethod
    def findings(self, pair: CheckedPair) -> Iterator[Finding]: ...

    def finding(
        self, message: Message, source: Iterable[TextSpan] = (), output: Iterable[TextSpan] = ()
    ) -> Finding:
        return Finding(self.name, message, tuple(source), tuple(output))
