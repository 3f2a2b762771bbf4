"""A table of outputs for several parts or languages, matched to the products by their ids."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

from core.errors import Refusal
from core.languages import base_language
from core.parts import TITLE
from core.wording import counted
from exchange.formats import limits
from exchange.formats.alignment import Aligner
from exchange.formats.files import Problem, in_order
from exchange.formats.grid_columns import GridColumns, Slot, language_in
from exchange.formats.grid_tables import StatedTable
from exchange.formats.keys import find_id_column
from exchange.formats.line_order import LineOrder
from exchange.formats.listings import ColumnRole
from exchange.formats.listings.checks import check_texts
from exchange.formats.listings.column_labels import is_human
from exchange.formats.listings.column_profile import SAMPLE_ROWS
from exchange.formats.listings.language_detection import other_language
from exchange.formats.listings.tables import unread_sheets
from exchange.formats.listings.vocabulary import STORE_VIEWS
from exchange.formats.matching import Match
from exchange.formats.outputs import SystemOutputs
from exchange.formats.packed import PackedRows, PackedTexts
from exchange.formats.row_order import disorder, order_doubt, require_evidence
from exchange.formats.set_index import SetIndex
from exchange.formats.table import Row


class _Column(NamedTuple):
    """One system's texts for one part and language: a column, within a group of rows."""

    rows: PackedRows
    position: int
    part: str


@dataclass(frozen=True)
class _Part:
    """One part of one language's products, as `SetIndex.of_part` gives it."""

    name: str
    index: SetIndex
    positions: Sequence[int]
    aligner: Aligner


@dataclass
class OutputsByLanguage:
    systems: dict[str, list[SystemOutputs]] = field(default_factory=dict)  # by the set's target language
    method: str = ""
    problems: list[Problem] = field(default_factory=list)
    order: LineOrder = field(default_factory=LineOrder)


