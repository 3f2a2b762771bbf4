"""Word error rate."""

from collections.abc import Mapping, Sequence

import numpy as np

from translation.metrics.base import Array, Metric, Segment
from translation.metrics.text.tokenisers import numbered


class Wer(Metric):
    kind = "wer"
    label = "WER"
    summary = "Word insertions, deletions and substitutions per reference word. 0 and up."
    higher_is_better = False
    decimals = 3
    columns = ("edits", "reference_length")

    def parameters(self) -> Mapping[str, object]:
        return {"refs": "lowest"}

    def measure_one(self, listing: Segment) -> Sequence[float]:
        from rapidfuzz.distance import Levenshtein

        output, *references = (ids.tolist() for ids in numbered(self.words(listing)))
        return self.best([(Levenshtein.distance(output, words), len(words)) for words in references])

    def compute(self, listings: Array, totals: Array) -> Array:
        edits, length = totals
        return np.where(length > 0, edits / length, edits > 0)
