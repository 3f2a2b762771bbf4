"""Who is asking, and whether they are guessing at secret links."""

import ipaddress
import logging

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from accounts.links import digest_of

logger = logging.getLogger(__name__)

WRONG_LINKS = 30
WINDOW_SECONDS = 600
MESSAGE = "Too many links that do not work were opened from this address. Links that work are not affected."


def client_address(request: HttpRequest) -> str | None:
    """Each proxy appends its peer to X-Forwarded-For. What stands before those entries can be forged."""
    forwarded = [entry for entry in request.META.get("HTTP_X_FORWARDED_FOR", "").split(",") if entry]
    peer = request.META.get("REMOTE_ADDR")
    if not 0 < settings.PROXIES <= len(forwarded):
        return peer
    try:
        return str(ipaddress.ip_address(forwarded[-settings.PROXIES].strip()))
    except ValueError:
        return peer


class SecretLinkMiddleware(MiddlewareMixin):
    """Guards every route that has a `secret` in its path."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        secret = request.resolver_match and request.resolver_match.kwargs.get("secret")
        if not secret:
            return response
        # Only a link that has failed is held back, since a classroom shares its address with any prankster.
        if response.status_code == 404 and _is_one_too_many(client_address(request), secret):
            response = JsonResponse({"detail": MESSAGE}, status=429, headers={"Retry-After": WINDOW_SECONDS})
        # Under no-referrer, browsers hide a form's origin too, and the CSRF check would turn it away.
        response.headers.setdefault("Referrer-Policy", "strict-origin")
        response.headers.setdefault("X-Robots-Tag", "noindex")
        return response


def _is_one_too_many(address: str | None, secret: str) -> bool:
    """Different links count, so the page of a revoked link can ask again and again."""
    key, link = f"wrong-links:{address}", digest_of(secret)
    tried = cache.get(key, set())
    if link in tried:
        return False
    if len(tried) >= WRONG_LINKS:
        if cache.add(f"{key}:logged", True, WINDOW_SECONDS):
            logger.warning("%s is guessing links", address)
        return True
    cache.set(key, tried | {link}, WINDOW_SECONDS)
    return False
