from collections.abc import Mapping
from dataclasses import replace
from html import escape

from django import template
from django.utils.safestring import mark_safe
from django.utils.text import capfirst

from core.charts import Chart
from core.tables import Cell, Column, Table

LONGEST_UNBROKEN_NAME = 20

register = template.Library()


@register.simple_tag
def table_rows(table: Table, standalone: bool) -> str:
    """Written in Python, since a template is too slow for the cells of a large kappa matrix."""
    rows = (
        "".join(
            _cell(column, cell, heading=not at, linked=not standalone)
            for at, (column, cell) in enumerate(line)
        )
        for line in table.lines
    )
    return mark_safe("".join(f"<tr>{row}</tr>\n" for row in rows))


def _cell(column: Column, cell: Cell, *, heading: bool, linked: bool) -> str:
    content = escape(cell.text)
    if cell.url and linked:
        content = f'<a href="{escape(cell.url)}">{content}</a>'
    if cell.superscript:
        content += f"<sup>{escape(cell.superscript)}</sup>"
    is_system = cell.colour is not None
    applies = {
        "number": column.numeric,
        "best": cell.strong,
        f"shade-{cell.shade}": cell.shade,
        f"system sys-{cell.colour}": is_system,
        "long": is_system and len(cell.text) > LONGEST_UNBROKEN_NAME,
    }
    classes = [name for name in applies if applies[name]]
    styled = f' class="{" ".join(classes)}"' if classes else ""
    return f'<th scope="row"{styled}>{content}</th>' if heading else f"<td{styled}>{content}</td>"


@register.filter
def for_page(table: Table, standalone: bool) -> Table:
    """A report has every row, since it has no downloads."""
    return table if standalone else table.shortened(table.rows_on_a_page)


@register.filter
def under(exhibit: Table | Chart, heading: str) -> Table | Chart:
    """Under the heading "Adequacy", a title need not start with "Adequacy: "."""
    short = exhibit.short_title
    return replace(exhibit, title=capfirst(short)) if heading and short else exhibit


@register.filter
def at(mapping: Mapping[str, str], key: str) -> str:
    return mapping[key]
