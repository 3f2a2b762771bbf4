"""What a listing format is given and what it returns."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from xml.etree.ElementTree import Element

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.files import InputFile, Problem
from exchange.formats.table import NO_HEADER, Row, Table
from exchange.formats.xml import is_xml, read_xml


class Role(StrEnum):
    """What a column holds."""

    SOURCE = "source"
    OUTPUT = "output"
    REFERENCE = "reference"
    ID = "id"
    PICTURE = "picture"
    DOCUMENT = "document"
    FIELD = "field"
    IGNORE = "ignore"

    @property
    def is_single(self) -> bool:
        """Whether only one column can have this role."""
        return self in (Role.SOURCE, Role.ID, Role.PICTURE, Role.DOCUMENT)


@dataclass(frozen=True)
class Choices:
    """What the admin chose. Whatever is left empty is guessed."""

    source_language: str = ""
    target_language: str = ""
    format: str = ""
    encoding: str = ""
    sheet: str = ""
    header_row: int | None = None
    roles: Mapping[str, Role] = field(default_factory=dict)  # by column name
    systems: Mapping[str, str] = field(default_factory=dict)  # a system's name, by the name of its column


@dataclass
class Layout:
    """Every format presents its file as a table, so that one preview and one reading serve them all."""

    label: str
    table: Table
    roles: list[Role]  # one for each column
    source_language: str
    target_language: str
    has_variant_rows: bool = False  # rows without a title are then expected
    problems: list[Problem] = field(default_factory=list)


class Source:
    """The file of listings. XML is parsed once, however many formats look at it."""

    def __init__(self, file: InputFile, choices: Choices) -> None:
        self.file = file
        self.choices = choices

    @cached_property
    def root(self) -> Element:
        return read_xml(self.file.path, name=self.file.name, encoding=self.choices.encoding)

    @cached_property
    def is_xml(self) -> bool:
        return is_xml(self.file.start())

    def has_root(self, *tags: str) -> bool:
        return self.is_xml and self.root.tag in tags

    def table(self, columns: Iterable[str], records: Sequence[Mapping[str, str]]) -> Table:
        """Records from XML as a table, whose row numbers count the records."""
        if len(records) > limits.ROWS:
            raise Refusal(f"{self.file.name} has more than {limits.ROWS:,} segments. Split it into parts.")
        names = list(columns)
        rows = [Row(n, [record.get(name, "") for name in names]) for n, record in enumerate(records, 1)]
        return Table(self.file.name, names, NO_HEADER, lambda: iter(rows), self.choices.encoding)


@dataclass(frozen=True)
class ListingFormat:
    name: str
    label: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Layout]


# Inline codes of TMX and XLIFF 1 hold the markup of the original document, such as `<b>`.
_CODES = {"bpt", "ept", "ph", "it", "ut"}
_INDENTATION = re.compile(r"\s*\n\s*")


def text_of(element: Element | None) -> str:
    """An element's text without its inline codes, and without the line breaks of indented XML."""
    parts = []
    pending: list[Element | str] = [] if element is None else [element]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item.tag not in _CODES:
            parts.append(item.text or "")
            for child in reversed(item):
                pending += [child.tail or "", child]
    return _INDENTATION.sub(" ", "".join(parts)).strip()
