"""Invented words: those of an output that are in no source, reference or training text.

Calixto et al. 2017 give them as the reason why annotators disliked their neural systems, which build words
from pieces.
"""

import unicodedata
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from core.progress import Progress, silent
from translation.metrics.settings import Settings
from translation.metrics.text.tokenisers import CHINESE, JAPANESE, word_tokeniser

TEXTS_PER_REPORT = 2_000


@dataclass(frozen=True)
class InventedWord:
    word: str
    """As it was first spelled."""
    count: int
    listings: tuple[int, ...]
    """The indexes of the outputs that have it."""


def vocabulary(texts: Sequence[str], settings: Settings, progress: Progress = silent) -> set[str]:
    """The words of these texts, for `invented_words`. Join the vocabularies of several sets with `|`."""
    split, tokens = _splitter(settings), set()
    for start in range(0, len(texts), TEXTS_PER_REPORT):
        progress(start, len(texts), "Collecting words")
        for text in texts[start : start + TEXTS_PER_REPORT]:
            tokens.update(split(text))
    return {word.casefold() for token in tokens for word in _words(token)}


def invented_words(outputs: Sequence[str], known: Set[str], settings: Settings) -> list[InventedWord]:
    """The outputs' words that are not known, the most frequent first.

    Case and punctuation are ignored, hyphens and apostrophes separate words, and a number is not a word.
    """
    split = _splitter(settings)
    spellings: dict[str, str] = {}
    uses: dict[str, list[int]] = {}
    for index, output in enumerate(outputs):
        for word in (word for token in split(output) for word in _words(token)):
            if (key := word.casefold()) not in known:
                uses.setdefault(spellings.setdefault(key, word), []).append(index)
    found = [
        InventedWord(word, len(indexes), tuple(dict.fromkeys(indexes))) for word, indexes in uses.items()
    ]
    return sorted(found, key=lambda invented: -invented.count)


def _splitter(settings: Settings) -> Callable[[str], list[str]]:
    unspaced = settings.primary_language in CHINESE | JAPANESE
    return word_tokeniser(settings, lowercase=False) if unspaced else str.split


@lru_cache(maxsize=1 << 16)
def _words(token: str) -> tuple[str, ...]:
    runs = ("".join(run) for script, run in groupby(unicodedata.normalize("NFC", token), _script) if script)
    return tuple(run for run in runs if any(map(str.isalpha, run)))


def _script(character: str) -> str:
    """Empty between words. A brand name in a Chinese source is a word, though no space sets it off."""
    if unicodedata.category(character)[0] not in "LMN":
        return ""
    return "wide" if unicodedata.east_asian_width(character) == "W" else "narrow"
