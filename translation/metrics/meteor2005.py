"""METEOR as first published (Banerjee and Lavie 2005)."""

from collections.abc import Mapping, Sequence

from translation.metrics.base import Array, Segment, ratio
from translation.metrics.crossings import extend
from translation.metrics.matching import MatchingMetric, WordPair, count_chunks, partners

RECALL_WEIGHT, BETA, GAMMA = 9, 3.0, 0.5


class Meteor2005(MatchingMetric):
    kind = "meteor2005"
    label = "METEOR 2005"
    summary = (
        f"The first METEOR, on another scale than Meteor 1.5: recall counts {RECALL_WEIGHT} times. 0 to 1."
    )
    decimals = 3
    columns = ("matches", "output_length", "reference_length", "chunks")

    def parameters(self) -> Mapping[str, object]:
        return {**super().parameters(), "params": f"{RECALL_WEIGHT / (1 + RECALL_WEIGHT)},{BETA},{GAMMA}"}

    def measure_one(self, listing: Segment) -> Sequence[float]:
        output, *references = self.words(listing)
        return self.best([self._statistics(output, reference) for reference in references])

    def _statistics(self, output: list[str], reference: list[str]) -> tuple[int, ...]:
        pairs: list[WordPair] = []
        free_output, free_reference = dict(enumerate(output)), dict(enumerate(reference))
        for module in self.modules.values():
            found = partners(module, set(free_output.values()), free_reference)
            pairs = extend(pairs, {i: found[word] for i, word in free_output.items() if found[word]})
            for i, j in pairs:
                free_output.pop(i, None)
                free_reference.pop(j, None)
        return len(pairs), len(output), len(reference), count_chunks(pairs)

    def compute(self, listings: Array, totals: Array) -> Array:
        matches, output_length, reference_length, chunks = totals
        mean = ratio((1 + RECALL_WEIGHT) * matches, output_length + RECALL_WEIGHT * reference_length)
        return mean * (1 - GAMMA * ratio(chunks, matches) ** BETA)
