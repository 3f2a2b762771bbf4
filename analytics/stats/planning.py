"""How large a campaign must be to find the smallest difference that matters."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil, comb, sqrt

import numpy as np
from scipy import special

from analytics.stats.compare import FEW_ANNOTATORS
from analytics.stats.decisions import ALPHA
from analytics.stats.effects import Floats
from core.errors import Refusal
from core.plans import LOOKS, OVERLAP_EVERY
from core.wording import counted

POWER = 0.8
ONE_AND_A_SEVENTH = (
    OVERLAP_EVERY + 1
) / OVERLAP_EVERY  # one annotator per listing, and a second on every seventh
MOST_LISTINGS = 10_000_000
MOST_SYSTEMS = 100

# Assumptions that the plan states, for a lead who has no better figure.
SECONDS_PER_OUTPUT = 15.0
HOURS_PER_ANNOTATOR = 1.0
SUGGESTED_ANNOTATORS = 20
TASTE = 0.23  # the SD between annotators of a pair's difference, as a share of its SD between listings


@dataclass(frozen=True)
class PowerPoint:
    listings: int
    power: float


@dataclass(frozen=True)
class Staffing:
    annotators: int
    listings: int  # what they need for 80% power


@dataclass(frozen=True)
class Plan:
    """The fixed plan. A sequential one judges at most `looks[-1]` listings."""

    listings: int
    looks: tuple[int, ...]
    annotators: int
    judgments: int  # at most: identical outputs are judged once
    hours: float
    power: float  # for one pair, with these annotators
    systems: int
    difference: float
    sd: float
    ranked: bool
    judgments_per_listing: float
    curve: tuple[PowerPoint, ...]
    staffing: tuple[Staffing, ...]
    summary: str
    cautions: tuple[str, ...]
    version: int = 1


def plan_campaign(
    systems: int,
    difference: float,
    sd: float,
    *,
    ranked: bool = False,
    per_screen: int | None = None,
    annotators: int | None = None,
    per_listing: float = ONE_AND_A_SEVENTH,
    seconds: float | None = None,
    available: int | None = None,
) -> Plan:
    """Size a campaign in which one annotator judges all outputs of a listing.

    On a scale, `difference` is in points. For preferences (`ranked`) it is the lead over an even split: 0.1
    for winning 60% of decided comparisons. `analytics.stats.spread` gives `sd` for either. `per_screen` is
    how many systems a ranking shows, `per_listing` the mean number of annotators on a listing, `seconds` the
    time of one judgment, and `available` the number of listings in the set.

    With `annotators`, the plan grows to make up for their number. Without, it is the textbook size.
    """
    _check(systems, difference, sd, ranked, per_screen)
    _check_positive(
        annotators=annotators, seconds=seconds, listings=available, annotators_per_listing=per_listing
    )
    shown = min(per_screen or systems, systems) if ranked else systems
    test = _Test(difference / sd * sqrt(comb(shown, 2) / comb(systems, 2)), comb(systems, 2))
    needed = test.listings(annotators)
    listings = min(needed, available or needed)
    judgments_per_listing = min(per_listing, annotators or per_listing) * (1 if ranked else systems)
    judgments = ceil(listings * judgments_per_listing - 1e-9)
    seconds = seconds or SECONDS_PER_OUTPUT * (shown if ranked else 1)
    hours = judgments * seconds / 3600
    staff = annotators or min(listings, max(SUGGESTED_ANNOTATORS, ceil(hours / HOURS_PER_ANNOTATOR)))
    sizes = sorted({max(2, ceil(needed * step / 10)) for step in range(1, 21)} | {listings})
    goal = f"a preference of {_percent(0.5 + difference)}" if ranked else f"a difference of {difference:g}"
    advice = "plan for" if listings == needed else "this set is too small. Judging all of it takes"
    return Plan(
        listings=listings,
        looks=planned_looks(listings, available),
        annotators=staff,
        judgments=judgments,
        hours=hours,
        power=test.power(listings, staff),
        systems=systems,
        difference=difference,
        sd=sd,
        ranked=ranked,
        judgments_per_listing=judgments_per_listing,
        curve=tuple(PowerPoint(size, test.power(size, staff)) for size in sizes),
        staffing=tuple(Staffing(count, test.listings(count)) for count in (FEW_ANNOTATORS, 12, 20, 30, 50)),
        summary=(
            f"To find {goal} among {systems} systems, {advice} {listings:,} listings and "
            f"{counted(staff, 'annotator')}: {judgments:,} judgments, about {hours:,.1f} hours in all at "
            f"{seconds:g} seconds each."
        ),
        cautions=tuple(_cautions(test, listings, needed, staff, difference, sd, ranked)),
    )


def planned_looks(listings: int, available: int | None = None) -> tuple[int, ...]:
    """Five even steps up to a tenth more than the fixed plan, which wins back the power that looks cost."""
    tenths = max(11 * listings, 10 * 2 * LOOKS)  # a test needs two listings
    tenths = min(tenths, 10 * available) if available else tenths
    return tuple(-(-tenths * look // (10 * LOOKS)) for look in range(1, LOOKS + 1))


@dataclass(frozen=True)
class _Test:
    """The test of one pair at the strictest step of Holm's correction."""

    effect: float  # the difference, in SDs of one listing
    pairs: int

    def power(self, listings: int, annotators: int) -> float:
        if listings < 2:
            return 0.0
        few = min(annotators, listings) < FEW_ANNOTATORS
        df = (listings if few else min(annotators, listings)) - 1
        estimate = _variance_estimates(df)
        if df < listings - 1:
            # The comparison takes the larger of the variances by annotator and by listing.
            between = (df * estimate + (listings - 1 - df)) / (listings - 1)
            estimate = np.maximum(estimate, between)
        critical = -special.stdtrit(df, ALPHA / 2 / self.pairs) * np.sqrt(estimate)
        return float(special.ndtr(self.effect * sqrt(listings) - critical).mean())

    def listings(self, annotators: int | None) -> int:
        root = float(special.ndtri(POWER) - special.ndtri(ALPHA / 2 / self.pairs))
        if root > self.effect * sqrt(MOST_LISTINGS):
            raise Refusal(
                f"Finding so small a difference would take more than {MOST_LISTINGS:,} listings. "
                "Check that the difference and the SD are in the same unit, or choose a larger difference."
            )
        low = high = max(2, ceil((root / self.effect) ** 2))
        if annotators is None:
            return low
        while self.power(high, annotators) < POWER:
            low, high = high + 1, 2 * high
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if self.power(middle, annotators) >= POWER else (middle + 1, high)
        return high


