"""Training and loading NMT_t and NMT_m. They differ only in whether the network has a picture reader."""

from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

import torch

from translation.engines.base import Corpus, Monitor
from translation.engines.description import OptionValues
from translation.engines.files import read_arrays, read_json, write_arrays, write_json
from translation.engines.neural.decoder import NeuralDecoder
from translation.engines.neural.devices import choose_device, explaining_memory
from translation.engines.neural.features import Features
from translation.engines.neural.network import Network, Shape
from translation.engines.neural.options import recipe_of
from translation.engines.neural.subwords import Subwords
from translation.engines.neural.trainer import Trainer, tensors_of

NETWORK, WEIGHTS, SUBWORDS = "network.json", "weights.safetensors", "subwords.safetensors"


def train(corpus: Corpus, settings: OptionValues, folder: Path, work: Path, monitor: Monitor) -> float:
    recipe, device = recipe_of(settings), choose_device(settings)
    features = Features(settings, device) if "resnet" in settings else None
    remedy = "Lower the batch size (now {batch_size}) or the hidden size (now {hidden_size})."
    with explaining_memory(remedy.format_map(recipe)):
        trainer = Trainer(corpus, settings, device, features, monitor.progress)
        # A checkpoint is of no use with another ResNet, or once an upgrade has changed the preset.
        origin = sha256(repr((tuple(recipe.values()), features and features.fingerprint)).encode())
        trainer.run(recipe["patience"], work / f"state-{origin.hexdigest()[:16]}.safetensors", monitor)
    write_arrays(folder / WEIGHTS, trainer.best)
    write_arrays(folder / SUBWORDS, trainer.subwords.arrays)
    description = {
        "shape": asdict(trainer.network.shape),
        "resnet": features and {"name": Path(features.name).name, "fingerprint": features.fingerprint},
        "recipe": recipe,
        "steps": trainer.step,
        "device": device.type,
        "precision": str(trainer.precision).removeprefix("torch."),
        "torch": torch.__version__,
    }
    write_json(folder / NETWORK, description)
    return trainer.best_bleu


def load(folder: Path, settings: OptionValues) -> NeuralDecoder:
    device = choose_device(settings)
    description = read_json(folder / NETWORK)
    shape = Shape(**description["shape"])
    weights = tensors_of(read_arrays(folder / WEIGHTS))
    # Checked first, so that a small upload cannot ask for a huge network.
    if shape.least_weights > sum(tensor.numel() for tensor in weights.values()):
        raise ValueError("there are too few weights")
    try:
        with explaining_memory("Translate on a machine with more memory."):
            subwords = Subwords(**read_arrays(folder / SUBWORDS))
            network = Network(shape)
            network.load_state_dict(weights)
            network.to(device)
    except RuntimeError as error:
        raise ValueError("the weights or subwords cannot be read") from error
    if (subwords.source_size, subwords.target_size) != (shape.source_vocabulary, shape.target_vocabulary):
        raise ValueError("the subwords belong to other weights")
    features = None
    if "resnet" in settings:
        features = Features(settings, device, description["resnet"]["fingerprint"])
    return NeuralDecoder(network, subwords, features, settings["beam"])
