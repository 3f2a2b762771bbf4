"""Meteor 1.5 (Denkowski and Lavie 2014) with its exact, stem and synonym modules, and no paraphrases."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from translation.metrics.base import Array, Segment, fingerprint, ratio
from translation.metrics.matching import MatchingMetric
from translation.metrics.text.function_words import FUNCTION_WORDS
from translation.metrics.text.stemmers import Stemmer, meteor_stemmer


class Weights(NamedTuple):
    alpha: float
    beta: float
    gamma: float
    delta: float
    modules: tuple[float, float, float]


# The program's parameters for its "rank" task.
WEIGHTS = {
    "en": Weights(0.85, 0.2, 0.6, 0.75, (1.0, 0.6, 0.8)),
    "de": Weights(0.95, 1.0, 0.55, 0.55, (1.0, 0.8, 0.0)),
}
LANGUAGE_INDEPENDENT = Weights(0.75, 1.4, 0.7, 0.5, (1.0, 0.5, 0.0))

GROUPS = ("all", "exact", "stem", "synonym")
SIDES = ("output", "reference")
CLASSES = ("content", "function")


class Meteor(MatchingMetric):
    kind = "meteor"
    label = "Meteor 1.5"
    summary = "Matches words, stems and English synonyms, and penalises broken order. No paraphrases. 0 to 1."
    decimals = 3
    columns = (
        *(f"{group}_{side}_{words}" for group in GROUPS for side in SIDES for words in CLASSES),
        "chunks",
    )

    @property
    def weights(self) -> Weights:
        return WEIGHTS.get(self.settings.primary_language, LANGUAGE_INDEPENDENT)

    @cached_property
    def function_words(self) -> frozenset[str]:
        if self.settings.primary_language not in WEIGHTS:
            return frozenset()
        if self.settings.function_words is None:
            return FUNCTION_WORDS[self.settings.primary_language]
        return frozenset(word.lower() for word in self.settings.function_words)

    def find_stemmer(self) -> Stemmer | None:
        return meteor_stemmer(self.settings.primary_language)

    def parameters(self) -> Mapping[str, object]:
        origin = "builtin" if self.settings.function_words is None else "custom"
        return {
            "lang": self.settings.primary_language,
            **super().parameters(),
            "function": f"{origin}-{fingerprint(sorted(self.function_words))}"
            if self.function_words
            else "none",
            "params": ",".join(map(str, self.weights[:4])),
        }

    def notes(self) -> list[str]:
        notes = [
            f"{self.label} has no paraphrases here, so it is not comparable with published Meteor scores."
        ]
        if self.settings.function_words and not self.function_words:
            notes.append(
                f"{self.label} weighs function words in English and German only, so the list is unused."
            )
        return notes + super().notes()

    def measure_one(self, listing: Segment) -> Sequence[float]:
        from translation.metrics.compiled.meteor import statistics

        output, *references = (b"".join(map(self._entry, words)) for words in self.words(listing))
        rows = []
        for reference in references:
            modules = 1 if output == reference else len(self.modules)
            texts = np.frombuffer(output, np.int64), np.frombuffer(reference, np.int64)
            rows.append(statistics(*texts, modules).tolist())
        return self.best(rows)

    @cached_property
    def _entry(self) -> Callable[[str], bytes]:
        """Encodes a word for the compiled search. Each distinct word is looked up once, for all runs."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)

        def keys(module: str, word: str) -> list[int]:
            return (
                sorted(numbers[key] for key in self.modules[module](word)) if module in self.modules else []
            )

        @cache
        def entry(word: str) -> bytes:
            stem = keys("stem", word) or [numbers[word]]
            fields = [word in self.function_words, numbers[word], *stem, *keys("synonym", word)]
            return array("q", [1 + len(fields), *fields]).tobytes()

        return entry

    def compute(self, listings: Array, totals: Array) -> Array:
        alpha, beta, gamma, delta, modules = self.weights
        counts = totals[:-1].reshape(len(GROUPS), len(SIDES), len(CLASSES), -1)
        weighted = delta * counts[:, :, 0] + (1 - delta) * counts[:, :, 1]  # (groups, sides, sums)
        precision, recall = ratio(np.tensordot(modules, weighted[1:], 1), weighted[0])
        mean = ratio(precision * recall, alpha * precision + (1 - alpha) * recall)
        fragmentation = ratio(totals[-1], counts[1:, 0].sum(axis=(0, 1)))
        return mean * (1 - gamma * fragmentation**beta)
