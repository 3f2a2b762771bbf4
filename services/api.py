from dataclasses import asdict
from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import Endpoint
from core.errors import Refusal
from services import connections, serializers, translations, translators
from services.access import access_connection, access_translation, access_translator, shown_translations
from services.models import Connection, Translator
from services.targets import required_target


def _of_one_kind(thing: Connection | Translator, values: dict[str, Any]) -> dict[str, Any]:
    if values.pop("kind", thing.kind) != thing.kind:
        raise Refusal("The kind cannot change. Add another of the new kind.")
    return values


def _with_connection(translator: Translator, values: dict[str, Any]) -> dict[str, Any]:
    if pk := values.pop("connection_id", None):
        values["connection"] = translator.project.connections.filter(pk=pk).first()
        if not values["connection"]:
            raise Refusal(f"{translator.project} has no connection with the id {pk}.")
    return values


class TranslatorKinds(Endpoint):
    serializer_class = serializers.TranslatorKindSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request) -> Response:
        return self.page(translators.site_kinds())


class Connections(Endpoint):
    serializer_class = serializers.ConnectionSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(access_project(self.user, project_id, admin=True).connections.all())

    def post(self, request: Request, project_id: int) -> Response:
        """Only the site's admin can set `allow_private`."""
        project, values = access_project(self.user, project_id, admin=True), self.valid()
        new = Connection(project=project, kind=values.pop("kind"))
        return self.one(connections.save_connection(self.user, new, **values), 201)


class OneConnection(Endpoint):
    serializer_class = serializers.ConnectionSerializer

    def get(self, request: Request, connection_id: int) -> Response:
        return self.one(access_connection(self.user, connection_id))

    def patch(self, request: Request, connection_id: int) -> Response:
        """A new address needs the key again."""
        connection = access_connection(self.user, connection_id)
        values = _of_one_kind(connection, self.valid(partial=True))
        return self.one(connections.save_connection(self.user, connection, **values))

    def delete(self, request: Request, connection_id: int) -> Response:
        connections.delete_connection(self.user, access_connection(self.user, connection_id))
        return Response(status=204)


class Translators(Endpoint):
    serializer_class = serializers.TranslatorSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(access_project(self.user, project_id).translators.all())

    def post(self, request: Request, project_id: int) -> Response:
        new = Translator(project=access_project(self.user, project_id, admin=True))
        return self.one(
            translators.save_translator(self.user, new, **_with_connection(new, self.valid())), 201
        )


class OneTranslator(Endpoint):
    serializer_class = serializers.TranslatorSerializer

    def get(self, request: Request, translator_id: int) -> Response:
        return self.one(access_translator(self.user, translator_id))

    def patch(self, request: Request, translator_id: int) -> Response:
        """`options` replaces all of them."""
        translator = access_translator(self.user, translator_id, admin=True)
        values = _with_connection(translator, _of_one_kind(translator, self.valid(partial=True)))
        return self.one(translators.save_translator(self.user, translator, **values))

    def delete(self, request: Request, translator_id: int) -> Response:
        translators.delete_translator(self.user, access_translator(self.user, translator_id, admin=True))
        return Response(status=204)


class TranslationEstimate(Endpoint):
    serializer_class = serializers.TranslationEstimateSerializer

    @extend_schema(request=serializers.TranslationRequestSerializer)
    def post(self, request: Request, translator_id: int) -> Response:
        """What the same request to `translations/` would send, and where. It sends nothing."""
        translator = access_translator(self.user, translator_id, admin=True)
        values = self.valid(serializers.TranslationRequestSerializer)
        sets = required_target(translator.project, values).sets
        offer = translations.estimate_digest(translator, sets)
        found = translations.estimate(translator, sets, trial=values["trial"], afresh=values["afresh"])
        host = translator.connection.host if translator.connection else ""
        return self.one({**asdict(found), "host": host, "offer": offer})


class Translations(Endpoint):
    serializer_class = serializers.TranslationSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request, translator_id: int) -> Response:
        return self.page(shown_translations().filter(translator=access_translator(self.user, translator_id)))

    @extend_schema(
        request=serializers.TranslationRequestSerializer,
        responses={202: serializers.StartedTranslationsSerializer},
    )
    def post(self, request: Request, translator_id: int) -> Response:
        """Start one translation for each set. Follow each one's `job`."""
        translator = access_translator(self.user, translator_id, admin=True)
        values = self.valid(serializers.TranslationRequestSerializer)
        sets = required_target(translator.project, values).sets
        translations.require_offer(translator, sets, values["offer"])
        started = translations.start_translations(
            self.user, translator, sets, trial=values["trial"], afresh=values["afresh"]
        )
        return Response(serializers.StartedTranslationsSerializer({"translations": started}).data, status=202)


class OneTranslation(Endpoint):
    serializer_class = serializers.TranslationSerializer

    def get(self, request: Request, translation_id: int) -> Response:
        return self.one(access_translation(self.user, translation_id))


class TranslationAnswers(Endpoint):
    serializer_class = serializers.StoredAnswerSerializer

    @extend_schema(
        parameters=[OpenApiParameter("failed", bool, description="Only those with a problem.")],
        responses=serializer_class(many=True),
    )
    def get(self, request: Request, translation_id: int) -> Response:
        """Listings with the same text share the answer of the first."""
        translation = access_translation(self.user, translation_id)
        only_failed = request.query_params.get("failed", "").lower() in ("true", "1")
        return self.page(translation.failures if only_failed else translation.answers.order_by("id"))


class RetryFailures(Endpoint):
    serializer_class = serializers.TranslationSerializer

    @extend_schema(request=None, responses={202: serializer_class})
    def post(self, request: Request, translation_id: int) -> Response:
        """Ask again for the texts whose answers failed."""
        translation = access_translation(self.user, translation_id, admin=True)
        translations.retry_failures(self.user, translation)
        return self.one(translation, 202)


urlpatterns = [
    path("translator-kinds/", TranslatorKinds.as_view(), name="translator_kinds"),
    path("projects/<id:project_id>/connections/", Connections.as_view(), name="connections"),
    path("connections/<id:connection_id>/", OneConnection.as_view(), name="connection"),
    path("projects/<id:project_id>/translators/", Translators.as_view(), name="translators"),
    path("translators/<id:translator_id>/", OneTranslator.as_view(), name="translator"),
    path(
        "translators/<id:translator_id>/estimate/", TranslationEstimate.as_view(), name="translation_estimate"
    ),
    path("translators/<id:translator_id>/translations/", Translations.as_view(), name="translations"),
    path("translations/<id:translation_id>/", OneTranslation.as_view(), name="translation"),
    path(
        "translations/<id:translation_id>/answers/", TranslationAnswers.as_view(), name="translation_answers"
    ),
    path("translations/<id:translation_id>/retry/", RetryFailures.as_view(), name="retry_failures"),
]
