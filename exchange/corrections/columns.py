"""What giving a set's columns other roles would mean, and whether the set can take them."""

from collections import Counter
from collections.abc import Mapping

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.listings import ColumnRole
from exchange.formats.listings.checks import check_system_names
from exchange.formats.listings.reader import ROLE_LABELS
from exchange.set_columns import SetColumn, columns_of, rows_of
from listings.models import ListingSet
from listings.sets import require_unused
from translation.access import runs_of
from translation.runs import require_room


def plan_roles(
    listing_set: ListingSet, roles: Mapping[str, str], names: Mapping[str, str]
) -> list[SetColumn]:
    """All the columns, with their new roles and names, if the set can take those."""
    columns = columns_of(listing_set)
    if unknown := {*roles, *names} - {each.key for each in columns}:
        raise Refusal(f"{listing_set} has no column “{min(unknown)[:80]}”. Look at its columns again.")
    changed = {each.key: roles[each.key] for each in columns if roles.get(each.key, each.role) != each.role}
    if not changed:
        raise Refusal("Every column has that role already. Choose another role for one.")
    if listing_set.parts:
        _check_products(listing_set, columns, changed)
    # A column that is made the title takes that role from the one that had it, which is kept as a field.
    taken = {role for role in changed.values() if ColumnRole(role).is_single}
    changed = {each.key: ColumnRole.FIELD.value for each in columns if each.role in taken} | changed
    for each in columns:
        if each.key in changed:
            each.new_role, each.new_name = changed[each.key], " ".join(names.get(each.key, "").split())
    _check_roles(listing_set, columns)
    _check_runs(listing_set, columns)
    _check_references(listing_set, columns)
    _check_cells(listing_set, columns)
    return columns


def _check_products(listing_set: ListingSet, columns: list[SetColumn], changed: Mapping[str, str]) -> None:
    """The other columns hold a product's rows together, or are the same in all of them."""
    translations = (ColumnRole.REFERENCE, ColumnRole.OUTPUT)
    for each in columns:
        if (role := changed.get(each.key)) is None:
            continue
        if each.role in translations and role in translations:
            continue
        if role != ColumnRole.IGNORE or each.role not in (*translations, ColumnRole.FIELD):
            raise Refusal(
                f"“{each.key}” cannot get that role, as the products of {listing_set} have parts. References "
                "and outputs can become each other, and they and fields can be left out. For anything else, "
                "upload the file again."
            )


def _check_roles(listing_set: ListingSet, columns: list[SetColumn]) -> None:
    if all(each.final_role != ColumnRole.SOURCE for each in columns):
        raise Refusal("A set needs source texts. Choose another column for them.")
    for role in ColumnRole:
        if role.is_single and len(found := [each.key for each in columns if each.final_role == role]) > 1:
            raise Refusal(
                f"“{found[0]}” and “{found[1]}” cannot both be the {ROLE_LABELS[role]}. Choose one."
            )
    check_system_names(
        [each.final_name for each in columns if each.new_role == ColumnRole.OUTPUT], str(listing_set)
    )
    fields = Counter(each.final_name for each in columns if each.final_role == ColumnRole.FIELD)
    if twice := [name for name, uses in fields.items() if uses > 1]:
        raise Refusal(f"Two fields would be called “{twice[0]}”. Give the new one another name.")


def leaving_runs(columns: list[SetColumn]) -> list[int]:
    """The ids of the runs whose columns get another role."""
    return [each.which for each in columns if each.role == ColumnRole.OUTPUT and each.new_role]


def _check_runs(listing_set: ListingSet, columns: list[SetColumn]) -> None:
    leaving = leaving_runs(columns)
    for run in runs_of(listing_set).filter(pk__in=leaving):
        require_unused(run)
    require_room(
        listing_set, sum(each.new_role == ColumnRole.OUTPUT for each in columns), leaving=len(leaving)
    )
    if any(each.new_role == ColumnRole.SOURCE for each in columns):
        for run in runs_of(listing_set).filter(origin__isnull=False).exclude(pk__in=leaving):
            raise Refusal(f"{run} holds a model's translations of the present texts. Leave it out too.")


def _check_references(listing_set: ListingSet, columns: list[SetColumn]) -> None:
    """Refuse to move one of several references if a listing lacks some: which it lacks is not stored."""
    references = [each for each in columns if each.role == ColumnRole.REFERENCE]
    roles = {each.final_role for each in references}
    if len(references) < 2 or roles in ({ColumnRole.REFERENCE}, {ColumnRole.IGNORE}):
        return
    for key, texts in listing_set.listings.values_list("key", "references").iterator():
        if 0 < len(texts) < len(references):
            raise Refusal(
                f"{listing_set.row_word.capitalize()} {key} has fewer references than others, and it is not "
                "known which it lacks. "
                "Import the file again with the right roles."
            )


def _check_cells(listing_set: ListingSet, columns: list[SetColumn]) -> None:
    """Every listing needs a title, and an id of its own."""
    needed = [each for each in columns if each.new_role in (ColumnRole.SOURCE, ColumnRole.ID)]
    ids: dict[str, str] = {}
    noun = listing_set.row_word
    for listing, cells in rows_of(listing_set, needed) if needed else ():
        for column in needed:
            cell, label = cells[column], ROLE_LABELS[column.final_role]
            if not cell.strip():
                raise Refusal(f"“{column.key}” cannot be the {label}: it is empty for {noun} {listing}.")
            if column.new_role != ColumnRole.ID:
                continue
            if len(cell) > limits.ID_CHARACTERS:
                raise Refusal(f"“{column.key}” cannot be the id: it is too long for {noun} {listing}.")
            if (first := ids.setdefault(cell, listing.key)) != listing.key:
                raise Refusal(
                    f"“{column.key}” cannot be the id: {noun}s {first} and {listing} have “{cell}”."
                )
