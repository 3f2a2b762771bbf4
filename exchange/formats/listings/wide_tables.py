"""Sorting a table's columns by part and language, which leaves one part in one pair to be guessed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from core.languages import base_language
from core.parts import DESCRIPTION, holds_html, is_description
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnLabel, ColumnRole, Layout
from exchange.formats.listings.column_labels import names_an_engine
from exchange.formats.listings.column_profile import ColumnProfile
from exchange.formats.listings.column_texts import Labels, labels_of
from exchange.formats.listings.languages import DEFAULT_TARGET, NO_LANGUAGE, fits
from exchange.formats.listings.part_names import part_named, pick_parts
from exchange.formats.listings.vocabulary import ColumnName

MOST_FIELDS = 12  # a table with more spare columns is a database dump, and they are left out


def sort_columns(columns: Sequence[ColumnProfile], layout: Layout) -> dict[str, ColumnRole]:
    """Set aside the columns of other languages and parts. Returns the roles of the further parts' columns."""
    labels = labels_of(columns, layout)
    tags = _targets(labels, columns, layout)
    labels = {
        name: replace(own, language=tags.get(own.language, own.language)) for name, own in labels.items()
    }
    targets = list(dict.fromkeys(tags.values()))
    if targets and not layout.targets:
        layout.state_languages(target=min(targets, key=lambda tag: base_language(tag) != DEFAULT_TARGET))
        source = layout.source_language if layout.variants else ""
        layout.targets, layout.in_columns = [(source, tag) for tag in targets], True
    own = own_language(targets, layout.target_language)
    if own and not layout.choices.target_language and fits(own, layout.target_language):
        layout.target_language = own
    if not layout.part_column:
        _pick(labels, layout)
    layout.labels = _with_short_names(labels, layout)
    roles = {}
    for column in columns:
        if (label := labels.get(column.header)) is None:
            continue
        is_foreign = label.language in targets and label.language != own
        is_main = label.part == layout.main_part or bool(layout.part_column)
        if is_foreign or (not is_main and (label.part not in layout.parts or not _fits(label, layout))):
            if not (label.is_source and _is_field(column, layout, label.part)):
                column.role = ColumnRole.IGNORE
                if layout.choices.catalogue or not is_foreign:
                    layout.elsewhere.add(column.header)
        elif not is_main:
            roles[column.header], column.role = _role(label, column), ColumnRole.IGNORE
        elif column.role is None and _is_stated(column, label, layout):
            column.role = _role(label, column)
    return roles


def name_fields(columns: Sequence[ColumnProfile], layout: Layout) -> None:
    """The spare columns, and, if all of them together are few, the translations of unread item specifics."""
    spare = [column for column in columns if column.role is None and column.filled]
    aside = [c for c in columns if c.role == ColumnRole.IGNORE and c.header in layout.labels and c.filled]
    for column in aside if len(spare) + len(aside) <= MOST_FIELDS and not layout.part_column else ():
        part = layout.labels[column.header].part
        is_unread = part != layout.main_part and part not in layout.parts
        if is_unread and _is_field(column, layout, part) and not vocabulary.STATED_ROLE.match(column.header):
            spare.append(column)
    for column in spare if len(spare) <= MOST_FIELDS else ():
        if column.is_short:
            column.role = ColumnRole.FIELD


def final_role(column: ColumnProfile, role: ColumnRole | None, layout: Layout) -> ColumnRole:
    """A name such as "approved" counts only once the column is known to hold translations."""
    if role == ColumnRole.OUTPUT and column.name.names_people and column.header not in layout.choices.systems:
        return ColumnRole.REFERENCE
    return role or ColumnRole.IGNORE


def _fits(label: ColumnLabel, layout: Layout) -> bool:
    if label.is_source or not label.language:
        return True
    return layout.target_language != NO_LANGUAGE and fits(label.language, layout.target_language)


def _is_field(column: ColumnProfile, layout: Layout, part: str) -> bool:
    """A part that is not read may still be shown beside the title, if it is a few plain words."""
    has_html = any(holds_html(part, cell) for cell in column.filled)
    return not has_html and not (is_description(part) and layout.found_parts.get(part))


def _role(label: ColumnLabel, column: ColumnProfile) -> ColumnRole:
    if label.is_source:
        return ColumnRole.SOURCE
    return column.role or (ColumnRole.OUTPUT if label.system else ColumnRole.REFERENCE)


def _is_stated(column: ColumnProfile, label: ColumnLabel, layout: Layout) -> bool:
    """Whether the name leaves nothing to guess about a translation of the main part."""
    if label.is_source or not _fits(label, layout):
        return False
    is_chosen = column.header in layout.choices.column_languages
    if label.system:  # but `notes_fr` is no system's
        is_system = label.names_part or names_an_engine(label.system)
        return is_chosen or (is_system and bool(layout.labels[column.header].system))
    return is_chosen or label.names_part


def _targets(labels: Labels, columns: Sequence[ColumnProfile], layout: Layout) -> dict[str, str]:
    """For each tag that a translation's column names, the language of its set."""
    uses = Counter(label.system for label in labels.values() if label.language)
    slots: dict[str, set[tuple[str, str]]] = {}
    for column in columns:
        label = labels.get(column.header)
        if not label or not label.language or label.part not in (layout.main_part, DESCRIPTION):
            continue
        if layout.choices.roles.get(column.header) in (ColumnRole.IGNORE, ColumnRole.FIELD):
            continue
        has_version = any(letter.isdigit() for letter in label.system)  # as gemma-2-9b-it
        is_system = column.role == ColumnRole.OUTPUT or column.name.names_an_engine
        is_system = is_system or ColumnName.parse(label.system, {}).base in vocabulary.OUTPUTS
        is_spread = uses[label.system] > 1 and not (column.name.names_a_field or column.variety <= 0.5)
        is_chosen = column.header in layout.choices.column_languages
        if label.names_part or not label.system or is_chosen or is_spread or (is_system and not has_version):
            slots.setdefault(label.language, set()).add((label.part, label.system))
    tags = {}
    for tag, own in slots.items():
        # `DeepL title_de` belongs with `Title (de-DE)`, but `title_de` and `title_de_AT` are two sets.
        regional = [other for other in slots if other != tag and base_language(other) == tag]
        tags[tag] = regional[0] if len(regional) == 1 and own.isdisjoint(slots[regional[0]]) else tag
    return tags


def own_language(targets: Iterable[str], wanted: str) -> str:
    fitting = [tag for tag in targets if fits(tag, wanted)]
    return min(fitting, key=lambda tag: tag != wanted, default="")


def _pick(labels: Mapping[str, ColumnLabel], layout: Layout) -> None:
    translated = {label.part for label in labels.values() if not label.is_source}
    parts = [layout.main_part, *(label.part for label in labels.values() if label.is_source)]
    found = {part: part in translated for part in parts}
    chosen = [part_named(part) for part in layout.choices.column_parts.values()]
    pick_parts(layout, found, [part for part in found if part == layout.main_part or part in chosen])


def _with_short_names(labels: Labels, layout: Layout) -> Labels:
    """A system with several columns is called as they agree, and any other as its column is."""
    uses = Counter(label.system for label in labels.values())
    targets = {tag for _, tag in layout.targets}

    def keeps_name(name: str, label: ColumnLabel) -> bool:
        if name in layout.labels or label.part != layout.main_part:
            return True
        is_named = label.names_part or label.language in targets
        return is_named and (uses[label.system] > 1 or len(targets) > 1)

    return {name: own if keeps_name(name, own) else replace(own, system="") for name, own in labels.items()}
