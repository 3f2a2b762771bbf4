"""How well a language model of some texts predicts others, which tells how alike two corpora are."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from core.errors import FinalRefusal
from translation.engines.pbsmt.language_model import LanguageModel, score_words, train_language_model
from translation.engines.pbsmt.vocabulary import UNKNOWN, Vocabulary


@dataclass(frozen=True)
class Perplexity:
    """Lower is more alike. Two models' figures can be compared only if they have the same vocabulary."""

    with_unknown: float
    without_unknown: float
    lines: int
    words: int
    unknown_words: int

    @property
    def unknown_share(self) -> float:
        return self.unknown_words / self.words


@dataclass(frozen=True)
class TextModel:
    """A Kneser-Ney model of tokenised lines (see `text.tokenize`). Empty lines are left out."""

    vocabulary: Vocabulary
    language_model: LanguageModel

    @classmethod
    def train(
        cls, lines: Iterable[Sequence[str]], order: int = 5, vocabulary: Iterable[str] = ()
    ) -> "TextModel":
        """To compare models, give each the words of all the texts as its `vocabulary`.

        Otherwise all unknown words together count as one word, which a model of little text predicts well.
        """
        sentences = _with_words(lines, "train the language model on")
        words = Vocabulary(chain(chain.from_iterable(sentences), vocabulary))
        return cls(words, train_language_model(words.encode(sentences), len(words), order))

    def perplexity(self, lines: Iterable[Sequence[str]]) -> Perplexity:
        """As KenLM reports it: each line's end is predicted too."""
        sentences = _with_words(lines, "measure perplexity on")
        text = self.vocabulary.encode(sentences).padded(before=[])
        scores, known = score_words(self.language_model, text), text.words != UNKNOWN
        return Perplexity(
            with_unknown=math.exp(-scores.mean()),
            without_unknown=math.exp(-scores[known].mean()),
            lines=len(sentences),
            words=len(scores) - len(sentences),
            unknown_words=int((~known).sum()),
        )


def _with_words(lines: Iterable[Sequence[str]], purpose: str) -> list[Sequence[str]]:
    sentences = [line for line in lines if line]
    if not sentences:
        raise FinalRefusal(f"There is no text to {purpose}. Choose a set that has text in this language.")
    return sentences
