"""What WMT's campaigns write into Appraise's document ids, after a `#`."""

import re

import pandas as pd

# A batch is filled up to its 100 items with copies and with the starts of documents. WMT counts neither.
_FILLER = re.compile(r"#(?:dup(?:licate)?|incomplete)\d*(?:#|$)", re.IGNORECASE)


def is_filler(document: pd.Series) -> pd.Series:
    return document.map({name: bool(_FILLER.search(name)) for name in document.unique()}).astype(bool)


def without_systems(document: pd.Series, system: pd.Series) -> pd.Series:
    """`shop#Alpha` is the document `shop`, as the system `Alpha` or `wmt23.Alpha` translated it."""
    pairs = list(zip(document, system, strict=True))
    plain = {pair: _without_system(*pair) for pair in set(pairs)}
    return pd.Series([plain[pair] for pair in pairs], document.index, dtype=object)


def _without_system(document: str, system: str) -> str:
    name, _, tag = document.rpartition("#")
    return name if name and f".{system}".casefold().endswith(f".{tag}".casefold()) else document


def segment_numbers(rows: pd.DataFrame) -> pd.Series:
    """Where document ids name the system, an item's number is its place in one annotator's batch.

    A document's segments stand there in order, so their places give their numbers within it, from 1.
    `rows` has `annotator`, `system`, `document` and `item`.
    """
    place = rows["item"].astype(int)
    seen = rows.groupby(["document", "system"])["item"].agg(frozenset).groupby("document")
    are_ids = (seen.size() > 1).any() and (seen.nunique() == 1).all()
    if are_ids:
        return rows["item"]
    runs = place.groupby([rows["annotator"], rows["system"], rows["document"]])
    counted, spaced = runs.rank(method="dense"), place - runs.transform("min") + 1
    # A gap is a segment without an answer, unless the document would then be longer than anyone saw it.
    fits = spaced.groupby([rows["annotator"], rows["system"], rows["document"]]).transform("max")
    is_gap = fits <= counted.groupby(rows["document"]).transform("max")
    return spaced.where(is_gap, counted).astype(int).astype(str).astype(object)
