from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project, require_admin
from accounts.endpoints import A_FILE, Endpoint
from accounts.models import User
from core.errors import Refusal
from exchange import uploads
from exchange.previews import preview_upload
from listings.models import ListingSet
from people.engagements import require_ahead
from releases import drafts, programmes, scheduler
from releases.access import access_known_error, access_programme, access_release, known_errors_of
from releases.exports import export_response
from releases.models import Programme, Release
from releases.regressions import dismiss
from releases.rulings import rule_on
from releases.serializers import (
    KnownErrorSerializer,
    NewReleaseSerializer,
    ProgrammeSerializer,
    ProgrammeSettingsSerializer,
    ReleaseSerializer,
    RulingSerializer,
    StartSerializer,
)
from services.models import Translator


def _save(user: User, programme: Programme, values: dict[str, Any]) -> Programme:
    named = {name: values.pop(name, None) for name in ("set", "catalogue")}
    sets, wanted = programmes.named_sets(programme.project, named), values.pop("languages", None)
    if not sets and not programme.pk:
        raise Refusal("Name a `catalogue` or a `set` that has a target language.")
    if not sets and wanted is None:
        return programmes.save_programme(user, programme, **values)
    by_tag = {
        one.target_language: one for one in sets or programmes.sets_with(drafts.current_sets(programme)[0])
    }
    if wanted is None:
        return programmes.save_programme(
            user, programme, {one: programmes.usual_team(one) for one in sets}, **values
        )
    people = programme.project.people.in_bulk()
    if unknown := [tag for tag in wanted if tag not in by_tag]:
        raise Refusal(f"These products have no language “{unknown[0]}”. Choose from: {', '.join(by_tag)}.")
    if strangers := [pk for ids in wanted.values() for pk in ids if pk not in people]:
        raise Refusal(f"{programme.project} has no person {strangers[0]}.")
    teams = {by_tag[tag]: [people[pk] for pk in ids] for tag, ids in wanted.items()}
    return programmes.save_programme(user, programme, teams, **values)


