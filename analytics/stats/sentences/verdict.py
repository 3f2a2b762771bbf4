"""Results as plain sentences. Failing to show a difference is never worded as showing that there is none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb

from analytics.stats import compare
from analytics.stats.decisions import CONFIDENCE, MARGIN_CONFIDENCE
from analytics.stats.pair_result import PairResult
from analytics.stats.pairs import MOST_SYSTEMS_SPELLED_OUT, for_these_annotators
from analytics.stats.results import CriterionResult, Statement, Summary, SystemResult
from analytics.stats.rows import Rows
from analytics.stats.sentences.method import margin_of
from analytics.stats.sequential.looks import NO_LOOK
from core.criteria import Criterion
from core.rules import Rules
from core.wording import counted, listed


class Qualifier(str):
    """A sentence about the one before it, so nothing may come between them."""


MOST_NAMES = 3  # in one sentence
MAY_DIFFER = "They may still differ: the intervals say by how much."
OTHERS_AGREE = Qualifier("Expect similar annotators to agree.")
OTHERS_MAY_NOT = "It is not shown that others would."
CLOSED_TOO_EARLY = "The campaign was closed before its first interim look, so it has no verdict."
ONE_PERSON = "One person cannot show that others agree."


def doubt(pairs: Sequence[PairResult]) -> str:
    """The caution that must follow a sentence about a system that only these annotators favour."""
    favoured = [pair for pair in pairs if pair.only_favoured]
    if not favoured:
        return ""
    return ONE_PERSON if all(pair.few_annotators for pair in favoured) else OTHERS_MAY_NOT


def about_systems(
    rows: Rows, rules: Rules, systems: Sequence[SystemResult], pairs: Sequence[PairResult]
) -> tuple[str | Statement, ...]:
    if all(pair.reason == NO_LOOK for pair in pairs):
        return (CLOSED_TOO_EARLY if rules.closed else NO_LOOK,)
    wording = _Wording(rows, rules, _yet(rules, pairs))
    if len(pairs) == 1:
        return tuple(wording.each(pairs))
    if rules.baseline in rows.systems:
        detail = wording.each(pairs) if len(pairs) <= MOST_SYSTEMS_SPELLED_OUT else wording.in_short(pairs)
        return (wording.baseline(pairs), *detail)
    best = _best(systems, pairs)
    if len(pairs) <= comb(MOST_SYSTEMS_SPELLED_OUT, 2):
        return (*filter(None, [best]), *wording.each(pairs))
    return tuple(wording.many(systems, pairs, best))


def about_all(result: CriterionResult, rules: Rules) -> str:
    """A headline for a verdict that goes pair by pair, and so begins with two systems only. Else empty."""
    systems, pairs, yet = result.systems, result.pairs, _yet(rules, result.pairs)
    if not 1 < len(pairs) <= comb(MOST_SYSTEMS_SPELLED_OUT, 2) or result.baseline or _best(systems, pairs):
        return ""
    if any(pair.better for pair in pairs):
        return f"None of the {len(systems)} systems is{yet} shown to be the best."
    if all(pair.state == "within" for pair in pairs):
        return f"The {len(systems)} systems differ too little to matter."
    if any(pair.only_favoured for pair in pairs) or all(pair.reason == NO_LOOK for pair in pairs):
        return ""
    return _none_differ(systems, yet)


def _none_differ(systems: Sequence[SystemResult], yet: str) -> str:
    return f"No two of the {len(systems)} systems can be told apart{yet}."


def _yet(rules: Rules, pairs: Sequence[PairResult]) -> str:
    ended = rules.final or rules.closed or all(pair.state not in (None, "open") for pair in pairs)
    return "" if ended else " yet"


def _best(systems: Sequence[SystemResult], pairs: Sequence[PairResult]) -> str | None:
    for system in systems:
        if system.rank_range == (1, 1):
            return f"{system.name} is the best of the {len(systems)} systems."
    unbeaten = [system.name for system in systems if system.rank_range[0] == 1]
    if len(unbeaten) == 1 and any(pair.state == "dropped" for pair in pairs):
        return f"{unbeaten[0]} is the winner: every other system has been beaten."
    return None


class _Wording:
    """`yet` is " yet" while more judgments may come, and otherwise empty."""

    def __init__(self, rows: Rows, rules: Rules, yet: str) -> None:
        self.rows, self.rules, self.yet = rows, rules, yet
        self.ranking = rows.criterion.kind == "rank"
        self.sign = rows.criterion.lead_sign

    def baseline(self, pairs: Sequence[PairResult]) -> str:
        name = self.rules.baseline
        pairs = [pair.against(name) for pair in pairs]
        better = [pair.a for pair in pairs if pair.better == pair.a]
        worse = [pair.a for pair in pairs if pair.better == name]

        def subject(names: Sequence[str]) -> str:
            if len(names) == len(pairs):
                return "Both other systems are" if len(names) == 2 else f"All {len(names)} other systems are"
            if len(names) > MOST_NAMES:
                return f"{len(names)} of the {len(pairs)} other systems are"
            return f"{listed(names)} {'is' if len(names) == 1 else 'are'}"

        if not better and not worse:
            yet = ", yet" if self.yet else ""
            return f"No system is shown to be better or worse than the baseline, {name}{yet}."
        if len(worse) == len(pairs):
            return f"{subject(worse)} worse than the baseline, {name}."
        opening = f"{subject(better)} better" if better else f"No system is{self.yet} shown to be better"
        rest = f"; {subject(worse)} worse" if worse else ""
        return f"{opening} than the baseline, {name}{rest}."

    def many(
        self, systems: Sequence[SystemResult], pairs: Sequence[PairResult], best: str | None
    ) -> Iterator[str | Statement]:
        decided = sum(pair.better is not None for pair in pairs)
        contenders = [system.name for system in systems if system.rank_range[0] == 1]
        favoured = [pair for pair in pairs if pair.only_favoured]
        if favoured and not decided:
            yield from self.each(favoured[:1])
            some = f"{len(favoured):,} {'has' if len(favoured) == 1 else 'have'}"
            yield f"Of the {len(pairs):,} pairs of systems, {some} a favourite, and none a winner."
            return
        if not decided:
            yield _none_differ(systems, self.yet)
            reasons = dict.fromkeys(pair.reason for pair in pairs)
            if any(pair.ties for pair in pairs) and not any(pair.wins or pair.losses for pair in pairs):
                yield "Every comparison was a tie."
            else:
                yield from (MAY_DIFFER,) if None in reasons else filter(None, reasons)
        elif best:
            yield best
        elif not contenders:
            yield "Every system is beaten by another, so none is the best."
        elif len(contenders) <= MOST_NAMES:
            yield f"No system is shown to be the best{self.yet}, and none to beat {listed(contenders, 'or')}."
        else:
            yield f"No system is shown to be the best{self.yet}: {len(contenders)} of them could be."
        if decided:
            yield self.pair(pairs[0])
            yield f"Of the {len(pairs):,} pairs of systems, {decided:,} can be told apart."
        yield from self.in_short(pairs)
        sizes = Counter(system.cluster for system in systems)
        if len(sizes) > 1:
            yield f"The systems fall into {len(sizes)} clusters, of which the best has {sizes[1]}."

    def in_short(self, pairs: Sequence[PairResult]) -> Iterator[str]:
        """Whom the verdicts speak for, without a sentence for each pair."""
        decided = any(pair.better for pair in pairs)
        if decided and not for_these_annotators(self.rows, self.rules):
            yield OTHERS_AGREE
        if favoured := [pair for pair in pairs if pair.only_favoured]:
            which = counted(len(favoured), "more pair" if decided else "pair")
            who = "One annotator favours" if doubt(favoured) == ONE_PERSON else "Your annotators favour"
            yield f"{who} a system in {which}. {doubt(favoured)}"

    def each(self, pairs: Sequence[PairResult]) -> Iterator[str | Statement]:
        decided = [pair for pair in pairs if pair.better]
        favoured = [pair for pair in pairs if pair.only_favoured]
        yield from map(self.pair, decided)
        if decided and not for_these_annotators(self.rows, self.rules):
            yield OTHERS_AGREE
        yield from map(self.pair, favoured)
        if favoured:
            yield Qualifier(self._about_others(favoured))
        yield from (self.pair(pair) for pair in pairs if not pair.better and not pair.only_favoured)

    def _about_others(self, favoured: Sequence[PairResult]) -> str:
        if all(pair.few_annotators for pair in favoured):
            large = [pair for pair in favoured if pair.beyond_taste]
            if not large:
                return ONE_PERSON
            leads = "The lead is" if len(favoured) == 1 else "The leads are"
            if len(large) < len(favoured):
                names = listed([f"{won} over {p.other_than(won)}" for p in large if (won := p.favoured)])
                leads = f"The lead of {names} is"
            return f"{ONE_PERSON} {leads} larger than taste usually explains."
        pair = next((pair for pair in favoured if pair.settling), None)
        if pair is None or (settling := pair.settling) is None:
            return OTHERS_MAY_NOT
        what = "it" if len(favoured) == 1 else f"{pair.a} against {pair.b}"
        advice = f"About {settling.annotators:,} annotators could settle {what}"
        advice += f", with a fixed plan of {counted(settling.listings, settling.unit)}"
        if settling.listings_for_these and settling.listings_for_these > settling.listings:
            advice += f"; these {pair.annotators:,} would need {settling.listings_for_these:,}"
        return f"{OTHERS_MAY_NOT} {advice}."

    def pair(self, pair: PairResult) -> str | Statement:
        both = f"{pair.a} and {pair.b}"
        if pair.difference is None:
            if pair.reason == compare.NO_DECISION and pair.ties:
                return f"{both} cannot be told apart{self.yet}: every comparison of the two was a tie."
            return f"{both} cannot be compared{self.yet}. {pair.reason}"
        if pair.state == "dropped" and not pair.favoured:
            return f"{both} were not compared to the end, since one of them cannot be the winner."
        # From here on, `a` is the system that is ahead.
        pair = pair.seen_from(pair.a if pair.difference * self.sign >= 0 else pair.b)
        lead = abs(pair.difference or 0)
        share, points = (
            f"{0.5 + lead:.0%} of decided comparisons",
            f"{_points(lead)} {self.rows.criterion.measure}",
        )
        interval = self._interval(pair.low, pair.high)
        if pair.better:
            by = f", winning {share}" if self.ranking else f" by {points}"
            return _ending_in(interval, f"{pair.a} is better than {pair.b}{by}")
        if pair.state == "within" and self.rules.looks:
            margin = margin_of(self.rows, self.rules.looks.margin)
            interval = self._interval(pair.low, pair.high, MARGIN_CONFIDENCE)
            return _ending_in(
                interval, f"{both} are within {margin}, so any difference is too small to matter"
            )
        if pair.favoured:
            by = f"in {share}" if self.ranking else f"by {points}"
            theirs = self._interval(
                pair.low_these_annotators, pair.high_these_annotators, f"their {CONFIDENCE}"
            )
            if pair.few_annotators:
                who = "This annotator" if pair.annotators == 1 else "The annotator who did most of the work"
                return _ending_in(theirs, f"{who} favours {pair.a} over {pair.b} {by}")
            by += f" {theirs}" if theirs else ""
            return (
                f"Your {pair.annotators:,} annotators favour {pair.a} over {pair.b} on average, {by}; "
                f"{pair.leaning:,} of {pair.annotators:,} lean{'s' if pair.leaning == 1 else ''} that way."
            )
        seen = f"{pair.a} wins {share}" if self.ranking else f"{pair.a} is ahead by {points}"
        seen = seen if lead else "neither is ahead"
        if pair.low is None or pair.high is None:
            seen = f"{pair.a} won {pair.wins} and lost {pair.losses}" if self.ranking else seen
            return f"{both} cannot be tested{self.yet}: {seen}. {pair.reason}"
        if pair.excludes_a_draw:
            return _ending_in(
                interval, f"{both} cannot be told apart{self.yet}, given how many pairs are tested: {seen}"
            )
        if self.yet:
            # Early in a campaign the interval is wider than the scale, and would only distract.
            return f"{both} cannot be told apart yet."
        return f"{both} cannot be told apart: {seen} {interval}, which leaves room for either to be better."

    def _interval(self, low: float | None, high: float | None, level: str = CONFIDENCE) -> str:
        if low is None or high is None:
            return ""
        low, high = sorted((self.sign * low, self.sign * high))
        if self.ranking:
            return f"({level} interval {100 * (0.5 + low):.0f} to {100 * (0.5 + high):.0f})"
        return f"({level} interval {_points(low)} to {_points(high)})"


def _ending_in(interval: str, claim: str) -> Statement:
    return Statement(claim, f"{interval}.") if interval else Statement(f"{claim}.")


def without_pairs(criterion: Criterion, systems: Sequence[SystemResult], overall: Summary) -> tuple[str, ...]:
    alone = ["Only one system was judged, so there is nothing to compare it with."] if systems else []
    if overall.mean is None or criterion.kind == "rank":
        return tuple(alone)
    spread = "" if overall.sd is None else f" (SD {overall.sd:.2f})"
    return (f"The mean answer is {overall.mean:.2f}{spread}, from {counted(overall.n, 'judgment')}.", *alone)


def _points(value: float) -> str:
    return f"{value:.2f}" if abs(value) >= 0.005 else f"{value + 0.0:.1g}"
