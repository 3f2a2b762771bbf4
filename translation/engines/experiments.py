"""Data for back-translation, and for asking whether a model uses its pictures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from core.errors import FinalRefusal
from translation.engines.base import Pair, TrainingData


def reverse(data: TrainingData) -> TrainingData:
    """The data for a model that translates back: real pairs only, turned round and without pictures."""
    pairs, dev = (
        [Pair(pair.target, pair.source) for pair in part if not pair.synthetic]
        for part in (data.pairs, data.dev)
    )
    return replace(
        data,
        pairs=pairs,
        dev=dev,
        monolingual=(),
        source_language=data.target_language,
        target_language=data.source_language,
    )


def shuffle_pictures(pictures: Sequence[Path | None], seed: int = 1) -> list[Path | None]:
    """Give every listing that has a picture a different one (Elliott 2018). The others stay without."""
    distinct = list(dict.fromkeys(picture for picture in pictures if picture))
    if len(distinct) < 2:
        raise FinalRefusal("Pictures cannot be shuffled: the listings have fewer than two different ones.")
    Random(seed).shuffle(distinct)
    following = dict(zip(distinct, [*distinct[1:], distinct[0]], strict=True))
    return [picture and following[picture] for picture in pictures]
