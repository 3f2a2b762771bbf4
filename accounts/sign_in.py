"""Sending someone whose sign-in has ended to the sign-in page, and from there back to their page."""

from collections.abc import Callable
from urllib.parse import urlsplit, urlunsplit

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect


class SignInMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(  # type: ignore[override]
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> HttpResponseBase:
        response: HttpResponseBase = redirect_to_login(_page_behind(request))
        if "HX-Request" in request.headers:
            # htmx would follow a plain redirect, and put the sign-in page in the place of a fragment.
            response = HttpResponseClientRedirect(response["Location"])
            add_never_cache_headers(response)
        elif "application/json" in (request.content_type, request.headers.get("Accept")):
            # Our own scripts would not see a redirect, only the sign-in page in the place of their reply.
            headers = {"Location": response["Location"]}
            response = JsonResponse({"detail": "Sign in again."}, status=401, headers=headers)
        return response


def _page_behind(request: HttpRequest) -> str:
    """A fragment's address, or a button's, is no page to come back to."""
    page = request.headers.get("HX-Current-URL", "")
    if not page and request.method == "POST":
        page = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(page, {request.get_host()}):
        return request.get_full_path()
    parts = urlsplit(page)
    return urlunsplit(("", "", parts.path, parts.query, parts.fragment))
