"""The files of an upload of judgments: the judgments themselves, and perhaps their texts."""

from pathlib import Path, PurePosixPath

from django.core.files import File
from django.core.files.storage import default_storage

from accounts.models import Project, User
from campaigns.models import Campaign
from core.errors import Refusal
from exchange import uploads
from exchange.formats.files import InputFile
from exchange.formats.pictures import is_clutter
from exchange.models import Upload, UploadFile

# The file of texts is stored with this before its name, so the two files may have the same name.
TEXTS = "texts/"


def start_upload(user: User | None, project: Project, file: File, texts: File | None = None) -> Upload:
    named = [(_name_of(file), file), *([(TEXTS + _name_of(texts), texts)] if texts else [])]
    upload = uploads.start_upload(user, project, Upload.Kind.JUDGMENTS, named)
    upload.name = InputFile(Path(), file_name(upload)).stem[:200]
    upload.save(update_fields=["name"])
    return upload


def _name_of(file: File) -> str:
    name = PurePosixPath(file.name or "").name[-255:] or "judgments"
    if is_clutter(name):
        raise Refusal(f"{name} is a file that the computer keeps for itself. Choose the file of judgments.")
    return name


def file_of(upload: Upload, *, texts: bool = False) -> UploadFile | None:
    return next((file for file in upload.files.all() if file.name.startswith(TEXTS) == texts), None)


def file_name(upload: Upload, *, texts: bool = False) -> str:
    file = file_of(upload, texts=texts)
    return file.name.removeprefix(TEXTS) if file else ""


def kept_upload(campaign: Campaign) -> Upload | None:
    """The upload that the campaign was made of, if its file is still stored. Release 1.0.0 kept none."""
    upload = campaign.uploads.filter(imported=True).first()
    file = upload and file_of(upload)
    return upload if file and file.file and default_storage.exists(str(file.file)) else None
