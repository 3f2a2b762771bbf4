"""What a job stores about one criterion."""

from dataclasses import dataclass

from analytics.stats.meta import results

# Raise this when the stored fields change, so that results are computed again.
VERSION = 2


@dataclass(frozen=True)
class ScoreOrigin:
    """Where a metric's scores came from."""

    name: str
    signature: str
    decimals: int


@dataclass(frozen=True)
class Findings:
    evaluation: results.MetaEvaluation
    sources: tuple[ScoreOrigin, ...]
    notes: tuple[str, ...]  # on what was left out
    cautions: tuple[str, ...]  # on the metrics themselves
