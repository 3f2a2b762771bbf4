"""How far the LLM judge can be trusted, by one campaign's judgments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from django.db.models import Q

from analytics.stats.decisions import CONFIDENCE
from analytics.stats.meta import MetaEvaluation, MetricScores
from analytics.stats.meta.own_model import OwnModel, own_model
from analytics.stats.rows import code
from campaigns.models import Campaign
from campaigns.records import COUNTED, judgments_of, wholes_of
from core.criteria import Criterion
from core.wording import counted, listed
from exchange.judgments.remarks import critical_outputs
from scoring.run_scores import Scored
from services.models import Signature
from translation.metrics.assessments import CRITICAL
from translation.metrics.judge import model_in
from translation.models import Run

MOST_MISSED = 50


@dataclass(frozen=True)
class MissedError:
    """An output in which an annotator found a critical error, and the judge none."""

    listing: str
    system: str
    score: float
    marked: tuple[str, ...]  # what the judge found instead


@dataclass(frozen=True)
class JudgeReport:
    model: str
    sentences: tuple[str, ...]  # on agreement, critical errors and its own model
    critical: int  # translations that the judge scored, and in which annotators found a critical error
    missed_count: int
    missed: tuple[MissedError, ...]  # those that it scored highest
    own_systems: tuple[str, ...]
    own: OwnModel | None


def judge_report(
    campaign: Campaign,
    runs: Sequence[Run],
    judge: Scored,
    scores: MetricScores,
    criterion: Criterion,
    observations: pd.DataFrame,
    evaluation: MetaEvaluation,
) -> JudgeReport:
    model, rows = model_in(judge.signature), code(observations, criterion)
    own_systems = _own_systems(runs, model)
    outputs = [
        (rows.systems[system], rows.listings[at])
        for system, at in zip(rows.system, rows.listing, strict=True)
    ]
    own = own_model(rows, scores.of(outputs), own_systems)
    critical, missed = _missed(campaign, runs, judge)
    sentences = (
        _on_agreement(evaluation, judge.name),
        _on_critical(critical, len(missed)),
        _on_own_model(model, own_systems, own),
    )
    return JudgeReport(model, sentences, critical, len(missed), tuple(missed[:MOST_MISSED]), own_systems, own)


def _own_systems(runs: Sequence[Run], model: str) -> tuple[str, ...]:
    """Those that the site ran with this model, and those that are named after it."""

    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    made = Signature.objects.filter(run__in=runs, text__contains=f"|model:{model}|").values_list(
        "run", flat=True
    )
    name, ids = plain(model.rpartition("/")[2]), set(made)
    return tuple(run.name for run in runs if run.pk in ids or (name and name in plain(run.name)))


def _missed(campaign: Campaign, runs: Sequence[Run], judge: Scored) -> tuple[int, list[MissedError]]:
    """Critical errors count from all of the campaign's tasks, and once for each distinct translation."""
    counting = judgments_of(campaign).filter(Q(status=COUNTED))
    screens = {one[0]: one[1:] for one in counting.values_list("screen", "screen__task", "screen__listing")}
    wholes = {task.pk: wholes_of(campaign, task.criteria[0].name) for task in campaign.tasks.all()}
    # An answer about a whole product or document is stored on its first listing. These are all of its own.
    covered = {
        candidate: wholes[screens[screen][0]].get(screens[screen][1])
        for screen, candidate in critical_outputs(campaign)
        if screen in screens
    }
    names = {run.pk: run.name for run in runs}
    listings = {one.id: one for one in campaign.listings.values_list("id", "key", "position", named=True)}
    sentences = {pk: stored.sentences for pk, stored in judge.runs.items()}
    errors = {pk: stored.errors for pk, stored in judge.runs.items()}
    distinct: dict[tuple[int, str], MissedError | None] = {}
    for candidate in campaign.candidates.in_bulk(covered).values():
        run_id = next((pk for pk in candidate.run_ids if pk in judge.runs), None)
        places = [listings[pk].position for pk in covered[candidate.pk] or [candidate.listing_id]]
        if run_id is None or pd.isna(score := float(sentences[run_id][places].min())):
            continue
        spans = [span for place in places for span in errors[run_id].get(place, ())]
        marked = tuple(f"{span.severity}: {span.reason or span.text}" for span in spans)
        missed = MissedError(listings[candidate.listing_id].key, names[run_id], score, marked)
        is_found = any(span.severity == CRITICAL for span in spans)
        distinct[candidate.listing_id, candidate.text] = None if is_found else missed
    return len(distinct), sorted(filter(None, distinct.values()), key=lambda one: (-one.score, one.listing))


def _on_agreement(evaluation: MetaEvaluation, name: str) -> str:
    for metric in (one for one in evaluation.metrics if one.name == name):
        if (share := metric.decided).value is not None:
            interval = (
                "" if share.low is None else f" ({CONFIDENCE} interval {share.low:.0%} to {share.high:.0%})"
            )
            return (
                "Where your annotators preferred one of two translations, the judge agrees in "
                f"{share.value:.0%}{interval}. A coin gets 50%."
            )
        if metric.pearson.value is not None:
            return (
                f"The judge's scores have a correlation of {metric.pearson.value:.2f} with your annotators'."
            )
    return "There are too few judgments to say how the judge agrees with your annotators."


def _on_critical(critical: int, missed: int) -> str:
    if not critical:
        return "Your annotators found no critical error, so it is not known what the judge would miss."
    found = f"Your annotators found a critical error in {counted(critical, 'translation')}"
    return f"{found}, and the judge missed {f'{missed:,}' if missed else 'none'} of those."


def _on_own_model(model: str, systems: Sequence[str], own: OwnModel | None) -> str:
    unknown = "so it is not known whether the judge favours its own model"
    if not systems:
        return f"None of these systems is known to be {model}, {unknown}."
    if own is None:
        return f"There are few comparisons of {listed(systems)} with other systems, {unknown}."
    claim = "favours its own model" if own.low > 0 else "is not shown to favour its own model"
    return (
        f"The judge {claim}: it prefers {listed(systems)} in {own.by_judge:.0%} of decided comparisons, "
        f"and your annotators do in {own.by_people:.0%} ({CONFIDENCE} interval of the gap "
        f"{100 * own.low:.0f} to {100 * own.high:.0f} points)."
    )
