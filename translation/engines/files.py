"""The two kinds of file in models and checkpoints: JSON and safetensors. Neither can carry code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import fsync
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from safetensors.numpy import load_file, save_file


@contextmanager
def replacing(path: Path, *, shared: bool = False) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` at the end. If `shared`, several may write at once."""
    partial = path.with_name(f"{path.name}.{uuid4().hex}.partial" if shared else f"{path.name}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: object, *, indent: int | None = None) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(value, ensure_ascii=False, indent=indent), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as partial:
        partial.touch()
        usual = partial.stat().st_mode
        save_file({name: np.asarray(array, order="C") for name, array in arrays.items()}, partial)
        partial.chmod(usual)  # safetensors makes a file that only its owner can read


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    return load_file(path)
