"""Guessing what each column of a table holds, from its name and then from its first cells.

A column is a reference or a system's only on evidence: its name, or that it is in the target language.
Shops have many other columns that vary as the titles do.
"""

from collections.abc import Container
from dataclasses import replace
from itertools import islice
from statistics import median

from core.languages import base_language
from core.parts import TITLE
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnLabel, ColumnRole, LanguagePair, Layout
from exchange.formats.listings.column_profile import SAMPLE_ROWS, ColumnProfile, first_cells, holds_pictures
from exchange.formats.listings.column_texts import find_main_part, find_unnamed_source
from exchange.formats.listings.language_detection import (
    identified_pair,
    is_in_target_language,
    language_of_translations,
    likeliest_language,
    shares_words,
)
from exchange.formats.listings.languages import CODES, DEFAULT_SOURCE, DEFAULT_TARGET, NO_LANGUAGE, fits
from exchange.formats.listings.markets import read_markets
from exchange.formats.listings.picture_names import names_a_copy, names_further_pictures
from exchange.formats.listings.shops import Shop, shop_of
from exchange.formats.listings.twin_columns import find_variants
from exchange.formats.listings.vocabulary import ColumnName
from exchange.formats.listings.wide_tables import final_role, name_fields, own_language, sort_columns
from exchange.formats.table import NO_HEADER, column_key

_STATED = {"output": ColumnRole.OUTPUT, "field": ColumnRole.FIELD, vocabulary.GAPS: ColumnRole.IGNORE}


def guess_roles(layout: Layout) -> bool:
    """Returns whether the column of titles is known by more than its look."""
    columns, shop = _columns(layout), shop_of(layout.table)
    read_markets(columns, layout)
    find_main_part(columns, layout)
    if layout.main_part != TITLE or layout.part_column:
        for column, visible in zip(
            columns, first_cells(layout, range(len(columns)), layout.main_part), strict=True
        ):
            column.cells = visible
    find_unnamed_source(columns, layout)
    find_variants(columns, layout)
    layout.state_languages(*_named_languages(columns, layout))
    further = sort_columns(columns, layout)
    source_language, target_language = layout.source_language, layout.target_language
    # The admin's choice of title decides which other columns look like its translations.
    own = [column for column in columns if layout.part_of(column.header) == layout.main_part]
    picked = [column for column in own if layout.choices.roles.get(column.header) == ColumnRole.SOURCE]
    stated = [column for column in columns if column.role == ColumnRole.SOURCE]
    for column in stated if picked else []:
        column.role = ColumnRole.IGNORE
    labelled = [c for c in own if c.header in layout.labels and layout.labels[c.header].is_source]
    if layout.main_part != TITLE or not layout.choices.column_languages.keys().isdisjoint(layout.labels):
        stated += labelled
    unvaried = [
        c for c in own if layout.choices.column_languages.get(c.header, c.name.tag) not in layout.variants
    ]
    source = next(iter(picked + stated), None) or _named_source(unvaried, shop, source_language)
    is_named = bool(_give(source, ColumnRole.SOURCE))
    _name_keys(columns, shop)
    if source and layout.in_columns and len(layout.targets) > 1:
        _set_aside_other_languages(columns, source, layout)
    _name_translations(columns, source, target_language)
    if source is None and (source := _give(_likeliest_text(columns), ColumnRole.SOURCE)) and len(columns) > 1:
        advice = f"If that is one of the texts, the table has no header: set the header row to {NO_HEADER}."
        layout.report(f"No column is named “Title”, so “{source.header}” is taken. {advice}")
    free = [c for c in columns if c.role is None and not (shop and c.name.may_name_a_field)]
    if source and (alike := [column for column in free if _is_like(column, source, target_language)]):
        cells = [column.cells for column in _translations(columns) or alike]
        languages = identified_pair(source_language, target_language, source.cells, cells)
        _find_outputs(alike, columns, source, languages, layout.choices.systems)
        for column in [] if shop else [column for column in alike if column.role is None]:
            column.role = ColumnRole.FIELD
            if column.header not in layout.choices.roles:
                layout.offered.append(column.header)
                layout.report(_offer(column, languages[1]))
    if not shop:
        name_fields(columns, layout)
    layout.roles = [final_role(c, further.get(c.header) or c.role, layout) for c in columns]
    if layout.main_part not in layout.parts and not layout.part_column:
        layout.elsewhere |= {column.header for column in own}
    layout.label = layout.label or (shop.label if shop else "Table")
    if shop:
        layout.has_variant_rows, layout.escapes_html = True, shop.escapes_html
    return is_named


