from dataclasses import asdict

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import A_FILE, Endpoint
from campaigns.access import access_campaign
from exchange import uploads
from exchange.judgments import exports
from exchange.judgments.access import access_upload, uploads_of
from exchange.judgments.choices import choose
from exchange.judgments.corrections import correct, interpretation_of
from exchange.judgments.files import start_upload
from exchange.judgments.previews import preview_upload
from exchange.judgments.replacement import read_again
from exchange.judgments.serializers import (
    CorrectionSerializer,
    InterpretationSerializer,
    JudgmentFilesSerializer,
    JudgmentUploadSerializer,
)


class JudgmentUploads(Endpoint):
    serializer_class = JudgmentUploadSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(responses=JudgmentUploadSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(uploads_of(access_project(self.user, project_id)))

    @extend_schema(request=JudgmentFilesSerializer, responses={201: JudgmentUploadSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Upload a file of judgments, and optionally one of texts. Then confirm the upload."""
        project = access_project(self.user, project_id)
        return self.one(start_upload(self.user, project, **self.valid(JudgmentFilesSerializer)), 201)


class OneJudgmentUpload(Endpoint):
    serializer_class = JudgmentUploadSerializer

    def get(self, request: Request, upload_id: int) -> Response:
        return self.one(access_upload(self.user, upload_id))

    def patch(self, request: Request, upload_id: int) -> Response:
        """Change how the file is read."""
        upload = access_upload(self.user, upload_id)
        choose(upload, self.valid(partial=True))
        return self.one(upload)

    def delete(self, request: Request, upload_id: int) -> Response:
        """Discard the upload and its files. A campaign that it became stays."""
        uploads.discard(access_upload(self.user, upload_id))
        return Response(status=204)


class JudgmentUploadPreview(Endpoint):
    @extend_schema(responses={200: dict})
    def get(self, request: Request, upload_id: int) -> Response:
        """How the file is understood: `columns`, `criteria`, `weights`, `problems`, or an `error`."""
        upload = access_upload(self.user, upload_id)
        uploads.require_waiting(upload)
        return Response(asdict(preview_upload(upload)))


class ConfirmJudgmentUpload(Endpoint):
    serializer_class = JudgmentUploadSerializer

    @extend_schema(request=None, responses={202: JudgmentUploadSerializer})
    def post(self, request: Request, upload_id: int) -> Response:
        """Start the import. When its job is done, the upload names the `campaign`."""
        upload = access_upload(self.user, upload_id)
        uploads.confirm(self.user, upload)
        return self.one(upload, 202)


class CampaignImport(Endpoint):
    serializer_class = InterpretationSerializer

    def get(self, request: Request, campaign_id: int) -> Response:
        """How an imported campaign's numbers are understood."""
        return self.one(interpretation_of(access_campaign(self.user, campaign_id)))

    @extend_schema(request=CorrectionSerializer)
    def patch(self, request: Request, campaign_id: int) -> Response:
        """Change criteria's directions, or errors' weights."""
        campaign = access_campaign(self.user, campaign_id)
        correct(self.user, campaign, **self.valid(CorrectionSerializer))
        return self.one(interpretation_of(campaign))


class ReadAgain(Endpoint):
    serializer_class = JudgmentUploadSerializer

    @extend_schema(request=None, responses={201: JudgmentUploadSerializer})
    def post(self, request: Request, campaign_id: int) -> Response:
        """Make a waiting upload of the campaign's file. Its import is a new campaign, with a new id.

        If an admin confirms it, or whoever imported the earlier campaign, that one is deleted.
        """
        return self.one(read_again(self.user, access_campaign(self.user, campaign_id)), 201)


class ExportJudgments(Endpoint):
    @extend_schema(
        parameters=[
            OpenApiParameter("as", enum=exports.FORMATS, default="csv"),
            OpenApiParameter("criterion", description="For the formats of other tools, which hold only one."),
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, campaign_id: int) -> HttpResponseBase:
        """Every judgment of the campaign, as a file. If it has none, the header `Evalsite-Notice` says so."""
        campaign, query = access_campaign(self.user, campaign_id), request.query_params
        return exports.export_response(
            self.user, campaign, query.get("as", "csv"), query.get("criterion", "")
        )


_UPLOAD = "judgment-uploads/<id:upload_id>/"
urlpatterns = [
    path("campaigns/<id:campaign_id>/judgments/", ExportJudgments.as_view(), name="export_judgments"),
    path("campaigns/<id:campaign_id>/import/", CampaignImport.as_view(), name="campaign_import"),
    path("campaigns/<id:campaign_id>/import/again/", ReadAgain.as_view(), name="read_judgments_again"),
    path("projects/<id:project_id>/judgment-uploads/", JudgmentUploads.as_view(), name="judgment_uploads"),
    path(_UPLOAD, OneJudgmentUpload.as_view(), name="judgment_upload"),
    path(_UPLOAD + "preview/", JudgmentUploadPreview.as_view(), name="judgment_upload_preview"),
    path(_UPLOAD + "confirm/", ConfirmJudgmentUpload.as_view(), name="confirm_judgment_upload"),
]
