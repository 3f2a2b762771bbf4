"""What a project's first page tells a lead: the latest decisions, the running work, and what waits."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from accounts.access import Visitor, is_admin
from accounts.models import Project
from campaigns.access import own_campaigns
from campaigns.catalogues.access import grouped_campaigns
from campaigns.models import Campaign, CatalogueCampaign
from campaigns.progress import is_finished
from exchange.access import uploads_of
from exchange.models import Upload
from people.mail.notices import lasting_obstacles
from releases.models import Release
from releases.summaries import ReleaseSummary, summary_of

MOST_SHOWN = 5


@dataclass(frozen=True)
class ToDo:
    name: str
    why: str
    action: str
    url: str


def decided_releases(project: Project) -> QuerySet[Release]:
    found = Release.objects.filter(programme__project=project, state=Release.State.DECIDED)
    return found.select_related("programme")


def release_summaries(project: Project) -> list[ReleaseSummary]:
    """Of each programme, the release that is under way and the latest decision."""
    found = []
    for programme in project.programmes.all()[:MOST_SHOWN]:
        live = programme.releases.filter(state__in=[Release.State.DRAFT, Release.State.JUDGING]).first()
        decided = programme.releases.filter(state=Release.State.DECIDED).first()
        found += [summary_of(one) for one in (live, decided) if one]
    return found


def to_dos(user: Visitor, project: Project, summaries: list[ReleaseSummary]) -> Iterator[ToDo]:
    for one in summaries:
        if one.to_do:
            yield ToDo(one.release.title, one.sentence, one.to_do, one.release.get_absolute_url())
    running = own_campaigns(project).filter(state=Campaign.State.OPEN)
    for row in grouped_campaigns(running)[: 4 * MOST_SHOWN]:
        yield from _waiting_in(row)
    if is_admin(user, project):
        own = uploads_of(project).filter(created_by=user.pk, imported=False, job=None, release=None)
        for upload in own.exclude(kind=Upload.Kind.JUDGMENTS)[:MOST_SHOWN]:
            yield ToDo(str(upload), "It is not imported yet.", "Check it", upload.get_absolute_url())


def _waiting_in(row: Campaign | CatalogueCampaign) -> Iterator[ToDo]:
    members = row.members if isinstance(row, CatalogueCampaign) else [row]
    running = [one for one in members if one.state == Campaign.State.OPEN]
    done = [one for one in running if is_finished(one)]
    # Closing them all would end a paused language too, for good.
    is_all = done and done == [one for one in members if one.state != Campaign.State.CLOSED]
    for one in [row] if is_all else done:
        yield ToDo(one.name, "All its work is done.", "Close it", one.get_absolute_url())
    for campaign in running:
        if campaign not in done and (obstacles := lasting_obstacles(campaign)):
            yield ToDo(campaign.name, obstacles[0].why, "See what to do", campaign.get_absolute_url())
