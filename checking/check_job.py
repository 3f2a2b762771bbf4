"""The job that checks a set's runs. It holds the write lock only to store a few hundred findings."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache

from django.urls import reverse

from checking.glossary import glossary_of
from checking.invented_words import WordTally
from checking.models import CheckSettings, RunCheck, StoredFinding
from checking.status import RunStatus, status_of
from core.batches import batched
from core.parts import TITLE, StoredText
from listings.models import ListingSet
from listings.texts import all_lines
from translation import metrics
from translation.checks import Checker, Finding, RunContext
from translation.metrics.invented import vocabulary
from translation.models import Run
from worker.attempts import Attempt
from worker.bulk import MOST_ROWS, delete_in_turns, insert
from worker.results import digest

LISTINGS_AT_ONCE = 1_000
_READ = ("listing", "listing__position", "listing__part", "listing__source", "listing__source_html")


def check_job(attempt: Attempt, checked_set: int) -> dict[str, str] | None:
    """It looks again after each run, since others may have arrived, or the glossary changed.

    A job with a `set_id` would keep listings from being added meanwhile. This one starts the run again.
    """

    @cache
    def words_of(pk: int, _version: str) -> set[str]:
        texts = all_lines(ListingSet.objects.filter(pk=pk), every_part=True)
        return vocabulary(texts, splitting, attempt.progress)

    while listing_set := ListingSet.objects.filter(pk=checked_set, published=True).first():
        status = status_of(listing_set)
        if not (due := next((one for one in status.runs if not one.is_checked), None)):
            return {"url": reverse("findings:checks", args=[checked_set])}
        splitting = metrics.Settings(language=listing_set.target_language)
        used = ListingSet.objects.filter(pk__in=[checked_set, *due.training_set_ids]).values_list(
            "pk", "revision"
        )
        known = set().union(*(words_of(pk, f"{revision} {splitting.language}") for pk, revision in used))
        _check(attempt, status.settings, due, WordTally(known, splitting))
    return None


def _check(attempt: Attempt, settings: CheckSettings, due: RunStatus, tally: WordTally) -> None:
    listing_set, run = settings.listing_set, due.run
    checker = Checker(
        RunContext(
            listing_set.source_language,
            listing_set.target_language,
            glossary_of(listing_set).entries,
            settings.length_limit,
            # Without the training text, most of the language would be a finding.
            tally.known if due.training_set_ids else None,
            settings.off,
        )
    )
    counts = {check.name: 0 for check in checker.checks}
    unchanged = {"listing_set__published": True, "listing_set__revision": listing_set.revision}
    is_shown = Run.objects.filter(pk=run.pk, published=True, **unchanged).exists
    with attempt.writing():
        if not is_shown():
            return
        values = {"basis": "", "job": attempt.job, "job_basis": due.basis}
        RunCheck.objects.update_or_create(run=run, defaults=values)
    delete_in_turns(run.findings.all())
    unnamed_part = "" if listing_set.document_count else TITLE
    for start in range(0, listing_set.listing_count, LISTINGS_AT_ONCE):
        attempt.progress(start, listing_set.listing_count, f"Checking {run}")
        listings = listing_set.listings.filter(position__range=(start, start + LISTINGS_AT_ONCE - 1))
        outputs = run.outputs.filter(listing__in=listings.values("pk")).order_by("listing__position")
        rows = list(outputs.values_list(*_READ, "text", "html"))
        tally.add([row[1] for row in rows], [row[-2] for row in rows])
        found = [
            (pk, finding)
            for pk, _, part, source, source_html, text, html in rows
            for finding in checker.findings(
                StoredText(source, source_html), StoredText(text, html), part or unnamed_part
            )
        ]
        for _, finding in found:
            counts[finding.check] += 1
        for chunk in batched(found, MOST_ROWS):
            if not is_shown():
                return
            _store(attempt, run, chunk)
    with attempt.writing():
        RunCheck.objects.filter(run=run).update(
            basis=due.basis,
            output_count=run.output_count,
            counts=counts,
            invented_words=asdict(tally.result()),
        )


def _store(attempt: Attempt, run: Run, found: Sequence[tuple[int, Finding]]) -> None:
    findings = [finding for _, finding in found]
    columns: dict[str, Sequence[object]] = {
        "run_id": [run.pk] * len(found),
        "listing_id": [pk for pk, _ in found],
        "kind": [one.check for one in findings],
        "wording": [one.wording for one in findings],
        "source_spans": [one.source for one in findings],
        "output_spans": [one.output for one in findings],
        "subject": [
            digest([one.check, one.source or one.wording.values.get("text")])[:16] for one in findings
        ],
    }
    insert(attempt, StoredFinding, columns)
