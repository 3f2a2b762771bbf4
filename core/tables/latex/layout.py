"""Fitting a table to a paper's width: by wrapping, then by numbering long headings, then in panels.

Widths are in ems of the table's type. They are estimates, so the file still shrinks what turns out too wide.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from core.tables import Cell, Table
from core.tables.latex.characters import width_of
from core.tables.latex.text import Fragment, Speller, packed, together, wrapped

ONE_COLUMN = 21.5  # of a paper with two
ROOMY_PAGE, PAGE = 36, 40  # the 345 pt of LaTeX's article class, in \small and in \footnotesize
WIDEST = 50  # shrinks to 80% there, and fits across two columns
GAP, TIGHT_GAP = 1.0, 0.6
LONG_WORD = 7
NARROWEST_NAME, NARROWEST_PROSE = 6, 8
SUPERSCRIPT_SIZE, BOLD = 0.8, 1.15


CellFragments = Sequence[Fragment]


@dataclass(frozen=True)
class Stack:
    """One column: its heading and its entries."""

    heading: CellFragments
    entries: Sequence[CellFragments]
    numeric: bool

    @cached_property
    def body_width(self) -> float:
        return max((together(entry).width for entry in self.entries), default=0)

    @cached_property
    def least(self) -> float:
        """With everything wrapped that can be."""
        fragments = [fragment.width for entry in (self.heading, *self.entries) for fragment in entry]
        return max(
            [*fragments, min(self.body_width, NARROWEST_NAME), min(self.body_width / 4, NARROWEST_PROSE)]
        )

    @cached_property
    def comfortable(self) -> float:
        """The least width at which no cell wraps, and the heading takes at most two lines."""
        widths = (max(self.least, self.body_width) + step / 2 for step in count())
        return next(width for width in widths if len(wrapped(self.heading, width)) <= 2)

    @property
    def natural(self) -> float:
        return max(self.body_width, together(self.heading).width)


@dataclass(frozen=True)
class TablePanel:
    """Columns that stand side by side."""

    stacks: Sequence[Stack]
    widths: Sequence[float]
    gap: float

    @property
    def width(self) -> float:
        return sum(self.widths) + self.gap * (len(self.widths) - 1)

    def heading(self) -> list[list[str]]:
        return _lines([s.heading for s in self.stacks], self.widths, at_bottom=True)

    def rows(self) -> list[list[list[str]]]:
        """Each row's lines."""
        return [_lines(row, self.widths) for row in zip(*(s.entries for s in self.stacks), strict=True)]


def _lines(
    entries: Sequence[CellFragments], widths: Sequence[float], *, at_bottom: bool = False
) -> list[list[str]]:
    cells = [
        [line.latex.rstrip() for line in wrapped(entry, width)]
        for entry, width in zip(entries, widths, strict=True)
    ]
    height = max(1, *map(len, cells))
    blanks = [[""] * (height - len(cell)) for cell in cells]
    padded = [blank + cell if at_bottom else cell + blank for cell, blank in zip(cells, blanks, strict=True)]
    return [list(line) for line in zip(*padded, strict=True)]


def lay_out(table: Table, speller: Speller) -> tuple[list[TablePanel], Sequence[str]]:
    """The panels, and the table's notes with any key to its headings."""
    stacks = _stacks(table, speller)
    if _least(stacks) > PAGE:
        table = _with_numbered_headings(table)
        stacks = _stacks(table, speller)
    if _least(stacks) <= WIDEST:
        return [_fitted(stacks)], table.notes
    keys = _key_columns(table, stacks)
    return [_fitted(group) for group in _shared_out(stacks[:keys], stacks[keys:])], table.notes


