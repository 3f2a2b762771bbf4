"""A campaign's meta-evaluation as it stands, and when a job brings it up to date."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from accounts.models import User
from analytics.meta.judge_report import JudgeReport
from analytics.stats.meta import MetaEvaluation
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from campaigns.records import criteria_of, results_version
from core.criteria import Criterion
from core.errors import Refusal
from core.serialization import restore
from scoring.run_scores import kept_scores
from scoring.settings import (
    DEFAULT_METRICS,
    counting_metrics,
    metrics_of,
    scoring_fields,
    setup_of,
    versions_of,
)
from scoring.tables import why_unscorable
from worker.models import Job
from worker.results import Computation, Version, digest, is_due, is_fresh, pending_job

# Raise this when the stored fields change, so that results are computed again.
VERSION = 2
# The default table's metrics, and the seven of Echizen-ya et al. 2009.
METRICS = (*DEFAULT_METRICS, "impact", "rouge_l", "bleu_maxn", "nist", "nmg_wn", "meteor2005", "wer")
# New judgments start another job only after this time. Otherwise a page that reloads when a job ends would
# start the next at once.
REST = timedelta(minutes=10)
NO_CRITERIA = "This campaign asks nothing about translations, so there is nothing to compare metrics with."
NO_JUDGMENTS = "There are no judgments yet. Once there are, this page says which metric agrees with them."


@dataclass(frozen=True)
class ScoreOrigin:
    """Where a metric's scores came from."""

    name: str
    signature: str
    decimals: int


@dataclass(frozen=True)
class MetaFigures:
    """What the job stores about one criterion."""

    evaluation: MetaEvaluation
    sources: tuple[ScoreOrigin, ...]
    notes: tuple[str, ...]  # on what was left out
    cautions: tuple[str, ...]  # on the metrics themselves
    judge: JudgeReport | None = None


@dataclass(frozen=True)
class MetaStatus:
    """Findings, perhaps with a job that updates them; or only a job; or the reason why there are none."""

    criterion: Criterion | None = None
    findings: MetaFigures | None = None
    computed_at: datetime | None = None
    fresh: bool = False
    newer_judgments: int = 0
    job: Job | None = None  # the one that is updating the findings, or has failed to
    reason: str = ""

    @property
    def lacks_scores(self) -> bool:
        return self.reason not in ("", NO_CRITERIA, NO_JUDGMENTS)


def criteria_for_metrics(campaign: Campaign) -> dict[str, Criterion]:
    criteria = criteria_of(campaign) if campaign.campaign_runs.exists() else []
    return {criterion.name: criterion for criterion in criteria if not criterion.about_listing}


def metrics_for(campaign: Campaign) -> list[str]:
    """METRICS, and any further ones that are chosen on the set's own page."""
    if why_unscorable(pinned_runs(campaign), campaign.first_listings):
        return []
    return list(dict.fromkeys([*METRICS, *counting_metrics(metrics_of(setup_of(campaign.listing_set)))]))


def version_of(campaign: Campaign) -> Version:
    """The web server and the workers must compute the same version, so it holds nothing of the machine."""
    revision, judgments = results_version(campaign)
    runs, metrics = pinned_runs(campaign), metrics_for(campaign)
    basis = [
        [VERSION, MetaEvaluation.version, revision],
        [(run.name, run.system.type) for run in runs],
        [scoring_fields(setup_of(campaign.listing_set), metrics), versions_of(metrics)],
        list(kept_scores(runs).values_list("id", flat=True)),
    ]
    return Version(digest(basis), judgments)


def computation_of(campaign: Campaign, criterion_name: str) -> Computation:
    arguments = {"campaign_id": campaign.pk, "criterion_name": criterion_name}
    return Computation("meta_evaluation", arguments, campaign)


def meta_status(
    campaign: Campaign, name: str, user: User | None = None, *, update: bool = False
) -> MetaStatus:
    """Of the named criterion, by default the first. With `update`, a stale result or failed job is redone."""
    criteria = criteria_for_metrics(campaign)
    if not criteria:
        return MetaStatus(reason=NO_CRITERIA)
    criterion = criteria.get(name or next(iter(criteria)))
    if criterion is None:
        raise Refusal(f"This campaign has no such criterion. Choose from {', '.join(criteria)}.")
    runs, current = pinned_runs(campaign), version_of(campaign)
    if (reason := why_unscorable(runs, campaign.first_listings)) and not kept_scores(runs).exists():
        return MetaStatus(criterion, reason=reason)
    if not current.judgments:
        return MetaStatus(criterion, reason=NO_JUDGMENTS)

    computation = computation_of(campaign, criterion.name)
    stored = computation.find()
    rest = REST if campaign.is_running else timedelta()
    if is_due(stored, current, rest) or (update and not is_fresh(stored, current)):
        label = f"Compare the metrics with the judgments of {campaign}"
        stored = computation.queue(current, campaign.project, label, user)
    return MetaStatus(
        criterion,
        # Findings from before a change, such as an exclusion, would mislead and are not shown.
        restore(MetaFigures, stored.value) if stored.basis == current.basis else None,
        stored.computed_at,
        is_fresh(stored, current),
        max(0, current.judgments - stored.judgments),
        pending_job(stored, current),
    )
