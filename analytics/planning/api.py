from dataclasses import asdict

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import Endpoint
from analytics.planning.estimates import estimate_saved
from analytics.planning.summary import PairSummary, SequentialSummary, sequential_summary
from campaigns.access import access_campaign
from core.errors import Refusal
from web.serializers import serializer_for

PairSerializer = serializer_for(PairSummary, "Pair", state="open, different, within, dropped or inconclusive")
LooksSerializer = serializer_for(
    SequentialSummary,
    "Looks",
    without=["table"],
    departures="Where the verdict is not what a look found at the time.",
    pairs=PairSerializer(many=True, help_text="As the last look found them at the time."),
    looks="The listings, products or documents at which each falls due.",
)


class CampaignPlan(Endpoint):
    @extend_schema(responses=dict)
    def get(self, request: Request, campaign_id: int) -> Response:
        """What `evalsite plan --json` gives for this campaign's design, with the `sample_size` to set.

        `assumed_team` is the number of annotators that it counts on, if the campaign has none yet.
        """
        found = estimate_saved(access_campaign(self.user, campaign_id))
        more = {"spread": found.spread.source, "sample_size": found.recommended}
        return Response(asdict(found.plan) | more | {"assumed_team": found.assumed_team})


class CampaignLooks(Endpoint):
    serializer_class = LooksSerializer

    def get(self, request: Request, campaign_id: int) -> Response:
        summary = sequential_summary(access_campaign(self.user, campaign_id))
        if summary is None:
            raise Refusal("Only a campaign that has opened with a sequential plan has looks.")
        return self.one(summary)


urlpatterns = [
    path("campaigns/<id:campaign_id>/plan/", CampaignPlan.as_view(), name="plan"),
    path("campaigns/<id:campaign_id>/looks/", CampaignLooks.as_view(), name="looks"),
]
