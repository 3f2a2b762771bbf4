"""A trained model and its files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np

from translation.engines.files import read_arrays, read_json, write_arrays, write_json
from translation.engines.pbsmt.features import FEATURES, LANGUAGE_MODEL, MAX_PHRASE
from translation.engines.pbsmt.fluency import Fluency
from translation.engines.pbsmt.language_model import LanguageModel
from translation.engines.pbsmt.phrases.phrase_table import NO_WORD, PhraseTable
from translation.engines.pbsmt.trie import Trie
from translation.engines.pbsmt.vocabulary import MARKERS, Vocabulary

T = TypeVar("T")

FORMAT = 1
DESCRIPTION = "pbsmt.json"
TABLE = "phrase_table.safetensors"
FLUENCY = "language_models.safetensors"


@dataclass(frozen=True)
class PhraseModel:
    source: Vocabulary
    target: Vocabulary
    table: PhraseTable
    fluency: Fluency
    weights: np.ndarray


def save_model(model: PhraseModel, folder: Path) -> None:
    write_tuple(folder / TABLE, model.table)
    write_tuple(folder / FLUENCY, model.fluency)
    description = {
        "format": FORMAT,
        "weights": dict(zip(FEATURES, model.weights.tolist(), strict=True)),
        "source_words": list(model.source.ids),
        "target_words": list(model.target.ids),
    }
    write_json(folder / DESCRIPTION, description)


def load_model(folder: Path) -> PhraseModel:
    """Compiled code checks no index, and a model may have been uploaded, so every index is checked here."""
    description = read_json(folder / DESCRIPTION)
    _require(description["format"] == FORMAT, f"{DESCRIPTION} is not in format {FORMAT}")
    model = PhraseModel(
        Vocabulary(description["source_words"]),
        Vocabulary(description["target_words"]),
        read_tuple(folder / TABLE, PhraseTable),
        read_tuple(folder / FLUENCY, Fluency),
        np.array([description["weights"][name] for name in FEATURES], np.float64),
    )
    _require(all(isinstance(word, str) and word for word in model.target.words), "a word is not text")
    _check_array("weights", model.weights, np.float64, (len(FEATURES),), -1e6, 1e6)
    _check_table(model.table, len(model.source), len(model.target))
    _check_language_model(model.fluency.words, len(model.target))
    classes = int(model.fluency.classes.trie.first_child[1]) - 1
    _check_language_model(model.fluency.classes, classes)
    _check_array("class_of", model.fluency.class_of, np.int32, (len(model.target),), 0, classes - 1)
    return model


def write_tuple(path: Path, value: Any) -> None:
    """Store a named tuple of arrays, or of further such tuples."""
    write_arrays(path, _flatten(value, ""))


def read_tuple(path: Path, kind: type[T]) -> T:
    return _unflatten(read_arrays(path), kind, "")


def _flatten(value: Any, name: str) -> dict[str, np.ndarray]:
    if isinstance(value, np.ndarray):
        return {name[1:]: value}
    parts = (_flatten(part, f"{name}.{field}") for field, part in value._asdict().items())
    return {key: array for part in parts for key, array in part.items()}


def _unflatten(arrays: Mapping[str, np.ndarray], kind: Any, name: str) -> Any:
    if kind is np.ndarray:
        return arrays[name[1:]]
    return kind(
        *(_unflatten(arrays, part, f"{name}.{field}") for field, part in get_type_hints(kind).items())
    )


def _check_table(table: PhraseTable, source_words: int, target_words: int) -> None:
    _check_trie(table.source, source_words)
    pairs = len(table.target)
    _check_array("first_pair", table.first_pair, np.int64, (len(table.source.word) + 1,), 0, pairs)
    _check_array("target", table.target, np.int32, (pairs, MAX_PHRASE), NO_WORD, target_words - 1)
    _require((table.target[:, 0] != NO_WORD).all(), "a target phrase is empty")
    _check_array("scores", table.scores, np.float32, (pairs, LANGUAGE_MODEL))
    _check_array("estimate", table.estimate, np.float32, (pairs, 2))


def _check_language_model(model: LanguageModel, words: int) -> None:
    _check_trie(model.trie, words)
    _require(words >= len(MARKERS), "a language model has no markers")
    nodes = len(model.trie.word)
    _check_array("log_probability", model.log_probability, np.float32, (nodes,))
    _check_array("backoff", model.backoff, np.float32, (nodes,))
    _check_array("suffix", model.suffix, np.int32, (nodes,), 0, nodes)
    _require((model.suffix[1:] < np.arange(1, nodes)).all(), "backing off would never end")


def _check_trie(trie: Trie, words: int) -> None:
    nodes = len(trie.word)
    _check_array("word", trie.word, np.int32, (nodes,), NO_WORD, words - 1)
    _check_array("first_child", trie.first_child, np.int32, (nodes + 1,), 1, nodes)
    _require(trie.first_child[:2].tolist() == [1, words + 1], "the vocabulary belongs to another model")
    in_order = (np.diff(trie.first_child) >= 0).all() and (trie.first_child[:-1] > np.arange(nodes)).all()
    _require(in_order, "first_child is out of order")


def _check_array(
    name: str, array: np.ndarray, dtype: type, shape: tuple[int, ...], low: float = -1e6, high: float = 1e6
) -> None:
    _require(array.dtype == dtype and array.shape == shape, f"{name} has the wrong type or shape")
    _require(not array.size or (low <= array.min() and array.max() <= high), f"{name} is out of range")


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)
