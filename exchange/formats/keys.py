"""The columns that tell which listing a row is about: those of ids, of titles and of systems."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

from core.wording import listed
from exchange.formats.ambiguity import Alternative, Ambiguity
from exchange.formats.listings import ColumnRole, vocabulary
from exchange.formats.listings.column_profile import SAMPLE_ROWS
from exchange.formats.listings.vocabulary import ColumnName
from exchange.formats.set_index import SetIndex, may_be_a_count, whole_number
from exchange.formats.table import FileTable, Row, column_key

_LABEL = re.compile(r"\S*?(\d+)[^\s\d]*")  # with a number in it: 12, #12 or seg-12
_COUNTER_WORDS = {"no", "nr", "num", "number", "nummer", "row", "line", "zeile", "index", "idx", "lfd"}
_ID_WORDS = {*vocabulary.IDS, "artikel", "product", "produkt", "sentence"} - _COUNTER_WORDS
_FEWEST_NUMBERED_ROWS = 6
_MEASURE_WORDS = {
    *("length", "len", "länge", "words", "wörter", "characters", "chars", "zeichen", "tokens", "count"),
    *("score", "rank", "rang", "rating", "price", "preis", "quantity", "qty", "menge", "anzahl", "seconds"),
}


def find_system_column(table: FileTable) -> int | None:
    """The column that names each row's system, if the table has a row for each listing and system."""
    column = table.find(*vocabulary.SYSTEMS)
    if column is None:
        return None
    cells = [row.cells[column] for row in table.rows()]
    is_name = column_key(table.columns[column]) != "system" or all(len(cell.split()) < 2 for cell in cells)
    return column if len(set(cells)) * 2 <= len(cells) or (is_name and len(table.columns) > 2) else None


def find_title_column(table: FileTable, index: SetIndex) -> int | None:
    """Found by its cells, since a column called "title" may well hold translations."""
    rows = list(islice(table.rows(), SAMPLE_ROWS))
    titles = set(index.sources)
    fits = [
        (sum(map(index.has_title, cells)), sum(cell in titles for cell in cells))
        for cells in zip(*(row.cells for row in rows), strict=True)
    ]
    return fits.index(max(fits)) if len(fits) > 1 and max(fits)[0] > 0.8 * len(rows) else None


class _Candidate:
    """A column, taken as the set's ids. `systems` holds each row's system."""

    def __init__(self, column: int, name: str, cells: list[str], systems: list[str], index: SetIndex) -> None:
        self.column, self.name, self.cells = column, name, cells
        self.positions = list(map(index.position_of, cells))  # of each row's listing
        known = [cell for cell, position in zip(cells, self.positions, strict=True) if position is not None]
        # Its cells cannot be the set's ids by chance.
        self.is_strong = not all(may_be_a_count(cell, len(index.ids)) for cell in known)
        filled = [pair for pair in zip(systems, cells, strict=True) if pair[1]]
        self.repeats = len(set(filled)) < 0.8 * len(filled)  # within the rows of one system
        self.is_named = names_ids(name)
        self.is_prominent = column == 0 or self.is_named or bool(_words(name) & _COUNTER_WORDS)


def _words(name: str) -> set[str]:
    return {*ColumnName.parse(name, {}).words, column_key(name)}


def names_a_measure(name: str) -> bool:
    return bool(_words(name) & _MEASURE_WORDS)


def names_ids(name: str) -> bool:
    """Whether a column's name says that it holds ids, as “SKU” does and “No.” does not."""
    return bool(_words(name) & _ID_WORDS)


def is_shuffled(name: str, cells: Sequence[str]) -> bool:
    """Whether a column holds the lines' numbers in another order. A spreadsheet's rows start at 2."""
    if names_a_measure(name) or not all(map(_LABEL.fullmatch, cells)):
        return False
    numbers = [int(_LABEL.sub(r"\1", cell)[-9:]) for cell in cells]
    firsts = (0, 1, 2) if _words(name) & _COUNTER_WORDS else (0, 1)
    return numbers != sorted(numbers) and first_number(list(map(str, numbers))) in firsts


