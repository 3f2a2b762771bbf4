"""Tables whose rows state their languages. A set has one pair, so the others are left out and named."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice

from core.languages import base_language
from core.wording import counted
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnRole, Layout, Pair
from exchange.formats.listings.column_profile import SAMPLE_ROWS
from exchange.formats.listings.language_detection import (
    could_be_in,
    identified_pair,
    language_of_translations,
)
from exchange.formats.listings.languages import (
    CODES,
    DEFAULT_SOURCE,
    NO_LANGUAGE,
    pairs_read,
    stated_language,
    stated_pair,
    tag_of,
)
from exchange.formats.listings.vocabulary import ColumnName
from exchange.formats.table import FileTable, Row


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
    elif (view := table.find("store_view_code", "_store")) is not None:
        _views_as_references(layout, view)
    elif either is not None:
        _read_language_column(layout, either)


def _column_of(table: FileTable, names: list[str], parse: Callable[[str], object]) -> int | None:
    if (column := table.find(*names)) is None:
        return None
    cells = {row.cells[column] for row in islice(table.rows(), SAMPLE_ROWS)} - {""}
    return column if cells and all(map(parse, cells)) else None


def _as_source(cell: str) -> Pair:
    return tag_of(cell), ""


def _as_target(cell: str) -> Pair:
    return "", tag_of(cell)


def _keep(layout: Layout, pair_of: Callable[..., Pair], *columns: int) -> None:
    """Keep the rows of one language pair. `pair_of` gets a row's cells in these `columns`."""
    table, rules = layout.table, layout.row_rules
    rules.languages = [table.columns[at] for at in columns]

    def pair(row: Row) -> Pair:
        return pair_of(*(row.cells[at] for at in columns))

    counts = Counter(map(pair, table.rows()))
    languages, kept, problems = pairs_read(counts, layout.choices)
    if len(kept) < len(counts):
        layout.set_rows(row for row in table.rows() if pair(row) in kept)
    layout.state_languages(*languages)
    layout.problems += problems
    layout.stated_roles |= dict.fromkeys(rules.languages, ColumnRole.IGNORE)


def _read_language_column(layout: Layout, column: int) -> None:
    """A column called just "language" may be about the titles or about their translations."""
    table, title = layout.table, _title_column(layout)
    if title is None:
        return
    rows = list(table.rows())
    tags = {tag_of(row.cells[column]) for row in rows} - {""}
    titles = [row.cells[title] for row in rows[:SAMPLE_ROWS]]
    bases = {ColumnName.parse(name, CODES).base for name in table.columns}
    has_translations = ColumnRole.REFERENCE in layout.stated_roles.values() or not bases.isdisjoint(
        vocabulary.REFERENCES + vocabulary.TRANSLATIONS + vocabulary.OUTPUTS
    )
    own = base_language(identified_pair(layout.source_language, "", titles, [])[0])
    if len(tags) == 1:
        language = base_language(next(iter(tags)))
        is_source = language == own or (not has_translations and could_be_in(titles, language, own))
        _keep(layout, _as_source if is_source and not layout.label else _as_target, column)
    elif has_translations or _repeats(rows, title, column) * 2 > len(rows) / len(tags):
        _keep(layout, _as_target, column)
    elif (id := table.find(*vocabulary.IDS)) is not None and _repeats(rows, id, column):
        _views_as_references(layout, column)
    else:
        layout.report(
            f"“{table.columns[column]}” names {', '.join(sorted(tags))}, but all rows become one set."
        )


def _repeats(rows: list[Row], column: int, language: int) -> int:
    """How often a cell comes again in another language."""
    pairs = {(row.cells[column], row.cells[language]) for row in rows if row.cells[column]}
    return len(pairs) - len({cell for cell, _ in pairs})


def _title_column(layout: Layout) -> int | None:
    roles = {**layout.stated_roles, **layout.choices.roles}
    stated = [name for name, role in roles.items() if role == ColumnRole.SOURCE]
    return layout.table.find(*stated[::-1], *vocabulary.SOURCES, *vocabulary.TITLES)


def _views_as_references(layout: Layout, column: int) -> None:
    """Magento gives a product a row for each store view. One view is the source, and one the reference."""
    table, title = layout.table, _title_column(layout)
    id = table.find("sku", *vocabulary.IDS)
    if id is None or title is None:
        return
    layout.row_rules.languages = [table.columns[column]]
    views: dict[str, list[Row]] = defaultdict(list)
    for row in table.rows():
        if row.cells[title] or not row.cells[column]:  # a view that leaves the title alone has an empty one
            views[row.cells[column]].append(row)
    if not any(views):
        return
    # Shops call their views `de`, `de_ch`, `german` or `store_fr`.
    tags = {view: stated_language(view) or ColumnName.parse(view, CODES).tag for view in views}
    wanted = base_language(layout.source_language)
    base = max(
        views,
        key=lambda view: (
            bool(wanted) and base_language(tags[view]) == wanted,
            view in ("", "default"),
            base_language(tags[view]) == DEFAULT_SOURCE,
        ),
    )
    rows = views.pop(base)
    sources = {row.cells[id]: row.cells[title] for row in rows}
    layout.state_languages(source=tags[base])
    source = identified_pair(layout.source_language, "", list(sources.values())[:SAMPLE_ROWS], [])[0]
    texts = {view: {row.cells[id]: row.cells[title] for row in own} for view, own in views.items()}
    for view, own in texts.items():
        keys = [key for key in own if key in sources][:SAMPLE_ROWS]
        cells, titles = [own[key] for key in keys], [sources[key] for key in keys]
        tags[view] = tags[view] or language_of_translations(cells, titles, source)
    read = _target_view(layout, {view: tags[view] for view in views}, source, texts)
    unread = [
        f"{view or 'the default'} ({counted(count, 'title')})"
        for view, own in texts.items()
        if (count := len(own.keys() - sources.keys()) if view == read else len(views[view]))
    ]
    if unread:
        message = f"Left out by their “{table.columns[column]}”: {', '.join(unread)}."
        layout.report(f"{message} Choose other languages to read them.")
    layout.stated_roles[table.columns[column]] = ColumnRole.IGNORE
    if read is None:
        layout.set_rows(rows)
        return
    name = f"{table.columns[title]} in {read or 'the default view'}"
    wider = (Row(number, [*cells, texts[read].get(cells[id], "")]) for number, cells in rows)
    layout.set_rows(wider, [*table.columns, name])
    layout.stated_roles[name] = ColumnRole.REFERENCE
    layout.state_languages(source, tags[read])


def _target_view(
    layout: Layout, tags: dict[str, str], source: str, texts: dict[str, dict[str, str]]
) -> str | None:
    wanted = layout.target_language

    def may_be_target(tag: str) -> bool:
        if wanted:
            return tag != source and base_language(tag) == base_language(wanted)
        return base_language(tag) not in ("", base_language(source))

    views = [view for view, tag in tags.items() if wanted != NO_LANGUAGE and may_be_target(tag)]
    return max(views, key=lambda view: (tags[view] == wanted, len(texts[view])), default=None)
