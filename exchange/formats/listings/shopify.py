"""Shopify's export of translations: a row for each thing in the shop, each of its texts and each language."""

from collections import Counter

from core.errors import Refusal
from exchange.formats.listings.base import ColumnRole, Layout
from exchange.formats.table import Row

_COLUMNS = ("Identification", "Field", "Locale", "Default content", "Translated content")
_PRODUCTS, _TITLE = ("product", "products"), "title"  # in the columns "Type" and "Field"
_KINDS_NAMED = 8


def keep_product_titles(layout: Layout) -> None:
    """The languages are left to `language_rows`, as in any table."""
    table = layout.table
    if any(table.find(name) is None for name in _COLUMNS):
        return
    kind, market, status = table.find("Type"), table.find("Market"), table.find("Status")
    id, field, locale, source, target = map(table.require, _COLUMNS)
    layout.row_rules.key.append(table.columns[id])
    wanted = {field: [_TITLE], kind: _PRODUCTS}
    layout.row_rules.only = {table.columns[at]: values for at, values in wanted.items() if at is not None}
    left_out: Counter[str] = Counter()
    titles: dict[tuple[str, str], Row] = {}
    # Rows without a market come first, so that they win over those for one market.
    for number, cells in sorted(table.rows(), key=lambda row: market is not None and bool(row.cells[market])):
        thing = "product" if kind is None else cells[kind].lower()
        cells = [cell.lstrip("'") if at == id else cell for at, cell in enumerate(cells)]
        if thing not in _PRODUCTS:
            left_out[thing] += 1
        elif cells[field].lower() != _TITLE:
            left_out[f"product {cells[field]}"] += 1
        elif titles.setdefault((cells[id], cells[locale]), Row(number, cells)).number != number:
            left_out["further product title for a market"] += 1
        elif status is not None and cells[status].lower() == "outdated" and cells[target]:
            cells[target] = ""
            left_out["outdated translation"] += 1
    kinds = [f"{what} ({count:,})" for what, count in left_out.most_common(_KINDS_NAMED)]
    named = ", ".join(kinds) + (" and more" if len(left_out) > _KINDS_NAMED else "")
    if left_out and not titles:
        raise Refusal(f"{table.name} holds no product titles, only: {named}. Export the products' texts.")
    if left_out:
        layout.report(f"Only products' titles are read. Left out: {named}.")
    layout.set_rows(sorted(titles.values()))
    layout.label = "Shopify translations"
    roles = {id: ColumnRole.ID, source: ColumnRole.SOURCE, target: ColumnRole.REFERENCE}
    roles |= {at: ColumnRole.IGNORE for at in (kind, field, market, status) if at is not None}
    layout.stated_roles |= {table.columns[at]: role for at, role in roles.items()}
