"""Any table with a row per annotator, listing and system, and scores or ranks in one column or several."""

import re
from dataclasses import replace

import pandas as pd

from core.criteria import Criterion
from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.formats.flags import flag
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import JudgmentFile, left_out
from exchange.formats.judgments.cells import ITEM_TYPES, REPEATS, Cells, by_language_pair, joined, latest
from exchange.formats.judgments.roles import ANSWERS, JudgmentRole
from exchange.formats.judgments.row_keys import find_keys, report_lacking, row_keys
from exchange.formats.judgments.source import JudgmentSource
from exchange.formats.judgments.spans import as_details, spans_in
from exchange.formats.table import column_key

# These match column keys: lower case, without spaces or punctuation.
_HUMAN = re.compile(r"(mqm|da|esa|sqm)(avg)?(score)?|adequacy|fluency")
_METRIC = re.compile(r".*(bleu|chrf|comet|meteor|metric|gemba|bertscore|rouge|yisi|prism).*|h?ter|wer|nist")
_BOOKKEEPING = re.compile(
    r".*(seconds|duration|time|timestamp|date|length|index|number|(?<!com)position)|.*(batch|hit|task|row|doc|seg)id"
    r"|id|no|nr|n|row|order|batch|block|year|age|words|price|z|zscore|zscr|unnamed\d+|column[a-z]{1,2}"
    r"|time(s|secs?|ms|min|minutes|spent|taken)"
)
_PENALTY = re.compile(
    r"critical|major|minor|(?!.*(without|freeof|freefrom|absenceof|lackof|ohne))"
    r".*(penalty|penalties|errors|error(count|points|rate)|mistakes|issues|fehler|editdistance|editingtime)"
    r"((per|pro)\d*(word|wort|wört|seg|title).*|total|found|count|points|(an)?zahl|punkte|quote|s|secs?|min)?"
)
# These are found in a heading as it is written.
_LOWER_IS_BETTER = re.compile(r"\b(lower|less|fewer)( is|\W+)? ?better", re.IGNORECASE)
_ONE_IS_BEST = re.compile(r"\b1( is|\W+)? ?best", re.IGNORECASE)
# Any of these columns can tell which listing a row is about.
_LISTING_KEYS = (JudgmentRole.LISTING, JudgmentRole.SOURCE, JudgmentRole.DOCUMENT)
_BY_LINE = (
    "The file has no ids, so it is matched line by line: each system's first line is about segment 1, and so "
    "on. Nothing in it confirms that order."
)


def recognises(source: JudgmentSource) -> bool:
    return True


