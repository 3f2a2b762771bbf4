"""What TMX and XLIFF share: a target that a machine suggested is no reference, but can be evaluated."""

from functools import partial

from core.wording import counted
from exchange.formats.files import Problem
from exchange.formats.listings.base import ColumnRole, LanguagePair, Layout, ListingSource, Records
from exchange.formats.listings.unit_parts import with_parts

EVERY_TARGET = "targets with suggestions"


def translations_layout(
    source: ListingSource,
    roles: dict[str, ColumnRole],
    records: Records,
    pair: LanguagePair,
    problems: list[Problem],
    targets: list[LanguagePair],
) -> Layout:
    """Add the column `EVERY_TARGET`, if any record has a suggestion there that is not its reference."""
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
    return with_parts(
        source, roles, records, partial(source.layout, languages=pair, problems=problems, targets=targets)
    )
