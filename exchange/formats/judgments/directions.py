"""Which end of each criterion is better, where the user says so."""

from dataclasses import replace

from core.criteria import Criterion
from exchange.formats.judgments import FORMATS, names
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.judgments.choices import JudgmentChoices
from exchange.formats.judgments.weights import unknown_weights
from exchange.formats.table import column_key


def is_declared(found: JudgmentFile, criterion: Criterion) -> bool:
    """Whether the file says which end is better, in which case a choice for all scores does not apply."""
    return FORMATS[found.format].declares_direction or criterion.kind == "rank" or is_fixed(found, criterion)


def is_fixed(found: JudgmentFile, criterion: Criterion) -> bool:
    """Whether the other direction would make no sense, as for a penalty that was added up here."""
    is_ranking = criterion.kind == "rank" and FORMATS[found.format].declares_direction
    return criterion.name in found.penalties or (is_ranking and found.format != "evalsite")


def set_directions(found: JudgmentFile, choices: JudgmentChoices) -> None:
    for at, criterion in enumerate(found.criteria):
        lower = choices.lower_is_better
        if criterion.name in choices.directions and not is_fixed(found, criterion):
            lower = choices.directions[criterion.name] == "lower"
        elif lower is None or is_declared(found, criterion):
            continue
        elif isinstance(lower, list):
            # "MQM score" may be a penalty or a quality, and an empty list says that it is a quality.
            is_quality = not lower and names.MQM_SCORE.match(column_key(criterion.name))
            lower = not is_quality and (criterion.lower_is_better or criterion.name in lower)
        found.criteria[at] = replace(criterion, lower_is_better=lower)


def unused_choices(found: JudgmentFile, choices: JudgmentChoices) -> list[str]:
    """A sentence for each chosen direction or weight that changes nothing, and so may be misspelt."""
    free = [c.name for c in found.criteria if not is_fixed(found, c)] + list(found.metrics.columns[2:])
    remedy = f" Choose one of: {', '.join(free)}." if free else ""
    unknown = [name for name in choices.directions if name not in free]
    directions = [f"There is no criterion “{name}” whose direction can change.{remedy}" for name in unknown]
    return directions + unknown_weights(found.weights, choices.weights)
