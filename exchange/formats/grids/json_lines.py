"""JSON Lines, or one JSON array of objects. Nested values become columns such as `name.en` or `refs.1`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from core.errors import Refusal
from core.text import storable
from exchange.formats.grids import Row

_WRAPPER = r'\{\s*"[^"]*"\s*:\s*(?=\[\s*\{)'  # shops' APIs return {"products": [...]}
_WRAPPED_ARRAY = re.compile(rf"\s*{_WRAPPER}(.*\])\s*\}}\s*", re.DOTALL)
_BEFORE_OBJECTS = re.compile(rf"\ufeff?\s*({_WRAPPER})?\[?")
_BETWEEN_OBJECTS = re.compile(r"[\s,]*")


def read_keys(text: str, name: str) -> list[str]:
    return list({key: None for _, record in _records(text, name) for key in record})


def read_rows(text: str, keys: list[str], name: str) -> Iterator[Row]:
    for number, record in _records(text, name):
        yield Row(number, [record.get(key, "") for key in keys])


def _records(text: str, name: str) -> Iterator[tuple[int, dict[str, str]]]:
    for number, value in read_objects(text, name):
        yield number, {_text(key): cell for item in value.items() for key, cell in _flatten(*item)}


def read_objects(text: str, name: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Each object with the number of its line, or its position in the array. Numbers stay text."""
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


def stream_objects(file: IO[str], block: int) -> Iterator[object]:
    """For counting: holds about `block` characters at a time, and stops at a longer or invalid object."""
    decoder, held = json.JSONDecoder(parse_int=str, parse_float=str), file.read(block)
    position = _BEFORE_OBJECTS.match(held).end()  # type: ignore[union-attr]
    while True:
        position = _BETWEEN_OBJECTS.match(held, position).end()  # type: ignore[union-attr]
        try:
            found, position = decoder.raw_decode(held, position)
        except json.JSONDecodeError:
            more = file.read(block)
            if not more or len(held) - position > block:
                return
            held, position = held[position:] + more, 0
        else:
            yield found


def stream_cells(file: IO[str], columns: list[str], block: int) -> Iterator[list[str]]:
    paths = [column.split(".") for column in columns]
    return ([_value_at(each, path) for path in paths] for each in stream_objects(file, block))


def _value_at(value: object, path: list[str]) -> str:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _unwrapped(text: str, name: str) -> list[object] | None:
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
