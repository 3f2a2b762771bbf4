"""IMPACT (Echizen-ya and Araki 2007), from the formulas in those authors' papers of 2010 and 2012."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from translation.metrics.base import Averaged, Metric, Segment
from translation.metrics.rouge_l import f_score
from translation.metrics.text.stemmers import stem_tokeniser
from translation.metrics.text.tokenisers import Ids, Tokeniser, numbered, word_tokeniser

ALPHA, BETA = 0.1, 1.1
# Each pass counts ALPHA times the one before, so further passes could not change a float.
MAX_PASSES = 20


class Impact(Averaged, Metric):
    kind = "impact"
    label = "IMPACT"
    summary = "Common word sequences, found in passes so that those out of order count less. 0 to 1."
    options = {"stem": "Compare stems, which reproduces the examples of Echizen-ya et al. 2009."}
    max_words = 2000

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return stem_tokeniser(self.settings) if self.option else word_tokeniser(self.settings)

    def parameters(self) -> Mapping[str, object]:
        return {"alpha": ALPHA, "beta": BETA}

    def measure_one(self, listing: Segment) -> Sequence[float]:
        output, *references = numbered(self.words(listing))
        common = [(_weighted_length(output, reference), len(reference)) for reference in references]
        return (f_score([(length / len(output), length / m) for length, m in common if length]),)


def _weighted_length(output: Ids, reference: Ids) -> float:
    from translation.metrics.compiled.impact import best_route

    output, reference, total = output.copy(), reference.copy(), 0.0
    for earlier_passes in range(MAX_PASSES):
        parts = best_route(output, reference, BETA).tolist()
        if not parts:
            break
        for i, j, length in parts:
            total += ALPHA**earlier_passes * length**BETA
            # Used words stay in place, so they break the parts of later passes.
            output[i : i + length], reference[j : j + length] = -1, -2
    return total ** (1 / BETA)
