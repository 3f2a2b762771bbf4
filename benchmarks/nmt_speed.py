"""NMT_t beside JoeyNMT: one epoch of Multi30k, then test 2016 with a beam of 5, on one thread.

Both get the same subwords, sizes, dropout and batch size, and compute in float32. JoeyNMT pins libraries that
we do not, so it needs an environment of its own:

    pip install joeynmt==2.3.0 torch==2.13.0 sentencepiece==0.2.0 "importlib_metadata<9"
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sacrebleu import corpus_bleu

from benchmarks.engine_data import TEST_2016, multi30k
from benchmarks.reporting import report
from core.progress import silent
from translation.engines import get_engine
from translation.engines.base import Pair, TrainingData
from translation.engines.neural.decoder import BATCH_ROWS, NeuralDecoder
from translation.engines.neural.devices import choose_device
from translation.engines.neural.loss import LABEL_SMOOTHING
from translation.engines.neural.options import BY_PRESET, recipe_of
from translation.engines.neural.trainer import Trainer
from translation.engines.text import prepare

# JoeyNMT ties its output layer to the embedding, as we do, only if that is as wide as the GRU.
RECIPE = recipe_of({"preset": "cpu", "embedding_size": BY_PRESET["hidden_size"]["cpu"], "epochs": 1})
BEAM = 5


@dataclass(frozen=True)
class Measured:
    weights: int
    training: float  # CPU-seconds
    translation: float
    outputs: list[str]


def measure_ours(trainer: Trainer) -> Measured:
    """The corpus' dev part is the test set here: nothing is chosen by it."""
    corpus, started = trainer.corpus, time.process_time()
    for batch in trainer.schedule.batches(0):
        trainer.update([corpus.train[i] for i in batch])
    trained = time.process_time()
    decoder = NeuralDecoder(trainer.network, trainer.subwords, None, BEAM)
    outputs = [" ".join(found.tokens) for found in decoder.decode([example.source for example in corpus.dev])]
    weights = sum(weight.numel() for weight in trainer.network.parameters())
    return Measured(weights, trained - started, time.process_time() - trained, outputs)


def measure_joeynmt(python: str, subwords: bytes, parts: dict[str, list[Pair]], folder: Path) -> Measured:
    (folder / "model").mkdir()
    (folder / "subwords.model").write_bytes(subwords)
    for name, pairs in parts.items():
        (folder / f"{name}.en").write_text("".join(f"{pair.source}\n" for pair in pairs), "utf-8")
        (folder / f"{name}.de").write_text("".join(f"{pair.target}\n" for pair in pairs), "utf-8")
    side = {"level": "bpe", "tokenizer_cfg": {"model_file": "subwords.model"}}
    half = {
        "type": "recurrent",
        "rnn_type": "gru",
        "hidden_size": RECIPE["hidden_size"],
        "embeddings": {
            "embedding_dim": RECIPE["embedding_size"],
            "scale": True,
            "dropout": RECIPE["dropout"],
        },
    }
    configuration = {
        "name": "multi30k",
        "model_dir": "model",
        "use_cuda": False,
        "data": {
            "train": "train",
            "dev": "test",
            "test": "test",
            "src": {"lang": "en", **side},
            "trg": {"lang": "de", **side},
        },
        "model": {
            "tied_softmax": True,
            "encoder": {**half, "bidirectional": True},
            "decoder": {**half, "attention": "bahdanau", "hidden_dropout": RECIPE["dropout"]},
        },
        "training": {
            "epochs": RECIPE["epochs"],
            "batch_size": RECIPE["batch_size"],
            "learning_rate": 0.002,
            "scheduling": "exponential",  # its usual "plateau" fails on torch 2.13
            "label_smoothing": LABEL_SMOOTHING,
            "clip_grad_norm": 1.0,
            "validation_freq": 10**6,
        },
        "testing": {
            "beam_size": BEAM,
            "beam_alpha": 1.0,
            "batch_size": BATCH_ROWS // BEAM,
            "eval_metrics": ["bleu"],
        },
    }
    command = [python, Path(__file__).with_name("joeynmt_side.py")]
    done = subprocess.run(
        command, input=json.dumps(configuration).encode(), stdout=subprocess.PIPE, cwd=folder, check=True
    )
    return Measured(**json.loads(done.stdout.splitlines()[-1]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the full path of the Python that has JoeyNMT")
    parser.add_argument("--pairs", type=int, help="train on so many, to try the benchmark itself")
    arguments = parser.parse_args()
    train, test = multi30k("train", tokenized=True)[: arguments.pairs], multi30k(TEST_2016, tokenized=True)
    test = test[: arguments.pairs]
    sizes = {name: value for name, value in RECIPE.items() if name != "picture_size"}
    settings = get_engine("nmt_t").settings({**sizes, "threads": 1, "device": "cpu", "precision": "full"})
    corpus = prepare(TrainingData(train, test, tokenized=True))[1]
    trainer = Trainer(corpus, settings, choose_device(settings), None, silent)
    with TemporaryDirectory() as folder:
        subwords = trainer.subwords.arrays["model"].tobytes()
        theirs = measure_joeynmt(arguments.python, subwords, {"train": train, "test": test}, Path(folder))
    ours = measure_ours(trainer)

    references = [[pair.target for pair in test]]
    for name, measured in (("JoeyNMT", theirs), ("NMT_t", ours)):
        bleu = corpus_bleu(measured.outputs, references, tokenize="none", force=True)
        report(f"{name}: million weights", measured.weights / 1e6)
        report(f"{name}: CPU-minutes an epoch", measured.training / 60)
        report(f"{name}: sentences a CPU-second", len(test) / measured.translation)
        report(f"{name}: BLEU after one epoch", bleu.score, note=f"(length ratio {bleu.ratio:.2f})")
    trains = report("Training speed, times JoeyNMT's", theirs.training / ours.training, at_least=1.5)
    translates = report(
        "Translation speed, times JoeyNMT's", theirs.translation / ours.translation, at_least=2
    )
    return 0 if trains and translates else 1


if __name__ == "__main__":
    sys.exit(main())
