"""What a listing format is given and what it returns."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from xml.etree.ElementTree import Element

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.files import InputFile, Problem
from exchange.formats.table import NO_HEADER, FileTable, Row
from exchange.formats.xml import is_xml, read_xml

Pair = tuple[str, str]  # the source and the target language; either is empty where nothing states it
Records = Sequence[Mapping[str, str]]  # for each listing, its texts by the name of their column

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
    trust_order: bool = False  # take outputs in the file's order, even if they seem not to fit the titles


@dataclass
class RowRules:
    """How a table's rows become listings, by column name, so that `listing_count` can count them unread."""

    only: dict[str, Collection[str]] = field(default_factory=dict)  # rows with other values are left out
    key: list[str] = field(default_factory=list)  # rows that agree in these columns are one listing
    languages: list[str] = field(default_factory=list)  # each language is counted by itself


@dataclass
class Layout:
    """A file as a table with a role for each column. Every format makes one, and `ListingReader` reads it."""

    table: FileTable
    choices: Choices
    roles: list[ColumnRole] = field(default_factory=list)  # one for each column
    stated_roles: dict[str, ColumnRole] = field(default_factory=dict)  # of the columns that need no guess
    label: str = ""  # for the preview, if there is a better one than the format's
    source_language: str = ""  # a format leaves empty what neither the file nor the admin states
    target_language: str = ""
    stated_languages: Pair = ("", "")  # the two as the format left them, before any was guessed
    guessed_languages: list[str] = field(default_factory=list)  # "source" or "target", if it is uncertain
    row_rules: RowRules = field(default_factory=RowRules)
    has_variant_rows: bool = False  # rows without a title are then expected
    escapes_html: bool = False  # the file has `&amp;` for `&`
    problems: list[Problem] = field(default_factory=list)
    # For a column of outputs, the rows that its system was not given. Other empty cells are empty outputs.
    missing: dict[str, set[int]] = field(default_factory=dict)
    offered: list[str] = field(default_factory=list)  # fields that may be systems' outputs
    beside: list[str] = field(default_factory=list)  # columns that came as line-aligned files of their own

    def __post_init__(self) -> None:
        self.state_languages(self.choices.source_language, self.choices.target_language)

    def state_languages(self, source: str = "", target: str = "") -> None:
        """Fill in the languages that are still empty."""
        self.source_language = self.source_language or source
        self.target_language = self.target_language or target

    def report(self, message: str) -> None:
        self.problems.append(Problem(None, message))

    def set_rows(self, rows: Iterable[Row], columns: list[str] | None = None) -> None:
        kept = list(rows)
        self.table = replace(self.table, columns=columns or self.table.columns, rows=lambda: iter(kept))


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

    def layout(
        self, roles: Mapping[str, ColumnRole], records: Records, languages: Pair, problems: list[Problem]
    ) -> Layout:
        """A table with a row for each record and a column for each key of `roles`."""
        if len(records) > limits.ROWS:
            raise Refusal(f"{self.file.name} has more than {limits.ROWS:,} segments. Split it into parts.")
        rows = [Row(n, [record.get(name, "") for name in roles]) for n, record in enumerate(records, 1)]
        table = FileTable(self.file.name, list(roles), NO_HEADER, lambda: iter(rows), self.choices.encoding)
        layout = Layout(table, self.choices, list(roles.values()), problems=problems)
        layout.state_languages(*languages)
        for name, role in roles.items():
            if role == ColumnRole.OUTPUT:
                layout.missing[name] = {n for n, record in enumerate(records, 1) if name not in record}
        return layout


@dataclass(frozen=True)
class ListingFormat:
    name: str
    label: str
    recognises: Callable[[ListingSource], bool]
    read: Callable[[ListingSource], Layout]
