"""The spread that a plan needs: from an earlier campaign or a pilot, or else a stated default."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
import pandas as pd

from analytics.stats.effects import crossed, dense
from analytics.stats.rows import all_neighbours, code, per_group
from analytics.stats.sample_size.plan import DEFAULT_SD, DEFAULT_TIES, preference_sd
from core.criteria import Criterion
from core.errors import Refusal

FEWEST_LISTINGS = 10
# With fewer documents, their own variance is too uncertain to plan with, or to test with.
FEWEST_DOCUMENTS = 20


@dataclass(frozen=True)
class Spread:
    sd: float
    source: str  # a sentence for the lead
    # Between the differences on two listings of one document. None if it was not measured.
    correlation: float | None = None


def default_spread(criterion: Criterion) -> Spread:
    if criterion.kind == "rank":
        return Spread(
            preference_sd(DEFAULT_TIES), f"By default, {DEFAULT_TIES:.0%} of comparisons are taken to tie."
        )
    if criterion.span is None:
        raise Refusal(
            f"“{criterion.label}” has no fixed range and so no default spread. Run a pilot, or give an SD."
        )
    sd = float(criterion.span * DEFAULT_SD)
    return Spread(
        sd,
        f"By default, the SD of a {criterion.noun}'s difference is taken as "
        f"{DEFAULT_SD} of the scale: {sd:.3g}.",
    )


def measure_spread(
    observations: pd.DataFrame, criterion: Criterion, *, differing_only: bool = False
) -> Spread:
    """The root mean square, over pairs of systems, of the SD of one annotator's difference on one listing.

    With `differing_only`, listings on which all systems wrote the same are left out.
    """
    rows, ranked = code(observations, criterion).counted, criterion.kind == "rank"
    if differing_only:
        texts = np.bincount(per_group(rows.listing_in_round, dense(rows.candidate)))
        rows = rows.take(texts[rows.listing_in_round] > 1)
    # Within one round, or the drift between rounds would pass for spread.
    sitting = rows.screen if ranked else crossed(rows.listing_in_round, rows.annotator)
    order = np.argsort(sitting, kind="stable")
    first, second = (order[index] for index in all_neighbours(sitting[order]))
    swap = rows.system[first] > rows.system[second]
    first, second = np.where(swap, second, first), np.where(swap, first, second)
    gap = rows.value[first] - rows.value[second]
    gaps = pd.DataFrame({"a": rows.system[first], "b": rows.system[second], "listing": rows.listing[first]})
    gaps = gaps.assign(gap=gap, tie=gap == 0, document=rows.cluster[first])[gaps["a"] != gaps["b"]]
    gaps = gaps[gaps.groupby(["a", "b"])["listing"].transform("nunique") >= FEWEST_LISTINGS]
    if gaps.empty:
        raise Refusal(
            f"Measuring the spread of “{criterion.label}” takes {FEWEST_LISTINGS} {criterion.noun}s on which "
            "one annotator judged two systems. Choose a larger campaign, or use the default."
        )
    pairs, listings = gaps.groupby(["a", "b"]), int(gaps["listing"].nunique())
    sd, ties = sqrt(pairs["gap"].var().mean()), float(pairs["tie"].mean().mean())
    if ties == 1 or (sd < 1e-9 and not ranked):
        raise Refusal(
            f"The judgments of “{criterion.label}” do not vary. Choose another campaign, or use the default."
        )
    opening = f"On {listings:,} earlier {criterion.noun}s"
    correlation = _correlation(gaps.assign(gap=np.sign(gaps["gap"])) if ranked else gaps)
    if ranked:
        return Spread(preference_sd(ties), f"{opening}, {ties:.0%} of comparisons tied.", correlation)
    return Spread(sd, f"{opening}, the SD of a {criterion.noun}'s difference was {sd:.3g}.", correlation)


def _correlation(gaps: pd.DataFrame) -> float | None:
    """The mean product of two listings' deviations within a document, over the variance."""
    deviation = gaps["gap"] - gaps.groupby(["a", "b"])["gap"].transform("mean")
    listings = deviation.groupby([gaps[key] for key in ("a", "b", "document", "listing")]).mean()
    documents = listings.groupby(["a", "b", "document"])
    sizes, variance = documents.size(), (deviation**2).mean()
    if sizes[sizes > 1].index.get_level_values("document").nunique() < FEWEST_DOCUMENTS or not variance:
        return None
    products = (documents.sum() ** 2).sum() - (listings**2).sum()
    return float(np.clip(products / (sizes * (sizes - 1)).sum() / variance, 0, 1))
