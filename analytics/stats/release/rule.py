"""The release decision. A candidate ships only if it is shown not to be worse by more than a margin."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from analytics.stats.decisions import ALPHA, holm
from analytics.stats.release import reasons
from analytics.stats.release.reasons import joined
from analytics.stats.release.standard import (
    Evidence,
    Standard,
    errors_rose,
    lower_bound,
    may_have_too_many_wrong,
    p_above,
    scores_worse,
    totals,
)
from analytics.stats.release.tango import tango_p, worst_rise
from core.outcomes import Outcome, overall
from core.wording import counted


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
    worst_rise: float | None  # the least tolerance under which they would pass, per 100 listings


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
    critical_p = None if standard.tolerance is None else tango_p(*totals(found), standard.tolerance)
    ps = [p_above(one, -standard.margin, standard) for one in found]
    # If every language must pass, no correction is needed: it is an intersection-union test.
    corrected: Sequence[float | None] = ps if standard.together else holm(ps)
    languages = dict.fromkeys(evidence, UNCHANGED)
    is_ruled_out = critical_p is None or critical_p < level
    rise = None if is_ruled_out else reasons.rise_in(tested, standard, level, named)
    for (tag, one), p, strict in zip(tested.items(), ps, corrected, strict=True):
        # At this level, the bound lies above minus the margin exactly when the corrected test passes.
        own_level = level * p / strict if p and strict else level
        outcome: Outcome = "not_shown"
        must_fix = errors_rose(one, standard, ALPHA / len(found))
        # Whoever fixes the errors should know what else stands in the way.
        misses = f"Its scores too may be worse by {standard.margin:g} or more."
        misses = misses if one.lead is not None and p >= own_level else ""
        if scores_worse(one, standard, ALPHA / len(found)):
            outcome, why = "blocked", reasons.worse(one, standard, ALPHA / len(found))
        elif must_fix:
            outcome, why = "blocked", joined(reasons.risen(one, ALPHA / len(found)), misses)
        elif not (why := _obstacle(one, standard)) and p < own_level and not rise:
            outcome, why = "ship", reasons.proven(one, standard, own_level)
        else:
            is_to_blame = bool(rise and rise.is_too_large and one.new_critical > one.mended_critical)
            must_fix = is_to_blame or errors_rose(one, standard, ALPHA)
            if must_fix:  # they drag its scores down too, so a size for those would mislead
                why = joined("Fix those first.", misses, why, rise.after_fixing if rise else "")
            elif not why:
                why = reasons.unproven(one, standard, own_level, rise, is_within_margin=p < own_level)
                if rise and p < own_level and found[1:]:
                    why = _held_back(tag, tested, why, standard, level, named)
        if outcome != "ship":
            why = joined(reasons.errors(one, standard.noun), why)
        counts = one.listings, one.new_critical, one.mended_critical, must_fix
        low = lower_bound(one, standard, own_level)
        languages[tag] = LanguageDecision(outcome, why, one.lead, low, *counts)
    worst = None
    if standard.tolerance and any(one.listings for one in found):
        worst = worst_rise(*totals(found), level)
        if is_ruled_out:  # it is rounded up, maybe past the limit that it met
            worst = min(worst, round(100 * standard.tolerance, 9))
    decision = overall([one.decision for one in languages.values()])
    return CandidateDecision(decision, languages, critical_p, worst)


def _held_back(
    tag: str,
    tested: Mapping[str, Evidence],
    why: str,
    standard: Standard,
    level: float,
    named: Callable[[str], str],
) -> str:
    """The reason for a language that fails only the test of all languages' critical errors."""
    excess = {other: own.new_critical - own.mended_critical for other, own in tested.items()}
    # It waits only on those that are more to blame than itself.
    rest = {other: own for other, own in tested.items() if excess[other] <= max(0, excess[tag])}
    if not (rising := {named(other): own for other, own in tested.items() if other not in rest}):
        alone = _candidate({tag: tested[tag]}, standard, level, named).decision
        return joined(why, "By itself it would pass." if alone == "ship" else "")
    without = _candidate(rest, standard, level, named).languages[tag].decision
    return reasons.waiting(list(rest.values()), rising, without, standard, level)


def _obstacle(one: Evidence, standard: Standard) -> str:
    """What keeps it from shipping, however good its scores."""
    if one.lead is None:
        return "It was not judged beside the baseline. Judging it could settle it."
    if not one.is_complete:
        return "The judging was not completed as planned. A completed second try could settle it."
    if may_have_too_many_wrong(one, standard):
        wrong = one.confirmed_wrong + one.likely_wrong
        return (
            f"About {counted(wrong, standard.noun)} may have a new wrong number or unit, and not all were "
            "confirmed. Fix those, or try again to have more confirmed."
        )
    if one.uncertainty.one_annotator and not standard.these_annotators:
        return "One annotator cannot speak for others. A second one could settle it."
    return ""
