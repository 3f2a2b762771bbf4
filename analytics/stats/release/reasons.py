"""Why a language ships or does not, and what could settle it, in words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, inf

from scipy import special

from analytics.stats.decisions import ALPHA
from analytics.stats.power import POWER, USUAL_TASTE
from analytics.stats.release.sizes import LEAST_GROWTH, QualityTest
from analytics.stats.release.standard import (
    Evidence,
    Standard,
    has_risen,
    lower_bound,
    p_above,
    rising_in,
    totals,
)
from analytics.stats.release.tango import (
    MOST_CRITICAL_MARGIN,
    listings_to_pass,
    passes_flawless,
    size_for_flawless,
    tango_p,
    worst_rise,
)
from core.outcomes import Outcome
from core.wording import counted, listed


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def errors(one: Evidence, noun: str) -> str:
    new, wrong = one.new_critical, one.confirmed_wrong
    flagged = f"It adds critical errors to {counted(new, noun)}, and fixes {one.mended_critical or 'none'}."
    confirmed = f"People confirmed a new wrong number or unit in {counted(wrong, noun)}."
    # The flags are mostly on the same listings, and two counts would read as their sum.
    return joined(flagged if new > wrong else "", confirmed if wrong else "")


def _disagreement(one: Evidence, standard: Standard) -> str:
    """Where annotators' tastes differ unusually, and cause most of the doubt."""
    these, general = one.uncertainty.these.variance, one.uncertainty.general.variance
    if standard.these_annotators or not (these and general and one.sd and one.uncertainty.taste):
        return ""
    # The ratio of the two variances is that of an F test between annotators.
    df = max(1, one.uncertainty.annotators - 1)
    is_past_chance = general / these > max(2, special.chdtri(df, ALPHA) / df)
    is_cause = is_past_chance and one.uncertainty.taste > 2 * USUAL_TASTE * one.sd
    return "Its annotators disagree on the difference, which widens the doubt." if is_cause else ""


def proven(one: Evidence, standard: Standard, level: float) -> str:
    """Why it ships."""
    low = lower_bound(one, standard, level) or 0
    scores = f"At worst it is likely to lose {abs(low):.3g}, within the margin of {standard.margin:g}."
    if low > 0:
        scores = f"It is better, likely by {low:.3g} or more."
    scores = joined(scores, _disagreement(one, standard))
    if one.mended_critical >= one.new_critical > 0:
        more = (
            "more critical errors than"
            if one.mended_critical > one.new_critical
            else "as many critical errors as"
        )
        return f"{scores} It fixes {more} it adds."
    return joined(scores, "Its new critical errors are within what you allow." if one.new_critical else "")


def worse(one: Evidence, standard: Standard, level: float) -> str:
    is_within = p_above(one, -standard.margin, standard) < level
    return f"It is worse, by {-(one.lead or 0):.3g}{', though within the margin' if is_within else ''}."


def risen(one: Evidence, level: float) -> str:
    """Why its errors block it."""
    if has_risen(one.new_critical, one.mended_critical, level):
        return "A proven rise in critical errors blocks, however small."
    return "That is past what you allow."


def _waits_on(others: str) -> str:
    return f"It waits on {others}, since critical errors count over all languages."


@dataclass(frozen=True)
class Rise:
    """In critical errors over all languages, where it is not ruled out."""

    why: str
    waiting: str  # the same, for a language without a new one
    is_too_large: bool  # for any sample to pass
    each: int  # the listings that it takes in each language, or 0 if there is no such size
    advice: str
    after_fixing: str


def rise_in(
    tested: Mapping[str, Evidence], standard: Standard, level: float, named: Callable[[str], str]
) -> Rise:
    found, noun, tolerance = list(tested.values()), standard.noun, standard.tolerance or 0
    listings, new, mended = totals(found)
    is_past = new - mended >= tolerance * listings
    needed = None if is_past else listings_to_pass(new / listings, mended / listings, tolerance, level, POWER)
    is_too_large, over = needed is None and new > mended, ", over all languages" if found[1:] else ""
    seen = f"{new:,} new and {mended:,} fixed in {counted(listings, noun)}{over}."
    why = waiting = f"The sample is too small to rule out a rise in critical errors: {seen}"
    if new > mended:
        others = list(map(named, rising_in(tested)))
        why = f"Critical errors may have risen too much: {seen}"
        waiting = _waits_on(listed(others))
    is_small = not passes_flawless(listings, tolerance, level)
    if is_too_large:
        if not is_small:
            return Rise(why, waiting, True, 0, "", "")
        needed = size_for_flawless(tolerance, level)
    each = ceil(max(needed, LEAST_GROWTH * listings) / len(found)) if needed else 0
    size = f"about {counted(each, noun)}{' in each language' if over else ''}" if each else "far more"
    if is_too_large:
        after_fixing = f"Even without those errors, ruling out a rise takes {size}."
        return Rise(why, waiting, True, each, "", after_fixing)
    changed = sum(one.changed or inf for one in found)
    only = f", and only {changed:,} changed{' in all' if over else ''}" if changed < each * len(found) else ""
    where = " in the programme's settings" if any(one.changed for one in found) else ""
    advice = (
        f"At this rate, ruling out a rise of {100 * tolerance:g} in 100 takes {size}{only}. "
        f"Try again with more, or after allowing more critical errors{where}."
    )
    return Rise(why, waiting, False, each, advice, "")


