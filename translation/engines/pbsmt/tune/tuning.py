"""Tuning: decode the dev set, optimise the weights on all n-best lists so far, and repeat."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from core.progress import Progress, share
from translation.engines.base import TrainingExample
from translation.engines.pbsmt.compiled import chunks, in_parallel
from translation.engines.pbsmt.decoder import CHUNK, PhraseDecoder
from translation.engines.pbsmt.features import FEATURES
from translation.engines.pbsmt.tune.bleu import REFERENCE_LENGTH, bleu, bleu_statistics
from translation.engines.pbsmt.tune.mert import Candidates, optimise
from translation.engines.pbsmt.vocabulary import offsets

NBEST = 100
PATIENCE = 3  # rounds without a better dev BLEU
LEAST_GAIN = 0.05

# A candidate is one row of numbers: its sentence, its features, its BLEU statistics.
_STATISTICS = 1 + len(FEATURES)
_WIDTH = _STATISTICS + REFERENCE_LENGTH + 1


class Tuning(NamedTuple):
    """The rounds so far. This is all that is needed to go on."""

    weights: np.ndarray  # one row for each round
    bleus: np.ndarray  # what decoding the dev set with them gave
    candidates: np.ndarray

    @property
    def best_weights(self) -> np.ndarray:
        return self.weights[self.bleus.argmax()]

    @property
    def converged(self) -> bool:
        if len(self.bleus) > 1 and np.abs(self.weights[-1] - self.weights[-2]).max() < 1e-5:
            return True
        return len(self.bleus) > PATIENCE + 1 and bool(
            self.bleus[-PATIENCE:].max() < self.bleus[:-PATIENCE].max() + LEAST_GAIN
        )


UNTUNED = Tuning(np.empty((0, len(FEATURES))), np.empty(0), np.empty((0, _WIDTH), np.float32))


def next_round(
    tuning: Tuning, decoder: PhraseDecoder, dev: Sequence[TrainingExample], seed: int, progress: Progress
) -> Tuning:
    """Optimise the weights, and decode with them. The first round decodes with the model's own."""
    if len(tuning.bleus):
        rows = tuning.candidates
        candidates = Candidates(
            offsets(np.bincount(rows[:, 0].astype(np.int64))),
            np.ascontiguousarray(rows[:, 1:_STATISTICS].T),
            rows[:, _STATISTICS:].astype(np.int32),
        )
        random = np.random.default_rng([seed % 2**32, len(tuning.bleus)])
        weights = optimise(candidates, tuning.weights[-1], random, share(progress, 0, 0.5))
        decoder, progress = decoder.with_weights(weights), share(progress, 0.5, 1)
    parts = in_parallel(partial(_nbest_lists, decoder, dev), chunks(len(dev), CHUNK), progress)
    lists = list(chain.from_iterable(parts))
    score = bleu(np.array([rows[0, _STATISTICS:] for rows in lists], np.int64).sum(axis=0))
    return Tuning(
        np.vstack((tuning.weights, decoder.model.weights)),
        np.append(tuning.bleus, score),
        _merged(np.concatenate((tuning.candidates, *lists))),
    )


def _nbest_lists(decoder: PhraseDecoder, dev: Sequence[TrainingExample], part: range) -> list[np.ndarray]:
    lists = []
    for index in part:
        source = dev[index].source
        found = decoder.find(source, NBEST)
        statistics = bleu_statistics(found.words(), decoder.target_ids(dev[index].target, source))
        columns = (np.full((len(statistics), 1), index), found.best.features, statistics)
        lists.append(np.hstack(columns, dtype=np.float32))
    return lists


def _merged(rows: np.ndarray) -> np.ndarray:
    """Each candidate once, sorted by sentence."""
    _, distinct = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), return_index=True)
    return rows[distinct[np.argsort(rows[distinct, 0], kind="stable")]]
