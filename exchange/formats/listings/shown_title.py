"""Correcting a language must not cost a table the column that was shown as its titles."""

from copy import copy
from dataclasses import fields, replace

from exchange.formats.listings.arrangement import first_texts, roles_of
from exchange.formats.listings.base import ColumnRole, Layout
from exchange.formats.listings.column_roles import guess_roles
from exchange.formats.listings.language_detection import is_likeliest_in


def with_roles(layout: Layout) -> Layout:
    """The title moves only to a column whose name or texts are in the source language that was chosen."""
    choices = layout.choices
    is_corrected = choices.source_language or choices.target_language or choices.column_languages
    if not is_corrected or ColumnRole.SOURCE in choices.roles.values():
        guess_roles(layout)
        return layout
    is_named = guess_roles(corrected := _copy(layout))
    title = _title(corrected)
    if title and is_named and title not in choices.column_languages:
        return corrected
    before = _copy(layout)
    before.choices = replace(choices, source_language="", target_language="", column_languages={})
    before.source_language = "" if choices.source_language else layout.source_language
    before.target_language = "" if choices.target_language else layout.target_language
    guess_roles(before)
    shown = _title(before)
    if title and title != shown:
        old, new = (first_texts(each, roles_of(each))[0] for each in (before, corrected))
        language = choices.source_language
        if is_named or (is_likeliest_in(new, language) and not is_likeliest_in(old, language)):
            return corrected
    if not shown or (title == shown and title not in choices.column_languages):
        return corrected
    layout.choices = replace(choices, roles={**choices.roles, shown: ColumnRole.SOURCE})
    guess_roles(layout)
    return layout


def _title(layout: Layout) -> str:
    sources = (
        name
        for name, role in zip(layout.table.columns, roles_of(layout), strict=True)
        if role == ColumnRole.SOURCE and layout.part_of(name) in (layout.main_part, *layout.parts[:1])
    )
    return next(sources, "")


def _copy(layout: Layout) -> Layout:
    other = copy(layout)
    for name in {each.name for each in fields(layout)} - {"table", "shared"}:
        setattr(other, name, copy(getattr(layout, name)))
    return other
