"""Tables whose rows state their languages. A set has one pair, so the rows of the others are set aside."""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, islice

from core.batches import batched
from core.languages import base_language
from core.parts import DESCRIPTION
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnRole, LanguagePair, Layout
from exchange.formats.listings.column_labels import outputs_by_part
from exchange.formats.listings.column_profile import SAMPLE_ROWS
from exchange.formats.listings.language_detection import could_be_in, identified_pair
from exchange.formats.listings.languages import (
    CODES,
    pairs_read,
    stated_language,
    stated_pair,
    tag_of,
    targets_from,
)
from exchange.formats.listings.part_names import NAMED_PARTS
from exchange.formats.listings.store_views import views_as_translations
from exchange.formats.listings.vocabulary import STORE_VIEWS, ColumnName
from exchange.formats.table import FileTable, Row

ROWS_PER_COUNT = 200


def keep_one_pair(layout: Layout) -> None:
    table = layout.table
    pair = _column_of(table, vocabulary.LANGUAGE_PAIRS, stated_pair)
    source = _column_of(table, vocabulary.SOURCE_LANGUAGES, tag_of)
    target = _column_of(table, vocabulary.TARGET_LANGUAGES, tag_of)
    # Only a shop that was recognised already, and so has a label, is trusted with any code.
    either = _column_of(table, vocabulary.LANGUAGES, tag_of if layout.label else stated_language)
    if pair is not None:
        _keep(layout, lambda cell: stated_pair(cell) or ("", ""), pair)
    elif source is not None and target is not None:
        _keep(layout, lambda one, other: (tag_of(one), tag_of(other)), source, target)
    elif source is not None:
        _keep(layout, _as_source, source)
    elif target is not None:
        _keep(layout, _as_target, target)
    elif (view := table.find(*STORE_VIEWS)) is not None:
        views_as_translations(layout, view, _title_column(layout))
    elif either is not None:
        _read_language_column(layout, either)


def _column_of(table: FileTable, names: list[str], parse: Callable[[str], object]) -> int | None:
    if (column := table.find(*names)) is None:
        return None
    cells = {row.cells[column] for row in islice(table.rows(), SAMPLE_ROWS)} - {""}
    return column if cells and all(map(parse, cells)) else None


def _as_source(cell: str) -> LanguagePair:
    return tag_of(cell), ""


def _as_target(cell: str) -> LanguagePair:
    return "", tag_of(cell)


def _keep(layout: Layout, pair_of: Callable[..., LanguagePair], *columns: int) -> None:
    """Keep the rows of one language pair. `pair_of` gets a row's cells in these `columns`."""
    table, rules = layout.table, layout.row_rules
    rules.languages = [table.columns[at] for at in columns]

    remembered = rules.pair_of = cache(pair_of)

    def pair(row: Row) -> LanguagePair:
        return remembered(*(row.cells[at] for at in columns))

    counts = layout.once(("pairs", pair_of.__name__), lambda: Counter(map(pair, table.rows())))
    languages, kept, problems = pairs_read(counts, layout.choices)
    if len(kept) < len(counts):
        layout.set_rows(row for row in table.rows() if pair(row) in kept)
    layout.state_languages(*languages)
    layout.targets = targets_from(languages[0], counts)
    layout.problems += problems
    layout.stated_roles |= dict.fromkeys(rules.languages, ColumnRole.IGNORE)


def _read_language_column(layout: Layout, column: int) -> None:
    """A column called just "language" may be about the titles or about their translations."""
    table, title, id = layout.table, _title_column(layout), layout.table.find(*vocabulary.IDS)
    if title is None:
        return
    tags, count, titles_again, ids_again = layout.once("repeats", lambda: _survey(table, column, title, id))
    titles = [row.cells[title] for row in islice(table.rows(), SAMPLE_ROWS)]
    bases = {ColumnName.parse(name, CODES).base for name in table.columns if name != table.columns[title]}
    words = set(vocabulary.REFERENCES + vocabulary.TRANSLATIONS + vocabulary.OUTPUTS) - {"system", "sys"}
    has_translations = ColumnRole.REFERENCE in layout.stated_roles.values() or not bases.isdisjoint(words)
    has_translations = has_translations or bool(outputs_by_part(table.columns, [*words, "translated"]))
    own = base_language(identified_pair(layout.source_language, "", titles, [])[0])
    if not has_translations:
        layout.row_rules.one_set_unless_repeated = [table.columns[at] for at in (title, id) if at is not None]
    # Where the source language has rows of its own, titles that are only a brand and a model repeat too.
    has_source_rows = ids_again and own in map(base_language, tags)
    if len(tags) == 1:
        language = base_language(next(iter(tags)))
        is_source = language == own or (not has_translations and could_be_in(titles, language, own))
        _keep(layout, _as_source if is_source and not layout.label else _as_target, column)
    elif has_translations or (titles_again * 2 > count / len(tags) and not has_source_rows):
        _keep(layout, _as_target, column)
    elif ids_again:
        views_as_translations(layout, column, title)
    else:
        layout.report(
            f"“{table.columns[column]}” names {', '.join(sorted(tags))}, but all rows become one set."
        )


def _survey(table: FileTable, column: int, title: int, id: int | None) -> tuple[set[str], int, int, int]:
    """The languages, the number of rows, and how often a title and an id come again in another language."""
    titles, ids, counts = Repeats(), Repeats(), Counter[str]()
    for rows in batched(table.rows(), ROWS_PER_COUNT):
        counts.update(languages := [row.cells[column] for row in rows])
        titles.add([row.cells[title] for row in rows], languages)
        ids.add([] if id is None else [row.cells[id] for row in rows], languages)
    return set(map(tag_of, counts)) - {""}, counts.total(), titles.count(), ids.count()


class Repeats:
    """Counts how often a cell comes again in another language. It keeps hashes, as rows may be millions."""

    def __init__(self) -> None:
        self._cells, self._pairs = array("q"), array("q")

    def add(self, cells: Sequence[str], languages: Sequence[str]) -> None:
        self._cells.extend(map(hash, filter(None, cells)))
        self._pairs.extend(map(hash, compress(zip(cells, languages, strict=False), cells)))

    def count(self) -> int:
        import numpy  # a file that states its languages is read without it

        pairs, cells = (
            numpy.count_nonzero(numpy.diff(numpy.sort(own))) for own in (self._pairs, self._cells)
        )
        return int(pairs - cells)


def _title_column(layout: Layout) -> int | None:
    roles = {**layout.stated_roles, **layout.choices.roles}
    stated = [name for name, role in roles.items() if role == ColumnRole.SOURCE]
    descriptions = [key for key, part in NAMED_PARTS.items() if part == DESCRIPTION]
    return layout.table.find(*stated[::-1], *vocabulary.SOURCES, *vocabulary.TITLES, *descriptions)
