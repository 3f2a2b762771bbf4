"""How large a campaign must be to find the smallest difference that matters."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, comb, inf, sqrt

from analytics.stats.power import MOST_ANNOTATORS, MOST_LISTINGS, POWER, USUAL_TASTE, PlannedTest
from core.errors import Refusal
from core.plans import LOOKS, OVERLAP_EVERY, SECONDS_PER_OUTPUT, require_possible
from core.wording import counted, duration

# The mean number of annotators on a listing, when each has one and some get a second to measure agreement.
WITH_OVERLAP = (OVERLAP_EVERY + 1) / OVERLAP_EVERY
MOST_SYSTEMS = 100
# A sequential plan may run to this multiple of the fixed plan, which wins back the power that its looks cost.
OVERRUN = Fraction(11, 10)
MOST_DIGITS = 12  # of a number that a plan is asked for

# Assumptions that the plan states, for a lead who has no better figure.
DEFAULT_TIES = 0.3
DEFAULT_SD = Fraction(1, 3)  # of the scale
HOURS_PER_ANNOTATOR = 1.0
SUGGESTED_ANNOTATORS = 20
STAFFS = (2, 3, 4, 6, 8, 12, 20, 30, 50)


@dataclass(frozen=True)
class PowerPoint:
    listings: int
    power: float


@dataclass(frozen=True)
class TeamSize:
    annotators: int
    listings: int  # that they need to reach `POWER`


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
    staffing: tuple[TeamSize, ...]
    summary: str
    cautions: tuple[str, ...]  # if the set has too few listings, the first says so
    # For a verdict that holds for other annotators too, however many listings they judge.
    fewest_annotators: int
    smallest_difference: float  # that the annotators asked for can show
    needed_listings: int  # more than `listings` if the set is too small
    detectable_difference: float | None  # the smallest that `listings` and `annotators` can show
    unit: str = "listing"  # what `listings`, and every other size here, counts
    version: int = 1


def plan_campaign(
    systems: int,
    difference: float,
    sd: float,
    *,
    ranked: bool = False,
    per_screen: int | None = None,
    annotators: int | None = None,
    per_listing: float = WITH_OVERLAP,
    seconds: float | None = None,
    available: int | None = None,
    baseline: bool = False,
    these_annotators: bool = False,
    differing: float = 1,
    scale: float | None = None,
    unit: str = "listing",
    answers: float = 1,
    variance: float = 1,
    least: int = 2,
) -> Plan:
    """Size a campaign in which one annotator judges all outputs of a listing.

    On a scale, `difference` is in points. For preferences (`ranked`) it is the lead over an even split: 0.1
    for winning 60% of decided comparisons. The module `spread` gives `sd` for either. `per_screen` is
    how many systems a ranking shows, `per_listing` the mean number of annotators on a listing, `seconds` the
    time of one judgment, and `available` the number of listings that can be judged. With a `baseline`, only
    its pairs are tested. `differing` is the share of listings whose outputs differ, if only those are judged.
    `scale` is the distance between the scale's ends.

    Where whole documents are judged, sizes count `unit`s, and are at `least` so many. A unit takes so many
    `answers` for each system, and weighs in a mean as a listing with `variance` times the variance would.

    With `annotators`, the plan grows to make up for their taste; if they are too few, it is for as many as
    it takes. Without, it is the textbook size.
    """
    if not 2 <= systems <= MOST_SYSTEMS:
        raise Refusal(f"A plan compares 2 to {MOST_SYSTEMS} systems, not {systems}.")
    _check_positive(difference=difference, SD=sd, scale=scale)
    require_possible(difference, ranked=ranked, scale=scale)
    if per_screen is not None and per_screen < 2:
        raise Refusal("A ranking shows at least two systems on a screen.")
    _check_positive(
        annotators=annotators,
        seconds=seconds,
        listings=available,
        annotators_per_listing=per_listing,
        share_of_listings=differing,
        answers=answers,
        variance=variance,
    )
    shown = min(per_screen or systems, systems) if ranked else systems
    # A preference is a share of decided comparisons, which listings that tie do not change.
    differing = 1 if ranked else differing
    planned = PlannedTest(
        difference,
        sd=sd * differing * sqrt(variance * comb(systems, 2) / comb(shown, 2)),
        taste=None if these_annotators else USUAL_TASTE * (0.5 if ranked else sd * differing),
        pairs=systems - 1 if baseline else comb(systems, 2),
    )
    fewest = _fewest_annotators(planned)
    too_few = annotators is not None and planned.listings(annotators) is None
    staff = (planned.comfortable_annotators() or fewest) if too_few else annotators
    needed = max(least, (planned.listings(staff) if staff else None) or int(planned.textbook_listings()))
    listings = min(needed, available or needed)
    if annotators and staff and listings < needed:  # a small set has no work for a large team
        staff = min(staff, max(annotators, ceil(listings * per_listing)))
    judgments_per_listing = min(per_listing, staff or per_listing) * (1 if ranked else systems) * answers
    judgments = ceil(listings * judgments_per_listing - 1e-9)
    seconds = seconds or SECONDS_PER_OUTPUT * (shown if ranked else 1)
    hours = judgments * seconds / 3600
    staff = staff or min(listings, max(SUGGESTED_ANNOTATORS, fewest, ceil(hours / HOURS_PER_ANNOTATOR)))
    sizes = sorted({max(2, ceil(needed * step / 10)) for step in range(1, 21)} | {listings})
    advice = "plan for" if listings == needed else "this set is too small. Judging all of it takes"
    summary = (
        f"To find {_size(difference, ranked, 'of')} among {systems} systems, {advice} {listings:,} {unit}s "
        f"and {counted(staff, 'annotator')}: {judgments:,} judgments, about {duration(hours)} in all at "
        f"{seconds:g} second{'' if seconds == 1 else 's'} each."
    )
    smallest = planned.smallest_difference(annotators or staff)
    if annotators and too_few:
        summary = (
            f"Annotators differ in taste, so {annotators:,} cannot reliably show "
            f"{_size(float(f'{smallest:.2g}'), ranked, 'below')}, however many {unit}s they judge. "
            f"It takes at least {fewest:,}. {summary}"
        )
    return Plan(
        listings=listings,
        looks=planned_looks(listings, available),
        annotators=staff,
        judgments=judgments,
        hours=hours,
        power=planned.power(listings, staff),
        systems=systems,
        difference=difference,
        sd=sd,
        ranked=ranked,
        judgments_per_listing=judgments_per_listing,
        curve=tuple(PowerPoint(size, planned.power(size, staff)) for size in sizes),
        staffing=tuple(
            TeamSize(count, max(least, size))
            for count in sorted(
                {fewest, *STAFFS, (listings < needed and planned.annotators(listings)) or fewest}
            )
            if (size := planned.listings(count)) is not None
        ),
        summary=summary,
        cautions=tuple(_cautions(planned, listings, needed, staff, unit)),
        fewest_annotators=fewest,
        smallest_difference=smallest,
        needed_listings=needed,
        detectable_difference=planned.detectable_difference(listings, staff),
        unit=unit,
    )


def looks_at(listings: int | Fraction) -> tuple[int, ...]:
    """The numbers of judged listings at which the looks of a sequential plan of this size fall due."""
    return tuple(ceil(listings * look / LOOKS) for look in range(1, LOOKS + 1))


def planned_looks(listings: int, available: int | None = None) -> tuple[int, ...]:
    """The looks of the sequential plan that replaces a fixed plan of so many listings."""
    size = max(OVERRUN * listings, Fraction(2 * LOOKS))  # a test needs two listings
    return looks_at(min(size, Fraction(available or size)))


def _fewest_annotators(planned: PlannedTest) -> int:
    too_many_listings = planned.textbook_listings() == inf
    if too_many_listings or (fewest := planned.annotators()) is None:
        limit = f"{MOST_LISTINGS:,} texts" if too_many_listings else f"{MOST_ANNOTATORS:,} annotators"
        raise Refusal(
            f"Finding so small a difference would take more than {limit}. Check that the difference and the "
            "SD are in the same unit, or choose a larger difference."
        )
    return fewest


def _cautions(planned: PlannedTest, listings: int, needed: int, annotators: int, unit: str) -> Iterator[str]:
    power, comfortable = planned.power(listings, annotators), planned.comfortable_annotators()
    if listings < needed:
        enough = planned.annotators(listings)
        yield (
            f"The set has {listings:,} {unit}s to judge, of the {needed:,} needed, so the chance of finding "
            f"that difference is {power:.0%}."
            + (f" With {enough:,} annotators, this set would be enough." if enough else "")
        )
    elif power < POWER - 0.005:
        more = planned.listings(annotators)
        yield (
            f"With {annotators:,} annotators the chance of finding that difference is {power:.0%}."
            + (f" For {POWER:.0%} they need {more:,} {unit}s; more annotators need fewer." if more else "")
        )
    elif planned.taste is not None and comfortable and annotators < comfortable:
        yield (
            f"Annotators differ in taste, so few of them need many {unit}s. {comfortable:,} annotators "
            f"would need only {planned.listings(comfortable):,}."
        )
    if planned.taste is None:
        yield "The verdict will hold for these annotators only, and say nothing of what others would find."
    elif annotators == 1:
        yield (
            "One person cannot show that others agree, so no winner will be named. Add an annotator, or "
            "choose “The verdict need only hold for these annotators”."
        )


def preference_sd(ties: float) -> float:
    """A decided comparison has an SD of at most 0.5, and a tie says nothing about the rate."""
    return 0.5 / sqrt(1 - ties)


def _check_positive(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not 0 < number < 10**MOST_DIGITS:
            what = name.replace("_", " ")
            raise Refusal(f"The {what} must be a positive number below 10^{MOST_DIGITS}, not {number}.")


def _size(difference: float, ranked: bool, word: str) -> str:
    if ranked:
        return f"a preference {word} {100 * min(1, 0.5 + difference):.3g}%"
    return f"a difference {word} {difference:g}"
