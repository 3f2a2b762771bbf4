"""How an upload of judgments is to be read, as it is kept with the upload."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from exchange import uploads
from exchange.formats.judgments.roles import JudgmentRole
from exchange.formats.judgments.weights import weight_key
from exchange.models import Upload

_STRUCTURE = ("format", "encoding", "sheet")


@dataclass(frozen=True)
class JudgmentChoices:
    """The arguments of `read_judgments`, and the languages. Whatever is empty is recognised from the file."""

    format: str = ""
    encoding: str = ""
    sheet: str = ""
    source_language: str = ""
    target_language: str = ""
    roles: dict[str, str] = field(default_factory=dict)
    score_columns: list[str] = field(default_factory=list)
    directions: dict[str, str] = field(default_factory=dict)
    lower_is_better: list[str] | None = None
    weights: dict[str, float] = field(default_factory=dict)
    missing_rows: str = ""

    def changed(self, changes: Mapping[str, Any]) -> "JudgmentChoices":
        """Roles, directions and weights add to the earlier ones, and None takes one back."""
        roles, weights = changes.get("roles", {}), changes.get("weights", {})
        is_other_table = any(
            changes.get(name, getattr(self, name)) != getattr(self, name) for name in _STRUCTURE
        )
        # A column that is made the annotator takes that role from the one that had it.
        taken = {role for role in roles.values() if role and JudgmentRole(role).is_single}
        reweighed = set(map(weight_key, weights))
        earlier: dict[str, dict[str, Any]] = {
            "roles": {}
            if is_other_table
            else {c: role for c, role in self.roles.items() if role not in taken},
            "directions": {} if "lower_is_better" in changes else self.directions,
            "weights": {name: w for name, w in self.weights.items() if weight_key(name) not in reweighed},
        }
        merged = {
            name: {key: value for key, value in (kept | changes.get(name, {})).items() if value is not None}
            for name, kept in earlier.items()
        }
        return replace(self, **{**changes, **merged})


def choices_of(upload: Upload) -> JudgmentChoices:
    return JudgmentChoices(**upload.choices)


def choose(upload: Upload, changes: Mapping[str, Any]) -> None:
    """Change the upload's `name`, and fields of `JudgmentChoices`."""
    changes = dict(changes)
    upload.name = changes.pop("name", upload.name)
    upload.choices = asdict(choices_of(upload).changed(changes))
    uploads.save_choices(upload)
