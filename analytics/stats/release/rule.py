"""The release decision. A candidate ships only if it is shown not to be worse by more than a margin."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, inf, sqrt

from scipy import special

from analytics.stats.decisions import ALPHA, holm
from analytics.stats.power import POWER
from analytics.stats.release.sizes import LEAST_GROWTH, QualityTest
from analytics.stats.release.tango import (
    least_passing,
    listings_to_pass,
    passes_flawless,
    size_for_flawless,
    tango_p,
)
from analytics.stats.variance import Significance, Uncertainty
from core.outcomes import USUAL_TOLERANCE, Outcome, overall
from core.wording import counted, listed


@dataclass(frozen=True)
class Standard:
    """What a candidate must meet. Both margins are for the listings whose output changed."""

    margin: float  # in points of the scale
    # The tolerated rise in the share with a critical error. None if nobody was asked about those.
    tolerance: float | None = USUAL_TOLERANCE
    together: bool = True  # all languages ship, or none
    these_annotators: bool = False
    noun: str = "listing"  # what the reasons call one


@dataclass(frozen=True)
class Evidence:
    """A candidate beside the baseline, in one language."""

    lead: float | None  # above 0 if the candidate is better, whichever end of the scale that is
    uncertainty: Uncertainty
    listings: int  # judged for both. A product or document is one
    new_critical: int = 0  # listings on which only the candidate has a critical error
    mended_critical: int = 0  # and only the baseline
    span: float | None = None  # of the scale
    # Only a release on the site knows the rest.
    changed: int | None = None  # the listings that the sample was drawn from
    is_complete: bool = True  # the sample was judged as planned. If not, it can block but not ship
    confirmed_wrong: int = 0  # changed listings with a new wrong number or unit that people confirmed
    likely_wrong: int = 0  # more, among the findings that nobody answered
    # Bounds on the listings with a wrong number or unit in the baseline alone. They differ where people
    # answered only some of its findings.
    least_wrong_before: int = 0
    most_wrong_before: int = 0

    @property
    def sd(self) -> float | None:
        """Of the difference on one listing."""
        variance = self.uncertainty.these.variance
        return sqrt(variance * self.listings) if variance else None


@dataclass(frozen=True)
class LanguageDecision:
    decision: Outcome
    why: str
    difference: float | None  # the candidate's lead
    low: float | None  # the least that the lead can be, corrected for candidates and separate languages
    listings: int
    new_critical: int
    mended_critical: int
    must_fix: bool = False  # its errors are the reason, so judging the same outputs again is no cure


@dataclass(frozen=True)
class CandidateDecision:
    decision: Outcome
    languages: dict[str, LanguageDecision]
    critical_p: float | None  # that critical errors have risen by the tolerance, over all languages


UNCHANGED = LanguageDecision("ship", "Nothing changed.", None, None, 0, 0, 0)


def decide(
    evidence: Mapping[str, Mapping[str, Evidence]], standard: Standard, named: Callable[[str], str] = str
) -> dict[str, CandidateDecision]:
    """`evidence` is by candidate and language. The candidates share the risk that a bad one ships.

    `named` gives what the reasons call a language.
    """
    return {name: _candidate(own, standard, ALPHA / len(evidence), named) for name, own in evidence.items()}


def _candidate(
    evidence: Mapping[str, Evidence], standard: Standard, level: float, named: Callable[[str], str]
) -> CandidateDecision:
    tested = {tag: one for tag, one in evidence.items() if one.changed != 0}
    found = list(tested.values())
    critical_p = None if standard.tolerance is None else tango_p(*_totals(found), standard.tolerance)
    ps = [_p_above(one, -standard.margin, standard) for one in found]
    # If every language must pass, no correction is needed: it is an intersection-union test.
    corrected: Sequence[float | None] = ps if standard.together else holm(ps)
    languages = dict.fromkeys(evidence, UNCHANGED)
    is_ruled_out = critical_p is None or critical_p < level
    rise = None if is_ruled_out else _rise(tested, standard, level, named)
    for (tag, one), p, strict in zip(tested.items(), ps, corrected, strict=True):
        # At this level, the bound lies above minus the margin exactly when the corrected test passes.
        own_level = level * p / strict if p and strict else level
        outcome: Outcome = "not_shown"
        must_fix = _errors_rose(one, standard, ALPHA / len(found))
        # Whoever fixes the errors should know what else stands in the way.
        misses = f"Its scores too may be worse by {standard.margin:g} or more."
        misses = misses if one.lead is not None and p >= own_level else ""
        if (why := _shown_worse(one, standard, ALPHA / len(found))) or must_fix:
            outcome, why = "blocked", why or misses
        elif not (why := _obstacle(one, standard)) and p < own_level and not rise:
            outcome, why = "ship", _proven(one, standard, own_level)
        else:
            is_to_blame = bool(rise and rise.is_too_large and one.new_critical > one.mended_critical)
            must_fix = is_to_blame or _errors_rose(one, standard, ALPHA)
            if must_fix:  # they drag its scores down too, so a size for those would mislead
                why = _joined("Fix those first.", misses, why, rise.after_fixing if rise else "")
            elif not why:
                why = _unproven(one, standard, own_level, rise, is_within_margin=p < own_level)
                if rise and p < own_level and found[1:]:
                    why = _by_itself(tag, tested, why, standard, level, named)
        if outcome != "ship":
            why = _joined(_errors(one, standard.noun), why)
        counts = one.listings, one.new_critical, one.mended_critical, must_fix
        languages[tag] = LanguageDecision(outcome, why, one.lead, _low(one, standard, own_level), *counts)
    return CandidateDecision(overall([one.decision for one in languages.values()]), languages, critical_p)


def _totals(found: Sequence[Evidence]) -> tuple[int, int, int]:
    new, mended = sum(one.new_critical for one in found), sum(one.mended_critical for one in found)
    return sum(one.listings for one in found), new, mended


def _rising(tested: Mapping[str, Evidence]) -> list[str]:
    return [tag for tag, one in tested.items() if one.new_critical > one.mended_critical]


def _t_test(one: Evidence, standard: Standard) -> Significance | None:
    test = one.uncertainty.these if standard.these_annotators else one.uncertainty.general
    return test if test.variance and test.df else None


def _p_above(one: Evidence, bound: float, standard: Standard) -> float:
    """One-sided, against a true lead of `bound` or less."""
    if one.lead is None:
        return 1.0
    if test := _t_test(one, standard):
        return test.p_above(one.lead - bound)
    # Every listing gave the same lead. Unjudged ones could still lose the whole scale, if they are rare.
    if not one.span or one.lead <= bound:
        return 1.0
    return (1 - min(1, (one.lead - bound) / (one.lead + one.span))) ** one.listings


def _low(one: Evidence, standard: Standard, level: float) -> float | None:
    if one.lead is None:
        return None
    if test := _t_test(one, standard):
        return one.lead - test.reach_below(level)
    return one.span and one.lead - (one.lead + one.span) * (1 - level ** (1 / max(1, one.listings)))


def _has_risen(new: int, mended: int, level: float) -> bool:
    """An exact sign test."""
    return bool(new and special.bdtr(mended, new + mended, 0.5) < level)


def share_between(confirmed: int, rejected: int) -> tuple[float, float]:
    """Clopper and Pearson's one-sided bounds on the share of findings that are real errors."""
    least = special.betaincinv(confirmed, rejected + 1, ALPHA) if confirmed else 0
    return float(least), float(1 - special.betaincinv(rejected, confirmed + 1, ALPHA) if rejected else 1)


