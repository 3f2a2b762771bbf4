"""Every marked error, flag and comment as a sheet of the workbook."""

from collections.abc import Iterator
from itertools import islice

from analytics.errors.counts import Place, each_remark, remarks_with_systems
from analytics.errors.shown import ShownRemark, shown_remarks
from campaigns.models import Campaign
from core.tables import Cell, Column, Table, number, words

MOST_ROWS = 20_000
LONGEST_TEXT = 16_000  # A cell holds 32,767 UTF-16 units, of which a character may take two.
_COLUMNS = (
    *map(words, ("Id", "Part", "System", "Annotator", "Kind", "Category", "Severity", "Marked words")),
    words("Marked in"),
    Column("Start"),
    Column("End"),
    *map(words, ("Source", "Translation", "Comment")),
)
OFFSETS = "Start and End count the Unicode code points of the row's text from 0, and the end is exclusive."


def remarks_sheet(campaign: Campaign) -> Table | None:
    places = list(islice(_places(campaign), MOST_ROWS + 1))
    rows = [row for remark in shown_remarks(campaign, places[:MOST_ROWS]) for row in _rows(remark)]
    notes = [OFFSETS]
    if len(places) > MOST_ROWS:
        notes.append(f"These are the first {MOST_ROWS:,}. The MQM file has them all.")
    return (
        Table("marked-errors", "Marked errors, flags and comments", _COLUMNS, rows, notes) if rows else None
    )


def _places(campaign: Campaign) -> Iterator[Place]:
    for given, systems in remarks_with_systems(campaign):
        yield from (remark.place for remark in each_remark(given, systems))


def _rows(remark: ShownRemark) -> Iterator[list[Cell]]:
    """One for each system."""
    error = remark.error
    written = [(system, one.text) for one in remark.translations for system in one.systems]
    for system, translation in written or [("", "")]:
        texts = {"source": remark.source, "translation": translation}
        start, end, where = None, None, ""
        if error and error.start is not None and error.end is not None:
            start, end, where = error.start, error.end, "source" if error.in_source else "translation"
            if error.words and end > LONGEST_TEXT:
                # Of a text that is too long for a cell, the row has the piece that begins with the error.
                texts[where], start, end = texts[where][start:], 0, min(end - start, LONGEST_TEXT)
        named = (error.category, error.severity, error.words) if error else ("", "", "")
        before = remark.listing.key, remark.part, system, remark.annotator, remark.kind, *named, where
        after = *texts.values(), remark.comment
        yield [*map(_text, before), number(start, "d"), number(end, "d"), *map(_text, after)]


def _text(text: str) -> Cell:
    return Cell(text, (text[:LONGEST_TEXT],))