def is_numbering(table: FileTable, column: int, system: int | None) -> bool:
    """Whether a column among scores numbers each system's rows, in any order. A few ratings may by chance."""
    pairs = [("" if system is None else row.cells[system], row.cells[column]) for row in table.rows()]
    name, numbers = table.columns[column], {number for _, number in pairs}
    is_telling = len(numbers) >= _FEWEST_NUMBERED_ROWS or bool(_words(name) & _COUNTER_WORDS)
    is_unbroken = len(set(pairs)) == len(pairs) and first_number(numbers) in (0, 1, 2)
    return is_telling and is_unbroken and not names_a_measure(name)


def counts_rows(cells: Sequence[str]) -> bool:
    first = whole_number(cells[0])
    return first is not None and all(whole_number(cell) == at for at, cell in enumerate(cells, first))


def find_id_column(
    table: FileTable,
    index: SetIndex,
    source: int | None,
    ignored: Collection[int] = (),
    *,
    holds_numbers: bool = False,
) -> int | None:
    """The column of the set's ids, whatever it is called and wherever it stands. Two that fit are refused.

    If the table `holds_numbers` such as scores, small numbers count as ids only in its first column, under
    a name for ids, if they number the rows, or if the titles agree.
    """
    system_column, rows = find_system_column(table), list(table.rows())
    if len(table.columns) < 2 or not rows:
        return None
    systems = ["" if system_column is None else row.cells[system_column] for row in rows]
    columns = [
        _Candidate(column, name, [row.cells[column] for row in rows], systems, index)
        for column, name in enumerate(table.columns)
        if column not in (system_column, source, *ignored)
    ]
    titles = [] if source is None else [row.cells[source] for row in rows]
    if holds_numbers:
        likely = [c for c in columns if titles and _agreeing(c, titles, index) == len(rows)]
        likely += [c for c in columns if is_numbering(table, c.column, system_column)]
        columns = [each for each in columns if each.is_strong or each.is_prominent or each in likely]
    fitting = [each for each in columns if _fits(each, systems, index)]
    if not fitting:
        return _foreign_ids(table, columns)
    if source is not None:  # the titles tell which column is right
        return max(fitting, key=lambda each: (_agreeing(each, titles, index), each.is_strong)).column
    best, *rivals = _likeliest(fitting)
    if not rivals and counts_rows(best.cells) and not (best.is_named or best.is_strong):
        for each in columns:
            if is_shuffled(each.name, each.cells) and each not in fitting:
                return each.column  # the rows were sorted, and then numbered afresh
    if not rivals and None in best.positions:
        firsts = {first_number(best.cells), first_number(index.ids)}
        if None not in firsts and len(firsts) > 1:
            return best.column  # another numbering, which matching refuses with the remedy
    could_be_lines = len(rows) == len(index.ids) and best.positions != list(range(len(rows)))
    if rivals or (could_be_lines and _is_doubtful(best)):
        raise _question(table, index, rows, [best, *rivals], [each.name for each in fitting])
    return best.column


def _fits(candidate: _Candidate, systems: list[str], index: SetIndex) -> bool:
    if candidate.positions.count(None) == len(systems):
        return False
    known = len({pair for pair in zip(systems, candidate.positions, strict=True) if pair[1] is not None})
    # A file may cover a part of the set, or a larger set that this one was split from.
    most = min(len(systems), len(index.ids) * len(set(systems)))
    if known * 2 < most:
        return False
    if candidate.is_strong:
        return True
    if names_a_measure(candidate.name):
        return False
    # Scores and lengths are among the ids of a numbered set too, but ids hardly repeat.
    filled = sum(map(bool, candidate.cells))
    return candidate.is_named or (known > 0.8 * min(most, filled) and not candidate.repeats)


