"""Listing, renaming and deleting catalogues."""

from dataclasses import dataclass

from django.db import transaction
from django.urls import reverse

from accounts.audit import record
from accounts.models import Project, User
from listings.access import sets_of
from listings.models import Catalogue, ListingSet
from listings.sets import delete_set


@transaction.atomic
def rename_catalogue(user: User, catalogue: Catalogue, name: str) -> None:
    """The sets that are named after it follow."""
    former, catalogue.name = catalogue.name, " ".join(name.split())
    if catalogue.name == former:
        return
    catalogue.save(update_fields=["name"])
    for listing_set in catalogue.published_sets:
        ending = listing_set.name.removeprefix(former)
        if ending != listing_set.name and not ending[:1].isalnum():
            listing_set.name = catalogue.name[: max(0, 200 - len(ending))] + ending
            listing_set.save(update_fields=["name"])
    record(user, catalogue.project, "renamed", f"catalogue {former} to {catalogue}")


@transaction.atomic
def delete_catalogue(user: User, catalogue: Catalogue) -> None:
    """All its sets go or, if one is in use, none. The catalogue goes with the last."""
    for listing_set in catalogue.published_sets:
        delete_set(user, listing_set)


@dataclass
class SetGroup:
    """A catalogue's sets, or a set that is in none."""

    catalogue: Catalogue | None
    sets: list[ListingSet]

    @property
    def name(self) -> str:
        return (self.catalogue or self.sets[0]).name

    @property
    def goals_url(self) -> str:
        """Where a campaign on it starts."""
        if self.catalogue:
            return reverse("planning:catalogue_goals", args=[self.catalogue.pk])
        return reverse("planning:goals", args=[self.sets[0].pk])

    @property
    def with_references(self) -> int:
        return sum(each.reference_count > 0 for each in self.sets)


def grouped_sets(project: Project) -> list[SetGroup]:
    """The newest first."""
    groups: dict[Catalogue | ListingSet, SetGroup] = {}
    for each in sets_of(project).select_related("catalogue"):
        groups.setdefault(each.catalogue or each, SetGroup(each.catalogue, [])).sets.insert(0, each)
    return list(groups.values())
