from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import A_FILE, Endpoint
from checking import glossary
from checking.models import GlossaryEntry, GlossaryUpload
from exchange.glossaries import files
from exchange.glossaries.entries import language_typed, save_typed
from exchange.glossaries.forms import LANGUAGE_HELP
from translation.checks.glossary import Entry
from web.serializers import serializer_for

LanguageCountSerializer = serializer_for(files.LanguageCount, "GlossaryLanguage")


class GlossaryEntrySerializer(fields.ModelSerializer):
    translations = fields.ListField(child=fields.CharField(), required=False)
    forbidden = fields.ListField(child=fields.CharField(), required=False)

    class Meta:
        model = GlossaryEntry
        read_only_fields = ["id", "upload"]
        fields = [*read_only_fields, *Entry._fields]


class GlossaryUploadSerializer(fields.ModelSerializer):
    notes = fields.ListField(child=fields.CharField(), read_only=True)
    languages = fields.SerializerMethodField()

    class Meta:
        model = GlossaryUpload
        read_only_fields = ["id", "name", "created_at"]
        fields = [*read_only_fields, "in_use", "notes", "languages"]

    @extend_schema_field(LanguageCountSerializer(many=True))
    def get_languages(self, upload: GlossaryUpload) -> Any:
        return LanguageCountSerializer(files.counts_of(upload), many=True).data


class GlossaryFileSerializer(fields.Serializer):
    file = fields.FileField()
    source_language = fields.CharField(default="", help_text="Default: that of the project's sets.")
    target_language = fields.CharField(default="", help_text=LANGUAGE_HELP)


class GlossaryEntries(Endpoint):
    serializer_class = GlossaryEntrySerializer

    @extend_schema(
        parameters=[OpenApiParameter("q"), OpenApiParameter("language")],
        responses=GlossaryEntrySerializer(many=True),
    )
    def get(self, request: Request, project_id: int) -> Response:
        entries = glossary.entries_of(access_project(self.user, project_id))
        asked = (request.query_params.get(name, "").replace("\0", "") for name in ("q", "language"))
        return self.page(glossary.search(entries, *asked), glossary.entries_with)

    @extend_schema(responses={201: GlossaryEntrySerializer})
    def post(self, request: Request, project_id: int) -> Response:
        row = GlossaryEntry(project=access_project(self.user, project_id))
        return self.one(save_typed(self.user, row, self.valid()), 201)


class OneGlossaryEntry(Endpoint):
    serializer_class = GlossaryEntrySerializer

    def get(self, request: Request, entry_id: int) -> Response:
        return self.one(glossary.access_entry(self.user, entry_id))

    def patch(self, request: Request, entry_id: int) -> Response:
        row = glossary.access_entry(self.user, entry_id)
        return self.one(save_typed(self.user, row, self.valid(partial=True)))

    def delete(self, request: Request, entry_id: int) -> Response:
        glossary.delete_entry(self.user, glossary.access_entry(self.user, entry_id))
        return Response(status=204)


class GlossaryUploads(Endpoint):
    serializer_class = GlossaryUploadSerializer

    @extend_schema(responses=GlossaryUploadSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(glossary.uploads_of(access_project(self.user, project_id)))

    @extend_schema(request=GlossaryFileSerializer, responses={201: GlossaryUploadSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Read a file. Its entries count once the upload's `in_use` is set."""
        project, sent = access_project(self.user, project_id), self.valid(GlossaryFileSerializer)
        languages = map(language_typed, (sent["source_language"], sent["target_language"]))
        return self.one(files.receive(project, sent["file"], *languages), 201)


class OneGlossaryUpload(Endpoint):
    serializer_class = GlossaryUploadSerializer

    def get(self, request: Request, upload_id: int) -> Response:
        return self.one(glossary.access_upload(self.user, upload_id))

    def patch(self, request: Request, upload_id: int) -> Response:
        """Add its entries to the glossary, or take them back."""
        upload = glossary.access_upload(self.user, upload_id)
        glossary.use_upload(self.user, upload, self.valid(partial=True).get("in_use", upload.in_use))
        return self.one(upload)

    def delete(self, request: Request, upload_id: int) -> Response:
        glossary.discard_upload(glossary.access_upload(self.user, upload_id))
        return Response(status=204)


class GlossaryExport(Endpoint):
    @extend_schema(description="As csv or xlsx.", responses=A_FILE)
    def get(self, request: Request, project_id: int, suffix: str) -> HttpResponse:
        return files.glossary_file(access_project(self.user, project_id), suffix)


urlpatterns = [
    path("projects/<id:project_id>/glossary/", GlossaryEntries.as_view(), name="glossary"),
    path("projects/<id:project_id>/glossary/uploads/", GlossaryUploads.as_view(), name="glossary_uploads"),
    path("projects/<id:project_id>/glossary.<slug:suffix>", GlossaryExport.as_view(), name="glossary_file"),
    path("glossary-entries/<id:entry_id>/", OneGlossaryEntry.as_view(), name="glossary_entry"),
    path("glossary-uploads/<id:upload_id>/", OneGlossaryUpload.as_view(), name="glossary_upload"),
]
