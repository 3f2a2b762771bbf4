"""Responses that a browser saves as a file. For one that is on disk already, Django has `FileResponse`."""

from collections.abc import Iterable

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

LONGEST_SLUG = 60


def download(name: str, content: bytes, content_type: str) -> HttpResponse:
    return HttpResponse(content, content_type, headers=_saved_as(name))


def streamed_download(name: str, chunks: Iterable[bytes], content_type: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(chunks, content_type, headers=_saved_as(name))


def named_after(owner: str, ending: str, *, otherwise: str = "") -> str:
    """As in "spring-sale-links.csv". `otherwise` stands in for an owner's name that has no Latin letters."""
    return "-".join(filter(None, (slugify(owner)[:LONGEST_SLUG] or otherwise, ending)))


def _saved_as(name: str) -> dict[str, str | None]:
    return {"Content-Disposition": content_disposition_header(True, name)}
