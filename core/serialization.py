"""The inverse of `dataclasses.asdict`, also after a trip through JSON."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

_NESTED = (dict, list, tuple)


def restore(kind: Any, stored: Any) -> Any:
    """Knows dataclasses, tuples of one type, dictionaries, and `X | None`."""
    return _restorer(kind)(stored) if isinstance(stored, _NESTED) else stored


@cache
def _restorer(kind: Any) -> Callable[[Any], Any]:
    """A type is looked into once, since a hundred systems have five thousand pairs."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return _restorer(arguments[0])
    if origin is tuple:
        return lambda stored: tuple(restore(arguments[0], item) for item in stored)
    if origin is dict:
        return lambda stored: {key: restore(arguments[1], item) for key, item in stored.items()}
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return lambda stored: stored
    hints = get_type_hints(kind)
    return lambda stored: kind(
        **{
            name: restore(hints[name], value) if isinstance(value, _NESTED) else value
            for name, value in stored.items()
            if name in hints
        }
    )
