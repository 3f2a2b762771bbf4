"""From sentences to hypotheses: batching, search, and what the attention tells of each word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from core.progress import Progress
from translation.engines.base import Attention, Hypothesis, Link, Sentence
from translation.engines.neural.devices import explaining_memory
from translation.engines.neural.features import Features, read_features
from translation.engines.neural.network import Network, Sources
from translation.engines.neural.pictures import GRID
from translation.engines.neural.search import beam_search
from translation.engines.neural.subwords import KEEP, PAD, START, SourcePieces, Subwords

BATCH_ROWS = 320  # hypotheses searched at once
BATCH_PIECES = 12_000  # source subwords times the beam


@dataclass(frozen=True)
class Attended:
    """One sentence's attention for each of its T target subwords."""

    text: np.ndarray  # T × S
    picture: np.ndarray | None  # T × R
    gate: np.ndarray | None  # T


@dataclass(frozen=True)
class NeuralDecoder:
    network: Network
    subwords: Subwords
    features: Features | None
    beam: int

    def fetch(self, progress: Progress) -> None:
        if self.features:
            self.features.fetch(progress)

    def decode(self, sentences: Sequence[Sentence], *, explain: bool = False) -> list[Hypothesis]:
        with explaining_memory("Lower the beam, or translate on a machine with more memory."):
            files = self.features.files(sentence.picture for sentence in sentences) if self.features else {}
            return self.decode_cached(sentences, files, explain=explain)

    def decode_cached(
        self, sentences: Sequence[Sentence], files: Mapping[Path, Path], *, explain: bool = False
    ) -> list[Hypothesis]:
        """`files` has the feature file of every picture."""
        self.network.eval()
        pieces = [self.subwords.source(sentence) for sentence in sentences]
        hypotheses = {}
        for batch in _batches([len(source.ids) for source in pieces], self.beam):
            pictures = [sentences[i].picture for i in batch]
            sources = make_sources(self.network, [pieces[i].ids for i in batch], pictures, files)
            outputs = beam_search(self.network, sources, self.beam)
            for i, ids, attended in zip(batch, outputs, self._attend(sources, outputs), strict=True):
                with_attention = explain and sentences[i].picture is not None
                hypotheses[i] = self._hypothesis(sentences[i], pieces[i], ids, attended, with_attention)
        return [hypotheses[i] for i in range(len(sentences))]

    @torch.inference_mode()
    def _attend(self, sources: Sources, outputs: list[list[int]]) -> list[Attended]:
        """Runs the decoder along the chosen outputs again, which costs less than keeping all attention."""
        previous = pad([[START, *ids[:-1]] for ids in outputs], sources.ids.device)
        steps = self.network.follow(sources, self.network.embed(previous))
        text = torch.cat([step.text_weights for step in steps], 1).cpu().numpy()
        if steps[0].gate is None:
            return [Attended(weights, None, None) for weights in text]
        picture = torch.cat([step.picture_weights for step in steps], 1).cpu().numpy()
        gate = torch.cat([step.gate for step in steps], 1)[..., 0].cpu().numpy()
        return [Attended(*weights) for weights in zip(text, picture, gate, strict=True)]

    def _hypothesis(
        self,
        sentence: Sentence,
        source: SourcePieces,
        ids: list[int],
        attended: Attended,
        with_attention: bool,
    ) -> Hypothesis:
        tokens: list[str] = []
        links: list[Link] = []
        attentions: list[Attention] = []
        unused = [position for position, piece in enumerate(source.ids) if piece == KEEP]
        for word, steps in self.subwords.words(ids):
            weights = attended.text[steps, : len(source.spans)].mean(0)
            if word is None:
                span = source.spans[unused.pop(weights[unused].argmax())]
                written = sentence.tokens[span.start : span.stop]
            else:
                span, written = source.spans[weights.argmax()], (word,)
            links.append(Link(span, range(len(tokens), len(tokens) + len(written))))
            tokens += written
            if with_attention and attended.picture is not None and attended.gate is not None:
                grid = attended.picture[steps].mean(0).reshape(GRID, GRID).tolist()
                attention = Attention(tuple(map(tuple, grid)), float(attended.gate[steps].mean()))
                attentions += [attention] * len(written)
        return Hypothesis(tuple(tokens), tuple(links), tuple(attentions))


def make_sources(
    network: Network, ids: Sequence[list[int]], pictures: Sequence[Path | None], files: Mapping[Path, Path]
) -> Sources:
    device = network.output_bias.device
    if not any(pictures):
        return Sources(pad(ids, device))
    features = read_features([picture and files[picture] for picture in pictures])
    has_picture = torch.tensor([picture is not None for picture in pictures], device=device)
    return Sources(pad(ids, device), features.to(device), has_picture)


def pad(rows: Sequence[list[int]], device: torch.device) -> torch.Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [PAD] * (width - len(row)) for row in rows], device=device)


def _batches(lengths: Sequence[int], beam: int) -> Iterator[list[int]]:
    """Positions of sentences of like length, so that little is padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    while order:
        size = max(1, min(BATCH_ROWS, BATCH_PIECES // lengths[order[0]]) // beam)
        yield order[:size]
        order = order[size:]
