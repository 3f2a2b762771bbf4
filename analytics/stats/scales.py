"""Describing answers on a scale: their distribution, mean and SD, and the one-way ANOVA."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from analytics.stats.effects import Codes, Floats, dense
from analytics.stats.groups_result import Anova
from analytics.stats.results import Bin, Summary
from analytics.stats.rows import means
from core.criteria import Criterion

LONGEST_POINT_SCALE = 10  # from its lowest point to its highest
LARGEST_RANKING = 100
FINE_BINS = 10
NOT_FINAL = "A p-value needs a campaign that was completed with a fixed plan."


@dataclass(frozen=True)
class Binning:
    """Either a few points, to which answers between them are rounded, or a fine scale cut into bins."""

    bins: tuple[Bin, ...]
    fine: bool

    @property
    def points(self) -> Floats:
        return np.array([bin.low for bin in self.bins])

    def bin_of(self, values: Floats) -> Codes:
        edges = self.points[1:] if self.fine else (self.points[:-1] + self.points[1:]) / 2
        return np.searchsorted(edges, values, side="right")


def scale_of(criterion: Criterion, values: Floats) -> Binning:
    labels = {float(point.value): point.label for point in criterion.points}
    ends = [end for end in (criterion.minimum, criterion.maximum, *labels) if end is not None]
    ends += [values.min(), values.max()] if len(values) else []
    if not ends:
        return Binning((), fine=False)
    low, high = float(min(ends)), float(max(ends))
    longest = LARGEST_RANKING if criterion.kind == "rank" else LONGEST_POINT_SCALE
    mostly_whole = 2 * np.count_nonzero(values == np.round(values)) >= len(values)
    in_halves = not _whole(values) and _whole(2 * values) and _whole(2 * np.array(ends, float))
    if in_halves and high - low <= LONGEST_POINT_SCALE / 2:
        points = (np.arange(2 * low, 2 * high + 1) / 2).tolist()
    elif high - low <= longest and mostly_whole and all(value.is_integer() for value in labels):
        points = np.arange(np.floor(low + 0.5), np.floor(high + 0.5) + 1).tolist()
    elif labels and not criterion.standardise and np.isin(values, list(labels)).all():
        points = sorted(labels)
    elif low == high:
        points = [low]
    else:
        edges = np.linspace(low, high, FINE_BINS + 1).tolist()
        spans = pairwise(edges)
        return Binning(tuple(Bin(start, end, f"{start:.3g} to {end:.3g}") for start, end in spans), fine=True)
    return Binning(tuple(Bin(point, point, labels.get(point, f"{point:g}")) for point in points), fine=False)


def _whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def summarise(values: Floats, scale: Binning) -> Summary:
    distribution = tuple(np.bincount(scale.bin_of(values), minlength=len(scale.bins)).tolist())
    if not len(values):
        return Summary(0, None, None, distribution, "There are no judgments.")
    if len(values) == 1:
        return Summary(1, float(values[0]), None, distribution, "An SD needs two judgments.")
    return Summary(len(values), float(values.mean()), float(values.std(ddof=1)), distribution)


def one_way_anova(
    values: Floats, group: Codes, groups: str = "systems", units: str = "judgments", *, final: bool = True
) -> Anova:
    """`groups` and `units` are the words for a reason. Its p allows for one look, so it needs `final`."""
    group = dense(group)
    sizes = np.bincount(group)
    if len(sizes) < 2:
        return Anova(reason=f"An ANOVA needs two {groups} with {units}.")
    df = len(sizes) - 1, len(values) - len(sizes)
    if not df[1]:
        return Anova(reason=f"An ANOVA needs more {units} than {groups}.")
    centres = means(values, group)
    within = float(((values - centres[group]) ** 2).sum())
    if within <= 1e-22 * float(values @ values):
        return Anova(df=df, reason=f"The answers do not vary within the {groups}, so F is undefined.")
    f = float(sizes @ (centres - values.mean()) ** 2) / df[0] / (within / df[1])
    return Anova(f, df, float(special.fdtrc(*df, f))) if final else Anova(f, df, reason=NOT_FINAL)
