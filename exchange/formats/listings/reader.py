"""Reading the rows of a `Layout` as listings, and checking them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from core.errors import Refusal
from core.parts import TITLE, holds_html, is_description
from core.wording import counted
from exchange.formats import limits
from exchange.formats.files import Problem, in_order
from exchange.formats.listings.arrangement import (
    Arrangement,
    products_in,
    roles_of,
    system_name,
)
from exchange.formats.listings.base import ColumnRole, Layout
from exchange.formats.listings.checks import (
    check_system_names,
    check_texts,
    entities_in,
    require_few_enough,
    require_small_catalogue,
    unescaped,
)
from exchange.formats.listings.languages import NO_LANGUAGE
from exchange.formats.listings.own_export import RunName, run_names
from exchange.formats.listings.vocabulary import STATED_ROLE
from exchange.formats.table import Row

ROLE_LABELS = {
    ColumnRole.SOURCE: "title (source text)",
    ColumnRole.OUTPUT: "a system's output",
    ColumnRole.REFERENCE: "reference translation",
    ColumnRole.ID: "id",
    ColumnRole.PICTURE: "picture",
    ColumnRole.DOCUMENT: "document",
    ColumnRole.FIELD: "other field",
    ColumnRole.IGNORE: "leave out",
}

_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)


@dataclass(slots=True)
class ReadListing:
    """One part of a product, with its texts as they are written."""

    row: int
    id: str
    source: str
    references: list[str]
    picture: str  # a file's name or an address, or empty
    document: str
    fields: dict[str, str]
    outputs: list[str | None]  # in the order of `ListingReader.systems`; None where a system was not given it
    part: str = TITLE
    further_pictures: list[str] = field(default_factory=list)  # with the product's first part


class ListingReader:
    """A file of listings as one set. `problems` is complete once `listings()` has ended."""

    def __init__(self, format: str, layout: Layout) -> None:
        self.format = format
        self.layout = layout
        self.table = layout.table
        self.problems = list(layout.problems)
        self.source_language = "" if layout.source_language == NO_LANGUAGE else layout.source_language
        self.target_language = "" if layout.target_language == NO_LANGUAGE else layout.target_language
        self.roles = roles_of(layout)
        self.arrangement = Arrangement(layout, self.roles)
        # As a set keeps them.
        self.parts = [] if layout.parts == [TITLE] else layout.parts

    def system_name(self, column: str) -> str:
        return system_name(self.layout, column)

    @property
    def runs(self) -> list[RunName]:
        return run_names(self.arrangement.systems)

    @property
    def systems(self) -> list[str]:
        """The runs' names."""
        return [str(run) for run in self.runs]

    def check_count(self, sets: int = 1) -> None:
        """Refuse too many listings before any is read, where `sets` sets are made of the same rows."""
        most = min(limits.LISTINGS, limits.CATALOGUE_LISTINGS // sets)
        if self.table.most_rows * len(self.arrangement.parts) <= most:
            return
        count = self.count_up_to(most + 1)
        require_few_enough(count, self.table.name, has_parts=bool(self.parts))
        require_small_catalogue(count * sets, self.table.name)

    def count_up_to(self, most: int) -> int:
        sources = [each.source for each in self.arrangement.parts]
        texts = (cells[at] for _, cells in self.table.rows() for at in sources if cells[at])
        return sum(1 for _ in islice(texts, most))

    def listings(self) -> Iterator[ReadListing]:
        """A listing for each part of each product."""
        return chain.from_iterable(self.products())

    def products(self) -> Iterator[list[ReadListing]]:
        self._check_roles()
        self.check_count()
        self.problems = list(self.layout.problems)
        arranged, ids, count = self.arrangement, dict[str, int](), 0
        untitled: list[int] = []
        gaps = Counter[int]()  # the empty outputs of each system
        escaped: list[tuple[int, str]] = []
        for position, row, texts, pictures in products_in(self.layout, arranged, untitled):
            require_few_enough(count := count + len(texts), self.table.name, has_parts=bool(self.parts))
            cells = self._checked(row, arranged.shared, TITLE)
            fields = {name: cells[at] for name, at in arranged.fields.items() if cells[at]}
            document = "" if arranged.document is None else cells[arranged.document][: limits.ID_CHARACTERS]
            id = self._distinct_id(row, cells, position, ids)
            if len(pictures) > limits.PRODUCT_PICTURES:
                message = f"It has {len(pictures):,} pictures, and keeps the first {limits.PRODUCT_PICTURES}."
                self.problems.append(Problem(row.number, message))
            product: list[ReadListing] = []
            for part, own, columns in texts:
                cells = self._checked(own, columns.texts, part)
                source = cells[columns.source]
                if "&" in source and not (self.layout.escapes_html or holds_html(part, source)):
                    escaped += [(own.number, code) for code in entities_in(source)[:1]]
                outputs = columns.outputs_in(own.number, cells)
                if not all(outputs):
                    gaps.update(at for at, text in enumerate(outputs) if not text)
                listing = ReadListing(
                    own.number,
                    f"{id}#{part}" if product else id,
                    source,
                    [cells[column] for column in columns.references if cells[column]],
                    pictures[0] if pictures else "",
                    id if self.parts else document,
                    fields,
                    outputs,
                    part,
                    [] if product else pictures[1 : limits.PRODUCT_PICTURES],
                )
                product.append(listing)
            yield product
        if not ids:
            raise Refusal(self._no_listings(bool(untitled)))
        if escaped:
            how_many = counted(len(escaped), "text")
            message = f"HTML codes such as {escaped[0][1]} are taken as text, in {how_many} from here on."
            self.problems.append(Problem(escaped[0][0], message))
        self._list_gaps(untitled, gaps, count)

    def _checked(self, row: Row, columns: list[int], part: str) -> list[str]:
        check_texts(self.table, row, columns, self.problems, part)
        if self.layout.escapes_html and not is_description(part):
            plain = [at for at in columns if not holds_html(part, row.cells[at])]
            return [unescaped(cell) if at in plain else cell for at, cell in enumerate(row.cells)]
        return row.cells

    def _check_roles(self) -> None:
        name, columns = self.table.name, self.table.columns
        if not self.arrangement.parts:
            if next(self.table.rows(), None) is None:
                raise Refusal(self._no_listings(has_rows=False))
            raise Refusal(
                f"{name} has no column of source texts. Choose one, or name it “title”. "
                f"Its columns are: {', '.join(column[:40] for column in columns[:12])}."
            )
        seen: dict[tuple[ColumnRole, str], str] = {}
        for column, role in zip(columns, self.roles, strict=True):
            first = seen.setdefault((role, self.layout.part_of(column)), column)
            if first != column and role.is_single and role != ColumnRole.PICTURE:
                raise Refusal(f"“{first}” and “{column}” cannot both be the {ROLE_LABELS[role]}. Choose one.")
        # A set may have both "Alpha" and "alpha", and its export must be importable.
        outputs = (
            column for column, role in zip(columns, self.roles, strict=True) if role == ColumnRole.OUTPUT
        )
        are_stated = all(map(STATED_ROLE.match, outputs))
        check_system_names(self.systems, name, spelling=str if are_stated else str.casefold)

    def _distinct_id(self, row: Row, cells: list[str], position: int, ids: dict[str, int]) -> str:
        column = self.arrangement.id
        given = str(position) if column is None else cells[column]
        if len(given) > limits.ID_CHARACTERS:
            raise Refusal(
                f"{self.table.location(row, column)}: an id may have {limits.ID_CHARACTERS} characters. "
                "Choose another column as the id, or none."
            )
        id = given or f"row-{position}"
        is_a_key = "#" in id and any(id.endswith(f"#{part}") for part in self.parts)
        while id in ids or (is_a_key and id == given):
            id = f"{id[: limits.ID_CHARACTERS - 10]}~{position}"
        if not given:
            self.problems.append(Problem(row.number, f"It has no id, and gets “{id}”."))
        elif _ROUNDED_NUMBER.fullmatch(given):
            message = (
                f"A spreadsheet has rounded the id to {given}. Format that column as text and save again."
            )
            self.problems.append(Problem(row.number, message))
        elif is_a_key:
            self.problems.append(Problem(row.number, f"Its id ends like that of a part, so it gets “{id}”."))
        elif id != given:
            message = f"Row {ids[given]} has the id “{given}” too, so this one gets “{id}”."
            self.problems.append(Problem(row.number, message))
        ids[id] = row.number
        return id

    def _list_gaps(self, untitled: list[int], gaps: Counter[int], count: int) -> None:
        part = self.layout.parts[0]
        if self.layout.has_variant_rows and len(untitled) > 1:
            message = f"{len(untitled):,} rows from here on have no {part}, like variants, and are left out."
            self.problems.append(Problem(untitled[0], message))
        else:
            message = f"It has no {part if self.parts else 'source text'}, and is left out."
            self.problems += [Problem(row, message) for row in untitled]
        for at, system in enumerate(self.systems):
            if gaps[at]:
                unit = "parts" if self.parts else "texts"
                message = f"“{system}” has no output for {gaps[at]:,} of {count:,} {unit}."
                self.problems.append(Problem(None, message))
        self.problems = in_order(self.problems)

    def _no_listings(self, has_rows: bool) -> str:
        if has_rows:
            column = self.table.columns[self.arrangement.parts[0].source]
            return f"{self.table.name} holds no texts: “{column}” is empty. Choose another column."
        if self.table.header_row:
            return f"{self.table.name} holds no texts, only a header. Add a row for each text."
        return f"{self.table.name} holds no texts. Check that it is the right file."
