"""Which of a set's runs are checked as things stand, and getting the others checked."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import F

from checking.glossary import version_of
from checking.models import CheckSettings, RunCheck
from core.errors import Refusal
from listings.access import sets_of
from listings.models import ListingSet
from training.models import Origin
from translation.access import runs_of
from translation.checks import CHECKS
from translation.models import Run
from web.outages import skipped_in_outage
from worker.jobs import enqueue
from worker.models import Job
from worker.results import digest

# Raise it when a check changes what it finds, so that stored runs are checked again.
RULES = 2


@dataclass(frozen=True)
class RunStatus:
    run: Run
    training_set_ids: list[int]
    basis: str  # what its findings should have been found from
    last: RunCheck

    @property
    def is_checked(self) -> bool:
        return self.last.basis == self.basis

    @property
    def is_due(self) -> bool:
        job = self.last.job
        if self.is_checked or (job and job.is_live):
            return False
        # The same job would only fail again, or undo someone's cancelling.
        return not (job and job.can_retry and self.last.job_basis == self.basis)


@dataclass(frozen=True)
class SetStatus:
    settings: CheckSettings
    runs: list[RunStatus]

    @cached_property
    def checked(self) -> list[RunStatus]:
        """Only their findings may be read."""
        return [one for one in self.runs if one.is_checked]

    @property
    def checked_runs(self) -> list[Run]:
        return [one.run for one in self.checked]

    @property
    def baseline(self) -> Run | None:
        return next((run for run in self.checked_runs if run.pk == self.settings.baseline_id), None)

    @property
    def job(self) -> Job | None:
        """The one that is checking the others, or has failed to."""
        jobs = [one.last.job for one in self.runs if one.last.job and not one.is_checked]
        return max(jobs, key=lambda job: (job.is_live, job.pk), default=None)

    @property
    def total(self) -> int:
        return sum(sum(one.last.counts.values()) for one in self.checked)


def settings_of(listing_set: ListingSet) -> CheckSettings:
    """Unsaved, with the defaults, until someone has chosen."""
    found = CheckSettings.objects.filter(listing_set=listing_set).first() or CheckSettings()
    found.listing_set = listing_set
    return found


def change_settings(listing_set: ListingSet, **values: Any) -> CheckSettings:
    if (run_id := values.get("baseline_id")) and not runs_of(listing_set).filter(pk=run_id):
        raise Refusal(f"The baseline must be a system that has translated {listing_set}.")
    if "off" in values:
        values["off"] = [name for name in CHECKS if name in values["off"]]
    return CheckSettings.objects.update_or_create(listing_set=listing_set, defaults=values)[0]


def status_of(listing_set: ListingSet) -> SetStatus:
    settings, runs = settings_of(listing_set), list(runs_of(listing_set))
    if not runs:
        return SetStatus(settings, [])
    checks = RunCheck.objects.filter(run__in=runs).select_related("job").defer("job__log", "invented_words")
    last = {check.run_id: check for check in checks}
    revisions = dict(sets_of(listing_set.project).values_list("id", "revision"))
    recorded = dict(Origin.objects.filter(run__in=runs).values_list("run", "training_set_ids"))
    # The training text of the other runs is named on the Scores tab.
    own = ListingSet.objects.filter(pk=listing_set.pk)
    named = own.values_list("score_setup__training_set_ids", flat=True).first() or []
    shared = [
        RULES,
        [listing_set.revision, listing_set.source_language, listing_set.target_language],
        [version_of(listing_set.project_id), settings.length_limit, settings.off],
    ]

    def status(run: Run) -> RunStatus:
        ids = sorted(revisions.keys() & recorded.get(run.pk, [])) or sorted(revisions.keys() & named)
        basis = digest([shared, run.output_count, [[pk, revisions[pk]] for pk in ids]])
        return RunStatus(run, ids, basis, last.get(run.pk) or RunCheck(run=run))

    return SetStatus(settings, list(map(status, runs)))


def kept_checked(listing_set: ListingSet) -> SetStatus:
    """Its status, once a job has been queued for the runs that need one."""
    status = status_of(listing_set)
    if any(one.is_due for one in status.runs):
        with skipped_in_outage():
            return _queue(listing_set, status)
    return status


@transaction.atomic
def _queue(listing_set: ListingSet, status: SetStatus) -> SetStatus:
    label, key = f"Check the outputs for {listing_set}", f"check set {listing_set.pk}"
    job = enqueue("check_outputs", listing_set.project, label, {"checked_set": listing_set.pk}, key=key)
    # The lock makes a deletion wait, so that it finds the new rows.
    present = Run.objects.filter(listing_set=listing_set, published=True).select_for_update(no_key=True)
    ids, runs = set(present.order_by("pk").values_list("pk", flat=True)), []
    for one in status.runs:
        if one.is_checked:
            runs.append(one)
        elif one.run.pk in ids:
            values = {"job": job, "job_basis": one.basis}
            runs.append(replace(one, last=RunCheck.objects.update_or_create(run=one.run, defaults=values)[0]))
    return SetStatus(status.settings, runs)


def check_arrivals() -> None:
    """A chore: queue jobs for runs that are new or have grown. So no import waits for a check."""
    unchecked = (
        Run.objects.filter(published=True, listing_set__published=True)
        .exclude(last_check__output_count=F("output_count"))
        .exclude(last_check__job__state__in=set(Job.State) - {Job.State.DONE})
    )
    for listing_set in ListingSet.objects.filter(pk__in=unchecked.values("listing_set")):
        kept_checked(listing_set)
