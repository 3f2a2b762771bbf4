"""What an upload of listings would become: a set for each language, with its parts and systems."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from exchange.additions import Addition
from exchange.choices import ALL_FILES, choices_of
from exchange.formats.files import in_order
from exchange.formats.listings import ColumnRole, ListingReader, ReadListing
from exchange.formats.listings.arrangement import TEXT_ROLES, system_key
from exchange.formats.listings.catalogue import CatalogueReader, merged_problems
from exchange.formats.row_order import check_files_beside
from exchange.picture_matching import WantedPictures, plan_pictures
from exchange.picture_previews import count_pictures, thumbnail_of
from exchange.preview_contents import (
    SAMPLES,
    FilePreview,
    NewSystem,
    Preview,
    PreviewCell,
    PreviewListing,
    PreviewPart,
    PreviewSet,
    describe,
)
from exchange.upload_files import OpenUpload


def preview_listings(preview: Preview, opened: OpenUpload) -> None:
    choices = choices_of(opened.upload)
    preview.source_language, preview.target_language = choices.source_language, choices.target_language
    file = FilePreview(ALL_FILES, choices, unreadable=True)
    preview.files += [file] if opened.texts else []
    readers = opened.sets()
    first = next(iter(readers))
    describe(file, first.table, first.roles)
    file.label, file.format = first.layout.label, first.format
    preview.name = opened.set_name(first)
    preview.source_language, preview.target_language = first.source_language, first.target_language
    _add_columns(file, first)
    if isinstance(readers, CatalogueReader):
        preview.guessed_languages, preview.languages = first.layout.guessed_languages, readers.languages
        found = first.layout.found_parts
        preview.parts = [PreviewPart(part, part in first.layout.parts, found[part]) for part in found]
    pictures, problems = WantedPictures(), {}
    for reader in readers:
        _add_columns(file, reader)
        preview.offered += [name for name in reader.layout.offered if name not in preview.offered]
        preview.order = check_files_beside(reader, choices)
        addition = Addition(opened, reader) if opened.upload.adds_listings else None
        if addition:
            preview.source_language, preview.target_language = addition.languages
            keys = [system_key(reader.layout, name) for name in reader.arrangement.system_columns]
            runs = dict(zip(keys, addition.runs, strict=True))
            for system in file.systems:
                system.extends = run.name if (run := runs.get(system.key)) else ""
        _add_set(preview, reader, pictures.noting((addition or reader).products()))
        problems[reader.target_language] = reader.problems
        preview.lacking = addition.lacking if addition else []
    plan = plan_pictures(pictures.wanted, opened.pictures())
    shown = {sample.id: sample for sample in preview.samples}
    for position, picture in plan.matches.items():
        if sample := shown.pop(plan.wanted[position].id, None):
            sample.thumbnail = thumbnail_of(picture)
    count_pictures(preview, plan)
    preview.listings, preview.references = preview.sets[0].listings, preview.sets[0].references
    preview.problems = in_order(merged_problems(problems) + plan.problems)


def _add_columns(file: FilePreview, reader: ListingReader) -> None:
    """A column shows the role that it has in the set that reads it."""
    layout, known = reader.layout, {column.name: column for column in file.columns}
    if not known.keys() >= set(reader.table.columns):  # as a store view's, which only its own set has
        describe(own := replace(file), reader.table, reader.roles)
        file.columns += [known.setdefault(each.name, each) for each in own.columns if each.name not in known]
    systems = {system.key for system in file.systems}
    for name, role in zip(reader.table.columns, reader.roles, strict=True):
        column, label = known[name], layout.labels.get(name)
        if role in TEXT_ROLES or column.role == ColumnRole.IGNORE:
            column.role = role
        if role in TEXT_ROLES or (label and not column.part):
            column.part = "" if layout.part_column else layout.part_of(name)
        if role == ColumnRole.SOURCE or (label and label.is_source):
            column.language = reader.source_language
        elif label and label.language:
            column.language = label.language
        elif role in TEXT_ROLES and (layout.in_columns or len(layout.choices.catalogue) < 2):
            column.language = reader.target_language
        if role == ColumnRole.OUTPUT:
            column.system_name = reader.system_name(name)
            key = system_key(layout, name)
            has_left = key != name and name in layout.choices.systems  # it was given to another system
            if key not in systems and not has_left:
                systems.add(key)
                file.systems.append(NewSystem(key, reader.system_name(name if key == name else key)))


def _add_set(preview: Preview, reader: ListingReader, products: Iterable[list[ReadListing]]) -> None:
    own, systems = PreviewSet(reader.target_language), reader.systems
    texts, references, outputs = Counter[str](), Counter[str](), set[tuple[str, int]]()
    documents = set[str]()
    for product in products:
        own.products += 1
        if not reader.parts and not preview.has_documents and (document := product[0].document):
            preview.has_documents = document in documents
            documents.add(document)
        is_sample = not preview.sets and len(preview.samples) < SAMPLES
        for listing in product:
            texts[listing.part] += 1
            references[listing.part] += 1 if listing.references else 0
            outputs.update((listing.part, at) for at, text in enumerate(listing.outputs) if text)
            if is_sample:
                given = dict(zip(systems, listing.outputs, strict=True))
                sample = PreviewListing(listing.id, listing.source, listing.references, given)
                preview.samples.append(replace(sample, part=listing.part))
    own.systems = systems
    own.listings, own.references = texts.total(), references.total()
    for part, count in texts.items():
        named = [name for at, name in enumerate(systems) if (part, at) in outputs]
        own.parts.append(PreviewCell(part, count, references[part], named))
    preview.sets.append(own)
