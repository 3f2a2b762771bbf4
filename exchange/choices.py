"""What the admin chose in a preview, as it is kept with the upload."""

from dataclasses import asdict, replace
from typing import Any

from exchange.formats.listings import Choices, ColumnRole
from exchange.formats.listings.languages import chosen_language
from exchange.models import Upload

VERSION = 1
# Files of listings are read together, so their choices stand under no file's name.
ALL_FILES = ""

_STRUCTURE = ["format", "encoding", "sheet", "header_row"]


def choices_of(upload: Upload, file_name: str = ALL_FILES) -> Choices:
    stored = upload.choices.get("files", {}).get(file_name, {})
    roles = {column: ColumnRole(role) for column, role in stored.get("roles", {}).items()}
    return Choices(**{**stored, "roles": roles})


def choose(upload: Upload, file_name: str, changes: dict[str, Any]) -> None:
    """Change some fields of `Choices` on the unsaved upload. Roles and systems' names add to earlier ones."""
    old = choices_of(upload, file_name)
    changes = dict(changes)
    for side in {"source_language", "target_language"} & changes.keys():
        changes[side] = chosen_language(changes[side])
    if any(changes.get(name, getattr(old, name)) != getattr(old, name) for name in _STRUCTURE):
        old = replace(old, roles={}, trust_order=False)  # they were chosen for other columns
    roles = changes.pop("roles", {})
    # A column that is made the title takes that role from the one that had it.
    taken = {role for role in roles.values() if ColumnRole(role).is_single}
    changes["roles"] = {column: role for column, role in old.roles.items() if role not in taken} | roles
    changes["systems"] = {**old.systems, **changes.get("systems", {})}
    files = upload.choices.get("files", {}) | {file_name: asdict(replace(old, **changes))}
    upload.choices = {"version": VERSION, "files": files}
