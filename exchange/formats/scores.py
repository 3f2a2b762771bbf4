"""Per-sentence scores that were computed elsewhere, such as COMET's.

A file holds one number on each line, or a column for each metric, with or without a column of systems.
Or it is as COMET or mt-metrics-eval wrote it.
"""

import re
from dataclasses import dataclass

from core.errors import Refusal
from exchange.formats.files import InputFile, Problem
from exchange.formats.keys import find_id_column, find_system_column, find_title_column, is_numbering
from exchange.formats.line_order import LineColumn, LineOrder
from exchange.formats.listings import Choices, vocabulary
from exchange.formats.listings.aligned import lines_table
from exchange.formats.matching import BY_LINE, Match, rows_by_system
from exchange.formats.metric_outputs import read_metric_output
from exchange.formats.score_order import ScoreOrder
from exchange.formats.set_index import SetIndex
from exchange.formats.set_tables import open_for_set
from exchange.formats.table import FileTable, is_workbook, parse_number
from exchange.formats.text import decode, read_bytes


@dataclass(frozen=True)
class ScoreColumn:
    metric: str  # the column's name, or the file's where it has no header
    system: str  # empty unless the file names it
    scores: list[float | None]  # one for each listing of the set


@dataclass(frozen=True)
class MatchedScores:
    columns: list[ScoreColumn]
    method: str  # "by id", "by title" or "line by line"
    problems: list[Problem]
    order: LineOrder


def read_scores(file: InputFile, index: SetIndex, *, trust_order: bool = False) -> MatchedScores:
    text = "" if is_workbook(file.start()) else decode(read_bytes(file.path, file.name), file.name).text
    if found := read_metric_output(file, text, index):
        columns = [ScoreColumn(found.metric, system, scores) for system, scores in found.systems.items()]
        lines = [LineColumn(c.system, index.sources, c.scores, found.has_titles) for c in columns]
        return MatchedScores(columns, BY_LINE, [], LineOrder(lines))
    table = _open(file, index)
    table.keep_rows()
    source = find_title_column(table, index)
    id = find_id_column(table, index, source, holds_numbers=True)
    id = table.find(*vocabulary.IDS) if len(table.columns) == 1 else id
    system_column = find_system_column(table)
    others = set(range(len(table.columns))) - {id, source, system_column}
    # A lone column is read whatever it holds, so that the message names the cell that is not a number.
    numeric = [column for column in sorted(others) if len(others) == 1 or _is_numeric(table, column)]
    if not numeric:
        raise Refusal(
            f"{file.name} has no column of numbers. Give one score on each line, or a table of scores."
        )
    metrics = [column for column in numeric if not is_numbering(table, column, system_column)] or numeric
    evidence, order = ScoreOrder(table, index, sorted(others - set(metrics))), LineOrder()
    unread = (table.columns[column] for column in numeric if column not in metrics)
    columns, problems = [], [Problem(None, f"“{name}” is left out: it numbers the rows.") for name in unread]
    for system, rows in rows_by_system(table, system_column).items():
        match = Match(table, index, rows, id, source)
        problems += match.problems
        is_confirmed = not trust_order and evidence.check(match)
        for column in metrics:
            name = table.columns[column]
            is_nameless = len(metrics) == 1 and name in table.unnamed
            scores = [table.number(row, column) if row else None for row in match.placed]
            columns.append(ScoreColumn(file.stem if is_nameless else name, system, scores))
        if match.goes_by_line:
            first = columns[-len(metrics)]  # a row's other scores go where this one does
            order.columns.append(
                LineColumn(system or first.metric, index.sources, first.scores, is_confirmed)
            )
    if all(score is None for column in columns for score in column.scores):
        raise Refusal(f"{file.name} holds no scores. Check that it is the right file.")
    return MatchedScores(columns, match.method, problems, order)


def _open(file: InputFile, index: SetIndex) -> FileTable:
    """A lone column of numbers is read as lines, where a decimal comma cannot be taken for a separator."""
    start = file.start()
    if is_workbook(start) or (b"\r" in start and b"\n" not in start):
        return open_for_set(file, index, Choices())
    lines = lines_table(file, "")
    rows = list(lines.rows())
    texts = [row.cells[0] for row in rows]
    has_header = bool(texts) and not _is_number(texts[0])
    # "1,70" and "2,85" are ids and scores if they count through the set's ids.
    has_ids = [text.partition(",")[0] for text in texts if "," in text] == list(index.ids)
    if has_ids or not all(map(_is_number, texts[1:])) or (has_header and re.search(r"[,;\t{]", texts[0])):
        return open_for_set(file, index, Choices())
    return FileTable(file.name, texts[:1], 1, lambda: iter(rows[1:]), lines.encoding) if has_header else lines


def _is_numeric(table: FileTable, column: int) -> bool:
    cells = [row.cells[column] for row in table.rows() if row.cells[column]]
    return sum(map(_is_number, cells)) * 2 > len(cells)


def _is_number(text: str) -> bool:
    try:
        parse_number(text)
    except ValueError:
        return False
    return True
