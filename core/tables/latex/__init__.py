"""A table as LaTeX that fits a paper with one column or two, under any engine.

Lines are broken here and not by TeX, so that a table too tall for a page can go on in a further float.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

from core.tables import Table
from core.tables.latex.layout import GAP, ONE_COLUMN, ROOMY_PAGE, TablePanel, lay_out
from core.tables.latex.text import ROMANISED, ROMANISED_NOTE, Speller, packed, together, wrapped

LINES_ON_A_PAGE = {r"\small": 38, r"\footnotesize": 43}  # of a 12 pt article
RULES, ROW_GAP, BLOCK_GAP = 2, 0.25, 0.5  # in lines
# LaTeX gives up when some fifty floats are waiting for a page.
MOST_FLOATS_WAITING = 12
NEEDS = r"% Needs \usepackage{booktabs,graphicx}."
SHRUNK_IF_TOO_WIDE = r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox{0}}\else\usebox{0}\fi"


@dataclass(frozen=True)
class _Block:
    """What must stay on one page."""

    source: Sequence[str]
    height: float  # in lines


def latex_table(table: Table, warning: str = "") -> Iterator[str]:
    """The file's lines. The `warning` is repeated in every caption."""
    cells = [text for row in table.rows for cell in row for text in (cell.text, cell.superscript)]
    speller = Speller([table.title, *table.notes, *(column.label for column in table.columns), *cells])
    if speller.tags:
        table = replace(table, notes=[*table.notes, ROMANISED_NOTE])
    panels, notes = lay_out(table, speller)
    widest = max(panel.width for panel in panels)
    width = ONE_COLUMN if widest <= ONE_COLUMN else ROOMY_PAGE
    caption_height = 1 + 1.2 * len(
        wrapped(speller.fragments(f"Table 10: {table.title} (continued). {warning}"), 0.85 * width)
    )
    size = r"\small" if widest <= ROOMY_PAGE else r"\footnotesize"
    room = max(LINES_ON_A_PAGE[size] - caption_height, LINES_ON_A_PAGE[size] / 4)
    blocks = [block for panel in panels for block in _tabulars(panel, room)]
    blocks += _notes(" ".join(notes), speller, width, room)

    environment = "table" if widest <= ONE_COLUMN else "table*"
    yield from (NEEDS, *(ROMANISED if speller.tags else ()))
    pages = packed(blocks, lambda page: _height(page) + BLOCK_GAP * (len(page) - 1) <= room)
    for number, page in enumerate(pages):
        if number and not number % MOST_FLOATS_WAITING:
            yield r"\clearpage"
        yield from (rf"\begin{{{environment}}}", r"\centering", size)
        for position, block in enumerate(page):
            yield from (r"\par\medskip", *block.source) if position else block.source
        if number:
            yield r"\addtocounter{table}{-1}"
            yield rf"\caption[]{{{speller.paragraph(f'{table.title} (continued). {warning}')}}}"
        else:
            yield rf"\caption{{{speller.paragraph(f'{table.title}. {warning}')}}}"
            yield rf"\label{{tab:{table.name}}}"
        yield rf"\end{{{environment}}}"


def _height(blocks: Sequence[_Block]) -> float:
    return sum(block.height for block in blocks)


def _tabulars(panel: TablePanel, room: float) -> Iterator[_Block]:
    """The panel's rows, with the heading again for each page."""
    heading, rows = panel.heading(), panel.rows()
    spaced = any(len(row) > 1 for row in rows)
    most = max(1, int(room - RULES - len(heading) - ROW_GAP))
    parts = [
        _Block([*map(_line, lines)], len(lines) + (ROW_GAP if spaced else 0))
        for row in rows
        for at in range(0, len(row), most)
        if (lines := row[at : at + most])
    ]
    # Even pages, so that the last does not hold a single row.
    even = _height(parts) / max(1, ceil(_height(parts) / most))
    pages = packed(parts, lambda page: _height(page[:-1]) < even and _height(page) <= most + ROW_GAP) or [[]]
    alignment = "".join("r" if stack.numeric else "l" for stack in panel.stacks)
    for page in pages:
        source = [_spacing(panel), rf"\sbox0{{\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule"]
        source += [*map(_line, heading), r"\midrule"]
        for position, part in enumerate(page):
            source += [r"\addlinespace[.25em]", *part.source] if spaced and position else part.source
        source += [r"\bottomrule", r"\end{tabular}}", SHRUNK_IF_TOO_WIDE]
        yield _Block(source, RULES + len(heading) + _height(page))


def _spacing(panel: TablePanel) -> str:
    """Columns stand close only in a paper that has no room for more."""
    usual, tight = (rf"\setlength{{\tabcolsep}}{{{gap / 2}em}}" for gap in (GAP, panel.gap))
    needed = 1.04 * replace(panel, gap=GAP).width
    return usual if panel.gap == GAP else rf"\ifdim\linewidth>{needed:.0f}em {usual}\else{tight}\fi"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _notes(text: str, speller: Speller, width: float, room: float) -> Iterator[_Block]:
    """One paragraph, or several if it would not fit a page."""
    # A word's length in lines, which are ragged and so not full.
    length = {word: together(speller.fragments(f"{word} .")).width / (0.85 * width) for word in text.split()}
    for words in packed(text.split(), lambda words: sum(map(length.__getitem__, words)) <= room - 1):
        source = rf"{{\footnotesize\raggedright {speller.paragraph(' '.join(words))}\par}}"
        yield _Block([source], ceil(sum(length[word] for word in words)))