class OutputGrid:
    """`default` is what the file's name says, for the texts of which the table does not."""

    def __init__(self, stated: StatedTable, columns: GridColumns, default: Slot) -> None:
        self.table, self.columns, self.default = stated.table, columns, default
        self.targets, self.choices = columns.targets, columns.choices
        self.has_gaps = stated.has_gaps or self.table.find(*STORE_VIEWS) is not None
        columns.guess_roles(stated.roles)
        self.roles = columns.roles
        self._problems = [*stated.problems, *(Problem(None, note) for note in columns.notes)]
        self._of_rows: dict[Problem, None] = {}  # every column of a row may find the same
        self._left_out = Counter[str]()
        self._methods: dict[str, None] = {}

    def read(self) -> OutputsByLanguage:
        name = self.table.name
        if ColumnRole.OUTPUT not in self.roles:
            raise Refusal(f"{name} has no column of outputs. Choose one, or name it like “DeepL title_it”.")
        found = {language: self._in_language(language, own) for language, own in self._sorted().items()}
        lost = ", ".join(f"{what} ({counted(count, 'text')})" for what, count in self._left_out.items())
        if not found:
            wanted = ", ".join(self.targets.indexes)
            raise Refusal(
                f"{name} holds no outputs in {wanted}{f', only: {lost}' if lost else ''}. Check the file."
            )
        if lost:
            self._problems.append(
                Problem(None, f"Left out, as there is no such language or part here: {lost}.")
            )
        systems = {
            language: [SystemOutputs(key, self._name(key), texts) for key, texts in own.items()]
            for language, own in found.items()
        }
        self._problems += [
            Problem(None, f"“{each.name}” has {counted(empty, 'empty output')} in {language or 'this set'}.")
            for language, own in systems.items()
            for each in own
            if (empty := each.outputs.count(""))
        ]
        problems = in_order([*self._problems, *self._of_rows, *unread_sheets(self.table)])
        return OutputsByLanguage(systems, " and ".join(self._methods), problems)

    def _in_language(
        self, language: str, systems: dict[str, list[_Column]]
    ) -> dict[str, PackedTexts[str | None]]:
        """By system. Only one system's texts in one language are unpacked at a time."""
        columns = list(chain(*systems.values()))
        self._find_ids(language, columns)
        # A copy, whose look-ups are not kept for the next language.
        whole, parts, found = replace(self.targets.indexes[language]), {}, {}
        for name in dict.fromkeys(column.part for column in columns):
            index, positions = whole.of_part(name)
            parts[name] = _Part(name, index, positions, Aligner(index))
        for system, own in systems.items():
            texts: list[str | None] = [None] * len(whole.ids)
            for column in own:
                for position, text in self._matched(system, column, parts[column.part], whole):
                    if texts[position] is not None:
                        raise self._twice(system, language, position)
                    texts[position] = text
                column.rows.forget(column.position)
            found[system] = PackedTexts(texts)
        return found

    def _twice(self, system: str, language: str, position: int) -> Refusal:
        key = self.targets.indexes[language].ids[position]
        return Refusal(
            f"{self.table.name} has two outputs of “{system}” for {key} "
            f"in {language or 'its language'}. Leave one column out, or name it after another system."
        )

    def _name(self, key: str) -> str:
        return " ".join(self.choices.systems.get(key, "").split()) or key

    def _sorted(self) -> dict[str, dict[str, list[_Column]]]:
        """By the set's language, and then by system."""
        columns = self.columns
        groups = defaultdict[Slot, PackedRows](lambda: PackedRows(len(self.table.columns)))
        for row in self.table.rows():
            cells = (
                row.cells[at] if at is not None else ""
                for at in (columns.system, columns.part, columns.language)
            )
            groups[Slot(*cells)].append(row)
        if len({stated.system for stated in groups}) > limits.SYSTEMS:
            raise Refusal(f"{self.table.name} holds more than {limits.SYSTEMS} systems. Leave some out.")
        found: dict[str, dict[str, list[_Column]]] = defaultdict(lambda: defaultdict(list))
        for stated, rows in self._without_references(groups).items():
            for at, role in enumerate(self.roles):
                count = sum(map(bool, rows.columns[at])) if role == ColumnRole.OUTPUT else 0
                if count and (place := self._place(stated, at, count)):
                    language, part = place
                    system = " ".join(filter(None, [stated.system, columns.slots[at].system]))
                    found[language][system or self.default.system].append(_Column(rows, at, part))
        return found

    def _without_references(self, groups: dict[Slot, PackedRows]) -> dict[Slot, PackedRows]:
        """Beside rows that name a system, those that name none are a person's."""
        named = {
            stated: rows for stated, rows in groups.items() if stated.system and not is_human(stated.system)
        }
        others = [stated for stated in groups if stated not in named]
        if named and any(not self.targets.is_source(language_in(stated.language)) for stated in others):
            self._problems.append(Problem(None, "Rows that name no system are left out, as references."))
        return named or groups

    def _place(self, stated: Slot, column: int, count: int) -> tuple[str, str] | None:
        """The language and part of a column's `count` texts in one group of rows. None leaves them out."""
        targets, slot = self.targets, self.columns.slots[column]
        tag = slot.language or language_in(stated.language) or stated.language
        is_default_view = self.table.find(*STORE_VIEWS) is not None and stated.language in ("", "default")
        if targets.is_source(tag) or (is_default_view and not slot.language):
            return None
        language = targets.language(tag := tag or self.default.language)
        name = slot.part or stated.part or self.default.part
        part = targets.part(name) if name else ""
        if language is None and not tag:
            raise Refusal(
                f"{self.table.name} does not say which language “{self.table.columns[column]}” is in. Choose "
                "the file's language, or leave that column out."
            )
        if language is None or part is None:
            self._left_out[f"“{(tag if language is None else name)[:40]}”"] += count
            return None
        return language, part

    def _matched(self, system: str, column: _Column, part: _Part, whole: SetIndex) -> list[tuple[int, str]]:
        """The column's texts, with the positions of their listings in the set."""
        id, source = self.roles.index(ColumnRole.ID) if self._has_ids else None, self._source(part.name)
        if id is None and source is None:
            raise Refusal(f"{self.table.name} has no column of ids. Add one, named “id”, or choose it.")
        # Each row holds its text, and then its id and its source text if there are any.
        kept = [at for at in (column.position, id, source) if at is not None]
        table = replace(self.table, columns=[self.table.columns[at] for at in kept])
        rows = column.rows.rows(kept)
        if id is not None:
            rows = list(self._with_part(_about_part(rows, part.name), part, whole))
        match = Match(table, part.index, rows, *(at if at is None else kept.index(at) for at in (id, source)))
        self._methods[match.method] = None
        problems, names = match.problems, part.index.parts
        for at, row in enumerate(match.placed):
            if row:
                check_texts(table, row, [0], problems, names[at] if names else part.name)
        self._of_rows.update(dict.fromkeys(problems))
        texts = [row.cells[0] if row else None for row in match.placed]
        texts = [text or None for text in texts] if self.has_gaps else texts
        # Item specifics are too short and too alike to show their order.
        if part.name in ("", TITLE):
            self._check_order(match, part.aligner, system, texts)
            self._check_language(whole.target_language, system, texts)
        return [(at, text) for at, text in zip(part.positions, texts, strict=True) if text is not None]

    def _with_part(self, rows: Iterable[Row], part: _Part, whole: SetIndex) -> Iterator[Row]:
        """A product that lacks the part usually has an empty cell for it. `Match` lists unknown ids."""
        for row in rows:
            text, key, *_ = row.cells
            if part.index.position_of(key) is not None or (text and whole.position_of(key) is None):
                yield row
            elif text:
                message = f"“{key}” has no {part.name} here, so its translation is left out."
                self._of_rows[Problem(row.number, message)] = None

    def _check_order(self, match: Match, aligner: Aligner, system: str, texts: list[str | None]) -> None:
        alignment = aligner.judge(texts)
        if (stray := alignment.stray) is not None:
            doubt = order_doubt(system, match)
            self._problems.append(disorder(doubt, match.index.goes_to(texts[stray], stray), self.choices))
        is_guessed = match.id is not None and match.table.columns[match.id] not in self.choices.roles
        require_evidence(match, texts, [alignment], [match.id or 0] if is_guessed else [])

    def _check_language(self, language: str, system: str, texts: list[str | None]) -> None:
        """Ids cannot show that two languages' columns were swapped."""
        others = {base_language(tag) for tag in self.targets.indexes} - {base_language(language)}
        sample = list(islice(filter(None, texts), SAMPLE_ROWS))
        if others and (found := other_language(sample, language)) in others:
            message = f"The outputs of “{system}” for {language} seem to be in {found}. Check their language."
            self._problems.append(Problem(None, message))

    def _source(self, part: str) -> int | None:
        """The column with this part's source texts, which confirm the ids or stand in for them."""
        wanted = {part or TITLE, ""} if self.columns.part is not None or part in ("", TITLE) else {part}
        sources = (at for at, role in enumerate(self.roles) if role == ColumnRole.SOURCE)
        return next((at for at in sources if self.columns.slots[at].part in wanted), None)

    @property
    def _has_ids(self) -> bool:
        return ColumnRole.ID in self.roles

    def _find_ids(self, language: str, columns: list[_Column]) -> None:
        """Their column is found in the rows of one part and language, where no id comes twice."""
        index = replace(self.targets.indexes[language])
        others = [at for at, role in enumerate(self.roles) if role != ColumnRole.OUTPUT]
        free = {
            at
            for at in self.columns.slots
            if self.roles[at] == ColumnRole.IGNORE and self.table.columns[at] not in self.choices.roles
        }
        for group in dict.fromkeys(column.rows for column in columns):
            if self._has_ids:
                return
            # One column of texts comes along, for the example in a question.
            shown = next(column.position for column in columns if column.rows is group)
            kept = sorted([*others, shown])
            rows = group.rows([at if at in free or at == shown else None for at in kept])
            table = replace(self.table, columns=[self.table.columns[at] for at in kept], rows=rows.__iter__)
            taken = [number for number, at in enumerate(kept) if at not in free]
            if (found := find_id_column(table, index, None, taken)) is not None:
                self.roles[kept[found]] = ColumnRole.ID


def _about_part(rows: list[Row], part: str) -> Iterator[Row]:
    """The rows under their products' ids, without those that a shop adds for variants and pictures."""
    seen = {id for _, (text, id, *_) in rows if text} | {""}
    for row in rows:
        text, id, *rest = row.cells
        if text or id not in seen:
            product = id.removesuffix(f"#{part}") if part else id
            yield row if product == id else Row(row.number, [text, product, *rest])
