"""A table with a row for each listing and system, turned into one with a column for each system."""

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import Layout
from exchange.formats.table import Row

_OUTPUTS = [name for name in vocabulary.OUTPUTS + vocabulary.TRANSLATIONS if name not in vocabulary.SYSTEMS]


def widen(layout: Layout) -> None:
    """Does nothing unless the table has a column of systems and one of their outputs."""
    table = layout.table
    system = table.find(*vocabulary.SYSTEMS)
    output = table.find(*_OUTPUTS)
    title = table.find(*vocabulary.SOURCES, *vocabulary.TITLES)
    if system is None or output is None or title is None:
        return
    key = [at for at in (table.find(*vocabulary.IDS), title) if at is not None]
    layout.row_rules.key += [table.columns[at] for at in key]
    rows = list(table.rows())
    systems = list({row.cells[system]: None for row in rows})
    is_long = len(systems) * 2 <= len(rows) or len({row.cells[title] for row in rows}) < len(rows)
    if not rows or "" in systems or not is_long or len(systems) > limits.SYSTEMS:
        return
    kept = [column for column in range(len(table.columns)) if column not in (system, output)]
    listings: dict[tuple[str, ...], tuple[Row, dict[str, str]]] = {}
    for row in rows:
        first, outputs = listings.setdefault(tuple(row.cells[at] for at in key), (row, {}))
        if outputs.setdefault(row.cells[system], row.cells[output]) != row.cells[output]:
            raise Refusal(
                f"{table.location(row)} gives a second output of “{row.cells[system]}” for the listing in "
                f"row {first.number}. Keep one, or give each listing an id of its own."
            )
    wide = (
        Row(number, [*(cells[column] for column in kept), *(outputs.get(name, "") for name in systems)])
        for (number, cells), outputs in listings.values()
    )
    columns = [*(table.columns[column] for column in kept), *(f"output: {name}" for name in systems)]
    layout.set_rows(wide, columns)
    for name in systems:
        layout.missing[f"output: {name}"] = {row.number for row, own in listings.values() if name not in own}
