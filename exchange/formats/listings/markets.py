"""Country codes in columns' names that look like languages: `Title UK` may hold English or Ukrainian."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from core.languages import base_language
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnRole, Layout
from exchange.formats.listings.column_labels import languages_in, with_language
from exchange.formats.listings.column_profile import ColumnProfile, first_cells
from exchange.formats.listings.language_detection import (
    is_in_target_language,
    language_instead_of,
    other_language,
)
from exchange.formats.listings.languages import CODES, DEFAULT_SOURCE, fits
from exchange.formats.listings.part_names import NAMED_PARTS
from exchange.formats.listings.vocabulary import ColumnName

# Countries whose code is that of a language which is not theirs, with the languages that they sell in.
_MARKETS = {
    "ar": "es-AR", "be": "nl-BE fr-BE de-BE", "br": "pt-BR", "ca": "en-CA fr-CA", "cy": "en-CY",
    "eu": "en de fr es it nl", "my": "ms en-MY", "se": "sv", "si": "sl", "uk": "en-GB",
}  # fmt: skip
# With those whose code is also their own language's.
_COUNTRIES = {*_MARKETS, "de", "es", "fi", "fr", "hu", "it", "nl", "pl", "pt", "ro", "sk", "tr"}
_TITLES = {*vocabulary.SOURCES, *vocabulary.TITLES}
_TRANSLATIONS = {*vocabulary.REFERENCES, *vocabulary.TRANSLATIONS, *vocabulary.OUTPUTS}
_CODE = re.compile(r"(?<![^\W_])[A-Za-z]{2}(?![^\W_])|(?<=[a-z])[A-Z]{2}\b")


def read_markets(columns: Sequence[ColumnProfile], layout: Layout) -> None:
    """Where the texts contradict such a code, read the column's name as if it gave their language."""
    free = [column for column in columns if column.role in (None, ColumnRole.OUTPUT)]
    codes = {column: code for column in free if (code := _country(column.header))}
    # `Title BE (NL)` and `Title BE (FR)` are in different languages.
    groups: dict[tuple[str, ...], list[ColumnProfile]] = {}
    for column, code in codes.items():
        others = [tag for _, tag in languages_in(column.header) if tag != code]
        groups.setdefault((code, *others), []).append(column)
    source = base_language(layout.source_language) or DEFAULT_SOURCE
    for (code, *_), group in groups.items():
        # Alone, `Vendor BE` or `SE` may be just a system's name.
        is_code = any(c.name.language == code or _named(c, code).base in NAMED_PARTS for c in group)
        if is_code and code in _MARKETS and (tag := _language(group, code, _MARKETS[code].split(), layout)):
            # The market of the source texts is no language of its own, but a second one is.
            is_source = fits(source, tag) and not _has_titles([c for c in columns if c not in group], source)
            if is_source or tag != source:
                _rename(group, code, source if is_source else tag)
            else:  # English under `Title EU` is neither the titles nor a translation
                for column in group:
                    column.role = column.role or ColumnRole.FIELD
    if source == DEFAULT_SOURCE and not _has_titles(columns, source):
        _find_english_titles(columns, codes, layout)
    # `Title (DE site)` is no system called "site", unless it stands beside `Title DE` or `Title (DE shop)`.
    parts = {column: (code, _named(column, code).base) for column, code in codes.items()}
    times = Counter(parts.values())
    for column, (code, part) in parts.items():
        if not column.read_as and column.name.tag == code and part in NAMED_PARTS and times[code, part] == 1:
            _rename([column], code, code)


def _find_english_titles(
    columns: Sequence[ColumnProfile], codes: dict[ColumnProfile, str], layout: Layout
) -> None:
    """A German shop's titles may be all English names, so it takes German translations of them to tell."""
    translations = [
        column.cells
        for column in columns
        if column.name.names_an_engine or column.name.names_people or column.name.base in _TRANSLATIONS
    ]
    for title, code in codes.items():
        if _named(title, code).base not in _TITLES or not _language([title], code, [DEFAULT_SOURCE], layout):
            continue
        pair = DEFAULT_SOURCE, code
        if code in _MARKETS or any(is_in_target_language(cells, title.cells, pair) for cells in translations):
            parts = [c for c in codes if codes[c] == code and _named(c, code).base in NAMED_PARTS]
            parts = [c for c in parts if _language([c], code, [DEFAULT_SOURCE], layout)]
            _rename([title, *parts], code, DEFAULT_SOURCE)
            return


def _country(header: str) -> str:
    """A code counts if it would be read as a language or is in capitals, but not as a part of `fr-CA`."""
    found = list(languages_in(header))
    for word in _CODE.finditer(header):
        code = word[0].lower()
        tags = [tag for (start, end), tag in found if start <= word.start() < end]
        if code in _COUNTRIES and (tags == [code] or (not tags and word[0].isupper())):
            return code
    return ""


def _named(column: ColumnProfile, code: str) -> ColumnName:
    return ColumnName.parse(with_language(column.header, code, DEFAULT_SOURCE), CODES)


def _language(group: list[ColumnProfile], code: str, tags: list[str], layout: Layout) -> str:
    parts = {c: NAMED_PARTS.get(_named(c, code).base, layout.main_part) for c in group if c.is_text}
    cells = [first_cells(layout, [layout.table.columns.index(c.header)], parts[c])[0] for c in parts]
    return language_instead_of(code, tags, list(chain(*zip(*cells, strict=True))))


def _has_titles(columns: Sequence[ColumnProfile], language: str) -> bool:
    return any(
        column.role == ColumnRole.SOURCE
        or (column.name.language == language and column.name.base in {"", *_TITLES})
        or (
            column.name.base in _TITLES
            and not (column.name.language or other_language(column.cells, language))
        )
        for column in columns
        if column.is_text
    )


def _rename(columns: list[ColumnProfile], code: str, tag: str) -> None:
    for column in columns:
        column.read_as = with_language(column.header, code, tag)
        if column.role is None:
            column.name = ColumnName.parse(column.read_as, CODES | {tag[:2]: tag[:2]})
