"""From occurrences of phrase pairs to their translation and reordering probabilities."""

from typing import NamedTuple

import numpy as np

from core.progress import Progress, share, silent
from translation.engines.pbsmt.align.symmetrisation import Links
from translation.engines.pbsmt.features import LANGUAGE_MODEL, MAX_PHRASE, NEXT, PREVIOUS, TRANSLATION
from translation.engines.pbsmt.language_model import discounts
from translation.engines.pbsmt.phrases.extraction import extract_phrases
from translation.engines.pbsmt.trie import Trie, index_ngrams
from translation.engines.pbsmt.vocabulary import NULL, Text

ORIENTATION_PRIOR = 0.5


class PhrasePairs(NamedTuple):
    """The distinct pairs, sorted by source phrase."""

    phrases: Trie  # the source n-grams
    source: np.ndarray  # a node among them
    example: np.ndarray  # an occurrence with the pair's most frequent inner alignment
    scores: np.ndarray  # the logarithms of the four translation and six reordering scores


def score_phrases(source: Text, target: Text, links: Links, progress: Progress = silent) -> PhrasePairs:
    occurrences = extract_phrases(source, target, links, share(progress, 0, 0.3))
    phrases, source_at = index_ngrams(source, int(source.words.max()) + 1, MAX_PHRASE)
    _, target_at = index_ngrams(target, int(target.words.max()) + 1, MAX_PHRASE)
    progress(0.5, 1)
    f = source_at[occurrences["source_length"] - 1, occurrences["source"]]
    e = target_at[occurrences["target_length"] - 1, occurrences["target"]]
    _, pair, counts = np.unique(f.astype(np.int64) << 32 | e, return_inverse=True, return_counts=True)
    chosen = _most_frequent(pair, occurrences["inner_links"])
    f, e, example = f[chosen], e[chosen], occurrences[chosen]
    lexical_f = lexical_scores(source, target, links.source, links.target)
    lexical_e = lexical_scores(target, source, links.target, links.source)

    scores = np.empty((len(counts), LANGUAGE_MODEL), np.float32)
    scores[:, TRANSLATION] = np.log(_conditional(f, e, counts))
    scores[:, TRANSLATION + 1] = _span_sums(lexical_f, example["source"], example["source_length"])
    scores[:, TRANSLATION + 2] = np.log(_conditional(e, f, counts))
    scores[:, TRANSLATION + 3] = _span_sums(lexical_e, example["target"], example["target_length"])
    for column, side in ((PREVIOUS, "previous"), (NEXT, "next")):
        seen = np.bincount(pair * 3 + occurrences[side], minlength=3 * len(counts)).reshape(-1, 3)
        shares = (seen + ORIENTATION_PRIOR) / (counts[:, None] + 3 * ORIENTATION_PRIOR)
        scores[:, column : column + 3] = np.log(shares)
    return PhrasePairs(phrases, f, example, scores)


def _most_frequent(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each group, the index of a member that has its most frequent value."""
    _, value = np.unique(values, return_inverse=True)
    _, member, counts = np.unique(groups << 32 | value, return_index=True, return_counts=True)
    member = member[np.lexsort((-counts, groups[member]))]
    return member[np.flatnonzero(np.diff(groups[member], prepend=-1))]


def _conditional(phrase: np.ndarray, given: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """p(phrase | given) with Kneser-Ney smoothing (Foster et al. 2006), as most pairs are seen only once."""
    discount = discounts(counts)
    partners = np.bincount(phrase)[phrase] / len(phrase)
    freed = np.bincount(given, discount)[given]
    return (counts - discount + freed * partners) / np.bincount(given, counts)[given]


def lexical_scores(text: Text, other: Text, positions: np.ndarray, other_positions: np.ndarray) -> np.ndarray:
    """For each word of a text, the logarithm of the mean w(word | linked word), or of w(word | NULL).

    No link leaves a phrase pair, so the sum over a phrase's words is its lexical weight.
    """
    unaligned = np.flatnonzero(np.bincount(positions, minlength=len(text.words)) == 0)
    other_unaligned = np.bincount(other_positions, minlength=len(other.words)) == 0
    positions = np.concatenate((positions, unaligned))
    given = np.concatenate((other.words[other_positions], np.full(len(unaligned), NULL)), dtype=np.int64)
    _, pair, together = np.unique(
        given << 32 | text.words[positions], return_inverse=True, return_counts=True
    )
    totals = np.bincount(np.concatenate((given, other.words[other_unaligned])))
    return np.log(np.bincount(positions, together[pair] / totals[given]) / np.bincount(positions))


def _span_sums(values: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    sums = np.concatenate(([0], np.cumsum(values)))
    return sums[starts + lengths] - sums[starts]
