"""Training and translation speed of NMT_t and NMT_m at the paper's size, on CUDA.

The text is Multi30k's. It has no pictures here, so NMT_m gets those of abo-en in turn: they cost the same.
"""

import argparse
import sys
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import translation  # noqa: F401 (it sets a switch that torch reads when it is imported)

# isort: split
import torch

from benchmarks import DATA
from benchmarks.engine_data import multi30k
from benchmarks.reporting import report
from core.progress import silent
from translation.engines import get_engine
from translation.engines.base import Corpus, Pair, TrainingData
from translation.engines.description import OptionValues
from translation.engines.neural.decoder import NeuralDecoder
from translation.engines.neural.devices import choose_device, find_gpu
from translation.engines.neural.features import Features
from translation.engines.neural.trainer import Trainer
from translation.engines.text import prepare


def now(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def measure(
    label: str, corpus: Corpus, settings: OptionValues, features: Features | None, steps: int
) -> bool:
    device = choose_device(settings)
    trainer = Trainer(corpus, settings, device, features, silent)
    batches = [[corpus.train[i] for i in batch] for batch in islice(trainer.schedule.batches(0), steps + 1)]
    first_loss = trainer.update(batches.pop(0)).item()  # also warms the device up
    started = now(device)
    losses = [trainer.update(batch) for batch in batches]
    seconds = now(device) - started
    subwords = sum(trainer.subwords.length(example.target) + 1 for batch in batches for example in batch)
    report(f"{label}: million weights", sum(weight.numel() for weight in trainer.network.parameters()) / 1e6)
    report(f"{label}: target subwords a second in training, {trainer.precision}", subwords / seconds)

    sentences = [example.source for example in corpus.dev[: 2 * steps]]
    started = now(device)
    NeuralDecoder(trainer.network, trainer.subwords, features, beam=5).decode(sentences)
    report(f"{label}: sentences a second, beam 5", len(sentences) / (now(device) - started))
    if device.type == "cuda":
        report(f"{label}: peak GPU memory, GB", torch.cuda.max_memory_allocated() / 2**30)
        torch.cuda.reset_peak_memory_stats()
    return report(f"{label}: last loss", losses[-1].item(), at_most=round(first_loss, 2))


def corpus_with(pictures: list[Path] | list[None]) -> Corpus:
    def pairs(part: str) -> list[Pair]:
        rows = zip(multi30k(part, tokenized=True), cycle(pictures), strict=False)
        return [replace(pair, picture=picture) for pair, picture in rows]

    return prepare(TrainingData(pairs("train"), pairs("val"), tokenized=True))[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500, help="of training, with twice as many sentences")
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    arguments = parser.parse_args()
    if arguments.device == "cuda" and not find_gpu().name:
        problem = find_gpu().problem or "none was found"
        sys.exit(f"No GPU can be used: {problem}. To try the benchmark itself, use --device cpu --steps 2.")
    options = {"preset": "paper", "device": arguments.device}
    device = torch.device(arguments.device)
    print(torch.cuda.get_device_name() if device.type == "cuda" else "CPU", f"torch {torch.__version__}")
    met = measure("NMT_t", corpus_with([None]), get_engine("nmt_t").settings(options), None, arguments.steps)

    pictures = sorted((DATA / "listings/abo-en/images").iterdir())[: 2 * arguments.steps + 1]
    with TemporaryDirectory() as cache:
        features = Features({"feature_cache": cache}, device)
        features.files(pictures[:1])  # loads the ResNet
        started = now(device)
        features.files(pictures[1:])
        report("ResNet-50: pictures a second", (len(pictures) - 1) / (now(device) - started))
        met &= measure(
            "NMT_m", corpus_with(pictures), get_engine("nmt_m").settings(options), features, arguments.steps
        )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
