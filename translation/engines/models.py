"""Translating with a trained model of any engine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from core.batches import batched
from core.errors import Refusal
from core.progress import Progress, silent
from translation.engines import get_engine
from translation.engines.base import Decoder, ExplainedWord, Explanation, Link, PhrasePair, PictureDecoder
from translation.engines.copy_through import OutputToken, carry_over
from translation.engines.description import Engine
from translation.engines.files import read_json
from translation.engines.folder import TEXT, ModelRecord, check_folder, damaged
from translation.engines.text import TextPipeline, parts
from translation.engines.tokenise import Word
from translation.engines.training import backend_of

CHUNK = 256  # sentences handed to a decoder between two reports of progress


@dataclass(frozen=True)
class Passage:
    """A line, or a stretch of a long one, with its translation."""

    source: Sequence[Word]
    output: Sequence[OutputToken]
    words: Sequence[str]
    text: str


@dataclass(frozen=True)
class Model:
    engine: Engine
    record: ModelRecord
    pipeline: TextPipeline
    decoder: Decoder

    def fetch(self, pictures: Iterable[Path | None], progress: Progress) -> None:
        """Download what reading these pictures needs, if this machine lacks it."""
        if any(pictures) and isinstance(self.decoder, PictureDecoder):
            self.decoder.fetch(progress)

    def translate(
        self,
        sources: Sequence[str],
        pictures: Sequence[Path | None] | None = None,
        progress: Progress = silent,
    ) -> list[str]:
        """One output for each source, in order. An empty source gives an empty output."""
        return [_join(line) for line in self._translate(sources, pictures, progress, explain=False)]

    def explain(self, source: str, picture: Path | None = None) -> Explanation:
        """Translate one source, and say which words became which and where the model looked."""
        [line] = self._translate([source], [picture], silent, explain=True)
        source_words: list[str] = []
        words: list[ExplainedWord] = []
        phrases = []
        for passage in line:
            offset = len(source_words)
            source_words += [word.text for word in passage.source]
            spelled = zip(passage.output, passage.words, strict=True)
            for _, group in groupby(spelled, key=lambda pair: pair[0].phrase):
                tokens, texts = zip(*group, strict=True)
                start, stop = offset + tokens[0].source.start, offset + tokens[0].source.stop
                link = Link(range(start, stop), range(len(words), len(words) + len(texts)))
                phrases.append(PhrasePair(" ".join(source_words[start:stop]), " ".join(texts), link))
                words += map(ExplainedWord, texts, (token.attention for token in tokens))
        return Explanation(_join(line), tuple(source_words), tuple(words), tuple(phrases))

    def _translate(
        self,
        sources: Sequence[str],
        pictures: Sequence[Path | None] | None,
        progress: Progress,
        *,
        explain: bool,
    ) -> list[list[Passage]]:
        if pictures is not None and len(pictures) != len(sources):
            raise Refusal(
                f"There are {len(sources)} sources but {len(pictures)} pictures. Give one for each."
            )
        if pictures is None or not self.engine.uses_pictures:
            pictures = [None] * len(sources)
        self.fetch(pictures, progress)
        lines: list[list[Passage]] = [[] for _ in sources]
        numbered = enumerate(map(self.pipeline.split, sources))
        for chunk in batched(((number, words) for number, line in numbered for words in parts(line)), CHUNK):
            progress(chunk[0][0], len(sources), "Translating")
            sentences = [self.pipeline.sentence(words, pictures[number]) for number, words in chunk]
            hypotheses = self.decoder.decode(sentences, explain=explain)
            for (number, words), sentence, hypothesis in zip(chunk, sentences, hypotheses, strict=True):
                output = carry_over(sentence, hypothesis)
                texts = self.pipeline.spell(output, words)
                lines[number].append(Passage(words, output, texts, self.pipeline.join(texts, output, words)))
        progress(len(sources), len(sources), "Translating")
        return lines


def load(folder: Path, options: Mapping[str, object] | None = None) -> Model:
    """Check and load a model. `options` may change those of its engine's options that are `translating`."""
    record = check_folder(folder)
    engine = get_engine(record.engine)
    changeable = [option.name for option in engine.options if option.translating]
    for name in options or {}:
        if name not in changeable:
            raise Refusal(
                f"{engine.label} has no option {name!r} for translating. "
                f"It has {', '.join(changeable) or 'none'}."
            )
    # An uploaded model must not choose paths or devices on this machine.
    recorded = {
        option.name: record.settings.get(option.name) for option in engine.options if not option.local
    }
    settings = engine.settings({**recorded, **(options or {})})
    backend = backend_of(engine)
    try:
        pipeline = TextPipeline.from_json(read_json(folder / TEXT), record.source_language, record.tokenized)
        decoder = backend.load(folder, settings)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, FileNotFoundError) as error:
        raise damaged(f"its files do not fit {engine.label} ({type(error).__name__}: {error})") from error
    return Model(engine, record, pipeline, decoder)


def _join(line: Sequence[Passage]) -> str:
    return " ".join(passage.text for passage in line if passage.text)
