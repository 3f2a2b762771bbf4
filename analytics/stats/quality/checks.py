"""Attention checks, and how strongly an annotator's results speak for guessing."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

import numpy as np
from scipy import special

from analytics.stats.effects import Floats
from core.criteria import Criterion

# The outcomes of a check, best first. Each kind gives their chances for someone who guesses, and a first
# estimate for a careful annotator that the campaign's own results then correct.
GOOD, MIDDLING, BAD = range(3)
PRIOR_CHECKS = 10
LARGEST_CHANGE = Fraction(1, 3)  # of the scale, between the two answers of a consistent repeat
LIKENESS = 40  # the Dirichlet's concentration: how alike careful annotators' own rates are


@dataclass(frozen=True)
class KnownAnswer:
    annotator: str
    passed: bool

    careful: ClassVar = (0.85, 0.0, 0.15)
    guessing: ClassVar = (0.4, 0.0, 0.6)


@dataclass(frozen=True)
class Degraded:
    """One annotator's scores, or ranks on one screen, of an output and of a spoilt copy of it."""

    annotator: str
    criterion: str
    original: float
    degraded: float

    careful: ClassVar = (0.75, 0.2, 0.05)
    guessing: ClassVar = (0.4, 0.2, 0.4)

    def outcome(self, criterion: Criterion) -> int | None:
        """None when both got the worst score, since nothing lower could be given."""
        worst = criterion.maximum if criterion.lower_is_better else criterion.minimum
        if self.degraded == self.original:
            return None if criterion.kind == "score" and self.original == worst else MIDDLING
        return GOOD if (self.degraded > self.original) == criterion.lower_is_better else BAD


@dataclass(frozen=True)
class Repeat:
    """Both answers to a screen that was shown twice: a number per candidate, in the same order in both."""

    annotator: str
    criterion: str
    first: Sequence[float]
    second: Sequence[float]

    careful: ClassVar = (0.5, 0.4, 0.1)
    guessing: ClassVar = (0.22, 0.33, 0.45)

    def change(self, criterion: Criterion, span: float) -> float | None:
        """From 0 for the same answer to 1 for the opposite: a share of the scale, or of the pairs."""
        answers = np.array([self.first, self.second], float)
        if criterion.kind == "rank":
            a, b = np.triu_indices(len(self.first), 1)
            answers, span = np.sign(answers[:, a] - answers[:, b]), 2
        return min(1.0, float(np.abs(answers[0] - answers[1]).mean()) / span) if answers.size else None


AttentionCheck = KnownAnswer | Degraded | Repeat


def repeat_outcome(change: float) -> int:
    return GOOD if change <= 0.1 else MIDDLING if change <= LARGEST_CHANGE + 1e-9 else BAD


def evidence(kind: type[AttentionCheck], own: Floats, others: Floats) -> float:
    """The log likelihood ratio of these counts of outcomes: guessing against working like the others."""
    possible = np.array(kind.guessing) > 0
    guessing, own = np.array(kind.guessing)[possible], own[possible]
    careful = (others + PRIOR_CHECKS * np.array(kind.careful))[possible]
    careful /= careful.sum()
    if careful[-1] >= guessing[-1]:  # checks that everyone fails tell nobody apart
        return 0.0
    # A Dirichlet-multinomial, so that a careful but harsh annotator is not condemned by many checks.
    prior = LIKENESS * careful
    likelihood = (special.gammaln(prior + own) - special.gammaln(prior)).sum()
    likelihood -= special.gammaln(LIKENESS + own.sum()) - special.gammaln(LIKENESS)
    return float(own @ np.log(guessing) - likelihood)
