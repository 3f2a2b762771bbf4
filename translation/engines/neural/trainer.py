"""The training loop, with early stopping on dev BLEU and checkpoints."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isfinite
from pathlib import Path
from random import Random

import numpy as np
import torch
from sacrebleu.metrics import BLEU

from core.batches import batched
from core.errors import FinalRefusal
from core.progress import Progress
from translation.engines.base import Corpus, CurvePoint, Monitor, TrainingExample
from translation.engines.description import OptionValues
from translation.engines.files import read_arrays, write_arrays
from translation.engines.neural.decoder import NeuralDecoder, make_sources, pad
from translation.engines.neural.devices import training_precision
from translation.engines.neural.features import Features, channel_statistics
from translation.engines.neural.network import Network, Shape
from translation.engines.neural.options import recipe_of
from translation.engines.neural.schedule import Schedule
from translation.engines.neural.subwords import PAD, START, Subwords

NO_PICTURE_RATE = 0.03  # so that a model whose training pairs all have pictures can do without one
# Most subwords are in few batches and must learn more from each, so embeddings get a higher learning rate.
EMBEDDING_BOOST, MOST_BOOSTED_RATE = 8, 0.016
WEIGHT_DECAY = 0.1
CHECKPOINT_SECONDS = 120
POINTS = 200  # on the loss curve
MAX_DEV = 2000
# A checkpoint holds these attributes of the trainer, under "standing/".
STATE = ("step", "best_bleu", "checks_without_gain")


class Trainer:
    def __init__(
        self,
        corpus: Corpus,
        settings: OptionValues,
        device: torch.device,
        features: Features | None,
        progress: Progress,
    ) -> None:
        self.corpus, self.device = corpus, device
        recipe = recipe_of(settings)
        pictures = [example.source.picture for example in [*corpus.train, *corpus.dev]]
        self.feature_files = features.files(pictures, progress) if features else {}
        progress(0, 1, "Learning subwords")
        self.subwords = subwords = Subwords.learn(corpus.train, recipe["subwords"])

        torch.manual_seed(corpus.seed)
        sizes = recipe["embedding_size"], recipe["hidden_size"], recipe["picture_size"] if features else 0
        network = Network(Shape(subwords.source_size, subwords.target_size, *sizes), recipe["dropout"])
        with torch.no_grad():
            network.output_bias.copy_(torch.tensor(subwords.log_frequencies(corpus.train)))
        if network.picture:
            files = [self.feature_files[picture] for picture in pictures[: len(corpus.train)] if picture]
            if not files:
                raise FinalRefusal("No usable training pair has a picture. Add pictures, or use NMT_t.")
            network.picture.mean, network.picture.deviation = channel_statistics(list(dict.fromkeys(files)))
        self.network = network.to(device)

        lengths = [(subwords.length(e.source.tokens), subwords.length(e.target)) for e in corpus.train]
        self.schedule = schedule = Schedule(lengths, settings, corpus.seed)
        self.precision = training_precision(device, settings["precision"])
        groups = _weight_groups(network, schedule.peak_rate)
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self.scaler = torch.amp.GradScaler(device.type, enabled=self.precision == torch.float16)
        self.subwords_per_batch = sum(target + 1 for _, target in lengths) / schedule.steps_per_epoch
        self.step = self.checks_without_gain = 0
        self.best_bleu = -1.0
        self.best = weights_of(network)

    def run(self, patience: int, checkpoint: Path, monitor: Monitor) -> None:
        """Train until the schedule ends or dev BLEU stops rising. `best` then has the best weights."""
        if checkpoint.exists():
            self._resume(checkpoint)
            monitor.resumed()
        steps = self.schedule.steps
        first, started, saved = self.step, time.monotonic(), time.monotonic()
        losses = []
        for batch in self.schedule.batches(first):
            if self.checks_without_gain >= patience:
                break
            monitor.progress(self.step, steps, self._message())
            losses.append(self.update([self.corpus.train[i] for i in batch]))
            due = self.step % self.schedule.check_every == 0 or self.step == steps
            bleu = self._check(monitor) if due else None
            if due or self.step % max(10, steps // POINTS) == 0:
                left = (time.monotonic() - started) / (self.step - first) * (steps - self.step)
                monitor.point(CurvePoint(self.step, _mean_loss(losses), bleu, left))
                losses.clear()
            if due or time.monotonic() - saved > CHECKPOINT_SECONDS:
                self._save(checkpoint)
                monitor.checkpoint()
                saved = time.monotonic()
        monitor.progress(steps, steps, self._message())

    def update(self, examples: Sequence[TrainingExample]) -> torch.Tensor:
        """One step on one batch. Returns its loss for each target subword."""
        # Seeding every step makes a resumed run repeat an unbroken one, with no generator state to save.
        chance = Random(f"{self.corpus.seed} {self.step}")
        torch.manual_seed(chance.getrandbits(63))
        source_ids, target_ids = zip(*(self.subwords.training_pair(e, chance) for e in examples), strict=True)
        pictures = [e.source.picture if chance.random() >= NO_PICTURE_RATE else None for e in examples]
        sources = make_sources(self.network, source_ids, pictures, self.feature_files)
        targets = pad([[START, *ids] for ids in target_ids], self.device)
        previous, expected = targets[:, :-1], targets[:, 1:]
        real = expected != PAD

        self.network.train()
        with torch.autocast(self.device.type, self.precision, enabled=self.precision != torch.float32):
            read_out = self.network(sources, previous, real)
        loss = self.network.loss(read_out, expected[real])
        self.optimizer.zero_grad()
        # Batches are sorted by length. Weighed alike, they would favour the subwords of short translations.
        self.scaler.scale(loss * real.sum() / self.subwords_per_batch).backward()
        self.scaler.unscale_(self.optimizer)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for group in self.optimizer.param_groups:
            group["lr"] = group["times"] * self.schedule.rate(self.step)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.step += 1
        return loss.detach()

    def _check(self, monitor: Monitor) -> float:
        dev = self.corpus.dev[:: -(-len(self.corpus.dev) // MAX_DEV)]
        decoder = NeuralDecoder(self.network, self.subwords, features=None, beam=1)
        outputs: list[str] = []
        for sentences in batched((example.source for example in dev), 256):
            monitor.progress(self.step, self.schedule.steps, self._message())
            hypotheses = decoder.decode_cached(sentences, self.feature_files)
            outputs += [" ".join(found.tokens) for found in hypotheses]
        # Without effective_order, titles of under four words would always score 0.
        metric = BLEU(tokenize="none", effective_order=True, force=True)
        bleu = metric.corpus_score(outputs, [[" ".join(example.target) for example in dev]]).score
        self.checks_without_gain = 0 if bleu > self.best_bleu else self.checks_without_gain + 1
        if bleu >= self.best_bleu:
            self.best_bleu, self.best = bleu, weights_of(self.network)
        return bleu

    def _message(self) -> str:
        bleu = self.best_bleu
        return "Training" if bleu < 0 else f"Training, best dev BLEU {bleu:.1f}"

    def _save(self, path: Path) -> None:
        """Everything goes into one file, so that a kill cannot leave parts of two checkpoints."""
        arrays = {f"standing/{name}": np.array(getattr(self, name)) for name in STATE}
        arrays |= {f"best/{name}": array for name, array in self.best.items()}
        arrays |= {f"weights/{name}": array for name, array in weights_of(self.network).items()}
        for number, moments in self.optimizer.state_dict()["state"].items():
            arrays |= {f"adam/{number}/{name}": tensor.cpu().numpy() for name, tensor in moments.items()}
        write_arrays(path, arrays)

    def _resume(self, path: Path) -> None:
        parts: defaultdict[str, dict[str, np.ndarray]] = defaultdict(dict)
        for key, array in read_arrays(path).items():
            part, _, name = key.rpartition("/")
            parts[part][name] = array
        state = parts.pop("standing")
        for name in STATE:
            setattr(self, name, state[name].item())
        self.best = parts.pop("best")
        self.network.load_state_dict(tensors_of(parts.pop("weights")))
        moments = {int(part.removeprefix("adam/")): tensors_of(arrays) for part, arrays in parts.items()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})


def _weight_groups(network: Network, rate: float) -> list[dict[str, object]]:
    """Embeddings, other matrices and biases, each with its multiple of the learning rate and its decay."""
    boost = min(EMBEDDING_BOOST, max(1, MOST_BOOSTED_RATE / rate))
    embeddings = [network.source_embedding.weight, network.target_embedding.weight]
    others = [weight for weight in network.parameters() if all(weight is not table for table in embeddings)]
    matrices = [weight for weight in others if weight.dim() > 1]
    biases = [weight for weight in others if weight.dim() == 1]
    return [
        {"params": embeddings, "times": boost, "weight_decay": WEIGHT_DECAY / boost},
        {"params": matrices, "times": 1, "weight_decay": WEIGHT_DECAY},
        {"params": biases, "times": 1, "weight_decay": 0},
    ]


def weights_of(network: Network) -> dict[str, np.ndarray]:
    return {name: tensor.to("cpu", copy=True).numpy() for name, tensor in network.state_dict().items()}


def tensors_of(arrays: Mapping[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}


def _mean_loss(losses: Sequence[torch.Tensor]) -> float:
    loss = torch.stack(list(losses)).mean().item()
    if not isfinite(loss):
        raise FinalRefusal("Training diverged: the loss is no longer a number. Lower the learning rate.")
    return loss
