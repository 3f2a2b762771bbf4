"""Reading the rows of a `Layout` as listings, and checking them."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from core.errors import Refusal
from core.wording import counted
from exchange.formats import limits
from exchange.formats.files import Problem, in_order
from exchange.formats.listings.base import Choices, ColumnRole, Layout
from exchange.formats.listings.languages import NO_LANGUAGE
from exchange.formats.listings.own_export import RunName, run_names
from exchange.formats.listings.vocabulary import STATED_ROLE, without_role
from exchange.formats.table import FileTable, Row
from exchange.formats.text import is_garbled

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

# Shops join several pictures with | or a comma, but a comma may also stand inside one address.
_NEXT_PICTURE = re.compile(
    r"\s*[|\n]|\s*[,;]\s*(?=https?://)|(?:(?<=\.jpg)|(?<=\.jpeg)|(?<=\.png)|(?<=\.webp)|(?<=\.gif))\s*[,;#]",
    re.IGNORECASE,
)
# What Excel shows for a failed formula or for text that starts with = or +, in English and German.
_EXCEL_ERRORS = {"#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#ERROR!", "#NV", "#WERT!", "#BEZUG!"}
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
# ISO-2022 and UTF-7 are valid ASCII, and so are never decoded unasked.
_SEVEN_BIT_CODE = re.compile(r"\x1b\$|\+A[M-P][AEIMQUYcgkosw048]-")
_ENTITY = re.compile(r"&(#\d{1,7}|#x[\da-fA-F]{1,6}|[a-zA-Z]\w{1,10});")


@dataclass(frozen=True, slots=True)
class ReadListing:
    row: int
    id: str
    source: str
    references: list[str]
    picture: str  # a file's name or an address, or empty
    document: str
    fields: dict[str, str]
    outputs: list[str | None]  # in the order of `ListingReader.systems`; None where a system was not given it


class ListingReader:
    """A file of listings as it is understood. `problems` is complete once `listings()` has ended."""

    def __init__(self, format: str, layout: Layout) -> None:
        self.format = format
        self.layout = layout
        self.table = layout.table
        self.problems = list(layout.problems)
        self.source_language = "" if layout.source_language == NO_LANGUAGE else layout.source_language
        self.target_language = "" if layout.target_language == NO_LANGUAGE else layout.target_language
        self.roles = chosen_roles(self.table.columns, layout.roles, layout.choices)

    def system_name(self, column: str) -> str:
        plain = without_role(column) if STATED_ROLE.match(column) else column.removesuffix(".txt")
        return " ".join(self.layout.choices.systems.get(column, "").split()) or plain

    @property
    def runs(self) -> list[RunName]:
        """One for each column of outputs."""
        names = [self.system_name(self.table.columns[at]) for at in self._columns(ColumnRole.OUTPUT)]
        return run_names(names)

    @property
    def systems(self) -> list[str]:
        """The runs' names."""
        return [str(run) for run in self.runs]

    def listings(self) -> Iterator[ReadListing]:
        self._check_roles()
        self.problems = list(self.layout.problems)
        [source], references, outputs, fields = map(
            self._columns, [ColumnRole.SOURCE, ColumnRole.REFERENCE, ColumnRole.OUTPUT, ColumnRole.FIELD]
        )
        if self.table.most_rows > limits.LISTINGS:
            require_few_enough(sum(1 for row in self.table.rows() if row.cells[source]), self.table.name)
        id, picture, document = map(self._columns, [ColumnRole.ID, ColumnRole.PICTURE, ColumnRole.DOCUMENT])
        texts = [source, *references, *outputs, *fields, *id, *document]
        names = [without_role(name) for name in self.table.columns]
        ids: dict[str, int] = {}
        untitled: list[int] = []
        gaps = Counter[int]()  # the empty cells in each column of outputs
        missing = [self.layout.missing.get(self.table.columns[column], set()) for column in outputs]
        escaped: list[tuple[int, str]] = []
        for position, row in enumerate(self.table.rows(), 1):
            cells = row.cells
            if self.layout.escapes_html:
                cells = [_unescaped(cell) if at in texts else cell for at, cell in enumerate(cells)]
            elif (entity := _ENTITY.search(cells[source])) and _unescaped(entity[0]) != entity[0]:
                escaped.append((row.number, entity[0]))
            if not cells[source]:
                if any(cells):
                    untitled.append(row.number)
                continue
            require_few_enough(len(ids) + 1, self.table.name)
            check_texts(self.table, row, texts, self.problems)
            gaps.update(column for column in outputs if not cells[column])
            yield ReadListing(
                row.number,
                self._distinct_id(row, id, position, ids),
                cells[source],
                [cells[column] for column in references if cells[column]],
                _NEXT_PICTURE.split(cells[picture[0]].lstrip("|"), 1)[0] if picture else "",
                cells[document[0]][: limits.ID_CHARACTERS] if document else "",
                {names[column]: cells[column] for column in fields if cells[column]},
                [
                    cells[column] or (None if row.number in rows else "")
                    for column, rows in zip(outputs, missing, strict=True)
                ],
            )
        if not ids:
            raise Refusal(self._no_listings(bool(untitled)))
        if escaped:
            titles = counted(len(escaped), "title")
            message = f"HTML codes such as {escaped[0][1]} are taken as text, in {titles} from here on."
            self.problems.append(Problem(escaped[0][0], message))
        self._list_gaps(untitled, [gaps[column] for column in outputs], len(ids))

    def _columns(self, role: ColumnRole) -> list[int]:
        return [column for column, own in enumerate(self.roles) if own == role]

    def _check_roles(self) -> None:
        name, columns = self.table.name, self.table.columns
        if ColumnRole.SOURCE not in self.roles:
            if next(self.table.rows(), None) is None:
                raise Refusal(self._no_listings(has_rows=False))
            raise Refusal(
                f"{name} has no column of titles. Choose one, or name it “title”. "
                f"Its columns are: {', '.join(column[:40] for column in columns[:12])}."
            )
        for role in ColumnRole:
            if role.is_single and len(found := self._columns(role)) > 1:
                first, second = columns[found[0]], columns[found[1]]
                raise Refusal(f"“{first}” and “{second}” cannot both be the {ROLE_LABELS[role]}. Choose one.")
        # A set may have both "Alpha" and "alpha", and its export must be importable.
        are_stated = all(STATED_ROLE.match(columns[at]) for at in self._columns(ColumnRole.OUTPUT))
        check_system_names(self.systems, name, spelling=str if are_stated else str.casefold)

    def _distinct_id(self, row: Row, column: list[int], position: int, ids: dict[str, int]) -> str:
        given = row.cells[column[0]] if column else str(position)
        if len(given) > limits.ID_CHARACTERS:
            raise Refusal(
                f"{self.table.location(row, column[0])}: an id may have {limits.ID_CHARACTERS} characters. "
                "Choose another column as the id, or none."
            )
        id = given or f"row-{position}"
        while id in ids:
            id = f"{id[: limits.ID_CHARACTERS - 10]}~{position}"
        if not given:
            self.problems.append(Problem(row.number, f"It has no id, and gets “{id}”."))
        elif _ROUNDED_NUMBER.fullmatch(given):
            message = (
                f"A spreadsheet has rounded the id to {given}. Format that column as text and save again."
            )
            self.problems.append(Problem(row.number, message))
        elif id != given:
            message = f"Row {ids[given]} has the id “{given}” too, so this one gets “{id}”."
            self.problems.append(Problem(row.number, message))
        ids[id] = row.number
        return id

    def _list_gaps(self, untitled: list[int], gaps: list[int], count: int) -> None:
        if self.layout.has_variant_rows and len(untitled) > 1:
            message = f"{len(untitled):,} rows from here on have no title, like variants, and are left out."
            self.problems.append(Problem(untitled[0], message))
        else:
            self.problems += [Problem(row, "It has no title, and is left out.") for row in untitled]
        for system, empty in zip(self.systems, gaps, strict=True):
            if empty:
                message = f"“{system}” has no output for {empty:,} of {count:,} listings."
                self.problems.append(Problem(None, message))
        self.problems = in_order(self.problems)

    def _no_listings(self, has_rows: bool) -> str:
        if has_rows:
            column = self.table.columns[self.roles.index(ColumnRole.SOURCE)]
            return f"{self.table.name} holds no listings: “{column}” is empty. Choose the column of titles."
        if self.table.header_row:
            return f"{self.table.name} holds no listings, only a header. Add a row for each listing."
        return f"{self.table.name} holds no listings. Check that it is the right file."


