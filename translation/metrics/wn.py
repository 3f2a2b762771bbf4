"""The number of words, a metric in Echizen-ya et al. 2009 because longer sentences are translated worse."""

from collections.abc import Sequence

from translation.metrics.base import Averaged, Metric, Segment


class Wn(Averaged, Metric):
    kind = "wn"
    label = "WN"
    summary = "Words in the output, punctuation included. A baseline for metrics, not a measure of quality."
    higher_is_better = False
    decimals = 1
    needs_reference = False

    def measure_one(self, listing: Segment) -> Sequence[float]:
        return (len(self.tokeniser(listing.output)),)
