"""A stored set seen as the table that it came from, and what giving its columns other roles would mean."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.listings import ColumnRole
from exchange.formats.listings.reader import ROLE_LABELS, check_system_names
from listings.models import Listing, ListingSet
from listings.sets import CHUNK, require_unused
from translation.access import runs_of
from translation.runs import outputs_by_listing, require_room

_ATTRIBUTES = {
    ColumnRole.ID: "key",
    ColumnRole.SOURCE: "source",
    ColumnRole.PICTURE: "picture_name",
    ColumnRole.DOCUMENT: "document",
}

Cells = dict[str, str]  # of one listing, by the column's key


@dataclass(frozen=True)
class SetColumn:
    key: str
    role: str
    name: str  # what it is called as a system or a field
    place: int = 0  # the run's id, or which of a listing's references
    new_role: str = ""  # empty if it keeps its role
    new_name: str = ""

    @property
    def final_role(self) -> ColumnRole:
        return ColumnRole(self.new_role or self.role)

    @property
    def final_name(self) -> str:
        return self.new_name or self.name

    def cell(self, listing: Listing, outputs: Mapping[int, str]) -> str:
        if self.role == ColumnRole.OUTPUT:
            return outputs.get(self.place, "")
        if self.role == ColumnRole.REFERENCE:
            return listing.references[self.place] if self.place < len(listing.references) else ""
        if self.role == ColumnRole.FIELD:
            return str(listing.fields.get(self.name, ""))
        return getattr(listing, _ATTRIBUTES[ColumnRole(self.role)])


def columns_of(listing_set: ListingSet) -> list[SetColumn]:
    listings = listing_set.listings
    references = max(map(len, listings.values_list("references", flat=True).iterator()), default=0)
    return [
        SetColumn("id", ColumnRole.ID, "id"),
        SetColumn("title", ColumnRole.SOURCE, "title"),
        *(
            SetColumn(f"reference {n + 1}", ColumnRole.REFERENCE, f"reference {n + 1}", n)
            for n in range(references)
        ),
        *(SetColumn(f"output: {run}", ColumnRole.OUTPUT, run.name, run.pk) for run in runs_of(listing_set)),
        *(
            SetColumn(role.value, role, role.value)
            for role in (ColumnRole.PICTURE, ColumnRole.DOCUMENT)
            if listings.exclude(**{_ATTRIBUTES[role]: ""}).exists()
        ),
        *(SetColumn(f"field: {name}", ColumnRole.FIELD, name) for name in listing_set.field_names),
    ]


def chunk_at(listing_set: ListingSet, columns: Sequence[SetColumn], start: int) -> dict[Listing, Cells]:
    listings = list(listing_set.listings.filter(position__range=(start, start + CHUNK - 1)))
    runs = listing_set.runs.filter(pk__in=[each.place for each in columns if each.role == ColumnRole.OUTPUT])
    outputs = outputs_by_listing(list(runs), listings)
    return {
        each: {column.key: column.cell(each, outputs[each.pk]) for column in columns} for each in listings
    }


@dataclass(frozen=True)
class ShownColumn:
    key: str
    role: str
    name: str
    examples: list[str]


def shown_columns(listing_set: ListingSet) -> list[ShownColumn]:
    columns = columns_of(listing_set)
    rows = chunk_at(listing_set, columns, 0).values()
    return [
        ShownColumn(
            each.key, each.role, each.name, [row[each.key][:120] for row in rows if row[each.key]][:2]
        )
        for each in columns
    ]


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
    # A column that is made the title takes that role from the one that had it, which is kept as a field.
    taken = {role for role in changed.values() if ColumnRole(role).is_single}
    changed = {each.key: ColumnRole.FIELD.value for each in columns if each.role in taken} | changed
    columns = [
        replace(each, new_role=changed[each.key], new_name=" ".join(names.get(each.key, "").split()))
        if each.key in changed
        else each
        for each in columns
    ]
    _check_roles(listing_set, columns)
    _check_runs(listing_set, columns)
    _check_references(listing_set, columns)
    _check_cells(listing_set, columns)
    return columns


def _check_roles(listing_set: ListingSet, columns: list[SetColumn]) -> None:
    if all(each.final_role != ColumnRole.SOURCE for each in columns):
        raise Refusal("A set needs titles. Make another column the title.")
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
    return [each.place for each in columns if each.role == ColumnRole.OUTPUT and each.new_role]


def _check_runs(listing_set: ListingSet, columns: list[SetColumn]) -> None:
    leaving = leaving_runs(columns)
    for run in runs_of(listing_set).filter(pk__in=leaving):
        require_unused(run)
    require_room(
        listing_set, sum(each.new_role == ColumnRole.OUTPUT for each in columns), leaving=len(leaving)
    )
    if any(each.new_role == ColumnRole.SOURCE for each in columns):
        for run in runs_of(listing_set).filter(origin__isnull=False).exclude(pk__in=leaving):
            raise Refusal(f"{run} holds a model's translations of the present titles. Leave it out too.")


def _check_references(listing_set: ListingSet, columns: list[SetColumn]) -> None:
    """Refuse to move one of several references if a listing lacks some: which it lacks is not stored."""
    references = [each for each in columns if each.role == ColumnRole.REFERENCE]
    roles = {each.final_role for each in references}
    if len(references) < 2 or roles in ({ColumnRole.REFERENCE}, {ColumnRole.IGNORE}):
        return
    for key, texts in listing_set.listings.values_list("key", "references").iterator():
        if 0 < len(texts) < len(references):
            raise Refusal(
                f"Listing {key} has fewer references than others, and which of them it lacks was not kept. "
                "Import the file again with the right roles."
            )


def _check_cells(listing_set: ListingSet, columns: list[SetColumn]) -> None:
    """Every listing needs a title, and an id of its own."""
    needed = [each for each in columns if each.new_role in (ColumnRole.SOURCE, ColumnRole.ID)]
    ids: dict[str, str] = {}
    for listing, cells in _rows(listing_set, needed) if needed else ():
        for column in needed:
            cell, label = cells[column.key], ROLE_LABELS[column.final_role]
            if not cell.strip():
                raise Refusal(f"“{column.key}” cannot be the {label}: it is empty for listing {listing}.")
            if column.new_role != ColumnRole.ID:
                continue
            if len(cell) > limits.ID_CHARACTERS:
                raise Refusal(f"“{column.key}” cannot be the id: it is too long for listing {listing}.")
            if (first := ids.setdefault(cell, listing.key)) != listing.key:
                raise Refusal(
                    f"“{column.key}” cannot be the id: listings {first} and {listing} have “{cell}”."
                )


def _rows(listing_set: ListingSet, columns: list[SetColumn]) -> Iterator[tuple[Listing, Cells]]:
    for start in range(0, listing_set.listing_count, CHUNK):
        yield from chunk_at(listing_set, columns, start).items()
