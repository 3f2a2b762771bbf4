"""NIST (Doddington 2002), as mteval-v13a computes it."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from core.progress import Progress
from translation.metrics.base import Array, Metric, Segment, ratio

ORDERS = 5
Ngram = tuple[str, ...]


class Nist(Metric):
    kind = "nist"
    label = "NIST"
    summary = (
        f"Word n-grams up to {ORDERS}, each weighted by how rare it is in the set's references. 0 and up."
    )
    weighs_by_set = True
    decimals = 2
    columns = (
        "reference_length",
        *(f"{what}_{order + 1}" for what in ("information", "total") for order in range(ORDERS)),
    )

    def parameters(self) -> Mapping[str, object]:
        return {"orders": ORDERS}

    def measure(self, listings: Sequence[Segment], progress: Progress) -> Iterator[Sequence[float]]:
        counts = self._count_references(listings, progress)
        for listing in listings:
            output, *references = self.words(listing)
            available = [Counter(_ngrams(reference)) for reference in references]
            information = [0.0] * ORDERS
            for ngram, count in Counter(_ngrams(output)).items():
                if matches := min(count, max([reference.get(ngram, 0) for reference in available])):
                    # mteval treats the prefix "0" as empty, because "0" is false in Perl.
                    prefix = () if ngram[:-1] == ("0",) else ngram[:-1]
                    information[len(ngram) - 1] += matches * math.log2(counts[prefix] / counts[ngram])
            totals = (max(0, len(output) - order) for order in range(ORDERS))
            yield sum(map(len, references)) / len(references), *information, *totals

    def _count_references(self, listings: Sequence[Segment], progress: Progress) -> Counter[Ngram]:
        """How often each n-gram occurs in all references. The empty n-gram counts their words."""
        counts: Counter[Ngram] = Counter()
        for done, listing in enumerate(listings):
            if done % 500 == 0:
                progress(done, len(listings), "Counting the references' n-grams")
            for reference in map(self.tokeniser, listing.references):
                counts.update(_ngrams(reference))
                counts[()] += len(reference)
        return counts

    def compute(self, listings: Array, totals: Array) -> Array:
        information, ngrams = totals[1 : 1 + ORDERS], totals[1 + ORDERS :]
        length = np.minimum(1.0, ratio(ngrams[0], totals[0]))
        # Half the score is lost at two thirds of the references' length.
        return 0.5 ** ((np.log(length) / math.log(1.5)) ** 2) * ratio(information, ngrams).sum(axis=0)


def _ngrams(words: list[str]) -> Iterator[Ngram]:
    for order in range(1, ORDERS + 1):
        yield from zip(*(words[start:] for start in range(order)), strict=False)