def _are_too_many(wrong: int, before: int, one: Evidence, standard: Standard, level: float) -> bool:
    """Listings with a wrong number or unit only in the candidate, against those with one only `before`."""
    is_past = one.changed and standard.tolerance and wrong - before >= standard.tolerance * one.changed
    return bool(is_past) and _has_risen(wrong, before, level)


def _errors_rose(one: Evidence, standard: Standard, level: float) -> bool:
    # The checks read every changed listing, so the confirmed count is a lower bound and not an estimate.
    wrong = _are_too_many(one.confirmed_wrong, one.most_wrong_before, one, standard, level)
    return wrong or _has_risen(one.new_critical, one.mended_critical, level)


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _errors(one: Evidence, noun: str) -> str:
    new, wrong = one.new_critical, one.confirmed_wrong
    flagged = f"It adds critical errors to {counted(new, noun)}, and fixes {one.mended_critical or 'none'}."
    confirmed = f"People confirmed a new wrong number or unit in {counted(wrong, noun)}."
    # The flags are mostly on the same listings, and two counts would read as their sum.
    return _joined(flagged if new > wrong else "", confirmed if wrong else "")


def _proven(one: Evidence, standard: Standard, level: float) -> str:
    """Why it ships."""
    low = _low(one, standard, level) or 0
    scores = f"At worst it is likely to lose {abs(low):.3g}, within the margin of {standard.margin:g}."
    if low > 0:
        scores = f"It is better, likely by {low:.3g} or more."
    if one.mended_critical >= one.new_critical > 0:
        more = (
            "more critical errors than"
            if one.mended_critical > one.new_critical
            else "as many critical errors as"
        )
        return f"{scores} It fixes {more} it adds."
    return _joined(scores, "Its new critical errors are within what you allow." if one.new_critical else "")


def _shown_worse(one: Evidence, standard: Standard, level: float) -> str:
    if one.lead is not None and one.lead < 0:
        has_spread = _t_test(one, standard)
        if (1 - _p_above(one, 0, standard) if has_spread else 0.5**one.listings) < level:
            is_within = _p_above(one, -standard.margin, standard) < level
            return f"It is worse, by {-one.lead:.3g}{', though within the margin' if is_within else ''}."
    return ""


