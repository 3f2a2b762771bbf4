"""Guessing what each column of a table holds, from its name and then from its first cells."""

import re
from dataclasses import dataclass
from itertools import islice
from statistics import median

from core.languages import base_language
from exchange.formats.files import Problem
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import Choices, Layout, Role
from exchange.formats.listings.languages import CODES, DEFAULT_SOURCE, DEFAULT_TARGET
from exchange.formats.listings.shops import Shop, shop_of
from exchange.formats.listings.vocabulary import ColumnName
from exchange.formats.table import Table, column_key

SAMPLE_ROWS = 300
MOST_FIELDS = 12  # a table with more spare columns is a database dump, and they are left out

_PICTURE = re.compile(r"\.(jpe?g|png|webp|gif|avif|hei[cf]|tiff?|bmp)($|[?#|,;])", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2}")
_CODE = re.compile(r"https?://\S*|[a-zA-Z]*[\d_-][!-~]*")


@dataclass(eq=False)
class Column:
    key: str
    name: ColumnName
    cells: list[str]  # of the sampled rows
    role: Role | None = None

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_text(self) -> bool:
        words = sum(bool(_WORD.search(cell)) and not _CODE.fullmatch(cell) for cell in self.filled)
        return words * 2 > len(self.filled) and not holds_pictures(self.filled)

    @property
    def variety(self) -> float:
        return len(set(self.filled)) / max(len(self.filled), 1)


def holds_pictures(cells: list[str]) -> bool:
    return sum(bool(_PICTURE.search(cell)) for cell in cells) * 2 > len(cells)


def guess_layout(table: Table, choices: Choices, label: str) -> Layout:
    chosen = {code: code for code in map(base_language, (choices.source_language, choices.target_language))}
    codes = CODES | {word: code for word, code in chosen.items() if word not in ("", "id", "no")}
    rows = list(islice(table.rows(), SAMPLE_ROWS))
    columns = [
        Column(column_key(name), ColumnName.parse(name, codes), [row.cells[position] for row in rows])
        for position, name in enumerate(table.columns)
    ]
    for name, column in zip(table.columns, columns, strict=True):
        if stated := vocabulary.STATED_ROLE.match(name):
            column.role, column.name = Role(stated[1].lower()), ColumnName((), "stated", "", False)
    shop = shop_of(table)
    source_language, target_language = _languages(columns, choices)
    # The admin's choice of title decides which other columns look like its translations.
    picked = [
        c for name, c in zip(table.columns, columns, strict=True) if choices.roles.get(name) == Role.SOURCE
    ]
    source = picked[0] if picked else _named_source(columns, shop, base_language(source_language))
    _give(source, Role.SOURCE)
    _name_roles(columns, shop, base_language(target_language))
    problems = []
    if source is None and (source := _give(_likeliest_text(columns), Role.SOURCE)) and len(columns) > 1:
        taken = table.columns[columns.index(source)]
        advice = "If that is itself a title, the table has no header: set the header row to 0."
        problems.append(Problem(None, f"No column is named “Title”, so “{taken}” is taken. {advice}"))
    for column in columns:
        is_free = column.role is None and not (shop and column.name.may_name_a_field)
        if is_free and source and _translates(column, source, base_language(target_language)):
            column.role = Role.OUTPUT
    _name_the_rest(columns, shop)
    return Layout(
        shop.label if shop else label,
        table,
        [column.role or Role.IGNORE for column in columns],
        source_language,
        target_language,
        has_variant_rows=shop is not None,
        problems=problems,
    )


def _languages(columns: list[Column], choices: Choices) -> tuple[str, str]:
    bases = ["", *vocabulary.SOURCES, *vocabulary.TITLES, *vocabulary.REFERENCES, *vocabulary.TRANSLATIONS]
    titles = [column.name for column in columns if column.name.base in bases and column.is_text]
    as_source = [name.language for name in titles if name.base in vocabulary.SOURCES]
    as_title = [name.language for name in titles if name.base in ["", *vocabulary.TITLES]]
    others = [each for each in as_title if each != base_language(choices.target_language) or not each]
    source = choices.source_language or next(filter(None, as_source), "")
    if not source:
        source = DEFAULT_SOURCE if as_source or not others or {"", DEFAULT_SOURCE} & {*others} else others[0]
    targets = [name.language for name in titles if name.language not in ("", base_language(source))]
    default = DEFAULT_SOURCE if base_language(source) == DEFAULT_TARGET else DEFAULT_TARGET
    return source, choices.target_language or (default if default in targets or not targets else targets[0])


