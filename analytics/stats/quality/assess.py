"""Each annotator's figures and flags. A flag asks the lead to look; it excludes nobody."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log
from typing import Literal

import numpy as np
import pandas as pd

from analytics.stats.effects import Floats
from analytics.stats.quality import checks, habits
from analytics.stats.quality.checks import BAD, GOOD, AttentionCheck, Degraded, KnownAnswer, Repeat
from analytics.stats.quality.habits import SCREEN, PositionBias, Speed, StraightLining
from analytics.stats.quality.peers import Overlap, PeerAgreement, typical_correlation
from analytics.stats.rows import code, name_of
from core.criteria import Criterion

# The odds for guessing above which someone is flagged. In simulations that hits under 1% of careful people.
ODDS = 7
FEW_CHECKS = 10
KINDS = (KnownAnswer, Degraded, Repeat)
METHOD = (
    "Speed, uniform answers and a preference for one position are each compared with the other annotators or "
    "with chance. Under a second for a screen is always too fast. "
    "Attention checks and agreement are weighed together, and flagged when guessing explains "
    f"them at least {ODDS} times better than working like the unflagged annotators."
)


@dataclass(frozen=True)
class Flag:
    kind: Literal["too_fast", "straight_lining", "position_bias", "unreliable"]
    reason: str


@dataclass(frozen=True)
class PassCount:
    passed: int
    total: int


@dataclass(frozen=True)
class Consistency:
    consistent: int  # repeats within a third of the scale, or with at most a third of the pairs reversed
    repeats: int
    mean_change: float | None  # from 0 for the same answers to 1 for the opposite
    reason: str | None


@dataclass(frozen=True)
class AnnotatorQuality:
    annotator: str
    screens: int
    known_answers: PassCount
    degraded: PassCount
    consistency: Consistency
    speed: Speed
    straight_lining: StraightLining
    position_bias: PositionBias
    agreement: PeerAgreement
    flags: tuple[Flag, ...]


@dataclass(frozen=True)
class QualityReport:
    annotators: tuple[AnnotatorQuality, ...]
    typical_agreement: float | None  # the median over unflagged annotators; null with fewer than three
    notes: tuple[str, ...]
    method: str = METHOD
    version: int = 1


def assess_annotators(
    observations: pd.DataFrame, criteria: Sequence[Criterion], hidden: Sequence[AttentionCheck] = ()
) -> QualityReport:
    """Assess everyone who has an observation or an attention check.

    `observations` are as for `analyze`, in the order answered. They may have the columns `seconds`
    (on the whole screen) and `position` (of the candidate on its screen), with gaps where these are unknown.
    """
    by_name = {criterion.name: criterion for criterion in criteria}
    if not criteria:
        return QualityReport((), None, ())
    answers = _answers(observations, by_name)
    hidden = [replace(check, annotator=name_of(check.annotator)) for check in hidden]
    screens = answers.drop_duplicates(SCREEN).groupby("annotator").size().to_dict()
    names = sorted({*screens, *(check.annotator for check in hidden)})
    results = _Results(names, hidden, by_name, answers)
    speeds, biases = habits.speeds(answers), habits.position_biases(answers)
    lines = habits.straight_lining(answers, by_name)
    people = {}
    for name in names:
        speed, line = speeds.get(name, Speed()), lines.get(name, StraightLining())
        bias = biases.get(name, PositionBias())
        flags = (
            Flag("too_fast", speed.complaint() or ""),
            Flag("straight_lining", line.complaint() or ""),
            Flag("position_bias", bias.complaint() or ""),
        )
        people[name] = AnnotatorQuality(
            annotator=name,
            screens=screens.get(name, 0),
            known_answers=results.tally(KnownAnswer, name),
            degraded=results.tally(Degraded, name),
            consistency=results.consistency(name),
            speed=speed,
            straight_lining=line,
            position_bias=bias,
            agreement=PeerAgreement(),
            flags=tuple(flag for flag in flags if flag.reason),
        )
    return _with_reliability(people, results, Overlap(answers, by_name))


def _answers(observations: pd.DataFrame, criteria: Mapping[str, Criterion]) -> pd.DataFrame:
    """One row per answer, in order. A candidate is named by its first system; higher `merit` is better."""
    extra = observations.reindex(columns=["screen", "seconds"])
    screen = pd.factorize(extra["screen"])[0]
    seconds = extra["seconds"].astype("Float64").to_numpy(float, na_value=np.nan)
    frames = []
    for criterion in criteria.values():
        rows = code(observations, criterion).counted.texts
        # Without screens on record, each score is taken to have had its own.
        assumed = -1 - (rows.system if criterion.kind == "score" else 0)
        columns = {
            "annotator": np.array(rows.annotators, object)[rows.annotator],
            "listing": np.array(rows.listings, object)[rows.listing],
            "screen": np.where(screen[rows.source] < 0, assumed, screen[rows.source]),
            "criterion": criterion.name,
            "system": np.array(rows.systems or [""], object)[rows.system],
            "value": rows.value,
            "merit": rows.sign * rows.value,
            "seconds": seconds[rows.source],
            "position": rows.position,
        }
        frames.append(pd.DataFrame(columns, index=rows.source))
    return pd.concat(frames).sort_index()


class _Results:
    """Everyone's counts of good, middling and bad outcomes, by kind of check."""

    def __init__(
        self,
        names: list[str],
        hidden: Sequence[AttentionCheck],
        criteria: Mapping[str, Criterion],
        answers: pd.DataFrame,
    ) -> None:
        self.counts: dict[type[AttentionCheck], dict[str, Floats]] = {
            kind: {name: np.zeros(3) for name in names} for kind in KINDS
        }
        self.changes: dict[str, list[float]] = defaultdict(list)
        spans = {name: _span(criterion, answers) for name, criterion in criteria.items()}
        for check in hidden:
            outcome = None
            if isinstance(check, KnownAnswer):
                outcome = GOOD if check.passed else BAD
            elif isinstance(check, Degraded):
                outcome = check.outcome(criteria[check.criterion])
            elif (change := check.change(criteria[check.criterion], spans[check.criterion])) is not None:
                self.changes[check.annotator].append(change)
                outcome = checks.repeat_outcome(change)
            if outcome is not None:
                self.counts[type(check)][check.annotator][outcome] += 1

    def tally(self, kind: type[AttentionCheck], name: str) -> PassCount:
        return PassCount(int(self.counts[kind][name][GOOD]), int(self.counts[kind][name].sum()))

    def consistency(self, name: str) -> Consistency:
        changes = self.changes[name]
        if not changes:
            return Consistency(0, 0, None, "No screen was repeated.")
        return Consistency(
            len(changes) - int(self.counts[Repeat][name][BAD]), len(changes), float(np.mean(changes)), None
        )

    def evidence(self, distrusted: Collection[str]) -> dict[str, list[float]]:
        found = defaultdict(list)
        for kind, counts in self.counts.items():
            trusted = sum((own for name, own in counts.items() if name not in distrusted), np.zeros(3))
            for name, own in counts.items():
                others = trusted if name in distrusted else trusted - own
                found[name].append(checks.evidence(kind, own, others))
        return found


