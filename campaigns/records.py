"""Reading judgments back: what became of each, and their marks as one table."""

import json
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import connection
from django.db.models import Case, F, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Cast

from campaigns.access import pinned_runs, require_sample
from campaigns.design.drafts import deciding_task_of
from campaigns.models import Annotator, Assignment, Campaign, Judgment, Mark, Predictors, Quota, Screen, Task
from core.criteria import Criterion
from core.rules import PREDICTOR, Looks, Pool, Rules

if TYPE_CHECKING:
    import pandas as pd

COUNTED = "counted"
STATUSES = (
    "check",
    COUNTED,
    "excluded",
    "practice",
    "repeat",
    "skipped",
    "superseded",
    "surplus",
    "unfinished",
)


def status_of(path: str = "", spell: Callable[[str], object] = str) -> Case:
    """What became of a judgment, as a query expression. `path` leads to it, as in "judgment__"."""

    def when(status: str, **conditions: object) -> When:
        return When(
            Q(**{path + name: value for name, value in conditions.items()}), then=Value(spell(status))
        )

    unheld = [Assignment.State.RELEASED, Assignment.State.SKIPPED]
    return Case(
        When(~Q(**{f"{path}key": F(f"{path}screen__answer_key")}), then=Value(spell("superseded"))),
        when("practice", screen__kind=Screen.Kind.PRACTICE),
        when("skipped", screen__skipped=True),
        when("check", screen__kind__in=[Screen.Kind.KNOWN, Screen.Kind.DEGRADED]),
        when("check", screen__kind=Screen.Kind.REPEAT, screen__annotator__excluded_at__isnull=False),
        when("repeat", screen__kind=Screen.Kind.REPEAT),
        when("surplus", screen__assignment__state__in=unheld, screen__assignment__unanswered=0),
        when("unfinished", screen__assignment__state__in=unheld),
        # Last, so that "excluded" means: would count but for the exclusion.
        when("excluded", screen__annotator__excluded_at__isnull=False),
        default=Value(spell(COUNTED)),
    )


def judgments_of(campaign: Campaign) -> QuerySet[Judgment]:
    """Every judgment, with a `status`."""
    return Judgment.objects.filter(screen__task__campaign=campaign).annotate(status=status_of())


class ResultsVersion(NamedTuple):
    revision: int  # of everything but the judgments
    judgments: int


def results_version(campaign: Campaign) -> ResultsVersion:
    """Changes whenever the results may have. Read it before the marks, and store it with what they give."""
    row = Campaign.objects.filter(pk=campaign.pk).annotate(judgments=Sum("annotators__judgment_count"))
    revision, judgments = row.values_list("revision", "judgments").get()
    return ResultsVersion(revision, judgments or 0)


def criteria_of(campaign: Campaign) -> list[Criterion]:
    require_sample(campaign)
    return [criterion for task in campaign.tasks.all() for criterion in criteria_in(task)]


def criteria_in(task: Task) -> list[Criterion]:
    """With their units. Those of an imported campaign came with its file."""
    if not task.campaign.whole_documents:
        if task.campaign.unit != "segment":
            return task.criteria
        return [replace(one, in_documents=not one.unit) for one in task.criteria]
    unit = unit_of(task.campaign, wholes=task.judges_wholes)
    return [replace(criterion, unit=unit) for criterion in task.criteria]


def unit_of(campaign: Campaign, *, wholes: bool) -> str:
    """What one answer is about, in a campaign of whole documents."""
    if wholes:
        return campaign.listing_set.document_word
    return "part" if campaign.listing_set.parts else "segment"


def wholes_of(campaign: Campaign, criterion_name: str) -> dict[int, list[int]]:
    """The listings that each answer covers, by the id of the first. Empty unless it is asked of wholes."""
    tasks = [
        task
        for task in campaign.tasks.all()
        if task.judges_wholes and criterion_name in (one.name for one in task.criteria)
    ]
    stretches = Quota.objects.filter(task__in=tasks).values_list("stretch", flat=True)
    return {stretch["asked"][0]: stretch["asked"] for stretch in stretches.iterator() if stretch}


def deciding_criterion_of(campaign: Campaign) -> Criterion:
    return criteria_in(deciding_task_of(campaign))[0]


def planned_listings_of(campaign: Campaign) -> int | None:
    """The size to which the confidence sequence is tuned. None where fixed-sample tests hold instead."""
    if campaign.imported:
        # An export of an unfinished campaign stays unfinished.
        return None if campaign.completed else campaign.planned_listings or None
    as_planned = campaign.completed and not campaign.extended_at
    if as_planned and campaign.stopping == Campaign.Stopping.FIXED:
        return None
    return max(1, campaign.planned_rows or campaign.planned_listings)


def rules_of(campaign: Campaign) -> Rules:
    looks = None
    if campaign.stopping != Campaign.Stopping.FIXED:
        winner_only = campaign.stopping == Campaign.Stopping.WINNER
        looks = Looks(
            deciding_criterion_of(campaign).name, campaign.difference or 0, campaign.looks_taken, winner_only
        )
    return Rules(
        baseline=next((run.name for run in pinned_runs(campaign) if run.pk == campaign.baseline_id), ""),
        these_annotators=campaign.these_annotators,
        planned_listings=planned_listings_of(campaign),
        closed=campaign.state == Campaign.State.CLOSED,
        looks=looks,
        identical_listings=campaign.identical_listings,
        differing_listings=campaign.differing_listings,
        earlier_shares=tuple(campaign.earlier_shares),
        uneven=campaign.uneven,
        pool=Pool(campaign.pool_listings, campaign.pool_documents) if campaign.pool_listings else None,
    )


