"""An upload's life: files arrive, the admin chooses how they are read, and confirms or discards them."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.audit import record
from accounts.models import Project, User
from checking.glossary import discard_unfinished
from core.errors import Refusal
from exchange.choices import ALL_FILES, choices_of, choose
from exchange.formats import limits
from exchange.formats.extent import check_size
from exchange.formats.files import check_kind
from exchange.formats.pictures import check_zip, holds_pictures, is_clutter
from exchange.models import Upload, UploadFile
from exchange.namesakes import name_apart
from listings.models import Catalogue, FurtherPicture, ListingSet
from listings.sets import first_parts, lock_unfrozen
from worker import jobs
from worker.models import LIVE, Job

KEPT_DAYS = 7
MOST_TEXT_FILES = limits.SYSTEMS + 20

# Each with its name, which may include folders.
NamedFiles = Sequence[tuple[str, File]]


def start_upload(
    user: User | None,
    project: Project,
    kind: str,
    files: NamedFiles,
    listing_set: ListingSet | None = None,
    catalogue: Catalogue | None = None,
) -> Upload:
    if kind == Upload.Kind.PICTURES and listing_set and listing_set.frozen:
        raise Refusal(f"A campaign has opened on {listing_set}, so its pictures can no longer change.")
    upload = Upload.objects.create(
        project=project, created_by=user, kind=kind, listing_set=listing_set, catalogue=catalogue
    )
    try:
        add_files(upload, files)
    except BaseException:
        discard(upload)
        raise
    return upload


def add_files(upload: Upload, files: NamedFiles) -> list[str]:
    """Store more files. Returns a note for each whose name the upload had already."""
    require_waiting(upload)
    if not files:
        raise Refusal("Choose a file to upload.")
    wanted = [(name, file) for raw, file in files if not is_clutter(name := _tidy(raw))]
    named, notes = name_apart(upload, wanted)
    rows = [
        UploadFile(upload=upload, name=name, size=file.size, holds_pictures=holds_pictures(name, file))
        for name, file in named.items()
    ]
    for row in rows:
        _check(upload, row)
        if row.holds_pictures:
            check_zip(row.name, named[row.name])
    texts = {*upload.files.filter(holds_pictures=False).values_list("name", flat=True)}
    if len(texts | {row.name for row in rows if not row.holds_pictures}) > MOST_TEXT_FILES:
        raise Refusal(f"An upload holds at most {MOST_TEXT_FILES} files besides pictures. Upload fewer.")
    remove_files(upload.files.filter(name__in=named))
    try:
        for row in rows:
            path = f"projects/{upload.project_id}/uploads/{secrets.token_hex(16)}"
            row.file = default_storage.save(path, named[row.name])
        UploadFile.objects.bulk_create(rows)
    except BaseException:
        for row in rows:
            row.file.delete(save=False)
        raise
    if upload.kind != Upload.Kind.JUDGMENTS:
        _ask_again(upload, [row.name for row in rows if not row.holds_pictures])
    return notes


def _ask_again(upload: Upload, new_files: list[str]) -> None:
    """Withdraw `trust_order` when files are added, since it was given for the earlier ones."""
    for name in [ALL_FILES, *new_files] if new_files else []:
        if choices_of(upload, name).trust_order:
            choose(upload, name, {"trust_order": False})
            upload.save(update_fields=["choices"])


def _tidy(name: str) -> str:
    printable = "".join(letter for letter in name.replace("\\", "/") if letter.isprintable())
    return printable.strip("/ ")[-500:] or "file"


def _check(upload: Upload, file: UploadFile) -> None:
    if "/" not in file.name:  # a dropped folder may hold anything beside its pictures
        check_kind(file.name)
    if not file.holds_pictures:
        check_size(file.size, file.name)
    if upload.kind in (Upload.Kind.OUTPUTS, Upload.Kind.JUDGMENTS) and file.holds_pictures:
        raise Refusal(
            f"{file.name} is a picture or a zip. Upload {upload.kind} as text files or tables, unpacked."
        )


def remove_file(upload: Upload, file_id: int | None) -> None:
    """Remove one file or, without an id, all the pictures."""
    require_waiting(upload)
    remove_files(
        upload.files.filter(holds_pictures=True) if file_id is None else upload.files.filter(pk=file_id)
    )


def remove_files(files: QuerySet[UploadFile]) -> None:
    while chunk := list(files.all()[:500]):  # `all` asks again, where the rows were prefetched
        for file in chunk:
            file.file.delete(save=False)
        UploadFile.objects.filter(pk__in=[file.pk for file in chunk]).delete()


def require_waiting(upload: Upload) -> None:
    if upload.state == "importing":
        raise Refusal("These files are being imported.")
    if upload.state == "imported":
        raise Refusal("These files have been imported.")


@transaction.atomic
def save_choices(upload: Upload) -> None:
    require_waiting(Upload.objects.select_for_update().get(pk=upload.pk))
    upload.save(update_fields=["name", "choices", "fetch_pictures"])


@transaction.atomic
def confirm(user: User | None, upload: Upload, *, name: str = "", listings: int = 0) -> Job:
    """Queue the import, given what its preview found. A second click finds the same job."""
    upload.name = upload.name or name
    locked = Upload.objects.select_for_update().get(pk=upload.pk)
    job = locked.job
    if job is None:
        require_waiting(locked)
        job = jobs.enqueue(
            f"import_{upload.kind}",
            upload.project,
            f"Import {upload}",
            {"upload_id": upload.number}
            | ({"listings": listings} if upload.kind == Upload.Kind.LISTINGS else {})
            | ({"set_id": upload.listing_set_id} if upload.adds_listings else {}),
            user=user,
        )
        record(user, upload.project, "uploaded", str(upload))
    elif job.can_retry:
        jobs.retry(job)
    upload.job = job
    upload.save(update_fields=["job", "name"])
    return job


def count_addresses(listing_set: ListingSet) -> int:
    """The pictures that are known only by their address."""
    further = FurtherPicture.objects.filter(listing__listing_set=listing_set)
    # A later photograph stands in for a first one that is missing.
    lacks_first = Q(picture=None) | Q(pk__in=further.filter(picture=F("listing__picture")).values("listing"))
    firsts = first_parts(listing_set).filter(_is_address("picture_name"), lacks_first)
    return firsts.count() + further.filter(_is_address("name"), picture=None).count()


def _is_address(field: str) -> Q:
    return Q(**{f"{field}__istartswith": "http://"}) | Q(**{f"{field}__istartswith": "https://"})


def fetch_pictures(user: User, listing_set: ListingSet) -> Upload:
    if not count_addresses(listing_set):
        raise Refusal(f"No {listing_set.unit} of {listing_set} waits for a picture from an address.")
    with transaction.atomic():
        lock_unfrozen(listing_set)
        if running := listing_set.uploads.filter(fetch_pictures=True, job__state__in=LIVE).first():
            return running
        upload = Upload.objects.create(
            project=listing_set.project,
            created_by=user,
            kind=Upload.Kind.PICTURES,
            listing_set=listing_set,
            fetch_pictures=True,
        )
        confirm(user, upload)
    return upload


def discard(upload: Upload) -> None:
    if upload.state == "importing":
        raise Refusal("These files are being imported. Cancel the import first.")
    remove_files(upload.files.all())
    upload.delete()


def expire_uploads() -> None:
    """Remove what nobody confirmed, what lost its set or campaign, and what a stopped worker left."""
    oldest = timezone.now() - timedelta(days=KEPT_DAYS)
    discard_unfinished(oldest)
    expired = Q(imported=False, created_at__lt=oldest)
    needs_no_set = Q(kind__in=[Upload.Kind.LISTINGS, Upload.Kind.JUDGMENTS], imported=False)
    orphaned = Q(listing_set=None, catalogue=None, campaign=None) & ~needs_no_set
    for upload in Upload.objects.filter(expired | orphaned).exclude(job__state__in=LIVE)[:5]:
        discard(upload)
    remove_files(UploadFile.objects.filter(upload__imported=True).exclude(upload__kind=Upload.Kind.JUDGMENTS))
