from collections.abc import Mapping, Sequence
from urllib.parse import quote, unquote

import numpy as np

from core.errors import Refusal
from translation.metrics.base import Averaged, Scores


class Uploaded(Averaged):
    """Sentence scores computed elsewhere, such as COMET's. They get tests and intervals like any others."""

    kind = "uploaded"

    def __init__(self, label: str, *, higher_is_better: bool) -> None:
        self.label = label
        self.higher_is_better = higher_is_better

    @classmethod
    def from_fields(cls, fields: Mapping[str, str]) -> "Uploaded":
        return cls(unquote(fields["name"]), higher_is_better=fields["better"] == "higher")

    def signature(self) -> str:
        better = "higher" if self.higher_is_better else "lower"
        return f"{self.kind}|name:{quote(self.label, safe=' ')}|better:{better}|version:1"

    def score(self, sentences: Sequence[float | None]) -> Scores:
        """None or NaN stands for a listing without a score."""
        values = np.array(sentences, dtype=np.float64)
        if np.isinf(values).any():
            number = np.isinf(values).argmax() + 1
            raise Refusal(
                f"The {self.label} score of text {number} is infinite. Correct it or leave it empty."
            )
        return self.scores(self.signature(), np.column_stack([~np.isnan(values), np.nan_to_num(values)]))
