"""Learned metrics whose model runs on this machine. It comes from the Hub, or from a folder."""

import hashlib
import os
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from core.errors import Refusal
from core.progress import Progress
from translation.engines.neural.options import INSTALL_HINT
from translation.metrics.assessments import Assessment
from translation.metrics.base import Segment
from translation.metrics.learned import Keep, Learned

# Of the outputs that are assessed between two reports of progress.
BATCH_CHARACTERS, BATCH_LISTINGS = 4_000, 64
FOLDER_VARIABLES = {"similarity": "EVALSITE_SIMILARITY_MODEL", "comet": "EVALSITE_COMET_MODEL"}
SLICES, SLICE_BYTES = 64, 16_384

Scorer = Callable[[Sequence[Segment]], list[float]]


class LocalModel(Learned):
    requires = ("torch", "transformers")
    install_hint = INSTALL_HINT
    queue = "gpu"
    repository: ClassVar[str]
    revision: ClassVar[str]
    files: ClassVar[tuple[str, ...]]
    """Those of the repository that are needed, the weights last."""
    download_megabytes: ClassVar[int]
    _scorer: Scorer | None = None

    @abstractmethod
    def scorer(self, folder: Path, progress: Progress) -> Scorer:
        """Load the model whose `files` are in this folder."""

    @property
    def megabytes(self) -> int:
        return 0 if self.kind in self.settings.models else self.download_megabytes

    def parameters(self) -> Mapping[str, object]:
        return {"model": self._model_name}

    def assess(self, listings: Sequence[Segment], keep: Keep, progress: Progress) -> None:
        from translation.engines.neural.devices import explaining_memory

        with explaining_memory(f"Run {self.label} on a larger one."):
            self._scorer = self._scorer or self.scorer(self._folder(progress), progress)
            done = 0
            for batch in _batches(listings):
                progress(done, len(listings), self.label)
                scores = self._scorer([listings[index] for index in batch])
                keep(dict(zip(batch, map(Assessment, scores), strict=True)))
                done += len(batch)

    def _folder(self, progress: Progress) -> Path:
        from translation.engines.neural.downloads import download

        if self.kind in self.settings.models:
            return self.settings.models[self.kind]
        try:
            inner = download(f"{self.repository}@{self.revision}", self.files, progress)
        except Refusal as refusal:
            remedy = f"Put its files in a folder, and name that in {FOLDER_VARIABLES[self.kind]}."
            raise Refusal(f"{refusal} {remedy}") from None
        return inner.parent if "/" in self.files[-1] else inner

    @cached_property
    def _model_name(self) -> str:
        if (folder := self.settings.models.get(self.kind)) is None:
            return f"{self.repository}@{self.revision[:10]}"
        if lacking := [name for name in self.files if not (folder / name).is_file()]:
            raise Refusal(f"{folder} lacks {lacking[0]}. Name a folder like {self.repository} on the Hub.")
        # Only slices are hashed. The whole file would hold up a page, and other weights differ in any slice.
        weights, digest = folder / self.files[-1], hashlib.sha256()
        size = weights.stat().st_size
        with weights.open("rb") as stream:
            for number in range(SLICES):
                stream.seek(number * size // SLICES)
                digest.update(stream.read(SLICE_BYTES))
        return f"folder@{digest.hexdigest()[:10]}"


def model_folders() -> dict[str, Path]:
    """`Settings.models`, as the environment has them."""
    named = {kind: os.environ.get(variable, "").strip() for kind, variable in FOLDER_VARIABLES.items()}
    return {kind: Path(name).expanduser() for kind, name in named.items() if name}


def _batches(listings: Sequence[Segment]) -> Iterator[list[int]]:
    """Indices of listings of like length. Those with one source are neighbours, and share its embedding."""
    batch, characters = [], 0
    for index in sorted(range(len(listings)), key=lambda at: (len(listings[at].source), listings[at].source)):
        batch.append(index)
        characters += len(listings[index].output)
        if characters >= BATCH_CHARACTERS or len(batch) == BATCH_LISTINGS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
