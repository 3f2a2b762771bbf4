"""A release's record: one table with all that its decision follows from.

The site decides from these rows and exports them, and `evalsite decide` reads them back.
"""

from dataclasses import replace

import pandas as pd

from analytics.stats.release.evidence import UNJUDGED, evidence_on
from analytics.stats.release.standard import Evidence, Standard
from core.criteria import UNITS, Criterion

# A row is one score. A candidate without any in a language has one row, which says why.
WORDS = ("language", "candidate", "baseline", "side", "system", "annotator", "listing", "document")
SCORE = ("score", "critical")
WRONG = ("confirmed_wrong", "likely_wrong", "least_wrong_before", "most_wrong_before")
OF_COMPARISON = ("changed", "complete", *WRONG)
OF_RELEASE = (
    *("margin", "critical_margin", "together", "these_annotators"),
    *("minimum", "maximum", "lower_is_better", "simulated"),
)
COLUMNS = (*WORDS, *SCORE, *OF_COMPARISON, *OF_RELEASE)
UNIT = "unit"  # a further column, which is not stored: what the reasons call a listing
CANDIDATE, BASELINE = SIDES = "candidate", "baseline"


def standard_in(record: pd.DataFrame) -> Standard:
    first = record.iloc[0]
    margin, tolerance = float(first["margin"]), float(first["critical_margin"]) / 100
    noun = UNITS.get(first[UNIT], "listing")
    return Standard(margin, tolerance, bool(first["together"]), bool(first["these_annotators"]), noun)


def evidence_in(record: pd.DataFrame) -> dict[str, dict[str, Evidence]]:
    """By candidate and language."""
    found: dict[str, dict[str, Evidence]] = {}
    for _, rows in record.groupby(["candidate", "language"], sort=False):
        found.setdefault(rows["candidate"].iloc[0], {})[rows["language"].iloc[0]] = _evidence(rows)
    return found


def _evidence(rows: pd.DataFrame) -> Evidence:
    first, scored, evidence = rows.iloc[0], rows[rows["score"].notna()], UNJUDGED
    if len(scored):
        ends = float(first["minimum"]), float(first["maximum"])
        criterion = Criterion("score", "Score", "score", bool(first["lower_is_better"]), *ends)
        observations = scored[["annotator", "listing", "document"]].assign(
            system=scored["side"], value=scored["score"].astype(float)
        )
        evidence = evidence_on(CANDIDATE, BASELINE, observations, criterion, scored["critical"] == 1)
    return replace(
        evidence,
        changed=None if pd.isna(first["changed"]) else int(first["changed"]),
        is_complete=bool(first["complete"]),
        confirmed_wrong=int(first["confirmed_wrong"]),
        likely_wrong=int(first["likely_wrong"]),
        least_wrong_before=int(first["least_wrong_before"]),
        most_wrong_before=int(first["most_wrong_before"]),
    )
