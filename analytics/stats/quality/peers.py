"""How each annotator's answers correlate with the mean of the others' answers to the same questions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import atanh, log, sqrt

import numpy as np
import pandas as pd

from analytics.stats.quality.habits import SCREEN
from core.criteria import Criterion

FEWEST_SHARED = 6
# On Fisher's z scale: how careful annotators differ, and the variance added by outputs sharing a listing.
SPREAD_OF_CAREFUL = 0.15
CLUSTERING = 1.3


@dataclass(frozen=True)
class PeerAgreement:
    shared: int = 0  # independent answers that another annotator also gave
    correlation: float | None = None
    reason: str | None = f"Fewer than {FEWEST_SHARED} answers are shared with other annotators."

    def evidence(self, typical: float | None) -> float:
        """The log likelihood ratio of this correlation: guessing against working like the others."""
        if self.correlation is None or typical is None or typical <= 0:
            return 0.0
        z, centre = _fisher(self.correlation), _fisher(typical)
        guessing = 1 / (self.shared - 3)
        careful = CLUSTERING * guessing + SPREAD_OF_CAREFUL**2
        # Agreeing better than most, or worse than guessing does, must not turn the evidence round.
        return (min(z - centre, 0) ** 2 / careful - max(z, 0) ** 2 / guessing + log(careful / guessing)) / 2


def typical_correlation(agreements: Sequence[PeerAgreement]) -> float | None:
    values = [agreement.correlation for agreement in agreements if agreement.correlation is not None]
    return float(np.median(values)) if len(values) >= 3 else None


class Overlap:
    """Answers to questions that several annotators were asked, each less its annotator's own mean."""

    def __init__(self, answers: pd.DataFrame, criteria: Mapping[str, Criterion]) -> None:
        ranked = answers["criterion"].isin([name for name, c in criteria.items() if c.kind == "rank"])
        rows = pd.concat([_scores(answers[~ranked]), _preferences(answers[ranked])])
        rows = rows.drop_duplicates(["annotator", "criterion", "listing", "system", "rival"])
        rows = rows[rows.duplicated(["criterion", "listing", "system", "rival"], keep=False)]
        self.question = rows.groupby(["criterion", "listing", "system", "rival"]).ngroup().to_numpy(np.intp)
        self.annotator, self.annotators = pd.factorize(rows["annotator"])
        self.value, self.weight = rows["answer"].to_numpy(float), rows["weight"].to_numpy(float)

    def agreements(self, distrusted: Collection[str]) -> dict[str, PeerAgreement]:
        """Everyone is measured against the others who are not `distrusted`."""
        trusted = ~self.annotators.isin(list(distrusted))[self.annotator]
        others = np.bincount(self.question, trusted)[self.question] - trusted
        trusted_value = np.where(trusted, self.value, 0)
        total = np.bincount(self.question, trusted_value)[self.question] - trusted_value
        met = others > 0
        x, y = self.value[met], total[met] / others[met]
        terms = (self.weight[met], np.ones(len(x)), x, y, x * x, y * y, x * y)
        sums = np.column_stack(
            [np.bincount(self.annotator[met], term, len(self.annotators)) for term in terms]
        )
        return {
            name: _agreement(*row) for name, row in zip(self.annotators.tolist(), sums.tolist(), strict=True)
        }


def _agreement(weight: float, n: float, x: float, y: float, xx: float, yy: float, xy: float) -> PeerAgreement:
    shared = round(weight)
    if shared < FEWEST_SHARED:
        return PeerAgreement(shared)
    own, others = xx - x * x / n, yy - y * y / n
    if min(own, others) < 1e-9:
        return PeerAgreement(shared, None, "The shared answers do not vary.")
    return PeerAgreement(shared, max(-1.0, min(1.0, (xy - x * y / n) / sqrt(own * others))), None)


def _scores(rows: pd.DataFrame) -> pd.DataFrame:
    centred = rows["merit"] - rows.groupby(["criterion", "annotator"])["merit"].transform("mean")
    scale = rows.groupby("criterion")["merit"].transform("std").fillna(0).replace(0, 1)
    # Several questions about one output are far from independent, so together they count once.
    questions = rows.groupby(["annotator", "listing", "system"])["merit"].transform("size")
    return rows.assign(answer=centred / scale, rival="", weight=1 / questions)


def _preferences(rows: pd.DataFrame) -> pd.DataFrame:
    keys = [*SCREEN, "criterion"]
    rows = rows.assign(shown=rows.groupby(keys)["merit"].transform("size"))
    rivals = rows[[*keys, "system", "merit"]].rename(columns={"system": "rival", "merit": "rival_merit"})
    pairs = rows.merge(rivals, on=keys)
    pairs = pairs[pairs["system"] < pairs["rival"]]
    # The pairs of a ranking of m hold m - 1 independent comparisons.
    return pairs.assign(answer=np.sign(pairs["merit"] - pairs["rival_merit"]), weight=2 / pairs["shown"])


def _fisher(correlation: float) -> float:
    return atanh(max(-0.95, min(0.95, correlation)))
