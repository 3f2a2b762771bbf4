from dataclasses import asdict

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import Endpoint
from analytics.planning.estimates import estimate_saved
from analytics.planning.summary import sequential_summary
from campaigns.access import access_campaign
from core.errors import Refusal


class PairSerializer(serializers.Serializer):
    a = serializers.CharField()
    b = serializers.CharField()
    state = serializers.CharField(help_text="open, different, within, dropped or inconclusive")
    better = serializers.CharField(allow_null=True)
    look = serializers.IntegerField()
    state_with_exclusions = serializers.CharField(allow_null=True)


class LooksSerializer(serializers.Serializer):
    criterion = serializers.CharField()
    sentences = serializers.ListField(child=serializers.CharField())
    departures = serializers.ListField(
        child=serializers.CharField(), help_text="Where the verdict is not what a look found at the time."
    )
    status = serializers.ListField(child=serializers.CharField())
    methods = serializers.CharField()
    pairs = PairSerializer(many=True, help_text="As the last look found them at the time.")
    looks = serializers.ListField(
        child=serializers.IntegerField(), help_text="The listings at which each falls due."
    )
    taken = serializers.IntegerField()
    next_look = serializers.IntegerField(allow_null=True)
    finished_listings = serializers.IntegerField()


class CampaignPlan(Endpoint):
    @extend_schema(responses=dict)
    def get(self, request: Request, campaign_id: int) -> Response:
        """What `evalsite plan --json` gives for this campaign's design, with the `sample_size` to set."""
        found = estimate_saved(access_campaign(self.user, campaign_id))
        return Response(
            asdict(found.plan) | {"spread": found.spread.source, "sample_size": found.recommended}
        )


class Looks(Endpoint):
    serializer_class = LooksSerializer

    def get(self, request: Request, campaign_id: int) -> Response:
        summary = sequential_summary(access_campaign(self.user, campaign_id))
        if summary is None:
            raise Refusal("Only a campaign that has opened with a sequential plan has looks.")
        return self.one(summary)


urlpatterns = [
    path("campaigns/<id:campaign_id>/plan/", CampaignPlan.as_view(), name="plan"),
    path("campaigns/<id:campaign_id>/looks/", Looks.as_view(), name="looks"),
]
