"""Any engine, trained on Multi30k's raw captions: are outputs cased and detokenised, and are codes kept?"""

import argparse
import csv
import re
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sacrebleu import corpus_bleu

from benchmarks import DATA
from benchmarks.engine_data import TEST_2016, multi30k, print_check
from benchmarks.reporting import report
from evalsite.commands._engines import add_engine_options, chosen_options
from translation.engines import ENGINES
from translation.engines.base import Monitor, TrainingData
from translation.engines.models import Model, load
from translation.engines.training import train

# Written apart from the pipeline's own rule: anything with a digit between spaces, commas or brackets,
# and a unit symbol that follows it.
CODE = re.compile(r"[^\s,;()\[\]]*\d[^\s,;()\[\]]*(?: (?:mm|cm|m|ml|l|g|kg|oz|lbs?|ft|w|v|gb|mah)\b)?")
TOKENISED = re.compile(r" [.,!?:;)]|\( |&\w+;|▁")


def measure_case(model: Model) -> bool:
    test = multi30k(TEST_2016, tokenized=False)
    outputs, references = model.translate([pair.source for pair in test]), [[pair.target for pair in test]]
    cased = corpus_bleu(outputs, references).score
    lower_cased = corpus_bleu(outputs, references, lowercase=True).score
    report("BLEU, cased", cased)
    report("BLEU, lower-cased", lower_cased)
    return all(
        [
            report("Difference", lower_cased - cased, at_most=2),
            report("Outputs that look tokenised", sum(bool(TOKENISED.search(o)) for o in outputs), at_most=0),
            report("Outputs that start in lower case", sum(o[:1].islower() for o in outputs), at_most=10),
        ]
    )


def measure_codes(model: Model) -> bool:
    with (DATA / "listings/abo-en/sample.csv").open(encoding="utf-8", newline="") as file:
        titles = Random(1).sample(
            [row["name"] for row in csv.DictReader(file) if CODE.search(row["name"])], 300
        )
    kept = [
        bool(re.search(rf"(?<!\w){re.escape(code.strip('.:-'))}(?!\w)", output))
        for title, output in zip(titles, model.translate(titles), strict=True)
        for code in CODE.findall(title)
    ]
    name = f"Of {len(kept)} model numbers and measures in 300 titles, % carried over"
    return report(name, 100 * sum(kept) / len(kept), at_least=95)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument(
        "--model", type=Path, help="keep the model here; if it is there already, do not train"
    )
    add_engine_options(parser, translating=False)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = arguments.model or Path(scratch)
        if not (folder / "model.json").exists():
            data = TrainingData(multi30k("train", tokenized=False), multi30k("val", tokenized=False))
            train(
                arguments.engine, data, folder, chosen_options(arguments), monitor=Monitor(point=print_check)
            )
        model = load(folder)
    return 0 if all([measure_case(model), measure_codes(model)]) else 1


if __name__ == "__main__":
    sys.exit(main())
