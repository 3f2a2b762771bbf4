"""`evalsite score`: automatic metrics, their tests and intervals, on plain files."""

import argparse
import atexit
import gc
import json
import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

# Set before NumPy loads. The products here are small, and idle BLAS threads would spin between them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from core.errors import Refusal
from core.wording import counted
from evalsite.commands._score_files import Inputs, OutputFile, read_inputs
from evalsite.commands._score_models import (
    FileMemory,
    add_model_arguments,
    judge_of,
    on_shared_listings,
    pictures_of,
)
from exchange.formats.lines import read_lines
from translation.metrics import DEFAULT, METRICS, Metric, Scores, Settings, load
from translation.metrics.assessments import ShortMemory
from translation.metrics.invented import InventedWord, invented_words, vocabulary
from translation.metrics.learned import Learned
from translation.metrics.local_model import model_folders
from translation.metrics.report import Report, ScoredSystems, as_json, as_text
from translation.metrics.segments import SegmentPicture, given, segments
from translation.metrics.significance import CONFIDENCE, SEED, TRIALS, compare, summaries
from translation.metrics.text.tokenisers import CHINESE, JAPANESE

DEFAULT_LANGUAGE = "de"
WITHOUT_REFERENCES = "similarity"
MAX_TRIALS = 1_000_000
HAN_OR_KANA = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def files(flag: str, summary: str) -> None:
        parser.add_argument(
            flag, nargs="+", action="extend", type=Path, metavar="FILE", default=[], help=summary
        )

    def switch(flag: str, summary: str) -> None:
        parser.add_argument(flag, action="store_true", help=summary)

    files("--ref", "references, one on each line; an empty line is a missing reference")
    parser.add_argument("--source", type=Path, metavar="FILE", help="for similarity, comet and judge")
    files("--hyp", "outputs, one file per system")
    parser.add_argument(
        "--system",
        nargs="+",
        action="append",
        metavar=("NAME", "FILE"),
        help="a system with a file for each of its runs",
    )
    parser.add_argument(
        "--metrics",
        metavar="NAMES",
        help=f"any of {', '.join(METRICS)}, with commas; an option follows a colon "
        f"(default: {','.join(DEFAULT)}, or {WITHOUT_REFERENCES} without --ref)",
    )
    parser.add_argument(
        "--language", metavar="TAG", help=f"the target language (default: {DEFAULT_LANGUAGE})"
    )
    switch("--paper", "lower-case and tokenise for BLEU, chrF and TER too, as the papers do")
    switch("--tokenized", "the files are tokenised already: split at white space only")
    switch("--sentences", "give each text's score too")
    switch("--significance", f"test each pair of systems, and give {CONFIDENCE:.0%}% intervals")
    parser.add_argument(
        "--trials", type=_between(1, MAX_TRIALS), default=TRIALS, help="of each test (default: %(default)s)"
    )
    parser.add_argument(
        "--seed", type=_between(0, 2**63), default=SEED, help="of tests and intervals (default: %(default)s)"
    )
    parser.add_argument(
        "--function-words", type=Path, metavar="FILE", help="Meteor's function words, one per line"
    )
    parser.add_argument(
        "--wordnet", type=Path, metavar="FOLDER", help="WordNet's files (default: the system's)"
    )
    files("--corpus", "target-language sentences for nmg_wn")
    files(
        "--invented-words",
        "list the words that are in no reference and in none of these sources and training texts",
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="of files that are not Unicode (default: detected)"
    )
    add_model_arguments(parser)
    switch("--json", "print JSON")


def run(arguments: argparse.Namespace) -> None:
    # Counting words creates no reference cycles, so collecting would only waste time on numba's objects.
    atexit.register(gc.freeze)
    if not arguments.source:
        gc.disable()
    usage: Counter[str] = Counter()
    try:
        report = _report(arguments, usage)
    finally:
        gc.enable()
        if usage:
            from translation.translators.signatures import usage_in_words

            print(f"Usage: {usage_in_words(usage)}", file=sys.stderr)
    for note in report.notes:
        print(f"Note: {note}", file=sys.stderr)
    if arguments.json:
        print(json.dumps(as_json(report, arguments.sentences), allow_nan=False))
    else:
        print("\n\n".join(as_text(report, arguments.sentences)))


def _report(arguments: argparse.Namespace, usage: Counter[str]) -> Report:
    memory = FileMemory(arguments.keep) if arguments.keep else ShortMemory()
    settings = _settings(arguments, memory, usage)
    usual = WITHOUT_REFERENCES if arguments.source and not arguments.ref else ",".join(DEFAULT)
    asked = usual if arguments.metrics is None else arguments.metrics
    names = [name.strip() for name in asked.split(",") if name.strip()]
    if not names:
        raise Refusal(f"--metrics is empty. Choose from {', '.join(METRICS)}.")
    metrics = {metric.name: metric for metric in (load(name, settings) for name in names)}
    for metric in metrics.values():
        _require_needs(metric, arguments)
    inputs = read_inputs(arguments)
    for metric in metrics.values():
        metric.signature(inputs.references)  # finds a missing stemmer or WordNet before any long work
    pictures = pictures_of(arguments, inputs.sources) if arguments.images and inputs.sources else None

    # What costs money comes last, so that no other metric's refusal throws its answers away.
    found = {
        metric.name: _result(metric, inputs, pictures, arguments)
        for metric in sorted(metrics.values(), key=lambda metric: metric.costs_money)
    }
    results = [found[name] for name in metrics]
    lacking = any(metric.needs_reference for metric in metrics.values())
    notes = [*inputs.notes, *_notes_on_texts(inputs, settings, needs_reference=lacking), *inputs.line_order]
    notes += [note for result in results for note in result.notes]
    notes += [note for metric in metrics.values() for note in metric.notes()]
    if not arguments.language and any(metric.depends_on_language for metric in metrics.values()):
        notes.append(f"The target language is taken to be {DEFAULT_LANGUAGE}. Name another with --language.")
    return Report(list(inputs.systems), results, _invented(arguments, inputs, settings), notes)


