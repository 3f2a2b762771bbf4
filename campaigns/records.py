"""Reading judgments back: what became of each, and their marks as one table."""

from typing import TYPE_CHECKING

from django.db import connection
from django.db.models import Case, F, Q, QuerySet, Sum, Value, When

from campaigns.access import pinned_runs
from campaigns.models import Assignment, Campaign, Judgment, Mark, Screen

if TYPE_CHECKING:
    import pandas as pd

COUNTED = "counted"


def status_of(path: str = "") -> Case:
    """What became of a judgment, as a query expression. `path` leads to it, as in "judgment__"."""

    def when(status: str, **conditions: object) -> When:
        return When(Q(**{path + name: value for name, value in conditions.items()}), then=Value(status))

    unheld = [Assignment.State.RELEASED, Assignment.State.SKIPPED]
    return Case(
        When(~Q(**{f"{path}key": F(f"{path}screen__answer_key")}), then=Value("superseded")),
        when("practice", screen__kind=Screen.Kind.PRACTICE),
        when("skipped", screen__skipped=True),
        when("check", screen__kind__in=[Screen.Kind.KNOWN, Screen.Kind.DEGRADED]),
        when("check", screen__kind=Screen.Kind.REPEAT, screen__annotator__excluded_at__isnull=False),
        when("repeat", screen__kind=Screen.Kind.REPEAT),
        when("surplus", screen__assignment__state__in=unheld, screen__assignment__unanswered=0),
        when("unfinished", screen__assignment__state__in=unheld),
        # Last, so that "excluded" means: would count but for the exclusion.
        when("excluded", screen__annotator__excluded_at__isnull=False),
        default=Value(COUNTED),
    )


def judgments_of(campaign: Campaign) -> QuerySet[Judgment]:
    """Every judgment, with a `status`."""
    return Judgment.objects.filter(screen__task__campaign=campaign).annotate(status=status_of())


def results_version(campaign: Campaign) -> str:
    """Changes whenever the results may have. Read it before the marks, and store it with what they give."""
    row = Campaign.objects.filter(pk=campaign.pk).annotate(judgments=Sum("annotators__judgment_count"))
    revision, judgments = row.values_list("revision", "judgments").get()
    return f"{revision}.{judgments or 0}"


def marks_of(campaign: Campaign) -> "pd.DataFrame":
    """One row for each mark and system, whatever its status.

    `annotator`, `listing`, `screen`, `candidate` and `run` are ids; `system` is the run's name. A candidate
    that several systems wrote has a row for each. A mark without a candidate has no run and no system.
    """
    import pandas as pd

    columns = {
        "annotator": "judgment__screen__annotator_id",
        "listing": "judgment__screen__listing_id",
        "screen": "judgment__screen_id",
        "criterion": "criterion",
        "candidate": "candidate_id",
        "position": "position",
        "value": "value",
        "seconds": "judgment__seconds",
        "status": "status",
    }
    types = {"annotator": int, "listing": int, "screen": int, "candidate": "Int64", "position": "Int64"}
    marks = Mark.objects.filter(judgment__screen__task__campaign=campaign).annotate(
        status=status_of("judgment__")
    )
    # A bare cursor, since a million rows are too many for the ORM's own loop.
    with connection.cursor() as cursor:
        cursor.execute(*marks.values_list(*columns.values()).query.sql_with_params())
        frame = pd.DataFrame(cursor.fetchall(), columns=list(columns))
    frame = frame.astype(
        {**types, "value": float, "seconds": float, "criterion": "category", "status": "category"}
    )
    writers = pd.DataFrame(
        [(pk, run) for pk, runs in campaign.candidates.values_list("id", "run_ids") for run in runs],
        columns=["candidate", "run"],
        dtype="Int64",
    )
    names = {run.pk: run.name for run in pinned_runs(campaign)}
    writers["system"] = writers["run"].map(names).astype("category")
    return frame.merge(writers, on="candidate", how="left")
