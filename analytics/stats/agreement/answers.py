"""The answers on which annotators can agree: for a scale each judged text, for a ranking each two texts."""

from dataclasses import dataclass, fields, replace

import numpy as np

from analytics.stats.effects import Codes, Floats, crossed
from analytics.stats.rankings import comparisons
from analytics.stats.rows import Mask, Rows
from analytics.stats.scales import Binning

OUTCOMES = 3  # of a ranked pair: <, = and >


@dataclass(frozen=True)
class CodedAnswers:
    unit: Codes
    annotator: Codes
    listing: Codes
    cluster: Codes
    value: Floats  # on a scale of points, rounded to the nearest
    label: Codes | None  # the point's index; None on a fine scale
    labels: int
    written_first: Mask | None = None  # rankings from a file: whether it has the pair in our order

    def take(self, chosen: Mask) -> "CodedAnswers":
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: c[chosen] for name, c in columns.items() if np.ndim(c)})


def answers(rows: Rows, scale: Binning) -> CodedAnswers:
    texts = rows.texts
    if rows.criterion.kind == "score":
        label = None if scale.fine else scale.bin_of(texts.value)
        value = texts.value if label is None else scale.points[label]
        return CodedAnswers(
            texts.candidate, texts.annotator, texts.listing, texts.cluster, value, label, len(scale.bins)
        )
    compared = comparisons(texts)
    # A pair is ordered by its systems' names. A text that several systems wrote takes the first of all their
    # names, since different screens may list different ones of them.
    name = np.full(int(rows.candidate.max(initial=0)) + 1, len(rows.systems))
    np.minimum.at(name, rows.candidate, rows.system)
    swap = name[texts.candidate[compared.first]] > name[texts.candidate[compared.second]]
    first = np.where(swap, compared.second, compared.first)
    second = np.where(swap, compared.first, compared.second)
    label = (1 - np.where(swap, -compared.outcome, compared.outcome)).astype(np.intp)
    written = len(texts) and not np.isnan(texts.position).any()
    return CodedAnswers(
        crossed(texts.candidate[first], texts.candidate[second]),
        texts.annotator[first],
        texts.listing[first],
        texts.cluster[first],
        label.astype(float),
        label,
        OUTCOMES,
        texts.position[first] < texts.position[second] if written else None,
    )
