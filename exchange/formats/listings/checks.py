"""Checks on the texts, the names and the size of a file of listings or outputs."""

import html
import re
from collections.abc import Callable

from core.errors import Refusal
from core.parts import TITLE, holds_html, is_description
from exchange.formats import limits
from exchange.formats.files import Problem
from exchange.formats.listings.own_export import run_names
from exchange.formats.table import FileTable, Row
from exchange.formats.text import is_garbled

# What Excel shows for a failed formula or for text that starts with = or +, in English and German.
_EXCEL_ERRORS = {"#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#ERROR!", "#NV", "#WERT!", "#BEZUG!"}
# ISO-2022 and UTF-7 are valid ASCII, and so are never decoded unasked.
_SEVEN_BIT_CODE = re.compile(r"\x1b\$|\+A[M-P][AEIMQUYcgkosw048]-")
_ENTITY = re.compile(r"&(#\d{1,7}|#x[\da-fA-F]{1,6}|[a-zA-Z]\w{1,10});")


def unescaped(text: str) -> str:
    """Only whole entities: `html.unescape` would also read `R&reg` as one."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def entities_in(text: str) -> list[str]:
    return [entity[0] for entity in _ENTITY.finditer(text) if unescaped(entity[0]) != entity[0]]


def check_texts(
    table: FileTable, row: Row, columns: list[int], problems: list[Problem], part: str = TITLE
) -> None:
    """Refuse a text that is too long, and list the row if any is garbled or a spreadsheet's error."""
    garbled = None
    for column in columns:
        text = row.cells[column]
        most = limits.TEXT_CHARACTERS
        if len(text) > most and (is_description(part) or holds_html(part, text)):
            most = limits.DESCRIPTION_CHARACTERS
        if len(text) > most:
            raise Refusal(
                f"{table.location(row, column)} holds {len(text):,} characters; the limit is "
                f"{most:,}. Shorten it, or look for a quotation mark that is not closed."
            )
        if text in _EXCEL_ERRORS:
            message = f"“{table.columns[column]}” holds the spreadsheet error {text}, which is taken as text."
            problems.append(Problem(row.number, message))
        if garbled is None and (_SEVEN_BIT_CODE.search(text) if text.isascii() else is_garbled(text)):
            garbled = f"“{table.columns[column]}” has garbled characters, and is taken as it is: {text[:120]}"
    if garbled:
        problems.append(Problem(row.number, garbled))


def require_few_enough(listings: int, file_name: str, *, has_parts: bool = False) -> None:
    if listings > limits.LISTINGS:
        remedy = (
            ", where each part counts as one. Split it, or read fewer parts" if has_parts else ". Split it"
        )
        raise Refusal(f"{file_name} holds more than {limits.LISTINGS:,} texts to translate{remedy}.")


def require_small_catalogue(listings: int, file_name: str) -> None:
    if listings > limits.CATALOGUE_LISTINGS:
        raise Refusal(
            f"{file_name} holds more than {limits.CATALOGUE_LISTINGS:,} texts in all its languages and "
            "parts. Split it, or leave some out."
        )


def check_system_names(
    names: list[str], file_name: str, spelling: Callable[[str], str] = str.casefold
) -> None:
    if len(names) > limits.SYSTEMS:
        raise Refusal(f"{file_name} holds more than {limits.SYSTEMS} systems. Leave some out.")
    folded = list(map(spelling, names))
    for position, name in enumerate(names):
        if spelling(name) in folded[:position]:
            raise Refusal(f"Two systems are called “{name}”. Give each a name of its own.")
        if len(run_names([name])[0].system) > limits.NAME_CHARACTERS:
            raise Refusal(
                f"“{name[:40]}…” is too long for a system's name ({limits.NAME_CHARACTERS} characters)."
            )