def _obstacle(one: Evidence, standard: Standard) -> str:
    """What keeps it from shipping, however good its scores."""
    if one.lead is None:
        return "It was not judged beside the baseline. Judging it could settle it."
    if not one.is_complete:
        return "The judging was not completed as planned. A completed second try could settle it."
    wrong = one.confirmed_wrong + one.likely_wrong
    is_in_doubt = one.likely_wrong or one.least_wrong_before < one.most_wrong_before
    if is_in_doubt and _are_too_many(wrong, one.least_wrong_before, one, standard, ALPHA):
        return (
            f"About {counted(wrong, standard.noun)} may have a new wrong number or unit, and not all were "
            "confirmed. Fix those, or try again to have more confirmed."
        )
    if one.uncertainty.one_annotator and not standard.these_annotators:
        return "One annotator cannot speak for others. A second one could settle it."
    return ""


@dataclass(frozen=True)
class _Rise:
    """In critical errors over all languages, where it is not ruled out."""

    why: str
    waiting: str  # the same, for a language without a new one
    is_too_large: bool  # for any sample to pass
    each: int  # the listings that it takes in each language, or 0 if there is no such size
    advice: str
    after_fixing: str


def _rise(
    tested: Mapping[str, Evidence], standard: Standard, level: float, named: Callable[[str], str]
) -> _Rise:
    found, noun, tolerance = list(tested.values()), standard.noun, standard.tolerance or 0
    listings, new, mended = _totals(found)
    is_past = new - mended >= tolerance * listings
    needed = None if is_past else listings_to_pass(new / listings, mended / listings, tolerance, level, POWER)
    is_too_large, over = needed is None and new > mended, ", over all languages" if found[1:] else ""
    seen = f"{new:,} new and {mended:,} fixed in {counted(listings, noun)}{over}."
    why = waiting = f"The sample is too small to rule out a rise in critical errors: {seen}"
    if new > mended:
        others = list(map(named, _rising(tested)))
        why = f"Critical errors may have risen too much: {seen}"
        waiting = f"It waits on {listed(others)}, since critical errors count over all languages."
    is_small = not passes_flawless(listings, tolerance, level)
    if is_too_large:
        if not is_small:
            return _Rise(why, waiting, True, 0, "", "")
        needed = size_for_flawless(tolerance, level)
    each = ceil(max(needed, LEAST_GROWTH * listings) / len(found)) if needed else 0
    size = f"about {counted(each, noun)}{' in each language' if over else ''}" if each else "far more"
    if is_too_large:
        after_fixing = f"Even without those errors, ruling out a rise takes {size}."
        return _Rise(why, waiting, True, each, "", after_fixing)
    changed = sum(one.changed or inf for one in found)
    only = f", and only {changed:,} changed{' in all' if over else ''}" if changed < each * len(found) else ""
    where = " in the programme's settings" if any(one.changed for one in found) else ""
    least = least_passing(listings, new, mended, level)
    hint = f": this sample would have passed at {least:g} in 100" if least else ""
    advice = (
        f"At this rate, ruling out a rise of {100 * tolerance:g} in 100 takes {size}{only}. "
        f"Try again with more, or after allowing more critical errors{where}{hint}."
    )
    return _Rise(why, waiting, False, each, advice, "")


def _unproven(
    one: Evidence, standard: Standard, level: float, rise: _Rise | None, *, is_within_margin: bool
) -> str:
    lead = one.lead or 0
    if rise and is_within_margin:
        return _joined(rise.why if one.new_critical else rise.waiting, rise.advice)
    if lead <= -standard.margin:
        return f"It seems worse by {-lead:.3g}, past the margin. More judgments would hardly help."
    if rise and rise.is_too_large and not one.new_critical:
        remedy = rise.waiting  # no sample in this language could pass meanwhile
    else:
        remedy = _remedy(one, lead, standard, level, rise.each if rise else 0)
    return f"It may be worse by {standard.margin:g} or more. {remedy}"


def _by_itself(
    tag: str,
    tested: Mapping[str, Evidence],
    why: str,
    standard: Standard,
    level: float,
    named: Callable[[str], str],
) -> str:
    """For a language that only the critical errors of all languages hold back."""
    one, rising = tested[tag], [other for other in _rising(tested) if other != tag]
    alone, others = _candidate({tag: one}, standard, level, named).decision, listed(list(map(named, rising)))
    if not rising:
        return _joined(why, "By itself it would pass." if alone == "ship" else "")
    if alone == "ship":
        how = ", which you can untick in the programme's settings" if one.changed else ""
        return (
            f"By itself it would pass. It waits on {others}, since critical errors count over all languages. "
            f"Fix those, or go on without {others}{how}. Either takes a new release, with new judgments."
        )
    if alone == "blocked":
        return _joined(why, "By itself it would be blocked, as worse.")
    fixed = [replace(own, new_critical=0) if other in rising else own for other, own in tested.items()]
    is_cure = tango_p(*_totals(fixed), standard.tolerance or 0) < level
    then = "pass" if is_cure else "still need more"
    return f"{why} Its own sample is too small. With {others} fixed, it would {then}."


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