def _set_aside_other_languages(columns: list[ColumnProfile], source: ColumnProfile, layout: Layout) -> None:
    """In a table of several languages, a translation that does not name its own goes by its texts."""
    tags = [tag for _, tag in layout.targets]
    translations = {*vocabulary.REFERENCES, *vocabulary.TRANSLATIONS, *vocabulary.OUTPUTS}
    for column in columns:
        label = layout.labels.get(column.header, ColumnLabel(layout.main_part))
        if label.language in tags or label.is_source or column is source or not column.is_text:
            continue
        role = layout.choices.roles.get(column.header, column.role)
        is_named = role in (ColumnRole.REFERENCE, ColumnRole.OUTPUT) or column.name.base in translations
        is_named = is_named or column.name.names_an_engine or label.names_part
        if not (is_named or (role is None and _is_like(column, source, ""))):
            continue
        language = likeliest_language(column.cells, source.cells, tags)
        pair = layout.source_language or DEFAULT_SOURCE, language
        if is_named or is_in_target_language(column.cells, source.cells, pair):
            layout.labels[column.header] = replace(label, language=language)
            if language != own_language(tags, layout.target_language):
                column.role = ColumnRole.IGNORE
                if layout.choices.catalogue or label.part != layout.main_part:
                    layout.elsewhere.add(column.header)


def _columns(layout: Layout) -> list[ColumnProfile]:
    chosen = {code: code for code in map(base_language, (layout.source_language, layout.target_language))}
    codes = CODES | {word: code for word, code in chosen.items() if word not in ("", "id", "no", NO_LANGUAGE)}
    rows = list(islice(layout.table.rows(), SAMPLE_ROWS))
    columns = []
    for position, header in enumerate(layout.table.columns):
        stated = vocabulary.STATED_ROLE.match(header)
        role = _STATED[stated[1].lower()] if stated else layout.stated_roles.get(header)
        name = ColumnName((), "stated", "", False) if role else ColumnName.parse(header, codes)
        cells = [row.cells[position] for row in rows]
        columns.append(ColumnProfile(header, column_key(header), name, cells, role))
    return columns


def _named_languages(columns: list[ColumnProfile], layout: Layout) -> LanguagePair:
    """The languages as they were chosen or stated, or else as columns such as `title_de` name them."""
    plain = ["", *vocabulary.TITLES]
    bases = [*plain, *vocabulary.SOURCES, *vocabulary.REFERENCES, *vocabulary.TRANSLATIONS]
    # A title whose language was corrected does not name the target language.
    chosen = layout.choices.roles if layout.source_language else {}
    texts = [c for c in columns if c.is_text and chosen.get(c.header) != ColumnRole.SOURCE]
    names = [column.name for column in texts if column.name.base in bases]
    as_source = [name.tag for name in names if name.base in vocabulary.SOURCES]
    as_title = [name.tag for name in names if name.base in plain and (name.base or name.tag)]
    source, target = layout.source_language or next(filter(None, as_source), ""), layout.target_language
    others = [tag for tag in as_title if not (tag and target and fits(tag, target))]
    if not source and not as_source and "" not in others:
        source = min(others, key=lambda tag: base_language(tag) != DEFAULT_SOURCE, default="")
    names += [column.name for column in columns if column.name.base in vocabulary.OUTPUTS]
    own = source or DEFAULT_SOURCE
    targets = [name.tag for name in names if name.tag and not fits(name.tag, own)]
    if not source and not targets:  # "Titel" beside "reference_en"
        targets = [name.tag for name in names if name.tag and name.base not in plain]
    default = DEFAULT_SOURCE if base_language(own) == DEFAULT_TARGET else DEFAULT_TARGET
    first = min(
        targets, key=lambda tag: (base_language(tag) != default, fits(base_language(tag), own)), default=""
    )
    return source, target or first


