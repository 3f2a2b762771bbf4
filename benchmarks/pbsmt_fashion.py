"""PBSMT on Fashion12K's raw clothing queries, with 1,000 random pairs each held out for dev and test.

It is then trained with a leak: the dev and test references as monolingual text.
"""

import gzip
import sys
import time
from dataclasses import replace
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
from translation.engines.overlap import lines_of_pairs
from translation.engines.training import train


def main() -> int:
    content = gzip.decompress((DATA / "parallel/fashion12k-en-de/queries_full_dataset.tsv.gz").read_bytes())
    pairs = [Pair(*line.decode(errors="replace").split("\t")[1:3]) for line in content.splitlines()[1:]]
    Random(1).shuffle(pairs)
    test = pairs[:1000]
    data = TrainingData(pairs[2000:], dev=pairs[1000:2000], test=lines_of_pairs(test))
    sources, references = [pair.source for pair in test], [[pair.target for pair in test]]

    def translated(data: TrainingData) -> list[str]:
        with TemporaryDirectory() as scratch:
            started = time.process_time()
            record = train("pbsmt", data, Path(scratch), monitor=Monitor(point=print_check))
            report("Training and tuning, CPU-seconds", time.process_time() - started)
            report("Pairs left out", record.left_out_pairs)
            report("Monolingual lines left out", record.left_out_monolingual_lines)
            return load(Path(scratch)).translate(sources)

    def bleu(outputs: list[str]) -> float:
        return corpus_bleu(outputs, references).score

    warm_up()
    outputs = translated(data)
    report("TER", corpus_ter(outputs, references).score)
    report("chrF3", corpus_chrf(outputs, references, beta=3).score)
    report("BLEU, lower-cased", corpus_bleu(outputs, references, lowercase=True).score)
    met = [report("BLEU, cased", bleu(outputs), at_least=35)]
    leaked = replace(data, monolingual=[pair.target for pair in pairs[:2000]])
    met.append(report("BLEU gained from the leak", bleu(translated(leaked)) - bleu(outputs), at_most=0))
    report("BLEU with the leak, if the test is not named", bleu(translated(replace(leaked, test=()))))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
