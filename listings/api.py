from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import Endpoint
from listings import sets
from listings.access import access_listing, access_picture, sets_of
from listings.models import Listing, ListingSet
from listings.pictures import picture_response


class SetSerializer(serializers.ModelSerializer):
    class Meta:
        model = ListingSet
        fields = [
            "id", "project", "name", "source_language", "target_language", "frozen", "synthetic", "note",
            "listing_count", "picture_count", "reference_count", "field_names", "additions", "created_at",
        ]  # fmt: skip
        read_only_fields = [
            name for name in fields if name not in ("name", "source_language", "target_language")
        ]
        extra_kwargs = {"source_language": {"required": True}, "target_language": {"required": True}}


class ListingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Listing
        fields = [
            "id",
            "position",
            "key",
            "source",
            "references",
            "picture",
            "picture_name",
            "document",
            "fields",
        ]


class Sets(Endpoint):
    serializer_class = SetSerializer

    @extend_schema(responses=SetSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(sets_of(access_project(self.user, project_id)))


class ListingPicture(Endpoint):
    serializer_class = ListingSerializer

    def delete(self, request: Request, listing_id: int) -> Response:
        """Take the picture from the listing, until a campaign opens on its set."""
        sets.remove_picture(self.user, access_listing(self.user, listing_id, admin=True))
        return Response(status=204)


class OnePicture(Endpoint):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, picture_id: int) -> HttpResponseBase:
        return picture_response(str(access_picture(self.user, picture_id).file))


urlpatterns = [
    path("projects/<id:project_id>/sets/", Sets.as_view(), name="sets"),
    path("listings/<id:listing_id>/picture/", ListingPicture.as_view(), name="listing_picture"),
    path("pictures/<id:picture_id>/", OnePicture.as_view(), name="picture"),
]
