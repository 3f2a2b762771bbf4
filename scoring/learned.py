"""A set's learned metrics: what each would take, and starting one. Looking starts nothing."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Length

from accounts.access import require_admin
from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.wording import counted
from scoring.judges import JudgeSpending, choice_in, spending_on
from scoring.learned_job import load_learned, segments_of
from scoring.models import RunScores, Setup
from scoring.settings import change_setup, learned_metrics, metrics_of, shown_runs
from scoring.tables import NO_OUTPUTS
from translation.metrics.learned import Learned
from translation.models import Output, Run
from worker.jobs import enqueue, has_gpu_worker_for
from worker.models import Job
from worker.results import digest

KIND = "learned_scores"
# With more outputs, a page does not look each one up, and gives an upper bound.
MOST_LOOKED_UP = 10_000


@dataclass(frozen=True)
class LearnedWork:
    """The distinct texts that are yet to be assessed."""

    texts: int = 0
    characters: int = 0
    pictures: int = 0
    exact: bool = True  # otherwise those are upper bounds, and `failed` is unknown
    failed: int = 0  # assessed, but without a score
    problem: str = ""  # of the first of those


@dataclass(frozen=True)
class LearnedStatus:
    name: str
    label: str
    summary: str
    costs_money: bool
    obstacle: str = ""  # why it cannot be started
    signature: str = ""
    scored: int = 0  # outputs whose scores the table has, under that signature
    due: bool = False  # whether starting it would add scores
    work: LearnedWork = LearnedWork()
    plan: str = ""  # what starting it would take, in words
    offer: str = ""  # stands for all of that. A start that names another is refused
    job: Job | None = None  # at work, or the last if it failed
    usage: tuple[JudgeSpending, ...] = ()  # of each judge that this set has had


def statuses_of(setup: Setup) -> list[LearnedStatus]:
    return [status_of(setup, name) for name in learned_metrics()]


def status_of(setup: Setup, name: str) -> LearnedStatus:
    if (kind := learned_metrics().get(name)) is None:
        raise Refusal(f"Only these metrics are started: {', '.join(learned_metrics())}.")
    listing_set, runs = setup.listing_set, shown_runs(setup)
    job = listing_set.project.jobs.filter(kind=KIND, key=_key(setup, name)).order_by("-id").first()
    job = job if job and job.state != Job.State.DONE else None
    usage = spending_on(listing_set) if kind.costs_money else ()
    status = LearnedStatus(name, kind.label, kind.summary, kind.costs_money, job=job, usage=usage)
    try:
        if not any(run.output_count for run in runs):
            raise Refusal(NO_OUTPUTS)
        if kind.needs_reference and not listing_set.reference_count:
            raise Refusal(f"{kind.label} needs references, and this set has none.")
        metric = load_learned(listing_set, name, choice_in(setup))
        if not has_gpu_worker_for(kind.queue):
            metric.require_installed()
        signature = metric.signature()
    except Refusal as refusal:
        return replace(status, obstacle=str(refusal))
    stored = dict(
        RunScores.objects.filter(run__in=runs, signature=signature).values_list("run", "listing_count")
    )
    if sum(run.output_count for run in runs) <= MOST_LOOKED_UP:
        work, known = _exact_work(metric, runs)
    else:
        work, known = _most_work(metric, runs, stored), 0
    return replace(
        status,
        signature=signature,
        scored=sum(stored.values()),
        due=bool(work.texts) or len(stored) < len(runs) or known > sum(stored.values()),
        work=work,
        plan=_plan(metric, work),
        offer=digest([signature, listing_set.revision, listing_set.picture_count, [run.pk for run in runs]]),
    )


def start_learned(user: User, setup: Setup, name: str, *, retry: bool = False, offer: str = "") -> Job:
    """With `retry`, the texts that got no score are assessed again."""
    listing_set = setup.listing_set
    require_admin(user, listing_set.project)
    runs, status = shown_runs(setup), status_of(setup, name)
    if status.obstacle:
        raise Refusal(status.obstacle)
    if offer and offer != status.offer:
        raise Refusal("The set, its systems or the judge changed just now. Look again at what it will take.")
    judge = choice_in(setup) if status.costs_money else None
    arguments = {
        "set_id": listing_set.pk,
        "revision": listing_set.revision,
        "run_ids": [run.pk for run in runs],
        "name": name,
        "signature": status.signature,
        "judge": judge and asdict(judge),
        "retry": retry,
        "pictures": listing_set.picture_count if judge and judge.pictures else None,
    }
    label, queue = f"{status.label} for {listing_set}", learned_metrics()[name].queue
    with transaction.atomic():
        change_setup(listing_set, metrics=[*metrics_of(setup), name])
        record(user, listing_set.project, "started", f"the metric {label}")
        return enqueue(
            KIND, listing_set.project, label, arguments, user=user, key=_key(setup, name), queue=queue
        )


def unstarted(setup: Setup) -> list[str]:
    """The labels of the chosen learned metrics that lack some of the table's runs."""
    runs = shown_runs(setup)
    return [
        kind.label
        for name, kind in learned_metrics().items()
        if name in metrics_of(setup)
        and RunScores.objects.filter(run__in=runs, learned=name).count() < len(runs)
    ]


def _key(setup: Setup, name: str) -> str:
    return f"{KIND} {setup.listing_set.pk} {name}"


def _exact_work(metric: Learned, runs: Sequence[Run]) -> tuple[LearnedWork, int]:
    """Also gives the number of outputs whose scores are known."""
    new, failed, known = {}, {}, 0
    for chunk in segments_of(metric, runs, runs[0].listing_set.listing_count):
        segments = list(chunk.values())
        keys = metric.keys(segments)
        found = metric.settings.memory.recall(set(keys))
        for key, segment in zip(keys, segments, strict=True):
            if key in found and found[key].score is None:
                failed[key] = found[key].problem
            elif key in found or metric.is_free(segment):
                known += 1
            else:
                new[key] = len(segment.source) + len(segment.output), bool(segment.picture)
    pictures = sum(has_picture for _, has_picture in new.values()) if metric.sees_pictures else 0
    characters, problem = sum(length for length, _ in new.values()), next(iter(failed.values()), "")
    return LearnedWork(len(new), characters, pictures, True, len(failed), problem), known


def _most_work(metric: Learned, runs: Sequence[Run], stored: dict[int, int]) -> LearnedWork:
    lacking = [run for run in runs if stored.get(run.pk, 0) < run.output_count]
    texts = sum(run.output_count - stored.get(run.pk, 0) for run in lacking)
    outputs = Output.objects.filter(run__in=lacking)
    characters = outputs.aggregate(all=Sum(Length("text") + Length("listing__source"), default=0))["all"]
    return LearnedWork(texts, characters, texts if metric.sees_pictures else 0, exact=False)


def _plan(metric: Learned, work: LearnedWork) -> str:
    if not work.texts:
        return "Every text has been assessed before, so this costs nothing."
    at_most = "" if work.exact else "at most "
    if judge := metric.settings.judge:
        pictures = f" and {counted(work.pictures, 'picture')}" if work.pictures else ""
        return (
            f"This sends {at_most}{counted(work.texts, 'request')} to {judge.name} at {judge.service}, with "
            f"{work.characters:,} characters of your texts{pictures}, and our prompt in each. "
            "The service may charge for them."
        )
    download = f" The first time, a worker downloads {metric.megabytes:,} MB." if metric.megabytes else ""
    return f"This scores {at_most}{counted(work.texts, 'text')} on this site's own workers.{download}"
