"""Scoring runs and keeping their scores, whether computed here or elsewhere."""

import io
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q, QuerySet

from core.errors import Refusal
from core.progress import Progress, part_of
from listings.models import ListingSet
from scoring.models import RunScores
from translation.metrics import Formula, Metric, Scores, Uploaded, kinds
from translation.metrics import formula as formula_of
from translation.metrics.assessments import ErrorSpan
from translation.models import Run
from worker.attempts import Attempt

LONGEST_NAME = 100
# Squares and sums of larger numbers overflow, and no metric has them.
LARGEST_SCORE = 1e15
UPLOADED = "uploaded:"


@dataclass(frozen=True)
class Scored:
    """One metric's stored scores of some runs."""

    name: str
    signature: str
    formula: Formula
    runs: dict[int, RunScores]


@dataclass
class Scoring:
    metrics: list[Scored] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Why a metric is missing. One overlong title should not cost the other metrics their scores.
    refusals: list[str] = field(default_factory=list)


def score_runs(
    attempt: Attempt,
    runs: Sequence[Run],
    metrics: Sequence[Metric],
    progress: Progress,
    first: int | None = None,
    *,
    shown: Collection[int] | None = None,
    only_shown: bool = False,
) -> Scoring:
    """Score what is not stored yet. Each run and metric commits by itself, so a later attempt resumes.

    With `first`, only the set's first so many listings are scored, as if it had no others: NIST's weights and
    the signatures depend on all the references. If the positions in `shown` are under half of the set, or
    with `only_shown`, only they are scored. Such scores cover a part of the set, and so are not stored.
    """
    scoring, listing_set = Scoring(), runs[0].listing_set
    references = list(listing_set.listings.values_list("references", flat=True)[:first])
    only = set(shown) if shown is not None and (only_shown or 2 * len(shown) < len(references)) else None
    for number, metric in enumerate(metrics):
        stored = {}
        try:
            signature = metric.signature(references)
            for index, run in enumerate(runs, number * len(runs)):
                step = part_of(progress, index, len(metrics) * len(runs))
                stored[run.pk] = _stored_scores(attempt, run, metric, references, signature, only, step)
        except Refusal as refusal:
            scoring.refusals.append(f"{metric.label} is left out. {refusal}")
        else:
            scoring.metrics.append(Scored(metric.name, signature, metric, stored))
            scoring.notes += [note for note in metric.notes() if note not in scoring.notes]
    return scoring


def _stored_scores(
    attempt: Attempt,
    run: Run,
    metric: Metric,
    references: list[list[str]],
    signature: str,
    only: set[int] | None,
    step: Progress,
) -> RunScores:
    whole = ListingSet.objects.filter(pk=run.listing_set_id, listing_count__lte=len(references))
    if whole.exists() and (stored := run.scores.filter(signature=signature).first()):
        return stored
    texts = dict(run.outputs.values_list("listing__position", "text"))
    positions = range(len(references))
    if only is not None:
        texts = {at: texts[at] for at in only & texts.keys()}
        if not metric.weighs_by_set:
            references = [references[at] if at in only else [] for at in positions]
    try:
        # Listings without an output are scored too and then zeroed, so that NIST sees all the references.
        statistics = metric.score([texts.get(at, "") for at in positions], references, step).statistics
    except Refusal as refusal:
        raise Refusal(f"{run}: {refusal}") from None
    statistics[[at for at in positions if at not in texts]] = 0
    values = stored_values(metric, metric.scores(signature, statistics))
    with attempt.writing():
        if not Run.objects.filter(pk=run.pk).exists():
            raise Refusal(f"{run} has been deleted.")
        if only is not None or not whole.select_for_update().exists():
            return RunScores(run=run, signature=signature, **values)
        return RunScores.objects.get_or_create(run=run, signature=signature, defaults=values)[0]


def stored_values(
    formula: Formula, scores: Scores, errors: Mapping[int, Sequence[ErrorSpan]] | None = None
) -> dict[str, object]:
    """The fields of `RunScores`."""
    file = io.BytesIO()
    arrays: dict[str, Any] = {"statistics": scores.statistics, "sentences": scores.sentences}
    if errors:
        marked = {position: [*map(asdict, spans)] for position, spans in errors.items()}
        arrays["errors"] = np.frombuffer(json.dumps(marked).encode(), np.uint8)
    np.savez_compressed(file, **arrays)
    return {
        "label": formula.label,
        "higher_is_better": formula.higher_is_better,
        "score": scores.corpus,
        "listing_count": scores.scored,
        "arrays": file.getvalue(),
    }


