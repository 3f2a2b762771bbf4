"""The API for a campaign's progress and obstacles, and for extending, ordering and copying it."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import Endpoint, id_field
from campaigns import growth, obstacles
from campaigns import serializers as shapes
from campaigns.access import access_campaign
from campaigns.assignment.preparation import preparation_of
from campaigns.copies import copy_campaign
from campaigns.design.task_order import order_tasks
from campaigns.design.workload import workload_of
from campaigns.models import Arm, Campaign
from campaigns.progress import TaskProgress, progress_of
from core.errors import Refusal
from translation.access import runs_of


class CureSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text=f"One of: {', '.join(obstacles.ObstacleKind)}.")
    arm = serializers.CharField(default="", allow_blank=True, help_text=f"Empty, {' or '.join(Arm.values)}.")


class ObstacleSerializer(CureSerializer):
    why = serializers.CharField()
    cure = serializers.CharField(help_text="What posting it to `cure/` would do. Empty: nothing.")


class ProgressSerializer(serializers.Serializer):
    tasks = shapes.TaskProgressSerializer(many=True)
    obstacles = ObstacleSerializer(many=True)


class GrowthSerializer(serializers.Serializer):
    sample_size = serializers.IntegerField(min_value=1, max_value=10**9, required=False)
    annotators_per_listing = serializers.IntegerField(min_value=1, max_value=100, required=False)
    runs = serializers.ListField(child=id_field(), default=list, help_text="The ids of the runs to add.")
    dry_run = serializers.BooleanField(default=False, help_text="Only say what would happen.")


class GrownSerializer(serializers.Serializer):
    changes = serializers.ListField(child=serializers.CharField())
    consequences = serializers.ListField(child=serializers.CharField())
    added_screens = serializers.IntegerField(help_text="An estimate.")
    campaign = serializers.IntegerField()
    job = serializers.IntegerField(allow_null=True, help_text="It prepares the rest of a large sample.")


class TaskOrderSerializer(serializers.Serializer):
    tasks = serializers.ListField(child=id_field(), help_text="The ids of all the tasks, in order.")


class CampaignProgress(Endpoint):
    serializer_class = ProgressSerializer

    def get(self, request: Request, campaign_id: int) -> Response:
        """The workload of each task, how much of it is finished, and what keeps the rest from it."""
        campaign = access_campaign(self.user, campaign_id)
        if campaign.state == Campaign.State.DRAFT:
            loads = workload_of(campaign).tasks
            rows = [(TaskProgress(load.task, 0, load.places, 0, []), load.screens) for load in loads]
        else:
            rows = [(one, one.task.screen_count) for one in progress_of(campaign)]
        tasks = [
            {
                "task": one.task.pk,
                "listings": one.places + one.ties + one.ties_ahead,
                "finished": one.finished + one.ties,
                "screens": screens,
                "arms": [
                    {
                        "arm": arm.arm,
                        "listings": arm.places + arm.ties + arm.ties_ahead,
                        "finished": arm.finished + arm.ties,
                    }
                    for arm in one.arms
                ],
            }
            for one, screens in rows
        ]
        return self.one({"tasks": tasks, "obstacles": obstacles.obstacles_of(campaign)})


class Cure(Endpoint):
    serializer_class = shapes.AddedAnnotatorsSerializer

    @extend_schema(request=CureSerializer)
    def post(self, request: Request, campaign_id: int) -> Response:
        """Do what one of the `obstacles` of `progress/` offers. Annotators who are added need their links."""
        campaign = access_campaign(self.user, campaign_id)
        return self.one({"annotators": obstacles.cure(self.user, campaign, **self.valid(CureSerializer))})


class Extend(Endpoint):
    serializer_class = GrownSerializer

    @extend_schema(request=GrowthSerializer)
    def post(self, request: Request, campaign_id: int) -> Response:
        """Grow an open campaign with a fixed plan. The confidence sequence then decides it, for good."""
        campaign = access_campaign(self.user, campaign_id)
        values = self.valid(GrowthSerializer)
        dry_run, wanted = values.pop("dry_run"), values.pop("runs")
        runs = runs_of(campaign.listing_set).in_bulk(wanted)
        if missing := set(wanted) - set(runs):
            raise Refusal(f"{campaign.listing_set} has no run {min(missing)}.")
        planned = growth.plan_growth(campaign, runs=list(runs.values()), **values)
        said = {name: getattr(planned, name) for name in ("changes", "consequences", "added_screens")}
        if not dry_run:
            growth.grow(self.user, planned, wait=False)
        job = preparation_of(campaign)
        return self.one(said | {"campaign": campaign.pk, "job": job and job.pk})


class TaskOrder(Endpoint):
    serializer_class = shapes.CampaignSerializer

    @extend_schema(request=TaskOrderSerializer)
    def put(self, request: Request, campaign_id: int) -> Response:
        campaign = access_campaign(self.user, campaign_id)
        order_tasks(campaign, self.valid(TaskOrderSerializer)["tasks"])
        return self.one(campaign)


class Copy(Endpoint):
    serializer_class = shapes.CampaignSerializer

    @extend_schema(request=None, responses={201: shapes.CampaignSerializer})
    def post(self, request: Request, campaign_id: int) -> Response:
        """Make a draft with this campaign's settings, runs, tasks and examples."""
        return self.one(copy_campaign(access_campaign(self.user, campaign_id)), 201)


CAMPAIGN = "campaigns/<id:campaign_id>/"
urlpatterns = [
    path(f"{CAMPAIGN}progress/", CampaignProgress.as_view(), name="progress"),
    path(f"{CAMPAIGN}cure/", Cure.as_view(), name="cure_campaign"),
    path(f"{CAMPAIGN}extend/", Extend.as_view(), name="extend_campaign"),
    path(f"{CAMPAIGN}task-order/", TaskOrder.as_view(), name="task_order"),
    path(f"{CAMPAIGN}copy/", Copy.as_view(), name="copy_campaign"),
]