def _named_source(columns: list[ColumnProfile], shop: Shop | None, language: str) -> ColumnProfile | None:
    if shop and shop.title:
        return _first(columns, shop.title)
    bases = [*vocabulary.SOURCES, *vocabulary.TITLES, ""]
    language = language or DEFAULT_SOURCE
    named = [
        column
        for wanted in (base_language(language), "")
        for base in bases
        for column in sorted(columns, key=lambda column: not fits(column.name.tag, language))
        if (column.name.language, column.name.base) == (wanted, base) and (wanted or base)
    ]
    # "Source" may also say where a listing comes from, and "segment" may be its number.
    plausible = [column for column in named if column.is_text and column.variety > 0.5]
    return next(iter(plausible or [column for column in named if column.key != "segment"]), None)


def _name_keys(columns: list[ColumnProfile], shop: Shop | None) -> None:
    stated = {column.role for column in columns}
    if shop:
        found = {ColumnRole.ID: _first(columns, shop.id), ColumnRole.PICTURE: _first(columns, shop.picture)}
    else:
        codes = [column for column in columns if column.key not in ("item", "listing") or not column.is_text]
        by_content = (column for column in columns if column.role is None and holds_pictures(column.filled))
        found = {
            ColumnRole.ID: _first(codes, vocabulary.IDS),
            ColumnRole.PICTURE: _first(columns, vocabulary.PICTURES) or next(by_content, None),
            ColumnRole.DOCUMENT: _first(columns, vocabulary.DOCUMENTS),
        }
    for role, column in found.items():
        _give(None if role in stated else column, role)
    for column in columns:
        is_other = not shop and holds_pictures(column.filled) and not names_a_copy(column.key)
        if column.role is None and (is_other or (names_further_pictures(column.key) and not column.is_text)):
            column.role = ColumnRole.PICTURE
    fields = set(map(column_key, shop.fields if shop else ()))
    for column in columns:  # this keeps PrestaShop's "Reference" from being taken for a translation
        if column.role is None and column.key in fields and column.is_short:
            column.role = ColumnRole.FIELD


def _name_translations(
    columns: list[ColumnProfile], source: ColumnProfile | None, target_language: str
) -> None:
    free = [
        column
        for column in columns
        if column.role is None
        and column.is_text
        and (not column.name.tag or (target_language and fits(column.name.tag, target_language)))
        # In a shop, a "reference" is an article number.
        and not (column.holds_article_numbers and not (source and source.holds_article_numbers))
    ]
    for column in free:
        name = column.name
        is_target_title = name.language and name.base in ["", *vocabulary.TITLES] and not name.numbered
        if (name.base in vocabulary.REFERENCES and "#" not in column.header) or is_target_title:
            column.role = ColumnRole.REFERENCE
        elif name.base in vocabulary.OUTPUTS and column.variety > 0.5:
            column.role = ColumnRole.OUTPUT
    # In a shop, "target" is who a product is for.
    least_variety = source.variety * 0.5 if source else 0
    translations = [c for c in free if c.name.base in vocabulary.TRANSLATIONS and c.variety > least_variety]
    alone = len(translations) == 1 and not any(column.role == ColumnRole.REFERENCE for column in columns)
    alone = alone and not (source and any(_is_approved(c, source, target_language) for c in columns))
    for column in translations:
        column.role = ColumnRole.REFERENCE if alone and not column.name.numbered else ColumnRole.OUTPUT


