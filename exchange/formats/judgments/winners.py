"""A table with a row for each comparison of two systems, and a column that names the winner."""

import numpy as np
import pandas as pd

from core.errors import Refusal
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.judgments.cells import Cells, by_language_pair
from exchange.formats.judgments.roles import ANSWERS, TEXTS, JudgmentRole
from exchange.formats.judgments.row_keys import find_keys, row_keys
from exchange.formats.judgments.source import JudgmentSource
from exchange.formats.numbers import MISSING
from exchange.formats.table import column_key

# Spelled as `column_key` spells them, which turns "=" into the empty string.
_TIES = {
    *("", "tie", "tied", "draw", "equal", "same", "both", "neither", "none", "nopreference", "nodifference"),
    *("tiebothbad", "bothbad", "bothgood", "equallygood", "equallybad", "gleich", "unentschieden"),
}
_SIDES = ({"a", "1", "left", "first"}, {"b", "2", "right", "second"})
_NOUNS = ("system", "model", "option", "translation")
_UNANSWERED = {*MISSING, "skip", "skipped", "?", "??", "???", "--", "—"} - {"none"}
# A column of these rates one translation in words, and names no winner.
_RATINGS = {
    *("good", "bad", "ok", "okay", "poor", "fair", "excellent", "perfect", "acceptable", "unacceptable"),
    *("yes", "no", "y", "n", "true", "false", "pass", "fail", "correct", "incorrect", "wrong", "better"),
    *("worse", "high", "medium", "low", "accept", "reject", "accepted", "rejected", "approved", "gut"),
}


def recognises(source: JudgmentSource) -> bool:
    cells = source.cells
    if cells.has(JudgmentRole.WINNER):
        return True
    has_scores = source.choices.score_columns or cells.has(*ANSWERS, JudgmentRole.SYSTEM)
    return not has_scores and _winner_column(cells) is not None


def _winner_column(cells: Cells) -> int | None:
    """The column that names winners, if any. A table with one column of systems rates them instead."""
    has_pair = None not in (cells.free(*names.FIRST_SYSTEM), cells.free(*names.SECOND_SYSTEM))
    named, score = cells.free(*names.WINNER), cells.free(*names.SCORE)
    if has_pair and named is not None:
        return named
    if cells.free(*names.SYSTEM) is not None or (score is not None and cells.is_numeric(score)):
        return None
    column = score if named is None else named
    if column is None or cells.is_numeric(column):
        return None
    words = {column_key(text) for text in cells.frame[column].unique() if text.casefold() not in _UNANSWERED}
    if named is None:
        return column if (has_pair or len(words - _TIES) == 2) and words.isdisjoint(_RATINGS) else None
    # Beside other answers, such as adequacy, a column of many choices is a field.
    keys = [cells.table.find(name) for name in (*names.LISTING, *names.ANNOTATOR)]
    has_numbers = any(cells.is_numeric(other) for other in cells.rest() if other not in keys)
    return None if words <= _RATINGS or (has_numbers and len(words - _TIES) != 2) else column


def read(source: JudgmentSource) -> JudgmentFile:
    cells = source.cells
    if not cells.has(JudgmentRole.WINNER) and (found := _winner_column(cells)) is not None:
        cells.give(found, JudgmentRole.WINNER)
    sides = [cells.column(role) for role in (JudgmentRole.FIRST_SYSTEM, JudgmentRole.SECOND_SYSTEM)]
    find_keys(cells)
    winner = cells.required(JudgmentRole.WINNER)
    cells.leave_out(cells.frame[winner].str.casefold().isin(_UNANSWERED), "without a winner")

    rows = row_keys(cells).assign(screen=cells.frame.index.astype(str))
    first, second = _pair(cells, winner, *sides)
    won = _winning_side(cells, winner, first["system"], second["system"], sides)
    fields = cells.fields(cells.rest(), TEXTS)
    asked = cells.key(JudgmentRole.CRITERION, cells.table.columns[winner])
    rows = rows.drop(columns="translation", errors="ignore").assign(criterion=asked, **fields)
    pair = by_language_pair(rows, *cells.languages())
    frame = pd.concat(
        rows.join(side).assign(value=np.where(won == 1 - number, 2, 1))
        for number, side in enumerate((first, second))
    ).sort_index(kind="stable")
    criteria = list(map(base.rank_criterion, frame["criterion"].unique()))
    return JudgmentFile(frame, criteria, cells.problems, *pair, fields, texts=frame)


