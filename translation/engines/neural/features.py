"""ResNet-50's res4f features: computed once for a picture's content, kept on disk and memory-mapped."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path
from safetensors import SafetensorError, safe_open

from core.errors import Refusal
from core.progress import Progress, silent
from translation.engines.description import OptionValues
from translation.engines.files import replacing
from translation.engines.folder import checksum
from translation.engines.neural.downloads import download
from translation.engines.neural.options import RESNET
from translation.engines.neural.pictures import CHANNELS, REGIONS, pixels

CACHE_FORMAT = 1
MOST_SAMPLED = 1000
RESNET_FILES = ("config.json", "model.safetensors")
NAME_A_FOLDER = (
    f"Name a folder with {RESNET}'s {' and '.join(RESNET_FILES)} in EVALSITE_RESNET or with --resnet."
)


class Features:
    """The ResNet is found when the first picture needs it, and loaded only if one is not in the cache."""

    def __init__(self, settings: OptionValues, device: torch.device, expected: str = "") -> None:
        self.name = settings.get("resnet") or os.environ.get("EVALSITE_RESNET") or RESNET
        default_cache = os.environ.get("EVALSITE_FEATURE_CACHE") or user_cache_path("evalsite") / "features"
        self._cache = Path(settings.get("feature_cache") or default_cache)
        self._device = device
        self._expected = expected
        self._folder: Path | None = None

    def fetch(self, progress: Progress = silent) -> Path:
        """The ResNet's folder. The first call on a machine downloads it."""
        self._folder = self._folder or self._find(progress)
        return self._folder

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the weights' values, so that the features of different ResNets are never mixed."""
        try:
            with safe_open(self.fetch() / "model.safetensors", framework="pt") as weights:
                tensors = [weights.get_tensor(name) for name in weights.keys() if "classifier" not in name]  # noqa: SIM118
        except SafetensorError as error:
            raise Refusal(f"The weights in {self.fetch()} cannot be read. {NAME_A_FOLDER}") from error
        digests = sorted(
            hashlib.sha256(tensor.float().numpy()).digest() for tensor in tensors if tensor.dim()
        )
        fingerprint = hashlib.sha256(b"".join(digests)).hexdigest()[:16]
        if self._expected and fingerprint != self._expected:
            raise Refusal(
                f"The model was trained with another ResNet than {self.name}. "
                "Name that ResNet's folder in EVALSITE_RESNET or with --resnet."
            )
        return fingerprint

    def files(self, pictures: Iterable[Path | None], progress: Progress = silent) -> dict[Path, Path]:
        """The cache file of each picture, computing those that are missing."""
        distinct = list(dict.fromkeys(picture for picture in pictures if picture))
        if distinct:
            self.fetch(progress)
        files = {}
        batch = 32 if self._device.type == "cuda" else 1  # batches gain nothing on a CPU
        for start in range(0, len(distinct), batch):
            progress(start, len(distinct), f"Reading pictures: {start:,} of {len(distinct):,}")
            found = {picture: self._file(picture) for picture in distinct[start : start + batch]}
            if missing := {file: picture for picture, file in found.items() if not file.exists()}:
                self._compute(missing)
            files.update(found)
        return files

    def _file(self, picture: Path) -> Path:
        digest = checksum(picture)
        return self._cache / f"v{CACHE_FORMAT}-{self.fingerprint}" / digest[:2] / f"{digest}.npy"

    @torch.inference_mode()
    def _compute(self, pictures: dict[Path, Path]) -> None:
        batch = torch.from_numpy(np.stack([pixels(picture) for picture in pictures.values()]))
        maps = self._resnet(batch.to(self._device, memory_format=torch.channels_last))
        if maps.shape[1] != CHANNELS or maps[0, 0].numel() != REGIONS:
            raise Refusal(f"{self.name} does not have ResNet-50's shape. {NAME_A_FOLDER}")
        regions = torch.nn.functional.normalize(maps.flatten(2).transpose(1, 2), dim=-1)
        for file, rows in zip(pictures, regions.half().contiguous().cpu().numpy(), strict=True):
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file, shared=True) as partial, partial.open("wb") as stream:
                np.save(stream, rows)

    def _find(self, progress: Progress) -> Path:
        if self.name == RESNET:
            try:
                return download(RESNET, RESNET_FILES, progress)
            except Refusal as refusal:
                raise Refusal(f"{refusal} {NAME_A_FOLDER}") from refusal
        if not all((Path(self.name) / name).is_file() for name in RESNET_FILES):
            raise Refusal(f"There is no ResNet in {self.name}. {NAME_A_FOLDER}")
        return Path(self.name)

    @cached_property
    def _resnet(self) -> torch.nn.Module:
        from transformers import ResNetModel
        from transformers.utils import logging

        # It would report the classifier, which is not needed here, as unexpected.
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        model, report = ResNetModel.from_pretrained(
            self.fetch(), use_safetensors=True, output_loading_info=True
        )
        if report["missing_keys"]:
            raise Refusal(f"{self.name} is not a whole ResNet. {NAME_A_FOLDER}")
        layers = torch.nn.Sequential(model.embedder, *model.encoder.stages[:3])
        return layers.eval().to(self._device, memory_format=torch.channels_last)


def read_features(files: Sequence[Path | None]) -> torch.Tensor:
    """B × REGIONS × CHANNELS, with zeros for a missing picture. Only this batch is ever in memory."""
    batch = np.empty((len(files), REGIONS, CHANNELS), np.float16)
    for row, file in zip(batch, files, strict=True):
        row[:] = np.load(file, mmap_mode="r") if file else 0
    return torch.from_numpy(batch)


def channel_statistics(files: Sequence[Path]) -> tuple[torch.Tensor, torch.Tensor]:
    """Each channel's mean and deviation, over a sample of the pictures."""
    sample = files[:: -(-len(files) // MOST_SAMPLED)]
    mean, square = torch.zeros(CHANNELS), torch.zeros(CHANNELS)
    for file in sample:
        rows = read_features([file])[0].float()
        mean += rows.mean(0) / len(sample)
        square += rows.square().mean(0) / len(sample)
    # Without the floor, dividing by the deviation of a channel that never varied would give huge values.
    return mean, (square - mean.square()).clamp_min(1e-5).sqrt()
