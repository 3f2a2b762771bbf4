from dataclasses import asdict

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import A_FILE, Endpoint
from campaigns.access import access_campaign
from exchange.formats.judgments import FORMATS
from exchange.judgments import exporting, uploads
from exchange.judgments.access import access_upload, uploads_of
from exchange.judgments.models import JudgmentUpload
from exchange.judgments.previews import preview_upload


class JudgmentFilesSerializer(serializers.Serializer):
    file = serializers.FileField()
    texts = serializers.FileField(required=False)


class JudgmentUploadSerializer(serializers.ModelSerializer):
    state = serializers.CharField(read_only=True, help_text="waiting, importing or imported.")
    format = serializers.RegexField(
        f"^({'|'.join(FORMATS)})$",
        required=False,
        allow_blank=True,
        error_messages={"invalid": f"Choose one of: {', '.join(FORMATS)}."},
    )
    score_columns = serializers.ListField(child=serializers.CharField(), required=False)
    lower_is_better = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_null=True,
        help_text="Names of criteria and metrics.",
    )

    class Meta:
        model = JudgmentUpload
        read_only_fields = ["id", "project", "file_name", "texts_name", "job", "campaign", "created_at"]
        fields = [
            *read_only_fields, "state", "name", "format", "encoding", "sheet", "score_columns",
            "lower_is_better", "source_language", "target_language",
        ]  # fmt: skip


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
        return self.one(uploads.start_upload(project, **self.valid(JudgmentFilesSerializer)), 201)


class OneJudgmentUpload(Endpoint):
    serializer_class = JudgmentUploadSerializer

    def get(self, request: Request, upload_id: int) -> Response:
        return self.one(access_upload(self.user, upload_id))

    def patch(self, request: Request, upload_id: int) -> Response:
        """Change how the file is read."""
        upload = access_upload(self.user, upload_id)
        uploads.choose(upload, self.valid(partial=True))
        return self.one(upload)

    def delete(self, request: Request, upload_id: int) -> Response:
        """Discard the upload. A campaign that it became stays."""
        uploads.discard(access_upload(self.user, upload_id))
        return Response(status=204)


class JudgmentUploadPreview(Endpoint):
    @extend_schema(responses={200: dict})
    def get(self, request: Request, upload_id: int) -> Response:
        """How the file is understood: counts, `criteria`, `metrics`, `sample`, `problems`, or an `error`."""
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


class ExportJudgments(Endpoint):
    @extend_schema(
        parameters=[
            OpenApiParameter("as", enum=exporting.FORMATS, default="csv"),
            OpenApiParameter("criterion", description="For the formats of other tools, which hold only one."),
        ],
        responses=A_FILE,
    )
    def get(self, request: Request, campaign_id: int) -> HttpResponseBase:
        """Every judgment of the campaign, as a file."""
        campaign, query = access_campaign(self.user, campaign_id), request.query_params
        return exporting.export_response(
            self.user, campaign, query.get("as", "csv"), query.get("criterion", "")
        )


_UPLOAD = "judgment-uploads/<id:upload_id>/"
urlpatterns = [
    path("campaigns/<id:campaign_id>/judgments/", ExportJudgments.as_view(), name="export_judgments"),
    path("projects/<id:project_id>/judgment-uploads/", JudgmentUploads.as_view(), name="judgment_uploads"),
    path(_UPLOAD, OneJudgmentUpload.as_view(), name="judgment_upload"),
    path(_UPLOAD + "preview/", JudgmentUploadPreview.as_view(), name="judgment_upload_preview"),
    path(_UPLOAD + "confirm/", ConfirmJudgmentUpload.as_view(), name="confirm_judgment_upload"),
]
