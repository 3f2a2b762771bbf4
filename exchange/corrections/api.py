from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import Endpoint
from exchange.corrections.additions import take_back
from exchange.corrections.details import edit_set
from exchange.corrections.roles import change_roles
from exchange.formats.listings import ColumnRole
from exchange.set_columns import SetColumn, shown_columns
from listings.access import access_set
from listings.api import SetSerializer
from listings.sets import delete_set
from web.serializers import ByNameField, serializer_for
from worker.api import JobSerializer

SetColumnSerializer = serializer_for(SetColumn, without=["name", "which", "new_role", "new_name"])


class NewRolesSerializer(serializers.Serializer):
    roles = ByNameField(
        child=serializers.ChoiceField([role.value for role in ColumnRole]), help_text="By a column's key."
    )
    names = ByNameField(
        child=serializers.CharField(max_length=200, allow_blank=True),
        required=False,
        help_text="By the key of a column that becomes a system or a field.",
    )


class OneSet(Endpoint):
    serializer_class = SetSerializer

    def get(self, request: Request, set_id: int) -> Response:
        return self.one(access_set(self.user, set_id))

    def patch(self, request: Request, set_id: int) -> Response:
        """Rename the set or, until a campaign opens on it, change its languages."""
        listing_set = access_set(self.user, set_id, admin=True)
        present = {
            name: getattr(listing_set, name) for name in ("name", "source_language", "target_language")
        }
        edit_set(self.user, listing_set, **present | self.valid(partial=True))
        return self.one(listing_set)

    def delete(self, request: Request, set_id: int) -> Response:
        delete_set(self.user, access_set(self.user, set_id, admin=True))
        return Response(status=204)


class SetColumns(Endpoint):
    serializer_class = SetColumnSerializer

    @extend_schema(responses=SetColumnSerializer(many=True))
    def get(self, request: Request, set_id: int) -> Response:
        return self.page(shown_columns(access_set(self.user, set_id)))

    @extend_schema(request=NewRolesSerializer, responses={202: JobSerializer})
    def patch(self, request: Request, set_id: int) -> Response:
        """Give columns other roles, until a campaign opens on the set. It is hidden while the job runs."""
        listing_set, values = access_set(self.user, set_id, admin=True), self.valid(NewRolesSerializer)
        job = change_roles(self.user, listing_set, values["roles"], values.get("names", {}))
        return Response(JobSerializer(job).data, status=202)


class OneAddition(Endpoint):
    serializer_class = SetSerializer

    def delete(self, request: Request, set_id: int, after: int) -> Response:
        """Take back the last of the set's `additions`, named by its `after`, with its outputs."""
        take_back(self.user, access_set(self.user, set_id, admin=True), after)
        return Response(status=204)


urlpatterns = [
    path("sets/<id:set_id>/additions/<id:after>/", OneAddition.as_view(), name="addition"),
    path("sets/<id:set_id>/", OneSet.as_view(), name="set"),
    path("sets/<id:set_id>/columns/", SetColumns.as_view(), name="set_columns"),
]
