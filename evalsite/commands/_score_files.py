"""The texts and systems that the files of `evalsite score` and `evalsite check` hold."""

import argparse
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from core.errors import Refusal
from core.wording import counted
from exchange.formats.listings import ColumnRole
from exchange.formats.scored_texts import Texts, in_order_of, notes_on_order, read_texts
from translation.metrics.segments import given


@dataclass(frozen=True)
class OutputFile:
    path: Path
    outputs: list[str]


@dataclass(frozen=True)
class Inputs:
    references: list[tuple[str, ...]]  # for each listing; in `evalsite check`, its source
    systems: dict[str, list[OutputFile]]
    notes: list[str]  # on how the files were read
    line_order: list[str]  # on those whose order the texts do not confirm
    sources: list[str] | None  # of `evalsite score`


def read_inputs(arguments: argparse.Namespace) -> Inputs:
    return read_systems(arguments.ref, ColumnRole.REFERENCE, arguments, arguments.source)


def read_systems(
    paths: list[Path], role: ColumnRole, arguments: argparse.Namespace, source: Path | None = None
) -> Inputs:
    """The systems of `arguments` beside the references or the sources in `paths`."""
    system_files = _system_files(arguments)
    wanted = [(path, role) for path in paths] + ([(source, ColumnRole.SOURCE)] if source else [])
    wanted += [(path, ColumnRole.OUTPUT) for own in system_files.values() for path in own]
    read = {key: read_texts(*key, arguments.encoding) for key in dict.fromkeys(wanted)}
    first = read[wanted[0]]
    files = {key: texts if texts is first else in_order_of(first, texts) for key, texts in read.items()}
    count = _count_listings(files)
    columns = [cells[:count] for path in paths for cells in files[path, role].columns.values()]
    references = list(zip(*columns, strict=True)) or [()] * count
    sources = None
    if source:
        sources, *others = (cells[:count] for cells in files[source, ColumnRole.SOURCE].columns.values())
        if others or not given(sources):
            raise Refusal(f"{source} must hold one source text for each output.")
    if paths and not any(map(given, references)):
        raise Refusal(f"{paths[0]} holds no {role}. Give a file with one {role} per line.")
    systems = {}
    for name, own in system_files.items():
        runs = {
            (position, column): OutputFile(path, cells[:count])
            for position, path in enumerate(own)
            for column, cells in files[path, ColumnRole.OUTPUT].columns.items()
        }
        if len(runs) == len(own):
            systems[name] = list(runs.values())
        elif len(own) == 1:
            systems |= {f"{name}: {column}": [run] for (_, column), run in runs.items()}
        else:
            raise Refusal(f"A file of --system {name} holds several systems. Give it with --hyp instead.")
    notes = [note for texts in files.values() for note in texts.notes]
    return Inputs(references, systems, notes, notes_on_order(list(files.values()), count), sources)


def _count_listings(files: dict[tuple[Path, ColumnRole], Texts]) -> int:
    """Editors leave blank lines at the end. Those past the end of another file belong to no listing."""
    columns = [(path, cells) for (path, _), texts in files.items() for cells in texts.columns.values()]
    shortest, count = min(((path, len(cells)) for path, cells in columns), key=lambda each: each[1])
    for path, cells in columns:
        if given(cells[count:]):
            raise Refusal(
                f"{shortest} has {counted(count, 'line')} but {path} has {len(cells)}. "
                "Every file needs one line for each text, an empty one where it has none."
            )
    return count


def _system_files(arguments: argparse.Namespace) -> dict[str, list[Path]]:
    """A system is named after its file, with the folder if two files share a name."""
    paths: list[Path] = arguments.hyp or []
    namesakes = Counter(path.name for path in set(paths))
    named = [(path.name if namesakes[path.name] == 1 else str(path), [path]) for path in paths]
    for name, *files in arguments.system or []:
        if not files:
            raise Refusal(f"--system {name} has no file. Give a name, then a file for each run.")
        named.append((name, [Path(file) for file in files]))
    if not named:
        raise Refusal("There is nothing to score. Give the systems' outputs with --hyp.")
    systems: dict[str, list[Path]] = {}
    for position, (name, files) in enumerate(named, 1):
        systems[f"{name} ({position})" if name in systems else name] = files
    return systems
