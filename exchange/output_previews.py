"""What an upload of outputs would become."""

from collections import Counter

from core.errors import Refusal
from core.parts import TITLE
from exchange.choices import choices_of
from exchange.formats.files import Problem
from exchange.formats.grid_outputs import OutputGrid
from exchange.formats.line_order import LineOrder
from exchange.formats.listings import ColumnRole
from exchange.output_uploads import OutputUpload
from exchange.preview_contents import (
    SAMPLES,
    FilePreview,
    NewSystem,
    OutputCount,
    Preview,
    PreviewListing,
    describe,
)
from exchange.upload_files import OpenUpload
from translation.access import runs_of


def preview_outputs(preview: Preview, opened: OpenUpload) -> None:
    found = OutputUpload(opened.upload)
    first = next(iter(found.sets.values()))
    preview.source_language, preview.target_language = first.source_language, first.target_language
    preview.listings = first.listing_count
    if not opened.texts:
        raise Refusal("There is no file here. Add one with a system's outputs.")
    present = {language: {run.system.name for run in runs_of(own)} for language, own in found.sets.items()}
    for text in opened.texts:
        file = FilePreview(text.name, choices_of(opened.upload, text.name), unreadable=True)
        preview.files.append(file)
        reader = found.open(text)
        try:
            outputs = reader.read()
        finally:  # reading a grid finds its column of ids
            describe(file, reader.table, reader.roles)
            if reader.grid:
                _label(file, reader.grid)
        found.add(text.name, outputs)
        file.matched = outputs.method
        # The page's table of lines has room for the columns of one part in one set.
        for column in outputs.order.columns:
            if not preview.order.columns or column.titles == preview.order.columns[0].titles:
                preview.order.columns.append(column)
            else:
                preview.problems += LineOrder([column]).problems
        systems: dict[str, NewSystem] = {}
        for language, own in outputs.systems.items():
            for each in own:
                systems.setdefault(each.key, NewSystem(each.key, each.name)).has_run |= (
                    each.name in present[language]
                )
        file.systems = list(systems.values())
        prefix = f"{text.name}: " if len(opened.texts) > 1 else ""
        preview.problems += [Problem(problem.row, prefix + problem.message) for problem in outputs.problems]
    found.settle()
    _count(preview, found)
    _sample(preview, found)


def _label(file: FilePreview, grid: OutputGrid) -> None:
    """What each column's name is taken to say, for the admin to correct."""
    file.format = "table"
    for at, slot in grid.columns.slots.items():
        if (column := file.columns[at]).role == ColumnRole.OUTPUT:
            column.language, column.system_name = slot.language, slot.system or grid.default.system
            if grid.columns.part is None:
                column.part = slot.part or grid.default.part or TITLE


def _count(preview: Preview, found: OutputUpload) -> None:
    """For every language, system and part, so that the gaps show."""
    runs = [*found.runs, *found.unchanged]
    counts = {(run.listing_set, run.system): found.counts(run) for run in runs}
    unchanged = {(run.listing_set, run.system) for run in found.unchanged}
    for language, listing_set in found.sets.items():
        sizes = Counter(found.targets.indexes[language].parts) or {TITLE: listing_set.listing_count}
        for system in dict.fromkeys(run.system for run in runs):
            own, is_unchanged = (
                counts.get((listing_set, system), Counter()),
                (listing_set, system) in unchanged,
            )
            preview.outputs += [
                OutputCount(language, system, part, own[part], sizes[part], is_unchanged)
                for part in listing_set.parts or [TITLE]
            ]


def _sample(preview: Preview, found: OutputUpload) -> None:
    listing_set = found.runs[0].listing_set
    preview.target_language = listing_set.target_language
    for listing in listing_set.listings.all()[:SAMPLES]:
        sample = PreviewListing(
            listing.key, listing.source_html or listing.source, part=listing.part or TITLE
        )
        for run in found.runs:
            if run.listing_set == listing_set:
                sample.outputs[run.system] = run.outputs[listing.position]
        preview.samples.append(sample)
