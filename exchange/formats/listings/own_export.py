"""The columns of a set's own export. Their names state everything, so that nothing has to be guessed."""

import re
from collections import Counter
from typing import NamedTuple

from exchange.formats.listings.base import ColumnRole
from exchange.formats.listings.draft import Draft
from exchange.formats.listings.languages import CODES, NO_LANGUAGE, normalised, stated_language
from exchange.formats.listings.vocabulary import STATED_ROLE
from exchange.formats.table import Row

# A table cannot tell an empty output from none, so `missing: NAME` marks where `output: NAME` has none.
MISSING = "x"

_PLAIN = {"id": ColumnRole.ID, "picture": ColumnRole.PICTURE, "document": ColumnRole.DOCUMENT}
_IN_LANGUAGE = re.compile(r"(source|reference)(?: \d+)? \(([\w-]+)\)")
_RUN = re.compile(r"(.+) \(run ([1-9]\d{0,3})\)")


class RunName(NamedTuple):
    system: str
    number: int

    def __str__(self) -> str:
        return self.system if self.number == 1 else f"{self.system} (run {self.number})"

    @property
    def exported(self) -> str:
        """A system that is itself called "Alpha (run 2)" must not come back as a run of Alpha."""
        return f"{self.system} (run {self.number})" if _RUN.fullmatch(self.system) else str(self)


def run_names(names: list[str]) -> list[RunName]:
    """A system's lone run is its first, whatever it was where it came from."""
    runs = [(run[1], int(run[2])) if (run := _RUN.fullmatch(name)) else (name, 1) for name in names]
    uses = Counter(system for system, _ in runs)
    return [RunName(system, number if uses[system] > 1 else 1) for system, number in runs]


def exported_tag(language: str) -> str:
    return normalised(language) or CODES.get(language.lower(), NO_LANGUAGE)


def read_stated_names(draft: Draft) -> None:
    """The export may have come back with further columns, which are guessed as in any table."""
    columns = draft.table.columns
    texts = {name: match for name in columns if (match := _IN_LANGUAGE.fullmatch(name))}
    is_whole = all(name in _PLAIN or name in texts or STATED_ROLE.match(name) for name in columns)
    tags = {name: match[2] for name, match in texts.items()}
    is_stated = is_whole or all(tag == NO_LANGUAGE or stated_language(tag) for tag in tags.values())
    sources = [tags[name] for name in texts if name.startswith("source")]
    targets = {tags[name] for name in texts if name.startswith("reference")}
    if "id" in columns and len(sources) == 1 and len(targets) < 2 and is_stated:
        draft.roles |= {name: _PLAIN[name] for name in columns if name in _PLAIN}
        draft.roles |= {name: ColumnRole(match[1]) for name, match in texts.items()}
        draft.state_languages(exported_tag(sources[0]), *map(exported_tag, targets))
    marks = {
        at: output
        for at, name in enumerate(columns)
        if name.startswith("missing: ") and (output := name.replace("missing", "output", 1)) in columns
    }
    if marks:
        _take_marks(draft, marks)


def _take_marks(draft: Draft, marks: dict[int, str]) -> None:
    rows, columns = list(draft.table.rows()), draft.table.columns
    draft.missing |= {output: {row.number for row in rows if row.cells[at]} for at, output in marks.items()}
    kept = [at for at in range(len(columns)) if at not in marks]
    draft.set_rows(
        (Row(number, [cells[at] for at in kept]) for number, cells in rows), [columns[at] for at in kept]
    )