def unproven(
    one: Evidence, standard: Standard, level: float, rise: Rise | None, *, is_within_margin: bool
) -> str:
    lead = one.lead or 0
    if rise and is_within_margin:
        return joined(rise.why if one.new_critical else rise.waiting, rise.advice)
    if lead <= -standard.margin:
        return f"It seems worse by {-lead:.3g}, past the margin. More judgments would hardly help."
    if rise and rise.is_too_large and not one.new_critical:
        remedy = rise.waiting  # no sample in this language could pass meanwhile
    else:
        remedy = _remedy(one, lead, standard, level, rise.each if rise else 0)
    return joined(f"It may be worse by {standard.margin:g} or more.", _disagreement(one, standard), remedy)


def waiting(
    rest: Sequence[Evidence],
    rising: Mapping[str, Evidence],
    without: Outcome,
    standard: Standard,
    level: float,
) -> str:
    """For a language that only others' critical errors hold back, what each way on would give.

    `rising` has those others by name. `without` is its decision among the `rest`.
    """
    others = listed(list(rising))
    fixed = _once_fixed(rest, list(rising.values()), standard, level)
    alone = _once_alone(rest, without, standard, level)
    return f"{_waits_on(others)} With only those errors fixed, {fixed}. Without {others}, {alone}."


def _once_fixed(
    rest: Sequence[Evidence], rising: Sequence[Evidence], standard: Standard, level: float
) -> str:
    tolerance = standard.tolerance or 0
    listings, new, mended = totals([*rest, *(replace(one, new_critical=0) for one in rising)])
    # A corrected output may equal the baseline's, and then it leaves the listings that changed.
    left = listings - sum(
        max(0, one.listings + one.new_critical - one.changed) for one in rising if one.changed
    )
    if tango_p(left, new, mended, tolerance) < level:
        return "it would pass"
    if tango_p(listings, new, mended, tolerance) < level:
        return "it would pass if the corrected outputs still differ from the baseline's"
    return f"you would still have to {_allow(left, new, mended, level) or 'judge more'}"


def _once_alone(rest: Sequence[Evidence], outcome: Outcome, standard: Standard, level: float) -> str:
    if outcome != "not_shown":
        return "it would pass" if outcome == "ship" else "it would be blocked, as worse"
    listings, new, mended = totals(rest)
    ways = [_allow(listings, new, mended, level)]
    needed = listings_to_pass(new / listings, mended / listings, standard.tolerance or 0, level, POWER)
    if needed and needed > listings:
        changed = sum(one.changed or inf for one in rest)
        only = f" (only {changed:,} changed)" if changed < needed else ""
        ways.append(f"judge about {counted(needed, standard.noun)}{' in all' if rest[1:] else ''}{only}")
    return f"you would have to {', or '.join(filter(None, ways)) or 'judge far more'}"


def _allow(listings: int, new: int, mended: int, level: float) -> str:
    """Empty if no programme may allow so many."""
    least = worst_rise(listings, new, mended, level)
    return f"allow {least:g} in 100" if least <= MOST_CRITICAL_MARGIN else ""


def _remedy(one: Evidence, lead: float, standard: Standard, level: float, least: int) -> str:
    """If the true lead is as it seems. `least` is what critical errors take, so that one size is advised."""
    if (sd := one.sd) is None:
        return f"A fresh sample with more {standard.noun}s could settle it."
    taste = None if standard.these_annotators else one.uncertainty.taste
    team = QualityTest(lead + standard.margin, sd, taste, level, POWER).team(one.uncertainty.annotators)
    if team is None:
        return "It is so near the margin that more judgments would hardly help."
    annotators, listings = team[0], max(team[1], LEAST_GROWTH * one.listings, least)
    if one.changed and listings > one.changed:
        return f"Only {one.changed:,} {standard.noun}s changed, and settling it takes about {listings:,}."
    by = f", by {annotators:,} annotators," if annotators > one.uncertainty.annotators else ""
    return f"A fresh sample of about {listings:,} {standard.noun}s{by} could settle it."
