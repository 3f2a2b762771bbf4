"""Whose texts a table's columns hold, from their names, their cells and the admin's choices."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from core.languages import base_language
from core.parts import DESCRIPTION, TITLE
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnLabel, ColumnRole, Layout
from exchange.formats.listings.column_labels import names_an_engine, read_labels
from exchange.formats.listings.column_profile import SAMPLE_ROWS, ColumnProfile, first_cells
from exchange.formats.listings.language_detection import language_of_translations, other_language
from exchange.formats.listings.languages import DEFAULT_SOURCE, DEFAULT_TARGET, fits
from exchange.formats.listings.part_names import NAMED_PARTS, part_named
from exchange.formats.listings.twin_columns import with_one_source_each

Labels = dict[str, ColumnLabel]

_PARAGRAPH = re.compile(r"</(p|div|li|td)>", re.IGNORECASE)


def find_main_part(columns: Sequence[ColumnProfile], layout: Layout) -> None:
    """A table without titles has its descriptions in their place, and they are guessed as titles would be."""
    described = [c for c in columns if c.is_text and NAMED_PARTS.get(c.name.base) == DESCRIPTION]
    is_chosen = any(layout.choices.roles.get(column.header) == ColumnRole.SOURCE for column in columns)
    if is_chosen or layout.part_column or list(layout.choices.parts) == [TITLE]:
        return
    texts = [c for c in columns if c.name.base in (*vocabulary.SOURCES, *vocabulary.TITLES) and c.filled]
    is_markup = bool(texts) and all(c.name.base in vocabulary.SOURCES and _holds_paragraphs(c) for c in texts)
    if not is_markup and (not described or _has_titles(columns, described[0])):
        return
    layout.main_part = DESCRIPTION
    for column in columns:
        words = column.name.words
        if column.name.base in NAMED_PARTS:
            column.name = replace(column.name, words=(TITLE,), base=TITLE)
        elif rest := [word for word in words if NAMED_PARTS.get(word) != DESCRIPTION]:
            base = "".join(word for word in rest if word in column.name.base)
            column.name = (
                replace(column.name, words=tuple(rest), base=base) if len(rest) < len(words) else column.name
            )


def _holds_paragraphs(column: ColumnProfile) -> bool:
    return sum(bool(_PARAGRAPH.search(cell)) for cell in column.filled) * 2 > len(column.filled)


def find_unnamed_source(columns: Sequence[ColumnProfile], layout: Layout) -> None:
    """Beside `Titel_en` and `Titel_fr`, a plain `Titel` is the source if it is in a third language."""
    titles = [column for column in columns if column.name.base in vocabulary.TITLES and column.is_text]
    for column in columns:
        if layout.choices.roles.get(column.header) == ColumnRole.SOURCE:
            tag = column.name.tag if column in titles else ""
            layout.state_languages(source=layout.choices.column_languages.get(column.header, tag))
    named = {column.name.language for column in titles} - {""}
    plain = next((column for column in titles if not column.name.language), None)
    if plain and not layout.source_language and DEFAULT_SOURCE in named and len(named) > 1:
        language = other_language(plain.cells, DEFAULT_SOURCE)
        layout.state_languages(source="" if language in named else language)


def _has_titles(columns: Sequence[ColumnProfile], description: ColumnProfile) -> bool:
    for column in columns:
        is_named = column.name.base in vocabulary.TITLES or (
            column.name.base in vocabulary.SOURCES and column.is_text
        )
        if column.role == ColumnRole.SOURCE or (is_named and column.filled):
            return True
    others = [
        column
        for column in columns
        if column.is_text and column.variety > 0.5 and column.key not in vocabulary.IDS
        if not (column.name.names_a_field or column.name.names_an_engine or column.name.may_name_a_field)
    ]
    length = median(map(len, description.filled))
    return any(
        columns.index(column) < columns.index(description) or median(map(len, column.filled)) < 0.45 * length
        for column in others
    )


def labels_of(columns: Sequence[ColumnProfile], layout: Layout) -> Labels:
    choices, source = layout.choices, layout.source_language or DEFAULT_SOURCE
    if not layout.source_language and base_language(layout.target_language) == DEFAULT_SOURCE:
        source = DEFAULT_TARGET
    free = [c for c in columns if c.role in (None, ColumnRole.OUTPUT) and c.header not in layout.labels]
    names = {column.header: column.read_as or column.header for column in free}
    labels = read_labels(names, source, layout.main_part, layout.variants)
    for column in free:
        # Without a column of titles, such a word heads the titles.
        if column.key in vocabulary.FOREIGN_DESCRIPTIONS and column.is_text and _has_titles(columns, column):
            labels.setdefault(column.header, ColumnLabel(DESCRIPTION, is_source=True))
    late = _filled_later(layout, [c.header for c in free if c.header in labels and not c.filled])
    for column in free:
        label = labels.get(column.header)
        # An item specific such as a size may be all numbers.
        is_text = column.is_text or (label and label.part not in (TITLE, DESCRIPTION) and column.filled)
        is_number = column.holds_article_numbers and label and label.part == TITLE
        if label and (is_number or not (is_text or column.header in late)):
            del labels[column.header]
    labels = with_one_source_each(labels, columns, layout)
    labels = _without_doubtful_systems(labels, columns, layout) | layout.labels
    for column in columns:
        name, role = column.header, choices.roles.get(column.header)
        if name in choices.column_parts or name in choices.column_languages:
            is_source = column.role == ColumnRole.SOURCE or column.name.base in vocabulary.SOURCES
            label = labels.get(name, ColumnLabel(layout.main_part, is_source=is_source))
            language = choices.column_languages.get(name, label.language)
            is_source = (
                (fits(language, source) and language not in layout.variants) if language else label.is_source
            )
            part = part_named(choices.column_parts.get(name, label.part))
            labels[name] = replace(
                label, part=part, language="" if is_source else language, is_source=is_source
            )
        if name in labels and role in (ColumnRole.SOURCE, ColumnRole.REFERENCE, ColumnRole.OUTPUT):
            is_source = role == ColumnRole.SOURCE
            labels[name] = replace(
                labels[name], is_source=is_source, language="" if is_source else labels[name].language
            )
    return _with_sources(labels, columns, layout)


def _without_doubtful_systems(labels: Labels, columns: Sequence[ColumnProfile], layout: Layout) -> Labels:
    """`Alpha description` is a system's only if Alpha has a column that is clearly a translation."""
    by_name = {column.header: column for column in columns}
    sources = {label.part: by_name[name] for name, label in reversed(labels.items()) if label.is_source}

    def is_evident(name: str, part: str) -> bool:
        role = layout.choices.roles.get(name, by_name[name].role)
        if role == ColumnRole.OUTPUT or part not in sources or by_name[name].variety <= 0.5:
            return role == ColumnRole.OUTPUT
        positions = [columns.index(each) for each in (by_name[name], sources[part])]
        cells, texts = first_cells(layout, positions, part)
        return bool(language_of_translations(cells, texts, layout.source_language))

    systems = {label.system for label in labels.values() if label.language or names_an_engine(label.system)}
    for name, label in labels.items():
        if label.system and label.system not in systems:
            has_titles = label.system in by_name and is_evident(label.system, layout.main_part)
            systems |= {label.system} if has_titles or is_evident(name, label.part) else set()
    return {name: label for name, label in labels.items() if not label.system or label.system in systems}


