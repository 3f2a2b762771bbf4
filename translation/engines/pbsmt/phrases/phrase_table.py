"""The phrase table: for each source phrase, its likeliest target phrases and their scores."""

from typing import NamedTuple

import numpy as np

from core.progress import Progress
from translation.engines.pbsmt.align.symmetrisation import Links
from translation.engines.pbsmt.compiled import in_parallel
from translation.engines.pbsmt.features import (
    CLASS_MODEL,
    DEFAULT_WEIGHTS,
    LANGUAGE_MODEL,
    MAX_PHRASE,
    PREVIOUS,
    WORD_PENALTY,
)
from translation.engines.pbsmt.fluency import Fluency
from translation.engines.pbsmt.language_model import score_words
from translation.engines.pbsmt.phrases.scoring import score_phrases
from translation.engines.pbsmt.trie import ROOT, Trie
from translation.engines.pbsmt.vocabulary import Text, offsets

# More than the decoder tries, because tuning changes which are best.
PAIRS_PER_SOURCE = 100
NO_WORD = -1


class PhraseTable(NamedTuple):
    source: Trie
    first_pair: np.ndarray  # int64; the pairs of a source node end where those of the next one start
    target: np.ndarray  # int32, pairs × MAX_PHRASE; short phrases are filled up with NO_WORD
    scores: np.ndarray  # float32, pairs × the features before LANGUAGE_MODEL
    estimate: np.ndarray  # float32, pairs × 2; both language models' scores of the target phrase alone


def build_phrase_table(
    source: Text, target: Text, links: Links, fluency: Fluency, progress: Progress
) -> PhraseTable:
    pairs = score_phrases(source, target, links, progress)
    progress(0.8, 1)

    lengths = pairs.example["target_length"]
    words = target.words.take(pairs.example["target"][:, None] + np.arange(MAX_PHRASE), mode="clip")
    words[np.arange(MAX_PHRASE) >= lengths[:, None]] = NO_WORD
    estimate = _estimates(Text(words[words != NO_WORD], offsets(lengths)), fluency)

    weights = DEFAULT_WEIGHTS.astype(np.float32)
    merit = pairs.scores[:, :PREVIOUS] @ weights[:PREVIOUS] - lengths * weights[WORD_PENALTY]
    merit += estimate @ weights[[LANGUAGE_MODEL, CLASS_MODEL]]
    kept = _best_of_each(pairs.source, merit)
    trie, renumbered = pairs.phrases.pruned(pairs.source)
    first_pair = offsets(np.bincount(renumbered[pairs.source[kept]], minlength=len(trie.word)))
    return PhraseTable(trie, first_pair, words[kept], pairs.scores[kept], estimate[kept])


def _estimates(phrases: Text, fluency: Fluency) -> np.ndarray:
    texts = (
        (fluency.words, phrases),
        (fluency.classes, phrases._replace(words=fluency.class_of[phrases.words])),
    )
    scores = in_parallel(lambda pair: np.add.reduceat(score_words(*pair, ROOT), phrases.starts[:-1]), texts)
    return np.stack(list(scores), axis=1, dtype=np.float32)


def _best_of_each(source: np.ndarray, merit: np.ndarray) -> np.ndarray:
    rank = np.arange(len(source)) - np.searchsorted(source, source)
    return np.lexsort((-merit, source))[rank < PAIRS_PER_SOURCE]
