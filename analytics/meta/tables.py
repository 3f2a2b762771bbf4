"""The tables of a meta-evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from analytics.meta.findings import Findings
from analytics.stats.decisions import ALPHA
from analytics.stats.meta.results import Correlation, Correlations, Estimate, MetricResult
from core.criteria import Criterion
from core.tables import (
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
from core.wording import counted

COEFFICIENTS = ("pearson", "spearman")
RANKINGS = {
    "decided": "Decided pairs",
    "acc_eq": "Tie-calibrated",
    "pearson": "Pearson, PERM-BOTH",
    "williams": "Pearson, Williams",
}
UNDEFINED = Estimate(None)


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
        """The one that the advice follows."""
        rankings = self.findings.evaluation.rankings
        return next((rankings[name].ranks for name in ("decided", "pearson") if name in rankings), {})

    @cached_property
    def metrics(self) -> list[MetricResult]:
        """The best first. One that lacks systems says so in its label, since its figures do not compare."""
        places = {name: place for place, name in enumerate(self._ranking)}
        found = sorted(self.findings.evaluation.metrics, key=lambda one: places.get(one.name, len(places)))
        return [
            replace(one, label=f"{one.label} (lacks {counted(len(one.lacks), 'system')})")
            if one.lacks
            else one
            for one in found
        ]

    @cached_property
    def _incomparable(self) -> set[str]:
        return {metric.label for metric in self.metrics if metric.lacks}

    @cached_property
    def correlated(self) -> dict[str, Correlations]:
        return {metric.name: metric.correlations for metric in self.metrics if metric.correlations}

    def label(self, name: str) -> str:
        return next(metric.label for metric in self.metrics if metric.name == name)

    def form(self, metric: MetricResult) -> str:
        return next(f".{one.decimals}f" for one in self.findings.sources if one.name == metric.name)

    def summary(self) -> Table:
        columns = [Column(label) for label in ("Rank", "Agrees", "Pearson", "Systems in order")]
        rows = [
            [
                Cell(metric.label, strong=metric.name in self.findings.evaluation.advice.metrics),
                count(self.ranks.get(metric.name)),
                number(metric.sentences.decided.value if metric.sentences else None, ".1%"),
                number(metric.correlations.pooled.pearson.value if metric.correlations else None, ".3f"),
                Cell(f"{s.agreeing_pairs} of {s.pairs}" if (s := metric.systems).pairs else MISSING),
            ]
            for metric in self.metrics
        ]
        notes = [
            *(["Metrics that cannot be told apart share a rank."] if self.ranks else []),
            "Agrees: how often the metric prefers what the annotators preferred; its own tie counts half.",
            "Systems in order: the pairs of systems that it orders as they do.",
        ]
        return Table(
            "summary", "All metrics", [words("Metric"), *columns], rows, notes
        ).without_empty_columns()

    def by_system(self, coefficient: str) -> Table:
        """Tables 2 to 5 of Echizen-ya et al."""
        systems = list(dict.fromkeys(name for found in self.correlated.values() for name in found.by_system))
        grid = {
            self.label(name): [
                getattr(one, coefficient) if one else UNDEFINED
                for one in (*map(found.by_system.get, systems), found.average, found.pooled)
            ]
            for name, found in self.correlated.items()
        }
        return Table(
            coefficient,
            f"{coefficient.title()}'s correlation, by system",
            [words("Metric"), *map(Column, [*systems, "Average", "All pooled"])],
            _with_best(grid, self._incomparable),
            ["Bold: the highest in its column.", *_reasons([one for row in grid.values() for one in row])],
        )

    def by_type(self, coefficient: str) -> Table | None:
        """Their Tables 6 and 7."""
        averages = self.findings.evaluation.type_averages
        if not averages:
            return None
        ways = [(kind, way) for kind in averages for way in ("pooled", "within")]

        def line(by_type: Mapping[str, object]) -> list[Estimate]:
            return [
                getattr(getattr(by_type[kind], way), coefficient) if kind in by_type else UNDEFINED
                for kind, way in ways
            ]

        grid = {self.label(name): line(found.by_type) for name, found in self.correlated.items()}
        rows = _with_best(grid, self._incomparable)
        rows.append([Cell("Average"), *(number(one.value, ".3f") for one in line(averages))])
        members = next(m.correlations.by_type for m in self.metrics if m.correlations and not m.lacks)
        notes = [
            "Pooled takes all outputs of a type together, which adds the differences between its systems.",
            "Within is the mean of its systems' own correlations.",
            *(f"{kind}: {', '.join(one.systems)}." for kind, one in members.items()),
        ]
        columns = [words("Metric"), *(Column(f"{kind}, {way}") for kind, way in ways)]
        return Table(
            f"{coefficient}-by-type", f"{coefficient.title()}'s correlation, by type", columns, rows, notes
        )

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
            rows += [
                [
                    Cell(self.label(metric)),
                    Cell(part),
                    count(one.points),
                    *_told(one.pearson),
                    *_told(one.spearman),
                ]
                for part, one in parts
            ]
        columns = [words("Metric"), words("Outputs of"), Column("Outputs")]
        for coefficient in map(str.title, COEFFICIENTS):
            columns += [Column(coefficient), replace(INTERVAL, label=f"{coefficient}, 95%")]
        return Table("intervals", "Correlations with their intervals", columns, rows)

    def accuracies(self) -> Table:
        rows = [
            [
                Cell(metric.label),
                *_told(metric.sentences.decided if metric.sentences else UNDEFINED, ".1%"),
                *_told(metric.sentences.tie_calibrated if metric.sentences else UNDEFINED, ".1%"),
                number(metric.sentences.epsilon if metric.sentences else None, self.form(metric)),
                number(metric.correlations.kendall.value if metric.correlations else None, ".3f"),
            ]
            for metric in self.metrics
        ]
        columns = [words("Metric")]
        for label in ("Decided pairs", "Tie-calibrated"):
            columns += [Column(label), replace(INTERVAL, label=f"{label}, 95%")]
        columns += [Column("Ties up to"), Column("Kendall's τ")]
        notes = ["On decided pairs a coin gets 50%."]
        if (ties := self.findings.evaluation.tie_rate.value) is not None:
            notes.append(f"Tie-calibrated, a metric that ties every pair gets {written(ties, '.1%')}.")
        return Table(
            "accuracies", "Ordering two outputs of a listing", columns, rows, notes
        ).without_empty_columns()

    def system_accuracies(self) -> Table:
        rows = [
            [
                Cell(metric.label),
                *_told(metric.systems.pairwise_accuracy, ".1%"),
                number(metric.systems.soft_pairwise_accuracy.value, ".1%"),
                number(metric.systems.correlation.pearson.value, ".3f"),
                number(metric.systems.correlation.spearman.value, ".3f"),
            ]
            for metric in self.metrics
        ]
        labels = ("Soft pairwise accuracy", "Pearson", "Spearman")
        columns = [words("Metric"), Column("Pairwise accuracy"), INTERVAL, *map(Column, labels)]
        notes = _reasons(
            [e for m in self.metrics for e in (m.systems.pairwise_accuracy, m.systems.correlation.pearson)]
        )
        return Table(
            "system-accuracies", "Ordering whole systems", columns, rows, notes
        ).without_empty_columns()

    def system_scores(self) -> Table:
        is_rank = self.criterion.kind == "rank"
        human = _heading(
            "Expected Wins" if is_rank else "Annotators", self.criterion.lower_is_better and not is_rank
        )
        rows = [
            [
                Cell(system, colour=self.colours.get(system)),
                number(score),
                *(number(metric.systems.scores.get(system), self.form(metric)) for metric in self.metrics),
            ]
            for system, score in self.findings.evaluation.human_scores.items()
        ]
        headings = [human, *(_heading(metric.label, metric.lower_is_better) for metric in self.metrics)]
        columns = [words("System"), *map(Column, headings)]
        return Table("system-scores", "The systems' scores on the judged listings", columns, rows)

    def rankings(self) -> Table:
        rankings = self.findings.evaluation.rankings
        rows = [
            [Cell(m.label), *(count(one.ranks.get(m.name)) for one in rankings.values())]
            for m in self.metrics
        ]
        notes = [
            "A rank ends before the first metric that one of its own beats (one-sided, 5%, unadjusted).",
            *(f"{RANKINGS[name]}: {one.method}." for name, one in rankings.items()),
        ]
        columns = [words("Metric"), *(Column(RANKINGS[name]) for name in rankings)]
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


def _heading(label: str, lower_is_better: bool) -> str:
    return f"{label} {'↓' if lower_is_better else '↑'}"


def _told(estimate: Estimate, form: str = ".3f") -> tuple[Cell, Cell]:
    return number(estimate.value, form), interval(estimate.low, estimate.high, form)


def _reasons(estimates: Sequence[Estimate]) -> list[str]:
    return list(dict.fromkeys(one.reason for one in estimates if one.value is None and one.reason))


def _with_best(grid: Mapping[str, Sequence[Estimate]], incomparable: set[str]) -> list[list[Cell]]:
    columns = zip(*(row for label, row in grid.items() if label not in incomparable), strict=True)
    best = [max((one.value for one in column if one.value is not None), default=None) for column in columns]
    return [
        [
            Cell(label),
            *(
                number(one.value, ".3f", strong=one.value == top and label not in incomparable)
                for one, top in zip(row, best, strict=True)
            ),
        ]
        for label, row in grid.items()
    ]