def _named_source(columns: list[Column], shop: Shop | None, language: str) -> Column | None:
    if shop and shop.title:
        return _first(columns, shop.title)
    bases = [*vocabulary.SOURCES, *vocabulary.TITLES, ""]
    named = [
        column
        for wanted in (language, "")
        for base in bases
        for column in columns
        if (column.name.language, column.name.base) == (wanted, base) and (wanted or base)
    ]
    # "Source" may also say where a listing comes from, and "segment" may be its number.
    plausible = [column for column in named if column.is_text and column.variety > 0.5]
    return next(iter(plausible or [column for column in named if column.key != "segment"]), None)


def _name_roles(columns: list[Column], shop: Shop | None, target_language: str) -> None:
    if shop:
        _give(_first(columns, shop.id), Role.ID)
        _give(_first(columns, shop.picture), Role.PICTURE)
    else:
        codes = [column for column in columns if column.key not in ("item", "listing") or not column.is_text]
        _give(_first(codes, vocabulary.IDS), Role.ID)
        by_content = (column for column in columns if column.role is None and holds_pictures(column.filled))
        _give(_first(columns, vocabulary.PICTURES) or next(by_content, None), Role.PICTURE)
        _give(_first(columns, vocabulary.DOCUMENTS), Role.DOCUMENT)
    free = [c for c in columns if c.role is None and c.is_text and c.name.language in ("", target_language)]
    for column in free:
        name = column.name
        is_target_title = name.language and name.base in ["", *vocabulary.TITLES] and not name.numbered
        if name.base in vocabulary.REFERENCES or is_target_title:
            column.role = Role.REFERENCE
        elif name.base in vocabulary.OUTPUTS and column.variety > 0.5:
            column.role = Role.OUTPUT
    translations = [column for column in free if column.name.base in vocabulary.TRANSLATIONS]
    alone = len(translations) == 1 and not any(column.role == Role.REFERENCE for column in columns)
    for column in translations:
        column.role = Role.REFERENCE if alone and not column.name.numbered else Role.OUTPUT


def _likeliest_text(columns: list[Column]) -> Column | None:
    """The leftmost column of varied text that is not much shorter than the others."""
    texts = [column for column in columns if column.role is None and column.is_text]
    texts = [column for column in texts if not column.name.names_a_field] or texts
    weights = [column.variety * median(map(len, column.filled)) for column in texts]
    return next((c for c, weight in zip(texts, weights, strict=True) if weight * 2 > max(weights)), None)


def _translates(column: Column, source: Column, target_language: str) -> bool:
    """Whether a column is filled where the title is, varies as it does, and is about as long."""
    if column.name.names_a_field or _in_another_language(column.name, target_language) or not column.is_text:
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
    """`title_fr` is, but models' names hold such codes too: `opus-mt-en-de`, `gemma-2-9b-it`."""
    names_target = any(CODES.get(word) == target_language for word in name.words)
    has_version = any(word.isdigit() for word in name.words[:-2])  # but not `bullet_1_en`
    return name.language not in ("", target_language) and not names_target and not has_version


def _name_the_rest(columns: list[Column], shop: Shop | None) -> None:
    spare = [column for column in columns if column.role is None and column.filled]
    if shop:
        spare = [column for column in spare if column.key in map(column_key, shop.fields)]
    elif len(spare) > MOST_FIELDS:
        spare = []
    for column in spare:
        if max(map(len, column.filled)) <= 500:
            column.role = Role.FIELD


def _first(columns: list[Column], names: tuple[str, ...] | list[str]) -> Column | None:
    """The column with the earliest of these names, where an empty column comes last."""
    named = [c for key in map(column_key, names) for c in columns if c.role is None and c.key == key]
    return min(named, key=lambda column: not column.filled, default=None)


def _give(column: Column | None, role: Role) -> Column | None:
    if column:
        column.role = role
    return column
