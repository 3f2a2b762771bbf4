"""The tables of a meta-evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from analytics.figures import INTERVAL
from analytics.meta.status import Findings
from analytics.stats.decisions import ALPHA, CONFIDENCE
from analytics.stats.meta.results import Correlation, Correlations, MetricResult, SystemAgreement
from analytics.stats.results import Figure
from core.criteria import Criterion
from core.tables import MISSING, Cell, Column, Row, Table, count, interval, number, probability, words
from core.wording import counted, with_arrow

COEFFICIENTS = ("pearson", "spearman")
RANKINGS = {
    "decided": "Decided pairs",
    "acc_eq": "Tie-calibrated",
    "pearson": "Pearson, PERM-BOTH",
    "williams": "Pearson, Williams",
}
METRIC = words("Metric")
UNDEFINED = Figure()


@dataclass(frozen=True)
class Tables:
    findings: Findings
    criterion: Criterion
    colours: Mapping[str, int]  # of the systems

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Empty while the metrics may not be tested."""
        return self._ranking if self.findings.evaluation.final else {}

    @cached_property
    def _ranking(self) -> dict[str, int]:
        """The ranks that the advice follows."""
        rankings = self.findings.evaluation.rankings
        return next((rankings[name].ranks for name in ("decided", "pearson") if name in rankings), {})

    @cached_property
    def metrics(self) -> list[MetricResult]:
        """The best first. One that lacks systems says so in its label, since its figures do not compare."""
        order = {name: at for at, name in enumerate(self._ranking)}
        found = sorted(self.findings.evaluation.metrics, key=lambda one: order.get(one.name, len(order)))
        return [
            replace(one, label=f"{one.label} (lacks {counted(len(one.lacks), 'system')})")
            if one.lacks
            else one
            for one in found
        ]

    @cached_property
    def correlated(self) -> dict[str, Correlations]:
        return {metric.name: metric.correlations for metric in self.metrics if metric.correlations}

    def label(self, name: str) -> str:
        return next(metric.label for metric in self.metrics if metric.name == name)

    def form(self, metric: MetricResult) -> str:
        return next(f".{one.decimals}f" for one in self.findings.sources if one.name == metric.name)

    def summary(self) -> Table:
        rows: list[Row] = [
            {
                METRIC: Cell(one.label, strong=one.name in self.findings.evaluation.advice.metrics),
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
        averages = self.findings.evaluation.type_averages
        if not averages:
            return None
        ways = [(kind, way) for kind in averages for way in ("pooled", "within")]

        def line(by_type: Mapping[str, object]) -> list[Figure]:
            return [
                getattr(getattr(by_type[kind], way), coefficient) if kind in by_type else UNDEFINED
                for kind, way in ways
            ]

        grid = {name: line(found.by_type) for name, found in self.correlated.items()}
        rows = self._with_best(grid)
        rows.append([Cell("Average"), *(number(one.value, ".3f") for one in line(averages))])
        members = next(m.correlations.by_type for m in self.metrics if m.correlations and not m.lacks)
        notes = [
            "Pooled takes all outputs of a type together, which adds the differences between its systems.",
            "Within is the mean of its systems' own correlations.",
            *(f"{kind}: {', '.join(one.systems)}." for kind, one in members.items()),
        ]
        columns = [METRIC, *(Column(f"{kind}, {way}") for kind, way in ways)]
        return Table(
            f"{coefficient}-by-type", f"{coefficient.title()}'s correlation, by type", columns, rows, notes
        )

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
            rows.append([Cell(self.label(name)), *cells])
        return rows

    def intervals(self) -> Table:
        rows = []
        for metric, found in self.correlated.items():
            parts: list[tuple[str, Correlation]] = [
                *found.by_system.items(),
                ("Average over systems", found.average),
                *(
                    (f"{kind}, {way}", getattr(one, way))
                    for kind, one in found.by_type.items()
                    for way in ("pooled", "within")
                ),
                ("Average over listings", found.per_listing),
                ("All pooled", found.pooled),
            ]
            for part, one in parts:
                figures = [*_told(one.pearson), *_told(one.spearman)]
                rows.append([Cell(self.label(metric)), Cell(part), count(one.points), *figures])
        columns = [METRIC, words("Outputs of"), Column("Outputs")]
        for coefficient in map(str.title, COEFFICIENTS):
            columns += [Column(coefficient), _interval_of(coefficient)]
        return Table("intervals", "Correlations with their intervals", columns, rows)

    def accuracies(self) -> Table:
        rows: list[Row] = [
            {
                METRIC: Cell(one.label),
                **_share("Decided pairs", one.decided),
                **_share("Tie-calibrated", one.sentences.tie_calibrated if one.sentences else UNDEFINED),
                "Ties up to": number(one.sentences.epsilon if one.sentences else None, self.form(one)),
                "Kendall's τ": number(one.correlations.kendall.value if one.correlations else None, ".3f"),
            }
            for one in self.metrics
        ]
        notes = ["On decided pairs a coin gets 50%."]
        if (ties := self.findings.evaluation.tie_rate.value) is not None:
            notes.append(f"Tie-calibrated, a metric that ties every pair gets {ties:.1%}.")
        return Table.of("accuracies", "Ordering two outputs of a listing", rows, notes)

    def system_accuracies(self) -> Table:
        rows: list[Row] = [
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
                *(number(metric.systems.scores.get(system), self.form(metric)) for metric in self.metrics),
            ]
            for system, score in self.findings.evaluation.human_scores.items()
        ]
        headings = [with_arrow(human, self.criterion.lead_sign < 0)]
        headings += [with_arrow(metric.label, metric.lower_is_better) for metric in self.metrics]
        columns = [words("System"), *map(Column, headings)]
        return Table("system-scores", "The systems' scores on the judged listings", columns, rows)

    def rankings(self) -> Table:
        rankings = self.findings.evaluation.rankings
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
        ranking = self.findings.evaluation.rankings[name]
        ps = {(test.better, test.worse): test.p for test in ranking.tests}

        def cell(better: str, worse: str) -> Cell:
            p = ps.get((better, worse))
            return replace(probability(p), strong=p is not None and p < ALPHA)

        order = list(ranking.ranks)
        rows = [[Cell(self.label(a)), *(cell(a, b) for b in order[1:])] for a in order[:-1]]
        columns = [words("Better"), *(Column(self.label(worse)) for worse in order[1:])]
        title = f"{RANKINGS[name]}: p-values that the row's metric beats the column's"
        return Table(f"tests-{name.replace('_', '-')}", title, columns, rows, [f"{ranking.method}."])


def _in_order(systems: SystemAgreement) -> str:
    return f"{systems.agreeing_pairs} of {systems.pairs}" if systems.pairs else MISSING


def _interval_of(label: str) -> Column:
    return replace(INTERVAL, label=f"{label}, {CONFIDENCE}")


def _told(figure: Figure, form: str = ".3f") -> tuple[Cell, Cell]:
    return number(figure.value, form), interval(figure.low, figure.high, form)


def _share(label: str, figure: Figure, spread: Column | None = None) -> Row:
    value, ends = _told(figure, ".1%")
    return {label: value, spread or _interval_of(label): ends}


def _reasons(figures: Sequence[Figure]) -> list[str]:
    return list(dict.fromkeys(one.reason for one in figures if one.value is None and one.reason))