@lru_cache
def _variance_estimates(df: int) -> Floats:
    """An estimated variance over its true value, at evenly spaced quantiles."""
    return special.chdtri(df, (np.arange(200) + 0.5) / 200) / df


def _cautions(
    test: _Test, listings: int, needed: int, annotators: int, difference: float, sd: float, ranked: bool
) -> list[str]:
    cautions, power = [], test.power(listings, annotators)
    if listings < needed:
        cautions.append(
            f"The set has {listings:,} of the {needed:,} listings needed, so the chance of finding that "
            f"difference is {power:.0%}."
        )
    elif power < POWER - 0.005:
        cautions.append(
            f"With {annotators:,} annotators the chance of finding that difference is {power:.0%}. For "
            f"{POWER:.0%} they need {test.listings(annotators):,} listings; more annotators need fewer."
        )
    if annotators < FEW_ANNOTATORS:
        cautions.append(
            f"With fewer than {FEW_ANNOTATORS} annotators, a verdict holds for these annotators only. No "
            "number of listings can show that other people would agree."
        )
        return cautions
    t = special.stdtrit(annotators - 1, POWER) - special.stdtrit(annotators - 1, ALPHA / 2 / test.pairs)
    floor = float(t) * TASTE * sd / sqrt(annotators)
    if floor > difference / 2:
        smallest = (
            f"a preference below {min(1, 0.5 + floor):.0%}" if ranked else f"a difference below {floor:.2g}"
        )
        cautions.append(
            f"If annotators differ moderately in which system they like, {annotators:,} of them cannot "
            f"reliably show {smallest}, however many listings they judge. Add annotators before listings."
        )
    return cautions


def _check(systems: int, difference: float, sd: float, ranked: bool, per_screen: int | None) -> None:
    if not 2 <= systems <= MOST_SYSTEMS:
        raise Refusal(f"A plan compares 2 to {MOST_SYSTEMS} systems, not {systems}.")
    _check_positive(difference=difference, SD=sd)
    if ranked and difference >= 0.5:
        raise Refusal(
            "A preference is stated as its lead over an even split, below 0.5: 0.1 means winning 60% of the "
            "decided comparisons."
        )
    if per_screen is not None and per_screen < 2:
        raise Refusal("A ranking shows at least two systems on a screen.")


def _check_positive(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not 0 < number < 1e12:
            raise Refusal(
                f"The {name.replace('_', ' ')} must be a positive number below 10^12, not {number}."
            )


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
