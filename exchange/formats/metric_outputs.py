"""What `comet-score` and mt-metrics-eval write: each system's scores, in the order of the listings."""

import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from core.errors import Refusal
from core.text import storable
from exchange.formats.files import InputFile
from exchange.formats.numbers import parse_number
from exchange.formats.set_index import SetIndex

_COMET_LINE = re.compile(r"(.+?)[\t ,;]+Segment (\d{1,9})[\t ,;]+\"?score: *([^\s;\"]+)", re.IGNORECASE)
_COMET_MEAN = re.compile(r"[^\t]+\tscore: *\S+", re.IGNORECASE)
_COMET_JSON = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\[\s*\{\s*"(src|mt|ref|COMET)"')
_SYSTEM_LINE = re.compile(r'"?([^\t,;"]+?)"?(?: *[\t,;] *| +)"?([^\s;"]+)"?')
_LEVEL = re.compile(r"(.*)\.(seg|sys|doc|domain)\.score", re.IGNORECASE)


@dataclass(frozen=True)
class MetricOutput:
    metric: str
    systems: dict[str, list[float | None]]
    has_titles: bool = False  # which were checked against the set's


def read_metric_output(file: InputFile, text: str, index: SetIndex) -> MetricOutput | None:
    """None for a file that neither tool wrote."""
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if _COMET_JSON.match(text):
        found = _comet_json(file, text, index)
    else:
        found = _comet_lines(file, lines) or _system_blocks(file, lines, index)
    for system, scores in found.systems.items() if found else ():
        if len(scores) != len(index.ids):
            raise Refusal(
                f"{file.name} has {len(scores):,} scores for {system}, but the set has {len(index.ids):,} "
                f"{index.noun}s. Score one line for each {index.noun}, in the set's order."
            )
    return found


def _comet_lines(file: InputFile, lines: list[tuple[int, str]]) -> MetricOutput | None:
    """Read the segments' scores that `comet-score` prints, passing over its other lines."""
    segments: dict[str, dict[int, float | None]] = {}
    for number, line in lines:
        if "segment " in line.lower() and (parts := _COMET_LINE.match(line[:1000])):
            scores = segments.setdefault(parts[1], {})
            if int(parts[2]) in scores:
                raise Refusal(
                    f"{file.name}, line {number} scores segment {parts[2]} of {parts[1]} a second time. "
                    "Upload each run of COMET by itself."
                )
            scores[int(parts[2])] = _number(parts[3].rstrip(","), file, number)
    if not segments and any(_COMET_MEAN.fullmatch(line) for _, line in lines):
        raise Refusal(f"{file.name} has only the systems' means. Run comet-score without --only_system.")
    for path, scores in segments.items():
        if missing := set(range(len(scores))) - set(scores):
            raise Refusal(
                f"{file.name} lacks segment {min(missing)} of {path}. Upload all of COMET's output."
            )
    systems = {path: [scores[at] for at in range(len(scores))] for path, scores in segments.items()}
    return MetricOutput("COMET", systems) if systems else None


def _comet_json(file: InputFile, text: str, index: SetIndex) -> MetricOutput | None:
    """Read what `comet-score --to_json` writes, and check its source texts against the titles."""
    try:
        given: dict[str, list[dict[str, Any]]] = json.loads(text)
        systems = {
            storable(path): [parse_number(str(segment["COMET"])) for segment in segments]
            for path, segments in given.items()
        }
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    for segments in given.values():
        for position, segment in enumerate(segments[: len(index.ids)]):
            if index.contradicts(source := storable(str(segment.get("src", ""))), position):
                raise Refusal(
                    f"{file.name}: segment {position} is “{source[:80]}”, where the set has "
                    f"“{index.sources[position][:80]}”. Score the {index.noun}s in the set's order."
                )
    has_titles = all(segment.get("src") for segments in given.values() for segment in segments)
    return MetricOutput("COMET", systems, has_titles)


def _system_blocks(file: InputFile, lines: list[tuple[int, str]], index: SetIndex) -> MetricOutput | None:
    """mt-metrics-eval's METRIC.seg.score: a system and a score on each line, and `None` for a gap."""
    level = _LEVEL.fullmatch(file.plain_name.name)
    if level and level[2].lower() != "seg":
        raise Refusal(f"{file.name} has no segment-level scores. Upload {level[1]}.seg.score instead.")
    systems: dict[str, list[float | None]] = {}
    for _, line in lines:
        parts = _SYSTEM_LINE.fullmatch(line) if len(line) < 300 else None
        try:
            if parts is None or (
                not level and (index.position_of(parts[1]) is not None or index.has_title(parts[1]))
            ):
                return None
            systems.setdefault(parts[1], []).append(parse_number(parts[2]))
        except ValueError:
            return None
    # Without the name's ending, only a name that recurs shows that it is a system's.
    are_names = all(any(map(str.isalpha, name)) for name in systems) and len(systems) * 2 <= len(lines)
    if not systems or not (level or are_names):
        return None
    return MetricOutput(level[1] if level else file.stem, systems)


def _number(text: str, file: InputFile, line: int) -> float | None:
    try:
        return parse_number(text)
    except ValueError:
        raise Refusal(f"{file.name}, line {line}: “{text[:40]}” is not a number. Correct it.") from None


def names_in_path(path: str) -> list[str]:
    """COMET calls a system by the path of its outputs. These may be its name, the likeliest first."""
    whole = PurePosixPath(path.replace("\\", "/"))
    return [path, whole.name, whole.stem, PurePosixPath(whole.stem).stem, whole.parent.name]
