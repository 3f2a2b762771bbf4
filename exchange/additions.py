"""Further listings for an existing set: which of a file's are new, and moving them into the set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from django.db.models import F
from django.utils import timezone

from accounts.audit import record
from campaigns.design.candidates import as_shown
from campaigns.design.sample import hold_samples
from campaigns.models import Campaign, CampaignRun
from core.errors import Refusal
from core.languages import same_language
from core.parts import DESCRIPTION, TITLE, stored_text
from core.wording import counted
from exchange.choices import choices_of
from exchange.corrections.details import forget_scores, update_unless_changed
from exchange.corrections.roles import require_idle
from exchange.formats import limits
from exchange.formats.files import Problem
from exchange.formats.listings import ColumnRole, ListingReader, ReadListing
from exchange.formats.listings.arrangement import first_texts
from exchange.formats.listings.checks import check_system_names
from exchange.formats.listings.language_detection import other_language
from exchange.formats.listings.languages import NO_LANGUAGE
from exchange.formats.listings.part_names import lacking_parts
from exchange.upload_files import OpenUpload, set_of
from listings.models import ListingSet
from listings.sets import first_parts
from scoring.run_scores import resize_kept_scores
from translation.access import latest_runs, runs_of
from translation.models import Run
from translation.runs import publish_run, require_room
from web.languages import language_name
from worker.models import Job


class Addition:
    """The listings of a file that its set does not have yet. `lacking` is set when `products()` ends."""

    def __init__(self, opened: OpenUpload, reader: ListingReader) -> None:
        self.listing_set, self.reader = set_of(opened.upload), reader
        # For each column of outputs, the run that it extends, if any, and its system's name.
        self.runs = _runs_extended(self.listing_set, reader)
        self.systems = [
            run.system.name if run else name.system for run, name in zip(self.runs, reader.runs, strict=True)
        ]
        self.languages = _languages(opened, reader)
        self.lacking: list[str] = []
        self._documents = Counter[str]()  # how many of the new products or listings each has

    def products(self) -> Iterator[list[ReadListing]]:
        self._check_languages()
        self._check_parts()
        require_room(self.listing_set, self.runs.count(None))
        listing_set, reader = self.listing_set, self.reader
        keys = set(listing_set.listings.values_list("key", flat=True))
        titles = {
            as_shown(source): key for key, source in first_parts(listing_set).values_list("key", "source")
        }
        most = min(limits.ADDED_ROWS // (1 + len(self.runs)), limits.LISTINGS - len(keys))
        left_out, count, number = [], 0, listing_set.size
        given: Counter[Run | None] = Counter()
        for product in reader.products():
            row, id = product[0].row, product[0].id
            if (
                twin := titles.get(as_shown(stored_text(product[0].source, product[0].part).visible))
            ) is not None:
                message = f"{listing_set.unit.capitalize()} “{twin}” has this text, so it is left out."
                left_out.append(Problem(row, message))
                continue
            if ColumnRole.ID not in reader.roles:  # its rows' numbers go on from the set's
                while (id := str(number := number + 1)) in keys:
                    pass
            elif id in keys:
                left_out.append(Problem(row, f"The set has the id “{id}”, so it is left out."))
                continue
            if (count := count + len(product)) > most:
                raise Refusal(
                    f"{listing_set} can take {most:,} such {listing_set.row_word}s at a time. Split the file."
                )
            for listing in (product := self._as_in_the_set(product, id)):
                given.update(
                    run for run, text in zip(self.runs, listing.outputs, strict=True) if text is not None
                )
            self._documents[product[0].document] += 1
            yield product
        if not count:
            raise Refusal(
                f"{listing_set} has the id or the text of each of these {listing_set.unit}s already. "
                "If only the ids are the same, leave out their column."
            )
        reader.problems += left_out
        self.lacking = [run.name for run in runs_of(listing_set) if given[run] < count]

    def _as_in_the_set(self, product: list[ReadListing], id: str) -> list[ReadListing]:
        """With this id, and with the set's spelling and order of the parts."""
        if not self.listing_set.parts:
            return [replace(product[0], id=id)]
        own = {listing.part.casefold(): listing for listing in product}
        first, *others = [
            replace(own[part.casefold()], id=f"{id}#{part}", document=id, part=part, further_pictures=[])
            for part in self.listing_set.parts
            if part.casefold() in own
        ]
        return [replace(first, id=id, further_pictures=product[0].further_pictures), *others]

    def _check_parts(self) -> None:
        """New products may well lack an item specific."""
        layout, parts = self.reader.layout, self.listing_set.parts or [TITLE]
        for part in lacking_parts(layout, parts):
            if part in (TITLE, DESCRIPTION, parts[0]):
                raise Refusal(
                    f"{layout.table.name} has no “{part}”, which {self.listing_set} has. "
                    "Add a column of that name."
                )
            layout.report(f"The file has no “{part}”, so the new products lack it.")

    def _new_documents(self) -> int:
        """A set that has no documents keeps none, since its campaigns count listings."""
        if not self.listing_set.document_count:
            return 0
        known = set(self.listing_set.listings.order_by().values_list("document", flat=True).distinct())
        return self._documents[""] + len(self._documents.keys() - known - {""})

    def _check_languages(self) -> None:
        own = self.listing_set.source_language, self.listing_set.target_language
        for texts, found, wanted in zip(("titles", "translations"), self.languages, own, strict=True):
            if not same_language(found, wanted):
                raise Refusal(
                    f"These {texts} are in {language_name(found)}, and those of {self.listing_set} in "
                    f"{language_name(wanted)}. Upload them as a set of their own, or correct the language."
                )

    def move_in(
        self, job: Job, hidden: ListingSet, runs: Sequence[Run], counts: dict[str, int]
    ) -> ListingSet:
        """Call in a transaction. It empties and deletes the `hidden` set, which has a run for each column."""
        before, added = self.listing_set, counts["listing_count"]
        counts = counts | {"document_count": self._new_documents()}
        hold_samples(before)
        addition = {"after": before.listing_count, "added_at": timezone.now().isoformat()}
        update_unless_changed(
            before,
            additions=[*before.additions, addition],
            field_names=list(dict.fromkeys([*before.field_names, *hidden.field_names])),
            **{name: F(name) + count for name, count in counts.items()},
        )
        require_idle(before, job)
        hidden.listings.update(listing_set=before, position=F("position") + before.listing_count)
        for run, extended in zip(runs, self.runs, strict=True):
            if extended is None:
                run.listing_set = before
                run.save(update_fields=["listing_set"])
                publish_run(run)
                continue
            moved = run.outputs.update(run=extended)
            if not runs_of(before).filter(pk=extended.pk).update(output_count=F("output_count") + moved):
                raise Refusal(f"The outputs of {extended} were deleted meanwhile. Try again.")
        ListingSet.objects.filter(pk=hidden.pk).delete()
        resize_kept_scores(before, before.listing_count + added)
        forget_scores(before, same_texts=True)
        record(job.created_by, before.project, "added", f"{counted(added, before.row_word)} to set {before}")
        return before


