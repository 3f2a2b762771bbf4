"""The encoder and the conditional GRU decoder of Calixto, Liu and Campbell (2017).

Shapes: B sentences, K hypotheses of each (1 in training), S source and T target subwords, R picture regions.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from translation.engines.neural.loss import SmoothedLoss
from translation.engines.neural.pictures import CHANNELS
from translation.engines.neural.subwords import PAD


@dataclass(frozen=True)
class Shape:
    source_vocabulary: int
    target_vocabulary: int
    embedding_size: int
    hidden_size: int
    picture_size: int  # 0 for NMT_t

    @property
    def least_weights(self) -> int:
        """A lower bound on the number of weights, within a small factor."""
        vocabulary = self.source_vocabulary + self.target_vocabulary
        squares = self.embedding_size**2 + self.hidden_size**2 + self.picture_size**2
        return abs(vocabulary * self.embedding_size) + squares


@dataclass(frozen=True)
class Sources:
    ids: Tensor  # B × S, padded
    features: Tensor | None = None  # B × R × CHANNELS
    has_picture: Tensor | None = None  # B


@dataclass(frozen=True)
class Memory:
    """What one attention reads."""

    values: Tensor  # B × positions × width
    keys: Tensor  # B × positions × attention width, projected once for all steps
    mask: Tensor  # text: B × 1 × S, true for padding; picture: B × 1 × 1, true where there is none

    def select(self, rows: Tensor) -> "Memory":
        return Memory(self.values[rows], self.keys[rows], self.mask[rows])


class DecoderStep(NamedTuple):
    state: Tensor  # B × K × hidden
    context: Tensor  # B × K × (text context, then gated picture context)
    text_weights: Tensor  # B × K × S
    picture_weights: Tensor | None  # B × K × R
    gate: Tensor | None  # B × K × 1


class AttentionLayer(nn.Module):
    """Additive attention (Bahdanau et al. 2015)."""

    def __init__(self, query_size: int, value_size: int, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(query_size, size, bias=False)
        self.key = nn.Linear(value_size, size)
        self.energy = nn.Linear(size, 1, bias=False)

    def forward(self, query: Tensor, memory: Memory, padding: Tensor | None = None) -> tuple[Tensor, Tensor]:
        # tanh(x) = 2·sigmoid(2x) − 1, which a CPU computes faster; softmax ignores the constant.
        hidden = torch.add(2 * self.query(query).unsqueeze(2), memory.keys.unsqueeze(1), alpha=2).sigmoid_()
        energies = 2 * self.energy(hidden).squeeze(-1).float()
        weights = (energies if padding is None else energies.masked_fill(padding, -torch.inf)).softmax(-1)
        return torch.bmm(weights, memory.values), weights


class PictureReader(nn.Module):
    def __init__(self, hidden_size: int, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(CHANNELS))
        self.register_buffer("deviation", torch.ones(CHANNELS))
        self.projection = nn.Linear(CHANNELS, size)
        self.attention = AttentionLayer(hidden_size, size, size)
        self.gate = nn.Linear(hidden_size, 1)

    def project(self, features: Tensor) -> Tensor:
        # Standardising the weights equals standardising the features, of which there are far more.
        weight = self.projection.weight / self.deviation
        bias = self.projection.bias - (weight * self.mean).sum(1)
        if not torch.is_autocast_enabled(features.device.type):
            features = features.float()
        return functional.linear(features, weight, bias)


class Network(nn.Module):
    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        embedding, hidden = shape.embedding_size, shape.hidden_size
        context = 2 * hidden + shape.picture_size
        self.source_embedding = nn.Embedding(shape.source_vocabulary, embedding)
        self.target_embedding = nn.Embedding(shape.target_vocabulary, embedding)  # also the output layer
        self.encoder = nn.GRU(embedding, hidden, batch_first=True)
        self.reverse_encoder = nn.GRU(embedding, hidden, batch_first=True)
        self.start = nn.Linear(2 * hidden, hidden)
        self.proposal_input = nn.Linear(embedding, 3 * hidden)
        self.proposal_state = nn.Linear(hidden, 3 * hidden)
        self.attention = AttentionLayer(hidden, 2 * hidden, hidden)
        self.picture = PictureReader(hidden, shape.picture_size) if shape.picture_size else None
        self.update_input = nn.Linear(context, 3 * hidden)
        self.update_state = nn.Linear(hidden, 3 * hidden)
        self.readout = nn.Linear(hidden + embedding + context, embedding)
        self.output_bias = nn.Parameter(torch.zeros(shape.target_vocabulary))
        self.dropout = nn.Dropout(dropout)
        self.scale = embedding**0.5
        for table in (self.source_embedding, self.target_embedding):
            nn.init.normal_(table.weight, std=1 / self.scale)

    def encode(self, sources: Sources) -> tuple[Memory, Memory | None, Tensor]:
        """The memories of the text and of the picture, and the decoder's first state (B × 1 × hidden)."""
        padding = sources.ids == PAD
        lengths = (~padding).sum(1)
        embedded = self.dropout(self.source_embedding(sources.ids) * self.scale)
        annotations = self._drop_channels(self._annotate(embedded, padding, lengths))
        state = self.start(annotations.sum(1) / lengths[:, None]).tanh()
        keys = self.attention.key(annotations)
        text = Memory(annotations.to(keys.dtype), keys, padding[:, None])
        picture = None
        if self.picture and sources.features is not None and sources.has_picture is not None:
            regions = self._drop_channels(self.picture.project(sources.features))
            picture = Memory(
                regions, self.picture.attention.key(regions), ~sources.has_picture[:, None, None]
            )
        return text, picture, state[:, None]

    def _annotate(self, embedded: Tensor, padding: Tensor, lengths: Tensor) -> Tensor:
        """Both directions' states, B × S × 2·hidden, with zeros for padding."""
        # Packed sequences are slow on a CPU. Turning each sentence round keeps its padding last instead.
        positions = torch.arange(padding.shape[1], device=padding.device)
        rows = torch.arange(len(padding), device=padding.device)[:, None]
        mirror = torch.where(padding, positions, lengths[:, None] - 1 - positions)
        # Whether cuDNN's GRU has bfloat16 depends on its version, so a GPU runs the encoder in float32.
        with torch.autocast("cuda", enabled=False):
            forwards = self.encoder(embedded)[0]
            backwards = self.reverse_encoder(embedded[rows, mirror])[0][rows, mirror]
        return torch.cat([forwards, backwards], -1).masked_fill(padding[..., None], 0)

    def _drop_channels(self, sequences: Tensor) -> Tensor:
        """Dropout with one mask for all positions (Gal and Ghahramani 2016)."""
        return sequences * self.dropout(torch.ones_like(sequences[:, :1])) if self.training else sequences

    def embed(self, previous: Tensor) -> Tensor:
        return self.dropout(self.target_embedding(previous) * self.scale)

    def step(
        self, proposal_input: Tensor, state: Tensor, text: Memory, picture: Memory | None
    ) -> DecoderStep:
        proposal = _gru(proposal_input, self.proposal_state(state), state)
        context, text_weights = self.attention(proposal, text, text.mask)
        picture_weights = gate = None
        if self.picture and picture:
            seen, picture_weights = self.picture.attention(proposal, picture)
            gate = self.picture.gate(state).sigmoid().masked_fill(picture.mask, 0)
            context = torch.cat([context, gate * seen], -1)
        elif self.picture:
            context = functional.pad(context, (0, self.shape.picture_size))
        state = _gru(self.update_input(context), self.update_state(proposal), proposal)
        return DecoderStep(state, context, text_weights, picture_weights, gate)

    def read_out(self, state: Tensor, embedded: Tensor, context: Tensor) -> Tensor:
        """What the output layer reads."""
        return self.dropout(self.readout(torch.cat([state, embedded.to(state.dtype), context], -1)).tanh())

    def logits(self, read_out: Tensor) -> Tensor:
        return functional.linear(read_out, self.target_embedding.weight, self.output_bias)

    def loss(self, read_out: Tensor, expected: Tensor) -> Tensor:
        return SmoothedLoss.apply(read_out, self.target_embedding.weight, self.output_bias, expected)

    def follow(self, sources: Sources, embedded: Tensor) -> DecoderStep:
        """All steps along given targets (B × T × embedding, each shifted by one), with T in place of K."""
        text, picture, state = self.encode(sources)
        steps = []
        for proposal_input in self.proposal_input(embedded).split(1, dim=1):
            steps.append(self.step(proposal_input, state, text, picture))
            state = steps[-1].state
        columns = zip(*steps, strict=True)
        return DecoderStep(*(None if column[0] is None else torch.cat(column, 1) for column in columns))

    def forward(self, sources: Sources, previous: Tensor, real: Tensor) -> Tensor:
        """The read-out for the target positions that `real` (B × T) marks, leaving out the padding."""
        embedded = self.embed(previous)
        steps = self.follow(sources, embedded)
        return self.read_out(steps.state[real], embedded[real], steps.context[real])


def _gru(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """A GRU cell whose two products are given, so that the input's can be computed for all steps at once."""
    size = state.shape[-1]
    input_gates, input_candidate = from_input.split([2 * size, size], -1)
    state_gates, state_candidate = from_state.split([2 * size, size], -1)
    reset, update = (input_gates + state_gates).sigmoid().chunk(2, -1)
    return torch.lerp((input_candidate + reset * state_candidate).tanh(), state, update)
