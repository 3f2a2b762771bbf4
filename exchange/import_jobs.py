"""The import jobs. Listings and outputs are written while hidden, and one transaction publishes them.

An import that was interrupted starts afresh: it takes seconds, and the admin's choices may have changed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from django.conf import settings

from core.batches import batched
from core.http import Fetcher
from core.parts import packed_markup, stored_text
from exchange.additions import Addition
from exchange.choices import choices_of
from exchange.corrections.roles import require_idle
from exchange.formats.listings import ListingReader, ReadListing
from exchange.formats.listings.catalogue import merged_problems
from exchange.formats.row_order import check_files_beside
from exchange.import_steps import ROWS_PER_WRITE, begin, finish, write_outputs
from exchange.models import Upload
from exchange.picture_matching import WantedPictures, plan_pictures
from exchange.picture_storing import pictures_wanted_by, sharing_pictures, write_pictures
from exchange.upload_files import open_upload, set_of
from exchange.uploads import remove_files
from listings.models import FurtherPicture, Listing, ListingSet
from listings.sets import count_listings, publish_set
from translation import hidden
from translation.models import Run
from translation.runs import publish_run
from web.languages import language_name
from worker.attempts import Attempt
from worker.bulk import insert
from worker.jobs import start_over
from worker.registry import KINDS


@dataclass
class _Writer:
    """Writes hidden sets, and gathers the pictures that they want."""

    attempt: Attempt
    total: int
    done: int = 0
    pictures: WantedPictures = field(default_factory=WantedPictures)

    def write(
        self, name: str, reader: ListingReader, addition: Addition | None
    ) -> tuple[ListingSet, list[Run]]:
        attempt, parts = self.attempt, addition.listing_set.parts if addition else reader.parts
        listing_set = hidden.start_set(
            attempt,
            name=name,
            source_language=reader.source_language,
            target_language=reader.target_language,
            parts=parts,
        )
        systems = addition.systems if addition else [run.system for run in reader.runs]
        runs = [hidden.start_run(attempt, listing_set, system, reader.table.name) for system in systems]
        field_names: dict[str, object] = {}
        start, filled = 0, set[str]()
        products = self.pictures.noting((addition or reader).products())
        for chunk in batched(chain.from_iterable(products), ROWS_PER_WRITE):
            _write_listings(attempt, listing_set, runs, chunk, start)
            for listing in chunk:
                field_names.update(listing.fields)
                filled.add(listing.part)
            start, self.done = start + len(chunk), self.done + len(chunk)
            attempt.progress(self.done, self.total, f"Storing text {self.done:,} of {self.total:,}")
        listing_set.field_names = list(field_names)
        listing_set.parts = [part for part in parts if part in filled]
        with attempt.writing():
            listing_set.save(update_fields=["field_names", "parts"])
        for run, run_name in [] if addition else zip(runs, reader.runs, strict=True):
            with attempt.writing():
                publish_run(run)  # still hidden with its set
                Run.objects.filter(pk=run.pk).update(number=run_name.number)
        return listing_set, runs


def import_listings(attempt: Attempt, upload_id: int, listings: int, set_id: int | None = None) -> None:
    """`listings` is the preview's count, for the progress bar: the file is stored as it is read.

    Further listings for the set `set_id` are written as a hidden set too, and then moved.
    """
    upload = begin(attempt, upload_id)
    if set_id:
        with attempt.writing():
            _interrupt_reports(set_of(upload))
            require_idle(set_of(upload), attempt.job)
    writer, sets, problems = _Writer(attempt, listings), list[ListingSet](), {}
    with open_upload(upload) as opened:
        readers, pictures = opened.sets(), opened.pictures()
        for reader in readers:
            unconfirmed = check_files_beside(reader, choices_of(upload)).problems
            addition = Addition(opened, reader) if set_id else None
            name = opened.set_name(reader)
            own = f"{name[:160]} ({language_name(reader.target_language)})" if len(readers) > 1 else name
            listing_set, runs = writer.write(_distinct(own, sets, name, reader), reader, addition)
            sets.append(listing_set)
            problems[reader.target_language] = reader.problems + unconfirmed
        plan = plan_pictures(writer.pictures.wanted, pictures, _fetcher(upload))
        news = write_pictures(attempt, sets, plan)
    counts = list(map(count_listings, sets))
    with attempt.writing():
        if addition:
            _interrupt_reports(addition.listing_set)
            sets = [addition.move_in(attempt.job, listing_set, runs, counts[0])]
        else:
            _publish(upload, name, sets, counts)
        finish(attempt, upload, sets[0], merged_problems(problems) + plan.problems, news)
    remove_files(upload.files.all())


def _distinct(own: str, sets: Iterable[ListingSet], name: str, reader: ListingReader) -> str:
    """de-DE and de-AT are both called German."""
    return f"{name[:160]} ({reader.target_language})" if any(each.name == own for each in sets) else own


def _publish(upload: Upload, name: str, sets: list[ListingSet], counts: list[dict[str, int]]) -> None:
    if len(sets) > 1:
        upload.catalogue = upload.project.catalogues.create(name=name)
        upload.save(update_fields=["catalogue"])
        ListingSet.objects.filter(pk__in=[each.pk for each in sets]).update(catalogue=upload.catalogue)
    for listing_set, counted in zip(sets, counts, strict=True):
        publish_set(listing_set, counted)


def import_pictures(attempt: Attempt, upload_id: int) -> None:
    """Each picture is useful without the others, so those that were added stay if the job is stopped."""
    upload = begin(attempt, upload_id)
    sets = sharing_pictures(set_of(upload))
    with open_upload(upload) as opened:
        plan = plan_pictures(pictures_wanted_by(sets), opened.pictures(), _fetcher(upload))
        news = write_pictures(attempt, sets, plan)
    counts = {each.pk: count_listings(each)["picture_count"] for each in sets}
    with attempt.writing():
        for pk, count in counts.items():
            ListingSet.objects.filter(pk=pk).update(picture_count=count)
        finish(attempt, upload, sets[0], plan.problems, news)
    remove_files(upload.files.all())


def _interrupt_reports(listing_set: ListingSet) -> None:
    """Restart the jobs that compute the set's scores, so that they do not keep new listings out."""
    shared = [name for name, kind in KINDS.items() if kind.shared]
    start_over(listing_set.project.jobs.filter(kind__in=shared, arguments__set_id=listing_set.pk))


