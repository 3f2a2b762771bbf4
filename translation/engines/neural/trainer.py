"""The training loop, with early stopping on dev BLEU and checkpoints."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from math import isfinite
from pathlib import Path
from random import Random

import numpy as np
import torch
from sacrebleu.metrics import BLEU

from core.errors import FinalRefusal
from translation.engines.base import Corpus, CurvePoint, Monitor, TrainingExample
from translation.engines.files import read_arrays, write_arrays
from translation.engines.neural.decoder import NeuralDecoder, make_sources, pad
from translation.engines.neural.network import Network
from translation.engines.neural.schedule import Schedule
from translation.engines.neural.subwords import PAD, START, Subwords

NO_PICTURE_RATE = 0.03  # so that a model whose training pairs all have pictures can do without one
# Most subwords are in few batches and must learn more from each, so embeddings get a higher learning rate.
EMBEDDING_BOOST, MOST_BOOSTED_RATE = 8, 0.016
WEIGHT_DECAY = 0.1
CHECKPOINT_SECONDS = 120
POINTS = 200  # on the loss curve
MAX_DEV = 2000


@dataclass
class TrainingState:
    step: int = 0  # those done
    best_bleu: float = -1.0
    checks_without_gain: int = 0


class Trainer:
    def __init__(
        self,
        network: Network,
        subwords: Subwords,
        corpus: Corpus,
        feature_files: Mapping[Path, Path],
        schedule: Schedule,
        precision: torch.dtype,
    ) -> None:
        self.network, self.subwords, self.corpus = network, subwords, corpus
        self.feature_files, self.schedule, self.precision = feature_files, schedule, precision
        self.device = network.output_bias.device
        groups = _weight_groups(network, schedule.peak_rate)
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=precision == torch.float16)
        self.subwords_per_batch = sum(target + 1 for _, target in schedule.lengths) / schedule.steps_per_epoch
        self.state = TrainingState()
        self.best = weights_of(network)

    def run(self, patience: int, checkpoint: Path, monitor: Monitor) -> None:
        """Train until the schedule ends or dev BLEU stops rising. `best` then has the best weights."""
        if checkpoint.exists():
            self._resume(checkpoint)
            monitor.resumed()
        state, steps = self.state, self.schedule.steps
        first, started, saved = state.step, time.monotonic(), time.monotonic()
        losses = []
        for batch in self.schedule.batches(first):
            if state.checks_without_gain >= patience:
                break
            monitor.progress(state.step, steps, self._message())
            losses.append(self.update([self.corpus.train[i] for i in batch]))
            due = state.step % self.schedule.check_every == 0 or state.step == steps
            bleu = self._check(monitor) if due else None
            if due or state.step % max(10, steps // POINTS) == 0:
                left = (time.monotonic() - started) / (state.step - first) * (steps - state.step)
                monitor.point(CurvePoint(state.step, _mean_loss(losses), bleu, left))
                losses.clear()
            if due or time.monotonic() - saved > CHECKPOINT_SECONDS:
                self._save(checkpoint)
                monitor.checkpoint()
                saved = time.monotonic()
        monitor.progress(steps, steps, self._message())

    def update(self, examples: Sequence[TrainingExample]) -> torch.Tensor:
        """One step on one batch. Returns its loss for each target subword."""
        # Seeding every step makes a resumed run repeat an unbroken one, with no generator state to save.
        chance = Random(f"{self.corpus.seed} {self.state.step}")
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
            group["lr"] = group["times"] * self.schedule.rate(self.state.step)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.state.step += 1
        return loss.detach()

    def _check(self, monitor: Monitor) -> float:
        dev = self.corpus.dev[:: -(-len(self.corpus.dev) // MAX_DEV)]
        decoder = NeuralDecoder(self.network, self.subwords, features=None, beam=1)
        outputs = []
        for start in range(0, len(dev), 256):
            monitor.progress(self.state.step, self.schedule.steps, self._message())
            sentences = [example.source for example in dev[start : start + 256]]
            outputs += [
                " ".join(found.tokens) for found in decoder.decode_cached(sentences, self.feature_files)
            ]
        # Without effective_order, titles of under four words would always score 0.
        metric = BLEU(tokenize="none", effective_order=True, force=True)
        bleu = metric.corpus_score(outputs, [[" ".join(example.target) for example in dev]]).score
        state = self.state
        state.checks_without_gain = 0 if bleu > state.best_bleu else state.checks_without_gain + 1
        if bleu >= state.best_bleu:
            state.best_bleu, self.best = bleu, weights_of(self.network)
        return bleu

    def _message(self) -> str:
        bleu = self.state.best_bleu
        return "Training" if bleu < 0 else f"Training, best dev BLEU {bleu:.1f}"

    def _save(self, path: Path) -> None:
        """Everything goes into one file, so that a kill cannot leave parts of two checkpoints."""
        # Stored checkpoints call the training state "standing".
        arrays = {f"standing/{name}": np.array(value) for name, value in vars(self.state).items()}
        arrays |= {f"best/{name}": array for name, array in self.best.items()}
        arrays |= {f"weights/{name}": array for name, array in weights_of(self.network).items()}
        for number, moments in self.optimizer.state_dict()["state"].items():
            arrays |= {f"adam/{number}/{name}": tensor.cpu().numpy() for name, tensor in moments.items()}
        write_arrays(path, arrays)

    def _resume(self, path: Path) -> None:
        arrays = read_arrays(path)

        def under(prefix: str) -> dict[str, np.ndarray]:
            return {
                name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)
            }

        self.state = TrainingState(
            *(arrays[f"standing/{field.name}"].item() for field in fields(TrainingState))
        )
        self.best = under("best/")
        self.network.load_state_dict(tensors_of(under("weights/")))
        adam = self.optimizer.state_dict()
        numbers = [number for group in adam["param_groups"] for number in group["params"]]
        moments = {number: tensors_of(under(f"adam/{number}/")) for number in numbers}
        self.optimizer.load_state_dict({**adam, "state": {n: found for n, found in moments.items() if found}})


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
