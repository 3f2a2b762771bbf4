"""The sentence BLEU of Echizen-ya et al. 2009, as we read their one sentence about it."""

import math
from collections.abc import Mapping, Sequence

from translation.metrics.base import Averaged, Metric, Segment
from translation.metrics.bleu import ORDERS, closest_length
from translation.metrics.text.tokenisers import numbered


class BleuMaxN(Averaged, Metric):
    kind = "bleu_maxn"
    label = "BLEU max-N"
    summary = "Sentence BLEU without smoothing, up to the longest n-gram that matches. 0 to 1."
    options = {"cap4": f"Use n-grams up to {ORDERS} at most."}
    max_words = 2000

    def parameters(self) -> Mapping[str, object]:
        return {"orders": ORDERS if self.option else "all", "smooth": "none"}

    def measure_one(self, listing: Segment) -> Sequence[float]:
        from translation.metrics.compiled.ngrams import clipped_matches

        output, *references = numbered(self.words(listing))
        matches = clipped_matches(output, references, ORDERS if self.option else len(output))
        logs = [math.log(count / (len(output) - order)) for order, count in enumerate(matches) if count]
        if not logs:
            return (0.0,)
        brevity = min(0.0, 1 - closest_length(output, references) / len(output))
        return (math.exp(brevity + sum(logs) / len(logs)),)
