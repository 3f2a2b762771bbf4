"""System against system."""

from collections.abc import Sequence
from dataclasses import replace

from analytics.charts.intervals import Estimate, interval_chart
from analytics.figures import Finding, Topic
from analytics.stats.results import Analysis, Pair
from analytics.stats.why import Slices
from analytics.tables import (
    INTERVAL,
    MISSING,
    Cell,
    Column,
    Table,
    count,
    interval,
    number,
    probability,
    words,
    written,
)
from core.charts import Chart

MOST_PAIRS_DRAWN = 10
MOST_RIVALS_DRAWN = 12


def lead_of(topic: Topic, pair: Pair) -> tuple[float | None, float | None, float | None]:
    """How far `a` is ahead, with the interval: its share of the wins, or in scale points."""
    if topic.ranking:
        return pair.rate, pair.rate_low, pair.rate_high
    if pair.difference is None or pair.low is None or pair.high is None:
        return pair.difference and topic.sign * pair.difference, None, None
    low, high = sorted((topic.sign * pair.low, topic.sign * pair.high))
    return topic.sign * pair.difference, low, high


def _estimates(topic: Topic, pairs: Sequence[Pair]) -> list[Estimate]:
    found = []
    for pair in pairs:
        value, low, high = lead_of(topic, pair)
        if value is not None:
            text = written(value, ".0%" if topic.ranking else "+.2f")
            colour = topic.colours.get(pair.a if value >= 0.5 * topic.ranking else pair.b)
            found.append(Estimate(pair.a, pair.b, value, low, high, text, colour, pair.better is not None))
    return found


def _chart(
    topic: Topic, name: str, title: str, estimates: Sequence[Estimate], note: str, systems: Sequence[str]
) -> Chart | None:
    if not estimates:
        return None
    axis = (
        "Decided comparisons that the first wins" if topic.ranking else "Points by which the first is better"
    )
    lowest, highest = topic.criterion.minimum, topic.criterion.maximum
    reach = None if topic.ranking or lowest is None or highest is None else highest - lowest
    chart = interval_chart(name, title, estimates, axis=axis, shares=topic.ranking, reach=reach, note=note)
    details = [] if topic.ranking else [f"Judged on a scale {topic.scale}."]
    return replace(chart, details=details, legend={system: topic.colours.get(system) for system in systems})


def pairs_chart(finding: Finding) -> Chart | None:
    pairs, note = (
        finding.result.pairs,
        "Bars are 95% intervals, in the colour of the system ahead. "
        "A filled dot marks two systems that can be told apart.",
    )
    if len(pairs) > MOST_PAIRS_DRAWN:
        leader = finding.result.systems[0].name
        pairs = tuple(pair for pair in pairs if pair.a == leader)[:MOST_RIVALS_DRAWN]
        note += " Only the leader's pairs are drawn; the table has them all."
    title = "preferences" if finding.ranking else "differences"
    return _chart(
        finding,
        f"{finding.slug}-intervals",
        f"{finding.label}: {title} between systems",
        _estimates(finding, pairs),
        note,
        [name for pair in pairs for name in (pair.a, pair.b)],
    )


def _lead_cells(topic: Topic, pair: Pair, url: str = "") -> list[Cell]:
    value, low, high = lead_of(topic, pair)
    form = ".1%" if topic.ranking else ".2f"
    return [number(value, form, strong=pair.better is not None, url=url), interval(low, high, form)]


def _lead_columns(topic: Topic) -> list[Column]:
    return [Column("First wins" if topic.ranking else "First better by"), INTERVAL]


def _verdict(pair: Pair) -> Cell:
    return Cell(
        f"{pair.better} is better" if pair.better else "not tested" if pair.low is None else "cannot tell"
    )


def pairs_table(finding: Finding) -> Table | None:
    pairs = [replace(pair, better=None) if finding.by_looks else pair for pair in finding.result.pairs]
    if not pairs:
        return None
    columns = [words("First"), words("Second"), *_lead_columns(finding)]
    columns += [*map(Column, ("Wins", "Ties", "Losses", "p", "Holm p")), words("Difference")]
    rows = [
        [
            finding.system(pair.a),
            finding.system(pair.b),
            *_lead_cells(finding, pair, finding.behind(system=pair.b, against=pair.a)),
            count(pair.wins, url=finding.behind(system=pair.b, against=pair.a)),
            count(pair.ties),
            count(pair.losses, url=finding.behind(system=pair.a, against=pair.b)),
            probability(pair.p),
            probability(pair.p_holm),
            Cell(MISSING) if finding.by_looks else _verdict(pair),
        ]
        for pair in pairs
    ]
    counted = "comparisons; the share leaves out ties" if finding.ranking else "listings"
    notes = [f"Wins, ties and losses are those of the first system and count {counted}."]
    if finding.by_looks:
        notes.append(
            "These figures use all judgments so far. Their intervals hold at any time, so they are wider "
            "than those of the planned looks, which decide."
        )
    elif any(pair.better is None and pair.low is not None for pair in pairs):
        notes.append("“Cannot tell” does not mean that there is no difference: see the interval.")
    notes += dict.fromkeys(pair.reason for pair in pairs if pair.reason)
    title = f"{finding.label}: each pair of systems"
    return Table(f"{finding.slug}-pairs", title, columns, rows, notes).without_empty_columns()


