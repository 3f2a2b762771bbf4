"""Checks on rows that are matched to listings only by their order or by a running number.

A sorted or renumbered file looks just like a right one, so the texts must confirm the matching. Where there
is a reason for doubt, the user is asked.
"""

from collections.abc import Collection, Sequence

from core.parts import stored_text
from core.wording import listed
from exchange.formats.alignment import Aligner, Alignment
from exchange.formats.ambiguity import Alternative, Ambiguity
from exchange.formats.files import Problem
from exchange.formats.keys import counts_rows, names_a_measure
from exchange.formats.line_order import LineColumn, LineOrder
from exchange.formats.listings import Choices, ColumnRole, ListingReader, vocabulary
from exchange.formats.listings.column_profile import ColumnProfile
from exchange.formats.matching import Match
from exchange.formats.numbers import parse_number
from exchange.formats.output_columns import profiles
from exchange.formats.packed import PackedTexts
from exchange.formats.set_index import SetIndex

_TRANSLATIONS = {*vocabulary.REFERENCES, *vocabulary.TRANSLATIONS, *vocabulary.OUTPUTS}


def unexplained_keys(match: Match, spare: Collection[int]) -> list[ColumnProfile]:
    """The `spare` columns that look like a key, in a file that is matched by its order instead."""
    if not (match.goes_by_line or match.is_running_number):
        return []
    columns = profiles(match.table, match.rows, spare)
    varied = (each for each in columns if len(set(each.filled)) > max(1, 0.7 * len(each.cells)))
    return [each for each in varied if not _is_explained(each)]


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


def line_column(name: str, texts: Sequence[str | None], index: SetIndex, alignment: Alignment) -> LineColumn:
    """An empty last line confirms nothing: it may make up for a line that was lost before it."""
    return LineColumn(name, index.sources, PackedTexts(texts), alignment.is_confirmed and bool(texts[-1]))


def renumbering_doubt(match: Match) -> str:
    return (
        f"{match.table.name} has {len(match.rows):,} rows for {len(match.index.ids):,} "
        f"{match.index.noun}s, and "
        f"“{match.table.columns[match.id or 0]}” may only count them. Its numbers need not be the set's ids."
    )


def key_doubt(match: Match, key: ColumnProfile) -> str:
    return (
        f"{match.table.name} may be sorted differently from the set. “{key.header}” could tell, but it "
        f"holds “{key.filled[0][:40]}” where the set has ids such as “{match.index.ids[0]}”."
    )


def order_doubt(system: str, match: Match) -> str:
    return (
        f"“{system}” seems out of order: matched {match.method}, many outputs do not fit their source texts."
    )


def require_evidence(
    match: Match, outputs: Sequence[str | None], alignments: list[Alignment], unchosen: Collection[int]
) -> None:
    """Ask about a renumbered file, or one with an unknown key, unless its texts confirm the matching.

    `unchosen` are the id's column and the unused ones, if the user has not chosen their roles.
    """
    if not any(outputs):
        return
    last = max(at for at, text in enumerate(outputs) if text)
    example = match.index.goes_to(outputs[last], last)
    remedy = "Add a column with the set's ids or source texts, or confirm the matching."
    if match.id in unchosen and match.may_be_renumbered and not any(each.is_confirmed for each in alignments):
        name = match.table.columns[match.id or 0]
        answer = Alternative(f"By the ids in “{name}”", {name: ColumnRole.ID}, example=example)
        raise Ambiguity(f"{renumbering_doubt(match)} {remedy}", [answer])
    if any(each.mostly_fits for each in alignments):
        return
    if keys := unexplained_keys(match, [at for at in unchosen if at != match.id]):
        answer = Alternative("Line by line", {key.header: ColumnRole.IGNORE for key in keys}, example=example)
        raise Ambiguity(f"{key_doubt(match, keys[0])} {remedy}", [answer])


def disorder(doubt: str, example: str, choices: Choices) -> Problem:
    """Ask about outputs that do not fit their titles. Once the user accepts them, list them as a problem."""
    if not choices.trust_order:
        raise Ambiguity(
            f"{doubt} Check that the file belongs to these texts, lacks no line and was sorted as a whole.",
            [Alternative("Take it as it is", example=example, trust_order=True)],
        )
    return Problem(None, f"{doubt} {example}")


def check_files_beside(reader: ListingReader, choices: Choices) -> LineOrder:
    """Compare the line-aligned files that came with the titles with those titles."""
    table, roles = reader.table, reader.roles
    columns = [
        at
        for at, name in enumerate(table.columns)
        if name in reader.layout.beside and roles[at] != ColumnRole.IGNORE
    ]
    if not columns or not reader.arrangement.parts:
        return LineOrder()
    title, part = reader.arrangement.parts[0].source, reader.layout.main_part
    if title in columns:  # the titles' own file stands beside the first one
        columns = [at for at, role in enumerate(roles) if at != title and role != ColumnRole.IGNORE]
    titled = (row.cells for row in table.rows() if row.cells[title])
    rows = [[stored_text(cells[at], part).visible for at in (title, *columns)] for cells in titled]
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
            strays[table.columns[at]] = index.goes_to(lines[alignment.stray], alignment.stray)
    if strays:
        doubt = f"Many lines of {listed(list(strays))} do not fit the source texts beside them."
        reader.layout.problems.append(disorder(doubt, next(iter(strays.values())), choices))
    return order
