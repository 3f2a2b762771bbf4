import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import BLEU

from tests.translation.engines.pbsmt.toy import toy_examples
from translation.engines.base import Monitor
from translation.engines.pbsmt.backend import Stages, tune
from translation.engines.pbsmt.decoder import PhraseDecoder
from translation.engines.pbsmt.features import DEFAULT_WEIGHTS
from translation.engines.pbsmt.tune import mert
from translation.engines.pbsmt.tune.bleu import bleu, bleu_statistics
from translation.engines.pbsmt.vocabulary import Text

sentences = st.lists(st.integers(3, 5), min_size=1, max_size=10)


def sacrebleu(outputs, references):
    hypotheses, wanted = ([" ".join(map(str, line)) for line in side] for side in (outputs, references))
    return BLEU(tokenize="none", smooth_method="none").corpus_score(hypotheses, [wanted])


def score(decoder, dev):
    found = decoder.decode([example.source for example in dev])
    return sacrebleu([one.tokens for one in found], [example.target for example in dev]).score


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5))
def test_bleu_and_its_statistics_are_those_of_sacrebleu(pairs):
    pairs += [([3, 4, 5, 6, 7], [3, 4, 5, 6])]
    statistics = sum(
        bleu_statistics(Text.of([output]), np.int32(reference))[0] for output, reference in pairs
    )
    expected = sacrebleu(*zip(*pairs, strict=True))
    assert statistics.tolist() == [*expected.counts, *expected.totals, expected.ref_len]
    assert bleu(statistics) == pytest.approx(expected.score, abs=0.05)


@given(seed=st.integers(0, 10**6), least=st.sampled_from([-math.inf, -0.3]))
def test_the_line_search_finds_the_best_of_all_intervals(seed, least):
    random = np.random.default_rng(seed)
    lists = [Text.of(random.integers(3, 5, (6, 8))) for _ in range(4)]
    statistics = np.vstack([bleu_statistics(one, random.integers(3, 5, 8, np.int32)) for one in lists])
    # Small whole numbers make parallel lines and shared crossings common.
    scores, slopes = random.integers(-4, 4, 24).astype(float), random.integers(-3, 3, 24).astype(np.float32)
    candidates = mert.Candidates(np.arange(0, 25, 6), slopes[None], statistics)

    def value(step):
        return bleu(
            statistics[(scores + step * slopes).reshape(4, 6).argmax(axis=1) + np.arange(0, 24, 6)].sum(0)
        )

    pairs = [(a, b) for a, b in combinations(range(24), 2) if slopes[a] != slopes[b]]
    crossings = {(scores[a] - scores[b]) / (slopes[b] - slopes[a]) for a, b in pairs}
    edges = sorted({max(edge, least) for edge in (-99, *crossings, 99)})
    step, found = mert.line_search(
        candidates, scores, slopes, np.lexsort((slopes, np.arange(24) // 6)), least
    )
    assert step > least
    assert found == pytest.approx(max(value((left + right) / 2) for left, right in pairwise(edges)))
    assert found == pytest.approx(value(step))


def test_mert_recovers_from_bad_weights_without_a_good_place_to_restart_from(
    toy_model, tmp_path, monkeypatch
):
    bad = np.array([0.01] * 4 + [0] * 6 + [0.001, 0, 0, 0.7, -0.2])
    monkeypatch.setattr(mert, "DEFAULT_WEIGHTS", bad)
    dev, test = toy_examples(80, seed=1), toy_examples(200, seed=2)
    decoder = PhraseDecoder(toy_model, 10, 6).with_weights(bad)
    tuning = tune(decoder, dev, 12, 1, Stages(tmp_path, Monitor()))
    tuned, good = decoder.with_weights(tuning.best_weights), decoder.with_weights(DEFAULT_WEIGHTS)
    assert score(decoder, test) < score(good, test) - 20
    assert score(tuned, test) > score(good, test) - 1
    assert tuning.bleus.max() == pytest.approx(score(tuned, dev), abs=0.01)
