"""Translation edit rate (Snover et al. 2006), with sacreBLEU's search."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from translation.metrics.base import Array, Metric, Segment
from translation.metrics.text.tokenisers import Tokeniser, numbered, ter_tokeniser


class Ter(Metric):
    kind = "ter"
    label = "TER"
    summary = "Word edits and phrase shifts that turn the output into a reference, per 100 reference words."
    higher_is_better = False
    decimals = 1
    columns = ("edits", "reference_length")

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return ter_tokeniser(self.settings)

    def parameters(self) -> Mapping[str, object]:
        return {"search": "sacrebleu"}

    def notes(self) -> list[str]:
        if self.settings.paper or self.tokeniser.name == "none":
            return []
        return [
            "TER splits this language into words as BLEU does. sacreBLEU's default TER splits only at "
            "spaces, and gives other scores."
        ]

    def measure_one(self, listing: Segment) -> Sequence[float]:
        from translation.metrics.compiled.ter import count_edits

        output, *references = numbered(self.words(listing))
        edits = min([count_edits(output, reference) for reference in references])
        return edits, sum(map(len, references)) / len(references)

    def compute(self, listings: Array, totals: Array) -> Array:
        edits, length = totals
        return 100 * np.where(length > 0, edits / length, edits > 0)
