"""The columns of a set's own export. Their names state everything, so that nothing has to be guessed."""

import re
from collections import Counter
from typing import NamedTuple

from exchange.formats.listings.base import ColumnRole, Layout
from exchange.formats.listings.languages import CODES, NO_LANGUAGE, normalised, stated_language
from exchange.formats.listings.vocabulary import GAPS, STATED_ROLE, with_role, without_role
from exchange.formats.table import Row

# An empty cell in `output: NAME` is an empty output, unless `missing: NAME` holds this in the same row.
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
    """Split names such as "Alpha (run 2)". A system with only one run here gets the number 1."""
    runs = [(run[1], int(run[2])) if (run := _RUN.fullmatch(name)) else (name, 1) for name in names]
    uses = Counter(system for system, _ in runs)
    return [RunName(system, number if uses[system] > 1 else 1) for system, number in runs]


def exported_tag(language: str) -> str:
    return normalised(language) or CODES.get(language.lower(), NO_LANGUAGE)


def read_stated_names(layout: Layout) -> None:
    """The export may have come back with further columns, which are guessed as in any table."""
    columns = layout.table.columns
    texts = {name: match for name in columns if (match := _IN_LANGUAGE.fullmatch(name))}
    is_whole = all(name in _PLAIN or name in texts or STATED_ROLE.match(name) for name in columns)
    tags = {name: match[2] for name, match in texts.items()}
    is_stated = is_whole or all(tag == NO_LANGUAGE or stated_language(tag) for tag in tags.values())
    sources = [tags[name] for name in texts if name.startswith("source")]
    targets = {tags[name] for name in texts if name.startswith("reference")}
    if "id" in columns and len(sources) == 1 and len(targets) < 2 and is_stated:
        layout.stated_roles |= {name: _PLAIN[name] for name in columns if name in _PLAIN}
        layout.stated_roles |= {name: ColumnRole(match[1]) for name, match in texts.items()}
        layout.state_languages(exported_tag(sources[0]), *map(exported_tag, targets))
    _read_missing(layout)


def _read_missing(layout: Layout) -> None:
    """Turn the columns `missing: NAME` into `Layout.missing`."""
    columns = layout.table.columns
    outputs = {
        at: output
        for at, name in enumerate(columns)
        if name == with_role(GAPS, without_role(name))
        and (output := with_role(ColumnRole.OUTPUT, without_role(name))) in columns
    }
    if outputs:
        rows, kept = list(layout.table.rows()), [at for at in range(len(columns)) if at not in outputs]
        layout.missing |= {name: {n for n, cells in rows if cells[at]} for at, name in outputs.items()}
        narrow = (Row(number, [cells[at] for at in kept]) for number, cells in rows)
        layout.set_rows(narrow, [columns[at] for at in kept])
