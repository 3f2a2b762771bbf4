"""A project's glossary: reading it for the checks, and changing it."""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts.access import Visitor, access_owned
from accounts.audit import record
from accounts.links import new_secret
from accounts.models import Project, User
from checking.models import GlossaryEntry, GlossaryUpload, GlossaryVersion
from core.batches import batched
from core.errors import Refusal
from core.languages import base_language
from listings.models import ListingSet
from translation.checks.glossary import Entry, Glossary
from worker.bulk import MOST_ROWS, delete_in_turns, insert

# Each web process keeps the entries of a few languages in memory, for annotators' screens.
MOST_ENTRIES = 100_000


def entries_of(project: Project | int) -> QuerySet[GlossaryEntry]:
    return GlossaryEntry.objects.filter(Q(upload=None) | Q(upload__in_use=True), project=project)


def uploads_of(project: Project) -> QuerySet[GlossaryUpload]:
    return project.glossary_uploads.filter(published=True)


def access_entry(user: Visitor, entry_id: int) -> GlossaryEntry:
    return access_owned(user, GlossaryEntry.objects.exclude(upload__in_use=False), entry_id)


def access_upload(user: Visitor, upload_id: int) -> GlossaryUpload:
    return access_owned(user, GlossaryUpload.objects.filter(published=True), upload_id)


def version_of(project_id: int) -> str:
    """Empty if the project has never had a glossary."""
    return GlossaryVersion.objects.filter(project=project_id).values_list("token", flat=True).first() or ""


def glossary_of(listing_set: ListingSet) -> Glossary:
    project_id = listing_set.project_id
    return indexed(
        project_id, version_of(project_id), listing_set.source_language, listing_set.target_language
    )


@lru_cache(maxsize=16)
def indexed(project_id: int, version: str, source_language: str, target_language: str) -> Glossary:
    language = Q(target_language="") | Q(target_language__istartswith=base_language(target_language))
    rows = entries_of(project_id).filter(language).iterator() if version else []
    return Glossary(dict.fromkeys(row.entry for row in rows), source_language, target_language)


def search(entries: QuerySet[GlossaryEntry], query: str = "", language: str = "") -> list[int]:
    """Their ids, by term. As in `translation.search`, the databases' ideas of case would differ."""
    if language:
        entries = entries.filter(target_language__in=["", language])
    rows = entries.values_list("id", "term", "translations", "forbidden", "note").iterator()
    wanted = query.strip().casefold()
    found = (
        (term.casefold(), pk)
        for pk, term, translations, forbidden, note in rows
        if wanted in "\n".join([term, *translations, *forbidden, note]).casefold()
    )
    return [pk for _, pk in sorted(found)]


def entries_with(ids: Sequence[int]) -> list[GlossaryEntry]:
    found = GlossaryEntry.objects.in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def _note_change(user: User, project: Project, deed: str, what: str) -> None:
    GlossaryVersion.objects.update_or_create(project=project, defaults={"token": new_secret()})
    record(user, project, deed, what)


def _require_room(project: Project, more: int) -> None:
    if (present := entries_of(project).count()) + more > MOST_ENTRIES:
        raise Refusal(
            f"The glossary has {present:,} entries, and {more:,} more would pass the limit of "
            f"{MOST_ENTRIES:,}. Leave out the languages that this project does not need."
        )


@transaction.atomic
def save_entry(user: User, row: GlossaryEntry) -> GlossaryEntry:
    """A changed entry no longer belongs to its upload, so taking that back loses nothing that was typed."""
    if not row.term and (row.translations or row.do_not_translate or not row.forbidden):
        raise Refusal("Give the term. Only forbidden words can stand without one.")
    if not (row.translations or row.do_not_translate or row.forbidden or row.note):
        raise Refusal("Give a translation, a forbidden word or a note, or mark it as “do not translate”.")
    if row.translations and not row.target_language:
        raise Refusal("Say which language the translation is in, such as de or pt-BR.")
    deed = "changed" if row.pk else "added"
    _require_room(row.project, 0 if row.pk else 1)
    row.upload = None
    row.save()
    _note_change(user, row.project, deed, f"the glossary's entry “{row}”")
    return row


@transaction.atomic
def delete_entry(user: User, row: GlossaryEntry) -> None:
    row.delete()
    _note_change(user, row.project, "deleted", f"the glossary's entry “{row}”")


def store_upload(project: Project, name: str, entries: Sequence[Entry], notes: list[str]) -> GlossaryUpload:
    """For a preview: its entries do not count yet."""
    if len(entries) > MOST_ENTRIES:
        _require_room(project, len(entries))
    upload = project.glossary_uploads.create(name=name, notes=notes)
    for chunk in batched(entries, MOST_ROWS):
        columns = dict(zip(Entry._fields, zip(*chunk, strict=True), strict=True))
        owners = {"project_id": [project.pk] * len(chunk), "upload_id": [upload.pk] * len(chunk)}
        insert(None, GlossaryEntry, {**columns, **owners})
    upload.published = True
    upload.save(update_fields=["published"])
    return upload


@transaction.atomic
def use_upload(user: User, upload: GlossaryUpload, in_use: bool) -> None:
    """Add its entries to the glossary, or take them back."""
    if in_use and not upload.in_use:
        _require_room(upload.project, upload.entries.count())
    if uploads_of(upload.project).filter(pk=upload.pk, in_use=not in_use).update(in_use=in_use):
        _note_change(user, upload.project, "added" if in_use else "took back", f"the glossary {upload}")
    upload.in_use = in_use


def discard_upload(upload: GlossaryUpload) -> None:
    if not GlossaryUpload.objects.filter(pk=upload.pk, in_use=False).update(published=False):
        raise Refusal(f"The entries of {upload} are in the glossary. Take them back first.")
    delete_in_turns(upload.entries.all())
    upload.delete()


def discard_unfinished(before: datetime) -> None:
    """What a stopped request left hidden. A glossary is stored without a job that could undo it."""
    for upload in GlossaryUpload.objects.filter(published=False, in_use=False, created_at__lt=before)[:1]:
        discard_upload(upload)