def uploads_of(listing_set: ListingSet) -> QuerySet[RunScores]:
    uploads = RunScores.objects.filter(run__listing_set=listing_set, uploaded=True)
    return uploads.defer("arrays")


def kept_scores(runs: Sequence[Run]) -> QuerySet[RunScores]:
    """Those that a page never computes by itself: uploaded ones, and those of learned metrics."""
    return RunScores.objects.filter(Q(uploaded=True) | ~Q(learned=""), run__in=runs)


def resize_kept_scores(listing_set: ListingSet, size: int) -> None:
    """Cut or pad them when their set changes its size. New listings get no score."""
    for stored in kept_scores(list(Run.objects.filter(listing_set=listing_set))).defer("arrays"):
        formula = Uploaded(stored.label, higher_is_better=stored.higher_is_better)
        errors = {position: spans for position, spans in stored.errors.items() if position < size}
        kept = stored.statistics[:size]
        statistics = np.pad(kept, ((0, size - len(kept)), (0, 0)))
        values = stored_values(formula, formula.scores(stored.signature, statistics), errors)
        row = RunScores.objects.filter(pk=stored.pk)
        if values["listing_count"]:
            row.update(**values)
        else:
            row.delete()


def kept_metrics(runs: Sequence[Run], ids: Collection[int] | None = None) -> list[Scored]:
    """The `kept_scores` that any of these runs has, or only those with these `ids`."""
    rows = kept_scores(runs) if ids is None else kept_scores(runs).filter(pk__in=ids)
    kept, found = list(rows.order_by("uploaded", "label")), {}
    # An upload called "COMET" is marked as uploaded only once our own COMET scores stand beside it.
    ours = {kind.label.casefold() for kind in kinds().values() if not kind.needs_source}
    ours |= {stored.label.casefold() for stored in kept if stored.learned}
    for stored in kept:
        label = f"{stored.label} (uploaded)" if stored.label.casefold() in ours else stored.label
        name = stored.learned or UPLOADED + stored.label
        if name not in found:
            uploaded = Uploaded(label, higher_is_better=stored.higher_is_better)
            found[name] = Scored(
                name, stored.signature, formula_of(stored.signature) if stored.learned else uploaded, {}
            )
        found[name].runs[stored.run_id] = stored
    return list(found.values())


def store_uploaded(
    run: Run, name: str, sentences: Sequence[float | None], *, higher_is_better: bool
) -> RunScores:
    """Keep scores computed elsewhere: one for each listing of the set, in order, and None for a gap.

    They replace the run's earlier scores of that name. The run may still be hidden.
    """
    name = " ".join(name.replace("\0", "").split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refusal(f"Give the scores a name of 1 to {LONGEST_NAME} characters, such as COMET.")
    if len(sentences) != (expected := run.listing_set.listings.count()):
        raise Refusal(
            f"There are {len(sentences):,} {name} scores for {expected:,} {run.listing_set.row_word}s. "
            "Give one for each, an empty one where there is none."
        )
    formula = Uploaded(name, higher_is_better=higher_is_better)
    scores = formula.score(sentences)
    if not scores.scored:
        raise Refusal(f"There is no {name} score for {run}. Check that these are the right scores.")
    if (huge := np.abs(scores.sentences) > LARGEST_SCORE).any():
        raise Refusal(
            f"The {name} score of {run.listing_set.row_word} {huge.argmax() + 1} is too large. "
            "Correct it or leave it empty."
        )
    values = stored_values(formula, scores)
    with transaction.atomic():
        # Locks the set, so that two uploads cannot give one name two directions.
        ListingSet.objects.select_for_update().get(pk=run.listing_set_id)
        namesakes = uploads_of(run.listing_set).filter(label=name)
        namesakes.filter(run=run).delete()
        if namesakes.exclude(higher_is_better=higher_is_better).exists():
            theirs = "lower" if higher_is_better else "higher"
            raise Refusal(
                f"Other systems have {name} scores where {theirs} is better. "
                "Choose the same direction, or delete those scores first."
            )
        return RunScores.objects.create(run=run, signature=scores.signature, uploaded=True, **values)