class Programmes(Endpoint):
    serializer_class = ProgrammeSerializer

    @extend_schema(responses=ProgrammeSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(access_project(self.user, project_id).programmes.all())

    @extend_schema(request=ProgrammeSettingsSerializer, responses={201: ProgrammeSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        programme = Programme(project=access_project(self.user, project_id))
        return self.one(
            _save(self.user, programme, self.valid(ProgrammeSettingsSerializer, partial=True)), 201
        )


class OneProgramme(Endpoint):
    serializer_class = ProgrammeSerializer

    def get(self, request: Request, programme_id: int) -> Response:
        return self.one(access_programme(self.user, programme_id))

    @extend_schema(request=ProgrammeSettingsSerializer)
    def patch(self, request: Request, programme_id: int) -> Response:
        """For later releases."""
        programme = access_programme(self.user, programme_id)
        return self.one(_save(self.user, programme, self.valid(ProgrammeSettingsSerializer, partial=True)))

    def delete(self, request: Request, programme_id: int) -> Response:
        programmes.delete_programme(self.user, access_programme(self.user, programme_id))
        return Response(status=204)


class ReleaseEndpoint(Endpoint):
    serializer_class = ReleaseSerializer


class Releases(ReleaseEndpoint):
    @extend_schema(responses=ReleaseSerializer(many=True))
    def get(self, request: Request, programme_id: int) -> Response:
        return self.page(access_programme(self.user, programme_id).releases.all())

    @extend_schema(request=NewReleaseSerializer, responses={201: ReleaseSerializer})
    def post(self, request: Request, programme_id: int) -> Response:
        """Start a release from files, translators or outputs that are here. Then wait for its `exit_code`."""
        programme, values = access_programme(self.user, programme_id), self.valid(NewReleaseSerializer)
        sets, deadline = programmes.named_sets(programme.project, values), values.get("deadline")
        choices = {name: values[name] for name in ("baseline", "candidates", "listings") if values.get(name)}
        drafts.require_teams(programme)
        require_ahead(deadline)
        if values.get("files") or values.get("translators"):
            require_admin(self.user, programme.project)
            if values.get("files"):
                release = self._from_files(programme, sets, values, choices)
            else:
                chosen = self._translators(programme, values["translators"])
                release = drafts.from_translators(self.user, programme, chosen, sets, deadline, **choices)
        else:
            with transaction.atomic():
                release = drafts.new_draft(self.user, programme, sets)
                drafts.start(self.user, release, deadline=deadline, **choices)
        scheduler.queue_if_due(release)
        return self.one(release, 201)

    def _from_files(
        self, programme: Programme, sets: list[ListingSet], values: dict[str, Any], choices: dict[str, Any]
    ) -> Release:
        if values.get("translators"):
            raise Refusal("Send files or name translators, not both.")
        files = [(file.name, file) for file in values["files"]]
        release, upload = drafts.from_files(
            self.user,
            programme,
            files,
            sets,
            new_products=values["new_products"],
            deadline=values.get("deadline"),
            start_with=choices,
        )
        if (preview := preview_upload(upload)).error:
            uploads.discard(upload)
            raise Refusal(preview.error)
        uploads.confirm(self.user, upload, name=preview.name, listings=preview.all_listings)
        return release

    def _translators(self, programme: Programme, ids: list[int]) -> list[Translator]:
        chosen = list(programme.project.translators.filter(pk__in=ids))
        if len(chosen) < len(set(ids)):
            raise Refusal(f"Not all of these are translators of {programme.project}.")
        return chosen


class OneRelease(ReleaseEndpoint):
    def get(self, request: Request, release_id: int) -> Response:
        """A viewer may read it once it is decided."""
        return self.one(access_release(self.user, release_id, viewers=True))

    def delete(self, request: Request, release_id: int) -> Response:
        scheduler.delete_release(self.user, access_release(self.user, release_id))
        return Response(status=204)


class StartRelease(ReleaseEndpoint):
    @extend_schema(request=StartSerializer)
    def post(self, request: Request, release_id: int) -> Response:
        """For a draft that could not start by itself."""
        release = access_release(self.user, release_id)
        drafts.start(self.user, release, **self.valid(StartSerializer))
        scheduler.queue_if_due(release, again=True)
        return self.one(release)


class DecideRelease(ReleaseEndpoint):
    @extend_schema(request=None, responses={202: ReleaseSerializer})
    def post(self, request: Request, release_id: int) -> Response:
        """Do not wait for the rest of the work. A language that is unfinished cannot ship."""
        scheduler.decide_now(self.user, release := access_release(self.user, release_id))
        return self.one(release, 202)


class CancelRelease(ReleaseEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, release_id: int) -> Response:
        scheduler.cancel(self.user, release := access_release(self.user, release_id))
        return self.one(release)


class Rulings(ReleaseEndpoint):
    @extend_schema(request=RulingSerializer, responses={201: ReleaseSerializer})
    def post(self, request: Request, release_id: int) -> Response:
        """`ship` makes the candidate the baseline, `hold` stops it, and `undo` takes either back.

        Going against the decision takes a `reason`.
        """
        rule_on(self.user, release := access_release(self.user, release_id), **self.valid(RulingSerializer))
        return self.one(release, 201)


class ExportRelease(Endpoint):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, release_id: int) -> HttpResponseBase:
        """The judgments and rules that it was decided from, for `evalsite decide`."""
        return export_response(self.user, access_release(self.user, release_id))


class KnownErrors(Endpoint):
    serializer_class = KnownErrorSerializer

    @extend_schema(responses=KnownErrorSerializer(many=True))
    def get(self, request: Request, programme_id: int) -> Response:
        """The regression list."""
        return self.page(known_errors_of(access_programme(self.user, programme_id)))


class OneKnownError(Endpoint):
    serializer_class = KnownErrorSerializer

    def patch(self, request: Request, error_id: int) -> Response:
        error = access_known_error(self.user, error_id)
        if values := self.valid(partial=True):
            dismiss(self.user, error, **values)
        return self.one(error)


_RELEASE = "releases/<id:release_id>/"
urlpatterns = [
    path("projects/<id:project_id>/programmes/", Programmes.as_view(), name="programmes"),
    path("programmes/<id:programme_id>/", OneProgramme.as_view(), name="programme"),
    path("programmes/<id:programme_id>/releases/", Releases.as_view(), name="releases"),
    path("programmes/<id:programme_id>/known-errors/", KnownErrors.as_view(), name="known_errors"),
    path("known-errors/<id:error_id>/", OneKnownError.as_view(), name="known_error"),
    path(_RELEASE, OneRelease.as_view(), name="release"),
    path(f"{_RELEASE}start/", StartRelease.as_view(), name="start_release"),
    path(f"{_RELEASE}decide/", DecideRelease.as_view(), name="decide_release"),
    path(f"{_RELEASE}cancel/", CancelRelease.as_view(), name="cancel_release"),
    path(f"{_RELEASE}rulings/", Rulings.as_view(), name="rulings"),
    path(f"{_RELEASE}export/", ExportRelease.as_view(), name="export_release"),
]
