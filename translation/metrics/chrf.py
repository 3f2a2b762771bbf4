"""chrF (Popović 2015), as sacreBLEU computes it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from translation.metrics.base import Array, Metric, Segment, ratio
from translation.metrics.text.tokenisers import Ids, Tokeniser, word_tokeniser

ORDERS = 6
SUMMARY = f"F-score of character n-grams up to {ORDERS}, with recall weighted {{beta}} times"


class Chrf(Metric):
    kind = "chrf"
    label = "chrF"
    beta = 2
    summary = f"{SUMMARY.format(beta=beta)}, as WMT reports it. 0 to 100."
    decimals = 1
    options = {"space": "Count spaces as characters."}
    columns = tuple(
        f"{what}_{order + 1}" for order in range(ORDERS) for what in ("output", "reference", "matches")
    )

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return word_tokeniser(self.settings) if self.settings.paper else Tokeniser("none", lowercase=False)

    def parameters(self) -> Mapping[str, object]:
        return {"beta": self.beta, "nc": ORDERS, "nw": 0, "space": "yes" if self.option else "no"}

    def measure_one(self, listing: Segment) -> Sequence[float]:
        from translation.metrics.compiled.ngrams import clipped_matches

        output = self._characters(listing.output)
        rows = [
            _statistics(len(output), len(reference), clipped_matches(output, [reference], ORDERS))
            for reference in map(self._characters, listing.references)
        ]
        return self.best(rows)

    def _characters(self, text: str) -> Ids:
        if not self.option:
            text = "".join(self.tokeniser(text))
        elif self.settings.paper:
            text = " ".join(self.tokeniser(text))
        return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)

    def compute(self, listings: Array, totals: Array) -> Array:
        output, reference, matches = totals[0::3], totals[1::3], totals[2::3]
        orders = ((output > 0) & (reference > 0)).sum(axis=0)
        precision = ratio(ratio(matches, output).sum(axis=0), orders)
        recall = ratio(ratio(matches, reference).sum(axis=0), orders)
        return 100 * ratio((1 + self.beta**2) * precision * recall, self.beta**2 * precision + recall)


class Chrf3(Chrf):
    kind = "chrf3"
    label = "chrF3"
    beta = 3
    summary = f"{SUMMARY.format(beta=beta)}. 0 to 100."


def _statistics(output_length: int, reference_length: int, matches: list[int]) -> list[int]:
    row: list[int] = []
    for order, count in enumerate(matches):
        # An order that the reference is too short for is not held against the output.
        row += (
            (max(0, output_length - order), reference_length - order, count)
            if reference_length > order
            else (0, 0, 0)
        )
    return row
