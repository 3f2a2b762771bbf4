"""What `evalsite train` and `evalsite translate` share: engines' options, aligned files, and progress."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from core.errors import Refusal
from core.progress import Progress
from exchange.formats.lines import read_lines
from translation.engines import all_engines
from translation.engines.description import Option

LIST_HELP = "one picture path per line, relative to LIST; an empty line for none"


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
    names = [line.strip().replace("\\", "/") for line in read_beside(path, source, sources, encoding)]
    pictures = [path.parent / name if name else None for name in names]
    for number, picture in enumerate(pictures, 1):
        if picture and not picture.is_file():
            raise Refusal(
                f"{path.name}, line {number}: there is no file {picture}. "
                "Paths are relative to the list; leave the line empty for a text without a picture."
            )
    return pictures


def read_beside(path: Path, source: Path, sources: Sequence[str], encoding: str | None) -> list[str]:
    """One line for each source. The files may differ only in blank lines at their ends."""
    lines = read_lines(path, encoding)
    if any(line.strip() for line in [*lines[len(sources) :], *sources[len(lines) :]]):
        raise Refusal(
            f"{source.name} has {len(sources):,} lines but {path.name} has {len(lines):,}. "
            "They must match line by line."
        )
    return lines[: len(sources)] + [""] * (len(sources) - len(lines))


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
