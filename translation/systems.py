"""Systems and their names. A name is taken throughout the project while its system has outputs."""

from collections import Counter
from typing import Any

from django.db.models import Max, Q, QuerySet

from accounts.audit import record
from accounts.models import Project, User
from core.colours import SYSTEM_COLOURS
from core.errors import Refusal
from core.wording import counted, listed, numbered_if_taken
from translation.models import Run, System
from web.uniqueness import refusing_duplicates

MOST_NAMED = 5


def reach_of(system: System) -> str:
    """Where a system's name shows, in words."""
    parts = [_named("set", system.sets), _named("campaign", system.campaigns)]
    return ", and ".join(filter(None, parts)) or "no set"


def _named(noun: str, things: list[Any]) -> str:
    if len(things) > MOST_NAMED:
        return counted(len(things), noun)
    return f"the {noun}{'s' if len(things) > 1 else ''} {listed(list(map(str, things)))}" if things else ""


def systems_in_use(project: Project) -> QuerySet[System]:
    """Those with outputs to show, and those that a model is writing outputs for."""
    is_shown = Q(runs__published=True, runs__listing_set__published=True)
    is_at_work = Q(runs__published=False, runs__output_count=0, trained_models__isnull=False)
    return project.systems.filter(is_shown | is_at_work).distinct()


def system_named(project: Project, name: str, system_type: str = "") -> System:
    """The project's system of this name, or a new one."""
    if not systems_in_use(project).filter(name=name).exists():
        return _start_afresh(project, name, system_type)
    if system_type:
        project.systems.filter(name=name, type="").update(type=system_type)
    return project.systems.get(name=name)


def new_system(project: Project, stem: str, system_type: str) -> System:
    """A system that has no other outputs, with a number after its name if that is taken."""
    taken = set(project.systems.filter(runs__isnull=False).values_list("name", flat=True))
    return _start_afresh(project, numbered_if_taken(stem, taken), system_type)


def _start_afresh(project: Project, name: str, system_type: str) -> System:
    """If a system had this name and lost its runs, nothing of it carries over."""
    defaults = {"type": system_type, "colour": project.systems.count() % len(SYSTEM_COLOURS)}
    system, is_new = project.systems.get_or_create(name=name, defaults=defaults)
    if not is_new:
        system.trained_models.clear()
        system.type = system_type
        system.save(update_fields=["type"])
    return system


def edit_system(user: User | None, system: System, name: str, system_type: str) -> None:
    former, name = system.name, " ".join(name.split())
    cure = "Choose another name, or give the outputs to that system."
    with refusing_duplicates(f"The project already has a system called {name}. {cure}"):
        if name != former:
            _take_over_name(system, name)
            record(user, system.project, "renamed", f"system {former} to {name}, in {reach_of(system)}")
        system.name, system.type = name, system_type
        system.save(update_fields=["name", "type"])
        require_distinct_names(system)


def _take_over_name(system: System, name: str) -> None:
    """Absorb an unused system of this name. Its hidden runs, being written or deleted, move over."""
    project = system.project
    if unused := project.systems.filter(name=name).exclude(pk__in=systems_in_use(project)).first():
        unused.runs.update(system=system)
        unused.delete()


def next_number(system: System, run: Run) -> int:
    others = system.runs.filter(listing_set=run.listing_set_id, published=True).exclude(pk=run.pk)
    return (others.aggregate(last=Max("number"))["last"] or 0) + 1


def require_distinct_names(system: System) -> None:
    """Results identify runs by name, and a system called "A (run 2)" would clash with A's second run."""
    runs = Run.objects.filter(published=True, listing_set__in=system.runs.values("listing_set"))
    uses = Counter((run.listing_set, run.name) for run in runs.select_related("system", "listing_set"))
    for (listing_set, name), number in uses.items():
        if number > 1:
            raise Refusal(f"{listing_set} would have two runs called {name}. Give one system another name.")
