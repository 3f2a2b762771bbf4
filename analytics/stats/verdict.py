"""Results as plain sentences. Failing to show a difference is never worded as showing that there is none."""

from collections.abc import Sequence
from itertools import groupby

from analytics.stats import compare
from analytics.stats.decisions import ALPHA
from analytics.stats.results import Anova, Arm, ArmEffect, Counts, Pair, Summary, SystemResult, Workload
from core.criteria import Criterion
from core.wording import counted, listed

MOST_PAIRS_SPELLED_OUT = 6
MAY_DIFFER = "They may still differ: the intervals say by how much."


def about_systems(
    criterion: Criterion, systems: Sequence[SystemResult], pairs: Sequence[Pair], *, ended: bool
) -> tuple[str, ...]:
    if len(pairs) <= MOST_PAIRS_SPELLED_OUT:
        ordered = sorted(pairs, key=lambda pair: pair.better is None)
        sentences = [about_pair(criterion, pair, ended=ended) for pair in ordered]
        if len(pairs) > 1 and systems[0].rank_range == (1, 1):
            sentences.insert(0, f"{systems[0].name} is the best of the {len(systems)} systems.")
        return tuple(sentences)
    yet, decided = "" if ended else " yet", sum(pair.better is not None for pair in pairs)
    if not decided:
        untested = dict.fromkeys(pair.reason for pair in pairs if pair.reason)
        reasons = untested if all(pair.reason for pair in pairs) else (MAY_DIFFER,)
        return (f"No two of the {len(systems)} systems can be told apart{yet}.", *reasons)
    contenders = [system.name for system in systems if system.rank_range[0] == 1]
    if systems[0].rank_range == (1, 1):
        sentences = [f"{systems[0].name} is the best of the {len(systems)} systems."]
    elif contenders:
        sentences = [
            f"No system is shown to be the best{yet}. None is shown to beat {listed(contenders, 'or')}."
        ]
    else:
        sentences = ["Every system is beaten by another, so none is the best."]
    sentences += [
        about_pair(criterion, pairs[0], ended=ended),
        f"Of the {len(pairs)} pairs of systems, {decided} can be told apart.",
    ]
    tiers = [listed([s.name for s in tier]) for _, tier in groupby(systems, lambda system: system.cluster)]
    if len(tiers) > 1:
        sentences.append(f"They fall into {len(tiers)} clusters, best first: {'; '.join(tiers)}.")
    return tuple(sentences)


def about_pair(criterion: Criterion, pair: Pair, *, ended: bool) -> str:
    both, yet = f"{pair.a} and {pair.b}", "" if ended else " yet"
    if pair.difference is None:
        if pair.reason == compare.NO_DECISION and pair.ties:
            return f"{both} cannot be told apart{yet}: every comparison of the two was a tie."
        return f"{both} cannot be compared{yet}. {pair.reason}"
    ranking = criterion.kind == "rank"
    # From here on, the figures are those of the system that is ahead.
    sign = -1 if criterion.lower_is_better and not ranking else 1
    ahead, behind = (pair.a, pair.b) if pair.difference * sign >= 0 else (pair.b, pair.a)
    sign *= 1 if ahead == pair.a else -1
    lead = abs(pair.difference)
    if pair.low is None or pair.high is None:
        if ranking:
            seen = f"{ahead} won {max(pair.wins, pair.losses)} and lost {min(pair.wins, pair.losses)}"
        else:
            seen = f"{ahead} is ahead by {_points(lead)} points" if lead else "neither is ahead"
        return f"{both} cannot be tested{yet}: {seen}. {pair.reason}"
    low, high = sorted((sign * pair.low, sign * pair.high))
    if ranking:
        share = f"{0.5 + lead:.0%} of decided comparisons"
        interval = f"(95% interval {100 * (0.5 + low):.0f} to {100 * (0.5 + high):.0f})"
        won, seen = f"Annotators prefer {ahead} to {behind} in {share}", f"{ahead} wins {share}"
    else:
        interval = f"(95% interval {_points(low)} to {_points(high)})"
        won = f"Annotators rate {ahead} better than {behind} by {_points(lead)} points"
        seen = f"{ahead} is ahead by {_points(lead)} points" if lead else "neither is ahead"
    if pair.better:
        return f"{won} {interval}."
    if low > 0:
        return f"{both} cannot be told apart{yet}, given how many pairs are tested: {seen} {interval}."
    if not ended:
        # Early in a campaign the interval is wider than the scale, and would only distract.
        return f"{both} cannot be told apart yet."
    return f"{both} cannot be told apart: {seen} {interval}, which leaves room for either to be better."


def without_pairs(criterion: Criterion, systems: Sequence[SystemResult], overall: Summary) -> tuple[str, ...]:
    alone = ["Only one system was judged, so there is nothing to compare it with."] if systems else []
    if overall.mean is None or criterion.kind == "rank":
        return tuple(alone)
    spread = "" if overall.sd is None else f" (SD {overall.sd:.2f})"
    return (f"The mean answer is {overall.mean:.2f}{spread}, from {counted(overall.n, 'judgment')}.", *alone)


