"""Line-aligned text files. Each file is one column; they can also stand beside a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from core.errors import Refusal
from core.languages import base_language, same_language
from exchange.formats import limits
from exchange.formats.files import InputFile
from exchange.formats.lines import split_lines
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnRole, Layout, ListingFormat, ListingSource
from exchange.formats.listings.column_profile import holds_pictures
from exchange.formats.listings.languages import CODES, NO_LANGUAGE, pair_in_name, stated_language, stated_pair
from exchange.formats.listings.vocabulary import ColumnName
from exchange.formats.table import NO_HEADER, FileTable, Row
from exchange.formats.text import decode, read_bytes


def lines_table(file: InputFile, encoding: str) -> FileTable:
    """A file as one column. Empty lines are rows too, so that the files stay aligned."""
    decoded = decode(read_bytes(file.path, file.name), file.name, encoding)
    lines = split_lines(decoded.text, file.name)
    if len(lines) > limits.ROWS:
        raise Refusal(f"{file.name} has more than {limits.ROWS:,} lines. Split it into parts.")

    def rows() -> Iterator[Row]:
        return (Row(number, [line.strip()]) for number, line in enumerate(lines, 1))

    columns = [str(file.plain_name)]
    return FileTable(file.name, columns, NO_HEADER, rows, decoded.encoding, unnamed=frozenset(columns))


def language_of(file: InputFile) -> str:
    """The language in a name such as `val.de`, `en.txt` or `test.de.ref`, if it names one."""
    name = str(file.plain_name)
    tags = [stated_language(part) for part in name.split(".")[1:] if part != "id" and not stated_pair(part)]
    codes = [CODES.get(part, "") for part in name.lower().replace("_", ".").split(".")]
    return next(filter(None, reversed(codes + tags)), "")


def role_by_name(file: InputFile) -> ColumnRole | None:
    words = set(ColumnName.parse(file.name, {}).words)
    for role, names in [
        (ColumnRole.REFERENCE, vocabulary.REFERENCES),
        (ColumnRole.OUTPUT, vocabulary.OUTPUTS),
        (ColumnRole.REFERENCE, ["target", "tgt", "trg"]),
        (ColumnRole.SOURCE, vocabulary.SOURCES),
        (ColumnRole.ID, ["id", "ids"]),
        (ColumnRole.DOCUMENT, [*vocabulary.DOCUMENTS, "docs", "docids", "documents"]),
    ]:
        if not words.isdisjoint(names):
            return role
    return None


def read(source: ListingSource) -> Layout:
    layout = Layout(lines_table(source.file, source.choices.encoding), source.choices, [ColumnRole.SOURCE])
    layout.state_languages(*pair_in_name(source.file) or ())
    layout.state_languages(source=language_of(source.file))
    return layout


def column_names(files: Sequence[InputFile]) -> list[str]:
    """What the files are called as columns. Files from different folders may have the same name."""
    names: list[str] = []
    for file in files:
        name = str(file.plain_name)
        names.append(f"{len(names) + 1}-{name}" if name in names else name)
    return names


def add_files(layout: Layout, main: InputFile, files: Sequence[InputFile]) -> None:
    """Put each file's lines beside the rows of `layout`, as one more column."""
    for file, name in zip(files, column_names([main, *files])[1:], strict=True):
        lines = [row.cells[0] for row in lines_table(file, layout.choices.encoding).rows()]
        while name in layout.table.columns:
            name += " (2)"
        rows = partial(_beside, layout.table, _fitted(lines, file, layout))
        role, language = _role(file, lines, main), language_of(file)
        layout.table = replace(layout.table, columns=[*layout.table.columns, name], rows=rows)
        layout.roles.append(role)
        layout.beside.append(name)
        if base_language(language) in ("", base_language(layout.source_language)):
            continue
        target = layout.target_language
        is_foreign = target != NO_LANGUAGE and not same_language(language, target)
        if not target and role in (ColumnRole.REFERENCE, ColumnRole.OUTPUT):
            layout.target_language = language
        elif is_foreign and role == ColumnRole.REFERENCE and name not in layout.choices.roles:
            layout.roles[-1] = ColumnRole.IGNORE
            layout.report(f"{name} is left out: it is in {language}, and the set in {target}.")


def _role(file: InputFile, lines: list[str], main: InputFile) -> ColumnRole:
    if holds_pictures([line for line in lines[:100] if line]):
        return ColumnRole.PICTURE
    role = role_by_name(file)
    if role and role != ColumnRole.SOURCE:
        return role
    # A file named as the titles' file but for its language, as val.de beside val.en, is the reference.
    own, other = (ColumnName.parse(str(each.plain_name), CODES) for each in (file, main))
    is_twin = own.base == other.base or file.plain_name.stem == main.plain_name.stem
    return ColumnRole.REFERENCE if is_twin and (own.language or language_of(file)) else ColumnRole.OUTPUT


def _fitted(lines: list[str], file: InputFile, layout: Layout) -> list[str]:
    """One line for each row. The file may have left out the rows without a title, such as variants."""
    title = layout.roles.index(ColumnRole.SOURCE) if ColumnRole.SOURCE in layout.roles else 0
    titled = [bool(row.cells[title]) for row in layout.table.rows()]
    last = max((number for number, has_title in enumerate(titled, 1) if has_title), default=0)
    if len(lines) >= last and not any(lines[len(titled) :]):
        return (lines + [""] * len(titled))[: len(titled)]
    if len(lines) == sum(titled) and layout.has_variant_rows:
        remaining = iter(lines)
        return [next(remaining) if has_title else "" for has_title in titled]
    raise Refusal(
        f"{file.name} has {len(lines):,} lines, but {layout.table.name} has {len(titled):,}. "
        "Files that are read side by side need one line for each text, in the same order."
    )


def _beside(table: FileTable, lines: list[str]) -> Iterator[Row]:
    return (Row(row.number, [*row.cells, line]) for row, line in zip(table.rows(), lines, strict=True))


FORMAT = ListingFormat("lines", "Text, line by line", lambda source: not source.is_xml, read)
