"""Seeded bootstrap draws of whole listings or documents, at a cost that does not grow with the campaign."""

import numpy as np

from analytics.stats.effects import Codes, Floats, dense

SEED = 2017
DRAWS = 1000
MOST_BUNDLES = 2000


def bundles(cluster: Codes) -> Codes:
    """What is drawn: each cluster, or in a large campaign bundles of them, which are as independent."""
    return dense(cluster) % MOST_BUNDLES


def draws(size: int) -> Floats:
    """(DRAWS, size): how often each of `size` bundles is in each resample."""
    chosen = np.random.default_rng(SEED).integers(size, size=(DRAWS, size))
    chosen += size * np.arange(DRAWS)[:, None]
    return np.bincount(chosen.ravel(), minlength=DRAWS * size).reshape(DRAWS, size).astype(float)


def middle(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of what is left along the first axis without the lowest and the highest 2.5%."""
    ordered, dropped = np.sort(samples, axis=0), len(samples) // 40
    return ordered[dropped], ordered[-1 - dropped]
