"""What the columns hold in a table of outputs for several parts or languages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, permutations
from pathlib import PurePosixPath
from typing import NamedTuple

from core.errors import Refusal
from core.languages import same_language
from core.parts import TITLE
from core.wording import listed
from exchange.formats.files import InputFile
from exchange.formats.keys import find_system_column
from exchange.formats.listings import Choices, ColumnRole, vocabulary
from exchange.formats.listings.column_labels import is_human, names_a_kind, split_name
from exchange.formats.listings.column_profile import SAMPLE_ROWS
from exchange.formats.listings.languages import CODES, fits, stated_language, stated_pair
from exchange.formats.listings.part_names import ITEM_SPECIFIC, NAMED_PARTS, part_named
from exchange.formats.listings.vocabulary import ColumnName
from exchange.formats.output_columns import TextColumn, holds_texts, is_like_titles, profiles
from exchange.formats.outputs import NAMELESS
from exchange.formats.set_index import SetIndex
from exchange.formats.table import FileTable, column_key

_LANGUAGES = (
    *vocabulary.TARGET_LANGUAGES,
    *vocabulary.LANGUAGE_PAIRS,
    *vocabulary.STORE_VIEWS,
    *vocabulary.LANGUAGES,
)


class Slot(NamedTuple):
    """Whose text a column or a file holds, as far as its name says."""

    system: str = ""
    part: str = ""
    language: str = ""


@dataclass(frozen=True)
class Targets:
    """The sets that outputs are for: one, or those of a catalogue."""

    source_language: str
    indexes: Mapping[str, SetIndex]  # by target language
    parts: Sequence[str]

    def language(self, tag: str) -> str | None:
        """The set's language that a file means by this tag. None if there is no such set."""
        if tag in self.indexes:
            return tag
        if not tag:
            return next(iter(self.indexes)) if len(self.indexes) == 1 else None
        if self.is_source(tag):
            return None
        fitting = [own for own in self.indexes if fits(tag, own)]
        if len(fitting) > 1:
            raise Refusal(f"“{tag}” could be {listed(fitting, 'or')}. Write the whole tag, or choose one.")
        return next(iter(fitting), None)

    def is_source(self, tag: str) -> bool:
        return (
            bool(tag and self.source_language)
            and tag not in self.indexes
            and same_language(tag, self.source_language)
        )

    def part(self, name: str) -> str | None:
        """The set's part that a file means by this name. None if it has no such part."""
        own = {part.casefold(): part for part in self.parts or [TITLE]}
        return own.get(name.casefold()) or own.get(part_named(name).casefold())

    def slot(self, name: str) -> Slot:
        parts = NAMED_PARTS | {column_key(part): part for part in self.parts}
        return Slot(*split_name(ITEM_SPECIFIC.sub("", name), self.source_language, parts))

    def slot_of_file(self, file: InputFile, choices: Choices) -> Slot:
        """As in `DeepL.it.csv`, `it/DeepL.csv` or `DeepL/description_it.txt`."""
        name = file.plain_name
        stem = name.name if stated_language(name.suffix[1:]) else file.stem
        own, folder = self.slot(stem), self.slot(PurePosixPath(file.name).parent.name)
        if len(self.indexes) == 1 and own.language and self.language(own.language) is None:
            own = Slot(file.stem)  # as gemma-2-9b-it
        system = own.system if own.system and column_key(own.system) not in NAMELESS else folder.system
        language = own.language or folder.language
        if self.is_source(language) or len(self.indexes) == 1:
            language = ""
        return Slot(system or own.system or "Outputs", own.part, choices.target_language or language)


def language_in(cell: str) -> str:
    """Of `de_CH`, `German`, `en-de` or a store view such as `store_fr`."""
    pair = stated_pair(cell)
    tag = pair[1] if pair and pair[0] != pair[1] else stated_language(cell)
    return tag or ColumnName.parse(cell, CODES).tag


