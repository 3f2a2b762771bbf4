"""An analysis as plain text, in the order of the dashboard: the verdict, the tables, the method."""

import textwrap
from collections.abc import Iterator, Sequence

from analytics.stats.pair_result import Pair
from analytics.stats.results import Agreement, CriterionResult, Figure, Groups, SystemResult
from analytics.stats.sentences.anova import about_anova
from analytics.stats.sentences.outcomes import STANDINGS, outcome, outcome_notes
from analytics.stats.slices import Slices
from core.criteria import Criterion

WIDTH = 100
NONE = "-"


def report(result: CriterionResult) -> Iterator[str]:
    criterion = result.criterion
    ranking = criterion.kind == "rank"
    direction = f" ({'lower' if criterion.lower_is_better else 'higher'} is better)"
    # A ranking's tables hold shares of wins, of which more is better whichever way its ranks run.
    title = criterion.label + ("" if ranking else direction)
    yield from (title, "=" * min(len(title), WIDTH))
    yield from paragraphs(*result.verdict, *result.caveats)
    yield ""
    yield f"{result.counts.told(criterion)}."
    systems = [(_ranked if ranking else _scored)(system) for system in result.systems]
    # A baseline's pairs alone say little about ranks.
    yield from _table([row | {"Rank": NONE, "Cluster": NONE} if result.baseline else row for row in systems])
    if result.systems:
        yield f"Sorted by {result.sorted_by}, best first."
    if any(system.low is not None for system in result.systems):
        yield from paragraphs(STANDINGS)
    pairs = [pair.against(result.baseline) for pair in result.pairs]
    yield from _table([_pair(pair, criterion) | {"Verdict": outcome(pair, "A", "B")} for pair in pairs])
    yield from paragraphs(*outcome_notes(pairs))
    yield from paragraphs(*dict.fromkeys(_reasons(result)))
    if result.groups:
        yield from _groups(result.groups)
    yield ""
    yield from paragraphs(*_agreement(result.agreement))
    if result.pairs and not ranking:
        yield from paragraphs(about_anova(result.anova))
    yield from paragraphs(f"Method: {result.method}")


def sliced(found: Slices, result: CriterionResult) -> Iterator[str]:
    if any(part.pairs for part in found.slices):
        # Each pair runs the same way in every slice.
        firsts = {frozenset((p.a, p.b)): p.against(result.baseline).a for p in result.pairs}
        rows = [
            {found.column: part.label} | _pair(pair.seen_from(first), result.criterion)
            for part in found.slices
            for pair in part.pairs
            if (first := firsts.get(frozenset((pair.a, pair.b))))
        ]
    else:
        rows = [
            {found.column: part.label, "Mean": _number(part.mean), "n": f"{part.counts.judgments:,}"}
            for part in found.slices
        ]
    yield from _table(rows)
    yield from paragraphs(found.note)


def paragraphs(*texts: str) -> Iterator[str]:
    for text in texts:
        yield from textwrap.wrap(text, WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _scored(system: SystemResult) -> dict[str, str]:
    summary = system.summary
    return {
        "System": system.name,
        "Rank": _range(*system.rank_range),
        "Mean": _number(summary.mean),
        "SD": _number(summary.sd),
        "n": f"{summary.n:,}",
        "Adjusted": _number(system.adjusted),
        "95% interval": _interval(system.low, system.high, ".2f"),
        "Cluster": NONE if system.low is None else str(system.cluster),
        "z": _number(system.z, ".3f"),
    }


def _ranked(system: SystemResult) -> dict[str, str]:
    return {
        "System": system.name,
        "Rank": _range(*system.rank_range),
        "Expected Wins": _number(system.expected_wins and system.expected_wins.value, ".3f"),
        "95% interval": _interval(system.low, system.high, ".3f"),
        "Cluster": NONE if system.low is None else str(system.cluster),
        "Bradley-Terry": _number(system.bradley_terry and system.bradley_terry.value, ".3f"),
        "Ranked best": _number(system.places and system.places.shares[0], ".1%"),
        "n": f"{system.summary.n:,}",
    }


def _pair(pair: Pair, criterion: Criterion) -> dict[str, str]:
    ranking, (value, low, high) = criterion.kind == "rank", pair.lead(criterion)
    form = ".1%" if ranking else ".2f"
    return {
        "A": pair.a,
        "B": pair.b,
        "A wins" if ranking else "A better by": _number(value, form),
        "95% interval": _interval(low, high, form),
        "Won/tied/lost": f"{pair.wins}/{pair.ties}/{pair.losses}",
        "At look": _number(pair.look, "d"),
        "Holm p": "<0.001"
        if pair.p_holm is not None and pair.p_holm < 0.001
        else _number(pair.p_holm, ".3f"),
    }


def _interval(low: float | None, high: float | None, form: str) -> str:
    return NONE if low is None else f"{low:{form}} to {high:{form}}"


def _reasons(result: CriterionResult) -> Iterator[str]:
    for system in result.systems:
        if system.bradley_terry and system.bradley_terry.reason:
            yield system.bradley_terry.reason
    if result.standardised and (excluded := result.standardised.excluded_annotators):
        yield f"Left out of the z-scores, as their scores do not vary: {', '.join(excluded)}."


def _groups(groups: Groups) -> Iterator[str]:
    yield from _table(
        [
            {
                "Group": arm.name,
                "Annotators": str(arm.annotators),
                "Mean": _number(arm.mean),
                "SD": _number(arm.sd),
            }
            for arm in groups.arms
        ]
    )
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
        f"{name} {_figure(figure)}" + (f" ({agreement.band})" if figure is agreement.cohen_kappa else "")
        for name, figure in figures.items()
        if figure.value is not None
    ]
    yield f"Agreement: {', '.join(known)}." if known else f"Agreement: {agreement.alpha.reason}"
    if known:
        yield from agreement.notes


def _figure(figure: Figure) -> str:
    interval = "" if figure.low is None else f" (95% interval {figure.low:.2f} to {figure.high:.2f})"
    return f"{figure.value:.2f}{interval}"


def _range(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}-{high}"


def _number(value: object, form: str = ".2f") -> str:
    return NONE if value is None else format(value, form)


def _table(rows: Sequence[dict[str, str]]) -> Iterator[str]:
    """Names to the left and figures to the right. A column without any figure is left out."""
    if not rows:
        return
    headings = [heading for heading in rows[0] if any(row[heading] != NONE for row in rows)]
    names = {headings[0], "A", "B", "Verdict"}
    widths = {heading: max(len(heading), *(len(row[heading]) for row in rows)) for heading in headings}
    yield ""
    for row in (dict(zip(headings, headings, strict=True)), *rows):
        cells = (
            f"{row[heading]:{'<' if heading in names else '>'}{width}}" for heading, width in widths.items()
        )
        yield "  ".join(cells).rstrip()
