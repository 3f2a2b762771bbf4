"""The tables of a meta-evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from analytics.figures import INTERVAL
from analytics.meta.status import MetaFigures
from analytics.stats.decisions import ALPHA, CONFIDENCE
from analytics.stats.meta.results import Correlation, SystemAgreement
from analytics.stats.results import Figure
from core.criteria import Criterion
from core.tables import (
    MISSING,
    Cell,
    CellsByColumn,
    Column,
    Table,
    count,
    interval,
    number,
    probability,
    with_directions,
    words,
)
from core.wording import ARROWS, counted, with_arrow

COEFFICIENTS = ("pearson", "spearman")
RANKINGS = {
    "decided": "Decided pairs",
    "acc_eq": "Tie-calibrated",
    "pearson": "Pearson, PERM-BOTH",
    "williams": "Pearson, Williams",
}
METRIC = words("Metric")
UNDEFINED = Figure()
MOST_ROWS = 120  # of intervals, on a page


class Tables:
    def __init__(self, findings: MetaFigures, criterion: Criterion, colours: Mapping[str, int]) -> None:
        self.evaluation, self.criterion, self.colours = findings.evaluation, criterion, colours
        rankings = self.evaluation.rankings
        # The ranks are those that the advice follows. None are shown while the metrics may not be tested.
        ranks = next((rankings[name].ranks for name in ("decided", "pearson") if name in rankings), {})
        self.ranks = ranks if self.evaluation.final else {}
        order = {name: at for at, name in enumerate(ranks)}
        best_first = sorted(self.evaluation.metrics, key=lambda one: order.get(one.name, len(order)))
        # A metric that lacks systems says so in its label, since its figures do not compare.
        self.metrics = [
            replace(one, label=f"{one.label} (lacks {counted(len(one.lacks), 'system')})")
            if one.lacks
            else one
            for one in best_first
        ]
        self.correlated = {one.name: one.correlations for one in self.metrics if one.correlations}
        self.labels = {one.name: one.label for one in self.metrics}
        self.forms = {source.name: f".{source.decimals}f" for source in findings.sources}

    def summary(self) -> Table:
        rows: list[CellsByColumn] = [
            {
                METRIC: Cell(one.label, strong=one.name in self.evaluation.advice.metrics),
                "Rank": count(self.ranks.get(one.name)),
                "Agrees": number(one.decided.value, ".1%"),
                "Pearson": number(one.pearson.value, ".3f"),
                "Systems in order": Cell(_in_order(one.systems)),
            }
            for one in self.metrics
        ]
        notes = [
            *(["Metrics that cannot be told apart share a rank."] if self.ranks else []),
            "Agrees: how often the metric prefers what the annotators preferred; its own tie counts half.",
            "Systems in order: the pairs of systems that it orders as they do.",
        ]
        return Table.of("summary", "All metrics", rows, notes)

    def by_system(self, coefficient: str) -> Table:
        """Tables 2 to 5 of Echizen-ya et al."""
        systems = list(dict.fromkeys(name for found in self.correlated.values() for name in found.by_system))
        grid = {
            name: [
                getattr(one, coefficient) if one else UNDEFINED
                for one in (*map(found.by_system.get, systems), found.average, found.pooled)
            ]
            for name, found in self.correlated.items()
        }
        return Table(
            coefficient,
            f"{coefficient.title()}'s correlation, by system",
            [METRIC, *map(Column, [*systems, "Average", "All pooled"])],
            self._with_best(grid),
            ["Bold: the highest in its column.", *_reasons([one for row in grid.values() for one in row])],
        )

    def by_type(self, coefficient: str) -> Table | None:
        """Tables 6 and 7 of Echizen-ya et al."""
        if not (averages := _by_way(self.evaluation.type_averages)):
            return None

        def line(found: Mapping[str, Correlation]) -> list[Figure]:
            return [getattr(found[way], coefficient) if way in found else UNDEFINED for way in averages]

        rows = self._with_best({name: line(_by_way(one.by_type)) for name, one in self.correlated.items()})
        rows.append([Cell("Average"), *(number(one.value, ".3f") for one in line(averages))])
        members = next(m.correlations.by_type for m in self.metrics if m.correlations and not m.lacks)
        notes = [
            "Pooled takes all outputs of a type together, which adds the differences between its systems.",
            "Within is the mean of its systems' own correlations.",
            *(f"{kind}: {', '.join(one.systems)}." for kind, one in members.items()),
        ]
        title = f"{coefficient.title()}'s correlation, by type"
        return Table(f"{coefficient}-by-type", title, [METRIC, *map(Column, averages)], rows, notes)

    def _with_best(self, grid: Mapping[str, Sequence[Figure]]) -> list[list[Cell]]:
        """A row for each metric's name. Bold goes to a column's highest among those that lack no system."""
        whole = {metric.name for metric in self.metrics if not metric.lacks}
        columns = zip(*(row for name, row in grid.items() if name in whole), strict=True)
        best = [max((f.value for f in column if f.value is not None), default=None) for column in columns]
        rows = []
        for name, row in grid.items():
            pairs = zip(row, best, strict=True)
            cells = (
                number(one.value, ".3f", strong=one.value == top and name in whole) for one, top in pairs
            )
            rows.append([Cell(self.labels[name]), *cells])
        return rows

    def intervals(self) -> Table:
        rows = []
        for metric, found in self.correlated.items():
            parts: list[tuple[str, Correlation]] = [
                *found.by_system.items(),
                ("Average over systems", found.average),
                *_by_way(found.by_type).items(),
                (f"Average over {self.criterion.noun}s", found.per_listing),
                ("All pooled", found.pooled),
            ]
            for part, one in parts:
                figures = [*_told(one.pearson), *_told(one.spearman)]
                rows.append([Cell(self.labels[metric]), Cell(part), count(one.points), *figures])
        columns = [METRIC, words("Outputs of"), Column("Outputs")]
        for coefficient in map(str.title, COEFFICIENTS):
            columns += [Column(coefficient), _interval_of(coefficient)]
        title = "Correlations with their intervals"
        return Table("intervals", title, columns, rows, rows_on_a_page=MOST_ROWS)

    def accuracies(self) -> Table:
        rows: list[CellsByColumn] = [
            {
                METRIC: Cell(one.label),
                **_share("Decided pairs", one.decided),
                **_share("Tie-calibrated", one.sentences.tie_calibrated if one.sentences else UNDEFINED),
                "Ties up to": number(one.sentences.epsilon if one.sentences else None, self.forms[one.name]),
                "Kendall's τ": number(one.correlations.kendall.value if one.correlations else None, ".3f"),
            }
            for one in self.metrics
        ]
        notes = ["On decided pairs a coin gets 50%."]
        if (ties := self.evaluation.tie_rate.value) is not None:
            notes.append(f"Tie-calibrated, a metric that ties every pair gets {ties:.1%}.")
        return Table.of("accuracies", f"Ordering two outputs of a {self.criterion.noun}", rows, notes)

    def system_accuracies(self) -> Table:
        rows: list[CellsByColumn] = [
            {
                METRIC: Cell(one.label),
                **_share("Pairwise accuracy", one.systems.pairwise_accuracy, INTERVAL),
                "Soft pairwise accuracy": number(one.systems.soft_pairwise_accuracy.value, ".1%"),
                "Pearson": number(one.systems.correlation.pearson.value, ".3f"),
                "Spearman": number(one.systems.correlation.spearman.value, ".3f"),
            }
            for one in self.metrics
        ]
        notes = _reasons(
            [e for m in self.metrics for e in (m.systems.pairwise_accuracy, m.systems.correlation.pearson)]
        )
        return Table.of("system-accuracies", "Ordering whole systems", rows, notes)

    def system_scores(self) -> Table:
        human = "Expected Wins" if self.criterion.kind == "rank" else "Annotators"
        rows = [
            [
                Cell(system, colour=self.colours.get(system)),
                number(score),
                *(number(one.systems.scores.get(system), self.forms[one.name]) for one in self.metrics),
            ]
            for system, score in self.evaluation.human_scores.items()
        ]
        headings = [with_arrow(human, self.criterion.lead_sign < 0)]
        headings += [with_arrow(metric.label, metric.lower_is_better) for metric in self.metrics]
        downward = [self.criterion.lead_sign < 0, *(metric.lower_is_better for metric in self.metrics)]
        columns = [words("System"), *with_directions([*map(Column, headings)], downward)]
        title = f"The systems' scores on the judged {self.criterion.noun}s"
        return Table("system-scores", title, columns, rows, [ARROWS])

    def rankings(self) -> Table:
        rankings = self.evaluation.rankings
        rows = [
            [Cell(m.label), *(count(one.ranks.get(m.name)) for one in rankings.values())]
            for m in self.metrics
        ]
        notes = [
            "A rank ends before the first metric that one of its own beats "
            f"(one-sided, {ALPHA:.0%}, unadjusted).",
            *(f"{RANKINGS[name]}: {one.method}." for name, one in rankings.items()),
        ]
        columns = [METRIC, *(Column(RANKINGS[name]) for name in rankings)]
        return Table("ranks", "Ranks under each test", columns, rows, notes)

    def tests(self, name: str) -> Table:
        ranking = self.evaluation.rankings[name]
        ps = {(test.better, test.worse): test.p for test in ranking.tests}

        def cell(better: str, worse: str) -> Cell:
            p = ps.get((better, worse))
            return replace(probability(p), strong=p is not None and p < ALPHA)

        order = list(ranking.ranks)
        rows = [[Cell(self.labels[a]), *(cell(a, b) for b in order[1:])] for a in order[:-1]]
        columns = [words("Better"), *(Column(self.labels[worse]) for worse in order[1:])]
        title = f"{RANKINGS[name]}: p-values that the row's metric beats the column's"
        return Table(f"tests-{name.replace('_', '-')}", title, columns, rows, [f"{ranking.method}."])


def _by_way(types: Mapping[str, object]) -> dict[str, Correlation]:
    """Each type's two correlations, by their headings."""
    return {f"{kind}, {way}": getattr(types[kind], way) for kind in types for way in ("pooled", "within")}


def _in_order(systems: SystemAgreement) -> str:
    return f"{systems.agreeing_pairs} of {systems.pairs}" if systems.pairs else MISSING


def _interval_of(label: str) -> Column:
    return replace(INTERVAL, label=f"{label}, {CONFIDENCE}")


def _told(figure: Figure, form: str = ".3f") -> tuple[Cell, Cell]:
    return number(figure.value, form), interval(figure.low, figure.high, form)


def _share(label: str, figure: Figure, spread: Column | None = None) -> CellsByColumn:
    value, ends = _told(figure, ".1%")
    return {label: value, spread or _interval_of(label): ends}


def _reasons(figures: Sequence[Figure]) -> list[str]:
    return list(dict.fromkeys(one.reason for one in figures if one.value is None and one.reason))
