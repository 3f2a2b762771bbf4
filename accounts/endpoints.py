from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rest_framework.generics import GenericAPIView
from rest_framework.parsers import BaseParser, FormParser, JSONParser, MultiPartParser
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, IntegerField

from accounts.access import signed_in
from accounts.models import User
from core.errors import Refusal
from web.json_bodies import TOO_DEEP, require_shallow

# For the schema's `responses`.
A_FILE = {(200, "application/octet-stream"): bytes}


def id_field(**options: Any) -> IntegerField:
    """An id in a request's body: a number small enough for a database key."""
    return IntegerField(min_value=1, max_value=2**63 - 1, **options)


class ShallowJSONParser(JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            return require_shallow(super().parse(*arguments, **options))
        except RecursionError:
            raise Refusal(TOO_DEEP) from None


# A view of the API. Its methods call the same functions as the pages do. A GET that answers with `page` says
# so to the schema: `@extend_schema(responses=Serializer(many=True))`.
# It has no docstring, since the reference would show that for every route without one of its own.
class Endpoint(GenericAPIView):
    parser_classes: Sequence[type[BaseParser]] = [ShallowJSONParser, FormParser, MultiPartParser]

    @property
    def user(self) -> User:
        return signed_in(self.request)

    def valid(self, serializer: type[BaseSerializer] | None = None, **options: Any) -> dict[str, Any]:
        """The request's body, checked by the given serializer or by the view's own."""
        kind = serializer or self.get_serializer_class()
        checked = kind(data=self.request.data, context=self.get_serializer_context(), **options)
        checked.is_valid(raise_exception=True)
        return checked.validated_data

    def one(self, found: Any, status: int = 200) -> Response:
        return Response(self.get_serializer(found).data, status=status)

    def page(self, found: Any, shown: Callable[[Any], Iterable[Any]] = list) -> Response:
        """`shown` turns the items of the page that was asked for into what the serializer reads."""
        rows = list(shown(self.paginate_queryset(found) or []))
        return self.get_paginated_response(self.get_serializer(rows, many=True).data)
