"""What a listing format is given and what it returns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from xml.etree.ElementTree import Element

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.files import InputFile, Problem
from exchange.formats.table import NO_HEADER, FileTable, Row
from exchange.formats.xml import is_xml, read_xml

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


class ColumnRole(StrEnum):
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
        return self in (ColumnRole.SOURCE, ColumnRole.ID, ColumnRole.PICTURE, ColumnRole.DOCUMENT)


@dataclass(frozen=True)
class Choices:
    """What the admin chose. Whatever is left empty is guessed."""

    source_language: str = ""
    target_language: str = ""
    format: str = ""
    encoding: str = ""
    sheet: str = ""
    header_row: int | None = None
    roles: Mapping[str, ColumnRole] = field(default_factory=dict)  # by column name
    systems: Mapping[str, str] = field(default_factory=dict)  # a system's name, by the name of its column
    trust_order: bool = False  # of outputs that do not seem to fit their titles


@dataclass
class Layout:
    """Every format presents its file as a table, so that one preview and one reading serve them all."""

    label: str
    table: FileTable
    roles: list[ColumnRole]  # one for each column
    source_language: str = ""  # a format leaves empty what neither the file nor the admin states
    target_language: str = ""
    stated_languages: tuple[str, str] = ("", "")  # the two as the format left them
    guessed_languages: list[str] = field(default_factory=list)  # "source", "target": too little shows them
    has_variant_rows: bool = False  # rows without a title are then expected
    escapes_html: bool = False  # the file has `&amp;` for `&`
    problems: list[Problem] = field(default_factory=list)
    # For a column of outputs, the rows that its system was not given. Other empty cells are empty outputs.
    missing: dict[str, set[int]] = field(default_factory=dict)
    offered: list[str] = field(default_factory=list)  # fields that may be systems' outputs
    beside: list[str] = field(default_factory=list)  # columns that came as line-aligned files of their own


class ListingSource:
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

    def table(self, columns: Iterable[str], records: Sequence[Mapping[str, str]]) -> FileTable:
        """Records as a table, whose row numbers count the records."""
        if len(records) > limits.ROWS:
            raise Refusal(f"{self.file.name} has more than {limits.ROWS:,} segments. Split it into parts.")
        names = list(columns)
        rows = [Row(n, [record.get(name, "") for name in names]) for n, record in enumerate(records, 1)]
        return FileTable(self.file.name, names, NO_HEADER, lambda: iter(rows), self.choices.encoding)


def missing_outputs(
    roles: Mapping[str, ColumnRole], records: Sequence[Mapping[str, str]]
) -> dict[str, set[int]]:
    """`Layout.missing` for records that lack the key of a system which was not given them."""
    return {
        column: {row for row, record in enumerate(records, 1) if column not in record}
        for column, role in roles.items()
        if role == ColumnRole.OUTPUT
    }


@dataclass(frozen=True)
class ListingFormat:
    name: str
    label: str
    recognises: Callable[[ListingSource], bool]
    read: Callable[[ListingSource], Layout]