def _foreign_ids(table: FileTable, columns: list[_Candidate]) -> int | None:
    """A column of unknown ids or of shuffled line numbers, which shows that the order cannot be trusted."""
    if (named := table.find(*vocabulary.IDS)) in [each.column for each in columns]:
        return named
    for each in columns:
        is_numbered = all(_LABEL.fullmatch(cell) for cell in each.cells)
        if is_shuffled(each.name, each.cells) or (
            each.is_named and is_numbered and not (each.repeats or counts_rows(each.cells))
        ):
            return each.column
    return None


def first_number(cells: Collection[str]) -> int | None:
    """The lowest number, if the cells hold consecutive numbers in any order."""
    numbers = {number for number in map(whole_number, cells) if number is not None}
    is_unbroken = len(numbers) == len(cells) > 0 and max(numbers) - min(numbers) == len(numbers) - 1
    return min(numbers) if is_unbroken else None


def _agreeing(candidate: _Candidate, titles: Sequence[str], index: SetIndex) -> int:
    pairs = zip(titles, candidate.positions, strict=True)
    return sum(at is not None and not index.contradicts(title, at) for title, at in pairs)


def _likeliest(fitting: list[_Candidate]) -> list[_Candidate]:
    """The best candidates for the column of ids. Those that match all rows alike count as one."""
    fitting = [each for each in fitting if each.is_strong] or fitting
    if any(each.is_named and not each.repeats for each in fitting):
        fitting = [each for each in fitting if not each.repeats]  # such as the ids of documents
    if any(each.is_named for each in fitting):
        # Whoever sorts a table may number its rows afresh.
        fitting = [each for each in fitting if each.is_named or not counts_rows(each.cells)]
    distinct: list[_Candidate] = []
    for each in sorted(fitting, key=lambda each: (each.positions.count(None), not each.is_named)):
        if all(_differ(each.positions, other.positions) is not None for other in distinct):
            distinct.append(each)
    return distinct


def _differ(a: Sequence[int | None], b: Sequence[int | None]) -> int | None:
    """The first row that the two give to different listings."""
    return next(
        (row for row, pair in enumerate(zip(a, b, strict=True)) if None not in pair and len({*pair}) > 1),
        None,
    )


def _is_doubtful(candidate: _Candidate) -> bool:
    """Whether its numbers could as well be something else, in a file that has the set's order."""
    if candidate.is_strong:
        return False
    if counts_rows(candidate.cells):
        return not candidate.is_named or None in candidate.positions
    return not candidate.is_prominent


def _question(
    table: FileTable, index: SetIndex, rows: list[Row], rivals: list[_Candidate], names: list[str]
) -> Ambiguity:
    unused = dict.fromkeys(names, ColumnRole.IGNORE)
    ways = [
        (f"By the ids in “{each.name}”", unused | {each.name: ColumnRole.ID}, each.positions)
        for each in rivals
    ]
    in_order: list[int | None] = list(range(len(rows)))
    if len(rows) == len(index.ids) and all(each.positions != in_order for each in rivals):
        ways.append(("Line by line", unused, in_order))
    row = _differ(ways[0][2], ways[1][2]) or 0
    alternatives = [
        Alternative(label, roles, example=placing(rows[row], positions[row], index))
        for label, roles, positions in ways
    ]
    named = listed([f"“{each.name}”" for each in rivals], "or")
    cause = (
        f"{named} could hold the set's ids"
        if len(rivals) > 1
        else f"{named} may or may not hold the set's ids"
    )
    return Ambiguity(
        f"{table.name} can be matched in more than one way: {cause}. Say which is meant: name the "
        "column of ids “id”, and delete any that holds none.",
        alternatives,
    )


def placing(row: Row, position: int | None, index: SetIndex) -> str:
    """Where a row would go. It is shown by its longest cell that is no title."""
    text = max((cell for cell in row.cells if not index.has_title(cell)), key=len, default="")
    return index.goes_to(text, position)