def _stacks(table: Table, speller: Speller) -> list[Stack]:
    def entry(cell: Cell, *, numeric: bool) -> CellFragments:
        fragments = speller.fragments(cell.text)
        if numeric and together(fragments).width <= 2 * NARROWEST_PROSE:
            fragments = [together(fragments)]
        if cell.strong:
            fragments = [
                Fragment(rf"\textbf{{{fragment.latex}}}", BOLD * fragment.width) for fragment in fragments
            ]
        # A long superscript goes on in the next line.
        parts = [cell.superscript[at : at + 12] for at in range(0, len(cell.superscript), 12)]
        raised = [
            Fragment(
                rf"\textsuperscript{{{together(speller.fragments(part)).latex}}}",
                SUPERSCRIPT_SIZE * width_of(part),
            )
            for part in parts
        ]
        if raised:
            fragments = [*fragments[:-1], together([*fragments[-1:], raised[0]]), *raised[1:]]
        return fragments

    return [
        Stack(
            speller.fragments(column.label),
            [entry(row[at], numeric=column.numeric) for row in table.rows],
            column.numeric,
        )
        for at, column in enumerate(table.columns)
    ]


def _least(stacks: Sequence[Stack]) -> float:
    return TablePanel(stacks, [stack.least for stack in stacks], TIGHT_GAP).width


def _fitted(stacks: Sequence[Stack]) -> TablePanel:
    natural = TablePanel(stacks, [stack.natural for stack in stacks], GAP)
    comfortable = TablePanel(stacks, [stack.comfortable for stack in stacks], GAP)
    for room in (ONE_COLUMN, ROOMY_PAGE):
        for panel in (natural, comfortable):
            if panel.width <= room:
                return panel
    gap = GAP if _least(stacks) < ROOMY_PAGE - len(stacks) * (GAP - TIGHT_GAP) else TIGHT_GAP
    # The widest columns give way first. Names are left whole where the table then still fits two columns.
    whole = TablePanel(stacks, [max(stack.least, stack.body_width) for stack in stacks], gap)
    if PAGE < whole.width <= (PAGE + WIDEST) / 2:
        return whole
    for cap in range(2 * PAGE, 0, -1):
        panel = TablePanel(stacks, [max(s.least, min(s.comfortable, cap / 2)) for s in stacks], gap)
        if panel.width <= PAGE:
            break
    return panel


def _with_numbered_headings(table: Table) -> Table:
    """In a matrix a column takes the number of its row. Other long names move to a key in the notes."""
    labels = [column.label for column in table.columns[1:] if column.numeric]
    names = [row[0].text for row in table.rows]
    is_matrix = len(set(names)) == len(names) and len(set(labels) & set(names)) > 1
    numbers = {name: f"({number})" for number, name in enumerate(names, 1)} if is_matrix else {}
    rows = [
        [replace(row[0], text=f"{numbers[row[0].text]} {row[0].text}"), *row[1:]]
        for row in table.rows
        if is_matrix
    ]
    key = []
    for label in labels:
        if label not in numbers and any(width_of(word) > LONG_WORD for word in label.split()):
            numbers[label] = f"({len(numbers) + 1})"
            key.append(f"{numbers[label]} {label}")
    first, *others = table.columns
    columns = [first, *(replace(column, label=numbers.get(column.label, column.label)) for column in others)]
    notes = [f"Columns: {'; '.join(key)}.", *table.notes] if key else table.notes
    return replace(table, columns=columns, rows=rows or table.rows, notes=notes)


def _key_columns(table: Table, stacks: Sequence[Stack]) -> int:
    """How many of the first columns each panel repeats: enough to tell the rows apart, and to name them."""
    keys = 1
    while keys < len(stacks) - 1 and _least(stacks[: keys + 1]) <= 0.7 * PAGE:
        told_apart = len({tuple(cell.text for cell in row[:keys]) for row in table.rows}) == len(table.rows)
        if stacks[keys].numeric or (told_apart and not stacks[keys - 1].numeric):
            break
        keys += 1
    return keys


def _shared_out(keys: Sequence[Stack], others: Sequence[Stack]) -> list[list[Stack]]:
    """As few panels as fit the page, of about equal width."""

    def filled(room: float) -> list[list[Stack]]:
        return [[*keys, *group] for group in packed(others, lambda group: _least([*keys, *group]) <= room)]

    fewest = len(filled(PAGE))
    return next(groups for room in range(1, PAGE + 1) if len(groups := filled(room)) == fewest)
