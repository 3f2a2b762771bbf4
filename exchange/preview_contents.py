"""What a preview holds."""

from dataclasses import dataclass, field
from itertools import islice

from core.parts import TITLE, StoredText, stored_text
from exchange.formats.ambiguity import Alternative
from exchange.formats.files import Problem
from exchange.formats.line_order import LineOrder
from exchange.formats.listings import Choices, ColumnRole
from exchange.formats.listings.arrangement import TEXT_ROLES
from exchange.formats.listings.column_profile import SAMPLE_ROWS
from exchange.formats.table import FileTable

SAMPLES = 6


@dataclass
class NewSystem:
    key: str  # its column, or its name in a column of systems
    name: str
    has_run: bool = False  # on this set already
    extends: str = ""  # the run that further listings' outputs go into


@dataclass
class PreviewColumn:
    name: str
    role: ColumnRole
    examples: list[str]
    system: NewSystem | None = None
    language: str = ""
    part: str = ""
    system_name: str = ""

    @property
    def holds_texts(self) -> bool:
        return bool(self.part or self.language) or self.role in TEXT_ROLES


@dataclass
class FilePreview:
    """How one table is read."""

    file: str  # the key of its choices
    choices: Choices
    label: str = ""
    format: str = ""
    encoding: str = ""
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    header_row: int | None = None  # None for a format without rows to choose from
    matched: str = ""
    columns: list[PreviewColumn] = field(default_factory=list)
    systems: list[NewSystem] = field(default_factory=list)
    # The file could not even be opened as a table, so how it is read is the thing to change.
    unreadable: bool = False
    alternatives: list[Alternative] = field(default_factory=list)  # where it can be read in several ways

    @property
    def unused(self) -> list[PreviewColumn]:
        """The columns that the page folds away: those that are left out of a wide table."""
        return [each for each in self.columns if each.role == ColumnRole.IGNORE and len(self.columns) > 10]

    @property
    def used(self) -> list[PreviewColumn]:
        return [each for each in self.columns if each.role != ColumnRole.IGNORE or len(self.columns) <= 10]

    @property
    def is_crowded(self) -> bool:
        """Whether the page folds the columns away, since its grid sums them up."""
        return (
            len(self.used) > 10 and len({(each.language, each.part) for each in self.used if each.part}) > 2
        )

    @property
    def systems_in_rows(self) -> list[NewSystem]:
        """The systems that are named in a column's cells or in several columns' names."""
        return [
            system for system in self.systems if all(column.system is not system for column in self.columns)
        ]


@dataclass
class PreviewListing:
    id: str
    source: str
    references: list[str] = field(default_factory=list)
    outputs: dict[str, str | None] = field(default_factory=dict)  # by the system's name
    thumbnail: str = ""  # a data: address
    part: str = TITLE

    @property
    def shown_source(self) -> StoredText:
        return stored_text(self.source, self.part)

    @property
    def shown_references(self) -> list[StoredText]:
        return [stored_text(text, self.part) for text in self.references]

    @property
    def shown_outputs(self) -> list[tuple[str, StoredText]]:
        return [(name, stored_text(text or "", self.part)) for name, text in self.outputs.items()]


@dataclass
class PreviewPart:
    name: str
    is_read: bool
    has_translations: bool


@dataclass
class PreviewCell:
    """One part in one language."""

    part: str
    listings: int
    references: int
    systems: list[str]


@dataclass
class PreviewSet:
    target_language: str
    products: int = 0
    listings: int = 0  # one for each part of each product
    references: int = 0
    parts: list[PreviewCell] = field(default_factory=list)
    systems: list[str] = field(default_factory=list)


@dataclass
class OutputCount:
    language: str
    system: str
    part: str
    outputs: int  # that the files have
    listings: int  # of this part in the language's set
    unchanged: bool = False  # the set has these very outputs, so they are left out