def _is_approved(column: ColumnProfile, source: ColumnProfile, target_language: str) -> bool:
    """An "Official title" may be in the titles' own language."""
    if not (column.name.names_people and _is_like(column, source, target_language)):
        return False
    is_named = target_language and column.name.language == base_language(target_language)
    return bool(is_named or language_of_translations(column.cells, source.cells, source.name.language))


def _translations(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    return [column for column in columns if column.role in (ColumnRole.REFERENCE, ColumnRole.OUTPUT)]


def _find_outputs(
    alike: list[ColumnProfile],
    columns: list[ColumnProfile],
    source: ColumnProfile,
    languages: LanguagePair,
    named: Container[str],
) -> None:
    """`named` are the columns that the admin has given a system's name."""
    for column in alike:
        if column.header in named or column.name.names_an_engine:
            column.role = ColumnRole.OUTPUT
        elif is_in_target_language(column.cells, source.cells, languages):
            is_title = column.name.base in vocabulary.TITLES and not column.name.numbered
            column.role = ColumnRole.REFERENCE if is_title else ColumnRole.OUTPUT
    known = _translations(columns)
    for column in alike:
        if column.role is None and any(
            shares_words(column.cells, each.cells, source.cells) for each in known
        ):
            column.role = ColumnRole.OUTPUT


def _offer(column: ColumnProfile, language: str) -> str:
    doubt = "" if language == NO_LANGUAGE else f", as it is not clearly in the target language ({language})"
    return (
        f"“{column.header}” is taken as a field{doubt}. If a system wrote it, make it a system's output, "
        f"or name it “output: {column.header}”."
    )


def _likeliest_text(columns: list[ColumnProfile]) -> ColumnProfile | None:
    """The leftmost column of varied text that is not much shorter than the others."""
    texts = [column for column in columns if column.role is None and column.is_text]
    texts = [column for column in texts if not column.name.names_a_field] or texts
    weights = [column.variety * median(map(len, column.filled)) for column in texts]
    return next((c for c, weight in zip(texts, weights, strict=True) if weight * 2 > max(weights)), None)


def _is_like(column: ColumnProfile, source: ColumnProfile, target_language: str) -> bool:
    """Whether a column is filled where the title is, varies as it does, and is about as long."""
    is_foreign = target_language and _in_another_language(column.name, base_language(target_language))
    if column.name.names_a_field or is_foreign or not column.is_text:
        return False
    pairs = [(title, cell) for title, cell in zip(source.cells, column.cells, strict=True) if title and cell]
    if not pairs or len(pairs) * 2 < len(source.filled):
        return False
    titles, cells = zip(*pairs, strict=True)
    # In bytes, because Chinese or Japanese needs a third of the characters for the same content.
    ratio = median(len(cell.encode()) / len(title.encode()) for title, cell in pairs)
    shortest = 0.8 if column.name.may_name_a_field else 0.45
    return shortest <= ratio <= 3.5 and len(set(cells)) >= 0.75 * len(set(titles))


def _in_another_language(name: ColumnName, target_language: str) -> bool:
    """True for a column such as `title_fr`, but not for models such as `opus-mt-en-de` or `gemma-2-9b-it`."""
    names_target = any(CODES.get(word) == target_language for word in name.words)
    has_version = any(word.isdigit() for word in name.words[:-2])  # but not `bullet_1_en`
    return name.language not in ("", target_language) and not names_target and not has_version


def _first(columns: list[ColumnProfile], names: tuple[str, ...] | list[str]) -> ColumnProfile | None:
    """The column with the earliest of these names, where an empty column comes last."""
    named = [c for key in map(column_key, names) for c in columns if c.role is None and c.key == key]
    return min(named, key=lambda column: not column.filled, default=None)


def _give(column: ColumnProfile | None, role: ColumnRole) -> ColumnProfile | None:
    if column:
        column.role = role
    return column
