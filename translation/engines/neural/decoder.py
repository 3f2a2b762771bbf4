"""From sentences to hypotheses: batching, search, and what the attention tells of each word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from core.progress import Progress
from translation.engines.base import Attention, Hypothesis, Link, Sentence
from translation.engines.neural.devices import explaining_memory
from translation.engines.neural.features import Features, read_features
from translation.engines.neural.network import DecoderStep, Network, Sources
from translation.engines.neural.pictures import GRID
from translation.engines.neural.search import beam_search
from translation.engines.neural.subwords import KEEP, PAD, START, Subwords

BATCH_ROWS = 320  # hypotheses searched at once
BATCH_PIECES = 12_000  # source subwords times the beam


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

    @torch.inference_mode()
    def decode_cached(
        self, sentences: Sequence[Sentence], files: Mapping[Path, Path], *, explain: bool = False
    ) -> list[Hypothesis]:
        """`files` has the feature file of every picture."""
        self.network.eval()
        pieces = [self.subwords.source(sentence)[0] for sentence in sentences]
        hypotheses = {}
        for batch in _batches(list(map(len, pieces)), self.beam):
            pictures = [sentences[i].picture for i in batch]
            sources = make_sources(self.network, [pieces[i] for i in batch], pictures, files)
            outputs = beam_search(self.network, sources, self.beam)
            # Following the chosen outputs again costs less than keeping all attention during the search.
            previous = pad([[START, *ids[:-1]] for ids in outputs], sources.ids.device)
            followed = self.network.follow(sources, self.network.embed(previous))
            for row, (i, ids) in enumerate(zip(batch, outputs, strict=True)):
                hypotheses[i] = self._hypothesis(sentences[i], ids, followed, row, explain)
        return [hypotheses[i] for i in range(len(sentences))]

    def _hypothesis(
        self, sentence: Sentence, ids: list[int], followed: DecoderStep, row: int, explain: bool
    ) -> Hypothesis:
        pieces, spans = self.subwords.source(sentence)
        text_weights = followed.text_weights[row, :, : len(spans)].cpu().numpy()
        with_attention = explain and sentence.picture is not None
        tokens: list[str] = []
        links: list[Link] = []
        attentions: list[Attention] = []
        unused = [position for position, piece in enumerate(pieces) if piece == KEEP]
        for word, steps in self.subwords.words(ids):
            weights = text_weights[steps].mean(0)
            if word is None:
                span = spans[unused.pop(weights[unused].argmax())]
                written = sentence.tokens[span.start : span.stop]
            else:
                span, written = spans[weights.argmax()], (word,)
            links.append(Link(span, range(len(tokens), len(tokens) + len(written))))
            tokens += written
            if with_attention and followed.picture_weights is not None and followed.gate is not None:
                grid = followed.picture_weights[row].cpu().numpy()[steps].mean(0).reshape(GRID, GRID).tolist()
                gate = followed.gate[row].cpu().numpy()[steps].mean()
                attention = Attention(tuple(map(tuple, grid)), float(gate))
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
