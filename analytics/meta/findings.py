"""What a job stores about one criterion, and the way back from its JSON."""

import json
from dataclasses import asdict, dataclass
from typing import Self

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
        return restore(cls, json.loads(text))
