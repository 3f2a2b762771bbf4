"""Translates sentences with a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from translation.engines.base import Hypothesis, Link, Sentence
from translation.engines.pbsmt.compiled import chunks, in_parallel
from translation.engines.pbsmt.features import FEATURES, MAX_PHRASE, WORD_PENALTY
from translation.engines.pbsmt.model import PhraseModel
from translation.engines.pbsmt.nbest import NBest, best_translations
from translation.engines.pbsmt.options import SourceSentence, collect_options
from translation.engines.pbsmt.search import search
from translation.engines.pbsmt.vocabulary import UNKNOWN, Text, offsets

CHUNK = 16


@dataclass(frozen=True)
class NBestEntry:
    """An entry of an n-best list."""

    hypothesis: Hypothesis
    score: float
    features: dict[str, float]


class Found(NamedTuple):
    best: NBest
    options: np.ndarray

    def words(self) -> Text:
        """The target ids of every translation."""
        choices = self.best.choices[:, ::-1]
        choices = choices[choices > 0]
        words = self.options["words"][choices][np.arange(MAX_PHRASE) < self.options["length"][choices, None]]
        return Text(words, offsets(-self.best.features[:, WORD_PENALTY]))


@dataclass(frozen=True)
class PhraseDecoder:
    model: PhraseModel
    stack_size: int
    distortion_limit: int

    def with_weights(self, weights: np.ndarray) -> "PhraseDecoder":
        return replace(self, model=replace(self.model, weights=weights))

    def decode(self, sentences: Sequence[Sentence], *, explain: bool = False) -> list[Hypothesis]:
        def decode_part(part: range) -> list[Hypothesis]:
            return [self.nbest(sentences[index], 1)[0].hypothesis for index in part]

        return list(chain.from_iterable(in_parallel(decode_part, chunks(len(sentences), CHUNK))))

    def nbest(self, sentence: Sentence, count: int) -> list[NBestEntry]:
        """Up to `count` distinct translations, the best first."""
        best, options = self.find(sentence, count)
        return [
            NBestEntry(
                self._hypothesis(sentence, options[choices[choices > 0][::-1]]),
                score,
                dict(zip(FEATURES, features, strict=True)),
            )
            for choices, score, features in zip(
                best.choices, best.scores.tolist(), best.features.tolist(), strict=True
            )
        ]

    def find(self, sentence: Sentence, count: int) -> Found:
        model = self.model
        source = SourceSentence(
            model.source.encode([sentence.tokens]).words,
            self.target_ids(sentence.tokens, sentence),
            np.array([position in sentence.kept for position in range(len(sentence.tokens))]),
        )
        options = collect_options(model.table, model.fluency, model.weights, source)
        lattice = search(options, model.fluency, model.weights, self.stack_size, self.distortion_limit)
        return Found(best_translations(lattice, options, count), options.all)

    def target_ids(self, tokens: Iterable[str], sentence: Sentence) -> np.ndarray:
        """A word that the vocabulary lacks is numbered past it, by its position in the source sentence."""
        known = self.model.target
        copies = {token: len(known) + position for position, token in enumerate(sentence.tokens)}
        return np.array([known.ids.get(token, copies.get(token, UNKNOWN)) for token in tokens], np.int32)

    def _hypothesis(self, sentence: Sentence, phrases: np.ndarray) -> Hypothesis:
        known = self.model.target.words
        tokens: list[str] = []
        links = []
        for start, end, length, words in zip(
            *(phrases[field].tolist() for field in ("start", "end", "length", "words")), strict=True
        ):
            links.append(Link(range(start, end), range(len(tokens), len(tokens) + length)))
            tokens += (
                known[w] if w < len(known) else sentence.tokens[w - len(known)] for w in words[:length]
            )
        return Hypothesis(tuple(tokens), tuple(links))
