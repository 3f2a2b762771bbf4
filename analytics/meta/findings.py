"""What a job stores about one criterion, and the way back from its JSON."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from analytics.restoring import restore
from analytics.stats.meta import results

# Raise this when the stored fields change, so that results are computed again.
VERSION = 1


@dataclass(frozen=True)
class Source:
    """Where a metric's scores came from."""

    name: str
    signature: str
    decimals: int


@dataclass(frozen=True)
class Findings:
    evaluation: results.MetaEvaluation
    sources: tuple[Source, ...]
    notes: tuple[str, ...]  # on what was left out
    cautions: tuple[str, ...]  # on the metrics themselves

    def as_json(self) -> str:
        return json.dumps(asdict(self), allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        findings = restore(cls, json.loads(text))
        found = findings.evaluation
        evaluation = replace(
            found,
            metrics=tuple(map(_with_correlations, found.metrics)),
            type_averages=_each(results.TypeAverage, found.type_averages),
            rankings=_each(results.MetricRanking, found.rankings),
        )
        return replace(findings, evaluation=evaluation)


def _each(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    return {name: restore(kind, value) for name, value in stored.items()}


def _with_correlations(metric: results.MetricResult) -> results.MetricResult:
    if (found := metric.correlations) is None:
        return metric
    by_system, by_type = (
        _each(results.Correlation, found.by_system),
        _each(results.TypeCorrelation, found.by_type),
    )
    return replace(metric, correlations=replace(found, by_system=by_system, by_type=by_type))