def fixed_predictors(campaign: Campaign) -> Predictors | None:
    return Predictors.objects.get(campaign=campaign) if campaign.pool_listings else None


def group_of(annotator: Annotator) -> str:
    """The group that results compare: a study's arm comes before the lead's own label."""
    return annotator.arm_name or annotator.group


def marks_of(campaign: Campaign) -> "pd.DataFrame":
    """One row for each mark and system, whatever its status.

    `annotator`, `listing`, `screen`, `candidate` and `run` are ids; `system` is the run's name. A candidate
    that several systems wrote has a row for each. A mark without a candidate has no run and no system.
    Under a sequential plan, `seen_at_look` is the first look that saw it. Once a system has been added,
    `judged_in_round` is the candidate's.
    """
    import numpy as np
    import pandas as pd

    names = sorted({criterion.name for task in campaign.tasks.all() for criterion in task.criteria})
    columns = {
        "annotator": "judgment__screen__annotator_id",
        "listing": "judgment__screen__listing_id",
        "screen": "judgment__screen_id",
        "criterion": "criterion_code",
        "candidate": "candidate_id",
        "position": "position",
        "value": "value",
        "seconds": "judgment__seconds",
        "status": "status_code",
    }
    if campaign.stopping != Campaign.Stopping.FIXED:
        columns["seen_at_look"] = "judgment__screen__look"
    marks = Mark.objects.filter(judgment__screen__task__in=list(campaign.tasks.all())).annotate(
        status_code=status_of("judgment__", STATUSES.index),
        criterion_code=Case(*(When(criterion=n, then=code) for code, n in enumerate(names)), default=-1),
    )
    # Only numbers, through a bare cursor and in batches: a million rows of objects would take a gigabyte.
    batches = [np.zeros((0, len(columns)))]
    if names:
        with connection.cursor() as cursor:
            cursor.execute(*marks.values_list(*columns.values()).query.sql_with_params())
            while rows := cursor.fetchmany(2_000):
                batches.append(np.array(rows, float))
    types = {"annotator": int, "listing": int, "screen": int, "candidate": "Int64", "position": "Int64"}
    frame = pd.DataFrame(np.concatenate(batches), columns=list(columns)).astype(types)
    for column, labels in (("criterion", names), ("status", STATUSES)):
        coded = pd.Categorical.from_codes(frame[column].astype(int), pd.Index(labels, dtype=str))
        frame[column] = coded.remove_unused_categories()
    return frame.merge(_writers(campaign), on="candidate", how="left")


def _writers(campaign: Campaign) -> "pd.DataFrame":
    import pandas as pd

    # As text, since few lists of runs are distinct and each needs decoding only once.
    rows = list(campaign.candidates.values_list("id", Cast("run_ids", TextField())))
    runs = {text: json.loads(text) for text in {text for _, text in rows}}
    pairs = [(pk, run) for pk, text in rows for run in runs[text]]
    writers = pd.DataFrame(pairs, columns=["candidate", "run"], dtype=int).astype("Int64")
    writers["system"] = labelled(writers["run"], {run.pk: run.name for run in pinned_runs(campaign)})
    if campaign.earlier_shares:
        rounds = dict(campaign.candidates.values_list("id", "round"))
        writers["judged_in_round"] = writers["candidate"].map(rounds).astype(float)
    return writers


def observations_of(campaign: Campaign, statuses: Collection[str] = (COUNTED, "repeat")) -> "pd.DataFrame":
    """The marks as the statistics take them, under the names that the export has.

    Resampling follows the order of the names, so only these give the same intervals as the export does.
    `annotator_id` and `listing_id` lead back to the rows.
    """
    import pandas as pd

    require_sample(campaign)
    frame = marks_of(campaign)
    frame = frame[frame["status"].isin(statuses)].reset_index(drop=True)
    annotators = list(campaign.annotators.only("name", "group", "arm", "campaign"))
    listings = list(campaign.listing_set.listings.order_by().values_list("id", "key", "document"))
    if not campaign.imported:
        # To the statistics, a position is the order in which a file wrote a ranking.
        del frame["position"]
    if predictors := fixed_predictors(campaign):
        assisted = frame[frame["criterion"].isin(predictors.criteria) & frame["run"].notna()]
        values = predictors.of(assisted["listing"].to_numpy(), assisted["run"].to_numpy(int))
        for label, column in zip(predictors.labels, values.T, strict=True):
            frame[PREDICTOR + label] = pd.Series(column, assisted.index)
    return frame.assign(
        annotator_id=frame["annotator"],
        listing_id=frame["listing"],
        annotator=labelled(frame["annotator"], {one.pk: one.name for one in annotators}),
        group=labelled(frame["annotator"], {one.pk: group_of(one) for one in annotators}),
        listing=labelled(frame["listing"], {pk: key for pk, key, _ in listings}),
        document=labelled(frame["listing"], {pk: document for pk, _, document in listings}),
        repeat=frame["status"] == "repeat",
    )


def latest_round(observations: "pd.DataFrame") -> "pd.DataFrame":
    """The only round in which all systems were judged. Scores drift, so rounds are not compared."""
    if "judged_in_round" not in observations:
        return observations
    return observations[observations["judged_in_round"] == observations["judged_in_round"].max()]


def labelled(ids: "pd.Series", labels: dict[int, Any]) -> "pd.Categorical":
    """Each id's label, without a string for every row."""
    import pandas as pd

    codes, distinct = pd.factorize(ids)
    return pd.Categorical([labels.get(pk) for pk in distinct.tolist()]).take(codes)
