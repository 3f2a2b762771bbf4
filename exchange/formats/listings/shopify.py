"""Shopify's export of translations: a row for each thing in the shop, each of its texts and each language."""

from collections import Counter

from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.formats.listings.base import ColumnRole
from exchange.formats.listings.draft import Draft
from exchange.formats.table import Row

TEXTS = ("Default content", "Translated content")
_KINDS_NAMED = 8


def keep_product_titles(draft: Draft) -> None:
    """The languages are left to `language_rows`, as in any table."""
    table = draft.table
    if any(table.find(name) is None for name in ("Identification", "Field", "Locale", *TEXTS)):
        return
    kind, market, status = table.find("Type"), table.find("Market"), table.find("Status")
    id, field, locale, source, target = map(table.require, ("Identification", "Field", "Locale", *TEXTS))
    left_out: Counter[str] = Counter()
    titles: dict[tuple[str, str], Row] = {}
    # What holds for all markets comes first.
    for number, cells in sorted(table.rows(), key=lambda row: market is not None and bool(row.cells[market])):
        thing = "product" if kind is None else cells[kind].lower()
        cells = [cell.lstrip("'") if at == id else cell for at, cell in enumerate(cells)]
        if thing not in ("product", "products"):
            left_out[thing] += 1
        elif cells[field].lower() != "title":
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
        draft.problems.append(Problem(None, f"Only products' titles are read. Left out: {named}."))
    draft.set_rows(sorted(titles.values()))
    draft.label = "Shopify translations"
    roles = {id: ColumnRole.ID, source: ColumnRole.SOURCE, target: ColumnRole.REFERENCE}
    roles |= {at: ColumnRole.IGNORE for at in (kind, field, market, status) if at is not None}
    draft.roles |= {table.columns[at]: role for at, role in roles.items()}