def _unescaped(text: str) -> str:
    """Only whole entities: `html.unescape` would also read `R&reg` as one."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def chosen_roles(columns: list[str], guessed: list[ColumnRole], choices: Choices) -> list[ColumnRole]:
    """The guessed roles with the admin's choices. A single role is taken from the column guessed for it."""
    chosen = [choices.roles.get(name) for name in columns]
    return [
        role or (ColumnRole.IGNORE if guess.is_single and guess in chosen else guess)
        for role, guess in zip(chosen, guessed, strict=True)
    ]


def check_texts(table: FileTable, row: Row, columns: list[int], problems: list[Problem]) -> None:
    """Refuse a text that is too long, and list the row if any is garbled or a spreadsheet's error."""
    garbled = None
    for column in columns:
        text = row.cells[column]
        if len(text) > limits.TEXT_CHARACTERS:
            raise Refusal(
                f"{table.location(row, column)} holds {len(text):,} characters; the limit is "
                f"{limits.TEXT_CHARACTERS:,}. Shorten it, or look for a quotation mark that is not closed."
            )
        if text in _EXCEL_ERRORS:
            message = f"“{table.columns[column]}” holds the spreadsheet error {text}, which is taken as text."
            problems.append(Problem(row.number, message))
        if garbled is None and (_SEVEN_BIT_CODE.search(text) if text.isascii() else is_garbled(text)):
            garbled = f"“{table.columns[column]}” has garbled characters, and is taken as it is: {text[:120]}"
    if garbled:
        problems.append(Problem(row.number, garbled))


def require_few_enough(listings: int, file_name: str) -> None:
    if listings > limits.LISTINGS:
        raise Refusal(f"{file_name} holds more than {limits.LISTINGS:,} listings. Split it.")


def check_system_names(
    names: list[str], file_name: str, spelling: Callable[[str], str] = str.casefold
) -> None:
    if len(names) > limits.SYSTEMS:
        raise Refusal(f"{file_name} holds more than {limits.SYSTEMS} systems. Leave some out.")
    folded = list(map(spelling, names))
    for position, name in enumerate(names):
        if spelling(name) in folded[:position]:
            raise Refusal(f"Two systems are called “{name}”. Give each a name of its own.")
        if len(run_names([name])[0].system) > limits.NAME_CHARACTERS:
            raise Refusal(
                f"“{name[:40]}…” is too long for a system's name ({limits.NAME_CHARACTERS} characters)."
            )
