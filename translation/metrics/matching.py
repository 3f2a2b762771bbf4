"""What both versions of Meteor share: the modules that match words, and chunks."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise

from translation.metrics.base import Metric
from translation.metrics.text.stemmers import Stemmer, stemmer
from translation.metrics.text.wordnet import MISSING, WordNet, find_wordnet

WordPair = tuple[int, int]
"""A position in the output and the position in the reference that it is matched with."""
Module = Callable[[str], frozenset[str]]
"""Two words match if their sets share a member."""


class MatchingMetric(Metric):
    options = {
        "exact": "Match identical words only.",
        "stem": "Match identical words and stems, without synonyms.",
    }
    max_words = 2000
    depends_on_language = True

    def find_stemmer(self) -> Stemmer | None:
        return stemmer(self.settings.primary_language)

    @cached_property
    def modules(self) -> Mapping[str, Module]:
        """Exact, stem and synonym, as far as the language and the option allow."""
        modules: dict[str, Module] = {"exact": lambda word: frozenset([word])}
        if found := self._stemmer:
            modules["stem"] = lambda word: frozenset([found.stem(word)])
        if self._wordnet:
            modules["synonym"] = cache(self._wordnet.synsets)
        return modules

    def parameters(self) -> Mapping[str, object]:
        return {
            "modules": "+".join(self.modules),
            "stems": self._stemmer.name if self._stemmer else "none",
            "synonyms": self._wordnet.name if self._wordnet else "none",
        }

    def notes(self) -> list[str]:
        return [MISSING.format(label=self.label)] if self._wants_synonyms and not self._wordnet else []

    @property
    def _wants_synonyms(self) -> bool:
        return self.settings.primary_language == "en" and not self.option

    @cached_property
    def _stemmer(self) -> Stemmer | None:
        return None if self.option == "exact" else self.find_stemmer()

    @cached_property
    def _wordnet(self) -> WordNet | None:
        return find_wordnet(self.settings.wordnet) if self._wants_synonyms else None


def partners(module: Module, words: set[str], reference: Mapping[int, str]) -> dict[str, frozenset[int]]:
    """For each word, the positions in the reference that the module matches it with."""
    positions: dict[str, list[int]] = {}
    for position, word in reference.items():
        for key in module(word):
            positions.setdefault(key, []).append(position)
    return {word: frozenset(j for key in module(word) for j in positions.get(key, ())) for word in words}


def count_chunks(pairs: Sequence[WordPair]) -> int:
    """The runs of matches that are adjacent and in the same order on both sides."""
    return len(pairs) - sum(second == (i + 1, j + 1) for (i, j), second in pairwise(sorted(pairs)))
