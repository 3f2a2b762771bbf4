"""The values that pass between callers, the shared text pipeline and an engine's backend.

Callers deal in text (`TrainingData`, `Explanation`). Backends deal in tokens (`Corpus`, `Sentence`,
`Hypothesis`) and never tokenise, case or detokenise, so that all engines' outputs are formatted alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from core.progress import Progress, silent
from translation.engines.description import OptionValues

# Longer training pairs are left out, and longer lines are translated in parts.
MAX_TOKENS = 100
MAX_SEED = 2**31 - 1

Tokens = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Pair:
    source: str
    target: str
    picture: Path | None = None
    synthetic: bool = False  # the source was back-translated


@dataclass(frozen=True)
class TrainingData:
    pairs: Sequence[Pair]
    dev: Sequence[Pair]
    monolingual: Sequence[str] = ()  # more text in the target language
    source_language: str = "en"
    target_language: str = "de"
    tokenized: bool = False  # the text is split at spaces and otherwise left as it is
    seed: int = 1
    description: str = ""  # where the data came from, for the model's record
    test: Sequence[str] = ()  # test sources and references, which the model must not learn from


@dataclass(frozen=True)
class CurvePoint:
    """After a resume a step may be reported again; the later point replaces the earlier."""

    step: int
    loss: float | None = None
    dev_bleu: float | None = None  # 0 to 100, on tokens
    seconds_left: float | None = None


@dataclass(frozen=True)
class Monitor:
    """How a caller follows training. Any of the callbacks may raise to cancel it."""

    progress: Progress = silent
    point: Callable[[CurvePoint], None] = lambda point: None
    # The work folder is complete and stays unchanged until this returns, so it can be copied elsewhere.
    checkpoint: Callable[[], None] = lambda: None
    # Called when training goes on from a checkpoint. A checkpoint of other data or settings is not used.
    resumed: Callable[[], None] = lambda: None


@dataclass(frozen=True, slots=True)
class Sentence:
    """Between 1 and MAX_TOKENS source tokens."""

    tokens: Tokens
    # Positions of tokens to copy, not translate: model numbers, measures, unseen names and characters.
    # Any that a backend leaves out are put back afterwards.
    kept: frozenset[int] = frozenset()
    picture: Path | None = None


@dataclass(frozen=True, slots=True)
class TrainingExample:
    source: Sentence
    target: Tokens  # between 1 and MAX_TOKENS


@dataclass(frozen=True)
class Corpus:
    """Training data as a backend gets it. Neither `train` nor `dev` is empty."""

    train: Sequence[TrainingExample]
    dev: Sequence[TrainingExample]
    monolingual: Sequence[Tokens]
    seed: int


@dataclass(frozen=True, slots=True)
class Link:
    """These source tokens became these target tokens."""

    source: range
    target: range


@dataclass(frozen=True)
class Attention:
    """Where a model looked in the picture while it wrote one token."""

    weights: tuple[tuple[float, ...], ...]  # rows of a square grid, from the top left; they sum to 1
    gate: float  # how much of what it saw was let through, 0 to 1


@dataclass(frozen=True)
class Hypothesis:
    tokens: Tokens
    links: tuple[Link, ...]  # in target order; every target token is in exactly one
    attentions: tuple[Attention, ...] = ()  # one for each token, if asked for and there is a picture


@dataclass(frozen=True)
class ExplainedWord:
    text: str
    attention: Attention | None


@dataclass(frozen=True)
class PhrasePair:
    source: str
    target: str
    link: Link  # positions in the explanation's `source_words` and `words`


@dataclass(frozen=True)
class Explanation:
    output: str
    source_words: Tokens
    words: tuple[ExplainedWord, ...]
    phrases: tuple[PhrasePair, ...]  # a neural engine pairs each word with the one it attended to most


class Decoder(Protocol):
    def decode(self, sentences: Sequence[Sentence], *, explain: bool = False) -> list[Hypothesis]:
        """One hypothesis for each sentence, in order, whatever else is in the batch."""


@runtime_checkable
class PictureDecoder(Decoder, Protocol):
    def fetch(self, progress: Progress) -> None:
        """Download what reading pictures needs, if this machine lacks it."""


class Backend(Protocol):
    """The two functions of an engine's backend module."""

    def train(
        self, corpus: Corpus, settings: OptionValues, folder: Path, work: Path, monitor: Monitor
    ) -> float:
        """Write the model into `folder` as *.json and *.safetensors files, and return its dev BLEU.

        `work` is empty, or as an earlier call with the same corpus and settings left it: resume from there,
        and call `monitor.resumed`. Write to it with `files.write_json` and `files.write_arrays`, which a kill
        cannot leave half done, and then call `monitor.checkpoint`.
        The names model.json, text.json and seen.safetensors are taken.
        """

    def load(self, folder: Path, settings: OptionValues) -> Decoder:
        """Read a model. It may have been uploaded, so check whatever compiled code would trust.

        A KeyError, IndexError, TypeError or ValueError is reported to the user as a damaged model.
        """
