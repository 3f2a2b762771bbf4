"""The job in which a learned metric scores a set's runs. What it has assessed survives any failure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from django.core.files.storage import default_storage
from django.urls import reverse

from core.errors import Refusal
from core.progress import share
from listings.models import ListingSet
from scoring.judges import JudgeChoice, judge_model
from scoring.models import RunScores
from scoring.reports import set_named
from scoring.run_scores import stored_values
from scoring.settings import learned_metrics
from scoring.text_memory import ProjectMemory
from services.patience import footprint_of
from translation.access import runs_of
from translation.job_device import record_gpu
from translation.metrics import Settings
from translation.metrics.assessments import ErrorSpan
from translation.metrics.base import MAX_CHARACTERS
from translation.metrics.learned import Learned
from translation.metrics.local_model import LocalModel, model_folders
from translation.metrics.segments import Segment, SegmentPicture, given
from translation.models import Output, Run
from worker.attempts import Attempt
from worker.lanes import Footprint
from worker.models import Job

OUTPUTS_AT_ONCE = 2_000
CHANGED = (
    "The set or the metric has changed since this was started. Start it again: nothing is paid for twice."
)

# By the run's id and the listing's position.
Segments = dict[tuple[int, int], Segment]


def load_learned(
    listing_set: ListingSet, name: str, judge: JudgeChoice | None, attempt: Attempt | None = None
) -> Learned:
    kind = learned_metrics()[name]
    settings = Settings(
        language=listing_set.target_language,
        source_language=listing_set.source_language,
        models=model_folders(),
        judge=judge_model(listing_set, judge, attempt) if kind.costs_money else None,
        memory=ProjectMemory(listing_set.project_id),
    )
    return kind(settings)


def segments_of(metric: Learned, runs: Sequence[Run], size: int) -> Iterator[Segments]:
    """The outputs that it can score among the set's first `size` listings, some listings at a time."""
    listings, step = (
        runs[0].listing_set.listings.select_related("picture"),
        max(1, OUTPUTS_AT_ONCE // len(runs)),
    )
    for start in range(0, size, step):
        some = listings.filter(position__gte=start, position__lt=min(start + step, size))
        by_id, found = {listing.pk: listing for listing in some}, {}
        outputs = Output.objects.filter(run__in=runs, listing__in=some.values("pk")).order_by(
            "listing", "run"
        )
        for run_id, listing_id, text in outputs.values_list("run", "listing", "text"):
            listing = by_id[listing_id]
            stored = listing.picture
            picture = SegmentPicture(stored.digest, partial(_read, stored.file.name)) if stored else None
            segment = Segment(text, given(listing.references), listing.source, picture)
            if metric.can_score(segment) and max(len(text), len(listing.source)) <= MAX_CHARACTERS:
                found[run_id, listing.position] = segment
        yield found


def _read(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def learned_job(
    attempt: Attempt,
    set_id: int,
    revision: int,
    run_ids: list[int],
    name: str,
    signature: str,
    judge: dict[str, Any] | None,
    retry: bool,
    pictures: int | None = None,
) -> None:
    """It scores only what the admin was shown: these runs and pictures, this revision, and this signature."""
    listing_set, runs = _inputs(set_id, revision, run_ids, pictures)
    size = listing_set.listing_count
    metric = load_learned(listing_set, name, JudgeChoice(**judge) if judge else None, attempt)
    if metric.signature() != signature:
        raise Refusal(CHANGED)
    if isinstance(metric, LocalModel):
        record_gpu(attempt)
    if retry and not attempt.saved.get("failures_forgotten"):
        for segments in segments_of(metric, runs, size):
            ProjectMemory(listing_set.project_id).forget_failures(metric.keys(list(segments.values())))
        attempt.save(failures_forgotten=True)

    statistics = {run.pk: np.zeros((size, 2)) for run in runs}
    errors: dict[int, dict[int, Sequence[ErrorSpan]]] = defaultdict(dict)
    done, total = 0, max(1, sum(run.output_count for run in runs))
    problem, has_answered = "", False
    for segments in segments_of(metric, runs, size):
        _inputs(set_id, revision, run_ids, pictures)
        progress = share(attempt.progress, done / total, (done := done + len(segments)) / total)
        found = metric.assessments(list(segments.values()), progress)
        for (run_id, position), assessment in zip(segments, found, strict=True):
            if assessment.score is not None:
                statistics[run_id][position] = 1, assessment.score
            if assessment.errors:
                errors[run_id][position] = assessment.errors
            problem = problem or assessment.problem
            has_answered |= assessment.score is not None and not metric.is_free(segments[run_id, position])
    # A judge that cannot answer must not take the place of the last one's scores.
    if problem and not has_answered:
        raise Refusal(f"The judge gave no score. {problem}")
    values = {
        pk: stored_values(metric, metric.scores(signature, rows), errors[pk])
        for pk, rows in statistics.items()
    }
    with attempt.writing():
        ListingSet.objects.select_for_update().filter(pk=set_id).first()
        _, runs = _inputs(set_id, revision, run_ids)
        earlier = RunScores.objects.filter(run__listing_set=listing_set, learned=name).only("id")
        # One judge's scores cannot be compared with another's.
        (earlier.filter(run__in=runs) | earlier.exclude(signature=signature)).delete()
        RunScores.objects.bulk_create(
            RunScores(run=run, signature=signature, learned=name, **values[run.pk]) for run in runs
        )
        attempt.finish({"url": reverse("scoring:scores", args=[set_id])})


def _inputs(
    set_id: int, revision: int, run_ids: list[int], pictures: int | None = None
) -> tuple[ListingSet, list[Run]]:
    listing_set = set_named(set_id)
    if listing_set.revision != revision or pictures not in (None, listing_set.picture_count):
        raise Refusal(CHANGED)
    if not (runs := list(runs_of(listing_set).filter(pk__in=run_ids))):
        raise Refusal("The runs have been deleted meanwhile.")
    return listing_set, runs


def footprint(job: Job) -> Footprint:
    judge = job.arguments["judge"]
    return footprint_of(judge["connection"] if judge else None)


def job_inputs(job: Job) -> None:
    """For `worker.retries`."""
    _inputs(*(job.arguments.get(name) for name in ("set_id", "revision", "run_ids", "pictures")))
