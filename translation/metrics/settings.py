import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from core.errors import Refusal
from core.languages import base_language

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

    def __post_init__(self) -> None:
        if not LANGUAGE_TAG.fullmatch(self.language.lower()):
            raise Refusal(f"{self.language!r} is not a language tag. Give one such as de, en or zh-Hans.")

    @property
    def primary_language(self) -> str:
        """`pt` for `pt-BR`."""
        return base_language(self.language)