def _runs_extended(listing_set: ListingSet, reader: ListingReader) -> list[Run | None]:
    """A system's only column goes to the run that a running campaign judges, or else to its latest.

    A column can also name its run, as the set's export does.
    """
    running = [Campaign.State.OPEN, Campaign.State.PAUSED]
    judged = CampaignRun.objects.filter(campaign__listing_set=listing_set, campaign__state__in=running)
    runs = runs_of(listing_set)
    usual = {
        run.system.name.casefold(): run
        for run in (*latest_runs(listing_set), *runs.filter(pk__in=judged.values("run")))
    }
    named = {run.name.casefold(): run for run in runs}
    check_system_names(reader.systems, reader.table.name)  # runs are found in any case
    uses = Counter(name.system.casefold() for name in reader.runs)
    found = []
    for column, name in zip(reader.arrangement.system_columns, reader.runs, strict=True):
        typed, is_alone = reader.system_name(column).casefold(), uses[name.system.casefold()] == 1
        found.append(usual[typed] if is_alone and typed in usual else named.get(typed))
    return found


def _languages(opened: OpenUpload, reader: ListingReader) -> tuple[str, str]:
    """The file is read in the set's languages. Unless the admin chose them, it may state or show others."""
    titles, translations = texts = _texts(reader)
    source = target = ""
    # A file of many languages needs the set's to be read at all, or gives other texts without them.
    with suppress(Refusal):
        if _texts(plain := opened.further_listings(in_sets_languages=False)) == texts:
            source, target = (tag if tag != NO_LANGUAGE else "" for tag in plain.layout.stated_languages)
    source = source or other_language(titles, reader.source_language) or reader.source_language
    shown = [other_language(cells, reader.target_language, titles) for cells in translations]
    target = target or (shown[0] if shown and all(shown) else reader.target_language)
    choices = choices_of(opened.upload)
    return (
        reader.source_language if choices.source_language else source,
        reader.target_language if choices.target_language else target,
    )


def _texts(reader: ListingReader) -> tuple[list[str], list[list[str]]]:
    """The first titles, and the columns of their references or else of their outputs."""
    return first_texts(reader.layout, reader.roles)
