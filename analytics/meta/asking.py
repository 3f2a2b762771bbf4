"""A campaign's meta-evaluation as it stands, and when a job brings it up to date."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from analytics.meta.findings import VERSION, Findings
from analytics.meta.models import Evaluation
from analytics.stats.meta import MetaEvaluation
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from campaigns.records import criteria_of, results_version
from core.criteria import Criterion
from core.errors import Refusal
from translation.scoring.recipes import DEFAULT_METRICS, Recipe
from translation.scoring.reports import digest, queue_for
from translation.scoring.setups import setup_of
from translation.scoring.storing import uploads_of
from translation.scoring.tables import texts_in, why_unscorable
from worker.jobs import enqueue
from worker.models import Job

# The default table's, and the seven of Echizen-ya et al. 2009.
METRICS = (*DEFAULT_METRICS, "impact", "rouge_l", "bleu_maxn", "nist", "nmg_wn", "meteor2005", "wer")
# While judgments arrive, a page that reloads at the end of each job must not start the next.
REST = timedelta(minutes=10)
NO_CRITERIA = "This campaign asks nothing about translations, so there is nothing to compare metrics with."
NO_JUDGMENTS = "There are no judgments yet. Once there are, this page says which metric agrees with them."


class Version(NamedTuple):
    basis: str
    judgments: int


@dataclass(frozen=True)
class Standing:
    """Findings, perhaps with a job that updates them; or only a job; or the reason why there are none."""

    criterion: Criterion | None = None
    findings: Findings | None = None
    computed_at: datetime | None = None
    fresh: bool = False
    newer_judgments: int = 0
    job: Job | None = None  # at work, or failed
    reason: str = ""

    @property
    def lacks_scores(self) -> bool:
        return self.reason not in ("", NO_CRITERIA, NO_JUDGMENTS)

    @property
    def version(self) -> str:
        return f"{self.computed_at:%Y%m%d%H%M%S%f}" if self.computed_at else ""


def criteria_for_metrics(campaign: Campaign) -> dict[str, Criterion]:
    criteria = criteria_of(campaign) if campaign.pins.exists() else []
    return {criterion.name: criterion for criterion in criteria if not criterion.about_listing}


def recipe_for(campaign: Campaign) -> Recipe:
    """With the settings of the set's own page, and any further metrics chosen there."""
    if why_unscorable(pinned_runs(campaign)):
        return Recipe(metrics=())
    return Recipe.of(setup_of(campaign.listing_set)).with_metrics(METRICS)


def version_of(campaign: Campaign) -> Version:
    """Pages and workers must agree on it, so it holds nothing about the machine."""
    revision, judgments = results_version(campaign)
    runs, recipe = pinned_runs(campaign), recipe_for(campaign)
    basis = [
        [VERSION, MetaEvaluation.version, revision],
        [(run.name, run.system.type) for run in runs],
        [recipe.as_dict(), recipe.versions],
        list(uploads_of(campaign.listing_set).filter(run__in=runs).values_list("id", flat=True)),
    ]
    return Version(digest(basis), judgments)


def standing_of(campaign: Campaign, name: str, user: User | None = None, *, update: bool = False) -> Standing:
    """Of the named criterion, by default the first. With `update`, a stale result or failed job is redone."""
    criteria = criteria_for_metrics(campaign)
    if not criteria:
        return Standing(reason=NO_CRITERIA)
    criterion = criteria.get(name or next(iter(criteria)))
    if criterion is None:
        raise Refusal(f"This campaign has no such criterion. Choose from {', '.join(criteria)}.")
    runs, current = pinned_runs(campaign), version_of(campaign)
    if (reason := why_unscorable(runs)) and not uploads_of(campaign.listing_set).filter(
        run__in=runs
    ).exists():
        return Standing(criterion, reason=reason)
    if not current.judgments:
        return Standing(criterion, reason=NO_JUDGMENTS)

    stored, _ = Evaluation.objects.select_related("job").get_or_create(
        campaign=campaign, criterion=criterion.name
    )
    fresh = Version(stored.basis, stored.judgments) == current
    if not fresh and (update or _is_due(stored, current, campaign)):
        _queue(stored, campaign, current, user)
    return Standing(
        criterion,
        # What was found on another basis, such as before an exclusion, would mislead.
        Findings.from_json(stored.result) if stored.basis == current.basis else None,
        stored.computed_at,
        fresh,
        max(0, current.judgments - stored.judgments),
        None if fresh or not stored.job or stored.job.state == Job.State.DONE else stored.job,
    )


def _is_due(stored: Evaluation, current: Version, campaign: Campaign) -> bool:
    if stored.job and stored.job.is_live:
        return False
    if stored.job and stored.job.can_retry:
        return stored.job_basis != current.basis
    if stored.basis != current.basis or not stored.computed_at or not campaign.is_running:
        return True
    return timezone.now() >= stored.computed_at + REST


@transaction.atomic
def _queue(stored: Evaluation, campaign: Campaign, current: Version, user: User | None) -> None:
    stored.job_basis = current.basis
    stored.job = enqueue(
        "meta_evaluation",
        campaign.project,
        f"Compare the metrics with the judgments of {campaign}",
        {"evaluation_id": stored.pk},
        user=user,
        key=f"meta_evaluation:{stored.pk}",
        queue=queue_for(texts_in(pinned_runs(campaign), recipe_for(campaign))),
    )
    stored.save(update_fields=["job", "job_basis"])
