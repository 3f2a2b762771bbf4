"""How an upload of judgments is to be read, as it is kept with the upload."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from exchange import uploads
from exchange.models import Upload


@dataclass(frozen=True)
class JudgmentChoices:
    """Whatever is empty is recognised from the file."""

    format: str = ""
    encoding: str = ""
    sheet: str = ""
    source_language: str = ""
    target_language: str = ""
    score_columns: list[str] = field(default_factory=list)
    # Of the scores and metrics whose file declares no direction, all those where lower is better.
    lower_is_better: list[str] | None = None


def choices_of(upload: Upload) -> JudgmentChoices:
    return JudgmentChoices(**upload.choices)


def choose(upload: Upload, changes: Mapping[str, Any]) -> None:
    """Change the upload's `name`, and fields of `JudgmentChoices`."""
    changes = dict(changes)
    upload.name = changes.pop("name", upload.name)
    upload.choices = asdict(replace(choices_of(upload), **changes))
    uploads.save_choices(upload)
