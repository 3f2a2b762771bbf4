from typing import Any

import numpy as np
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import Endpoint
from core.errors import Refusal
from listings.access import access_set
from listings.models import Listing
from scoring import serializers
from scoring.access import access_scores
from scoring.differences import ORDERS, differences_in
from scoring.invented_words import inventions_of
from scoring.learned_views import JudgeOfSet, LearnedMetric
from scoring.run_scores import store_uploaded
from scoring.settings import change_setup, metric_choices, setup_of
from scoring.tables import table_of
from translation.access import access_run
from worker.models import Job


def status_while(job: Job | None) -> int:
    return 202 if job and job.is_live else 200


class Metrics(Endpoint):
    serializer_class = serializers.MetricChoiceSerializer

    @extend_schema(responses=serializers.MetricChoiceSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(metric_choices())


class ScoreTable(Endpoint):
    serializer_class = serializers.ScoreTableSerializer

    def get(self, request: Request, set_id: int) -> Response:
        """The set's scores, intervals and tests. While `job` computes them the status is 202: ask again."""
        table = table_of(setup_of(access_set(self.user, set_id)), self.user)
        return self.one(table, status_while(table.job))


class ScoreSettings(Endpoint):
    serializer_class = serializers.ScoreSettingsSerializer

    def get(self, request: Request, set_id: int) -> Response:
        return self.one(setup_of(access_set(self.user, set_id)))

    def patch(self, request: Request, set_id: int) -> Response:
        listing_set = access_set(self.user, set_id)
        return self.one(change_setup(listing_set, **self.valid(partial=True)))


class ScoreDifferences(Endpoint):
    serializer_class = serializers.ScoreDifferenceSerializer

    @extend_schema(
        responses=serializers.ScoreDifferenceSerializer(many=True),
        parameters=[
            OpenApiParameter("a", int, description="A run's id."),
            OpenApiParameter("b", int, description="Another run's id."),
            OpenApiParameter("metric", description="The name of one of the table's metrics."),
            OpenApiParameter("order", enum=ORDERS, description="Whose largest leads come first."),
        ],
    )
    def get(self, request: Request, set_id: int) -> Response:
        """The listings where two runs differ, sorted by the difference between their scores."""
        table = table_of(setup_of(access_set(self.user, set_id)), self.user)
        if not table.ready:
            raise Refusal(table.reason or "The scores are not computed yet. Ask for the set's scores first.")
        query = {name: request.query_params.get(name, "") for name in ("a", "b", "metric", "order")}
        found = differences_in(table, **query)
        return self.page(found.positions, found.at)


class InventedWordsOfSet(Endpoint):
    serializer_class = serializers.InventionsSerializer

    def get(self, request: Request, set_id: int) -> Response:
        """Each run's words that are in no source, reference or training text. 202 while `job` finds them."""
        found = inventions_of(setup_of(access_set(self.user, set_id)))
        return self.one(found, status_while(found.job))


class ScoresOfRun(Endpoint):
    serializer_class = serializers.RunScoresSerializer

    @extend_schema(responses=serializers.RunScoresSerializer(many=True))
    def get(self, request: Request, run_id: int) -> Response:
        """Every signature that the run has been scored under, with its score over the whole run."""
        return self.page(access_run(self.user, run_id).scores.defer("arrays"))

    @extend_schema(
        request=serializers.GivenScoresSerializer, responses={201: serializers.RunScoresSerializer}
    )
    def post(self, request: Request, run_id: int) -> Response:
        """Store scores that were computed elsewhere. They replace the run's earlier ones of that name."""
        run = access_run(self.user, run_id, admin=True)
        return self.one(store_uploaded(run, **self.valid(serializers.GivenScoresSerializer)), 201)


class SentenceScores(Endpoint):
    serializer_class = serializers.SentenceScoreSerializer

    @extend_schema(responses=serializers.SentenceScoreSerializer(many=True))
    def get(self, request: Request, scores_id: int) -> Response:
        stored = access_scores(self.user, scores_id)
        scores = np.where(np.isnan(stored.sentences), np.array(None), stored.sentences)
        errors = stored.errors

        def row(one: Listing) -> dict[str, Any]:
            at = one.position
            return {"listing": one.pk, "key": one.key, "score": scores[at], "errors": errors.get(at, ())}

        return self.page(stored.run.listing_set.listings.all(), lambda shown: map(row, shown))


urlpatterns = [
    path("metrics/", Metrics.as_view(), name="metrics"),
    path("sets/<id:set_id>/scores/", ScoreTable.as_view(), name="score_table"),
    path("sets/<id:set_id>/scores/settings/", ScoreSettings.as_view(), name="score_settings"),
    path("sets/<id:set_id>/scores/differences/", ScoreDifferences.as_view(), name="score_differences"),
    path("sets/<id:set_id>/scores/invented-words/", InventedWordsOfSet.as_view(), name="invented_words"),
    path("sets/<id:set_id>/scores/learned/<slug:name>/", LearnedMetric.as_view(), name="learned_metric"),
    path("sets/<id:set_id>/scores/judge/", JudgeOfSet.as_view(), name="judge"),
    path("runs/<id:run_id>/scores/", ScoresOfRun.as_view(), name="run_scores"),
    path("scores/<id:scores_id>/sentences/", SentenceScores.as_view(), name="sentence_scores"),
]
