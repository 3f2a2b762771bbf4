"""A stored set seen as the table that it came from, for exports and corrections."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from exchange.formats.listings import ColumnRole
from exchange.formats.listings.own_export import MISSING
from exchange.formats.listings.vocabulary import GAPS
from listings.models import Listing, ListingSet
from listings.sets import CHUNK
from translation.access import runs_of
from translation.runs import outputs_by_listing

PART = "part"  # the role of the exported column that names each row's part
_ATTRIBUTES: dict[str, str] = {
    ColumnRole.ID: "key",
    PART: "part",
    ColumnRole.PICTURE: "picture_name",
    ColumnRole.DOCUMENT: "document",
}


@dataclass(eq=False)
class SetColumn:
    key: str
    role: str
    name: str  # what it is called as a system or a field
    which: int = 0  # the run's id, or which of a listing's references
    new_role: str = ""  # empty if it keeps its role
    new_name: str = ""
    examples: list[str] = field(default_factory=list)

    @property
    def final_role(self) -> ColumnRole:
        return ColumnRole(self.new_role or self.role)

    @property
    def final_name(self) -> str:
        return self.new_name or self.name

    def cell(self, listing: Listing, outputs: Mapping[int, str]) -> str:
        """Texts are as they were written, with their markup."""
        if self.role == ColumnRole.SOURCE:
            return listing.source_html or listing.source
        if self.role == ColumnRole.OUTPUT:
            return outputs.get(self.which, "")
        if self.role == GAPS:
            return "" if self.which in outputs else MISSING
        if self.role == ColumnRole.REFERENCE:
            references = listing.stored_references
            return references[self.which].written if self.which < len(references) else ""
        if self.role == ColumnRole.FIELD:
            return str(listing.fields.get(self.name, ""))
        return getattr(listing, _ATTRIBUTES[self.role])


ListingCells = dict[SetColumn, str]  # of one listing


def columns_of(listing_set: ListingSet, fewest_references: int = 0) -> list[SetColumn]:
    listings = listing_set.listings
    most = max(map(len, listings.values_list("references", flat=True).iterator()), default=0)
    references = [f"reference {n + 1}" for n in range(most or fewest_references)]
    return [
        SetColumn("id", ColumnRole.ID, "id"),
        SetColumn("source" if listing_set.parts else "title", ColumnRole.SOURCE, "title"),
        *(SetColumn(name, ColumnRole.REFERENCE, name, n) for n, name in enumerate(references)),
        *(SetColumn(f"output: {run}", ColumnRole.OUTPUT, run.name, run.pk) for run in runs_of(listing_set)),
        *(
            SetColumn(role.value, role, role.value)
            for role in (ColumnRole.PICTURE, ColumnRole.DOCUMENT)
            if listings.exclude(**{_ATTRIBUTES[role]: ""}).exists()
        ),
        *(SetColumn(f"field: {name}", ColumnRole.FIELD, name) for name in listing_set.field_names),
    ]


def chunk_at(
    listing_set: ListingSet, columns: Sequence[SetColumn], start: int
) -> dict[Listing, ListingCells]:
    listings = list(listing_set.listings.filter(position__range=(start, start + CHUNK - 1)))
    runs = listing_set.runs.filter(pk__in=[each.which for each in columns if each.role == ColumnRole.OUTPUT])
    outputs = outputs_by_listing(list(runs), listings, as_written=True)
    return {each: {column: column.cell(each, outputs[each.pk]) for column in columns} for each in listings}


def rows_of(listing_set: ListingSet, columns: Sequence[SetColumn]) -> Iterator[tuple[Listing, ListingCells]]:
    for start in range(0, listing_set.listing_count, CHUNK):
        yield from chunk_at(listing_set, columns, start).items()


def shown_columns(listing_set: ListingSet) -> list[SetColumn]:
    columns = columns_of(listing_set)
    rows = chunk_at(listing_set, columns, 0).values()
    for each in columns:
        each.examples = [row[each][:120] for row in rows if row[each]][:2]
    return columns