def read(source: JudgmentSource) -> JudgmentFile:
    cells, problems = source.cells, source.cells.problems
    answers = _find_columns(cells, source.choices.score_columns)
    kinds, system = cells.having(JudgmentRole.ITEM_TYPE), cells.having(JudgmentRole.SYSTEM)
    if kinds is not None:
        cells.leave_out_controls(kinds)
    if source.goes_by_line:
        cells.report(_BY_LINE)
    values = pd.DataFrame({column: cells.numbers(column) for column in answers})
    cells.leave_out(values.isna().all(axis=1), "without a score")

    rows = row_keys(cells).assign(system=cells.text(system, base.UNNAMED_SYSTEM))
    of_systems = cells.all_having(JudgmentRole.SYSTEM_SCORE)
    if system is None and not of_systems:
        report_lacking(cells, JudgmentRole.SYSTEM)
        if len(answers) > 1:
            role = JudgmentRole.SYSTEM_SCORE
            cells.report(
                "Each column of numbers is read as a criterion. If they are systems, give one of them the "
                f"role “{role.label}”{flag(f'--role COLUMN={role}')}."
            )
    elif len(rows) and rows["system"].eq("").all():
        cells.report("The column of systems is empty, so the answers are about the source texts.")
    if kinds is not None:
        rows["repeat"] = cells.text(kinds).str.upper().isin(REPEATS)
    fields = cells.fields(cells.rest(), (*rows, "column"))
    rows = rows.assign(**fields)
    asked = cells.key(JudgmentRole.CRITERION)
    headings = {"score" if column in of_systems else column for column in answers}
    # A criterion's name includes its column's heading, unless the column of criteria is enough.
    is_headed = len(headings) > 1 or asked.eq("").all()
    parts = []
    for column in answers:
        heading, part = cells.table.columns[column], rows.assign(value=values[column], column=column)
        if column in of_systems:
            heading, part = "score", part.assign(system=heading)
        elif of_systems:
            part["system"] = ""
        part["criterion"] = joined(asked, cells.text(None, heading if is_headed else ""))
        parts.append(part[part["value"].notna()])
    frame = pd.concat(parts)
    pair = by_language_pair(frame, *cells.languages())

    criteria, parts = [], []
    for name, part in frame.groupby("criterion", sort=False):
        criterion = _criterion(str(name), cells, part)
        if not criterion.about_listing:
            cells.refuse_any(part["system"] == "", system, "is empty. Name the system.")
        if criterion.kind == "rank":
            part = _rankings(part, problems)
        elif cells.has(JudgmentRole.ANNOTATOR):
            part = latest(part, "screen", problems)
        criteria.append(criterion)
        parts.append(part)
    frame = pd.concat(parts) if parts else frame
    frame["screen"] = frame["screen"].mask(frame["screen"] == "", "row " + frame.index.astype(str))
    if (errors := spans_in(cells, cells.having(JudgmentRole.SPANS))).map(bool).any():
        # Errors are stored with a screen's answer, so each scored output needs a screen of its own.
        scored = frame["criterion"].isin([each.name for each in criteria if each.kind == "score"])
        frame["screen"] = frame["screen"].mask(scored, "row " + frame.index.astype(str))
        frame["details"] = errors.map(as_details)[frame.index].where(scored.to_numpy(), "").to_numpy()
    metrics = _metrics(cells, frame)
    return JudgmentFile(frame, criteria, problems, *pair, fields, texts=frame, metrics=metrics)


def _find_columns(cells: Cells, score_columns: list[str]) -> list[int]:
    """Give the columns their roles. Returns those of judgments."""
    for name in score_columns:
        if (column := cells.table.require(name)) not in cells.chosen:
            cells.give(column, JudgmentRole.SCORE)
    if not cells.has(JudgmentRole.SYSTEM_SCORE):
        cells.column(JudgmentRole.SYSTEM)
    find_keys(cells)
    _drop_makers(cells)
    cells.column(JudgmentRole.SPANS)
    # Another kind of type, such as a product's, is left as a field.
    kinds = cells.free(*names.ITEM_TYPE)
    if kinds is not None and {text.upper() for text in cells.frame[kinds].unique()} <= ITEM_TYPES | {""}:
        cells.column(JudgmentRole.ITEM_TYPE)
    _sort_numbers(cells, only_chosen=bool(score_columns))
    answers = cells.all_having(*ANSWERS)
    if not answers:
        found = ", ".join(column[:40] for column in cells.table.columns[:12]) or "none"
        raise Refusal(
            f"{cells.table.name} has no column of scores or ranks. Fill one with numbers, and name it "
            f"“score” or “rank” or give it that role{flag('--role COLUMN=score')}. Its columns are: {found}."
        )
    if not cells.has(*_LISTING_KEYS, JudgmentRole.SYSTEM, JudgmentRole.SYSTEM_SCORE, JudgmentRole.ANNOTATOR):
        cells.required(JudgmentRole.LISTING)
    return answers


def _drop_makers(cells: Cells) -> None:
    """Take a column "vendor" for the product's maker, not for the system, if it is constant in each listing.

    It stays the system if the table has a plain column of scores, or only one column of numbers.
    """
    system, listing = cells.having(JudgmentRole.SYSTEM), cells.having(JudgmentRole.LISTING)
    is_supplier = system == cells.table.find(*names.SUPPLIER) and system not in cells.chosen
    if system is None or listing is None or not is_supplier:
        return
    if not cells.varies(system, within=listing) and sum(map(cells.is_numeric, cells.rest())) > 1:
        keys = [column_key(cells.table.columns[column]) for column in cells.rest()]
        if cells.free(*names.SCORE) is None and not any(map(_HUMAN.fullmatch, keys)):
            cells.give(system, JudgmentRole.FIELD)


