"""Checks on rows that are matched to listings only by their order or by a running number.

A sorted or renumbered file looks just like a right one, so the texts must confirm the matching. Where there
is a reason for doubt, the user is asked.
"""

from collections.abc import Collection, Sequence

from core.wording import listed
from exchange.formats.alignment import Aligner, Alignment
from exchange.formats.ambiguity import Alternative, Ambiguity
from exchange.formats.files import Problem
from exchange.formats.keys import counts_rows, first_number, names_a_measure, names_ids
from exchange.formats.line_order import LineColumn, LineOrder
from exchange.formats.listings import Choices, ColumnRole, ListingReader, vocabulary
from exchange.formats.listings.column_profile import SAMPLE_ROWS, ColumnProfile
from exchange.formats.matching import Matcher
from exchange.formats.numbers import parse_number
from exchange.formats.set_index import SetIndex, may_be_a_count
from exchange.formats.table import Row

_TRANSLATIONS = {*vocabulary.REFERENCES, *vocabulary.TRANSLATIONS, *vocabulary.OUTPUTS}


def unexplained_keys(matcher: Matcher, rows: list[Row], spare: Collection[int]) -> list[ColumnProfile]:
    """The `spare` columns that look like a key, in a file that is matched by its order instead."""
    if matcher.method == "by title" or (matcher.method == "by id" and not is_running_number(matcher, rows)):
        return []
    sample = rows[:SAMPLE_ROWS]
    columns = (ColumnProfile.of(matcher.table.columns[at], [row.cells[at] for row in sample]) for at in spare)
    return [
        column
        for column in columns
        if len(set(column.filled)) > max(1, 0.7 * len(sample)) and not _is_explained(column)
    ]


def _is_explained(column: ColumnProfile) -> bool:
    if column.is_text and (column.name.language or column.name.base in _TRANSLATIONS):
        return True
    is_measure = names_a_measure(column.header) or any(map(_is_fraction, column.filled))
    return is_measure or column.name.names_a_field or counts_rows(column.cells)


def _is_fraction(cell: str) -> bool:
    try:
        return not (parse_number(cell) or 0.0).is_integer()
    except ValueError:
        return False


def is_running_number(matcher: Matcher, rows: list[Row]) -> bool:
    """Whether the ids are what numbering the rows afresh would give, and no titles confirm them."""
    if matcher.id is None or matcher.source is not None:
        return False
    listings = len(matcher.index.ids)
    if not may_be_a_count(rows[0].cells[matcher.id].lstrip("0") or "0", listings):
        return False
    cells = [row.cells[matcher.id].lstrip("0") or "0" for row in rows]
    # A part of the set may have been sorted again after it was numbered.
    return counts_rows(cells) or (len(rows) < listings and first_number(cells) is not None)


def goes_by_line(matcher: Matcher, rows: list[Row]) -> bool:
    """Whether only their order places the rows. A column that merely counts them is no key."""
    if matcher.id is None:
        return matcher.source is None
    return is_running_number(matcher, rows) and not names_ids(matcher.table.columns[matcher.id])


def line_column(name: str, texts: Sequence[str | None], index: SetIndex, alignment: Alignment) -> LineColumn:
    """An empty last line confirms nothing: it may make up for a line that was lost before it."""
    return LineColumn(name, index.sources, texts, alignment.is_confirmed and bool(texts[-1]))


def may_be_renumbered(matcher: Matcher, rows: list[Row]) -> bool:
    """Whether the ids are a running number that does not give each listing its own line, as in a part."""
    if matcher.id is None or not is_running_number(matcher, rows):
        return False
    positions = [matcher.index.position_of(row.cells[matcher.id]) for row in rows]
    return positions != list(range(len(matcher.index.ids)))


def renumbering_doubt(matcher: Matcher, rows: list[Row]) -> str:
    table, column = matcher.table, matcher.id or 0
    return (
        f"{table.name} has {len(rows):,} rows for {len(matcher.index.ids):,} listings, and "
        f"“{table.columns[column]}” may only count them. Its numbers need not be the set's ids."
    )


