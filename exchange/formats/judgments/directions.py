"""Which end of each criterion is better, where the user says so."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from core.criteria import Criterion
from exchange.formats.judgments import FORMATS, names
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.table import column_key


def is_declared(found: JudgmentFile, criterion: Criterion) -> bool:
    """Whether the file says which end is better, so that a choice for all scores passes it by."""
    return FORMATS[found.format].declares_direction or criterion.kind == "rank" or is_fixed(found, criterion)


def is_fixed(found: JudgmentFile, criterion: Criterion) -> bool:
    """Whether the other direction would make no sense, as for a penalty that was added up here."""
    is_ranking = criterion.kind == "rank" and FORMATS[found.format].declares_direction
    return criterion.name in found.penalties or (is_ranking and found.format != "evalsite")


def directed(
    found: JudgmentFile, lower_is_better: bool | Collection[str] | None, directions: Mapping[str, str]
) -> JudgmentFile:
    criteria = []
    for criterion in found.criteria:
        lower = criterion.lower_is_better
        if criterion.name in directions and not is_fixed(found, criterion):
            lower = directions[criterion.name] == "lower"
        elif lower_is_better is not None and not is_declared(found, criterion):
            lower = (
                lower_is_better if isinstance(lower_is_better, bool) else _listed(criterion, lower_is_better)
            )
        criteria.append(replace(criterion, lower_is_better=lower))
    return replace(found, criteria=tuple(criteria))


def _listed(criterion: Criterion, lower: Collection[str]) -> bool:
    """A list that names other columns leaves a penalty one. An empty list settles what "MQM score" is."""
    if not lower and names.MQM_SCORE.match(column_key(criterion.name)):
        return False
    return criterion.lower_is_better or criterion.name in lower


def unknown_directions(found: JudgmentFile, directions: Collection[str]) -> list[str]:
    """A sentence for each chosen direction that turns nothing."""
    free = [c.name for c in found.criteria if not is_fixed(found, c)] + list(found.metrics.columns[2:])
    remedy = f" Choose one of: {', '.join(free)}." if free else ""
    unknown = [name for name in directions if name not in free]
    return [f"There is no criterion “{name}” whose direction can change.{remedy}" for name in unknown]