def _require_needs(metric: Metric, arguments: argparse.Namespace) -> None:
    if metric.needs_source and not arguments.source:
        raise Refusal(f"{metric.label} reads the source. Give it with --source.")
    if metric.needs_reference and not arguments.ref:
        raise Refusal(f"{metric.label} needs references. Give them with --ref, or choose other --metrics.")
    if isinstance(metric, Learned):
        metric.require_installed()


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"give a number from {low} to {high}")
        return int(text)

    return number


def _settings(arguments: argparse.Namespace, memory: ShortMemory, usage: Counter[str]) -> Settings:
    def filled(paths: Sequence[Path]) -> list[str]:
        lines = [line.strip() for path in paths for line in given(read_lines(path, arguments.encoding))]
        if not lines:
            raise Refusal(f"{paths[0]} is empty. Give a file with text, or leave the option out.")
        return lines

    return Settings(
        language=arguments.language or DEFAULT_LANGUAGE,
        paper=arguments.paper,
        tokenized=arguments.tokenized,
        function_words=frozenset(filled([arguments.function_words])) if arguments.function_words else None,
        wordnet=arguments.wordnet,
        corpus=filled(arguments.corpus) if arguments.corpus else None,
        source_language=arguments.source_language,
        models=model_folders(),
        judge=judge_of(arguments, usage),
        memory=memory,
    )


def _result(
    metric: Metric,
    inputs: Inputs,
    pictures: list[SegmentPicture | None] | None,
    arguments: argparse.Namespace,
) -> ScoredSystems:
    def scores_of(run: OutputFile) -> Scores:
        score = partial(
            metric.score, run.outputs, inputs.references, sources=inputs.sources, pictures=pictures
        )
        try:
            if not isinstance(metric, Learned):
                return score()
            from evalsite.commands._engines import progress_bars

            with progress_bars() as progress:
                return score(progress)
        except Refusal as refusal:
            raise Refusal(f"Cannot score {run.path}. {refusal}") from None

    scores = {system: list(map(scores_of, runs)) for system, runs in inputs.systems.items()}
    gaps: list[str] = []
    assessments = {}
    if isinstance(metric, Learned):
        recalled = {
            system: [
                metric.recall(segments(run.outputs, inputs.references, inputs.sources, pictures))
                for run in runs
            ]
            for system, runs in inputs.systems.items()
        }
        scores, gaps = on_shared_listings(metric, scores, recalled)
        assessments = {system: runs[0] for system, runs in recalled.items() if metric.marks_errors}
    statistics = {system: [run.statistics for run in runs] for system, runs in scores.items()}
    tested = statistics if arguments.significance else {}
    intervals = summaries(metric, tested, seed=arguments.seed)
    tests = compare(metric, tested, trials=arguments.trials, seed=arguments.seed)
    notes = metric.notes_on([run for runs in statistics.values() for run in runs])
    return ScoredSystems(metric, scores, intervals, tests, [*gaps, *notes], assessments)


def _invented(
    arguments: argparse.Namespace, inputs: Inputs, settings: Settings
) -> dict[str, list[InventedWord]]:
    if not arguments.invented_words:
        return {}
    known = vocabulary([text for texts in inputs.references for text in texts], settings)
    for path in arguments.invented_words:
        known |= vocabulary(read_lines(path, arguments.encoding), settings)
    return {
        name: invented_words(
            [" ".join(texts) for texts in zip(*(run.outputs for run in runs), strict=True)], known, settings
        )
        for name, runs in inputs.systems.items()
    }


def _notes_on_texts(inputs: Inputs, settings: Settings, *, needs_reference: bool) -> Iterator[str]:
    if blank := [number for number, text in enumerate(inputs.sources or [], 1) if not text.strip()]:
        yield f"Without a source: {counted(len(blank), 'text')}, first on line {blank[0]}."
    missing = [number for number, texts in enumerate(inputs.references, 1) if not given(texts)]
    if missing and needs_reference:
        texts = counted(len(missing), "text")
        yield f"Left out for lack of a reference: {texts}, first on line {missing[0]}."
    reference_text = "".join(text for texts in inputs.references for text in texts)
    sample = reference_text[:10_000]
    splits = settings.tokenized or settings.primary_language in CHINESE | JAPANESE
    if not splits and len(HAN_OR_KANA.findall(sample)) > len(sample) / 3:
        yield "The references look Chinese or Japanese. To split them into words, give --language zh or ja."
    decomposed = [] if unicodedata.is_normalized("NFC", reference_text) else ["the references"]
    for run in (run for runs in inputs.systems.values() for run in runs):
        if empty := [number for number, output in enumerate(run.outputs, 1) if not output.strip()]:
            outputs = counted(len(empty), "empty output")
            yield f"{run.path} has {outputs}, first on line {empty[0]}. Empty outputs are scored."
        if not unicodedata.is_normalized("NFC", "\n".join(run.outputs)):
            decomposed.append(str(run.path))
    if decomposed:
        yield (
            f"Not in Unicode's form NFC: {', '.join(decomposed)}. "
            "As in sacreBLEU, a letter with a separate accent does not match the composed one."
        )
