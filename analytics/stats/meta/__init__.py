"""Meta-evaluation: how well automatic metrics agree with people. Start at `meta_evaluate`."""

from analytics.stats.meta.outputs import MetricScores
from analytics.stats.meta.results import MetaEvaluation
from analytics.stats.meta.study import meta_evaluate

__all__ = ["MetaEvaluation", "MetricScores", "meta_evaluate"]
