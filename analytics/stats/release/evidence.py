"""From one language's judgments to the evidence on each candidate."""

import numpy as np
import pandas as pd

from analytics.stats.compare import NOT_JUDGED, compare_scores
from analytics.stats.effects import crossed
from analytics.stats.release.standard import Evidence
from analytics.stats.rows import code
from analytics.stats.variance import Uncertainty
from core.criteria import Criterion

UNJUDGED = Evidence(None, Uncertainty(reason=NOT_JUDGED), 0)


def evidence_on(
    candidate: str, baseline: str, observations: pd.DataFrame, criterion: Criterion, critical: pd.Series
) -> Evidence:
    """`critical` says of each observation whether its annotator found a critical error in that output."""
    rows = code(observations, criterion, systems=[candidate, baseline]).counted
    new, old = (rows.system == rows.systems.index(name) for name in (candidate, baseline))
    # Annotators differ in how strict they are, so only those count who judged both outputs of a listing.
    view = crossed(rows.listing, rows.annotator)
    if not (both := (new | old) & np.isin(view, view[new]) & np.isin(view, view[old])).any():
        return UNJUDGED
    rows, new = rows.take(both), new[both]
    compared = compare_scores(rows.value, ~new, rows.listing, rows.annotator, cluster=rows.documents)
    contrast = compared.contrasts[0].scaled(rows.sign)
    flagged = critical.to_numpy(bool)[rows.source]
    in_new, in_old = (set(rows.cluster[flagged & side].tolist()) for side in (new, ~new))
    counts = rows.cluster_count, len(in_new - in_old), len(in_old - in_new)
    return Evidence(contrast.difference, contrast.uncertainty, *counts, criterion.span)
