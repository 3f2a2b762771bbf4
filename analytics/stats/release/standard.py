"""What a candidate must meet, what is known of it, and the tests of one language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

from scipy import special

from analytics.stats.decisions import ALPHA
from analytics.stats.variance import Significance, Uncertainty
from core.outcomes import USUAL_TOLERANCE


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


def totals(found: Sequence[Evidence]) -> tuple[int, int, int]:
    new, mended = sum(one.new_critical for one in found), sum(one.mended_critical for one in found)
    return sum(one.listings for one in found), new, mended


def rising_in(tested: Mapping[str, Evidence]) -> list[str]:
    return [tag for tag, one in tested.items() if one.new_critical > one.mended_critical]


def _t_test(one: Evidence, standard: Standard) -> Significance | None:
    test = one.uncertainty.these if standard.these_annotators else one.uncertainty.general
    return test if test.variance and test.df else None


def p_above(one: Evidence, bound: float, standard: Standard) -> float:
    """One-sided, against a true lead of `bound` or less."""
    if one.lead is None:
        return 1.0
    if test := _t_test(one, standard):
        return test.p_above(one.lead - bound)
    # Every listing gave the same lead. Unjudged ones could still lose the whole scale, if they are rare.
    if not one.span or one.lead <= bound:
        return 1.0
    return (1 - min(1, (one.lead - bound) / (one.lead + one.span))) ** one.listings


def lower_bound(one: Evidence, standard: Standard, level: float) -> float | None:
    if one.lead is None:
        return None
    if test := _t_test(one, standard):
        return one.lead - test.reach_below(level)
    return one.span and one.lead - (one.lead + one.span) * (1 - level ** (1 / max(1, one.listings)))


def scores_worse(one: Evidence, standard: Standard, level: float) -> bool:
    if one.lead is None or one.lead >= 0:
        return False
    return (1 - p_above(one, 0, standard) if _t_test(one, standard) else 0.5**one.listings) < level


def has_risen(new: int, mended: int, level: float) -> bool:
    """An exact sign test."""
    return bool(new and special.bdtr(mended, new + mended, 0.5) < level)


def share_between(confirmed: int, rejected: int) -> tuple[float, float]:
    """Clopper and Pearson's one-sided bounds on the share of findings that are real errors."""
    least = special.betaincinv(confirmed, rejected + 1, ALPHA) if confirmed else 0
    return float(least), float(1 - special.betaincinv(rejected, confirmed + 1, ALPHA) if rejected else 1)


def _are_too_many(wrong: int, before: int, one: Evidence, standard: Standard, level: float) -> bool:
    """Listings with a wrong number or unit only in the candidate, against those with one only `before`."""
    is_past = one.changed and standard.tolerance and wrong - before >= standard.tolerance * one.changed
    return bool(is_past) and has_risen(wrong, before, level)


def errors_rose(one: Evidence, standard: Standard, level: float) -> bool:
    # The checks read every changed listing, so the confirmed count is a lower bound and not an estimate.
    wrong = _are_too_many(one.confirmed_wrong, one.most_wrong_before, one, standard, level)
    return wrong or has_risen(one.new_critical, one.mended_critical, level)


def may_have_too_many_wrong(one: Evidence, standard: Standard) -> bool:
    """With the findings that nobody answered counted against the candidate."""
    is_in_doubt = bool(one.likely_wrong) or one.least_wrong_before < one.most_wrong_before
    wrong = one.confirmed_wrong + one.likely_wrong
    return is_in_doubt and _are_too_many(wrong, one.least_wrong_before, one, standard, ALPHA)
