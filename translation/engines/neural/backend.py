"""Training and loading NMT_t and NMT_m. They differ only in whether the network has a picture reader."""

from dataclasses import asdict, astuple
from hashlib import sha256
from pathlib import Path

import torch

from core.errors import FinalRefusal
from core.progress import Progress
from translation.engines.base import Corpus, Monitor
from translation.engines.description import Settings
from translation.engines.files import read_arrays, read_json, write_arrays, write_json
from translation.engines.neural.decoder import NeuralDecoder
from translation.engines.neural.devices import choose_device, explaining_memory, training_precision
from translation.engines.neural.features import Features, channel_statistics
from translation.engines.neural.network import Network, Shape
from translation.engines.neural.options import recipe_of
from translation.engines.neural.schedule import Schedule
from translation.engines.neural.subwords import Subwords
from translation.engines.neural.trainer import Trainer, tensors_of

NETWORK, WEIGHTS, SUBWORDS = "network.json", "weights.safetensors", "subwords.safetensors"


def train(corpus: Corpus, settings: Settings, folder: Path, work: Path, monitor: Monitor) -> float:
    recipe, device = recipe_of(settings), choose_device(settings)
    features = (
        Features(settings["resnet"], settings["feature_cache"], device) if "resnet" in settings else None
    )
    remedy = f"Lower the batch size (now {recipe.batch_size}) or the hidden size (now {recipe.hidden_size})."
    with explaining_memory(remedy):
        trainer = make_trainer(corpus, settings, device, features, monitor.progress)
        # A checkpoint is of no use with another ResNet, or once an upgrade has changed the preset.
        origin = sha256(repr((astuple(recipe), features and features.fingerprint)).encode()).hexdigest()
        trainer.run(recipe.patience, work / f"state-{origin[:16]}.safetensors", monitor)
    write_arrays(folder / WEIGHTS, trainer.best)
    write_arrays(folder / SUBWORDS, trainer.subwords.arrays)
    description = {
        "shape": asdict(trainer.network.shape),
        "resnet": features and {"name": Path(features.name).name, "fingerprint": features.fingerprint},
        "recipe": asdict(recipe),
        "steps": trainer.state.step,
        "device": device.type,
        "precision": str(trainer.precision).removeprefix("torch."),
        "torch": torch.__version__,
    }
    write_json(folder / NETWORK, description)
    return trainer.state.best_bleu


def make_trainer(
    corpus: Corpus, settings: Settings, device: torch.device, features: Features | None, progress: Progress
) -> Trainer:
    recipe = recipe_of(settings)
    pictures = [example.source.picture for example in [*corpus.train, *corpus.dev]]
    files = features.files(pictures, progress) if features else {}
    progress(0, 1, "Learning subwords")
    subwords = Subwords.learn(corpus.train, recipe.subwords)

    torch.manual_seed(corpus.seed)
    picture_size = recipe.picture_size if features else 0
    shape = Shape(
        subwords.source_size, subwords.target_size, recipe.embedding_size, recipe.hidden_size, picture_size
    )
    network = Network(shape, recipe.dropout)
    with torch.no_grad():
        network.output_bias.copy_(torch.tensor(subwords.log_frequencies(corpus.train)))
    if network.picture:
        in_training = dict.fromkeys(files[picture] for picture in pictures[: len(corpus.train)] if picture)
        if not in_training:
            raise FinalRefusal("No usable training pair has a picture. Add pictures, or use NMT_t.")
        network.picture.mean, network.picture.deviation = channel_statistics(list(in_training))

    lengths = [(subwords.length(e.source.tokens), subwords.length(e.target)) for e in corpus.train]
    schedule = Schedule(lengths, recipe, corpus.seed, exact_epochs=settings["epochs"] is not None)
    precision = training_precision(device, settings["precision"])
    return Trainer(network.to(device), subwords, corpus, files, schedule, precision)


def load(folder: Path, settings: Settings) -> NeuralDecoder:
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
        features = Features(
            settings["resnet"], settings["feature_cache"], device, description["resnet"]["fingerprint"]
        )
    return NeuralDecoder(network, subwords, features, settings["beam"])
