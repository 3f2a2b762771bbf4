from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware


class StaticGZipMiddleware(GZipMiddleware):
    """Compresses scripts and styles, as no build step does. Pages hold secrets, so they stay as they are."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_code = request.path.startswith(settings.STATIC_URL) and request.path.endswith((".js", ".css"))
        if not is_code or response.status_code != 200:
            return response
        # Compression weakens the tag, which WhiteNoise then never matches. Browsers ask by the date instead.
        del response["ETag"]
        return super().process_response(request, response)
