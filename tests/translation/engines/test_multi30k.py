import pytest
from sacrebleu import corpus_bleu

from benchmarks.engine_data import multi30k
from tests.translation.engines.shop import TINY
from translation.engines.base import TrainingData
from translation.engines.models import load
from translation.engines.training import train


def test_nmt_t_learns_to_translate_short_multi30k_captions(data, tmp_path):
    pytest.importorskip("torch", reason="the neural extra is not installed")
    short = [pair for pair in multi30k("train", tokenized=True, data=data) if len(pair.source.split()) <= 8]
    test, dev, pairs = short[:200], short[200:220], short[220:]
    options = {**TINY, "embedding_size": 48, "hidden_size": 48, "batch_size": 32, "subwords": 1500}
    train(
        "nmt_t",
        TrainingData(pairs, dev, tokenized=True),
        tmp_path,
        {**options, "epochs": 4, "learning_rate": 0.01},
    )
    outputs = load(tmp_path).translate([pair.source for pair in test])

    def bleu(outputs):
        return corpus_bleu(outputs, [[pair.target for pair in test]], tokenize="none", force=True).score

    assert bleu(outputs) > 14
    assert bleu(outputs[::-1]) < 5  # so the score comes from reading the source, not from fluent German