def _pair(cells: Cells, winner: int, first: int | None, second: int | None) -> list[pd.DataFrame]:
    """For each side, every row's `system`, and its `translation` if the table has it."""
    if first is not None and second is not None:
        given = pd.concat([cells.frame[first], cells.frame[second]])
        # Columns "System A" and "System B" may hold those systems' translations, which hardly recur.
        listing = cells.text(JudgmentRole.LISTING)
        is_named = cells.frame[winner].isin(given).any()
        distinct = len(set(zip(pd.concat([listing, listing]), given, strict=True)))
        is_telling = distinct > 12 or given.str.contains(" ").mean() > 0.5
        if is_telling and not is_named and given.nunique() > max(2, 0.8 * distinct):
            return [_side(cells, cells.table.columns[column], column) for column in (first, second)]
        return [pd.DataFrame({"system": cells.key(column)}) for column in (first, second)]
    written = cells.text(winner)
    if (loser := cells.take("loser")) is not None:
        return [pd.DataFrame({"system": side}) for side in (written, cells.key(loser))]
    systems: dict[str, str] = {}
    for name in written.unique():
        if column_key(name) not in _TIES:
            systems.setdefault(name.casefold(), name)
    if len(systems) != 2:
        named = ", ".join(f"“{name[:40]}”" for name in list(systems.values())[:6]) or "no system"
        raise Refusal(
            f"{cells.table.name}: the column “{cells.table.columns[winner]}” names {named}, so it is unknown "
            "which two systems each row compares. Add the columns “system A” and “system B”."
        )
    one, other = systems.values()
    cells.report(f"Each row is taken to compare “{one}” with “{other}”, the only winners.")
    return [
        _side(cells, name, cells.take(name, f"translation {name}", f"output {name}")) for name in (one, other)
    ]


def _side(cells: Cells, system: str, texts: int | None) -> pd.DataFrame:
    return pd.DataFrame({"system": system, "translation": cells.verbatim(texts)})


def _winning_side(
    cells: Cells, winner: int, first: pd.Series, second: pd.Series, columns: list[int | None]
) -> pd.Series:
    """0 for the first system, 1 for the second, -1 for a tie. Winners are all systems' names or all sides."""
    if (twice := first == second).any():
        raise Refusal(
            f"{cells.where(twice.idxmax())} compares “{first[twice.idxmax()]}” with itself. Delete it."
        )
    written = cells.text(winner)
    key = written.map({text: column_key(text) for text in written.unique()})
    by_name = pd.Series(np.where(key.isin(_TIES), -1, np.nan), written.index)
    by_side = by_name.copy()
    for spelled in (lambda names: names.str.casefold(), lambda names: names):
        for number, systems in enumerate((first, second)):
            by_name[spelled(written) == spelled(systems)] = number
    for number, (words, column) in enumerate(zip(_SIDES, columns, strict=True)):
        if column is not None:
            labels = [f"{noun}{word}" for word in words for noun in _NOUNS]
            by_side[key.isin([*words, *labels, column_key(cells.table.columns[column])])] = number
    # Beside 1 and 2, a 0 is a tie. Beside 1 alone it might be the first system, and is refused.
    if key.eq("2").any():
        by_side[key == "0"] = -1
    won = by_name if by_name.count() >= by_side.count() else by_side
    if won.isna().any():
        row = won.isna().idxmax()
        raise Refusal(
            f"{cells.where(row, winner)}: “{written[row][:40]}” is neither “{first[row]}”, “{second[row]}” "
            "nor “tie”. Write one of those."
        )
    return won
