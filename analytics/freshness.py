"""What the API says of how fresh a stored answer is."""

from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from analytics.stored_results import LatestResult
from campaigns.models import Campaign


class FreshnessSerializer(serializers.Serializer):
    simulated = serializers.BooleanField()
    computed_at = serializers.DateTimeField(allow_null=True)
    fresh = serializers.BooleanField()
    newer_judgments = serializers.IntegerField(help_text="Answers that came in after it was computed.")
    job = serializers.IntegerField(allow_null=True, help_text="The job that is bringing it up to date.")


def freshness(campaign: Campaign, found: LatestResult[Any]) -> dict[str, Any]:
    return vars(found) | {"simulated": campaign.simulated, "job": found.job and found.job.pk}


def not_yet(campaign: Campaign, found: LatestResult[Any]) -> Response:
    return Response(FreshnessSerializer(freshness(campaign, found)).data, status=202)
