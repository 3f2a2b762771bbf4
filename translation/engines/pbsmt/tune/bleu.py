"""BLEU over word ids, in the form that tuning needs: statistics that add up over sentences."""

import numpy as np

from translation.engines.pbsmt.compiled import helper, kernel
from translation.engines.pbsmt.vocabulary import Text

ORDER = 4
# The columns of the statistics: matches and totals for each order, then the reference's length.
MATCHES, TOTALS, REFERENCE_LENGTH = 0, ORDER, 2 * ORDER
# Keeps a slope to climb when nothing of one order matches, or titles are too short to have that order.
SMOOTHING = 1e-3


def bleu_statistics(translations: Text, reference: np.ndarray) -> np.ndarray:
    """One row for each translation of the same sentence."""
    statistics = np.zeros((len(translations.starts) - 1, REFERENCE_LENGTH + 1), np.int32)
    _count_matches(translations, reference, np.empty(len(reference), bool), statistics)
    statistics[:, TOTALS:REFERENCE_LENGTH] = np.maximum(translations.lengths[:, None] - np.arange(ORDER), 0)
    statistics[:, REFERENCE_LENGTH] = len(reference)
    return statistics


def bleu(statistics: np.ndarray) -> np.ndarray:
    """From 0 to 100, for each row of summed statistics."""
    matches, totals = statistics[..., MATCHES:TOTALS], statistics[..., TOTALS:REFERENCE_LENGTH]
    precision = np.log(((matches + SMOOTHING) / (totals + SMOOTHING)).prod(axis=-1)) / ORDER
    brevity = np.minimum(1 - statistics[..., REFERENCE_LENGTH] / totals[..., 0], 0)
    return 100 * np.exp(precision + brevity)


@kernel
def _count_matches(
    translations: Text, reference: np.ndarray, taken: np.ndarray, statistics: np.ndarray
) -> None:
    for row in range(len(statistics)):
        words = translations.words[translations.starts[row] : translations.starts[row + 1]]
        for n in range(1, ORDER + 1):
            for j in range(len(taken)):
                taken[j] = False
            for i in range(len(words) - n + 1):
                statistics[row, MATCHES + n - 1] += _take(words[i : i + n], reference, taken)


@helper
def _take(ngram: np.ndarray, reference: np.ndarray, taken: np.ndarray) -> bool:
    """Match an n-gram with a position in the reference that no other has taken."""
    for j in range(len(reference) - len(ngram) + 1):
        same = 0
        while same < len(ngram) and ngram[same] == reference[j + same]:
            same += 1
        if same == len(ngram) and not taken[j]:
            taken[j] = True
            return True
    return False