def _sort_numbers(cells: Cells, only_chosen: bool) -> None:
    """Tell the columns of judgments from those of metric scores, and from fields."""
    keys = [column_key(column) for column in cells.table.columns]
    score = None if only_chosen else cells.take(*names.SCORE)
    rank = None if only_chosen else cells.take(*names.RANK)
    numeric = [c for c in cells.rest() if not _BOOKKEEPING.fullmatch(keys[c]) and cells.is_numeric(c)]
    unknown = [c for c in numeric if not _HUMAN.fullmatch(keys[c]) and not _METRIC.fullmatch(keys[c])]
    fields = _listing_fields(cells, unknown)
    rest = [column for column in numeric if column not in fields]
    if rest or score is not None or rank is not None or cells.has(JudgmentRole.SCORE, JudgmentRole.RANK):
        numeric = rest
    human = [] if only_chosen else [column for column in numeric if _HUMAN.fullmatch(keys[column])]
    # Beside a column that is plainly the score, other numbers are metrics; else each is a criterion.
    if only_chosen or score is not None or any(keys[c] not in ("adequacy", "fluency") for c in human):
        others = human
    else:
        others = [column for column in numeric if not _METRIC.fullmatch(keys[column])]
    # If the user said that one column holds a system's scores, the other columns of scores do too.
    role = JudgmentRole.SYSTEM_SCORE if cells.has(JudgmentRole.SYSTEM_SCORE) else JudgmentRole.SCORE
    if score is not None:
        cells.give(score, JudgmentRole.SCORE)
    for column in numeric:
        cells.give(column, role if column in others else JudgmentRole.METRIC)
    if rank is not None:
        cells.give(rank, JudgmentRole.RANK)


def _listing_fields(cells: Cells, columns: list[int]) -> list[int]:
    """The columns that are the same for all systems of a listing, such as a category's number or a weight."""
    keys, system = cells.all_having(*_LISTING_KEYS), cells.having(JudgmentRole.SYSTEM)
    if not keys or not columns or system is None:
        return []
    varies = cells.frame.groupby(keys)[[system, *columns]].nunique().max() > 1
    return [column for column in columns if varies[system] and not varies[column]]


def _criterion(name: str, cells: Cells, part: pd.DataFrame) -> Criterion:
    column, values = part["column"].iloc[0], part["value"]
    is_asked_rank = column_key(name) in names.RANK and column not in cells.chosen
    if cells.roles[column] == JudgmentRole.RANK or is_asked_rank:
        return base.rank_criterion(name)
    keys = [column_key(text) for text in (cells.table.columns[column], name)]
    # An "MQM score" is a quality, not a penalty, if most values are in the upper half of 0-1 or 0-100.
    top = 1 if values.max() <= 1 and not values.isin([0, 1]).all() else 100
    is_quality = values.max() <= top and values.median() > top / 2
    is_penalty = any(
        _PENALTY.fullmatch(key) or (names.MQM_SCORE.fullmatch(key) and not is_quality) for key in keys
    )
    is_stated = _LOWER_IS_BETTER.search(name) or (_ONE_IS_BEST.search(name) and values.min() >= 1)
    if is_stated or (is_penalty and values.min() >= 0):
        return Criterion(name, name, lower_is_better=True)
    return replace(base.score_criterion(name, values), about_listing=bool(part["system"].eq("").all()))


def _rankings(part: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """An annotator's second rank for a system on a listing belongs to a second ranking."""
    visit = part.groupby(["annotator", "listing", "screen", "system"], sort=False).cumcount()
    screen = (
        part.assign(visit=visit).groupby(["annotator", "listing", "screen", "visit"], sort=False).ngroup()
    )
    unranked = part["value"] < 0
    problems += left_out(part.index[unranked], "with a negative rank, which means unranked")
    return part.assign(screen="ranking " + screen.astype(str))[~unranked]


def _metrics(cells: Cells, frame: pd.DataFrame) -> pd.DataFrame:
    columns = cells.all_having(JudgmentRole.METRIC)
    scores = {cells.table.columns[column]: cells.numbers(column) for column in columns}
    outputs = frame[["listing", "system"]]
    if not scores:
        return outputs[:0]
    named = {f"{name} (metric)" if name in outputs else name: column for name, column in scores.items()}
    return outputs.join(pd.DataFrame(named)).groupby(["listing", "system"], sort=False, as_index=False).mean()