def _span(criterion: Criterion, answers: pd.DataFrame) -> float:
    if criterion.span is not None:
        return criterion.span or 1.0
    values = answers["value"][answers["criterion"] == criterion.name]
    return (float(np.ptp(values)) if len(values) else 0.0) or 1.0


def _with_reliability(
    people: dict[str, AnnotatorQuality], results: _Results, overlap: Overlap
) -> QualityReport:
    """Set the likeliest guessers aside first, so that nobody is flagged for disagreeing with one."""
    distrusted = {name for name, person in people.items() if person.flags}
    while True:
        agreements = defaultdict(PeerAgreement, overlap.agreements(distrusted))
        typical = typical_correlation([agreements[name] for name in people if name not in distrusted])
        evidence = {
            name: _combined([*parts, agreements[name].evidence(typical)])
            for name, parts in results.evidence(distrusted).items()
        }
        suspects = [name for name in people if name not in distrusted and evidence[name] > log(ODDS)]
        if not suspects:
            break
        distrusted.update(sorted(suspects, key=evidence.__getitem__, reverse=True)[: 1 + len(suspects) // 4])
    assessed = []
    for name, person in people.items():
        person = replace(person, agreement=agreements[name])
        if evidence[name] > log(ODDS):
            person = replace(person, flags=(*person.flags, Flag("unreliable", _unreliable(person, typical))))
        assessed.append(person)
    return QualityReport(tuple(assessed), typical, _notes(assessed, typical))


def _combined(parts: list[float]) -> float:
    """The sum, unless one kind is overwhelming. Consistent repeats must not excuse a reversed scale."""
    return max(sum(parts), max(parts) - 3 * log(ODDS))


def _unreliable(person: AnnotatorQuality, typical: float | None) -> str:
    known, degraded, repeats = person.known_answers, person.degraded, person.consistency
    r, shared = person.agreement.correlation, person.agreement.shared
    findings = []
    if known.total:
        findings.append(f"got {known.passed} of {known.total} known answers right")
    if degraded.total:
        findings.append(f"marked down {degraded.passed} of {degraded.total} degraded translations")
    if repeats.repeats:
        findings.append(f"answered {repeats.consistent} of {repeats.repeats} repeats consistently")
    if r is not None and typical is not None:
        findings.append(f"correlates {r:.2f} with the others on {shared} answers ({typical:.2f} is typical)")
    reversed_scale = r is not None and r * shared**0.5 < -2.5
    opening = "May have read the scale backwards" if reversed_scale else "Answers look like guessing"
    return f"{opening}: {'; '.join(findings)}."


def _notes(people: Sequence[AnnotatorQuality], typical: float | None) -> tuple[str, ...]:
    unseen = sum(
        person.known_answers.total + person.degraded.total + person.consistency.repeats < FEW_CHECKS
        and (typical is None or person.agreement.shared < 50)
        for person in people
    )
    if not unseen:
        return ()
    return (
        f"Guessing at an ordinary pace may go unnoticed for {unseen} of {len(people)} annotators, who have "
        f"fewer than {FEW_CHECKS} attention checks and little work in common with others.",
    )
