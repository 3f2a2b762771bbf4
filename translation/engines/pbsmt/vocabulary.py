"""Words as integers, and sentences as one array of them."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

UNKNOWN, BEGIN, END = range(3)
NULL = UNKNOWN  # what an unaligned word is linked to; no training word is unknown, so the id is free
MARKERS = ("<unk>", "<s>", "</s>")


class Text(NamedTuple):
    words: np.ndarray  # int32
    starts: np.ndarray  # int64; sentence s is words[starts[s]:starts[s + 1]]

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]]) -> "Text":
        words = np.fromiter(chain.from_iterable(sentences), np.int32)
        return cls(words, offsets(np.fromiter(map(len, sentences), np.int64)))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def part(self, sentences: range) -> "Text":
        starts = self.starts[sentences.start : sentences.stop + 1]
        return Text(self.words[starts[0] : starts[-1]], starts - starts[0])

    def padded(self, before: Sequence[int] = (BEGIN,), after: Sequence[int] = (END,)) -> "Text":
        """The same sentences, each between the given markers."""
        starts = offsets(self.lengths + len(before) + len(after))
        words = np.full(starts[-1], -1, np.int32)
        words[starts[:-1, None] + np.arange(len(before))] = before
        words[starts[1:, None] + np.arange(-len(after), 0)] = after
        words[words < 0] = self.words
        return Text(words, starts)


class Vocabulary:
    """Numbers the words of one language. A text's own "<s>" is a word like any other, not the marker."""

    def __init__(self, words: Iterable[str]) -> None:
        self.ids = {word: i for i, word in enumerate(dict.fromkeys(words), len(MARKERS))}
        self.words = [*MARKERS, *self.ids]

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, sentences: Iterable[Sequence[str]]) -> Text:
        return Text.of([[self.ids.get(word, UNKNOWN) for word in sentence] for sentence in sentences])


def offsets(sizes: np.ndarray) -> np.ndarray:
    """Where each of these consecutive runs starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))
