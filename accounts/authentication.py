"""How the API knows its caller, and how it refuses."""

from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions
from rest_framework.response import Response

from accounts.credentials import user_of_token
from accounts.models import User
from core.errors import Refusal
from web.json_bodies import TooLarge


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = user_of_token(key)
        if user is None:
            raise exceptions.AuthenticationFailed("This token is not valid. Make one on your account page.")
        return user, None


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def handle_exception(exception: Exception, context: dict[str, Any]) -> Response | None:
    # DRF's views import this module through the settings.
    from rest_framework.views import exception_handler

    if isinstance(exception, RequestDataTooBig):
        return Response({"detail": str(TooLarge())}, status=413)
    if isinstance(exception, TooManyFieldsSent | TooManyFilesSent):
        return Response({"detail": "The request has too many fields or files. Send fewer."}, status=400)
    if isinstance(exception, Refusal):
        return Response({"detail": str(exception)}, status=400)
    return exception_handler(exception, context)
