"""Files of listings.

A new format is a module with a `FORMAT`, a line in `FORMATS`, and a sample in
tests/exchange/formats/listings/test_contract.py. A new shop is only an entry in `shops.py`.
"""

from collections.abc import Sequence

from core.errors import Refusal
from core.languages import base_language
from exchange.formats.files import InputFile
from exchange.formats.listings import aligned, merchant, set_zip, tables, tmx, wmt, wmt_json, xliff
from exchange.formats.listings.arrangement import first_texts, roles_of
from exchange.formats.listings.base import Choices, ColumnRole, Layout, ListingFormat, ListingSource
from exchange.formats.listings.column_profile import holds_pictures
from exchange.formats.listings.language_detection import languages_of_set
from exchange.formats.listings.languages import DEFAULT_SOURCE
from exchange.formats.listings.listing_count import check_count
from exchange.formats.listings.reader import ListingReader, ReadListing
from exchange.formats.listings.vocabulary import GERMAN_TITLES, TITLES
from exchange.formats.table import column_key
from exchange.formats.xml import is_xml

__all__ = ["Choices", "ColumnRole", "ListingReader", "ReadListing", "main_file_first", "read_listings"]

# The first that recognises a file reads it.
FORMATS = {each.FORMAT.name: each.FORMAT for each in (wmt, tmx, xliff, merchant, wmt_json, tables, aligned)}


def read_listings(
    files: Sequence[InputFile], choices: Choices | None = None, source: ListingSource | None = None
) -> ListingReader:
    """Read the first file as one set, and others as line-aligned references, outputs or picture names.

    `source` keeps the parsed file, for reading its other languages.
    """
    choices = choices or Choices()
    check_count(files[0], choices, lambda sample, own: read_source(ListingSource(sample[0], own), sample))
    return read_source(source or ListingSource(files[0], choices), files)


def read_source(source: ListingSource, files: Sequence[InputFile]) -> ListingReader:
    choices = source.choices
    if exported := set_zip.read_set_files(files, choices.encoding):
        table, others = exported
        listing_format, layout = tables.FORMAT, tables.interpreted(Layout(table, choices), files[0])
    else:
        listing_format = _format(source)
        layout, others = listing_format.read(source), list(files[1:])
    layout.label = layout.label or listing_format.label
    aligned.add_files(layout, files[0], others)
    _identify_languages(layout)
    return ListingReader(listing_format.name, layout)


def _identify_languages(layout: Layout) -> None:
    """Guess from the texts the languages that neither the admin nor the file states."""
    layout.stated_languages = layout.source_language, layout.target_language
    roles = roles_of(layout)
    titles, translations = first_texts(layout, roles)
    header = layout.table.columns[roles.index(ColumnRole.SOURCE)] if ColumnRole.SOURCE in roles else ""
    is_german = column_key(header) in GERMAN_TITLES
    pair, layout.guessed_languages = languages_of_set(
        layout.stated_languages, titles, translations, has_german_header=is_german
    )
    layout.source_language, layout.target_language = pair


def main_file_first(files: Sequence[InputFile], choices: Choices) -> list[InputFile]:
    """Order files that were dropped together as `read_listings` wants them."""
    if len(files) < 2 or any(file.plain_name.name == set_zip.MANIFEST for file in files):
        return list(files)
    free = [file for file in files if str(file.plain_name) not in choices.roles] or files
    structured = [file for file in free if is_xml(file.start()) or tables.is_table(file, choices.encoding)]
    if len(structured) > 1:
        raise Refusal(
            f"{structured[0].name} and {structured[1].name} are both tables. Upload the one with the texts "
            "now, and add further systems' outputs to the set afterwards."
        )
    language = base_language(choices.source_language) or DEFAULT_SOURCE

    def evidence(file: InputFile) -> tuple[bool, ...]:
        role = aligned.role_by_name(file)
        is_text = not holds_pictures(file.start().decode("latin-1").splitlines())
        chosen = choices.roles.get(str(file.plain_name))
        return (
            chosen == ColumnRole.SOURCE,
            chosen is None,
            is_text,
            role == ColumnRole.SOURCE,
            role is None,
            base_language(aligned.language_of(file)) == language,
            file.stem.casefold().removesuffix("s") in [*TITLES, "listing"],
        )

    main = structured[0] if structured else max(files, key=evidence)
    return [main, *(file for file in files if file is not main)]


def _format(source: ListingSource) -> ListingFormat:
    if name := source.choices.format:
        if name not in FORMATS:
            raise Refusal(f"“{name}” is not a format. Choose from: {', '.join(FORMATS)}.")
        return FORMATS[name]
    for listing_format in FORMATS.values():
        if listing_format.recognises(source):
            return listing_format
    raise Refusal(
        f"{source.file.name} is XML that starts with <{source.root.tag}>, which is not WMT XML, TMX, "
        "XLIFF or a Google Merchant feed. Export it as one of those, or as CSV or XLSX."
    )