def _fetcher(upload: Upload) -> Fetcher | None:
    return Fetcher(allow_private=settings.FETCH_PRIVATE_ADDRESSES) if upload.fetch_pictures else None


def _write_listings(
    attempt: Attempt, listing_set: ListingSet, runs: list[Run], chunk: list[ReadListing], start: int
) -> None:
    columns: dict[str, Sequence[object]] = {
        "listing_set_id": [listing_set.pk] * len(chunk),
        "position": range(start, start + len(chunk)),
        "key": [listing.id for listing in chunk],
        "source": [listing.source for listing in chunk],
        "references": [listing.references for listing in chunk],
        "picture_name": [listing.picture for listing in chunk],
        "document": [listing.document for listing in chunk],
        "fields": [listing.fields for listing in chunk],
    }
    parts = [listing.part for listing in chunk] if listing_set.parts else []
    insert(attempt, Listing, columns | (_with_markup(chunk) | {"part": parts} if parts else {}))
    ids = list(listing_set.listings.filter(position__gte=start).values_list("id", flat=True))
    further = [
        (id, number, name)
        for id, listing in zip(ids, chunk, strict=True)
        for number, name in enumerate(listing.further_pictures, 2)
    ]
    if further:
        names = ("listing_id", "number", "name")
        insert(attempt, FurtherPicture, dict(zip(names, zip(*further, strict=True), strict=True)))
    for column, run in enumerate(runs):
        write_outputs(attempt, run, ids, [listing.outputs[column] for listing in chunk], parts)


def _with_markup(chunk: list[ReadListing]) -> dict[str, Sequence[object]]:
    sources = [stored_text(listing.source, listing.part) for listing in chunk]
    references = [[stored_text(text, listing.part) for text in listing.references] for listing in chunk]
    return {
        "source": [text.visible for text in sources],
        "source_html": [text.html for text in sources],
        "references": [[text.visible for text in own] for own in references],
        "references_html": list(map(packed_markup, references)),
    }
