"""A set's scores as files: its table, and the score of each output."""

from collections.abc import Iterator, Sequence

import numpy as np
from django.http import Http404, HttpResponseBase

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.tables import Cell, Column, Table, Value, words
from core.tables.files import TABLE_TYPES, table_file
from core.tables.spreadsheet import csv_chunks
from listings.models import ListingSet
from scoring.settings import setup_of
from scoring.tables import MetricTable, table_of
from web.downloads import named_after, streamed_download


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
    name = named_after(listing_set.name, file, otherwise="set")
    return streamed_download(name, content, TABLE_TYPES[format])


def _exhibit(table: MetricTable, listing_set: ListingSet) -> Table:
    columns = [Column(column.heading, parts=("score", "low", "high")) for column in table.columns]
    rows = [
        [Cell(row.name), *(Cell(c.text, (c.score, c.low, c.high), c.symbols, c.best) for c in row.cells)]
        for row in table.rows
    ]
    notes = [*filter(None, [table.legend]), *table.all_notes, *(column.signature for column in table.columns)]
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
