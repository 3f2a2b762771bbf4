from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import Endpoint
from listings.access import access_set
from listings.api import ListingSerializer
from translation import runs, systems
from translation.access import access_run, access_system, runs_of, systems_of
from translation.models import Output, Run, System
from translation.search import find_listings


class SystemSerializer(serializers.ModelSerializer):
    class Meta:
        model = System
        fields = ["id", "name", "type"]


class NamedSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()


class SystemReachSerializer(SystemSerializer):
    """With the sets and campaigns that show its name."""

    sets = NamedSerializer(many=True, read_only=True)
    campaigns = NamedSerializer(many=True, read_only=True)

    class Meta(SystemSerializer.Meta):
        fields = [*SystemSerializer.Meta.fields, "sets", "campaigns"]


class ReassignSerializer(serializers.Serializer):
    system_name = serializers.CharField(max_length=200, help_text="Of a system of the project, or a new one.")


class RunSerializer(serializers.ModelSerializer):
    system = SystemSerializer()
    signature = serializers.CharField(
        source="signature.text", allow_null=True, help_text="Of a translator's run."
    )
    usage = serializers.DictField(source="signature.usage", child=serializers.IntegerField(), allow_null=True)

    class Meta:
        model = Run
        fields = [
            "id", "name", "system", "listing_set", "number", "note", "output_count", "signature", "usage",
            "created_at",
        ]  # fmt: skip


class OutputSerializer(serializers.ModelSerializer):
    key = serializers.CharField(source="listing.key")

    class Meta:
        model = Output
        fields = ["listing", "key", "text", "html"]


class Listings(Endpoint):
    serializer_class = ListingSerializer

    @extend_schema(
        parameters=[OpenApiParameter("q", description="An id, or a part of a title, reference or output.")],
        responses=ListingSerializer(many=True),
    )
    def get(self, request: Request, set_id: int) -> Response:
        listing_set = access_set(self.user, set_id)
        positions = find_listings(listing_set, request.query_params.get("q", ""))
        listings = listing_set.listings.prefetch_related("further_pictures")
        return self.page(positions, lambda shown: listings.filter(position__in=shown))


class Systems(Endpoint):
    serializer_class = SystemSerializer

    @extend_schema(responses=SystemSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(systems_of(access_project(self.user, project_id)))


class OneSystem(Endpoint):
    serializer_class = SystemReachSerializer

    def get(self, request: Request, system_id: int) -> Response:
        return self.one(access_system(self.user, system_id))

    def patch(self, request: Request, system_id: int) -> Response:
        """A new name shows in all the system's sets and campaigns."""
        system = access_system(self.user, system_id, admin=True)
        values = self.valid(partial=True)
        systems.edit_system(
            self.user, system, values.get("name", system.name), values.get("type", system.type)
        )
        return self.one(system)


class Runs(Endpoint):
    serializer_class = RunSerializer

    @extend_schema(responses=RunSerializer(many=True))
    def get(self, request: Request, set_id: int) -> Response:
        return self.page(runs_of(access_set(self.user, set_id)).select_related("signature"))


class OneRun(Endpoint):
    serializer_class = RunSerializer

    def get(self, request: Request, run_id: int) -> Response:
        return self.one(access_run(self.user, run_id))

    @extend_schema(request=ReassignSerializer)
    def patch(self, request: Request, run_id: int) -> Response:
        """Give the run to another system, on its set alone."""
        run = access_run(self.user, run_id, admin=True)
        runs.reassign_run(self.user, run, self.valid(ReassignSerializer)["system_name"])
        return self.one(run)

    def delete(self, request: Request, run_id: int) -> Response:
        runs.delete_run(self.user, access_run(self.user, run_id, admin=True))
        return Response(status=204)


class RunOutputs(Endpoint):
    serializer_class = OutputSerializer

    @extend_schema(responses=OutputSerializer(many=True))
    def get(self, request: Request, run_id: int) -> Response:
        outputs = access_run(self.user, run_id).outputs
        return self.page(outputs.select_related("listing").order_by("listing__position"))


urlpatterns = [
    path("projects/<id:project_id>/systems/", Systems.as_view(), name="systems"),
    path("systems/<id:system_id>/", OneSystem.as_view(), name="system"),
    path("sets/<id:set_id>/listings/", Listings.as_view(), name="listings"),
    path("sets/<id:set_id>/runs/", Runs.as_view(), name="runs"),
    path("runs/<id:run_id>/", OneRun.as_view(), name="run"),
    path("runs/<id:run_id>/outputs/", RunOutputs.as_view(), name="outputs"),
]
