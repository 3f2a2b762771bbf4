"""Automatic metrics, free of Django.

    scores = load("bleu", Settings(language="de")).score(outputs, references)

Store `scores.signature` and `scores.statistics`. `formula(signature)` later turns any rows of those
statistics into a score, and `significance` into p-values and intervals, without the texts. Only `score`
imports numba, and only `score` and `signature` import sacreBLEU.
"""

from pkgutil import resolve_name

from core.errors import Refusal
from translation.metrics.base import Formula, Metric, Scores, signature_fields
from translation.metrics.settings import Settings
from translation.metrics.uploaded import Uploaded

__all__ = [
    "DEFAULT",
    "METRICS",
    "Formula",
    "Metric",
    "Scores",
    "Settings",
    "Uploaded",
    "formula",
    "kinds",
    "load",
]

METRICS = {
    "bleu": "translation.metrics.bleu.Bleu",
    "chrf": "translation.metrics.chrf.Chrf",
    "chrf3": "translation.metrics.chrf.Chrf3",
    "ter": "translation.metrics.ter.Ter",
}
DEFAULT = ("bleu", "chrf3", "ter")


def kinds() -> dict[str, type[Metric]]:
    """Every metric's class by name, for its `label`, `summary`, `higher_is_better`, `decimals` and `options`."""
    return {name: resolve_name(path) for name, path in METRICS.items()}


def load(name: str, settings: Settings | None = None) -> Metric:
    """The metric of this name. An option follows a colon, as in `impact:stem`."""
    kind, _, option = name.strip().lower().partition(":")
    if kind not in METRICS:
        raise Refusal(f"There is no metric called {kind!r}. Choose from {', '.join(METRICS)}.")
    return resolve_name(METRICS[kind])(settings or Settings(), option)


def formula(signature: str) -> Formula:
    """What turns the statistics stored under this signature into scores."""
    name, fields = signature_fields(signature)
    if name == Uploaded.kind:
        return Uploaded.from_fields(fields)
    return load(name, Settings(language=fields.get("lang", "")))
