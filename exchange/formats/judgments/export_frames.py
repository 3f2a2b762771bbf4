"""Shared by the writers of other tools' formats. All take observations as `analyze` does."""

from codecs import BOM_UTF8
from collections.abc import Iterator

import pandas as pd

from core.criteria import Criterion
from core.tables.spreadsheet import SheetRows, csv_chunks

BEST = 100  # the score; the worst is 0


def counted_rows(observations: pd.DataFrame, criterion: Criterion, *, repeats: bool = False) -> pd.DataFrame:
    """The criterion's answers about systems, with every key as a string."""
    rows = observations[(observations["criterion"] == criterion.name) & observations["value"].notna()]
    keys = ("annotator", "listing", "system", "candidate", "screen", "document", "part")
    rows = rows.assign(
        **{key: rows[key].astype("string").fillna("").astype(object) if key in rows else "" for key in keys},
        repeat=rows["repeat"].astype("boolean").fillna(False).astype(bool) if "repeat" in rows else False,
    )
    rows["candidate"] = candidates_of(rows)
    return rows[(rows["system"] != "") & (repeats | ~rows["repeat"])]


def out_of_best(values: pd.Series, criterion: Criterion) -> pd.Series:
    """The criterion's scale, mapped onto whole numbers from 0 to `BEST`."""
    share = (values.astype(float) - criterion.minimum) / criterion.span
    return (BEST * (1 - share if criterion.lower_is_better else share)).round().astype(int)


def candidates_of(rows: pd.DataFrame) -> pd.Series:
    """Where a row names no candidate, its system's output is a candidate of its own."""
    return rows["candidate"].mask(rows["candidate"] == "", "system " + rows["system"].astype(str))


def plain_csv(rows: SheetRows) -> Iterator[bytes]:
    """Without the byte order mark, which other tools' scripts would read as part of the first cell."""
    chunks = csv_chunks(rows)
    yield next(chunks).removeprefix(BOM_UTF8)
    yield from chunks
