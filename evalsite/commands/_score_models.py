"""What `evalsite score` needs for the metrics that read the source."""

import argparse
import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from core.errors import Refusal
from core.serialization import restore
from core.wording import counted
from translation.metrics.assessments import Assessment, JudgeModel, ShortMemory
from translation.metrics.base import Metric, Scores
from translation.metrics.segments import SegmentPicture


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--source-language", metavar="TAG", default="", help="for similarity and judge")
    parser.add_argument(
        "--judge",
        metavar="KIND:MODEL",
        help="openai:MODEL or anthropic:MODEL; the key is EVALSITE_SERVICE_KEY",
    )
    parser.add_argument("--base-url", metavar="URL", default="", help="of the judge (default: the service's)")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="the most in an answer of the judge")
    parser.add_argument(
        "--images",
        type=Path,
        metavar="LIST",
        help="for the judge: a picture's path, or nothing, on each line",
    )
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FILE",
        help="keeps what the models said, so a text is assessed only once",
    )


def judge_of(arguments: argparse.Namespace, usage: Counter[str]) -> JudgeModel | None:
    if not arguments.judge:
        return None
    from evalsite import variables
    from evalsite.commands._engines import say
    from translation.translators import get_kind, open_chat
    from translation.translators.connection import OpenConnection
    from translation.translators.patience import Patience

    kind, _, model = arguments.judge.partition(":")
    if not model:
        raise Refusal("Name the judge as KIND:MODEL, such as openai:MODEL or anthropic:MODEL.")
    # Whoever runs a command may reach what their machine reaches.
    given = OpenConnection(
        kind, arguments.base_url, variables.text("EVALSITE_SERVICE_KEY"), allow_private=True
    )
    chat = open_chat(given, model, {"max_tokens": arguments.max_tokens})
    host, sees = get_kind(kind).completed(given).host, bool(arguments.images)
    return JudgeModel(kind, model, host, lambda: chat, sees, patience=Patience(say), count=usage.update)


def pictures_of(arguments: argparse.Namespace, sources: Sequence[str]) -> list[SegmentPicture | None]:
    from evalsite.commands._engines import read_pictures

    return [
        SegmentPicture(hashlib.sha256(file.read_bytes()).hexdigest(), partial(_as_jpeg, file))
        if file
        else None
        for file in read_pictures(arguments.images, arguments.source, sources, arguments.encoding)
    ]


def _as_jpeg(file: Path) -> bytes:
    from listings.picture_files import prepare_picture

    return prepare_picture(file.read_bytes(), str(file)).screen


class FileMemory(ShortMemory):
    """A line of JSON for each assessment. Those without a score are made again by the next command."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        text = path.read_text("utf-8", "replace") if path.exists() else ""
        for line in filter(None, text.split("\n")):
            if not (line.startswith('{"key": "') or '{"key": "'.startswith(line)):
                raise Refusal(f"{path} was not written by --keep. Name another file.")
            try:
                stored = json.loads(line)
            except ValueError:
                continue  # the command was killed as it wrote this
            if stored.get("score") is not None:
                self.known[stored["key"]] = restore(Assessment, stored)
        self._append("\n" if text and not text.endswith("\n") else "")

    def keep(self, assessments: Mapping[str, Assessment]) -> None:
        super().keep(assessments)
        self._append(
            "".join(json.dumps({"key": key, **asdict(one)}) + "\n" for key, one in assessments.items())
        )

    def _append(self, text: str) -> None:
        try:
            with self.path.open("a", encoding="utf-8") as stream:
                stream.write(text)
        except OSError as error:
            raise Refusal(f"{self.path} cannot be written: {error.strerror}.") from None


def on_shared_listings(
    metric: Metric, scores: dict[str, list[Scores]], recalled: dict[str, list[list[Assessment | None]]]
) -> tuple[dict[str, list[Scores]], list[str]]:
    """Where an output has no score, no system's total counts the listing. The notes say so."""
    notes = []
    for system, runs in recalled.items():
        if failed := [(at, one) for run in runs for at, one in enumerate(run, 1) if one and one.problem]:
            (line, first), outputs = failed[0], counted(len(failed), "output")
            notes.append(
                f"{metric.label} has no score for {outputs} of {system}, first on line {line}. "
                f"{first.problem}"
            )
    scored = [run.statistics[:, :1] for runs in scores.values() for run in runs if run.scored]
    if not notes or len(scored) < 2:
        return scores, notes
    shared = np.min(scored, axis=0)
    notes.append(f"{metric.label}'s totals cover the {counted(int(shared.sum()), 'text')} scored for all.")
    return {
        system: [
            replace(
                metric.scores(run.signature, np.where(shared, run.statistics, 0)), sentences=run.sentences
            )
            for run in runs
        ]
        for system, runs in scores.items()
    }, notes
