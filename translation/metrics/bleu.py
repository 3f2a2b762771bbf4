"""BLEU (Papineni et al. 2002), with mteval-v13a's smoothing as sacreBLEU applies it."""

from collections.abc import Mapping, Sequence, Sized
from functools import cached_property

import numpy as np

from translation.metrics.base import Array, Metric, Segment, ratio
from translation.metrics.text.tokenisers import Tokeniser, numbered, word_tokeniser

ORDERS = 4


class Bleu(Metric):
    kind = "bleu"
    label = "BLEU"
    summary = f"Precision of word n-grams up to {ORDERS}, with a penalty for short outputs. 0 to 100."
    decimals = 1
    columns = (
        "output_length",
        "reference_length",
        *(f"{what}_{order + 1}" for what in ("matches", "total") for order in range(ORDERS)),
    )

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return word_tokeniser(self.settings, lowercase=self.settings.paper)

    def parameters(self) -> Mapping[str, object]:
        return {"smooth": "exp", "eff": "sentences"}

    def measure_one(self, listing: Segment) -> Sequence[float]:
        from translation.metrics.compiled.ngrams import clipped_matches

        output, *references = numbered(self.words(listing))
        return (
            len(output),
            closest_length(output, references),
            *clipped_matches(output, references, ORDERS),
            *(max(0, len(output) - order) for order in range(ORDERS)),
        )

    def compute(self, listings: Array, totals: Array) -> Array:
        return np.where(totals[-1] > 0, self.compute_sentences(totals), 0.0)

    def notes_on(self, runs: Sequence[Array]) -> list[str]:
        column = 1 + self.columns.index(f"total_{ORDERS}")
        short = [run for run in runs if run[:, 0].any() and not run[:, column].any()]
        if not short:
            return []
        cause = "because no output has" if len(short) == len(runs) else "where a system has no output of"
        return [
            f"BLEU is 0 {cause} {ORDERS} words or more: it needs sequences of {ORDERS}, even for a "
            "perfect translation. For such short titles, go by chrF."
        ]

    def compute_sentences(self, totals: Array) -> Array:
        """A sentence of fewer than ORDERS words is judged on the orders that it has."""
        length, reference_length = totals[:2]
        matches, ngrams = totals[2 : 2 + ORDERS], totals[2 + ORDERS :]
        smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=0))
        logs = np.where(ngrams > 0, np.log(smoothed / ngrams), 0.0)
        brevity = np.minimum(0.0, 1 - ratio(reference_length, length))
        return np.where(
            matches[0] > 0, 100 * np.exp(brevity + logs.sum(axis=0) / (ngrams > 0).sum(axis=0)), 0.0
        )


def closest_length(output: Sized, references: Sequence[Sized]) -> int:
    """The length of the reference that is nearest to the output's, the shorter on a tie."""
    return min((abs(len(reference) - len(output)), len(reference)) for reference in references)[1]
