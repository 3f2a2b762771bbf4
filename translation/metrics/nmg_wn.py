"""NMG_WN = NMG_REF + NMG_COR - WORD_COST * WN (Echizen-ya et al. 2009).

NMG (Ehara 2007) is inferred: the logarithm of the mean, over the output's words, of the longest run of words
that starts there and occurs within one sentence of the references (NMG_REF) or of a corpus (NMG_COR).
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from core.progress import Progress
from translation.metrics.base import Averaged, Formula, Metric, Segment, fingerprint
from translation.metrics.settings import Settings
from translation.metrics.text.stemmers import stem_tokeniser
from translation.metrics.text.tokenisers import Ids, Tokeniser, numbered, word_tokeniser

WORD_COST = 0.05
# Without a match the logarithm is undefined. Leaving such outputs out would reward them, hence a floor.
FLOOR = 0.01
SENTENCES_PER_BLOCK = 10_000
# Neither number is a word's, and they differ, so no run goes past the end of a sentence or an unknown word.
SENTENCE_END, UNMATCHABLE = 0, 1


class NmgWn(Averaged, Metric):
    kind = "nmg_wn"
    label = "NMG_WN"
    summary = "The length of word sequences found in the references and in a corpus, less a cost per word."
    options = {"stem": "Compare stems."}
    max_words = 2000

    def __init__(self, settings: Settings, option: str = "") -> None:
        if not settings.corpus:
            self.label = "NMG_REF_WN"
        super().__init__(settings, option)
        self._numbers: dict[str, int] = {}
        self._blocks: list[Ids] = []

    @classmethod
    def from_fields(cls, option: str, fields: Mapping[str, str]) -> Formula:
        # The formula needs no corpus, but the label says whether there was one.
        return cls(Settings(corpus=None if fields["corpus"] == "none" else [""]), option)

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return stem_tokeniser(self.settings) if self.option else word_tokeniser(self.settings)

    def parameters(self) -> Mapping[str, object]:
        return {"corpus": self._corpus_name, "floor": FLOOR}

    def notes(self) -> list[str]:
        notes = [
            f"The definition of {self.label} is inferred, so it is not comparable with published NMG_WN."
        ]
        if not self.settings.corpus:
            notes.append("Without a corpus, NMG_WN lacks its corpus term and is called NMG_REF_WN.")
        return notes

    @cached_property
    def _corpus_name(self) -> str:
        return fingerprint(self.settings.corpus) if self.settings.corpus else "none"

    def measure(self, listings: Sequence[Segment], progress: Progress) -> Iterator[Sequence[float]]:
        in_corpus = self._corpus_runs(listings, progress) if self.settings.corpus else None
        for index, listing in enumerate(listings):
            output, *references = numbered(self.words(listing))
            score = _nmg(_reference_runs(output, references), len(output)) - WORD_COST * len(output)
            yield (score if in_corpus is None else score + _nmg(in_corpus[index], len(output)),)

    def _corpus_runs(self, listings: Sequence[Segment], progress: Progress) -> list[int]:
        """For each output, the summed lengths of its words' longest runs in the corpus."""
        self._number_corpus(progress)
        starts, numbers = [], list[int]()
        for done, listing in enumerate(listings):
            if done % SENTENCES_PER_BLOCK == 0:
                progress(done, len(listings), "Reading the outputs")
            starts.append(len(numbers))
            numbers += [self._numbers.get(word, UNMATCHABLE) for word in self.tokeniser(listing.output)]
            numbers.append(UNMATCHABLE)
        ngrams = _OutputNgrams(np.array(numbers, np.int64))
        for done, block in enumerate(self._blocks):
            progress(done, len(self._blocks), "Searching the corpus")
            ngrams.find_in(block)
        return np.add.reduceat(ngrams.longest_runs(), starts).tolist()

    def _number_corpus(self, progress: Progress) -> None:
        """Tokenise the corpus once for all runs, going on from where a cancelled call stopped."""
        corpus, numbers = self.settings.corpus or (), self._numbers
        for start in range(len(self._blocks) * SENTENCES_PER_BLOCK, len(corpus), SENTENCES_PER_BLOCK):
            progress(start, len(corpus), "Reading the corpus")
            block: list[int] = []
            for sentence in corpus[start : start + SENTENCES_PER_BLOCK]:
                block += [numbers.setdefault(word, len(numbers) + 2) for word in self.tokeniser(sentence)]
                block.append(SENTENCE_END)
            self._blocks.append(np.array(block, np.int64))


class _OutputNgrams:
    """The outputs' n-grams, which are few, so that a corpus of any size passes by them without an index.

    An n-gram's number is its index among the sorted keys of its order; its key is its prefix's number with
    its last word. An order is listed only once the corpus has matched the one before.
    """

    def __init__(self, words: Ids) -> None:
        self.words = words
        self.orders: list[tuple[Ids, Ids, Ids]] = []  # sorted keys; start positions; their n-grams' numbers
        self.found: list[np.ndarray] = []

    def find_in(self, corpus: Ids) -> None:
        positions, numbers, order = np.arange(len(corpus)), np.zeros(len(corpus), np.int64), 0
        while len(positions):
            if order == len(self.orders):
                self._list_next_order()
            known, keys = self.orders[order][0], numbers << 32 | corpus[positions + order]
            numbers = np.searchsorted(known, keys).clip(max=len(known) - 1)
            matched = known[numbers] == keys
            positions, numbers = positions[matched], numbers[matched]
            self.found[order][numbers] = True
            order += 1

    def longest_runs(self) -> Ids:
        runs = np.zeros(len(self.words), np.int64)
        for (_, positions, numbers), found in zip(self.orders, self.found, strict=True):
            runs[positions] += found[numbers]
        return runs

    def _list_next_order(self) -> None:
        order = len(self.orders)
        if order:
            _, positions, numbers = self.orders[-1]
            open_ended = self.words[positions + order - 1] != UNMATCHABLE
            positions, numbers = positions[open_ended], numbers[open_ended]
        else:
            positions, numbers = np.arange(len(self.words)), np.zeros(len(self.words), np.int64)
        keys, numbers = np.unique(numbers << 32 | self.words[positions + order], return_inverse=True)
        self.orders.append((keys, positions, numbers))
        self.found.append(np.zeros(len(keys), np.bool_))


def _reference_runs(output: Ids, references: list[Ids]) -> int:
    """The summed lengths of the longest runs. With a character for each word, a run is a substring."""
    text, *sentences = ("".join(map(chr, words.tolist())) for words in (output, *references))
    total = end = 0
    for start in range(len(text)):
        end = max(start, end)
        while end < len(text) and any(text[start : end + 1] in sentence for sentence in sentences):
            end += 1
        total += end - start
    return total


def _nmg(runs: int, length: int) -> float:
    return math.log(max(FLOOR, runs / max(1, length)))
