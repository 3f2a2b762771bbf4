"""What TMX and XLIFF share: a target that a machine suggested is no reference, but can be evaluated."""

from collections.abc import Mapping, Sequence

from core.wording import counted
from exchange.formats.files import Problem
from exchange.formats.listings.base import ColumnRole, Layout, ListingSource
from exchange.formats.listings.languages import Pair

EVERY_TARGET = "targets with suggestions"


def translations_layout(
    label: str,
    source: ListingSource,
    roles: Mapping[str, ColumnRole],
    records: Sequence[Mapping[str, str]],
    languages: Pair,
    problems: list[Problem],
) -> Layout:
    """`EVERY_TARGET` becomes a column only if the records hold more there than as their references."""
    [reference] = [name for name, role in roles.items() if role == ColumnRole.REFERENCE]
    rows = [row for row, record in enumerate(records, 1) if record[reference] != record[EVERY_TARGET]]
    if rows:
        roles = {**roles, EVERY_TARGET: ColumnRole.IGNORE}
    if rows and EVERY_TARGET not in source.choices.roles:
        message = (
            f"Machine suggestions are not taken as references: {counted(len(rows), 'target')} from here on. "
            f"To evaluate them, make “{EVERY_TARGET}” a system's output."
        )
        problems = [*problems, Problem(rows[0], message)]
    return Layout(label, source.table(roles, records), list(roles.values()), *languages, problems=problems)
