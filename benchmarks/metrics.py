"""`evalsite score` against sacreBLEU on WMT22 English-German: three systems, BLEU, chrF3, TER, 10,000 trials.

Times are CPU seconds, and each target is a ratio within this run.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

# As `evalsite score` does for itself. It holds for sacreBLEU too, so no idle thread counts for either.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import sacrebleu

from benchmarks import DATA
from benchmarks.reporting import report
from evalsite.cli import main
from exchange.formats.lines import read_lines
from translation.metrics import METRICS, Settings, load

FOLDER = DATA / "metrics" / "wmt22"
REFERENCE = FOLDER / "en-de.ref.A.txt"
SYSTEMS = [FOLDER / f"en-de.hyp.{name}.txt" for name in ("OpenNMT", "PROMT", "Online-W")]
THEIR_NAMES = {"bleu": "BLEU", "chrf3": "chrF3", "ter": "TER"}
REPEATS = 3


def command(*arguments: object) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, "-m", *map(str, arguments)], capture_output=True, text=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def ours(reference: Path, systems: list[Path]) -> tuple[float, dict]:
    seconds, output = command(
        "evalsite", "score", "--ref", reference, "--hyp", *systems, "--significance", "--json"
    )
    return seconds, json.loads(output)


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def median(seconds: list[float]) -> float:
    return sorted(seconds)[len(seconds) // 2]


def report_speed(name: str, seconds: float, their_seconds: float, target: float) -> bool:
    note = f"{seconds:.2f} s against {their_seconds:.1f} s"
    return report(name, their_seconds / seconds, "times faster", at_least=target, note=note)


def whole_command() -> list[bool]:
    options = "-m bleu chrf ter --chrf-beta 3 --paired-ar --paired-ar-n 10000 -f json"
    their_seconds, output = command("sacrebleu", REFERENCE, "-i", *SYSTEMS, *options.split())
    _, result = ours(REFERENCE, SYSTEMS)  # also fills the cache of compiled code
    seconds = median([ours(REFERENCE, SYSTEMS)[0] for _ in range(REPEATS)])
    gap = max(
        abs(result["systems"][path.name][name]["score"] - theirs[label]["score"])
        for path, theirs in zip(SYSTEMS, json.loads(output), strict=True)
        for name, label in THEIR_NAMES.items()
    )
    return [
        report_speed("Whole command", seconds, their_seconds, 5),
        report("Largest difference in score", gap, at_most=1e-8),
    ]


def ter_alone() -> bool:
    reference, runs = read_lines(REFERENCE), [read_lines(path) for path in SYSTEMS]
    references, ter, theirs = (
        [[text] for text in reference],
        load("ter"),
        sacrebleu.TER(references=[reference]),
    )
    ter.score(runs[0], references)
    their_seconds = sum(timed(theirs.corpus_score, run, None) for run in runs)
    seconds = median([sum(timed(ter.score, run, references) for run in runs) for _ in range(REPEATS)])
    return report_speed("TER, warm and in process", seconds, their_seconds, 30)


def ten_times_the_input() -> bool:
    """In process, since the command's start-up would hide the growth."""

    def seconds(folder: Path, copies: int) -> float:
        paths = [folder / path.name for path in (REFERENCE, *SYSTEMS)]
        for original, path in zip((REFERENCE, *SYSTEMS), paths, strict=True):
            path.write_bytes(original.read_bytes() * copies)
        with redirect_stdout(StringIO()):
            return timed(succeed, ["score", "--significance", "--ref", paths[0], "--hyp", *paths[1:]])

    with tempfile.TemporaryDirectory() as folder:
        small = median([seconds(Path(folder), 1) for _ in range(REPEATS)])
        large = seconds(Path(folder), 10)
    note = f"{large:.1f} s against {small:.2f} s"
    return report("Ten times the input", large / small, "times as long", at_most=12, note=note)


def succeed(arguments: list[object]) -> None:
    if main(list(map(str, arguments))):
        sys.exit("evalsite score failed")


def repeated_word() -> bool:
    references = [" ".join(["new"] * count) for count in (500, 499, 250)] + [
        "new red new dress , new size new"
    ]
    slowest = {}
    for name in METRICS:
        metric = load(name, Settings("en", corpus=references))
        if metric.needs_source:  # it runs a model, and matches no words
            continue
        metric.score(["new red new"] * len(references), [[text] for text in references])
        slowest[name] = max(timed(metric.score, references[:1], [[text]]) for text in references)
    name = max(slowest, key=slowest.__getitem__)
    return report(f"One word 500 times, in the slowest metric ({name})", slowest[name], "s", at_most=2)


if __name__ == "__main__":
    sys.exit(not all([*whole_command(), ter_alone(), ten_times_the_input(), repeated_word()]))
