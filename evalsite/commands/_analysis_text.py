"""An analysis as plain text, in the order of the dashboard: the verdict, the tables, the method."""

import textwrap
from collections.abc import Iterator, Sequence

from analytics.stats.critical_result import CriticalErrors
from analytics.stats.decisions import CONFIDENCE
from analytics.stats.groups_result import Groups
from analytics.stats.pair_result import PairResult
from analytics.stats.results import Agreement, CriterionResult, SystemResult
from analytics.stats.sentences.anova import about_anova
from analytics.stats.sentences.outcomes import STANDINGS, outcome, outcome_notes
from analytics.stats.slices import Slices
from core.criteria import Criterion
from core.tables import MISSING, Cell, CellsByColumn, Table, count, words
from core.tables.text import text_lines
from core.wording import better_end

WIDTH = 100
SMALLEST_P = 0.001
INTERVAL = f"{CONFIDENCE} interval"


def report(result: CriterionResult) -> Iterator[str]:
    criterion = result.criterion
    ranking = criterion.kind == "rank"
    # A ranking's tables hold shares of wins, of which more is better whichever way its ranks run.
    title = criterion.label if ranking else f"{criterion.label} ({better_end(criterion.lower_is_better)})"
    yield from (title, "=" * min(len(title), WIDTH))
    yield from paragraphs(*result.verdict, *result.caveats)
    yield ""
    yield f"{result.counts.told(criterion)}."
    yield from _table([_system(system, result) for system in result.systems])
    if result.systems:
        yield f"Sorted by {result.sorted_by}, best first."
    if any(system.low is not None for system in result.systems):
        yield from paragraphs(STANDINGS)
    pairs = [pair.against(result.baseline) for pair in result.pairs]
    yield from _table([{**_pair(p, criterion), words("Verdict"): Cell(outcome(p, "A", "B"))} for p in pairs])
    yield from paragraphs(*outcome_notes(pairs))
    strengths = [system.bradley_terry for system in result.systems if system.bradley_terry]
    yield from paragraphs(*dict.fromkeys(one.reason for one in strengths if one.reason))
    if result.standardised and (names := result.standardised.excluded_annotators):
        yield from paragraphs(f"Left out of the z-scores, as their scores do not vary: {', '.join(names)}.")
    if result.groups:
        yield from _groups(result.groups)
    yield ""
    if not criterion.is_time:
        yield from paragraphs(*_agreement(result.agreement))
    if result.pairs and not ranking:
        yield from paragraphs(about_anova(result.anova))
    yield from paragraphs(f"Method: {result.method}")
    if result.critical and result.critical.criteria[0] == criterion.name:
        yield from _critical(result.critical)


def _critical(found: CriticalErrors) -> Iterator[str]:
    rows: list[CellsByColumn] = [
        {
            words("System"): Cell(one.system),
            f"{found.unit.capitalize()}s": count(one.judged),
            "With a critical error": count(one.critical),
            "Share": _number(one.share, ".1%"),
            INTERVAL: _interval(one.low, one.high, ".1%"),
        }
        for one in found.systems
    ]
    yield from _table(rows)
    yield from paragraphs(found.method)


def sliced(found: Slices, result: CriterionResult) -> Iterator[str]:
    column = words(found.column)
    if any(part.pairs for part in found.slices):
        # A pair has the same system as its A in every slice.
        firsts = {frozenset((p.a, p.b)): p.against(result.baseline).a for p in result.pairs}
        rows: list[CellsByColumn] = [
            {column: Cell(part.label), **_pair(pair.seen_from(first), result.criterion)}
            for part in found.slices
            for pair in part.pairs
            if (first := firsts.get(frozenset((pair.a, pair.b))))
        ]
    else:
        rows = [
            {column: Cell(part.label), "Mean": _number(part.mean), "n": count(part.counts.judgments)}
            for part in found.slices
        ]
    yield from _table(rows)
    yield from paragraphs(found.note)


