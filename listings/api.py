from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import Endpoint
from listings import sets
from listings.access import access_picture, access_set, sets_of
from listings.models import Listing, ListingSet
from listings.pictures import picture_response


class SetSerializer(serializers.ModelSerializer):
    class Meta:
        model = ListingSet
        fields = [
            "id", "project", "name", "source_language", "target_language", "frozen", "synthetic", "note",
            "listing_count", "picture_count", "reference_count", "field_names", "created_at",
        ]  # fmt: skip
        read_only_fields = [name for name in fields if name != "name"]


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


class OneSet(Endpoint):
    serializer_class = SetSerializer

    def get(self, request: Request, set_id: int) -> Response:
        return self.one(access_set(self.user, set_id))

    def patch(self, request: Request, set_id: int) -> Response:
        """Rename the set."""
        listing_set = access_set(self.user, set_id, admin=True)
        sets.rename_set(listing_set, self.valid(partial=True).get("name", listing_set.name))
        return self.one(listing_set)

    def delete(self, request: Request, set_id: int) -> Response:
        sets.delete_set(self.user, access_set(self.user, set_id, admin=True))
        return Response(status=204)


class OnePicture(Endpoint):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, picture_id: int) -> HttpResponseBase:
        return picture_response(str(access_picture(self.user, picture_id).file))


urlpatterns = [
    path("projects/<id:project_id>/sets/", Sets.as_view(), name="sets"),
    path("sets/<id:set_id>/", OneSet.as_view(), name="set"),
    path("pictures/<id:picture_id>/", OnePicture.as_view(), name="picture"),
]
