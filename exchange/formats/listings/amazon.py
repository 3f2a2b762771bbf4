"""Amazon's flat files: settings and labels in the seller's language stand above the row of field names."""

import re
from collections.abc import Callable
from itertools import islice

from exchange.formats.listings.base import Layout
from exchange.formats.listings.languages import normalised
from exchange.formats.table import FileTable, Row

# The sheet to fill in. The one beside it has the same columns, with examples.
_SHEETS = ("Template", "Vorlage", "Modèle", "Modello", "Plantilla", "Sjabloon", "Szablon", "テンプレート")
_SKUS = {"item_sku", "contribution_sku#1.value"}
_SETTINGS = re.compile(r"^(TemplateType|settings)=", re.IGNORECASE)
_LANGUAGE = re.compile(r"(?:language_tag|contentLanguageTag)=(\w+)")
_QUALIFIERS = re.compile(r"\[[^\]]*\]|#1\.(value|media_location)$")
_EXAMPLE_SKU = "ABC123"


def read_field_names(layout: Layout, reopen: Callable[[str, int | None], FileTable]) -> None:
    """`reopen` reads the file again, with a sheet and a header row."""
    table, choices = layout.table, layout.choices
    if _names_row(table) is None:
        return
    sheet = choices.sheet or next((name for name in table.sheets if name in _SHEETS), table.sheet)
    if sheet != table.sheet:
        table = reopen(sheet, choices.header_row)
    if choices.header_row is None and (row := _names_row(table)) not in (None, table.header_row):
        table = reopen(sheet, row)
    table.similar_sheets = []
    title = next((name for name in table.columns if name.startswith("item_name")), "")
    if stated := _LANGUAGE.search(f"{title} {table.preamble}"):
        layout.state_languages(source=normalised(stated[1]))
    names: list[str] = []
    for name in table.columns:
        plain = _QUALIFIERS.sub("", name)
        names.append(name if plain in names else plain)
    rows = list(table.rows())
    # Newer templates put an example and a notice below the names.
    if first := re.search(r"\bdataRow=(\d+)", table.preamble):
        rows = [row for row in rows if row.number >= int(first[1])]
    if rows and "contribution_sku" in names and _EXAMPLE_SKU in rows[0].cells:
        del rows[0]
    layout.table = table
    layout.set_rows(rows, names)


def _names_row(table: FileTable) -> int | None:
    rows = [Row(table.header_row, table.columns), *islice(table.rows(), 6)]
    has_settings = _SETTINGS.match(table.preamble or "".join(table.columns[:1]))
    names = _SKUS | ({"sku"} if has_settings else set())
    return next((row.number for row in rows if not names.isdisjoint(row.cells)), None)
