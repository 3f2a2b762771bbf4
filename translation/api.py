from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import Endpoint
from listings.access import access_set
from translation import runs
from translation.access import access_run, access_system, runs_of, systems_of
from translation.models import Output, Run, System


class SystemSerializer(serializers.ModelSerializer):
    class Meta:
        model = System
        fields = ["id", "name", "type"]


class RunSerializer(serializers.ModelSerializer):
    system = SystemSerializer()

    class Meta:
        model = Run
        fields = ["id", "name", "system", "listing_set", "number", "note", "output_count", "created_at"]


class OutputSerializer(serializers.ModelSerializer):
    key = serializers.CharField(source="listing.key")

    class Meta:
        model = Output
        fields = ["listing", "key", "text"]


class Systems(Endpoint):
    serializer_class = SystemSerializer

    @extend_schema(responses=SystemSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(systems_of(access_project(self.user, project_id)))


class OneSystem(Endpoint):
    serializer_class = SystemSerializer

    def patch(self, request: Request, system_id: int) -> Response:
        system = access_system(self.user, system_id, admin=True)
        values = self.valid(partial=True)
        runs.edit_system(system, values.get("name", system.name), values.get("type", system.type))
        return self.one(system)


class Runs(Endpoint):
    serializer_class = RunSerializer

    @extend_schema(responses=RunSerializer(many=True))
    def get(self, request: Request, set_id: int) -> Response:
        return self.page(runs_of(access_set(self.user, set_id)))


class OneRun(Endpoint):
    serializer_class = RunSerializer

    def get(self, request: Request, run_id: int) -> Response:
        return self.one(access_run(self.user, run_id))

    def delete(self, request: Request, run_id: int) -> Response:
        runs.delete_run(self.user, access_run(self.user, run_id, admin=True))
        return Response(status=204)


class Outputs(Endpoint):
    serializer_class = OutputSerializer

    @extend_schema(responses=OutputSerializer(many=True))
    def get(self, request: Request, run_id: int) -> Response:
        outputs = access_run(self.user, run_id).outputs
        return self.page(outputs.select_related("listing").order_by("listing__position"))


urlpatterns = [
    path("projects/<id:project_id>/systems/", Systems.as_view(), name="systems"),
    path("systems/<id:system_id>/", OneSystem.as_view(), name="system"),
    path("sets/<id:set_id>/runs/", Runs.as_view(), name="runs"),
    path("runs/<id:run_id>/", OneRun.as_view(), name="run"),
    path("runs/<id:run_id>/outputs/", Outputs.as_view(), name="outputs"),
]
