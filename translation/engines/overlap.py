"""When two lines are the same, and finding test listings in training data, where they flatter a system."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np

from translation.engines.base import Pair, TrainingData
from translation.engines.files import read_arrays, write_arrays
from translation.engines.folder import SEEN, damaged

# A source with this many different translations is a stock title. No listing has so many references.
STOCK_TRANSLATIONS = 10
# The scripts from Devanagari to Khmer write vowels and tones as marks, which `\w` does not take for letters.
_VOWEL_SIGNS = "".join(c for c in map(chr, range(0x900, 0x1800)) if unicodedata.category(c).startswith("M"))
_NOT_A_LETTER = re.compile(rf"[^\w{_VOWEL_SIGNS}]+")
_WITHOUT_SIGNS = str.maketrans("", "", _VOWEL_SIGNS)
# No key has a space. Digests that lack this one are those of release 1.0.0, whose keys have no such signs.
_KEEPS_SIGNS = "with vowel signs"


def line_key(text: str) -> str:
    """Two lines are the same if their keys are equal and not empty: case, spaces and punctuation aside.

    Stored models hold digests of these keys, so `among` must go on finding those of earlier releases.
    """
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def line_keys(texts: Iterable[str]) -> set[str]:
    return set(map(line_key, texts)) - {""}


def lines_of_pairs(pairs: Iterable[Pair]) -> list[str]:
    return [text for pair in pairs for text in (pair.source, pair.target)]


def stock_titles(pairs: Iterable[Pair]) -> set[str]:
    """The keys of sources such as "Item, as pictured", which many unrelated products share."""
    translations = defaultdict(set)
    for pair in pairs:
        translations[line_key(pair.source)].add(line_key(pair.target))
    return {key for key, found in translations.items() if len(found) >= STOCK_TRANSLATIONS}


def in_training_data(data: TrainingData, texts: Sequence[str]) -> list[int]:
    """The positions of the texts that either side of the data has, whatever their case and punctuation."""
    return among(digests_of([*lines_of_pairs(data.pairs), *data.monolingual]), texts)


def seen_by_model(folder: Path, texts: Sequence[str]) -> list[int]:
    """The same for a trained model, which keeps digests of its training and dev text. No engine is loaded."""
    return among(read_seen(folder), texts)


def read_seen(folder: Path) -> np.ndarray:
    arrays = read_arrays(folder / SEEN)
    if "digests" not in arrays:
        raise damaged(f"{SEEN} has no digests")
    return arrays["digests"]


def write_seen(folder: Path, data: TrainingData, stock: Collection[str] = ()) -> None:
    """A model is tuned on its dev pairs, so they count too. Sources with a key in `stock` do not."""
    pairs = [*data.pairs, *data.dev]
    sources = [pair.source for pair in pairs if line_key(pair.source) not in stock]
    texts = [*sources, *(pair.target for pair in pairs), *data.monolingual]
    write_arrays(folder / SEEN, {"digests": digests_of(texts)})


def digests_of(texts: Iterable[str]) -> np.ndarray:
    return np.unique(_digests(line_keys(texts) | {_KEEPS_SIGNS}))


def among(digests: np.ndarray, texts: Iterable[str]) -> list[int]:
    """The positions of the texts that have one of these digests."""
    dropped = {} if _digests([_KEEPS_SIGNS])[0] in digests else _WITHOUT_SIGNS
    keys = (line_key(text).translate(dropped) for text in texts)
    return np.flatnonzero(np.isin(_digests(keys), digests)).tolist()


def _digests(keys: Iterable[str]) -> np.ndarray:
    digests = b"".join(hashlib.blake2b(key.encode(), digest_size=8).digest() for key in keys)
    return np.frombuffer(digests, dtype="<i8")
