"""How an upload of judgments is to be read, as it is kept with the upload."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from exchange import uploads
from exchange.formats.judgments.choices import JudgmentChoices
from exchange.formats.judgments.roles import JudgmentRole
from exchange.formats.judgments.weights import weight_key
from exchange.models import Upload


def choices_of(upload: Upload) -> JudgmentChoices:
    return JudgmentChoices(**upload.choices)


def choose(upload: Upload, changes: Mapping[str, Any]) -> None:
    """Change the upload's `name`, and fields of `JudgmentChoices`."""
    changes = dict(changes)
    upload.name = changes.pop("name", upload.name)
    upload.choices = changed_choices(upload, changes)
    uploads.save_choices(upload)


def changed_choices(upload: Upload, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Roles, directions and weights add to the earlier ones, and None takes one back."""
    was = asdict(choices_of(upload))
    choices = was | dict(changes)
    is_same_table = all(choices[name] == was[name] for name in ("format", "encoding", "sheet"))
    # A column that is made the annotator takes that role from the one that had it.
    taken = {role for role in changes.get("roles", {}).values() if role and JudgmentRole(role).is_single}
    reweighed = set(map(weight_key, changes.get("weights", {})))
    earlier = {
        "roles": {name: role for name, role in was["roles"].items() if is_same_table and role not in taken},
        "directions": {} if "lower_is_better" in changes else was["directions"],
        "weights": {name: w for name, w in was["weights"].items() if weight_key(name) not in reweighed},
    }
    for name, kept in earlier.items():
        merged = kept | changes.get(name, {})
        choices[name] = {key: value for key, value in merged.items() if value is not None}
    return choices
