"""PBSMT at the size of the eBay study's corpus: five copies of Multi30k, each with its words renamed."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.engine_data import TEST_2016, multi30k, print_check
from benchmarks.pbsmt import bleu, loading_seconds, peak_megabytes, warm_up
from benchmarks.reporting import report
from translation.engines.base import Monitor, Pair, TrainingData
from translation.engines.models import load
from translation.engines.training import train

# Letters, since a word with a digit would be carried over as a model number.
MARKS = "αβγδε"


def renamed(pair: Pair, mark: str) -> Pair:
    source, target = (" ".join(word + mark for word in side.split()) for side in (pair.source, pair.target))
    return Pair(source, target)


def main() -> int:
    pairs = [renamed(pair, mark) for mark in MARKS for pair in multi30k("train", tokenized=True)]
    dev, test = (
        [renamed(pair, MARKS[line % len(MARKS)]) for line, pair in enumerate(multi30k(part, tokenized=True))]
        for part in ("val", TEST_2016)
    )
    warm_up()
    with TemporaryDirectory() as scratch:
        folder, started = Path(scratch), time.process_time()
        train("pbsmt", TrainingData(pairs, dev, tokenized=True), folder, monitor=Monitor(point=print_check))
        report(f"Training on {len(pairs)} pairs and tuning, CPU-seconds", time.process_time() - started)
        met = report("Peak memory, MB", peak_megabytes(), at_most=6000)
        report("Model, MB", sum(path.stat().st_size for path in folder.iterdir()) / 2**20)
        report("Importing, loading and a first sentence, CPU-seconds", loading_seconds(folder))
        outputs = load(folder).translate([pair.source for pair in test])
    return 0 if report("BLEU", bleu(outputs, test), at_least=34.7) and met else 1


if __name__ == "__main__":
    sys.exit(main())
