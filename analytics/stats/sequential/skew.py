"""A few grave errors skew the differences, and a sample that lacks them shows a gap with too little variance.

So the t test errs on the side away from the long tail. The excess grows with the critical value and falls
with the sample, which makes it largest at the early looks.
"""

from dataclasses import replace

from analytics.stats.compare import Contrast
from analytics.stats.variance import Significance, halls_factor


def allowing_for_skew(contrast: Contrast) -> Contrast:
    """Also where it is not evident. It is applied to the variance, so that intervals agree with the test."""
    uncertainty = contrast.uncertainty

    def widened(test: Significance) -> Significance:
        test = replace(test, skew=0)
        if not (test.variance and contrast.difference):
            return test
        tilt = contrast.difference * uncertainty.third_moment / test.variance**2
        return test.scaled(1 / halls_factor(tilt))

    both = replace(uncertainty, general=widened(uncertainty.general), these=widened(uncertainty.these))
    return replace(contrast, uncertainty=both)
