"""JSON Lines, or one JSON array of objects. Nested values become columns such as `name.en` or `refs.1`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from core.errors import Refusal
from core.text import storable
from exchange.formats.grids import Row

_WRAPPED_ARRAY = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*(\[\s*\{.*\])\s*\}\s*', re.DOTALL)


def read_keys(text: str, name: str) -> list[str]:
    return list({key: None for _, record in _records(text, name) for key in record})


def read_rows(text: str, keys: list[str], name: str) -> Iterator[Row]:
    for number, record in _records(text, name):
        yield Row(number, [record.get(key, "") for key in keys])


def _records(text: str, name: str) -> Iterator[tuple[int, dict[str, str]]]:
    for number, value in read_objects(text, name):
        yield number, {_text(key): cell for item in value.items() for key, cell in _flatten(*item)}


def read_objects(text: str, name: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Each with the number of its line. Numbers in them stay text."""
    if re.match(r"\s*\[", text):
        values = enumerate(_parse(text, name, 1), 1)
    elif (array := _unwrapped(text, name)) is not None:
        values = enumerate(array, 1)
    else:
        lines = enumerate(text.split("\n"), 1)
        values = ((number, _parse(line, name, number)) for number, line in lines if line.strip())  # type: ignore[assignment]
    for number, value in values:
        if not isinstance(value, dict):
            raise Refusal(f'{name}, row {number} is not a JSON object such as {{"title": "…"}}.')
        yield number, value


def _unwrapped(text: str, name: str) -> list[object] | None:
    """The array in `{"products": [...]}`, as shops' APIs return it."""
    with suppress(Refusal):  # the object has further keys, or is the first of several lines
        if wrapped := _WRAPPED_ARRAY.fullmatch(text):
            return _parse(wrapped[1], name, 1)
    return None


def _parse(text: str, name: str, first_line: int) -> list[object]:
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        raise Refusal(
            f"{name}, line {first_line + error.lineno - 1} is not valid JSON ({error.msg}). "
            "Write one whole object on each line, or one array of objects."
        ) from None
    except RecursionError:
        raise Refusal(f"{name}, line {first_line} is nested too deeply to be a row of a table.") from None


def _flatten(key: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and depth < 3:
        for inner, item in value.items():
            yield from _flatten(f"{key}.{inner}", item, depth + 1)
    elif isinstance(value, list) and all(isinstance(item, str) for item in value):
        for position, item in enumerate(value, 1):
            yield f"{key}.{position}", _text(item)
    elif value is None:
        yield key, ""
    else:
        yield key, _text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _text(value: str) -> str:
    return storable(value).strip()
