"""Which annotators a lead should look at, and why. Start at `assess_annotators`."""

from analytics.stats.quality.assess import AnnotatorQuality, Flag, QualityReport, assess_annotators
from analytics.stats.quality.checks import Check, Degraded, KnownAnswer, Repeat

__all__ = [
    "AnnotatorQuality",
    "Check",
    "Degraded",
    "Flag",
    "KnownAnswer",
    "QualityReport",
    "Repeat",
    "assess_annotators",
]
