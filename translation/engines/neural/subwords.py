"""Joint byte-pair subwords, and the symbol that stands for words which are carried over."""

import io
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from random import Random

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from translation.engines.base import Sentence, Tokens, TrainingExample

PAD, UNKNOWN, START, END, KEEP = SPECIAL = range(5)
WORD_START = "▁"
LONGEST_WORD = 60  # characters; no real word is longer, and the rest would only cost memory

# How often training uses KEEP for a word that both sides share, and adds one at either end of a pair.
# Without them a corpus of captions, which has hardly any codes, would not teach the model to copy.
SHARED_WORD_RATE = 0.1
ADDED_RATE = 0.04


class Subwords:
    """Source ids cover all subwords. Target ids cover only those in targets, for a smaller output layer."""

    def __init__(self, model: np.ndarray, target_pieces: np.ndarray) -> None:
        self.arrays = {"model": model, "target_pieces": target_pieces}
        self._processor = SentencePieceProcessor(model_proto=model.tobytes())
        self._pieces = lru_cache(200_000)(lambda token: self._processor.encode(token[:LONGEST_WORD]))
        self._target_ids = {piece: i for i, piece in enumerate(target_pieces.tolist())}
        self._target_texts = [self._processor.id_to_piece(piece) for piece in self._target_ids]
        self.source_size, self.target_size = len(self._processor), len(self._target_ids)

    @classmethod
    def learn(cls, examples: Sequence[TrainingExample], size: int) -> "Subwords":
        sides = [side for example in examples for side in (example.source.tokens, example.target)]
        lines = [" ".join(token[:LONGEST_WORD] for token in side) for side in sides]
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            model_type="bpe",
            vocab_size=max(size, len(set().union(*lines)) + 50),
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            max_sentence_length=30_000,
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            control_symbols=["<keep>"],
            num_threads=1,
            minloglevel=2,
        )
        processor = SentencePieceProcessor(model_proto=model.getvalue())
        used = {piece for line in lines[1::2] for piece in processor.encode(line)}
        return cls(np.frombuffer(model.getvalue(), np.uint8), np.array(sorted(used.union(SPECIAL))))

    def source(self, sentence: Sentence) -> tuple[list[int], list[range]]:
        """The ids, ending with END, and for each piece but END the tokens that it stands for."""
        return self._source(sentence.tokens, _runs(sentence.kept))

    def training_pair(self, example: TrainingExample, chance: Random) -> tuple[list[int], list[int]]:
        """Source and target ids, both ending with END, with KEEP for words that the translator copied."""
        source = example.source.tokens
        shared = [i for i, token in enumerate(source) if len(token) > 2 and token in example.target]
        kept = example.source.kept.union(i for i in shared if chance.random() < SHARED_WORD_RATE)
        target: list[str | None] = list(example.target)
        spans = [span for run in _runs(kept) for span in _replace_copies(source, run, target)]
        source_ids, _ = self._source(source, spans)
        target_ids = [i for token in target for i in self._target_word(token)] + [END]
        if chance.random() < ADDED_RATE:
            same_stop = source[-1] == target[-1] and source[-1] in ".!?"
            position = chance.choice([0, -1 - len(self._pieces(source[-1])) if same_stop else -1])
            source_ids.insert(position, KEEP)
            target_ids.insert(position, KEEP)
        return source_ids, target_ids

    def length(self, tokens: Tokens) -> int:
        return sum(len(self._pieces(token)) for token in tokens)

    def log_frequencies(self, examples: Sequence[TrainingExample]) -> np.ndarray:
        """Of each target id: an output layer that starts from them need not learn them first."""
        ids = [i for example in examples for token in example.target for i in self._target_word(token)]
        counts = 1 + np.bincount(ids + [END, KEEP] * len(examples), minlength=self.target_size)
        return np.log(counts / counts.sum())

    def words(self, ids: Sequence[int]) -> list[tuple[str | None, range]]:
        """Target ids joined into words, each with the positions of its pieces. KEEP gives None."""
        texts = [self._target_texts[i] for i in ids]
        starts = [
            position
            for position, text in enumerate(texts)
            if position == 0 or text.startswith(WORD_START) or KEEP in ids[position - 1 : position + 1]
        ]
        words: list[tuple[str | None, range]] = []
        for start, stop in pairwise([*starts, len(ids)]):
            word = None if ids[start] == KEEP else "".join(texts[start:stop]).lstrip(WORD_START)
            if word != "":
                words.append((word, range(start, stop)))
        return words

    def _source(self, tokens: Tokens, kept: Sequence[range]) -> tuple[list[int], list[range]]:
        starting = {span.start: span for span in kept}
        ids: list[int] = []
        spans: list[range] = []
        position = 0
        while position < len(tokens):
            span = starting.get(position, range(position, position + 1))
            pieces = [KEEP] if position in starting else self._pieces(tokens[position]) or [UNKNOWN]
            ids += pieces
            spans += [span] * len(pieces)
            position = span.stop
        return [*ids, END], spans

    def _target_word(self, token: str | None) -> list[int]:
        return [KEEP] if token is None else [self._target_ids[piece] for piece in self._pieces(token)]


def _runs(positions: Collection[int]) -> list[range]:
    """Neighbouring kept tokens travel together, as in "Bosch GSR 12V-15"."""
    groups = groupby(enumerate(sorted(positions)), key=lambda pair: pair[1] - pair[0])
    runs = [[position for _, position in group] for _, group in groups]
    return [range(run[0], run[-1] + 1) for run in runs]


def _replace_copies(source: Tokens, run: range, target: list[str | None]) -> list[range]:
    """Put None where the target has the run, or else its single tokens. Return the source spans found."""
    wanted = list(source[run.start : run.stop])
    for start in range(len(target)):
        if target[start : start + len(run)] == wanted:
            target[start : start + len(run)] = [None]
            return [run]
    singles = [range(position, position + 1) for position in run] if len(run) > 1 else []
    return [span for single in singles for span in _replace_copies(source, single, target)]