def _with_sources(labels: Labels, columns: Sequence[ColumnProfile], layout: Layout) -> Labels:
    """Each further part keeps one column of source texts. A chosen one may become the main part."""
    choices = layout.choices
    for name, label in list(labels.items()):
        is_chosen = choices.roles.get(name) == ColumnRole.SOURCE
        if label.is_source and label.part != layout.main_part and (is_chosen or name in choices.column_parts):
            others = [own for other, own in labels.items() if other != name and own.is_source]
            has_titles = any(own.part == TITLE for own in others) or any(
                c.role == ColumnRole.SOURCE and c.header != name for c in columns
            )
            is_translated = any(own.part == label.part and not own.is_source for own in labels.values())
            is_markup = any(_holds_paragraphs(column) for column in columns if column.header == name)
            if name in choices.column_parts:
                layout.main_part = layout.main_part if has_titles else label.part
            elif not choices.parts and (is_translated or is_markup):
                layout.main_part = label.part
            elif not choices.parts:
                del labels[name]
    sources: dict[str, str] = {}
    for name in sorted(labels, key=lambda name: choices.roles.get(name) != ColumnRole.SOURCE):
        if labels[name].is_source and choices.roles.get(name, ColumnRole.SOURCE) == ColumnRole.SOURCE:
            sources.setdefault(labels[name].part, name)
    return {
        name: label
        for name, label in labels.items()
        if label.part == layout.main_part or not label.is_source or sources.get(label.part) == name
    }


def _filled_later(layout: Layout, names: list[str]) -> set[str]:
    """Of columns whose first cells are empty, those that have texts further down."""

    def search() -> set[str]:
        empty = {layout.table.columns.index(name) for name in names}
        for _, cells in layout.table.rows() if empty else ():
            if not (empty := {at for at in empty if not cells[at]}):
                break
        return set(names) - {layout.table.columns[at] for at in empty}

    if layout.table.most_rows <= SAMPLE_ROWS:
        return set()
    return search() if layout.targets else layout.once(("filled later", *names), search)
