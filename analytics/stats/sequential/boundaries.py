"""O'Brien and Fleming's (1979) boundaries for evenly spaced looks."""

from functools import cache
from math import sqrt

import numpy as np
import scipy  # loads its slow parts on first use
from scipy import special

from core.plans import LOOKS


def different(look: int, alpha: float) -> float:
    """The two-sided p below which a pair differs, if all looks together may err with chance `alpha`.

    It is strict at first, and nearly the fixed test at the end.
    """
    return 2 * float(special.ndtr(-constant(alpha) * sqrt(LOOKS / look)))


def within(look: int, alpha: float) -> float:
    """The level of the interval that must lie inside the margin. Only one of its ends can be wrong."""
    return different(look, 2 * alpha)


@cache
def constant(alpha: float) -> float:
    """The critical z of the last look. On the running sum of scores, the boundary is level."""
    fixed, bonferroni = -special.ndtri(alpha / 2), -special.ndtri(alpha / 2 / LOOKS)
    return float(scipy.optimize.brentq(lambda z: _crossing(z * sqrt(LOOKS)) / alpha - 1, fixed, bonferroni))


def _crossing(bound: float) -> float:
    """The chance that a walk of standard normal steps leaves (-bound, bound), by numerical integration."""
    nodes, widths = (bound * values for values in special.roots_legendre(80))
    step = scipy.stats.norm.pdf(nodes[:, None] - nodes)
    mass, crossed = widths * scipy.stats.norm.pdf(nodes), 2 * special.ndtr(-bound)
    for _ in range(LOOKS - 1):
        crossed += np.dot(mass, 2 * special.ndtr(nodes - bound))  # both sides, by symmetry
        mass = widths * (step @ mass)
    return float(crossed)
