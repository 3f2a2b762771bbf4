"""From a figure to the listings behind it. The frames are those that `analyze` takes."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.stats.analysis import compare_systems, count
from analytics.stats.answers import answers
from analytics.stats.effects import Codes, crossed
from analytics.stats.rankings import comparisons
from analytics.stats.results import Counts, Pair, SystemResult
from analytics.stats.rows import Rows, code, means, name_of, per_group, ratio
from analytics.stats.scales import scale_of
from analytics.stats.scores import z_scores
from core.criteria import Criterion
from core.differences import WORD
from core.errors import Refusal
from exchange.formats.numbers import parse_number

MOST_SLICES = 12
QUARTERS_FROM = 9  # distinct numbers
NOT_GIVEN = "(not given)"
# Shops number their categories, and such numbers have no order.
_CODE = re.compile(r"(?i:[ck]ategor|(^|[\W_])(id|code)$)|[a-z]I[Dd]$")
EXPLORATORY = (
    "Exploratory: the intervals allow neither for the number of slices nor for repeated looks, so some will "
    "stand out by chance. Confirm a finding in a new campaign."
)


@dataclass(frozen=True)
class ListingGap:
    listing: str
    a: float  # the mean score or rank of each system on this listing
    b: float
    lead: float  # negative where `a` is worse: in scale points, or wins minus losses per comparison
    judgments: int


@dataclass(frozen=True)
class ListingDisagreement:
    listing: str
    disagreement: float  # the root mean square gap between two answers; in a ranking, opposites are 2 apart
    annotators: int


@dataclass(frozen=True)
class Slice:
    label: str
    counts: Counts
    mean: float | None
    systems: tuple[SystemResult, ...]
    pairs: tuple[Pair, ...]  # with intervals, but no p-values and no winner


@dataclass(frozen=True)
class Slices:
    column: str
    slices: tuple[Slice, ...]
    omitted: int  # the smallest slices, beyond `MOST_SLICES`
    note: str = EXPLORATORY


def listing_gaps(
    observations: pd.DataFrame, criterion: Criterion, a: str, b: str, *, limit: int | None = None
) -> tuple[ListingGap, ...]:
    """The listings on which both systems were judged, starting where `a` loses worst to `b`."""
    rows = code(observations, criterion).counted
    if a == b or not {a, b} <= set(rows.systems):
        return ()
    code_a, code_b, size = rows.systems.index(a), rows.systems.index(b), len(rows.listings)
    rows = rows.take((rows.system == code_a) | (rows.system == code_b))
    of_a, of_b = rows.system == code_a, rows.system == code_b
    mean_a, mean_b = (means(rows.value[own], rows.listing[own], size) for own in (of_a, of_b))
    lead = gap = rows.sign * (mean_a - mean_b)
    judged = rows.texts.listing
    if criterion.kind == "rank":
        compared = comparisons(rows)
        judged = rows.listing[compared.first]
        lead = means(compared.outcome.astype(float) * (1 if code_a < code_b else -1), judged, size)
    judgments = np.bincount(judged, minlength=size)
    order = np.lexsort((-judgments, gap.round(10), lead.round(10)))
    return tuple(
        ListingGap(
            rows.listings[i], float(mean_a[i]), float(mean_b[i]), float(lead[i]) + 0.0, int(judgments[i])
        )
        for i in order[~np.isnan(lead[order])][:limit]
    )


def disagreements(observations: pd.DataFrame, criterion: Criterion) -> tuple[ListingDisagreement, ...]:
    """The listings on which annotators judged the same thing, starting where they disagree most."""
    rows = code(observations, criterion).counted
    given, size = answers(rows, scale_of(criterion, rows.value)), len(rows.listings)
    cell = crossed(given.unit, given.annotator)
    value, unit, listing = (
        means(given.value, cell),
        per_group(given.unit, cell),
        per_group(given.listing, cell),
    )
    peers = np.bincount(unit)[unit]
    # The squared gaps among m answers sum to m times their squared deviations.
    squares = np.bincount(listing, peers * (value - means(value, unit)[unit]) ** 2, size)
    gap = np.sqrt(ratio(squares, np.bincount(listing, (peers - 1) / 2, size)))
    annotators = np.bincount(
        per_group(given.listing, crossed(given.listing, given.annotator)), minlength=size
    )
    order = np.lexsort((-annotators, -gap.round(10)))
    return tuple(
        ListingDisagreement(rows.listings[i], float(gap[i]), int(annotators[i]))
        for i in order[~np.isnan(gap[order])]
    )


def output_scores(observations: pd.DataFrame, criterion: Criterion) -> pd.DataFrame:
    """One row per judged output: listing, system, judgments, mean, median and z (NaN where undefined)."""
    rows = code(observations, criterion).counted
    frame = pd.DataFrame(
        {
            "listing": pd.Categorical.from_codes(rows.listing, rows.listings),
            "system": pd.Categorical.from_codes(rows.system, rows.systems or [""]),
            "value": rows.value,
            "z": z_scores(rows),
        }
    )
    figures = {"judgments": ("value", "size"), "mean": ("value", "mean"), "median": ("value", "median")}
    return frame.groupby(["listing", "system"], observed=True).agg(**figures, z=("z", "mean")).reset_index()


def slices(
    observations: pd.DataFrame, criterion: Criterion, column: str, *, by_document: bool = False
) -> Slices:
    """The comparison again for each value of a column, or each quarter of a numeric one such as length."""
    if column not in observations:
        raise Refusal(f"There is no column “{column}” to slice by.")
    rows = code(observations, criterion, by_document=by_document).counted
    member, labels = members(observations[column].iloc[rows.source])
    sizes = np.bincount(member, minlength=len(labels))
    shown = np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_SLICES, np.count_nonzero(sizes))])
    found = tuple(_slice(labels[index], rows, member == index) for index in shown)
    return Slices(column, found, int(np.count_nonzero(sizes)) - len(shown))


def field_values(name: str, texts: pd.Series) -> pd.Series:
    """A field of amounts, such as a price, becomes numbers, so that it is cut into quarters."""
    texts = texts.astype(object)
    if _CODE.search(name):
        return texts
    try:
        return texts.map({text: parse_number(text) for text in texts.unique()}).astype(float)
    except ValueError:
        return texts


def length_of(text: str) -> int | None:
    """In words. None where a listing came without its text."""
    return sum(not token.isspace() for token in WORD.findall(text)) or None


def members(values: pd.Series) -> tuple[Codes, list[str]]:
    """The slice of each value, and the labels of the slices."""
    if pd.api.types.is_numeric_dtype(values) and values.nunique() >= QUARTERS_FROM:
        quarter = pd.qcut(values, 4, labels=False, duplicates="drop")
        codes, _ = pd.factorize(quarter, sort=True)
        ends = values.groupby(quarter.to_numpy()).agg(["min", "max"]).to_numpy()
        labels = [" to ".join(dict.fromkeys(f"{end:.15g}" for end in both)) for both in ends]
    else:
        codes, keys = pd.factorize(values.mask(values == ""), sort=True)
        labels = [name_of(key) for key in keys]
    return np.where(codes < 0, len(labels), codes), [*labels, NOT_GIVEN]


def _slice(label: str, everything: Rows, chosen: np.ndarray) -> Slice:
    rows = everything.take(chosen)
    systems, pairs = compare_systems(rows, scale_of(rows.criterion, everything.value))
    return Slice(
        label,
        replace(count(rows)[0], documents=0),
        float(rows.texts.value.mean()) if rows.criterion.kind == "score" else None,
        tuple(
            replace(
                system,
                rank_range=(1, len(systems)),
                cluster=1,
                resampled_rank_range=None,
                resampled_cluster=None,
            )
            for system in systems
        ),
        tuple(replace(pair, p=None, p_holm=None, sign_test_p=None, better=None) for pair in pairs),
    )
