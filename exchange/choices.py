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
# These were chosen for other columns, once the structure changes.
_FOR_COLUMNS: dict[str, Any] = {
    "roles": {},
    "trust_order": False,
    "parts": [],
    "without_languages": [],
    "column_languages": {},
    "column_parts": {},
}
_SINGLE = [role for role in ColumnRole if role.is_single and role != ColumnRole.PICTURE]


def choices_of(upload: Upload, file_name: str = ALL_FILES) -> Choices:
    stored = upload.choices.get("files", {}).get(file_name, {})
    roles = {column: ColumnRole(role) for column, role in stored.get("roles", {}).items()}
    return Choices(**{**stored, "roles": roles})


def choose(upload: Upload, file_name: str, changes: dict[str, Any]) -> None:
    """Change some fields of `Choices` on the unsaved upload. Choices by column add to earlier ones."""
    old = choices_of(upload, file_name)
    changes = dict(changes)
    for side in {"source_language", "target_language"} & changes.keys():
        changes[side] = chosen_language(changes[side])
    if any(changes.get(name, getattr(old, name)) != getattr(old, name) for name in _STRUCTURE):
        old = replace(old, **_FOR_COLUMNS)
    if "without_languages" in changes:
        changes["without_languages"] = list(map(chosen_language, changes["without_languages"]))
    languages = {column: chosen_language(tag) for column, tag in changes.get("column_languages", {}).items()}
    changes["column_languages"] = _filled({**old.column_languages, **languages})
    parts = changes["column_parts"] = _filled({**old.column_parts, **changes.get("column_parts", {})})
    roles = changes.pop("roles", {})
    # A column that is made the title takes that role from the one that had it.
    taken = {(role, parts.get(column)) for column, role in roles.items() if role in _SINGLE}
    kept = {column: role for column, role in old.roles.items() if (role, parts.get(column)) not in taken}
    changes["roles"] = kept | roles
    changes["systems"] = {**old.systems, **changes.get("systems", {})}
    files = upload.choices.get("files", {}) | {file_name: asdict(replace(old, **changes))}
    upload.choices |= {"version": VERSION, "files": files}


def _filled(by_column: dict[str, str]) -> dict[str, str]:
    return {column: value.strip() for column, value in by_column.items() if value.strip()}
