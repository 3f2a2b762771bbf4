"""Files of one upload that have the same name. Two vendors both call theirs `output.txt`."""

import hashlib
import re
from collections.abc import Iterable
from itertools import count

from django.core.files import File
from django.core.files.storage import default_storage

from core.errors import Refusal
from exchange.formats.files import InputFile
from exchange.formats.listings import ColumnRole
from exchange.formats.listings.aligned import role_by_name
from exchange.formats.pictures import SUFFIXES
from exchange.models import Upload

_ENDING = re.compile(r"(\.[^./]+)?(\.gz)?$", re.IGNORECASE)


def name_apart(upload: Upload, files: Iterable[tuple[str, File]]) -> tuple[dict[str, File], list[str]]:
    """The files under the names to store them by, and what to tell the user about each name that was taken.

    A file that keeps the name of an earlier one replaces it.
    """
    earlier = dict(upload.files.values_list("name", "file"))
    named: dict[str, File] = {}
    notes = []
    for name, file in files:
        if name in named:
            if _digest(named[name]) == _digest(file):
                continue
            if name.lower().endswith(SUFFIXES):
                raise Refusal(f"Two pictures are called {name}. Upload them in their folders, or as a zip.")
        elif name not in earlier or _is_stored_as(file, earlier[name]):
            named[name] = file
            continue
        elif _is_correction(upload, name):
            notes.append(f"The new {name} has replaced the earlier one.")
            named[name] = file
            continue
        numbered = (_ENDING.sub(rf" ({number})\g<0>", name[-490:], count=1) for number in count(2))
        free = next(each for each in numbered if each not in named and each not in earlier)
        notes.append(f"A second {name} is kept as {free}. If it corrects the first, remove the first.")
        named[free] = file
    return named, notes


def _is_correction(upload: Upload, name: str) -> bool:
    """Whether a second file of this name replaces the first. Outputs and zips are kept side by side."""
    if name.lower().endswith((*SUFFIXES, ".zip")):
        return not name.lower().endswith(".zip")
    if upload.kind == Upload.Kind.LISTINGS:
        return role_by_name(InputFile.at(name)) != ColumnRole.OUTPUT
    return upload.kind != Upload.Kind.OUTPUTS


def _is_stored_as(file: File, path: str) -> bool:
    if not default_storage.exists(path):
        return True  # the earlier one is lost, and the user has been asked to upload it again
    with default_storage.open(path) as stored:
        return stored.size == file.size and _digest(stored) == _digest(file)


def _digest(file: File) -> bytes:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return digest.digest()
