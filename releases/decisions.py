"""A stored decision as pages, mail and the API tell it, with what leads have ruled since."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import cast

from core.outcomes import EXIT_CODES, Outcome, best, overall
from core.wording import counted, listed
from releases.models import Comparison, Release
from releases.results import ComparisonResult, Regression, results_of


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
    def can_ship_anyway(self) -> bool:
        return any(not one.comparison.shipped and one not in self.cleared for one in self.verdicts)

    @property
    def can_be_held(self) -> bool:
        return bool(self.to_ship) or any(one.comparison.shipped for one in self.verdicts)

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
    def known_back(self) -> int:
        return sum(one.result.known_back for one in self.verdicts)

    @property
    def to_fix(self) -> list[LanguageVerdict]:
        """The languages whose errors keep it from shipping."""
        return [one for one in self.verdicts if one.result.must_fix and one.decision != "ship"]

    @property
    def errors(self) -> str:
        """Those, by language."""
        languages: dict[str, list[str]] = {}
        for one in self.to_fix:
            languages.setdefault(_errors(one.result, self.noun), []).append(one.comparison.language)
        return "; ".join(
            f"{errors} in {'each of ' if own[1:] else ''}{listed(own)}" for errors, own in languages.items()
        )

    @property
    def noun(self) -> str:
        return self.verdicts[0].comparison.listing_set.whole_word

    @property
    def sentence(self) -> str:
        told = [one for one in self.verdicts if one.comparison.changed or one.decision != "ship"]
        groups = [[one for one in told if one.comparison.shipped]] + [
            [one for one in told if one.decision == outcome and not one.comparison.shipped]
            for outcome in ([self.decision] if self.together else EXIT_CODES)
        ]
        clauses = [_clause(own, everywhere=len(own) == len(self.verdicts) > 2) for own in groups if own]
        return f"{self.name} {', and '.join(clauses)}."


def _errors(result: ComparisonResult, noun: str) -> str:
    if result.confirmed_wrong >= result.new_critical:
        return f"{counted(result.confirmed_wrong, noun)} with a wrong number or unit"
    return f"{counted(result.new_critical, noun)} with a new critical error"


def _clause(verdicts: list[LanguageVerdict], *, everywhere: bool) -> str:
    outcome, comparisons = verdicts[0].decision, [one.comparison for one in verdicts]
    languages = listed([one.language for one in comparisons])
    if outcome == "not_shown":
        return f"is not proven safe in {'any language' if everywhere else languages}"
    if outcome == "ship":
        state = "has shipped" if all(one.shipped for one in comparisons) else "can ship"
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

    @property
    def headline(self) -> str:
        return " ".join(one.sentence for one in self.candidates)

    @property
    def verdicts(self) -> list[LanguageVerdict]:
        return [verdict for one in self.candidates for verdict in one.verdicts]

    @property
    def has_shipped(self) -> bool:
        return any(one.comparison.shipped for one in self.verdicts)

    @property
    def baselines(self) -> str:
        return listed(list(dict.fromkeys(one.comparison.baseline_name for one in self.verdicts)))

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
