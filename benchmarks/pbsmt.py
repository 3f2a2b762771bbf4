"""PBSMT on Multi30k (tokenised, lower-case), beside Moses: quality, cost and recovery from bad weights."""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sacrebleu import corpus_bleu, corpus_chrf, corpus_ter

from benchmarks import DATA
from benchmarks.engine_data import TEST_2016, multi30k, print_check
from benchmarks.reporting import report
from exchange.formats.lines import read_lines
from translation.engines.base import Monitor, Pair, TrainingData
from translation.engines.models import Model, load
from translation.engines.pbsmt.backend import Stages, tune
from translation.engines.pbsmt.decoder import PhraseDecoder
from translation.engines.text import prepare
from translation.engines.training import train

# No care for probabilities or order, and a reward for short outputs.
BAD_WEIGHTS = np.array([-0.05, 0.02, -0.05, 0.02, 0, 0, 0, 0, 0, 0, 0.01, 0, 0, 0.5, -0.3])

TIMED_LOAD = """
import sys, time, pathlib
from translation.engines.models import load
started = time.process_time()
load(pathlib.Path(sys.argv[1])).translate(["a dog"])
print(time.process_time() - started)
"""
TIMED_WARM_UP = """
import time
from benchmarks.pbsmt import warm_up
started = time.process_time()
warm_up()
print(time.process_time() - started)
"""


def warm_up() -> None:
    """Run every compiled function once."""
    pairs = [Pair("a dog", "ein hund"), Pair("a man", "ein mann")]
    with TemporaryDirectory() as folder:
        train("pbsmt", TrainingData(pairs, pairs, tokenized=True), Path(folder))


def in_new_process(code: str, *arguments: str, **environment: str) -> float:
    command = [sys.executable, "-c", code, *arguments]
    return float(subprocess.check_output(command, env=os.environ | environment))


def loading_seconds(folder: Path) -> float:
    """In a new process, with imports. A first run writes the bytecode that pip would have written."""
    with TemporaryDirectory() as bytecode:
        environment = {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        in_new_process(TIMED_LOAD, str(folder), **environment)
        return in_new_process(TIMED_LOAD, str(folder), **environment)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def bleu(outputs: Sequence[str], test: Sequence[Pair]) -> float:
    return corpus_bleu(outputs, [[pair.target for pair in test]], tokenize="none", force=True).score


def measure_training(data: TrainingData, folder: Path) -> bool:
    began: dict[str, float] = {}
    monitor = Monitor(
        lambda done, total, message="": began.setdefault(message, time.process_time()), print_check
    )
    started = time.process_time()
    train("pbsmt", data, folder, monitor=monitor)
    tuning_began = began["Translating the dev set"]
    report("Model, MB", sum(path.stat().st_size for path in folder.iterdir()) / 2**20)
    return all(
        [
            report("Training, CPU-seconds", tuning_began - started, at_most=80),
            report("Tuning, CPU-seconds", time.process_time() - tuning_began, at_most=200),
            report("Peak memory, MB", peak_megabytes(), at_most=2000),
        ]
    )


def measure_translation(folder: Path, test: Sequence[Pair]) -> bool:
    sources, references = [pair.source for pair in test], [[pair.target for pair in test]]
    systems = {"Moses": read_lines(DATA / "parallel/yardsticks/moses_test2016.de")}
    met = []
    for stack_size in (5, 20, 100):
        model, name = load(folder, {"stack_size": stack_size}), f"Stack {stack_size}"
        started = time.process_time()
        systems[name] = model.translate(sources)
        speed = len(sources) / (time.process_time() - started)
        met.append(
            report(f"{name}, sentences a CPU-second", speed, at_least=120 if stack_size <= 20 else None)
        )
    for name, outputs in systems.items():
        met.append(report(f"{name}, BLEU", bleu(outputs, test), at_least=34.7))
        report(f"{name}, TER", corpus_ter(outputs, references).score)
        report(f"{name}, chrF3", corpus_chrf(outputs, references, beta=3).score)
    loading = loading_seconds(folder)
    return report("Importing, loading and a first sentence, CPU-seconds", loading, at_most=2) and all(met)


def measure_recovery(model: Model, data: TrainingData, test: Sequence[Pair]) -> bool:
    decoder = model.decoder
    assert isinstance(decoder, PhraseDecoder)

    def test_bleu(weights: np.ndarray) -> float:
        weighted = replace(model, decoder=decoder.with_weights(weights))
        return bleu(weighted.translate([pair.source for pair in test]), test)

    with TemporaryDirectory() as work:
        stages = Stages(Path(work), Monitor(point=print_check))
        rounds = model.record.settings["tuning_rounds"]
        tuning = tune(decoder.with_weights(BAD_WEIGHTS), prepare(data)[1].dev, rounds, data.seed, stages)
    report("BLEU with bad weights", test_bleu(BAD_WEIGHTS))
    target = test_bleu(decoder.model.weights) - 1
    return report("BLEU after tuning from them", test_bleu(tuning.best_weights), at_least=round(target, 2))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="keep the model here")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    pairs, dev, test = (multi30k(part, tokenized=True) for part in ("train", "val", TEST_2016))
    data = TrainingData(pairs, dev, tokenized=True, seed=arguments.seed)
    with TemporaryDirectory() as cache:
        report("Compiling, CPU-seconds", in_new_process(TIMED_WARM_UP, NUMBA_CACHE_DIR=cache))
    warm_up()
    with TemporaryDirectory() as scratch:
        folder = arguments.model or Path(scratch)
        met = [measure_training(data, folder), measure_translation(folder, test)]
        met.append(measure_recovery(load(folder), data, test))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