def paragraphs(*texts: str) -> Iterator[str]:
    for text in texts:
        yield from textwrap.wrap(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _system(system: SystemResult, result: CriterionResult) -> CellsByColumn:
    summary, (best, worst) = system.summary, system.rank_range
    # With a baseline, only its pairs are tested, which is too little to rank the other systems.
    rank = MISSING if result.baseline else str(best) if best == worst else f"{best}-{worst}"
    start: CellsByColumn = {words("System"): Cell(system.name), "Rank": Cell(rank)}
    cluster = count(None if result.baseline or system.low is None else system.cluster)
    if result.criterion.kind == "rank":
        return {
            **start,
            "Expected Wins": _number(system.expected_wins and system.expected_wins.value, ".3f"),
            INTERVAL: _interval(system.low, system.high, ".3f"),
            "Cluster": cluster,
            "Bradley-Terry": _number(system.bradley_terry and system.bradley_terry.value, ".3f"),
            "Ranked best": _number(system.places and system.places.shares[0], ".1%"),
            "n": count(summary.n),
        }
    return {
        **start,
        "Mean": _number(summary.mean),
        "SD": _number(summary.sd),
        "n": count(summary.n),
        "Adjusted": _number(system.adjusted),
        INTERVAL: _interval(system.low, system.high, ".2f"),
        "Cluster": cluster,
        "z": _number(system.z, ".3f"),
    }


def _pair(pair: PairResult, criterion: Criterion) -> CellsByColumn:
    ranking, (value, low, high) = criterion.kind == "rank", pair.lead(criterion)
    form, p = ".1%" if ranking else ".2f", pair.p_holm
    return {
        words("A"): Cell(pair.a),
        words("B"): Cell(pair.b),
        "A wins" if ranking else "A better by": _number(value, form),
        INTERVAL: _interval(low, high, form),
        "Won/tied/lost": Cell(f"{pair.wins}/{pair.ties}/{pair.losses}"),
        "At look": count(pair.look),
        "Holm p": Cell(f"<{SMALLEST_P}") if p is not None and p < SMALLEST_P else _number(p, ".3f"),
    }


def _interval(low: float | None, high: float | None, form: str) -> Cell:
    return Cell(MISSING if low is None else f"{low:{form}} to {high:{form}}")


def _groups(groups: Groups) -> Iterator[str]:
    rows: list[CellsByColumn] = [
        {
            words("Group"): Cell(arm.name),
            "Annotators": _number(arm.annotators, "d"),
            "Mean": _number(arm.mean),
            "SD": _number(arm.sd),
        }
        for arm in groups.arms
    ]
    yield from _table(rows)
    yield from paragraphs(*groups.verdict)


def _agreement(agreement: Agreement) -> Iterator[str]:
    figures = {
        f"{agreement.alpha_distance} alpha": agreement.alpha,
        "Cohen's kappa": agreement.cohen_kappa,
        "weighted kappa": agreement.weighted_kappa,
        "WMT's kappa": agreement.wmt_kappa,
        "observed": agreement.observed,
    }
    known = [
        f"{name} {figure.value:.2f}"
        + ("" if figure.low is None else f" ({INTERVAL} {_interval(figure.low, figure.high, '.2f').text})")
        + (f" ({agreement.band})" if figure is agreement.cohen_kappa else "")
        for name, figure in figures.items()
        if figure.value is not None
    ]
    yield f"Agreement: {', '.join(known)}." if known else f"Agreement: {agreement.alpha.reason}"
    if known:
        yield from agreement.notes


def _number(value: object, form: str = ".2f") -> Cell:
    """With an ASCII minus, which any terminal can show."""
    return Cell(MISSING if value is None else format(value, form))


def _table(rows: Sequence[CellsByColumn]) -> list[str]:
    return ["", *text_lines(Table.of("", "", rows))] if rows else []
