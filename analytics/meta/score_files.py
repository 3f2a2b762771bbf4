"""A set's scores as files: scores from elsewhere coming in, and its table going out."""

import shutil
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from accounts.log import record
from accounts.models import User
from analytics.tables import Cell, Column, Table, Value, words
from analytics.tables_out import TABLE_TYPES, table_file
from core.errors import Refusal
from exchange.formats.files import InputFile
from exchange.formats.scores import ScoreColumn, read_scores
from exchange.formats.spreadsheet import csv_chunks
from exchange.opening import index_of
from listings.models import ListingSet
from translation.access import runs_of
from translation.models import Run
from translation.scoring.models import RunScores
from translation.scoring.setups import setup_of, table_of
from translation.scoring.storing import store_uploaded, uploads_of
from translation.scoring.tables import MetricTable

# The file is read and stored within the request.
MOST_BYTES = 20_000_000
MOST_COLUMNS = 300


@dataclass(frozen=True)
class Receipt:
    stored: list[RunScores]
    method: str  # how rows were matched with listings
    problems: list[str]


def upload_scores(
    listing_set: ListingSet,
    file: UploadedFile,
    *,
    higher_is_better: bool,
    name: str = "",
    run: Run | None = None,
) -> Receipt:
    """Store all of a file's scores or none. `name` and `run` say what the file itself does not."""
    if (file.size or 0) > MOST_BYTES:
        raise Refusal(
            f"{file.name} is larger than {MOST_BYTES // 10**6} MB. Upload each system's scores by itself."
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scores"
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        read = read_scores(InputFile(path, file.name or "scores"), index_of(listing_set))
    if len(read.columns) > MOST_COLUMNS:
        raise Refusal(
            f"{file.name} has over {MOST_COLUMNS} pairs of system and metric. Upload fewer at once."
        )

    runs = {_composed(one.name): one for one in runs_of(listing_set)}
    columns = [ScoreColumn(_composed(c.metric), _composed(c.system), c.scores) for c in read.columns]
    columns = _named(columns, runs, _composed(name), run)
    problems = [f"Row {one.row}: {one.message}" if one.row else one.message for one in read.problems]
    if unknown := dict.fromkeys(column.system for column in columns if column.system not in runs):
        problem = (
            f"This set has no outputs of {', '.join(unknown)}. Its systems are {', '.join(runs) or 'none'}."
        )
        if len(unknown) == len({column.system for column in columns}):
            raise Refusal(problem)
        problems.append(problem)
    with transaction.atomic():
        stored = [
            store_uploaded(
                runs[column.system], column.metric, column.scores, higher_is_better=higher_is_better
            )
            for column in columns
            if column.system in runs and any(score is not None for score in column.scores)
        ]
    if not stored:
        raise Refusal(f"{file.name} holds no scores for this set's systems.")
    return Receipt(stored, read.method, problems)


def _composed(name: str) -> str:
    """macOS writes an accent in a file's name as a character of its own."""
    return unicodedata.normalize("NFC", name)


def _named(columns: list[ScoreColumn], runs: dict[str, Run], name: str, run: Run | None) -> list[ScoreColumn]:
    """Each column with its metric and system."""
    if all(not column.system and column.metric in runs for column in columns):
        if not name:
            raise Refusal("The file names systems but not its metric. Give the metric's name.")
        columns = [ScoreColumn(name, column.metric, column.scores) for column in columns]
    metrics, systems = (
        list(dict.fromkeys(getattr(c, part) for c in columns)) for part in ("metric", "system")
    )
    if name and len(metrics) > 1:
        columns = [column for column in columns if column.metric.casefold() == name.casefold()]
        if not columns:
            raise Refusal(
                f"The file has several columns of scores: {', '.join(metrics)}. "
                "Give one of these as the name, or no name to store them all."
            )
    if run and len(systems) > 1:
        raise Refusal("The file names its own systems. Choose none, and upload it again.")
    if not run and "" in systems:
        if len(runs) != 1 or len(systems) > 1:
            raise Refusal("The file does not say whose scores these are. Choose the system.")
        (run,) = runs.values()
    return [
        ScoreColumn(name or c.metric, _composed(run.name) if run else c.system, c.scores) for c in columns
    ]


def delete_scores(user: User, listing_set: ListingSet, name: str) -> None:
    if not uploads_of(listing_set).filter(label=name).delete()[0]:
        raise Refusal("No scores of that name have been uploaded.")
    record(user, listing_set.project, "deleted", f"the {name} scores for {listing_set}")


def scores_response(user: User, listing_set: ListingSet, file: str) -> HttpResponseBase:
    """`file` is "sentences.csv", or "scores" with the ending of a table's format."""
    name, _, format = file.rpartition(".")
    if file != "sentences.csv" and not (name == "scores" and format in TABLE_TYPES):
        raise Http404
    table = table_of(setup_of(listing_set), user)
    if not table.ready:
        raise Refusal(table.reason or "The scores are not computed yet. Try again in a moment.")
    if name == "scores":
        content = iter([table_file(_exhibit(table, listing_set), format)])
    else:
        content = csv_chunks(_sentences(table, listing_set))
    record(user, listing_set.project, "exported", f"the scores for {listing_set}")
    disposition = content_disposition_header(True, f"{slugify(listing_set.name) or 'set'}-{file}")
    return StreamingHttpResponse(content, TABLE_TYPES[format], headers={"Content-Disposition": disposition})


def _exhibit(table: MetricTable, listing_set: ListingSet) -> Table:
    columns = [Column(column.heading, parts=("score", "low", "high")) for column in table.columns]
    rows = [
        [Cell(row.name), *(Cell(c.text, (c.score, c.low, c.high), c.marks, c.best) for c in row.cells)]
        for row in table.rows
    ]
    notes = [*filter(None, [table.legend]), *table.notes, *(column.signature for column in table.columns)]
    return Table("scores", f"Automatic scores on {listing_set}", [words("System"), *columns], rows, notes)


def _sentences(table: MetricTable, listing_set: ListingSet) -> Iterator[Sequence[Value]]:
    """In the form that the upload reads."""
    keys = list(listing_set.listings.values_list("key", flat=True))
    yield ["id", "system", *(column.label for column in table.columns)]
    for run in (run for row in table.rows for run in row.runs):
        stored = {
            one.signature: one
            for one in run.scores.filter(signature__in=[c.signature for c in table.columns])
        }
        missing = np.full(len(keys), np.nan)
        scores = np.column_stack(
            [stored[c.signature].sentences if c.signature in stored else missing for c in table.columns]
        )
        for key, line in zip(keys, scores.tolist(), strict=True):
            yield [key, run.name, *(None if np.isnan(score) else score for score in line)]
