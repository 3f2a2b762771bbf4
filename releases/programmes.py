"""Setting a programme up, and changing it. A release that has started keeps its own rules."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from accounts.access import require_admin
from accounts.audit import record
from accounts.models import Project, User
from analytics.stats.release.tango import MOST_CRITICAL_MARGIN
from campaigns.catalogues.languages import language_of
from campaigns.lifecycle import unfreezing
from campaigns.protocols import PROTOCOLS
from core.errors import Refusal
from listings.models import ListingSet
from people.models import Person
from people.roster import judges
from releases.models import Comparison, Programme, Release
from releases.planning import plan_on
from services.targets import target_in
from translation.access import latest_runs
from translation.models import Run

# Those whose first answer is a score for one translation, on a scale with two ends.
ASKED = ("direct_assessment", "adequacy", "adequacy_fluency", "error_spans")
USUAL_MARGIN = 0.1  # of the scale

TeamsBySet = Mapping[ListingSet, Sequence[Person]]


def sets_with(listing_set: ListingSet) -> list[ListingSet]:
    """The same products, in every target language."""
    sets = listing_set.catalogue.published_sets if listing_set.catalogue else [listing_set]
    return [one for one in sets if one.target_language]


def named_sets(project: Project, values: Mapping[str, Any]) -> list[ListingSet]:
    """The products that a query or a body names as `set` or `catalogue`, if it does."""
    target = target_in(project, values)
    return sets_with(target.sets[0]) if target else []


def usual_team(listing_set: ListingSet) -> list[Person]:
    people = listing_set.project.people.filter(revoked=False)
    return [one for one in people if judges(one, listing_set.target_language)]


def settle_rules(programme: Programme, **values: Any) -> None:
    """Set these fields, unsaved. Without a margin, or on another scale, it takes the usual one."""
    if values.get("protocol", programme.protocol) not in ASKED:
        raise Refusal(f"A release is decided by a score. Choose from: {', '.join(ASKED)}.")
    former_span = programme.criterion.span
    vars(programme).update(values)
    span = programme.criterion.span or 0
    if values.get("margin") is None and (not programme.margin or span != former_span):
        programme.margin = round(USUAL_MARGIN * span, 2)
    if not 0 < programme.margin <= span / 2:
        label = PROTOCOLS[programme.protocol].label
        raise Refusal(f"For {label}, the tolerated loss must be above 0 and at most {span / 2:g} points.")
    if not 0 < programme.critical_margin <= MOST_CRITICAL_MARGIN:
        raise Refusal(
            f"The tolerated rise in critical errors must be above 0 and at most {MOST_CRITICAL_MARGIN}."
        )


@transaction.atomic
def save_programme(
    user: User | None,
    programme: Programme,
    teams: TeamsBySet | None = None,
    baseline: str = "",
    **values: Any,
) -> Programme:
    """A new one needs `teams` and a `baseline`. Without a baseline, each language keeps its own."""
    settle_rules(programme, **values)
    if not programme.pk and not baseline:
        raise Refusal("Choose the baseline: the system that is in production today.")
    if teams is None:
        teams = {one.listing_set: one.team for one in programme.languages.all()}
    if not teams:
        raise Refusal("Choose at least one language.")
    first = next(iter(teams))
    programme.name = programme.name or str(first.catalogue or first)
    programme.first_baseline = baseline or programme.first_baseline
    deed = "changed" if programme.pk else "set up"
    programme.save()
    programme.releases.filter(state=Release.State.DRAFT).update(**programme.rules)
    programme.languages.exclude(tag__in=[one.target_language for one in teams]).delete()
    for listing_set, people in teams.items():
        tag = listing_set.target_language
        kept = None if baseline else programme.languages.filter(tag=tag, listing_set=listing_set).first()
        run = kept.baseline if kept else _run_of(listing_set, programme.first_baseline)
        defaults = {"listing_set": listing_set, "baseline": run}
        programme.languages.update_or_create(tag=tag, defaults=defaults)[0].people.set(people)
    # This refuses rules that no sample could meet.
    plan_on(programme, {one: len(people) for one, people in teams.items()})
    record(user, programme.project, deed, f"programme {programme}")
    return programme


def _run_of(listing_set: ListingSet, system: str) -> Run:
    runs = {run.system.name: run for run in latest_runs(listing_set)}
    if system not in runs:
        raise Refusal(
            f"{language_of(listing_set)} has no outputs of “{system}”. Upload them, or leave it out."
        )
    return runs[system]


@transaction.atomic
def delete_programme(user: User, programme: Programme) -> None:
    """Its releases go with it. Their campaigns and the outputs stay."""
    if programme.started.exists():
        require_admin(user, programme.project)
    if running := programme.releases.filter(state=Release.State.JUDGING).first():
        raise Refusal(f"{running} is being judged. Cancel it first.")
    record(user, programme.project, "deleted", f"programme {programme}")
    compared = Comparison.objects.filter(release__programme=programme)
    with unfreezing(compared.values_list("listing_set", flat=True)):
        programme.delete()
