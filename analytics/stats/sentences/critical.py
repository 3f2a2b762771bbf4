"""Critical errors in a verdict. No system is announced as ahead without saying that it has more of them."""

from collections.abc import Iterator, Sequence

from analytics.stats.critical_result import CriticalErrors, CriticalPair, CriticalShare
from analytics.stats.decisions import CONFIDENCE
from analytics.stats.pair_result import PairResult
from analytics.stats.pairs import MOST_SYSTEMS_SPELLED_OUT
from analytics.stats.results import Statement
from analytics.stats.sentences.verdict import MOST_NAMES, Qualifier
from core.criteria import Criterion
from core.wording import counted, listed

MOST_WARNINGS_SPELLED_OUT = 2


def with_critical(
    sentences: Sequence[str | Statement], found: CriticalErrors, criterion: Criterion, order: Sequence[str]
) -> list[str | Statement]:
    """After the first sentence comes the warning. Without one, the first criterion gives the shares there."""
    told = found.warning or (summary(found, order) if found.criteria[0] == criterion.name else "")
    at = 2 if len(sentences) > 1 and isinstance(sentences[1], Qualifier) else 1
    return [*sentences[:at], *filter(None, [told]), *sentences[at:]]


def warning(found: CriticalErrors, criterion: Criterion, pairs: Sequence[PairResult]) -> str:
    """On each system that is ahead of another and has more critical errors. Neither need be significant."""
    wording = _CriticalWording(found)
    behind = wording.overtaken(criterion, pairs)
    spelled, rest = list(behind)[:MOST_WARNINGS_SPELLED_OUT], list(behind)[MOST_WARNINGS_SPELLED_OUT:]
    sentences = [sentence for name in spelled for sentence in wording.ahead_with_more(name, behind[name])]
    if rest:
        have = (
            "has more than a system that it is" if len(rest) == 1 else "have more than a system that they are"
        )
        sentences.append(f"{listed(rest)} also {have} ahead of.")
    return " ".join(sentences)


def brief_warning(found: CriticalErrors, criterion: Criterion, pairs: Sequence[PairResult]) -> str:
    """The warning in one sentence, with the figures of the first such system."""
    wording = _CriticalWording(found)
    if not (behind := wording.overtaken(criterion, pairs)):
        return ""
    name, *rest = behind
    own = wording.shares[name]
    least = min((wording.shares[other] for other in behind[name]), key=lambda one: one.share)
    sentence = f"{name} has more critical errors than {least.system}"
    if least.share < own.share:
        theirs = _count_beside(least, own)
        sentence += f": in {own.critical:,} of {counted(own.judged, found.unit)}, against {theirs}"
    else:
        sentence += " where both were judged"
    return f"{sentence}." + (f" The same warning holds for {_named(rest)}." if rest else "")


def of_the_leader(found: CriticalErrors, leader: str) -> str:
    own = next((one for one in found.systems if one.system == leader), None)
    if own is None or not any(one.critical for one in found.systems):
        return ""
    if not own.critical:
        return f"Critical errors were found, but none for {leader}."
    worst = max(found.systems, key=lambda one: one.share)
    beside = f", and {worst.system} in {_count_beside(worst, own)}" if worst.share > own.share else ""
    return f"{leader} has critical errors in {own.critical:,} of {counted(own.judged, found.unit)}{beside}."


def summary(found: CriticalErrors, order: Sequence[str]) -> str:
    """The systems' shares, in the `order` of the results. Of many, the first one's and the highest."""
    wording = _CriticalWording(found)
    names = [name for name in dict.fromkeys([*order, *wording.shares]) if name in wording.shares]
    if len(names) > MOST_SYSTEMS_SPELLED_OUT:
        names = list(dict.fromkeys([names[0], found.systems[-1].system]))
    shares = [f"{wording.share(name, in_full=not at)} for {name}" for at, name in enumerate(names)]
    sentences = [f"Critical errors were found in {listed(shares)}."]
    for name in names:
        if fewer := [pair.a if pair.b == name else pair.b for pair in found.pairs if pair.worse == name]:
            sentences.append(f"{name} has more than {_named(fewer)}, beyond chance.")
    return " ".join(sentences)


def _count_beside(one: CriticalShare, told: CriticalShare) -> str:
    return f"{one.critical:,}" + (f" of {one.judged:,}" if one.judged != told.judged else "")


def _named(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= MOST_NAMES else counted(len(names), "system")


class _CriticalWording:
    def __init__(self, found: CriticalErrors) -> None:
        self.unit = found.unit
        self.shares: dict[str, CriticalShare] = {one.system: one for one in found.systems}
        self.pairs: dict[frozenset[str], CriticalPair] = {frozenset((p.a, p.b)): p for p in found.pairs}

    def overtaken(self, criterion: Criterion, pairs: Sequence[PairResult]) -> dict[str, list[str]]:
        """For each system, those that it is ahead of although it has more critical errors."""
        behind: dict[str, list[str]] = {}
        for pair in pairs:
            if pair.difference:
                turned = pair if pair.difference * criterion.lead_sign > 0 else pair.seen_from(pair.b)
                if self.has_more(turned.a, turned.b):
                    behind.setdefault(turned.a, []).append(turned.b)
        return behind

    def has_more(self, name: str, other: str) -> bool:
        """Overall, or where both were judged. The two differ only if they had different listings."""
        if (pair := self.pairs.get(frozenset((name, other)))) is None:
            return False
        own, theirs = pair.excess_of(name)
        return own > theirs or self.shares[name].share > self.shares[other].share

    def ahead_with_more(self, name: str, others: Sequence[str]) -> Iterator[str]:
        opening = f"{name} is ahead of {_named(others)}, but has more critical errors"
        lower = [other for other in others if self.shares[other].share < self.shares[name].share]
        if not lower:
            own, theirs = self.pairs[frozenset((name, others[0]))].excess_of(name)
            alone = f"it alone has one in {counted(own, self.unit)}, and {others[0]} alone in {theirs:,}"
            yield f"{opening} where both were judged: {alone}."
        else:
            shown = (
                lower if len(others) <= MOST_NAMES else [min(lower, key=lambda one: self.shares[one].share)]
            )
            against = [self.share(one) + (f" for {one}" if len(others) > 1 else "") for one in shown]
            yield f"{opening}: in {self.share(name, in_full=True)}, against {listed(against)}."
        clear = [other for other in others if self.pairs[frozenset((name, other))].worse == name]
        if not clear:
            yield "That could be chance, but read them before you decide."
        else:
            subject = "That" if clear == others else f"Against {_named(clear)}, that"
            yield f"{subject} is more than chance explains."

    def share(self, name: str, *, in_full: bool = False) -> str:
        one = self.shares[name]
        # Enough decimals that a single error does not round to nothing.
        decimals = max(0, len(str(one.judged - 1)) - 2)
        share, low, high = (f"{100 * value:.{decimals}f}" for value in (one.share, one.low, one.high))
        judged = counted(one.judged, self.unit) if in_full else f"{one.judged:,}"
        level = f"{CONFIDENCE} interval " if in_full else ""
        return f"{one.critical:,} of {judged} ({share}%, {level}{low} to {high})"
