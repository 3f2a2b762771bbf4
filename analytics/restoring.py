"""The inverse of `dataclasses.asdict`, also after a trip through JSON."""

from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

_hints = cache(get_type_hints)


def restore(kind: Any, stored: Any) -> Any:
    """Knows dataclasses, tuples of one type, dictionaries, and `X | None`."""
    if not isinstance(stored, dict | list | tuple):
        return stored
    if get_origin(kind) is UnionType:
        return restore(get_args(kind)[0], stored)
    if get_origin(kind) is tuple:
        return tuple(restore(get_args(kind)[0], item) for item in stored)
    if get_origin(kind) is dict and isinstance(stored, dict):
        return {key: restore(get_args(kind)[1], item) for key, item in stored.items()}
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(stored, dict):
        return kind(
            **{name: restore(hint, stored[name]) for name, hint in _hints(kind).items() if name in stored}
        )
    return stored
