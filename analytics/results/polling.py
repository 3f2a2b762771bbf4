"""What a page of results follows while it is open."""

from dataclasses import dataclass
from typing import Any

from analytics.quality.assessment import QualityQuestion
from analytics.stats.quality.assess import QualityReport
from analytics.stored_results import LatestResult, answer
from campaigns.models import Campaign


@dataclass(frozen=True)
class Followed:
    # It changes whenever the page would, so a poll that sends it back need not get the page again.
    state: str
    quality: QualityReport | None = None
    is_checking: bool = False


def follow(campaign: Campaign, found: LatestResult[Any], *, polled: bool, among: int) -> Followed:
    """Annotators are checked only once there are results, so that those do not wait for it."""
    job_state = found.job and found.job.state
    state = f"{campaign.state}-{found.version}-{found.newer_judgments}-{job_state}-{campaign.looks_taken}"
    if not found.value:
        return Followed(state)
    quality = answer(campaign, QualityQuestion(), polled=polled, among=among)
    return Followed(f"{state}-{quality.version}", quality.value, bool(quality.job and quality.job.is_live))
