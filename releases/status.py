"""How far a release has come, and what holds it up."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings
from django.urls import reverse

from campaigns.assignment.leasing import screens_left
from campaigns.models import Campaign
from campaigns.obstacles import ObstacleKind
from campaigns.progress import ending_of, progress_of
from core.wording import listed
from people.mail.notices import lasting_obstacles
from people.models import Engagement
from releases.findings import unchecked
from releases.models import Comparison, Release
from releases.offers import awaited_jobs, has_outputs


@dataclass(frozen=True)
class Hitch:
    """What will not pass by itself."""

    why: str
    cure: str
    url: str


@dataclass(frozen=True)
class LanguageProgress:
    language: str
    finished: int
    places: int
    campaigns: list[Campaign]


@dataclass(frozen=True)
class WaitingFindings:
    language: str
    count: int
    people: str  # their names
    untold: str  # the names of those who get no e-mail


def comparisons_of(release: Release) -> list[Comparison]:
    return list(release.comparisons.select_related("sample", "confirming", "listing_set"))


def is_done(campaign: Campaign) -> bool:
    """A skipped listing is waited for while somebody could still judge it."""
    if campaign.state == Campaign.State.CLOSED:
        return True
    ending = ending_of(campaign)
    return ending is not None and not (ending.waiting and any(map(screens_left, campaign.annotators.all())))


def progress_by_language(release: Release) -> list[LanguageProgress]:
    """Findings come later, and stand apart so that a finished sample stays finished."""
    campaigns: dict[str, list[Campaign]] = {}
    for one in comparisons_of(release):
        for campaign in one.campaigns:
            label = one.language if campaign == one.sample else f"{one.language} findings"
            campaigns.setdefault(label, []).append(campaign)
    found = []
    for language, own in campaigns.items():
        tasks = [task for campaign in own for task in progress_of(campaign)]
        done, places = sum(task.finished for task in tasks), sum(task.places for task in tasks)
        found.append(LanguageProgress(language, done, places, own))
    return found


def waiting_findings(release: Release) -> list[WaitingFindings]:
    campaigns: dict[str, list[Campaign]] = {}
    for one in comparisons_of(release):
        if one.confirming and one.confirming.is_running:
            campaigns.setdefault(one.language, []).append(one.confirming)
    found = []
    for language, own in campaigns.items():
        left = sum(one.places - one.finished for campaign in own for one in progress_of(campaign))
        engaged = Engagement.objects.filter(annotator__campaign__in=own).select_related("annotator", "person")
        people = dict.fromkeys(one.person for one in engaged.order_by("id") if screens_left(one.annotator))
        untold = [one.name for one in people if not (settings.SENDS_MAIL and one.address)]
        if left and people:
            names = listed([one.name for one in people])
            found.append(WaitingFindings(language, left, names, listed(untold) if untold else ""))
    return found


def percent_done(release: Release) -> int:
    found = progress_by_language(release)
    return 100 * sum(one.finished for one in found) // max(1, sum(one.places for one in found))


def waits_for_start(release: Release) -> bool:
    return release.state == Release.State.DRAFT and release.start_with is None and has_outputs(release)


def hitches_of(release: Release) -> list[Hitch]:
    if release.state not in (Release.State.DRAFT, Release.State.JUDGING):
        return []
    return list(dict.fromkeys(_hitches(release)))


def _hitches(release: Release) -> Iterator[Hitch]:
    jobs = [release.job] if release.job else []
    if release.state == Release.State.DRAFT:
        jobs += awaited_jobs(release)
    if release.problem:
        yield Hitch(release.problem, "", "")
    for one in comparisons_of(release):
        jobs += [status.last.job for status in unchecked(one) if status.last.job]
        for campaign in one.campaigns:
            yield from _of_campaign(one, campaign)
    for job in jobs:
        if job.can_retry:
            yield Hitch(f"{job.label}: {job.error or 'It was cancelled.'}", "Retry", job.get_absolute_url())


def _of_campaign(one: Comparison, campaign: Campaign) -> Iterator[Hitch]:
    people = "Choose people", reverse("people:assign_campaign", args=[campaign.pk])
    if not campaign.is_running or not one.is_sampled or is_done(campaign):
        return
    if campaign.state == Campaign.State.PAUSED:
        yield Hitch(f"The work in {one.language} is paused.", "Resume it", campaign.get_absolute_url())
    elif not any(annotator.may_work for annotator in campaign.annotators.all()):
        yield Hitch(f"Nobody is left to judge {one.language}.", *people)
    else:
        for obstacle in lasting_obstacles(campaign):
            is_absent = obstacle.kind == ObstacleKind.ABSENT
            why = (
                f"The work in {one.language} has stalled." if is_absent else f"{one.language}: {obstacle.why}"
            )
            yield Hitch(why, *people)
