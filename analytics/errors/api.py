from dataclasses import asdict, fields

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import Endpoint
from analytics.errors.counts import AllErrors, RemarkSelection
from analytics.errors.shown import shown_remarks
from analytics.freshness import FreshnessSerializer, freshness, not_yet
from analytics.stored_results import answer
from campaigns.access import access_campaign


class ErrorCountsSerializer(FreshnessSerializer):
    systems = serializers.ListField(
        child=serializers.DictField(), help_text="system, searched (judgments), errors, flags and comments."
    )
    cells = serializers.ListField(
        child=serializers.DictField(), help_text="system, category, severity and errors."
    )
    comments = serializers.IntegerField()


class MarkedErrorSerializer(serializers.Serializer):
    category = serializers.CharField()
    severity = serializers.CharField()
    start = serializers.IntegerField(allow_null=True, help_text="In code points. Null for an omission.")
    end = serializers.IntegerField(allow_null=True, help_text="Exclusive.")
    in_source = serializers.BooleanField(help_text="The offsets point into the source.")
    words = serializers.CharField()


class RemarkedTranslationSerializer(serializers.Serializer):
    systems = serializers.ListField(child=serializers.CharField())
    text = serializers.CharField()


class RemarkSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="error, flag or comment.")
    listing = serializers.IntegerField(source="listing.pk")
    key = serializers.CharField(source="listing.key")
    part = serializers.CharField()
    picture = serializers.IntegerField(source="listing.picture_id", allow_null=True)
    source = serializers.CharField()  # type: ignore[assignment]
    translations = RemarkedTranslationSerializer(many=True)
    annotator = serializers.CharField()
    comment = serializers.CharField()
    error = MarkedErrorSerializer(allow_null=True)


class Errors(Endpoint):
    serializer_class = ErrorCountsSerializer

    @extend_schema(responses={200: ErrorCountsSerializer, 202: FreshnessSerializer})
    def get(self, request: Request, campaign_id: int) -> Response:
        """Marked errors by system, category and severity. 202 says that a job is counting them."""
        campaign = access_campaign(self.user, campaign_id)
        found = answer(campaign, AllErrors())
        if found.value is None:
            return not_yet(campaign, found)
        return self.one(freshness(campaign, found) | asdict(found.value))


class RemarksOfCampaign(Endpoint):
    serializer_class = RemarkSerializer

    @extend_schema(
        description=RemarkSelection.__doc__,
        parameters=[OpenApiParameter(field.name) for field in fields(RemarkSelection)],
        responses={200: RemarkSerializer(many=True), 202: FreshnessSerializer},
    )
    def get(self, request: Request, campaign_id: int) -> Response:
        campaign = access_campaign(self.user, campaign_id)
        found = answer(campaign, RemarkSelection.checked(campaign, request.query_params))
        if found.value is None:
            return not_yet(campaign, found)
        return self.page(found.value.places, lambda places: shown_remarks(campaign, places))


urlpatterns = [
    path("campaigns/<id:campaign_id>/errors/", Errors.as_view(), name="errors"),
    path("campaigns/<id:campaign_id>/errors/remarks/", RemarksOfCampaign.as_view(), name="remarks"),
]