def key_doubt(matcher: Matcher, key: ColumnProfile) -> str:
    return (
        f"{matcher.table.name} may be sorted differently from the set. “{key.header}” could tell, but it "
        f"holds “{key.filled[0][:40]}” where the set has ids such as “{matcher.index.ids[0]}”."
    )


def require_evidence(
    matcher: Matcher,
    rows: list[Row],
    outputs: Sequence[str | None],
    alignments: list[Alignment],
    unchosen: Collection[int],
) -> None:
    """Ask about a renumbered file, or one with an unknown key, unless its texts confirm the matching.

    `unchosen` are the id's column and the unused ones, if the user has not chosen their roles.
    """
    if not any(outputs):
        return
    example = goes_to(outputs, max(at for at, text in enumerate(outputs) if text), matcher.index)
    remedy = "Add a column with the set's ids or titles, or confirm the matching."
    if (
        matcher.id in unchosen
        and not any(each.is_confirmed for each in alignments)
        and may_be_renumbered(matcher, rows)
    ):
        name = matcher.table.columns[matcher.id or 0]
        answer = Alternative(f"By the ids in “{name}”", {name: ColumnRole.ID}, example=example)
        raise Ambiguity(f"{renumbering_doubt(matcher, rows)} {remedy}", [answer])
    if any(each.mostly_fits for each in alignments):
        return
    if keys := unexplained_keys(matcher, rows, [at for at in unchosen if at != matcher.id]):
        answer = Alternative("Line by line", {key.header: ColumnRole.IGNORE for key in keys}, example=example)
        raise Ambiguity(f"{key_doubt(matcher, keys[0])} {remedy}", [answer])


def disorder(doubt: str, example: str, choices: Choices) -> Problem:
    """Ask about outputs that do not fit their titles. Once the user accepts them, list them as a problem."""
    if not choices.trust_order:
        raise Ambiguity(
            f"{doubt} Check that the file belongs to these titles, lacks no line and was sorted as a whole.",
            [Alternative("Take it as it is", example=example, trust_order=True)],
        )
    return Problem(None, f"{doubt} {example}")


def check_files_beside(reading: ListingReader, choices: Choices) -> LineOrder:
    """Compare the line-aligned files that came with the titles with those titles."""
    table, roles = reading.table, reading.roles
    columns = [
        at
        for at, name in enumerate(table.columns)
        if name in reading.layout.beside and roles[at] != ColumnRole.IGNORE
    ]
    if not columns or ColumnRole.SOURCE not in roles:
        return LineOrder()
    title = roles.index(ColumnRole.SOURCE)
    if title in columns:  # the titles' own file stands beside the first one
        columns = [at for at, role in enumerate(roles) if at != title and role != ColumnRole.IGNORE]
    rows = [[row.cells[at] for at in (title, *columns)] for row in table.rows() if row.cells[title]]
    if not rows:
        return LineOrder()
    titles, *files = zip(*rows, strict=True)
    index = SetIndex([], titles)
    aligner, order, strays = Aligner(index), LineOrder(), {}
    for at, lines in zip(columns, files, strict=True):
        is_translation = roles[at] in (ColumnRole.REFERENCE, ColumnRole.OUTPUT)
        alignment = aligner.judge(lines) if is_translation else Alignment()
        order.columns.append(line_column(table.columns[at], lines, index, alignment))
        if alignment.stray is not None:
            strays[table.columns[at]] = goes_to(lines, alignment.stray, index)
    if strays:
        doubt = f"Many lines of {listed(list(strays))} do not fit the titles beside them."
        reading.layout.problems.append(disorder(doubt, next(iter(strays.values())), choices))
    return order


def goes_to(outputs: Sequence[str | None], position: int, index: SetIndex) -> str:
    return f"“{(outputs[position] or '')[:80]}” goes to “{index.sources[position][:80]}”."
