"""Files as plain grids of text cells. `exchange.formats.table` finds the header in them."""

from typing import NamedTuple


class Row(NamedTuple):
    number: int  # as a spreadsheet program or an editor shows it, from 1
    cells: list[str]
