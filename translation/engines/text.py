"""The one text pipeline. All engines use it, so annotators cannot tell systems apart by formatting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.errors import FinalRefusal
from core.languages import base_language
from core.progress import Progress, silent
from translation.engines.base import MAX_TOKENS, Corpus, Pair, Sentence, Tokens, TrainingData, TrainingExample
from translation.engines.copy_through import Lexicon, OutputToken
from translation.engines.detokenise import SENTENCE_ENDS, Casing, Spacing
from translation.engines.tokenise import Word, split_words


@dataclass(frozen=True)
class TextPipeline:
    source_language: str
    tokenized: bool
    lexicon: Lexicon
    casing: Casing
    spacing: Spacing

    def split(self, line: str) -> list[Word]:
        return split_words(line, self.source_language, self.tokenized)

    def sentence(self, words: Sequence[Word], picture: Path | None = None) -> Sentence:
        return Sentence(
            _tokens(words), self.lexicon.kept(words, base_language(self.source_language)), picture
        )

    def spell(self, output: Sequence[OutputToken], source: Sequence[Word]) -> list[str]:
        if self.tokenized:
            return [written.token for written in output]
        return self.spacing.pair_quotes(self.casing.restore(output, source), output)

    def join(self, texts: Sequence[str], output: Sequence[OutputToken], source: Sequence[Word]) -> str:
        return " ".join(texts) if self.tokenized else self.spacing.join(texts, output, source)

    def to_json(self) -> dict[str, Any]:
        return {
            "lexicon": {name: sorted(tokens) for name, tokens in vars(self.lexicon).items()},
            "casing": vars(self.casing),
            "spacing": {name: sorted(tokens) for name, tokens in vars(self.spacing).items()},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any], source_language: str, tokenized: bool) -> "TextPipeline":
        casing = Casing(**stored["casing"])
        if not all(
            isinstance(form, str) and form for form in [*casing.forms.values(), *casing.after.values()]
        ):
            raise ValueError("a spelling is not text")
        return cls(
            source_language,
            tokenized,
            Lexicon(**{name: frozenset(tokens) for name, tokens in stored["lexicon"].items()}),
            casing,
            Spacing(**{name: frozenset(tokens) for name, tokens in stored["spacing"].items()}),
        )


def tokenize(line: str, language: str, *, tokenized: bool = False) -> Tokens:
    """A line as engines see it: normalised, split by Moses' rules and lower-cased."""
    return _tokens(split_words(line, language, tokenized))


def prepare(data: TrainingData, progress: Progress = silent) -> tuple[TextPipeline, Corpus]:
    """Learn the pipeline from the training data, and put the data through it."""
    total = len(data.pairs) + len(data.dev) + len(data.monolingual)
    shared: dict[Word, Word] = {}  # one object for each distinct word keeps a large corpus small

    def split(line: str, language: str) -> list[Word]:
        return [shared.setdefault(word, word) for word in split_words(line, language, data.tokenized)]

    def report(done: int) -> None:
        if done % 500 == 0:
            progress(done, total, "Preparing the text")

    def usable(pairs: Sequence[Pair], start: int, name: str) -> list[tuple[list[Word], list[Word], Pair]]:
        rows = []
        for done, pair in enumerate(pairs, start):
            report(done)
            source = split(pair.source, data.source_language)
            target = split(pair.target, data.target_language)
            if 0 < len(source) <= MAX_TOKENS and 0 < len(target) <= MAX_TOKENS:
                rows.append((source, target, pair))
        if not rows:
            raise FinalRefusal(
                f"The {name} data has no usable pair. A pair needs a source and a translation, "
                f"each of 1 to {MAX_TOKENS} words."
            )
        return rows

    train = usable(data.pairs, 0, "training")
    dev = usable(data.dev, len(data.pairs), "dev")
    monolingual = []
    for done, line in enumerate(data.monolingual, len(data.pairs) + len(data.dev)):
        report(done)
        if words := split(line, data.target_language):
            monolingual.append(words)

    targets = [] if data.tokenized else [target for _, target, _ in train] + monolingual
    pipeline = TextPipeline(
        data.source_language,
        data.tokenized,
        Lexicon.learn([(source, target) for source, target, _ in train]),
        Casing.learn(targets),
        Spacing.learn(targets),
    )

    def examples(rows: list[tuple[list[Word], list[Word], Pair]]) -> list[TrainingExample]:
        return [TrainingExample(pipeline.sentence(s, pair.picture), _tokens(t)) for s, t, pair in rows]

    return pipeline, Corpus(examples(train), examples(dev), list(map(_tokens, monolingual)), data.seed)


def parts(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Cut a line into parts that an engine can take: whole if it fits, and else at its punctuation."""
    if len(words) <= MAX_TOKENS:
        yield from [words] if words else []
        return
    start = 0
    while start < len(words):
        stop = min(start + MAX_TOKENS // 2, len(words))
        ends = [i + 1 for i in range(start, stop) if words[i].token in SENTENCE_ENDS]
        pauses = [i + 1 for i in range(start, stop) if words[i].token in ",;:-–|" and stop < len(words)]
        stop = ends[0] if ends else pauses[-1] if pauses else stop
        yield words[start:stop]
        start = stop


def _tokens(words: Sequence[Word]) -> Tokens:
    return tuple(word.token for word in words)
