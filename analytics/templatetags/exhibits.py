from collections.abc import Mapping

from django import template

from analytics.tables import Table

MOST_ROWS_ON_A_PAGE = 80

register = template.Library()


@register.filter
def for_page(table: Table, standalone: bool) -> Table:
    """A report has every row, since it has no downloads."""
    return table if standalone else table.shortened(MOST_ROWS_ON_A_PAGE)


@register.filter
def at(mapping: Mapping[str, str], key: str) -> str:
    return mapping[key]
