"""Guessing what each column holds in a table of outputs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from statistics import median

from core.languages import base_language
from exchange.formats.keys import find_title_column
from exchange.formats.listings import ColumnRole, vocabulary
from exchange.formats.listings.base import Layout
from exchange.formats.listings.column_profile import SAMPLE_ROWS, ColumnProfile
from exchange.formats.listings.languages import CODES
from exchange.formats.listings.suggestions import EVERY_TARGET
from exchange.formats.set_index import SetIndex
from exchange.formats.table import FileTable, Row, column_key

ROLES = [ColumnRole.OUTPUT, ColumnRole.ID, ColumnRole.SOURCE, ColumnRole.IGNORE]

_TITLES = {"", *vocabulary.SOURCES, *vocabulary.TITLES}
_NO_TEXTS = {*vocabulary.PICTURES, *vocabulary.DOCUMENTS, *vocabulary.IDS}


@dataclass(eq=False, kw_only=True)
class TextColumn(ColumnProfile):
    position: int

    @property
    def stated_role(self) -> str:
        stated = vocabulary.STATED_ROLE.match(self.header)
        return stated[1].lower() if stated else ""

    @property
    def is_called_reference(self) -> bool:
        return not self.stated_role and (self.name.base in vocabulary.REFERENCES or self.name.names_people)

    @property
    def is_called_output(self) -> bool:
        """Whether it is named as an output, a translation or a reference."""
        return self.name.base in {*vocabulary.OUTPUTS, *vocabulary.TRANSLATIONS, *vocabulary.REFERENCES}

    def is_called_translation(self, index: SetIndex) -> bool:
        """Whether it is named as a translation, which a person or a system may have written."""
        in_target = self.name.language == (base_language(index.target_language) or "de")
        is_named = self.name.base in vocabulary.TRANSLATIONS or (in_target and self.name.base in _TITLES)
        return not self.stated_role and is_named and not self.name.numbered


def profiles(table: FileTable, rows: Iterable[Row], columns: Iterable[int]) -> list[TextColumn]:
    """These columns, as the first of the rows show them."""
    first = list(islice(rows, SAMPLE_ROWS))
    return [TextColumn.of(table.columns[at], [row.cells[at] for row in first], position=at) for at in columns]


def holds_texts(column: TextColumn, index: SetIndex) -> bool:
    """Whether it is a column of words that could be titles or translations, to judge by its name."""
    if column.stated_role:
        return column.stated_role == "output"
    is_field = column.name.names_a_field or column.header in index.field_names or column.key in _NO_TEXTS
    return column.is_text and (column.is_called_output or not is_field)


def is_like_titles(column: TextColumn, index: SetIndex) -> bool:
    """Whether a column of texts varies as the titles do and is about as long, or its name vouches for it."""
    if column.stated_role or column.is_called_output:
        return True
    filled, titles = column.filled, index.sources[:SAMPLE_ROWS]
    is_varied = column.variety >= 0.75 * len(set(titles)) / len(titles)
    # In bytes, because Chinese or Japanese needs a third of the characters for the same content.
    ratio = median(len(cell.encode()) for cell in filled) / median(len(title.encode()) for title in titles)
    return is_varied and (0.8 if column.name.may_name_a_field else 0.3) <= ratio <= 3.5


def title_column(table: FileTable, index: SetIndex, texts: list[TextColumn]) -> int | None:
    """The column with the set's titles, even if they were edited, or else the one that is named so."""
    if (found := find_title_column(table, index)) is not None or len(texts) < 2:
        return found
    plain = [
        each
        for each in texts
        if not (each.stated_role or each.is_called_output or each.is_called_translation(index))
    ]
    for column in plain:
        if sum(map(index.has_title, column.cells)) * 2 > len(column.cells):
            return column.position
    named = [
        each
        for each in plain
        if each.name.base in _TITLES and not each.name.numbered and column_key(each.header)
    ]
    return min(named, key=lambda each: each.name.base not in vocabulary.SOURCES).position if named else None


def in_another_language(column: TextColumn, index: SetIndex) -> bool:
    """Whether its name states another language, as `title_fr` does and `gemma-2-9b-it` does not."""
    bases = {*_TITLES, *vocabulary.TRANSLATIONS, *vocabulary.REFERENCES}
    target = base_language(index.target_language)
    named = {CODES[word] for word in column.name.words if word in CODES}
    return (
        bool(target and named)
        and target not in named
        and not column.stated_role
        and column.name.base in bases
    )


def targets_as_outputs(layout: Layout) -> list[ColumnRole]:
    """In a file without outputs, the target texts are meant, as when a vendor sends a file back."""
    roles = list(layout.roles)
    if EVERY_TARGET in layout.table.columns:
        roles[layout.table.columns.index(EVERY_TARGET)] = ColumnRole.OUTPUT
    if ColumnRole.OUTPUT not in roles:
        roles = [ColumnRole.OUTPUT if role == ColumnRole.REFERENCE else role for role in roles]
    return [role if role in ROLES else ColumnRole.IGNORE for role in roles]
