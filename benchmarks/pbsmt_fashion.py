"""PBSMT on Fashion12K's raw clothing queries, with 1,000 random pairs each held out for dev and test."""

import gzip
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sacrebleu import corpus_bleu, corpus_chrf, corpus_ter

from benchmarks import DATA
from benchmarks.engine_data import print_check
from benchmarks.pbsmt import warm_up
from benchmarks.reporting import report
from translation.engines.base import Monitor, Pair, TrainingData
from translation.engines.models import load
from translation.engines.training import train


def main() -> int:
    content = gzip.decompress((DATA / "parallel/fashion12k-en-de/queries_full_dataset.tsv.gz").read_bytes())
    pairs = [Pair(*line.decode(errors="replace").split("\t")[1:3]) for line in content.splitlines()[1:]]
    Random(1).shuffle(pairs)
    test, data = pairs[:1000], TrainingData(pairs[2000:], dev=pairs[1000:2000])
    sources, references = [pair.source for pair in test], [[pair.target for pair in test]]
    warm_up()
    with TemporaryDirectory() as scratch:
        started = time.process_time()
        train("pbsmt", data, Path(scratch), monitor=Monitor(point=print_check))
        report("Training and tuning, CPU-seconds", time.process_time() - started)
        outputs = load(Path(scratch)).translate(sources)
    seen = {pair.source.lower() for pair in data.pairs}
    report(
        "Test sources that are also in training, %", 100 * sum(s.lower() in seen for s in sources) / len(test)
    )
    report("TER", corpus_ter(outputs, references).score)
    report("chrF3", corpus_chrf(outputs, references, beta=3).score)
    report("BLEU, lower-cased", corpus_bleu(outputs, references, lowercase=True).score)
    return 0 if report("BLEU, cased", corpus_bleu(outputs, references).score, at_least=35) else 1


if __name__ == "__main__":
    sys.exit(main())
