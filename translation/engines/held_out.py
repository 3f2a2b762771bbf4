"""Keeping the lines of the dev and test data out of everything that a model learns from."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random

from core.errors import FinalRefusal
from core.wording import counted, listed
from translation.engines.base import Pair, TrainingData
from translation.engines.overlap import STOCK_TRANSLATIONS, line_key, line_keys, lines_of_pairs, stock_titles

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 1000


class PairIndex:
    """Finds the pairs that have a line on either side. Sources that are `stock_titles` are ignored."""

    def __init__(self, pairs: Sequence[Pair], stock: set[str] | None = None) -> None:
        self.pairs = pairs
        self.stock = stock_titles(pairs) if stock is None else stock
        self.positions: dict[str, list[int]] = defaultdict(list)
        for position, pair in enumerate(pairs):
            for key in {line_key(pair.source)} - self.stock | {line_key(pair.target)}:
                self.positions[key].append(position)

    def having(self, keys: Iterable[str]) -> set[int]:
        return {position for key in keys for position in self.positions.get(key, ())}

    def without(self, keys: Iterable[str]) -> list[Pair]:
        found = self.having(keys)
        return [pair for position, pair in enumerate(self.pairs) if position not in found]


@dataclass(frozen=True)
class LeftOut:
    pairs: int
    monolingual_lines: int
    dev_pairs: int
    sentences: list[str]  # for whoever trains; there are none if nothing was left out


def without_test_lines(data: TrainingData) -> tuple[TrainingData, LeftOut]:
    """No training text keeps a line of the dev or test data, and no dev pair a line of the test data."""
    index, test = PairIndex(data.pairs), line_keys(data.test)
    if not (untested := index.without(test)) and data.pairs:
        raise FinalRefusal(
            "The test data has a line of every training pair, so nothing is left to learn from. "
            "Split the data into parts with different lines."
        )
    if not (dev := PairIndex(data.dev, index.stock).without(test)) and data.dev:
        raise FinalRefusal("The test data has a line of every dev pair. Choose dev data with other lines.")
    left_out_dev = len(data.dev) - len(dev)
    unwanted = test | line_keys(lines_of_pairs(data.dev))
    is_copy = bool(untested) and not index.without(unwanted)
    titles = {pair.source for pair in untested if not pair.synthetic}
    sentences = []
    if is_copy and len(titles) * HELD_OUT_SHARE >= 1:
        dev = held_out_pairs(untested, index.stock, data.seed)
        unwanted = test | line_keys(lines_of_pairs(dev))
        sentences = [f"The dev data has all training pairs, so {HELD_OUT_SHARE:.0%} are held out instead."]
    elif is_copy:
        # Somebody is trying an engine on a handful of lines, so they serve for training and as dev data.
        unwanted = test
        sentences = ["The dev data has all of the few training pairs, so dev BLEU flatters the model."]
    pairs = index.without(unwanted)
    monolingual = [line for line in data.monolingual if line_key(line) not in unwanted]
    counts = len(data.pairs) - len(pairs), len(data.monolingual) - len(monolingual), left_out_dev
    nouns = "training pair", "monolingual line", "dev pair"
    if what := listed([counted(count, noun) for count, noun in zip(counts, nouns, strict=True) if count]):
        sentences.append(f"Left out, so that dev and test lines cannot help the model: {what}.")
    return replace(data, pairs=pairs, dev=dev, monolingual=monolingual), LeftOut(*counts, sentences)


def held_out_size(listings: int) -> int:
    return max(1, min(MOST_HELD_OUT, int(listings * HELD_OUT_SHARE)))


def held_out_pairs(pairs: Sequence[Pair], stock: Collection[str], seed: int) -> list[Pair]:
    """Dev pairs drawn from the real training pairs, each with a different source.

    None has a stock title, since all the pairs of a drawn source leave the training data.
    """
    real = {p.source: p for p in reversed(pairs) if not p.synthetic and line_key(p.source) not in stock}
    if len(real) < 2:
        raise FinalRefusal(
            "There are too few different titles to hold any out as dev data. Those that the test data has, "
            f"or that have {STOCK_TRANSLATIONS} or more translations, cannot serve. "
            "Add others, or choose dev data."
        )
    held = set(Random(seed).sample(sorted(real), held_out_size(len(real))))
    return [pair for title, pair in real.items() if title in held]
