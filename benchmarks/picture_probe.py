"""Does NMT_m use the picture? In this corpus only the photograph says which product a title means."""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.engine_data import picture_probe, print_check
from benchmarks.reporting import report
from translation.engines.base import Monitor, Pair, TrainingData
from translation.engines.experiments import shuffle_pictures
from translation.engines.models import Model, load
from translation.engines.training import train

# Chance is 1 in 14, or 7%. On 112 lines, guessing passes this bound in under 1% of runs.
NEAR_CHANCE = 14


def share_right(outputs: Sequence[str], pairs: Sequence[Pair]) -> float:
    """The percentage of outputs that name the right product. Titles read "state - product - shipping"."""
    products = {pair.target.split(" - ")[1] for pair in pairs}
    named = [products.intersection(output.lower().split()) for output in outputs]
    right = [found == {pair.target.split(" - ")[1]} for found, pair in zip(named, pairs, strict=True)]
    return 100 * sum(right) / len(pairs)


def trained(engine: str, folder: Path) -> Model:
    if not (folder / "model.json").exists():
        started = time.process_time()
        data = TrainingData(picture_probe("train"), picture_probe("dev"))
        train(engine, data, folder, {"threads": 1}, monitor=Monitor(point=print_check))
        report(f"{engine}: training, CPU-minutes", (time.process_time() - started) / 60)
    return load(folder, {"threads": 1})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--models", type=Path, help="keep the models here; those already there are not trained"
    )
    arguments = parser.parse_args()
    test = picture_probe("test")
    sources, pictures = [pair.source for pair in test], [pair.picture for pair in test]
    with TemporaryDirectory() as scratch:
        folder = arguments.models or Path(scratch)
        model = trained("nmt_m", folder / "nmt_m")
        own = share_right(model.translate(sources, pictures), test)
        shuffled = share_right(model.translate(sources, shuffle_pictures(pictures)), test)
        met = [
            report("NMT_m, % right", own, at_least=80),
            report("NMT_m with shuffled pictures, % right", shuffled, at_most=NEAR_CHANCE),
            report("NMT_m without pictures, % right", share_right(model.translate(sources), test)),
        ]
        text_only = share_right(trained("nmt_t", folder / "nmt_t").translate(sources), test)
        met.append(report("NMT_t, % right", text_only, at_most=NEAR_CHANCE))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
