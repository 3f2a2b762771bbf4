from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import Endpoint
from core.errors import Refusal
from exchange import set_exports, uploads
from exchange.access import access_upload, uploads_of
from exchange.choices import ALL_FILES, choose
from exchange.corrections import api as corrections
from exchange.models import Upload
from exchange.previews import preview_upload
from exchange.serializers import ChoicesSerializer, FilesSerializer, PreviewSerializer, UploadSerializer
from listings.access import access_catalogue, access_set

takes_files = extend_schema(request=FilesSerializer, responses={201: UploadSerializer})


class UploadEndpoint(Endpoint):
    serializer_class = UploadSerializer


class Receiving(UploadEndpoint):
    parser_classes = [MultiPartParser]

    def files(self) -> uploads.NamedFiles:
        return [(file.name, file) for file in self.valid(FilesSerializer)["files"]]


class Uploads(Receiving):
    @extend_schema(responses=UploadSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(
            uploads_of(access_project(self.user, project_id, admin=True)).prefetch_related("files")
        )

    @takes_files
    def post(self, request: Request, project_id: int) -> Response:
        """Upload a file of listings, with any pictures and line-aligned files. Then confirm the upload."""
        project = access_project(self.user, project_id, admin=True)
        return self.one(uploads.start_upload(self.user, project, Upload.Kind.LISTINGS, self.files()), 201)


class SetUploads(Receiving):
    kind = ""

    @takes_files
    def post(self, request: Request, set_id: int) -> Response:
        """Upload further listings, systems' outputs or pictures for the set. Then confirm the upload.

        Listings may come with their outputs and pictures, and pictures in zips.
        """
        listing_set = access_set(self.user, set_id, admin=True)
        upload = uploads.start_upload(self.user, listing_set.project, self.kind, self.files(), listing_set)
        return self.one(upload, 201)


class OutputsOfCatalogue(Receiving):
    @takes_files
    def post(self, request: Request, catalogue_id: int) -> Response:
        """Upload systems' outputs in any of the catalogue's languages. Then confirm the upload."""
        catalogue = access_catalogue(self.user, catalogue_id, admin=True)
        upload = uploads.start_upload(
            self.user, catalogue.project, Upload.Kind.OUTPUTS, self.files(), catalogue=catalogue
        )
        return self.one(upload, 201)


class UploadFiles(Receiving):
    @takes_files
    def post(self, request: Request, upload_id: int) -> Response:
        """Add files. A second file of outputs, or a second zip, is kept as `output (2).txt`.

        Any other file replaces an earlier one of its name.
        """
        upload = access_upload(self.user, upload_id)
        uploads.add_files(upload, self.files())
        return self.one(upload, 201)


class OneUploadFile(UploadEndpoint):
    def delete(self, request: Request, upload_id: int, file_id: int) -> Response:
        uploads.remove_file(access_upload(self.user, upload_id), file_id)
        return Response(status=204)


class OneUpload(UploadEndpoint):
    def get(self, request: Request, upload_id: int) -> Response:
        return self.one(access_upload(self.user, upload_id))

    def delete(self, request: Request, upload_id: int) -> Response:
        """Discard the upload. Whatever it has imported stays."""
        uploads.discard(access_upload(self.user, upload_id))
        return Response(status=204)


class UploadPreview(Endpoint):
    serializer_class = PreviewSerializer

    def get(self, request: Request, upload_id: int) -> Response:
        """How the files are understood, and what is wrong with them."""
        upload = access_upload(self.user, upload_id)
        uploads.require_waiting(upload)
        return self.one(preview_upload(upload))

    @extend_schema(request=ChoicesSerializer)
    def patch(self, request: Request, upload_id: int) -> Response:
        """Change how the files are read."""
        upload = access_upload(self.user, upload_id)
        changes = dict(self.valid(ChoicesSerializer, partial=True))
        upload.name = changes.pop("name", upload.name)
        upload.fetch_pictures = changes.pop("fetch_pictures", upload.fetch_pictures)
        named = changes.pop("file", None)
        names = [ALL_FILES]
        if upload.kind == Upload.Kind.OUTPUTS:
            names = [file.name for file in upload.files.all() if named in (None, file.name)]
            if not names:
                raise Refusal(f"This upload has no file “{named}”.")
        for name in names:
            choose(upload, name, changes)
        uploads.save_choices(upload)
        return self.one(preview_upload(upload))


class ConfirmUpload(UploadEndpoint):
    @extend_schema(request=None, responses={202: UploadSerializer})
    def post(self, request: Request, upload_id: int) -> Response:
        """Start the import, or try a failed one again. Its `job` shows the progress."""
        upload = access_upload(self.user, upload_id)
        if upload.state == "waiting":
            preview = preview_upload(upload)
            if preview.error:
                raise Refusal(preview.error)
            uploads.confirm(self.user, upload, name=preview.name, listings=preview.all_listings)
        return self.one(upload, 202)


class FetchPictures(UploadEndpoint):
    @extend_schema(request=None, responses={202: UploadSerializer})
    def post(self, request: Request, set_id: int) -> Response:
        """Fetch the pictures of the listings that have only an address."""
        return self.one(uploads.fetch_pictures(self.user, access_set(self.user, set_id, admin=True)), 202)


class ExportSet(Endpoint):
    @extend_schema(
        parameters=[OpenApiParameter("as", enum=set_exports.FORMATS, default="csv")],
        responses={(200, "*/*"): bytes},
    )
    def get(self, request: Request, set_id: int) -> HttpResponseBase:
        """The set as a table, as its titles (`txt`), or as line-aligned files (`zip`)."""
        listing_set = access_set(self.user, set_id)
        return set_exports.export_response(self.user, listing_set, request.query_params.get("as", "csv"))


urlpatterns = [
    *corrections.urlpatterns,
    path("projects/<id:project_id>/uploads/", Uploads.as_view(), name="uploads"),
    path("sets/<id:set_id>/listing-uploads/", SetUploads.as_view(kind="listings"), name="add_listings"),
    path("sets/<id:set_id>/output-uploads/", SetUploads.as_view(kind="outputs"), name="upload_outputs"),
    path(
        "catalogues/<id:catalogue_id>/output-uploads/", OutputsOfCatalogue.as_view(), name="catalogue_outputs"
    ),
    path("sets/<id:set_id>/picture-uploads/", SetUploads.as_view(kind="pictures"), name="upload_pictures"),
    path("sets/<id:set_id>/fetch-pictures/", FetchPictures.as_view(), name="fetch_pictures"),
    path("sets/<id:set_id>/export/", ExportSet.as_view(), name="export_set"),
    path("uploads/<id:upload_id>/", OneUpload.as_view(), name="upload"),
    path("uploads/<id:upload_id>/files/", UploadFiles.as_view(), name="upload_files"),
    path("uploads/<id:upload_id>/files/<id:file_id>/", OneUploadFile.as_view(), name="upload_file"),
    path("uploads/<id:upload_id>/preview/", UploadPreview.as_view(), name="upload_preview"),
    path("uploads/<id:upload_id>/confirm/", ConfirmUpload.as_view(), name="confirm_upload"),
]
