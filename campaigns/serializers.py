"""The shapes of campaigns in the API."""

import json
from typing import Any

from rest_framework import serializers
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from accounts.endpoints import id_field
from accounts.links import absolute_url
from accounts.models import Project
from campaigns.access import campaigns_of
from campaigns.assignment.preparation import preparation_of
from campaigns.design import expected_answers
from campaigns.design.drafts import DRAFT_SETTINGS, OPEN_SETTINGS
from campaigns.models import Annotator, Campaign, Example, Task
from campaigns.team import crowd
from campaigns.team.annotators import MOST_AT_ONCE
from core.errors import Refusal


class TaskSerializer(serializers.ModelSerializer):
    options = serializers.DictField(required=False)
    criteria = serializers.ListField(source="stored_criteria", child=serializers.DictField(), read_only=True)

    class Meta:
        model = Task
        fields = ["id", "protocol", "options", "label", "criteria"]
        read_only_fields = ["label"]

    def validate_options(self, options: dict[str, Any]) -> dict[str, Any]:
        # A field checks only its own text, and these are inside an object.
        ProhibitSurrogateCharactersValidator()(json.dumps(options, ensure_ascii=False))
        return options


def by_protocol(tasks: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """From the API's list to what `create_campaign` takes."""
    found = {task.get("protocol", ""): task.get("options", {}) for task in tasks}
    if len(found) < len(tasks):
        raise Refusal("A campaign has at most one task of each protocol.")
    return found


def require_own_spread(project: Project, campaign_id: int | None) -> None:
    if campaign_id and not campaigns_of(project).filter(pk=campaign_id):
        raise Refusal("Base the plan on a campaign of this project.")


class PinnedRuns(serializers.ListField):
    child = id_field()

    def get_attribute(self, campaign: Campaign) -> list[int]:
        return [entry.run_id for entry in campaign.campaign_runs.all()]


class CampaignSerializer(serializers.ModelSerializer):
    runs = PinnedRuns(required=False, help_text="The ids of the runs to judge.")
    tasks = TaskSerializer(many=True)
    spread_from = id_field(source="spread_from_id", required=False, allow_null=True)
    baseline = id_field(source="baseline_id", required=False, allow_null=True, help_text="One of the runs.")
    judged_parts = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Of the set's `parts`. Empty: all of them."
    )

    assisted_by = serializers.ListField(
        child=serializers.CharField(max_length=200),
        required=False,
        help_text="Names as in a set's table of scores, such as `judge` or `uploaded:MetricX`.",
    )

    listing_count = serializers.IntegerField(read_only=True, help_text="The size of the sample today.")
    round = serializers.IntegerField(read_only=True, help_text="Adding a system begins the next.")
    job = serializers.SerializerMethodField(help_text="While `preparing`, the job that does it.")

    class Meta:
        model = Campaign
        read_only_fields = [
            "id", "project", "listing_set", "state", "imported", "simulated", "note", "planned_listings",
            "identical_listings", "completed", "created_at", "opened_at", "closed_at", "extended_at",
            "listing_count", "round", "preparing", "job", "seen_listings", "confirms_findings",
            "pool_listings",
        ]  # fmt: skip
        fields = [*read_only_fields, "runs", "tasks", *OPEN_SETTINGS, *DRAFT_SETTINGS]

    def get_job(self, campaign: Campaign) -> int | None:
        job = preparation_of(campaign)
        return job.pk if job else None


class ArmProgressSerializer(serializers.Serializer):
    arm = serializers.CharField()
    listings = serializers.IntegerField()
    finished = serializers.IntegerField()


class TaskProgressSerializer(serializers.Serializer):
    task = serializers.IntegerField()
    listings = serializers.IntegerField(
        help_text="Listings to judge, counted once for each of their annotators."
    )
    finished = serializers.IntegerField()
    screens = serializers.IntegerField(help_text="The screens that all of them take.")
    arms = ArmProgressSerializer(many=True)


class AnnotatorSerializer(serializers.ModelSerializer):
    link = serializers.SerializerMethodField()

    class Meta:
        model = Annotator
        read_only_fields = [
            "id", "link", "arm", "revoked", "from_crowd", "failed_test", "excluded_at", "exclusion_reason",
            "started_at", "last_seen_at", "answer_count", "seconds",
        ]  # fmt: skip
        fields = [*read_only_fields, "name", "group"]
        validators: list[object] = []

    def get_link(self, annotator: Annotator) -> str | None:
        return None if annotator.revoked else absolute_url(self.context["request"], annotator.path)


class NewAnnotatorsSerializer(serializers.Serializer):
    number = serializers.IntegerField(default=1, min_value=1, max_value=MOST_AT_ONCE)
    names = serializers.ListField(
        child=serializers.CharField(max_length=200), required=False, help_text="Instead of a number."
    )
    group = serializers.CharField(max_length=200, required=False, allow_blank=True)


class AddedAnnotatorsSerializer(serializers.Serializer):
    annotators = AnnotatorSerializer(many=True)


class OpenLinkSerializer(serializers.ModelSerializer):
    link = serializers.SerializerMethodField()

    class Meta:
        model = Campaign
        fields = ["link", *crowd.SETTINGS]

    def get_link(self, campaign: Campaign) -> str | None:
        return crowd.open_link_of(self.context["request"], campaign) or None


class EditedCampaignSerializer(CampaignSerializer):
    unanswered_examples = serializers.SerializerMethodField(
        help_text="Examples that lack your answer. New options remove the answers that no longer fit."
    )

    class Meta(CampaignSerializer.Meta):
        fields = [*CampaignSerializer.Meta.fields, "unanswered_examples"]

    def get_unanswered_examples(self, campaign: Campaign) -> int:
        return expected_answers.unanswered_examples(campaign)


class ExampleAnswerSerializer(serializers.Serializer):
    answer = serializers.DictField(required=False)
    explanation = serializers.CharField(max_length=5000, required=False, allow_blank=True)


class ExampleSerializer(serializers.ModelSerializer):
    task = id_field(source="task_id")
    listing_key = serializers.CharField(source="listing.key")
    texts = serializers.ListField(child=serializers.CharField(allow_blank=True), required=False)
    answer = serializers.DictField(help_text="As an annotator's browser sends it: see docs/protocols.md.")
    tolerance = serializers.FloatField(min_value=0, max_value=1e6, required=False)

    class Meta:
        model = Example
        fields = ["id", "task", "use", "listing_key", "texts", "answer", "tolerance", "explanation"]