class GridColumns:
    """`language`, `part` and `system` are the columns that state those for each row, if any do."""

    def __init__(self, table: FileTable, targets: Targets, choices: Choices) -> None:
        self.table, self.targets, self.choices = table, targets, choices
        self.index = next(iter(targets.indexes.values()))
        self.language = table.find(*_LANGUAGES)
        self.system = find_system_column(table)
        self.part = table.find(*vocabulary.PART_COLUMNS)
        first = islice(table.rows(), SAMPLE_ROWS)
        if self.part is not None and not any(targets.part(row.cells[self.part]) for row in first):
            self.part = None
        others = [at for at in range(len(table.columns)) if at not in (self.language, self.system, self.part)]
        self._columns = profiles(table, table.rows(), others)
        self._named = [slot for each in self._columns if (slot := targets.slot(each.header)).part]
        self.slots = {each.position: self._slot(each) for each in self._columns}
        self.roles = [ColumnRole.IGNORE] * len(table.columns)
        self.notes: list[str] = []

    @property
    def is_grid(self) -> bool:
        """Whether the table says of its texts which part or language they are."""
        slots = self.slots.values()
        names_parts = self.part is not None or any(slot.part for slot in slots)
        names_languages = any(slot.language and not self.targets.is_source(slot.language) for slot in slots)
        return self.language is not None or names_languages or (names_parts and bool(self.targets.parts))

    def _slot(self, column: TextColumn) -> Slot:
        slot = self.targets.slot(column.header)
        if column.is_text and not slot.part and all(own.system != slot.system for own in self._named):
            slot = self._with_unknown_part(slot)
        is_nameless = is_human(slot.system) or column_key(slot.system) in (*NAMELESS, "translatedcontent")
        # A column that is called as its system is renames that system in all its columns.
        chosen = "" if column.header == slot.system else self.choices.systems.get(column.header, "").strip()
        return Slot(
            chosen or ("" if is_nameless else slot.system),
            self.choices.column_parts.get(column.header, slot.part),
            self.choices.column_languages.get(column.header, slot.language),
        )

    def _with_unknown_part(self, slot: Slot) -> Slot:
        """Beside `DeepL title_de`, `DeepL material_de` is a part that the set lacks, and no system."""
        words = slot.system.replace("_", " ").split()
        titled = {own.system.replace("_", " "): own.system for own in self._named if own.part == TITLE}
        for cut in range(1, len(words)):
            for system, part in permutations([" ".join(words[:cut]), " ".join(words[cut:])]):
                if system in titled:
                    return Slot(titled[system], part, slot.language)
        return slot

    def guess_roles(self, stated: Mapping[str, ColumnRole]) -> None:
        """Of the texts. The column of ids is found by its cells, once the rows are sorted."""
        given = {**stated, **self.choices.roles}
        for each in self._columns:
            self.roles[each.position] = given.get(each.header) or self._role(each)
        guessed = [
            each.position
            for each in self._columns
            if self.roles[each.position] == ColumnRole.OUTPUT and each.header not in given
        ]
        human = [at for at in guessed if self._may_be_human(at)]
        if 0 < len(human) < len(guessed):
            for at in human:
                self.roles[at] = ColumnRole.IGNORE
            names = ", ".join(f"“{self.table.columns[at]}”" for at in human)
            self.notes.append(f"Left out, as references: {names}. If a system wrote them, say so.")

    def _may_be_human(self, column: int) -> bool:
        """`title_de` and `translation` may be a person's, and `output` and `DeepL title` are not."""
        rest = self.targets.slot(self.table.columns[column]).system
        if rest == self.slots[column].system and ColumnName.parse(rest, {}).names_people:
            return not vocabulary.STATED_ROLE.match(self.table.columns[column])
        return not self.slots[column].system and (is_human(rest) or not rest)

    def _role(self, column: TextColumn) -> ColumnRole:
        slot, index = self.slots[column.position], self.index
        if (
            column.stated_role not in ("", "output")
            or column.key in vocabulary.IDS
            or column.header in index.field_names
        ):
            return ColumnRole.IGNORE
        rest = ColumnName.parse(self.targets.slot(column.header).system, {})
        if rest.names_a_field or (slot.part and names_a_kind(slot.system)):
            return ColumnRole.IGNORE
        is_source = self.targets.is_source(slot.language) or column.name.base in vocabulary.SOURCES
        if is_source or rest.base in vocabulary.SOURCES or self._repeats_sources(column):
            return ColumnRole.SOURCE if slot.part or column.is_text else ColumnRole.IGNORE
        if slot.part:
            return ColumnRole.OUTPUT
        is_called = column.is_called_output or rest.base in vocabulary.OUTPUTS
        names_output = column.stated_role or is_called or rest.names_an_engine
        # `title_en` beside `production_de` does not show that translations name their part.
        translations = (
            one for one in self.slots.values() if one.system or self.targets.language(one.language)
        )
        is_alone = not any(one.part and not self.targets.is_source(one.language) for one in translations)
        plain = replace(column, name=rest) if slot.language else column
        is_like = (
            is_alone and holds_texts(plain, index) and (self.part is not None or is_like_titles(plain, index))
        )
        return ColumnRole.OUTPUT if column.filled and (names_output or is_like) else ColumnRole.IGNORE

    def _repeats_sources(self, column: TextColumn) -> bool:
        """Whether a column has the set's own texts, and not only in the rows of the source language."""
        slot = self.slots[column.position]
        if (slot.system and slot.part) or slot.language or not column.filled:
            return False
        cells = list(
            filter(None, (row.cells[column.position] for row in islice(self.table.rows(), SAMPLE_ROWS)))
        )
        if self.language is not None:
            tags = (self.targets.language(language_in(row.cells[self.language])) for row in self.table.rows())
            own = (
                row.cells[column.position] for row, tag in zip(self.table.rows(), tags, strict=True) if tag
            )
            cells = list(islice(filter(None, own), SAMPLE_ROWS))
        return sum(map(self.index.has_title, cells)) > 0.8 * len(cells)
