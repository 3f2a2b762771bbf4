"""A judgment upload's life: it arrives, somebody chooses how it is read, and confirms or discards it."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from accounts.log import record
from accounts.models import Project, User
from core.errors import Refusal
from exchange.formats.files import InputFile
from exchange.formats.text import check_size
from exchange.judgments.models import JudgmentUpload
from exchange.uploads import KEPT_DAYS
from worker import jobs
from worker.models import LIVE, Job, Queue

# A larger file would hold up the short queue for minutes.
MOST_QUICK_BYTES = 5_000_000


def start_upload(project: Project, file: File, texts: File | None = None) -> JudgmentUpload:
    given = {"file": file} | ({"texts": texts} if texts else {})
    for one in given.values():
        check_size(one.size, _name_of(one))
    upload = JudgmentUpload(project=project, name=InputFile(Path(), _name_of(file)).stem[:200])
    try:
        for field, one in given.items():
            place = f"projects/{project.pk}/uploads/{secrets.token_hex(16)}"
            setattr(upload, field, default_storage.save(place, one))
            setattr(upload, f"{field}_name", _name_of(one))
        upload.save()
    except BaseException:
        _delete_files(upload)
        raise
    return upload


def _name_of(file: File) -> str:
    return "".join(filter(str.isprintable, Path(file.name or "").name))[-255:] or "judgments"


@transaction.atomic
def choose(upload: JudgmentUpload, choices: Mapping[str, Any]) -> None:
    require_waiting(JudgmentUpload.objects.select_for_update().get(pk=upload.pk))
    for name, value in choices.items():
        setattr(upload, name, value)
    upload.save(update_fields=list(choices))


def require_waiting(upload: JudgmentUpload) -> None:
    if upload.state != "waiting":
        raise Refusal(f"This file {'is being' if upload.state == 'importing' else 'has been'} imported.")


@transaction.atomic
def confirm(user: User | None, upload: JudgmentUpload) -> Job:
    """Queue the import. A second click finds the same job."""
    locked = JudgmentUpload.objects.select_for_update().get(pk=upload.pk)
    job = locked.job
    if job is None:
        require_waiting(locked)
        large = default_storage.exists(str(locked.file)) and locked.file.size > MOST_QUICK_BYTES
        job = jobs.enqueue(
            "import_judgments",
            upload.project,
            f"Import the judgments of {upload}",
            {"upload_id": upload.pk},
            user=user,
            queue=Queue.LONG if large else Queue.SHORT,
        )
        record(user, upload.project, "uploaded", f"the judgments of {upload}")
    elif job.can_retry:
        jobs.retry(job)
    upload.job = job
    upload.save(update_fields=["job"])
    return job


def discard(upload: JudgmentUpload) -> None:
    """A campaign that it became stays."""
    if upload.state == "importing":
        raise Refusal("This file is being imported. Cancel the import first.")
    _delete_files(upload)
    upload.delete()


def remove_files(upload: JudgmentUpload) -> None:
    _delete_files(upload)
    JudgmentUpload.objects.filter(pk=upload.pk).update(file="", texts="")


def _delete_files(upload: JudgmentUpload) -> None:
    upload.file.delete(save=False)
    upload.texts.delete(save=False)


def expire_uploads() -> None:
    """Remove files that nobody confirmed, and any that a stopped worker did not get to remove."""
    idle = JudgmentUpload.objects.filter(campaign=None).exclude(job__state__in=LIVE)
    for upload in idle.filter(created_at__lt=timezone.now() - timedelta(days=KEPT_DAYS))[:5]:
        discard(upload)
    for upload in JudgmentUpload.objects.exclude(campaign=None).exclude(file="")[:5]:
        remove_files(upload)
