"""Files past a limit, refused by a web server as listings, and by the other readers in a fresh process."""

import os
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import requests
from django.db.models import Model

from benchmarks.load_site import cpu_seconds
from benchmarks.reporting import report
from core.errors import Refusal
from exchange.formats.files import InputFile
from exchange.formats.listings import Choices
from exchange.formats.outputs import OutputsFile
from exchange.formats.scores import read_scores
from exchange.formats.set_index import SetIndex
from tests.exchange.formats.oversized import (
    FAR_CELL,
    LONG_CELL,
    LONG_NAME,
    MANY_COLUMNS,
    MANY_FILES,
    MANY_LANGUAGES,
    MANY_LISTINGS,
    MANY_PARTS,
    MANY_ROWS,
    MANY_SYSTEMS,
    write,
)
from tests.production.site import Site

UPLOAD = "an upload"
# Only listings come as XML or in a zip. Judgments in XML pass through the same check.
TABLES = ("lines.csv", "string.jsonl", "cell.xlsx", "name.csv", *MANY_ROWS, "columns.csv", "stray.xlsx")
READERS = dict.fromkeys(TABLES, (UPLOAD, "outputs", "scores", "judgments")) | {
    "outputs.csv": ("outputs", "judgments")
}


def peak_megabytes(pid: int) -> float:
    # getrusage would count the parent's peak too.
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) * 1024 / 1e6


def refuse(reader: str, path: Path) -> tuple[str, float, float]:
    """The message, the CPU seconds and the peak in MB."""
    file, index = InputFile.at(path), SetIndex(["1", "2"], ["chair", "table"])
    try:
        if reader == "outputs":
            OutputsFile(file, index, Choices()).read()
        elif reader == "scores":
            read_scores(file, index)
        else:
            from exchange.formats.judgments import read_judgments

            read_judgments(path)
    except Refusal as refusal:
        return str(refusal), time.process_time(), peak_megabytes(os.getpid())
    sys.exit(f"{path.name} was accepted as {reader}.")


def upload(path: Path, project_id: int, token: str) -> tuple[str, float, float]:
    """As `refuse`, for a new server's process. It receives the file, and is asked for a preview."""
    with Site(path.parent / "site", EVALSITE_DATA_DIR=os.environ["EVALSITE_DATA_DIR"]) as site:
        pid = site.gunicorn(EVALSITE_WEB_PROCESSES="1").pid
        (worker,) = map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
        before, api, headers = cpu_seconds(worker), f"{site.url}/api/v1", {"Authorization": f"Bearer {token}"}
        with path.open("rb") as file:
            sent = requests.post(
                f"{api}/projects/{project_id}/uploads/", files={"files": file}, headers=headers
            )
        preview = f"{api}/uploads/{sent.json().get('id')}/preview/"
        choices = {"parts": ["all"]} if path.name in MANY_PARTS else {}
        reply = requests.patch(preview, json=choices, headers=headers) if sent.ok else sent
        return reply.text, cpu_seconds(worker) - before, peak_megabytes(worker)


def measure(project: Model, admin: Model, share: float) -> list[bool]:
    from accounts.credentials import create_token

    met, token = [], create_token(admin, "Refusals")
    for case, files, size, cause in (
        ("A cell of 400 MB", LONG_CELL, round(400e6 * share), "has a cell or line of more than"),
        ("A column's name of 1 MB", LONG_NAME, 1_000_000, "the limit is 1,000"),
        ("1,000,001 listings", MANY_LISTINGS, 1_000_001, "more than 1,000,000"),
        ("1,000,001 parts", MANY_PARTS, 1_000_001, "more than 1,000,000 texts to translate"),
        ("5,000,001 listings in ten languages", MANY_LANGUAGES, 5_000_001, "more than 5,000,000 texts"),
        ("5,000,001 rows", MANY_ROWS, 5_000_001, "more than (5,000,000 rows|1,000,000 texts)"),
        ("2,001 columns", MANY_COLUMNS, 2_001, "more than 2,000 columns"),
        ("101 systems", MANY_SYSTEMS, 101, "more than 100 systems"),
        ("A stray cell in a sheet's last row", FAR_CELL, 1_200_000, "more than 30,000,000 cells"),
        ("200,001 files", MANY_FILES, 200_001, "more than 200,000 files"),
    ):
        for name, content in files.items():
            with TemporaryDirectory() as folder:
                path = write(Path(folder, name), content(size))
                for reader in READERS.get(name, [UPLOAD]):
                    if reader == UPLOAD:
                        message, seconds, megabytes = upload(path, project.pk, token)
                    else:
                        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                            message, seconds, megabytes = pool.submit(refuse, reader, path).result()
                    assert re.search(cause, message), message
                    note = f"{megabytes:.0f} MB{'' if megabytes <= 600 else ' (target: at most 600; MISSED)'}"
                    met.append(report(f"{case}, {name} as {reader}", seconds, "s", at_most=8, note=note))
                    met.append(megabytes <= 600)
    return met
