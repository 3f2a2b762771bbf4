"""A log that lists only errors has no row for a faultless output.

Such outputs must be added with a penalty of 0. Without them, the system with fewer errors could lose.
"""

import pandas as pd

from core.errors import Refusal
from core.wording import counted
from exchange.formats import limits
from exchange.formats.flags import flag
from exchange.formats.judgments.base import first_alike
from exchange.formats.judgments.choices import MissingRows
from exchange.formats.judgments.source import JudgmentSource
from exchange.formats.judgments.spans import as_details

_OUTPUT = ["criterion", "listing", "system"]


def with_missing_rows(
    frame: pd.DataFrame, source: JudgmentSource, *, lists_only_errors: bool
) -> pd.DataFrame:
    """`frame` has a row for each annotator and output. A penalty of 0 is added for faultless ones."""
    chosen = source.choices.missing_rows
    if chosen == MissingRows.UNJUDGED or not (chosen or lists_only_errors):
        return frame
    missing = _missing(frame, source.name)
    if missing.empty:
        return frame
    outputs = counted(len(missing.drop_duplicates(_OUTPUT)), "output")
    # Systems that share no listing may each have had listings of their own.
    if not chosen and frame.groupby(["criterion", "listing"])["system"].nunique().max() == 1:
        source.cells.report(
            f"No row says “No-error”, and no text has rows for two systems. Taken as not judged: "
            f"{outputs} without a row. If no row means no error, say so{flag('--missing-rows faultless')}."
        )
        return frame
    # A misspelt system would be faultless everywhere but in that row, and win.
    if not chosen and (pair := first_alike(frame["system"])):
        raise Refusal(
            f"{source.name} lists only errors, of the systems “{pair[0]}” and “{pair[1]}”. If they are one, "
            f"spell them alike. If not, say what an output without a row is{flag('--missing-rows')}."
        )
    source.cells.report(
        f"The file is read as a log of errors. Taken as faultless: {outputs} without a row from an annotator "
        f"of the same text. If no row means not judged, say so{flag('--missing-rows unjudged')}. Texts "
        "without any row are unknown, so the mean penalties may be too high."
    )
    unsaid = {"flagged_critical": False, "annotator_comment": ""} if "flagged_critical" in frame else {}
    return pd.concat([frame, missing.assign(value=0.0, details=as_details([]), translation="", **unsaid)])


def _missing(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Whoever found an error in a listing is taken to have seen all its outputs."""
    seen = frame.drop_duplicates(["criterion", "annotator", "listing"]).drop(columns="system")
    systems = frame[["criterion", "system"]].drop_duplicates()
    if seen["criterion"].map(systems["criterion"].value_counts()).sum() > limits.ROWS:
        raise Refusal(f"{name} implies more than {limits.ROWS:,} outputs. Check the column of systems.")
    # If no output has two annotators, they divided the outputs, and one row for an output is all it needs.
    keys = [*_OUTPUT, "annotator"] if frame.duplicated(_OUTPUT).any() else _OUTPUT
    possible = seen.merge(systems, on="criterion").drop_duplicates(keys)
    is_listed = pd.MultiIndex.from_frame(possible[keys]).isin(pd.MultiIndex.from_frame(frame[keys]))
    return possible[~is_listed]
