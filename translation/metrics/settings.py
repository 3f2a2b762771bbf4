import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.errors import Refusal
from core.languages import base_language
from translation.metrics.assessments import AssessmentStore, JudgeModel, ShortMemory

LANGUAGE_TAG = re.compile(r"([a-z]{2,3}([-_][a-z0-9]+)*)?")


@dataclass(frozen=True)
class Settings:
    """What all metrics of one evaluation share. Whatever changes a score shows in its signature."""

    language: str = ""
    """The target language's tag, such as `de` or `zh-Hans`. It picks tokeniser, stemmer and parameters."""
    paper: bool = False
    """Lower-case and tokenise for BLEU, chrF and TER too, as the papers do and sacreBLEU does not."""
    tokenized: bool = False
    """The texts are tokenised already: split them at white space only."""
    function_words: frozenset[str] | None = None
    """Meteor's function words, instead of our list for the language."""
    wordnet: Path | None = None
    """The folder of WordNet's index and exception files, instead of the system's."""
    corpus: Sequence[str] | None = None
    """The target-language sentences that NMG_WN matches against."""

    source_language: str = ""
    models: Mapping[str, Path] = field(default_factory=dict, hash=False)
    """By a learned metric's name, a folder with its model, instead of the Hub's."""
    judge: JudgeModel | None = None
    memory: AssessmentStore = field(default_factory=ShortMemory, compare=False)
    """Where learned metrics look for what they have assessed before, and keep what they assess."""

    def __post_init__(self) -> None:
        for tag in (self.language, self.source_language):
            if not LANGUAGE_TAG.fullmatch(tag.lower()):
                raise Refusal(f"{tag!r} is not a language tag. Give one such as de, en or zh-Hans.")

    @property
    def primary_language(self) -> str:
        """`pt` for `pt-BR`."""
        return base_language(self.language)
