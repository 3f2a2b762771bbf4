"""A table with a row for each listing and system, turned into one with a column for each system."""

from core.errors import Refusal
from core.parts import DESCRIPTION, TITLE
from exchange.formats import limits
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnLabel, Layout
from exchange.formats.listings.column_labels import outputs_by_part
from exchange.formats.table import Row

_OUTPUTS = [name for name in vocabulary.OUTPUTS + vocabulary.TRANSLATIONS if name not in vocabulary.SYSTEMS]


def widen(layout: Layout) -> None:
    """Does nothing unless the table has a column of systems, and one of their outputs for each part."""
    table = layout.table
    system = table.find(*vocabulary.SYSTEMS)
    title = table.find(*vocabulary.SOURCES, *vocabulary.TITLES)
    main = TITLE
    if title is None:
        title, main = table.find(DESCRIPTION), DESCRIPTION
    texts = {} if (output := table.find(*_OUTPUTS)) is None else {main: output}
    for part, at in sorted(outputs_by_part(table.columns, [*_OUTPUTS, "translated"]).items(), reverse=True):
        texts.setdefault(part, at)
    if system is None or not texts or title is None:
        return
    key = [at for at in (table.find(*vocabulary.IDS), title) if at is not None]
    key += [table.columns.index(layout.part_column)] if layout.part_column else []
    layout.row_rules.key += [table.columns[at] for at in key]
    rows = list(table.rows())
    systems = list({row.cells[system]: None for row in rows})
    is_long = len(systems) * 2 <= len(rows) or len({row.cells[title] for row in rows}) < len(rows)
    is_long = is_long or len(layout.targets) > 1  # a language may have few rows
    if not rows or "" in systems or not is_long or len(systems) > limits.SYSTEMS:
        return
    kept = [column for column in range(len(table.columns)) if column not in (system, *texts.values())]
    listings: dict[tuple[str, ...], tuple[Row, dict[str, list[str]]]] = {}
    for row in rows:
        first, outputs = listings.setdefault(tuple(row.cells[at] for at in key), (row, {}))
        own = [row.cells[at] for at in texts.values()]
        if outputs.setdefault(row.cells[system], own) != own:
            raise Refusal(
                f"{table.location(row)} gives a second output of “{row.cells[system]}” for the text in "
                f"row {first.number}. Keep one, or give each text an id of its own."
            )
    blank = [""] * len(texts)
    wide = (
        Row(
            number,
            [*(cells[at] for at in kept), *(text for name in systems for text in own.get(name, blank))],
        )
        for (number, cells), own in listings.values()
    )
    columns = [table.columns[column] for column in kept]
    for name in systems:
        missing = {row.number for row, own in listings.values() if name not in own}
        for part in texts:
            columns.append(f"output: {name}" if part == main else f"output: {name} ({part})")
            layout.missing[columns[-1]] = missing
            layout.labels[columns[-1]] = ColumnLabel(part, system=name, names_part=True)
    layout.set_rows(wide, columns)
