"""Word sequences as a prefix tree in two arrays. It holds the n-grams and the source phrases."""

from typing import NamedTuple

import numpy as np
from numba import int64

from translation.engines.pbsmt.compiled import helper
from translation.engines.pbsmt.vocabulary import Text, offsets

ROOT = 0
MISSING = -1


class Trie(NamedTuple):
    """Nodes are sorted by length, parent and word. Every word has a node of its own, word + 1."""

    first_child: np.ndarray  # int32; the children of a node end where those of the next one start
    word: np.ndarray  # int32; the last word of a node's sequence

    @classmethod
    def of(cls, parent: np.ndarray, word: np.ndarray) -> "Trie":
        first_child = 1 + offsets(np.bincount(parent[1:], minlength=len(parent)))
        return cls(first_child.astype(np.int32), word.astype(np.int32))

    def parents(self) -> np.ndarray:
        return np.concatenate(([ROOT], np.repeat(np.arange(len(self.word)), np.diff(self.first_child))))

    def levels(self) -> list[slice]:
        """The nodes of one word, those of two words, and so on."""
        levels, start = [], 1
        while start < len(self.word):
            levels.append(slice(start, start := int(self.first_child[start])))
        return levels

    def pruned(self, nodes: np.ndarray) -> tuple["Trie", np.ndarray]:
        """The trie that leads to these nodes only, and each old node's number in it."""
        parents, kept = self.parents(), np.zeros(len(self.word), bool)
        kept[nodes] = kept[: self.first_child[1]] = True
        for level in reversed(self.levels()):
            kept[parents[level][kept[level]]] = True
        renumbered = np.cumsum(kept) - 1
        return Trie.of(renumbered[parents[kept]], self.word[kept]), renumbered


@helper
def find(words: np.ndarray, low: int, high: int, word: int) -> int:
    """The index of a word in the sorted words[low:high]."""
    index, size = int64(low), high - low
    if size == 0:
        return MISSING
    while size > 1:
        half = size >> 1
        index += half if words[index + half] <= word else 0
        size -= half
    return index if words[index] == word else MISSING


@helper
def child(trie: Trie, node: int, word: int) -> int:
    if node == ROOT:
        return word + 1
    return find(trie.word, trie.first_child[node], trie.first_child[node + 1], word)


def index_ngrams(text: Text, vocabulary_size: int, order: int) -> tuple[Trie, np.ndarray]:
    """The trie of every sequence of up to `order` words, and the array `at` that finds them in it.

    at[n - 1, p] is the node of the n words from position p, or MISSING if the sentence ends before them.
    """
    at = np.full((order, len(text.words)), MISSING, np.int32)
    at[0] = text.words + 1
    parents, words = [np.full(vocabulary_size + 1, ROOT)], [np.arange(-1, vocabulary_size)]
    room = np.repeat(text.starts[1:], text.lengths) - np.arange(len(text.words))
    for n in range(1, order):
        positions = np.flatnonzero(room > n)
        keys = at[n - 1, positions].astype(np.int64) * vocabulary_size + text.words[positions + n]
        distinct, which = np.unique(keys, return_inverse=True)
        at[n, positions] = sum(map(len, words)) + which
        parents.append(distinct // vocabulary_size)
        words.append(distinct % vocabulary_size)
    return Trie.of(np.concatenate(parents), np.concatenate(words)), at
