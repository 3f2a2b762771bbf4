"""How a verdict was reached, and what it does not cover, in words."""

from collections.abc import Iterator, Sequence

from analytics.stats.decisions import ALPHA, CONFIDENCE
from analytics.stats.pair_result import PairResult
from analytics.stats.pairs import for_these_annotators
from analytics.stats.power import USUAL_TASTE
from analytics.stats.results import AnnotatorLoad, Counts
from analytics.stats.rows import Rows
from core.rules import Rules
from core.wording import counted

# While annotators' tastes differ no more than this (see `power.USUAL_TASTE`), false verdicts stay at about
# the test's level.
TOLERATED_TASTE = 0.15
FEW_DOCUMENTS = 10


def caveats(
    rows: Rows, rules: Rules, pairs: Sequence[PairResult], counts: Counts, workload: AnnotatorLoad | None
) -> Iterator[str]:
    noun, whole = rows.criterion.noun, rows.criterion.document_noun
    if rules.identical_listings and rows.systems and workload:
        yield _about_identical_listings(rows, rules)
    if rules.uneven and rows.systems and workload:
        yield (
            f"The set gained {noun}s, and the earlier and the added ones were judged at different rates. "
            f"Differences are those on the judged {noun}s, and need not hold for the whole set."
        )
    if rows.last_round > 1:
        own = "ranks" if rows.criterion.kind == "rank" else "means"
        yield (
            "A system was added after judging had begun. Scores drift, so each pair is compared only on the "
            f"rounds that showed both, and the systems' own {own} are those of round {rows.last_round}."
        )
    tested = _tested(pairs)
    if not tested or workload is None:
        return
    if rules.looks_at(rows.criterion.name):
        yield "The verdict comes from planned interim looks, so it holds however early the campaign stops."
    elif not rules.final:
        yield (
            "This verdict stays valid however often you look, so it is more cautious than that of a "
            "campaign completed as planned."
        )
    yield from filter(None, [audience(rows, rules, pairs, counts)])
    if rows.by_document and rows.cluster_count < FEW_DOCUMENTS:
        pieces = "pieces" if rows.criterion.is_of_wholes else f"{noun}s"
        yield (
            f"The {pieces} come from only {rows.cluster_count} {whole}s, and a verdict must hold for other "
            f"{whole}s too. More {whole}s would tell you more than more {pieces} of these."
        )
    if not all(pair.paired for pair in tested):
        yield (
            f"Some systems were judged on different {noun}s, so the comparison is unpaired: easier {noun}s "
            "could pass for a better system."
        )
    if not workload.even:
        yield (
            f"Workloads are uneven, from {workload.least:,} to {workload.most:,} judgments, so the taste of "
            "the busiest annotators weighs most."
        )


def audience(rows: Rows, rules: Rules, pairs: Sequence[PairResult], counts: Counts) -> str:
    if not _tested(pairs) or not for_these_annotators(rows, rules):
        return ""
    if rows.unnamed:
        return "The judgments name no annotators, so the verdict could not allow for their taste."
    who = "This annotator was" if counts.annotators == 1 else f"These {counts.annotators:,} annotators were"
    return f"{who} chosen as the audience, so the verdict says nothing of what others would find."


def _tested(pairs: Sequence[PairResult]) -> list[PairResult]:
    return [pair for pair in pairs if pair.low is not None or pair.better]


def _about_identical_listings(rows: Rows, rules: Rules) -> str:
    identical, differing = rules.identical_listings, rules.differing_listings
    left_out = (
        f"All systems wrote the same for {identical:,} of the set's {identical + differing:,} "
        f"{rows.criterion.noun}s, and those were not judged."
    )
    if rows.criterion.unit:
        left_out = (
            f"{rows.criterion.document_noun.capitalize()}s for which all systems wrote the same were not "
            f"judged. They hold {identical:,} of {identical + differing:,} {rows.criterion.noun}s."
        )
    if rows.criterion.kind == "rank" or rules.uneven:
        return f"{left_out} The figures cover the others."
    return f"{left_out} Means cover only the others; differences hold for the whole set."


def method(rows: Rows, rules: Rules, pairs: Sequence[PairResult]) -> str:
    if not pairs:
        return "Means and sample standard deviations over judgments."
    tested = _tested(pairs)
    if not tested:
        return "No pair of systems could be tested."
    noun = rows.criterion.noun
    differing = f"{noun}s whose outputs differ"
    if rows.criterion.unit:
        differing = f"{noun}s in {rows.criterion.document_noun}s whose outputs differ"
    if rows.criterion.kind == "rank":
        model = "Each pair's share of decided comparisons is tested against one half"
    elif not any(pair.paired for pair in tested):
        model = "Differences come from a linear model with annotator effects (unpaired)"
    else:
        model = f"Differences come from a linear model with {noun} and annotator effects"
    sentences = [f"{model}, with errors clustered by {rows.cluster_noun}."]
    if rows.criterion.kind == "rank":
        sentences.append("An exact sign test must pass too.")
    elif rules.uneven:
        sentences.append(f"They are those on the judged {noun}s, and are not weighted to the whole set.")
    elif any(share < 1 for share in rules.earlier_shares):
        sentences.append(f"In each round they are multiplied by its share of {differing}.")
    elif rules.identical_listings:
        sentences.append(f"They are multiplied by {rules.differing_share:.3f}, the share of {differing}.")
    if rows.criterion.kind == "score":
        sentences.append("Where they are skewed, t gets Hall's correction if that is more cautious.")
    if for_these_annotators(rows, rules):
        sentences.append("The tests are for these annotators only.")
    else:
        sentences.append(
            "The variance also allows for annotators' taste: the SD between annotators of their true "
            f"difference, as observed and at least {USUAL_TASTE:g} of its SD between {noun}s. With few "
            f"annotators, the error rate holds if taste is no more than about {TOLERATED_TASTE:g} of that SD."
        )
    return " ".join([*sentences, _multiplicity(rows, rules, len(tested))])


def _multiplicity(rows: Rows, rules: Rules, tested: int) -> str:
    family = counted(tested, "pair")
    if rules.baseline in rows.systems:
        family += f", each with the baseline {rules.baseline}"
    if looks := rules.looks_at(rows.criterion.name):
        return (
            "A sequential plan decided. At a look a pair was found different (O'Brien-Fleming boundaries, "
            f"two-sided {ALPHA:.0%} by Holm's method over {family}), or within "
            f"{margin_of(rows, looks.margin)} ({ALPHA:.0%} per pair), or stayed open. A pair's figures are "
            "those of the look that last tested it, and its interval is widened to that look's boundary. "
            "Gaps estimated at an early stop run about 10% too large."
        )
    if rules.final:
        return (
            f"Tests are two-sided at the {ALPHA:.0%} level with Holm's correction over {family}; intervals "
            "are not adjusted."
        )
    return (
        f"Verdicts and intervals come from a {CONFIDENCE} confidence sequence over {family}, which allows "
        "for repeated looks."
    )


def margin_of(rows: Rows, margin: float) -> str:
    if rows.criterion.kind == "rank":
        return f"{100 * margin:.3g} percentage points of an even split"
    return f"{margin:g} {rows.criterion.measure}"