@dataclass
class Preview:
    error: str = ""  # why the files cannot be imported as they are read now
    name: str = ""
    source_language: str = ""
    target_language: str = ""
    guessed_languages: list[str] = field(default_factory=list)  # as in `Layout`
    files: list[FilePreview] = field(default_factory=list)
    listings: int = 0
    references: int = 0
    pictures: int = 0  # listings that a picture was found for
    photographs: int = 0  # all that were found for them
    pictures_replaced: int = 0  # those of them that have one already
    pictures_named: int = 0  # listings that name a picture's file
    addresses: int = 0
    offered: list[str] = field(default_factory=list)  # fields that may be systems' outputs
    lacking: list[str] = field(default_factory=list)  # the set's runs without outputs for further listings
    samples: list[PreviewListing] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    outputs: list[OutputCount] = field(default_factory=list)  # in an upload of outputs
    order: LineOrder = field(default_factory=LineOrder)
    languages: list[str] = field(default_factory=list)  # all the target languages in a file of listings
    parts: list[PreviewPart] = field(default_factory=list)  # all that it has
    sets: list[PreviewSet] = field(default_factory=list)  # those that it would become
    has_documents: bool = False  # of several segments

    @property
    def system_count(self) -> int:
        """A column may have been given to another system than its name says."""
        if self.sets:
            return len({name for each in self.sets for name in each.systems})
        named = {column.system_name for file in self.files for column in file.columns} - {""}
        return len(named or self.systems)

    @property
    def all_listings(self) -> int:
        return sum(each.listings for each in self.sets)

    @property
    def is_catalogue(self) -> bool:
        """Whether the admin chooses among the file's languages."""
        return len(self.languages) > 1 and not self.files[0].choices.target_language

    @property
    def parts_read(self) -> list[str]:
        return [part.name for part in self.parts if part.is_read] or [TITLE]

    @property
    def has_parts(self) -> bool:
        return self.parts_read != [TITLE] or any(sample.part != TITLE for sample in self.samples)

    @property
    def unit(self) -> str:
        """As `ListingSet.unit` will be."""
        if self.has_parts:
            return "product"
        return "segment" if self.has_documents else "listing"

    @property
    def offered_parts(self) -> list[str]:
        """Those that choosing all parts would add."""
        translated = [part for part in self.parts if part.has_translations]
        return [part.name for part in translated or self.parts if not part.is_read]

    @property
    def dropped_parts(self) -> list[str]:
        """Those whose translations the import would not keep as such."""
        return [part.name for part in self.parts if part.has_translations and not part.is_read]

    @property
    def grid(self) -> list[tuple[str, bool, list[PreviewCell | None]]]:
        """Each language, whether it is read, and its cell for each part that is."""
        cells = {each.target_language: {cell.part: cell for cell in each.parts} for each in self.sets}
        left_out = self.files[0].choices.without_languages if self.is_catalogue else ()
        return [
            (tag, tag not in left_out, list(map(cells[tag].get, self.parts_read)) if tag in cells else [])
            for tag in (self.languages if self.is_catalogue else cells)
        ]

    @property
    def all_problems(self) -> list[Problem]:
        """For the API. The page shows an unconfirmed order as a table instead."""
        return self.problems + self.order.problems

    @property
    def systems(self) -> list[NewSystem]:
        return [system for file in self.files for system in file.systems]


def describe(file: FilePreview, table: FileTable, roles: list[ColumnRole]) -> None:
    rows = list(islice(table.rows(), SAMPLE_ROWS))
    file.columns = [
        PreviewColumn(name, role, [row.cells[position][:120] for row in rows if row.cells[position]][:2])
        for position, (name, role) in enumerate(zip(table.columns, roles, strict=True))
    ]
    file.encoding, file.sheet, file.sheets = table.encoding, table.sheet, table.sheets
    file.header_row = table.header_row if table.separator or table.sheet else None
    file.unreadable = False
