"""Finding test listings in training data, where they would flatter a system."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from translation.engines.base import TrainingData
from translation.engines.files import read_arrays, write_arrays
from translation.engines.folder import SEEN, damaged


def in_training_data(data: TrainingData, texts: Sequence[str]) -> list[int]:
    """The positions of the texts that either side of the data has, whatever their case and punctuation."""
    return _positions(texts, _training_digests(data))


def seen_by_model(folder: Path, texts: Sequence[str]) -> list[int]:
    """The same for a trained model, which keeps digests of its training texts. No engine is loaded."""
    arrays = read_arrays(folder / SEEN)
    if "digests" not in arrays:
        raise damaged(f"{SEEN} has no digests")
    return _positions(texts, arrays["digests"])


def write_seen(folder: Path, data: TrainingData) -> None:
    write_arrays(folder / SEEN, {"digests": _training_digests(data)})


def _training_digests(data: TrainingData) -> np.ndarray:
    texts = [text for pair in data.pairs for text in (pair.source, pair.target)]
    return np.setdiff1d(_digests([*texts, *data.monolingual]), _digests([""]))


def _positions(texts: Sequence[str], digests: np.ndarray) -> list[int]:
    return np.flatnonzero(np.isin(_digests(texts), digests)).tolist()


def _digests(texts: Iterable[str]) -> np.ndarray:
    letters = (re.sub(r"\W", "", unicodedata.normalize("NFKC", text).casefold()) for text in texts)
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in letters)
    return np.frombuffer(digests, dtype="<i8")