def exclusions_table(finding: Finding, with_excluded: Analysis) -> Table | None:
    others = {(pair.a, pair.b): pair for pair in with_excluded[finding.criterion.name].pairs}
    rows = []
    for pair in finding.result.pairs:
        other = others.get((pair.a, pair.b)) or _turned(others[pair.b, pair.a])
        rows += [
            [
                finding.system(pair.a),
                finding.system(pair.b),
                Cell(who),
                *_lead_cells(finding, one),
                _verdict(one),
            ]
            for who, one in (("left out", pair), ("included", other))
        ]
    columns = [
        *map(words, ("First", "Second", "Excluded annotators")),
        *_lead_columns(finding),
        words("Difference"),
    ]
    title = f"{finding.label}: with and without the excluded annotators"
    return Table(f"{finding.slug}-exclusions", title, columns, rows) if rows else None


def _turned(pair: Pair) -> Pair:
    """The same pair from the other side."""

    def minus(whole: float, value: float | None) -> float | None:
        return None if value is None else whole - value

    return replace(
        pair,
        a=pair.b,
        b=pair.a,
        difference=minus(0, pair.difference),
        low=minus(0, pair.high),
        high=minus(0, pair.low),
        wins=pair.losses,
        losses=pair.wins,
        rate=minus(1, pair.rate),
        rate_low=minus(1, pair.rate_high),
        rate_high=minus(1, pair.rate_low),
    )


def slice_pairs(slices: Slices, a: str, b: str) -> dict[str, Pair]:
    """`a` against `b`, by the slice's label."""
    return {
        part.label: pair if pair.a == a else _turned(pair)
        for part in slices.slices
        for pair in part.pairs
        if {pair.a, pair.b} == {a, b}
    }


def slices_chart(topic: Topic, slices: Slices, a: str, b: str, way: str) -> Chart | None:
    estimates = [
        replace(estimate, right=label, left="")
        for label, pair in slice_pairs(slices, a, b).items()
        for estimate in _estimates(topic, [pair])
    ]
    note = "Exploratory. Bars are 95% intervals, and a colour is that of the system ahead."
    return _chart(
        topic, "slice-intervals", f"{topic.label}: {a} against {b}, by {way}", estimates, note, (a, b)
    )


def slices_pairs_table(topic: Topic, slices: Slices, a: str, b: str, way: str) -> Table | None:
    rows = []
    for label, pair in slice_pairs(slices, a, b).items():
        url = topic.behind(system=b, against=a, by=slices.column, slice=label)
        tally = map(count, (pair.wins, pair.ties, pair.losses))
        rows.append([Cell(label), *_lead_cells(topic, pair, url), *tally])
    columns = [words("Slice"), *_lead_columns(topic), *map(Column, ("Wins", "Ties", "Losses"))]
    title = f"{topic.label}: {a} against {b}, by {way}"
    return Table("slice-pairs", title, columns, rows, [slices.note]) if rows else None


def slices_table(topic: Topic, slices: Slices, systems: Sequence[str], way: str) -> Table:
    rows = []
    for part in slices.slices:
        within = {"by": slices.column, "slice": part.label}
        figures = {
            system.name: number(
                system.expected_wins.value if system.expected_wins else system.summary.mean,
                url=topic.behind(system=system.name, **within),
            )
            for system in part.systems
        }
        rows.append(
            [
                Cell(part.label, url=topic.behind(**within)),
                count(part.counts.listings),
                count(part.counts.judgments),
                *([figures.get(name, Cell(MISSING)) for name in systems] or [number(part.mean)]),
            ]
        )
    columns = [words("Slice"), *map(Column, ("Listings", "Judgments", *(systems or ["Mean"])))]
    notes = ["Exploratory.", "Figures are Expected Wins." if topic.ranking else f"Means, {topic.direction}."]
    if slices.omitted:
        notes.append(f"The smallest slices are left out: {slices.omitted:,} of them.")
    return Table("slices", f"{topic.label} by {way}", columns, rows, notes)
