"""A programme over time. Scores drift, so only differences within one release are shown."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from releases.decisions import Decision, LanguageVerdict, decision_of
from releases.models import Programme, Release
from web.languages import language_name

RELEASES_SHOWN = 6


@dataclass(frozen=True)
class RecurringError:
    tag: str
    kind: str
    releases: int
    count: int

    @property
    def language(self) -> str:
        return language_name(self.tag)


@dataclass(frozen=True)
class History:
    decisions: list[Decision]  # the oldest first
    # By language, each release's verdicts.
    trend: dict[str, list[list[LanguageVerdict]]]
    recurring: list[RecurringError]


def history_of(programme: Programme) -> History:
    decided = programme.releases.filter(state=Release.State.DECIDED)[:RELEASES_SHOWN]
    decisions = [decision_of(one) for one in reversed(decided)]
    trend = {
        language.tag: [
            [one for one in each.verdicts if one.comparison.tag == language.tag] for each in decisions
        ]
        for language in programme.languages.all()
    }
    counts: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for decision in decisions:
        for one in decision.verdicts:
            for kind, count in one.result.errors.items():
                counts[one.comparison.tag, kind][decision.release.number] += count
    recurring = [RecurringError(*key, len(own), own.total()) for key, own in counts.items() if len(own) > 1]
    return History(decisions, trend, sorted(recurring, key=lambda one: (-one.releases, -one.count)))
