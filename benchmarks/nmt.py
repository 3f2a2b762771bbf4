"""NMT_t with the CPU preset on Multi30k (tokenised, lower-case): quality, training time and speed."""

import argparse
import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sacrebleu import corpus_bleu, corpus_chrf, corpus_ter

from benchmarks.engine_data import TEST_2016, multi30k, print_check
from benchmarks.reporting import report
from translation.engines.base import Monitor, TrainingData
from translation.engines.models import load
from translation.engines.training import train


def measure_training(folder: Path, precision: str) -> bool:
    data = TrainingData(multi30k("train", tokenized=True), multi30k("val", tokenized=True), tokenized=True)
    started = time.process_time()
    train("nmt_t", data, folder, {"threads": 1, "precision": precision}, monitor=Monitor(point=print_check))
    report("Peak memory, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    return report("Training, CPU-minutes on one thread", (time.process_time() - started) / 60, at_most=30)


def measure_translation(folder: Path) -> bool:
    test = multi30k(TEST_2016, tokenized=True)
    sources, references = [pair.source for pair in test], [[pair.target for pair in test]]
    model = load(folder, {"threads": 1, "beam": 5, "device": "cpu"})
    started = time.process_time()
    outputs = model.translate(sources)
    speed = len(sources) / (time.process_time() - started)
    differing = sum(
        model.translate([source]) != [output] for source, output in zip(sources, outputs, strict=True)
    )
    bleu = corpus_bleu(outputs, references, tokenize="none", force=True)
    report("Length, as a share of the references'", bleu.ratio)
    report("TER", corpus_ter(outputs, references).score)
    report("chrF3", corpus_chrf(outputs, references, beta=3).score)
    return all(
        [
            report("BLEU", bleu.score, at_least=38.5),
            report("Sentences a CPU-second, beam 5", speed, at_least=65),
            report("Sentences that translate otherwise alone", differing, at_most=0),
        ]
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", type=Path, help="keep the model here; if it is there already, do not train"
    )
    parser.add_argument("--precision", default="auto", choices=["auto", "mixed", "full"])
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = arguments.model or Path(scratch)
        trained = (folder / "model.json").exists() or measure_training(folder, arguments.precision)
        return 0 if measure_translation(folder) and trained else 1


if __name__ == "__main__":
    sys.exit(main())
