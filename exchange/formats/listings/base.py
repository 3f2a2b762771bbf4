"""What a listing format is given and what it returns."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Self, TypeVar
from xml.etree.ElementTree import Element

from core.errors import Refusal
from core.parts import TITLE
from exchange.formats import limits
from exchange.formats.files import InputFile, Problem
from exchange.formats.grids import large_text
from exchange.formats.table import NO_HEADER, FileTable, Row
from exchange.formats.xml import is_xml, read_xml

LanguagePair = tuple[str, str]  # the source and the target language; either is empty where nothing states it
Records = Sequence[Mapping[str, str]]  # for each listing, its texts by the name of their column

Remembered = TypeVar("Remembered")

MOST_CELLS_KEPT = 500_000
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
    parts: Sequence[str] = ()  # those to read, or `ALL_PARTS`
    without_languages: Sequence[str] = ()  # target languages that get no set
    column_languages: Mapping[str, str] = field(default_factory=dict)  # by column name
    column_parts: Mapping[str, str] = field(default_factory=dict)
    # Each unit of XLIFF or TMX is a row under its own id, even if that names a part.
    keeps_units: bool = False
    # While one set of a catalogue is read: all its target languages, so that the others are not reported.
    catalogue: Sequence[str] = ()


@dataclass(frozen=True)
class ColumnLabel:
    """Whose text a column holds."""

    part: str
    language: str = ""  # of a translation, if its column states it
    system: str = ""  # empty for a reference, and for a system that is called as its column is
    is_source: bool = False
    names_part: bool = False  # the column's name does


@dataclass
class RowRules:
    """How a table's rows become listings, by column name, so that `listing_count` can count them unread."""

    only: dict[str, Collection[str]] = field(default_factory=dict)  # rows with other values are left out
    key: list[str] = field(default_factory=list)  # rows that agree in these columns are one listing
    languages: list[str] = field(default_factory=list)  # each language is counted by itself
    # The columns of titles and of ids, where all languages become one set unless one of the two repeats.
    one_set_unless_repeated: list[str] = field(default_factory=list)
    pair_of: Callable[..., LanguagePair] | None = None  # what a row's cells in `languages` state
    source_view: str | None = None  # every set has the rows with this cell, whatever else it has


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
    stated_languages: LanguagePair = ("", "")  # the two as the format left them, before any was guessed
    guessed_languages: list[str] = field(default_factory=list)  # "source" or "target", if it is uncertain
    row_rules: RowRules = field(default_factory=RowRules)
    has_variant_rows: bool = False  # rows without a title are then expected
    escapes_html: bool = False  # the file has `&amp;` for `&`
    problems: list[Problem] = field(default_factory=list)
    # For a column of outputs, the rows that its system was not given. Other empty cells are empty outputs.
    missing: dict[str, set[int]] = field(default_factory=dict)
    offered: list[str] = field(default_factory=list)  # fields that may be systems' outputs
    beside: list[str] = field(default_factory=list)  # columns that came as line-aligned files of their own
    targets: list[LanguagePair] = field(default_factory=list)  # to choose from, one for each set in the file
    variants: set[str] = field(default_factory=set)  # regional ones of the source language, which are targets
    in_columns: bool = False  # those sets have the same rows
    parts: list[str] = field(default_factory=lambda: [TITLE])  # those that are read, in order
    found_parts: dict[str, bool] = field(default_factory=dict)  # all, and whether each has translations
    main_part: str = TITLE  # that of the columns without a label
    part_column: str = ""  # it names each row's part, in a table with a row for each
    labels: dict[str, ColumnLabel] = field(default_factory=dict)  # by column name
    elsewhere: set[str] = field(default_factory=set)  # columns of other sets, or of parts that are not read
    shared: dict[Hashable, Any] = field(default_factory=dict)  # see `once`

    def __post_init__(self) -> None:
        self.state_languages(self.choices.source_language, self.choices.target_language)

    def state_languages(self, source: str = "", target: str = "") -> None:
        """Fill in the languages that are still empty."""
        self.source_language = self.source_language or source
        self.target_language = self.target_language or target

    def once(self, key: Hashable, find: Callable[[], Remembered]) -> Remembered:
        """What a pass over all the rows finds, kept for the file's other target languages."""
        if key not in self.shared:
            self.shared[key] = find()
        return self.shared[key]

    def part_of(self, column: str) -> str:
        return self.labels[column].part if column in self.labels and not self.part_column else self.main_part

    def report(self, message: str) -> None:
        self.problems.append(Problem(None, message))

    def set_rows(self, rows: Iterable[Row], columns: list[str] | None = None) -> None:
        kept = list(rows)
        self.table = replace(self.table, columns=columns or self.table.columns, rows=lambda: iter(kept))


class ListingSource:
    """The file of listings. It is parsed once, however many formats and languages look at it."""

    def __init__(self, file: InputFile, choices: Choices) -> None:
        self.file = file
        self.choices = choices
        self.tables: dict[tuple[str, int | None], FileTable] = {}  # by sheet and header row
        self.shared: dict[Hashable, Any] = {}

    def with_choices(self, choices: Choices) -> Self:
        other = copy(self)
        other.choices = choices
        return other

    def keep_rows(self) -> None:
        """Hold a small table's rows, before many passes over them."""
        is_small = self.file.path.stat().st_size < large_text.FEWEST_BYTES
        for table in self.tables.values():
            if is_small and table.most_rows * len(table.columns) <= MOST_CELLS_KEPT:
                table.keep_rows()

    @cached_property
    def root(self) -> Element:
        return read_xml(self.file.path, name=self.file.name, encoding=self.choices.encoding)

    @cached_property
    def is_xml(self) -> bool:
        return is_xml(self.file.start())

    def has_root(self, *tags: str) -> bool:
        return self.is_xml and self.root.tag in tags

    def layout(
        self,
        roles: Mapping[str, ColumnRole],
        records: Records,
        languages: LanguagePair,
        problems: list[Problem],
        targets: Sequence[LanguagePair] = (),
    ) -> Layout:
        """A table with a row for each record and a column for each key of `roles`."""
        if len(records) > limits.ROWS:
            raise Refusal(f"{self.file.name} has more than {limits.ROWS:,} segments. Split it into parts.")
        rows = [Row(n, [record.get(name, "") for name in roles]) for n, record in enumerate(records, 1)]
        table = FileTable(self.file.name, list(roles), NO_HEADER, lambda: iter(rows), self.choices.encoding)
        layout = Layout(table, self.choices, list(roles.values()), problems=problems, targets=list(targets))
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
