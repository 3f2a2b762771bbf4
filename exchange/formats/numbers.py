"""Numbers as people and spreadsheets write them."""

import math
import re

MISSING = {"", "-", "–", "na", "n/a", "#n/a", "#nv", "nan", "none", "null"}

_SPELLINGS = [
    # A pattern, and the mark that groups thousands in it.
    (re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?"), " "),
    (re.compile(r"[+-]?\d{1,3}(,\d{3})+(\.\d+)?"), ","),
    (re.compile(r"[+-]?\d{1,3}(\.\d{3})+(,\d+)?"), "."),
    (re.compile(r"[+-]?\d{1,3}( \d{3})+([.,]\d+)?"), " "),
]
_SIGNS = str.maketrans("−\xa0\u202f'’", "-    ")


def parse_number(text: str) -> float | None:
    """`4.5` and `4,5` alike; None for an empty cell or `NA`. Raises ValueError for anything else."""
    text = text.strip().translate(_SIGNS)
    if text.casefold() in MISSING:
        return None
    for pattern, grouping in _SPELLINGS:
        if pattern.fullmatch(text):
            number = float(text.replace(grouping, "").replace(",", "."))
            if math.isfinite(number):
                return number
    raise ValueError(f"{text!r} is not a number")


def may_group_thousands(text: str) -> bool:
    """`1,234` is a little over one in Berlin and over a thousand in London."""
    return bool(re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text))
