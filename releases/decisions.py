"""A stored decision as pages, mail and the API tell it, with what leads have ruled since."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import cast

from checking.findings import label_of
from core.outcomes import EXIT_CODES, Outcome, best, overall
from core.wording import counted, listed
from releases.findings import CRITICAL_CHECKS
from releases.models import Comparison, Release
from releases.naming import named_by_language
from releases.results import CRITICAL_ERROR, ComparisonResult, Regression, results_of


@dataclass(frozen=True)
class LanguageVerdict:
    """On one candidate in one language."""

    comparison: Comparison
    result: ComparisonResult

    @property
    def decision(self) -> Outcome:
        return cast(Outcome, self.comparison.overruled) or self.result.decision

    @property
    def share_changed(self) -> float | None:
        one = self.comparison
        return one.changed / one.total if one.total else None


@dataclass(frozen=True)
class CandidateVerdicts:
    name: str
    verdicts: list[LanguageVerdict]
    together: bool

    @property
    def decision(self) -> Outcome:
        return overall([one.decision for one in self.verdicts])

    @property
    def by_the_rule(self) -> Outcome:
        return overall([one.result.decision for one in self.verdicts])

    @property
    def cleared(self) -> list[LanguageVerdict]:
        """The languages in which the rule lets it ship."""
        if self.together and self.by_the_rule != "ship":
            return []
        return [one for one in self.verdicts if one.result.decision == "ship"]

    @property
    def to_ship(self) -> list[LanguageVerdict]:
        waiting = (one for one in self.cleared if not one.comparison.shipped and one.decision == "ship")
        return [one for one in waiting if one.comparison.changed]

    @property
    def only_in(self) -> str:
        """The languages in which it is to ship, unless they are all."""
        is_partial = any(one.decision != "ship" for one in self.verdicts)
        return listed([one.comparison.language for one in self.to_ship]) if is_partial else ""

    @property
    def can_ship_anyway(self) -> bool:
        return any(not one.comparison.shipped and one not in self.cleared for one in self.verdicts)

    @property
    def can_be_held(self) -> bool:
        return bool(self.to_ship) or self.has_shipped

    @property
    def has_shipped(self) -> bool:
        return any(one.comparison.shipped for one in self.verdicts)

    @property
    def is_ruled_on(self) -> bool:
        return any(one.comparison.shipped or one.comparison.overruled for one in self.verdicts)

    @property
    def is_overruled(self) -> bool:
        return any(one.comparison.overruled for one in self.verdicts)

    @property
    def earlier_tries(self) -> list[int]:
        return sorted({number for one in self.verdicts for number in one.comparison.earlier_tries})

    @property
    def tried_in(self) -> str:
        return listed([one.comparison.language for one in self.verdicts if one.comparison.earlier_tries])

    @property
    def rows(self) -> list[tuple[LanguageVerdict, str]]:
        """Each with the first language that has the same reason."""
        first: dict[str, str] = {}
        return [(one, first.setdefault(one.result.why, one.comparison.language)) for one in self.verdicts]

    @property
    def worst_rise(self) -> float | None:
        return self.verdicts[0].result.worst_rise

    @property
    def known_back(self) -> int:
        return sum(one.result.known_back for one in self.verdicts)

    @property
    def lesser_errors(self) -> str:
        """The confirmed ones that do not enter the decision, by kind."""
        kinds = sum((Counter(one.result.errors) for one in self.verdicts), Counter[str]())
        critical = {CRITICAL_ERROR, *map(label_of, CRITICAL_CHECKS)}
        return listed([f"{kind.lower()} ({n:,})" for kind, n in kinds.most_common() if kind not in critical])

    @property
    def doubted(self) -> list[LanguageVerdict]:
        return [one for one in self.verdicts if one.result.flagged_annotators]

    @property
    def to_fix(self) -> list[LanguageVerdict]:
        """The languages whose errors keep it from shipping."""
        return [one for one in self.verdicts if one.result.must_fix and one.decision != "ship"]

    @property
    def errors(self) -> str:
        """Those, by kind."""
        kinds: dict[str, dict[str, int]] = {}
        for one in self.to_fix:
            kind, count = _errors(one.result)
            kinds.setdefault(kind, {})[one.comparison.language] = count
        return ", and ".join(
            f"{counted(sum(own.values()), self.noun)} with {kind} in {listed(list(own))}"
            for kind, own in kinds.items()
        )

    @property
    def advice(self) -> str:
        """What `sentence` leaves unsaid where there are errors to fix."""
        if not self.to_fix:
            return ""
        said = [] if self._is_only_unproven else [f"First fix {self.errors}."]
        margin = self.verdicts[0].comparison.release.margin
        held = {one.comparison.language: one.result for one in self.verdicts if one.decision != "ship"}
        past = [language for language, one in held.items() if (one.difference or 0) <= -margin]
        if past:
            said.append(f"Its scores in {listed(past)} seem worse by more than the margin too.")
        if missed := [name for name, one in held.items() if (one.low or 0) <= -margin and name not in past]:
            said.append(f"Its scores in {listed(missed)} are not proven to be within the margin either.")
        return " ".join(said)

    @property
    def noun(self) -> str:
        return self.verdicts[0].comparison.listing_set.whole_word

    @property
    def _clauses(self) -> list[str]:
        told = [one for one in self.verdicts if one.comparison.changed or one.decision != "ship"]
        groups = [[one for one in told if one.comparison.shipped]] + [
            [one for one in told if one.decision == outcome and not one.comparison.shipped]
            for outcome in ([self.decision] if self.together else EXIT_CODES)
        ]
        return [_clause(own, everywhere=len(own) == len(self.verdicts) > 2) for own in groups if own]

    @property
    def _is_only_unproven(self) -> bool:
        return self.decision == "not_shown" and len(self._clauses) == 1

    @property
    def sentence(self) -> str:
        state = ", and ".join(self._clauses)
        if self._is_only_unproven:
            state = "does not ship: " + (f"first fix {self.errors}" if self.to_fix else f"it {state}")
        return f"{self.name} {state}."


def _errors(result: ComparisonResult) -> tuple[str, int]:
    if result.confirmed_wrong >= result.new_critical:
        return "a confirmed wrong number or unit", result.confirmed_wrong
    return "a new critical error", result.new_critical


def _clause(verdicts: list[LanguageVerdict], *, everywhere: bool) -> str:
    outcome, comparisons = verdicts[0].decision, [one.comparison for one in verdicts]
    languages = listed([one.language for one in comparisons])
    if outcome == "not_shown":
        return f"is not proven safe in {'any language' if everywhere else languages}"
    if outcome == "ship":
        state = "was made the baseline" if all(one.shipped for one in comparisons) else "can ship"
    else:
        state = "is held back" if all(one.overruled for one in comparisons) else "is blocked"
    ruled = ", as a lead has ruled" if any(one.overruled for one in comparisons) else ""
    return f"{state} in {'every language' if everywhere else languages}{ruled}"


@dataclass(frozen=True)
class Decision:
    release: Release
    candidates: list[CandidateVerdicts]

    @property
    def outcome(self) -> Outcome:
        return best([one.decision for one in self.candidates])

    @cached_property
    def reach(self) -> float:
        """The furthest that a difference or its bound lies from 0."""
        ends = (end for one in self.verdicts for end in (one.result.difference, one.result.low))
        return max(map(abs, filter(None, ends)), default=0)

    @property
    def has_wrong_numbers(self) -> bool:
        return any(each.result.confirmed_wrong for one in self.candidates for each in one.verdicts)

    @property
    def headline(self) -> str:
        return " ".join(one.sentence for one in self.candidates)

    @property
    def verdicts(self) -> list[LanguageVerdict]:
        return [verdict for one in self.candidates for verdict in one.verdicts]

    @property
    def has_shipped(self) -> bool:
        return any(one.has_shipped for one in self.candidates)

    @property
    def baselines(self) -> str:
        return named_by_language({one.comparison.tag: one.comparison.baseline_name for one in self.verdicts})

    @property
    def regressions(self) -> list[tuple[Comparison, Regression]]:
        """Critical errors first, with each candidate and language in turn, and then by loss."""
        own = ([(one.comparison, each) for each in one.result.regressions] for one in self.verdicts)
        found = [pair for pair in chain.from_iterable(zip_longest(*own)) if pair]
        blocked = {one.comparison for one in self.verdicts if one.result.decision == "blocked"}
        return sorted(
            found,
            key=lambda pair: (0, pair[0] not in blocked) if pair[1].notes else (1, -(pair[1].loss or 0)),
        )


def decision_of(release: Release) -> Decision:
    by_name: dict[str, list[LanguageVerdict]] = {}
    for comparison, result in results_of(release):
        by_name.setdefault(comparison.name, []).append(LanguageVerdict(comparison, result))
    return Decision(
        release, [CandidateVerdicts(name, own, release.together) for name, own in by_name.items()]
    )
