"""The pages of a catalogue campaign's results."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from accounts.access import is_viewer
from analytics.quality.assessment import count_flagged
from analytics.results.languages import NOT_POOLED, OneLanguage, comparisons_of, languages_file, languages_of
from analytics.results.languages_summary import languages_screen_of
from analytics.results.polling import follow
from analytics.stats.quality.assess import QualityReport
from campaigns.catalogues.access import access_catalogue_campaign
from campaigns.models import CatalogueCampaign
from campaigns.team.invitation import how_to_invite
from worker.models import Job

Qualities = Sequence[QualityReport | None]
OwnContext = Callable[[CatalogueCampaign, Sequence[OneLanguage], Qualities], dict[str, Any]]


def results(request: HttpRequest, group_id: int) -> HttpResponse:
    def first_screen(
        group: CatalogueCampaign, found: Sequence[OneLanguage], flags: Qualities
    ) -> dict[str, Any]:
        for_viewer = is_viewer(request.user, group.catalogue.project)
        is_computed = all(one.found.value for one in found)
        return {"summary": is_computed and languages_screen_of(group, found, flags, for_viewer=for_viewer)}

    return _page(request, group_id, "languages", first_screen)


def details(request: HttpRequest, group_id: int) -> HttpResponse:
    def tables(group: CatalogueCampaign, found: Sequence[OneLanguage], flags: Qualities) -> dict[str, Any]:
        flagged = [one for one, own in zip(found, flags, strict=True) if count_flagged(one.campaign, own)]
        return {"comparisons": comparisons_of(found), "not_pooled": NOT_POOLED, "flagged": flagged}

    return _page(request, group_id, "language_details", tables)


def file(request: HttpRequest, group_id: int, name: str) -> HttpResponse:
    return languages_file(request, access_catalogue_campaign(request.user, group_id, viewers=True), name)


def _page(request: HttpRequest, group_id: int, template: str, own: OwnContext) -> HttpResponse:
    group = access_catalogue_campaign(request.user, group_id, viewers=True)
    found = languages_of(group, request.user, polled=(polled := "X-Seen" in request.headers))
    followed = [follow(one.campaign, one.found, polled=polled, among=len(found)) for one in found]
    state = " ".join(one.state for one in followed)
    if request.headers.get("X-Seen") == state:
        return HttpResponse(status=204)
    failed = [one for one in found if one.found.job and one.found.job.state == Job.State.FAILED]
    late = [one for one in found if not one.found.fresh and one not in failed]
    context = {
        "project": group.catalogue.project,
        "group": group,
        "for_viewer": is_viewer(request.user, group.catalogue.project),
        "failed": failed,
        "computing": [one for one in late if not one.found.value],
        "computed_at": min((one.found.computed_at for one in late if one.found.computed_at), default=None),
        "is_computed": all(one.found.value for one in found),
        "is_judged": any(topic.result.overall.n for one in found for topic in one.topics.values()),
        "only_excluded": [one for one in found if one.found.value and one.found.value.with_excluded],
        "follows": any(one.campaign.is_running or not one.found.fresh for one in found)
        or any(one.is_checking for one in followed),
        "simulated": any(campaign.simulated for campaign in group.members),
        "invitation": partial(how_to_invite, group.members),
        "state": state,
        "files": reverse("analytics:languages", args=[group.pk]) + "files/",
        "file_query": "?v=" + "-".join(one.found.version for one in found),
    }
    context |= own(group, found, [one.quality for one in followed])
    return render(request, f"analytics/{template}.html", context)