def caveats(
    pairs: Sequence[Pair], counts: Counts, workload: Workload | None, *, final: bool
) -> tuple[str, ...]:
    tested = [pair for pair in pairs if pair.low is not None]
    if not tested or workload is None:
        return ()
    sentences = []
    if not final:
        sentences.append(
            "This verdict stays valid however often you look, so it is more cautious than that of a "
            "campaign completed as planned."
        )
    if any(pair.few_annotators for pair in tested):
        who = "this annotator" if counts.annotators == 1 else f"these {counts.annotators:,} annotators"
        what = "The result" if all(pair.few_annotators for pair in tested) else "For some pairs, the result"
        sentences.append(
            f"{what} holds for {who} only. To speak for annotators in general, it takes "
            f"{compare.FEW_ANNOTATORS} or more with even shares of the work."
        )
    if not all(pair.paired for pair in tested):
        sentences.append(
            "Some systems were judged on different listings, so the comparison is unpaired: easier listings "
            "could pass for a better system."
        )
    if not workload.even:
        sentences.append(
            f"Workloads are uneven, from {workload.least:,} to {workload.most:,} judgments, so the taste of "
            "the busiest annotators weighs most."
        )
    return tuple(sentences)


def method(criterion: Criterion, pairs: Sequence[Pair], *, by_document: bool, final: bool) -> str:
    if not pairs:
        return "Means and sample standard deviations over judgments."
    unit = "document" if by_document else "listing"
    tested = [pair for pair in pairs if pair.low is not None]
    if not tested:
        return "No pair of systems could be tested."
    wording: dict[tuple[bool, ...], str] = {
        (False,): f"{unit} and by annotator",
        (True,): f"{unit} only, as there are few annotators",
    }
    few = tuple({pair.few_annotators for pair in tested})
    clustering = wording.get(few, f"{unit} and, given enough of them, by annotator")
    if criterion.kind == "rank":
        model = "Each pair's share of decided comparisons is tested against one half"
    elif not any(pair.paired for pair in tested):
        model = "Differences come from a linear model with annotator effects (unpaired)"
    else:
        model = "Differences come from a linear model with listing and annotator effects"
    family = counted(len(tested if final else pairs), "pair")
    rule = (
        f"Tests are two-sided at the {ALPHA:.0%} level with Holm's correction over {family}; intervals are "
        "not adjusted."
        if final
        else f"Verdicts and intervals come from a {1 - ALPHA:.0%} confidence sequence over {family}, which "
        "allows for repeated looks."
    )
    return f"{model}, with errors clustered by {clustering}. {rule}"


def about_groups(
    criterion: Criterion, arms: Sequence[Arm], anova: Anova, effects: Sequence[ArmEffect], *, final: bool
) -> tuple[str, ...]:
    sentences = []
    if sum(arm.mean is not None for arm in arms) > 1:
        figures = _by_arm(arms, "{:.2f}")
        if anova.f is None:
            sentences.append(f"The groups' mean answers are {figures}. {anova.reason}")
        elif anova.p is not None:
            finding = "differ" if anova.p < ALPHA else "cannot be told apart"
            sentences.append(f"The groups' mean answers {finding}: {figures} ({_f_test(anova)}).")
        else:
            sentences.append(f"The groups' mean answers are {figures}.")
    for effect in effects:
        if effect.differs and criterion.kind == "rank":
            figures = _by_arm(effect.arms, "{:.0%}")
            sentences.append(f"The groups differ on how often {effect.a} beats {effect.b}: {figures}.")
        elif effect.differs:
            figures = _by_arm(effect.arms, "{:.2f}")
            sentences.append(f"The groups differ on the score of {effect.a} minus {effect.b}: {figures}.")
    if not final and (sentences or effects):
        sentences.append("A verdict on the groups needs a campaign that was completed with a fixed plan.")
    elif any(effect.anova.p is not None for effect in effects) and not any(e.differs for e in effects):
        sentences.append("The group is not shown to change the gap between any two systems.")
    return tuple(sentences)


def about_anova(anova: Anova) -> str:
    """Of the ANOVA on judgments."""
    if anova.f is None:
        return f"One-way ANOVA: not defined. {anova.reason}"
    caution = (
        "It takes judgments to be independent, which they are not, so it is here to compare with papers and "
        "decides nothing."
    )
    return " ".join(filter(None, (f"One-way ANOVA: {_f_test(anova)}.", caution, anova.reason)))


def _f_test(anova: Anova) -> str:
    assert anova.df
    statistic = f"F({anova.df[0]}, {anova.df[1]}) = {anova.f:.2f}"
    return statistic if anova.p is None else f"{statistic}, {p_value(anova.p)}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _by_arm(arms: Sequence[Arm], pattern: str) -> str:
    return listed([f"{pattern.format(arm.mean)} for “{arm.name}”" for arm in arms if arm.mean is not None])


def _points(value: float) -> str:
    return f"{value:.2f}" if abs(value) >= 0.005 else f"{value:.1g}"
