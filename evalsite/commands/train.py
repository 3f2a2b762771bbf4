"""`evalsite train`: a model from line-aligned files. `evalsite translate` shares its helpers."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from core.errors import Refusal
from core.progress import Progress
from exchange.formats.lines import read_lines
from translation.engines import ENGINES, all_engines, get_engine
from translation.engines.base import MAX_TOKENS, CurvePoint, Monitor, Pair, TrainingData
from translation.engines.description import Option
from translation.engines.overlap import in_training_data
from translation.metrics.settings import Settings

LIST_HELP = "one picture path per line, relative to LIST; an empty line for none"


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
    file("--test-source", "test sources, only to warn if they occur in the training data")
    file("--out", "the model's folder; the same command resumes there", required=True, metavar="MODEL")
    parser.add_argument("--tokenized", action="store_true", help="the text is tokenised: leave it as it is")
    parser.add_argument("--source-language", default="en", metavar="TAG", help="default: %(default)s")
    parser.add_argument("--target-language", default="de", metavar="TAG", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--encoding", metavar="NAME", help="of the files, if it is not found by itself")
    add_engine_options(parser, translating=False)


def run(arguments: argparse.Namespace) -> None:
    from translation.engines.training import train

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
    if about_dev := engine.dev_warning(settings, len(data.dev)):
        say(f"Warning: {about_dev}")
    for path in filter(None, [arguments.dev_source, arguments.test_source]):
        warn_of_overlap(path, in_training_data(data, read_lines(path, arguments.encoding)))

    with progress_bars() as progress:
        record = train(engine.name, data, arguments.out, options, monitor=Monitor(progress, _say_dev_bleu))
    if record.skipped_pairs:
        say(f"Pairs left out as empty or longer than {MAX_TOKENS} words: {record.skipped_pairs:,}.")
    print(f"{engine.label}, {record.pairs:,} pairs, dev BLEU {record.dev_bleu:.1f}: {arguments.out}")


def add_engine_options(parser: argparse.ArgumentParser, *, translating: bool) -> None:
    groups: dict[str, argparse._ArgumentGroup] = {}
    for name, option in _options().items():
        if translating and not option.translating:
            continue
        users = " and ".join(e.name for e in all_engines() if any(o.name == name for o in e.options))
        if users not in groups:
            groups[users] = parser.add_argument_group(f"options of {users}")
        flag, summary = f"--{name.replace('_', '-')}", option.help.replace("%", "%%")
        if option.default is not None and not translating:
            summary += f" Default: {option.default}."
        if option.type is bool:
            groups[users].add_argument(flag, action=argparse.BooleanOptionalAction, help=summary)
        else:
            metavar = None if option.choices else "FOLDER" if option.type is str else "N"
            choices = option.choices or None
            groups[users].add_argument(flag, type=option.type, choices=choices, metavar=metavar, help=summary)


def chosen_options(arguments: argparse.Namespace) -> dict[str, object]:
    return {name: value for name in _options() if (value := getattr(arguments, name, None)) is not None}


def read_pictures(
    path: Path | None, source: Path, sources: Sequence[str], encoding: str | None
) -> list[Path | None]:
    if path is None:
        return [None] * len(sources)
    names = [line.strip().replace("\\", "/") for line in _read_beside(path, source, sources, encoding)]
    pictures = [path.parent / name if name else None for name in names]
    for number, picture in enumerate(pictures, 1):
        if picture and not picture.is_file():
            raise Refusal(
                f"{path.name}, line {number}: there is no file {picture}. "
                "Paths are relative to the list; leave the line empty for a listing without a picture."
            )
    return pictures


def warn_of_overlap(path: Path, positions: Sequence[int]) -> None:
    if positions:
        say(
            f"Warning: the training data has {len(positions):,} of the lines of {path.name} "
            f"(the first is line {positions[0] + 1}). Scores on them flatter the system."
        )


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar on standard error, which starts again for each stage. A log file gets it twice a minute."""
    interval = 0.2 if sys.stderr.isatty() else 30
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    bars: list[tqdm] = []

    def progress(done: float, total: float, message: str = "") -> None:
        if bars and (bars[0].total != total or done < bars[0].n):
            bars.pop().close()
        if not bars:
            bars.append(
                tqdm(
                    desc=message,
                    total=total,
                    initial=done,
                    bar_format=layout,
                    leave=False,
                    miniters=0,
                    mininterval=interval,
                    maxinterval=60,
                )
            )
        bars[0].set_description_str(message, refresh=False)
        bars[0].update(done - bars[0].n)

    try:
        yield progress
    finally:
        for bar in bars:
            bar.close()


def _options() -> dict[str, Option]:
    return {option.name: option for engine in all_engines() for option in engine.options}


def _read_data(arguments: argparse.Namespace) -> TrainingData:
    def pairs(source: Path, target: Path, images: Path | None) -> list[Pair]:
        sources = read_lines(source, arguments.encoding)
        targets = _read_beside(target, source, sources, arguments.encoding)
        images = images if get_engine(arguments.engine).uses_pictures else None
        pictures = read_pictures(images, source, sources, arguments.encoding)
        return [Pair(*row) for row in zip(sources, targets, pictures, strict=True)]

    return TrainingData(
        pairs(arguments.source, arguments.target, arguments.images),
        pairs(arguments.dev_source, arguments.dev_target, arguments.dev_images),
        read_lines(arguments.monolingual, arguments.encoding) if arguments.monolingual else (),
        source_language=arguments.source_language,
        target_language=arguments.target_language,
        tokenized=arguments.tokenized,
        seed=arguments.seed,
        description=f"{arguments.source.name} and {arguments.target.name}",
    )


def _read_beside(path: Path, source: Path, sources: Sequence[str], encoding: str | None) -> list[str]:
    """One line for each source. The files may differ only in blank lines at their ends."""
    lines = read_lines(path, encoding)
    if any(line.strip() for line in [*lines[len(sources) :], *sources[len(lines) :]]):
        raise Refusal(
            f"{source.name} has {len(sources):,} lines but {path.name} has {len(lines):,}. "
            "They must match line by line."
        )
    return lines[: len(sources)] + [""] * (len(sources) - len(lines))


def _say_dev_bleu(point: CurvePoint) -> None:
    if point.dev_bleu is not None:
        loss = "" if point.loss is None else f"loss {point.loss:.2f}, "
        say(f"Step {point.step:,}: {loss}dev BLEU {point.dev_bleu:.1f}")
