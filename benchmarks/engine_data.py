"""The public corpora that the engines' benchmarks read."""

import sys
from pathlib import Path

from benchmarks import DATA
from exchange.formats.lines import read_lines
from translation.engines.base import CurvePoint, Pair

TEST_2016 = "test_2016_flickr"


def multi30k(part: str, *, tokenized: bool, data: Path = DATA) -> list[Pair]:
    stem = f"tok/{part}.lc.norm.tok" if tokenized else f"raw/{part}"
    sources, targets = (read_lines(data / f"parallel/multi30k/{stem}.{side}.gz") for side in ("en", "de"))
    return [Pair(source, target) for source, target in zip(sources, targets, strict=True) if source]


def picture_probe(part: str, data: Path = DATA) -> list[Pair]:
    folder = data / "parallel/picture-probe"
    columns = (read_lines(folder / f"{part}.{kind}") for kind in ("en", "de", "images"))
    return [Pair(source, target, folder / name) for source, target, name in zip(*columns, strict=True)]


def print_check(point: CurvePoint) -> None:
    if point.dev_bleu is not None:
        print(f"step {point.step}: dev BLEU {point.dev_bleu:.2f}", file=sys.stderr, flush=True)
