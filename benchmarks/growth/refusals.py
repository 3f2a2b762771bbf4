"""Files past a limit, each refused by a reader in a fresh process, whose start and imports count too."""

import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.reporting import report
from core.errors import Refusal
from exchange.formats.files import InputFile
from exchange.formats.listings import Choices, read_listings
from exchange.formats.outputs import OutputsFile
from exchange.formats.scores import read_scores
from exchange.formats.set_index import SetIndex
from tests.exchange.formats.oversized import LONG_CELL, LONG_NAME, MANY_LISTINGS, write

OTHER_READERS = ("outputs", "scores", "judgments")
# Only listings come as XML or in a zip. Judgments in XML pass through the same check.
TABLES = ("lines.csv", "string.jsonl", "cell.xlsx", "name.csv")


def refuse(reader: str, path: Path) -> tuple[str, float, float]:
    """The message, the CPU seconds and the peak in MB."""
    file, index = InputFile.at(path), SetIndex(["1", "2"], ["chair", "table"])
    try:
        if reader == "listings":
            for _ in read_listings([file]).listings():
                pass
        elif reader == "outputs":
            OutputsFile(file, index, Choices()).read()
        elif reader == "scores":
            read_scores(file, index)
        else:
            from exchange.formats.judgments import read_judgments

            read_judgments(path)
    except Refusal as refusal:
        # getrusage would count the parent's peak too.
        (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return str(refusal), time.process_time(), int(kilobytes) * 1024 / 1e6
    sys.exit(f"{path.name} was accepted as {reader}.")


def measure(project: object, admin: object, share: float) -> list[bool]:
    met = []
    for case, files, size, cause in (
        ("A cell of 400 MB", LONG_CELL, round(400e6 * share), "has a cell or line of more than"),
        ("A column's name of 1 MB", LONG_NAME, 1_000_000, "the limit is 1,000"),
        ("1,000,001 listings", MANY_LISTINGS, 1_000_001, "more than 1,000,000 listings"),
    ):
        for name, content in files.items():
            with TemporaryDirectory() as folder:
                path = write(Path(folder, name), content(size))
                for reader in ("listings", *(OTHER_READERS if name in TABLES else ())):
                    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                        message, seconds, megabytes = pool.submit(refuse, reader, path).result()
                    assert cause in message, message
                    note = f"{megabytes:.0f} MB{'' if megabytes <= 600 else ' (target: at most 600; MISSED)'}"
                    met.append(report(f"{case}, {name} as {reader}", seconds, "s", at_most=8, note=note))
                    met.append(megabytes <= 600)
    return met
