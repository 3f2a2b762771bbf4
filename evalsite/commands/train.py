"""`evalsite train`: a model from line-aligned files."""

import argparse
from pathlib import Path

from evalsite.commands._engines import (
    LIST_HELP,
    add_engine_options,
    chosen_options,
    progress_bars,
    read_beside,
    read_pictures,
    say,
)
from exchange.formats.lines import read_lines
from translation.engines import ENGINES, get_engine
from translation.engines.base import MAX_TOKENS, CurvePoint, Monitor, Pair, TrainingData
from translation.metrics.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def file(flag: str, summary: str, *, required: bool = False, metavar: str = "FILE") -> None:
        parser.add_argument(flag, type=Path, metavar=metavar, required=required, help=summary)

    parser.add_argument("engine", choices=ENGINES, metavar="ENGINE", help=", ".join(ENGINES))
    file("--source", "training sources, one per line", required=True)
    file("--target", "their translations", required=True)
    file("--dev-source", "sources for tuning and early stopping", required=True)
    file("--dev-target", "their translations", required=True)
    file("--images", LIST_HELP, metavar="LIST")
    file("--dev-images", "the same for the dev set", metavar="LIST")
    file("--monolingual", "more text in the target language, for PBSMT's language model")
    for flag, lines in {"--test-source": "test sources", "--test-target": "their references"}.items():
        summary = f"{lines}, to leave out of all training text; may be given more than once"
        parser.add_argument(flag, type=Path, metavar="FILE", action="append", default=[], help=summary)
    file("--out", "the model's folder; the same command resumes there", required=True, metavar="MODEL")
    parser.add_argument("--tokenized", action="store_true", help="the text is tokenised: leave it as it is")
    parser.add_argument("--source-language", default="en", metavar="TAG", help="default: %(default)s")
    parser.add_argument("--target-language", default="de", metavar="TAG", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--encoding", metavar="NAME", help="of the files, if it is not found by itself")
    add_engine_options(parser, translating=False)


def run(arguments: argparse.Namespace) -> None:
    from translation.engines.training import data_for, train

    engine, options = get_engine(arguments.engine), chosen_options(arguments)
    settings = engine.settings(options)
    engine.check_installed()
    for language in (arguments.source_language, arguments.target_language):
        Settings(language=language)  # or the site would refuse the finished model
    data = _read_data(arguments)
    if arguments.images and not engine.uses_pictures:
        say(f"{engine.label} does not use pictures, so --images is ignored.")
    if arguments.images and engine.uses_pictures and not arguments.dev_images:
        say("Without --dev-images, the best checkpoint is chosen by how it translates without pictures.")
    if data.monolingual and not engine.uses_monolingual:
        say(f"{engine.label} ignores --monolingual. Back-translate that text and add it to the pairs.")
    used, left_out = data_for(engine, data)
    for sentence in left_out.sentences:
        say(sentence)
    if used.monolingual and not arguments.test_target:
        say("Warning: the monolingual text may hold your test references. --test-target leaves them out.")
    if about_dev := engine.dev_warning(settings, len(used.dev)):
        say(f"Warning: {about_dev}")

    with progress_bars() as progress:
        record = train(engine.name, data, arguments.out, options, monitor=Monitor(progress, _say_dev_bleu))
    if record.skipped_pairs:
        say(f"Pairs left out as empty or longer than {MAX_TOKENS} words: {record.skipped_pairs:,}.")
    print(f"{engine.label}, {record.pairs:,} pairs, dev BLEU {record.dev_bleu:.1f}: {arguments.out}")


def _read_data(arguments: argparse.Namespace) -> TrainingData:
    def pairs(source: Path, target: Path, images: Path | None) -> list[Pair]:
        sources = read_lines(source, arguments.encoding)
        targets = read_beside(target, source, sources, arguments.encoding)
        images = images if get_engine(arguments.engine).uses_pictures else None
        pictures = read_pictures(images, source, sources, arguments.encoding)
        return [Pair(*row) for row in zip(sources, targets, pictures, strict=True)]

    tests = [*arguments.test_source, *arguments.test_target]
    return TrainingData(
        pairs(arguments.source, arguments.target, arguments.images),
        pairs(arguments.dev_source, arguments.dev_target, arguments.dev_images),
        read_lines(arguments.monolingual, arguments.encoding) if arguments.monolingual else (),
        source_language=arguments.source_language,
        target_language=arguments.target_language,
        tokenized=arguments.tokenized,
        seed=arguments.seed,
        description=f"{arguments.source.name} and {arguments.target.name}",
        test=[line for path in tests for line in read_lines(path, arguments.encoding)],
    )


def _say_dev_bleu(point: CurvePoint) -> None:
    if point.dev_bleu is not None:
        loss = "" if point.loss is None else f"loss {point.loss:.2f}, "
        say(f"Step {point.step:,}: {loss}dev BLEU {point.dev_bleu:.1f}")
