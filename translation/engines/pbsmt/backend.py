"""Training in stages that are saved and resumed, and loading the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from core.errors import Refusal
from core.progress import Progress, share
from translation.engines import models
from translation.engines.base import Corpus, CurvePoint, Monitor, TrainingExample
from translation.engines.description import OptionValues
from translation.engines.files import replacing
from translation.engines.pbsmt.align.alignment import align
from translation.engines.pbsmt.align.symmetrisation import Links, symmetrise
from translation.engines.pbsmt.decoder import PhraseDecoder
from translation.engines.pbsmt.features import DEFAULT_WEIGHTS
from translation.engines.pbsmt.fluency import Fluency, train_fluency
from translation.engines.pbsmt.language_model import arpa_lines
from translation.engines.pbsmt.model import PhraseModel, load_model, read_tuple, save_model, write_tuple
from translation.engines.pbsmt.phrases.phrase_table import PhraseTable, build_phrase_table
from translation.engines.pbsmt.tune.tuning import UNTUNED, Tuning, next_round
from translation.engines.pbsmt.vocabulary import Vocabulary

T = TypeVar("T")

TUNING_BEGINS = 0.3  # as a share of all the work


@dataclass(frozen=True)
class Stages:
    """The results of finished stages, in the work folder."""

    work: Path
    monitor: Monitor

    def result(self, name: str, kind: type[T], compute: Callable[[], T]) -> T:
        path = self.work / f"{name}.safetensors"
        return read_tuple(path, kind) if path.exists() else self.save(name, compute())

    def save(self, name: str, value: T) -> T:
        write_tuple(self.work / f"{name}.safetensors", value)
        self.monitor.checkpoint()
        return value

    def progress(self, start: float, end: float, message: str) -> Progress:
        progress = share(self.monitor.progress, start, end, message)
        progress(0, 1)
        return progress


def train(corpus: Corpus, settings: OptionValues, folder: Path, work: Path, monitor: Monitor) -> float:
    if any(work.glob("*.safetensors")):
        monitor.resumed()
    stages = Stages(work, monitor)
    model = estimate(corpus, settings, stages)
    tuning = tune(_decoder(model, settings), corpus.dev, settings["tuning_rounds"], corpus.seed, stages)
    save_model(replace(model, weights=tuning.best_weights), folder)
    monitor.progress(1, 1, "Trained")
    return float(tuning.bleus.max())


def load(folder: Path, settings: OptionValues) -> PhraseDecoder:
    return _decoder(load_model(folder), settings)


def export_arpa(folder: Path, file: Path) -> None:
    """Write a model's word language model for other tools."""
    decoder = models.load(folder).decoder
    if not isinstance(decoder, PhraseDecoder):
        raise Refusal(f"{folder} is not a PBSMT model, so it has no language model to export.")
    with replacing(file) as unfinished, unfinished.open("w", encoding="utf-8", newline="\n") as out:
        out.writelines(arpa_lines(decoder.model.fluency.words, decoder.model.target))


def estimate(corpus: Corpus, settings: OptionValues, stages: Stages) -> PhraseModel:
    """The model with its default weights."""
    sources = [example.source.tokens for example in corpus.train]
    targets = [*(example.target for example in corpus.train), *corpus.monolingual]
    source_words, target_words = Vocabulary(chain(*sources)), Vocabulary(chain(*targets))
    source, all_target = source_words.encode(sources), target_words.encode(targets)
    target = all_target.part(range(len(sources)))

    progress = stages.progress(0, 0.05, "Training the language models")
    fluency = stages.result(
        "fluency", Fluency, lambda: train_fluency(all_target, len(target_words), settings["order"], progress)
    )
    progress = stages.progress(0.05, 0.2, "Aligning words")
    links = stages.result("links", Links, lambda: symmetrise(source, target, align(source, target, progress)))
    progress = stages.progress(0.2, TUNING_BEGINS, "Extracting phrases")
    build = partial(build_phrase_table, source, target, links, fluency, progress)
    table = stages.result("table", PhraseTable, build)
    return PhraseModel(source_words, target_words, table, fluency, DEFAULT_WEIGHTS)


def tune(
    decoder: PhraseDecoder, dev: Sequence[TrainingExample], rounds: int, seed: int, stages: Stages
) -> Tuning:
    def progress(done: int) -> Progress:
        start, end = (TUNING_BEGINS + (1 - TUNING_BEGINS) * n / (rounds + 1) for n in (done, done + 1))
        return stages.progress(start, end, f"Tuning, round {done}" if done else "Translating the dev set")

    tuning = stages.result("tuning", Tuning, lambda: next_round(UNTUNED, decoder, dev, seed, progress(0)))
    for step, bleu in enumerate(tuning.bleus.tolist()):
        stages.monitor.point(CurvePoint(step, dev_bleu=bleu))
    while (step := len(tuning.bleus)) <= rounds and not tuning.converged:
        tuning = stages.save("tuning", next_round(tuning, decoder, dev, seed, progress(step)))
        stages.monitor.point(CurvePoint(step, dev_bleu=float(tuning.bleus[-1])))
    return tuning


def _decoder(model: PhraseModel, settings: OptionValues) -> PhraseDecoder:
    return PhraseDecoder(model, settings["stack_size"], settings["distortion_limit"])
