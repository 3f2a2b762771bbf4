from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import A_FILE, Endpoint, id_field
from analytics.edits.approvals import choose, set_approval
from analytics.edits.files import FORMATS, edits_response
from analytics.edits.selection import EditSelection, shown_edits, with_texts
from analytics.edits.sets import NAMES, start_set_of_edits
from campaigns.access import access_campaign
from listings.sets import CHUNK
from worker.api import JobSerializer

_SELECTING = [OpenApiParameter("system"), OpenApiParameter("show")]


class PostEditSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    listing = serializers.IntegerField(source="listing.pk")
    key = serializers.CharField(source="listing.key")
    part = serializers.CharField(source="listing.part")
    source = serializers.CharField(source="listing.source")  # type: ignore[assignment]
    systems = serializers.ListField(child=serializers.CharField())
    annotator = serializers.CharField()
    output = serializers.CharField()
    text = serializers.CharField(help_text="The output as the annotator left it.")
    edited = serializers.BooleanField()
    seconds = serializers.FloatField(allow_null=True)
    comment = serializers.CharField()
    flagged = serializers.BooleanField()
    approved = serializers.BooleanField()


class ApprovalSerializer(serializers.Serializer):
    approved = serializers.BooleanField(write_only=True, help_text="False takes approvals back.")
    ids = serializers.ListField(
        child=id_field(), max_length=CHUNK, required=False, write_only=True, help_text="By default all."
    )
    changed = serializers.IntegerField(read_only=True)


class SetOfEditsSerializer(serializers.Serializer):
    use = serializers.ChoiceField(list(NAMES))


class Edits(Endpoint):
    serializer_class = PostEditSerializer

    @extend_schema(
        description=EditSelection.__doc__, parameters=_SELECTING, responses=PostEditSerializer(many=True)
    )
    def get(self, request: Request, campaign_id: int) -> Response:
        campaign = access_campaign(self.user, campaign_id)
        edits = with_texts(EditSelection.checked(campaign, request.query_params).edits(campaign))
        return self.page(edits, lambda marks: shown_edits(campaign, marks))


class Approvals(Endpoint):
    serializer_class = ApprovalSerializer

    @extend_schema(parameters=_SELECTING)
    def post(self, request: Request, campaign_id: int) -> Response:
        """Approve one edit for each output that has none yet. A single id replaces that output's edit."""
        campaign = access_campaign(self.user, campaign_id)
        selection, asked = EditSelection.checked(campaign, request.query_params), self.valid()
        ids, approved = asked.get("ids"), asked["approved"]
        if approved and ids and len(ids) == 1:
            choose(campaign, ids[0])
            return self.one({"changed": 1})
        return self.one({"changed": set_approval(self.user, campaign, selection, ids, approved=approved)})


class SetOfEdits(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=SetOfEditsSerializer, responses={202: JobSerializer})
    def post(self, request: Request, campaign_id: int) -> Response:
        """Make a new set of the approved edits. The job's result has its id as `set`."""
        campaign = access_campaign(self.user, campaign_id)
        return self.one(start_set_of_edits(self.user, campaign, self.valid(SetOfEditsSerializer)["use"]), 202)


class EditsFile(Endpoint):
    @extend_schema(parameters=[OpenApiParameter("as", enum=list(FORMATS))], responses=A_FILE)
    def get(self, request: Request, campaign_id: int) -> HttpResponseBase:
        """The approved edits with their sources, for translation tools."""
        campaign = access_campaign(self.user, campaign_id)
        return edits_response(self.user, campaign, request.query_params.get("as", "tmx"))


_EDITS = "campaigns/<id:campaign_id>/edits/"
urlpatterns = [
    path(_EDITS, Edits.as_view(), name="edits"),
    path(_EDITS + "approve/", Approvals.as_view(), name="approve_edits"),
    path(_EDITS + "set/", SetOfEdits.as_view(), name="set_of_edits"),
    path(_EDITS + "export/", EditsFile.as_view(), name="export_edits"),
]
