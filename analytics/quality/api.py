from dataclasses import asdict

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import Endpoint
from analytics.erasure import consequences_of, erase_annotator, references_by_annotator
from analytics.quality import lists
from analytics.quality.assessment import QualityQuestion
from analytics.stored_results import answer
from campaigns.access import access_annotator, access_campaign
from campaigns.serializers import AnnotatorSerializer
from campaigns.team import annotators


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=1000, default="", allow_blank=True)


class QualitySerializer(serializers.Serializer):
    report = serializers.DictField(allow_null=True, help_text="Figures and flags; `annotator` is an id.")
    fresh = serializers.BooleanField()
    job = serializers.IntegerField(allow_null=True, help_text="The job that is assessing a large campaign.")


class Quality(Endpoint):
    serializer_class = QualitySerializer

    @extend_schema(responses={200: QualitySerializer, 202: QualitySerializer})
    def get(self, request: Request, campaign_id: int) -> Response:
        """202 says that a job is assessing a large campaign for the first time."""
        found = answer(access_campaign(self.user, campaign_id), QualityQuestion())
        report = found.value and asdict(found.value)
        values = {"report": report, "fresh": found.fresh, "job": found.job and found.job.pk}
        return self.one(values, 200 if report else 202)


class TimeWorked(Endpoint):
    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, campaign_id: int) -> HttpResponse:
        """Minutes worked by each annotator, with their platform's ids, for payment."""
        return lists.time_file(request, access_campaign(self.user, campaign_id))


class Exclusion(Endpoint):
    serializer_class = AnnotatorSerializer

    @extend_schema(request=ReasonSerializer)
    def post(self, request: Request, annotator_id: int) -> Response:
        annotator = access_annotator(self.user, annotator_id)
        annotators.exclude(self.user, annotator, self.valid(ReasonSerializer)["reason"])
        return self.one(annotator)


class RestoredSerializer(AnnotatorSerializer):
    counted = serializers.IntegerField(read_only=True, help_text="Their judgments that count again.")
    surplus = serializers.IntegerField(read_only=True, help_text="Those whose listings have gone to others.")

    class Meta(AnnotatorSerializer.Meta):
        fields = [*AnnotatorSerializer.Meta.fields, "counted", "surplus"]


class Restoration(Endpoint):
    serializer_class = AnnotatorSerializer

    @extend_schema(request=ReasonSerializer, responses=RestoredSerializer)
    def post(self, request: Request, annotator_id: int) -> Response:
        annotator = access_annotator(self.user, annotator_id)
        restored = annotators.restore(self.user, annotator, self.valid(ReasonSerializer)["reason"])
        return Response({**self.get_serializer(annotator).data, **asdict(restored)})


class ConsequencesSerializer(serializers.Serializer):
    references = serializers.DictField(
        child=serializers.IntegerField(), help_text="How many each set loses, by its name."
    )
    models = serializers.ListField(child=serializers.CharField(), help_text="Trained on their corrections.")
    sets = serializers.ListField(
        child=serializers.CharField(), help_text="These keep their corrections, in another role."
    )


class Erasure(Endpoint):
    serializer_class = AnnotatorSerializer

    @extend_schema(responses=ConsequencesSerializer)
    def get(self, request: Request, annotator_id: int) -> Response:
        """What erasing would do to the sets that were made of their edits."""
        return Response(
            asdict(consequences_of(references_by_annotator(access_annotator(self.user, annotator_id))))
        )

    @extend_schema(request=None)
    def post(self, request: Request, annotator_id: int) -> Response:
        """Erase the annotator's personal data for good, and their corrections in sets. Judgments remain."""
        annotator = access_annotator(self.user, annotator_id)
        erase_annotator(self.user, annotator)
        return self.one(annotator)


urlpatterns = [
    path("campaigns/<id:campaign_id>/quality/", Quality.as_view(), name="quality"),
    path("campaigns/<id:campaign_id>/time-worked/", TimeWorked.as_view(), name="time_worked"),
    path("annotators/<id:annotator_id>/exclude/", Exclusion.as_view(), name="exclude"),
    path("annotators/<id:annotator_id>/restore/", Restoration.as_view(), name="restore"),
    path("annotators/<id:annotator_id>/erase/", Erasure.as_view(), name="erase"),
]
