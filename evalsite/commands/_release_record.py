"""Reading back a release's export."""

from argparse import Namespace

import pandas as pd

from analytics.stats.release import record
from core.errors import Refusal
from exchange.formats.files import InputFile
from exchange.formats.judgments.cells import Cells
from exchange.formats.judgments.choices import JudgmentChoices
from exchange.formats.judgments.source import JudgmentSource

MARKS = ("side", "confirmed_wrong")  # no other file of judgments has these columns


def read_record(arguments: Namespace) -> pd.DataFrame | None:
    """None if the file is not a release's export."""
    choices = JudgmentChoices(encoding=arguments.encoding, sheet=arguments.sheet)
    try:
        table = JudgmentSource(InputFile.at(arguments.file), choices).table
    except Refusal:  # it may be in another format, whose reader says what is wrong
        return None
    if any(table.find(name) is None for name in MARKS):
        return None
    cells = Cells(table)
    if cells.frame.empty:
        raise Refusal(f"{arguments.file} has no rows. Export it again.")
    at = {name: cells.require(name) for name in record.COLUMNS}
    rows = pd.DataFrame(
        {name: (cells.verbatim if name in record.WORDS else cells.numbers)(at[name]) for name in at}
    )
    rows[record.UNIT] = cells.verbatim(cells.require(record.UNIT))
    scored = rows["score"].notna()
    wrong = {name: rows[name] != rows[name].iloc[0] for name in record.OF_RELEASE}
    wrong |= {name: ~(rows[name] >= 0) for name in record.OF_COMPARISON if name != "changed"}
    wrong["margin"] |= rows["margin"] <= 0
    wrong["critical_margin"] |= ~rows["critical_margin"].between(0, 100, inclusive="neither")
    wrong["side"] = scored & ~rows["side"].isin(record.SIDES)
    wrong["critical"] = scored & ~rows["critical"].isin([0, 1])
    wrong["score"] = scored & ~rows["score"].between(rows["minimum"], rows["maximum"])
    wrong["score"] |= ~scored & (rows["side"] != "")
    wrong["changed"] = scored & ~(rows["changed"] > 0)
    wrong["annotator"] = scored & (rows["annotator"] == "")
    sides = rows.groupby(["candidate", "language", "annotator", "listing"])["side"]
    is_paired = (sides.transform("size") == len(record.SIDES)) & (
        sides.transform("nunique") == len(record.SIDES)
    )
    wrong["listing"] = scored & ~is_paired
    for name, which in wrong.items():
        cells.refuse_any(which, at[name], "is not as the site wrote it. Export it again.")
    return rows
