from django.db.models import QuerySet

from accounts.access import Visitor, access_owned
from accounts.models import Project
from listings.models import ListingSet
from translation.models import Run, System


def runs_of(listing_set: ListingSet) -> QuerySet[Run]:
    return listing_set.runs.filter(published=True).select_related("system")


def latest_runs(listing_set: ListingSet) -> list[Run]:
    """Each system's latest run on the set."""
    return list({run.system_id: run for run in runs_of(listing_set)}.values())


def systems_of(project: Project) -> QuerySet[System]:
    """Those with outputs to show: a system whose import failed is not listed."""
    return project.systems.filter(runs__published=True, runs__listing_set__published=True).distinct()


def access_system(user: Visitor, system_id: int, *, admin: bool = False) -> System:
    return access_owned(user, System.objects.all(), system_id, admin=admin)


def access_run(user: Visitor, run_id: int, *, admin: bool = False) -> Run:
    visible = Run.objects.filter(published=True, listing_set__published=True).select_related("system")
    return access_owned(user, visible, run_id, via="listing_set__project", admin=admin)
