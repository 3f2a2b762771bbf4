"""Keeping and serving pictures."""

import hashlib
from collections.abc import Collection

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import FileResponse

from accounts.models import Project
from listings.imaging import PreparedPicture
from listings.models import Picture


def store_picture(project: Project, prepared: PreparedPicture) -> Picture:
    """Keep a picture, unless the project has it already."""
    digest = hashlib.sha256(prepared.screen).hexdigest()
    if found := project.pictures.filter(digest=digest).first():
        return found
    stem = f"projects/{project.pk}/pictures/{digest[:2]}/{digest}"
    values = {
        "file": default_storage.save(f"{stem}.jpg", ContentFile(prepared.screen)),
        "thumbnail": default_storage.save(f"{stem}-small.jpg", ContentFile(prepared.thumbnail)),
        "width": prepared.width,
        "height": prepared.height,
    }
    return project.pictures.get_or_create(digest=digest, defaults=values)[0]


def discard_unused(picture_ids: Collection[int]) -> None:
    unused = list(Picture.objects.filter(pk__in=picture_ids, listings=None))
    Picture.objects.filter(pk__in=[picture.pk for picture in unused]).delete()
    for picture in unused:
        picture.file.delete(save=False)
        picture.thumbnail.delete(save=False)


def picture_response(stored_name: str) -> FileResponse:
    response = FileResponse(default_storage.open(stored_name), filename="picture.jpg")
    response["Cache-Control"] = "private, max-age=86400"
    return response
