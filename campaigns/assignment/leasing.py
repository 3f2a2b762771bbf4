"""Handing out work."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate

from django.utils import timezone

from campaigns.assignment import queries
from campaigns.assignment.attention_checks import example_screen, with_checks
from campaigns.assignment.document_pages import screens_of
from campaigns.assignment.quotas import expire_leases, lease_end, retake_all, shift, turn_of
from campaigns.assignment.shares import (
    Team,
    crowd_share,
    deal_offset,
    even_share,
    has_seat,
    length_had,
    seated,
    share_of,
    team_of,
)
from campaigns.assignment.status import has_finished, note_stop, waits_for_listings
from campaigns.assignment.subsets import subset_plan
from campaigns.design.drafts import arms_of, protocol_of
from campaigns.models import Annotator, Assignment, Campaign, Example, Judgment, Mark, Quota, Screen, Task
from campaigns.prepared import insert, update
from core.plans import LOOKS

BLOCK_LISTINGS = 10
SMALLEST_BLOCK = 3
# A block of stretches ends once it is this long.
BLOCK_LENGTH = 4000
# The next block is leased while this many screens remain, so that the annotator never waits for it.
AHEAD = 3


class Outlook(StrEnum):
    """What follows the screens that an annotator has."""

    MORE = "more"
    SHARE_DONE = "share_done"  # nothing, unless they choose to go beyond their share
    DONE = "done"
    NOT_OPEN = "not_open"
    PAUSED = "paused"
    CLOSED = "closed"
    FAILED = "failed"


@dataclass(frozen=True)
class Work:
    screens: list[Screen]
    outlook: Outlook
    # An estimate of the screens that follow these.
    later: int = 0


def work_for(annotator: Annotator) -> Work:
    """An annotator's next screens. It leases a block when they run low."""
    work = _next_work(annotator)
    if work.screens or work.outlook != Outlook.MORE:
        note_stop(annotator, has_screens=bool(work.screens))
    return work


def _next_work(annotator: Annotator) -> Work:
    campaign = annotator.campaign
    # A crowd worker is paid once, so work that turns up after they have their code goes to others.
    if annotator.from_crowd and annotator.stop == Annotator.Stop.FINISHED:
        return Work([], Outlook.CLOSED if campaign.state == Campaign.State.CLOSED else Outlook.DONE)
    if annotator.failed_test:
        return Work([], Outlook.DONE if has_finished(annotator) else Outlook.FAILED)
    if campaign.state != Campaign.State.OPEN:
        return Work(
            [], Outlook.NOT_OPEN if campaign.state == Campaign.State.DRAFT else Outlook(campaign.state)
        )
    if not annotator.may_work:
        return Work([], Outlook.DONE)
    expire_leases(campaign)
    retake_all(annotator, queries.expired_assignments(annotator.pk))
    tasks = queries.tasks(campaign.pk)
    team = team_of(annotator)
    _prepare_subsets(campaign, tasks)
    again = True
    while again:
        with turn_of(annotator):
            again, work = _step(annotator, tasks, team)
    return work


def _prepare_subsets(campaign: Campaign, tasks: list[Task]) -> None:
    """Fill `subset_plan`'s cache before the lease begins, since a lease holds SQLite's write lock."""
    if sizes := [size for task in tasks if (size := protocol_of(task).screen_size) > 1]:
        systems = len(queries.shown_runs(campaign.pk))
        for size in sizes:
            if systems > size:
                subset_plan(systems, size, campaign.seed)


def _step(annotator: Annotator, tasks: list[Task], team: Team) -> tuple[bool, Work]:
    """Lease a block if few screens are left. The flag asks for another step: a block may be all ties."""
    if not annotator.may_work:
        return False, Work([], Outlook.FAILED if annotator.failed_test else Outlook.DONE)
    screens = queries.pending_screens(annotator.pk)
    had, most = length_had(annotator, tasks), BLOCK_LISTINGS * team.size
    allowed = {task: max(0, share_of(annotator, task, team) - had[task]) for task in tasks}
    free = {
        task: queries.count_free_quotas(annotator.pk, task.pk, task.round, annotator.arm, most=most)
        for task in tasks
    }
    # The query stops counting at `most`, so `free` is exact only for these tasks, which are near their end.
    ending = [task for task in tasks if free[task] < most]
    task = _next_task(annotator, [task for task in tasks if allowed[task] and free[task]], had, team)
    if task is None and _lease_stranded(annotator, [task for task in ending if free[task]], team):
        return True, Work(screens, Outlook.MORE)
    if task is None and not screens and waits_for_listings(annotator):
        return False, Work([], Outlook.PAUSED)
    if task is None:
        can_go_on = any(free.values()) and not annotator.from_crowd
        return False, Work(screens, Outlook.SHARE_DONE if can_go_on else Outlook.DONE)
    if len(screens) <= AHEAD and not any(screen.kind == Screen.Kind.PRACTICE for screen in screens):
        # Smaller blocks when work is scarce, so that the last listings do not wait on one person.
        size = min(allowed[task], BLOCK_LISTINGS, max(SMALLEST_BLOCK, math.ceil(free[task] / team.size)))
        new, quotas = _practice(annotator, task), []
        if not new:
            quotas = _up_to(min(allowed[task], BLOCK_LENGTH), _lock_quotas(annotator, task, team, size))
            new = _lease(annotator, task, quotas)
        if quotas and not new:
            return True, Work(screens, Outlook.MORE)
        screens += new
        allowed[task] = max(0, allowed[task] - sum(quota.length for quota in quotas))
        free[task] -= len(quotas)
    return False, Work(
        screens, Outlook.MORE, _later(annotator, allowed, {task: free[task] for task in ending})
    )


def _later(annotator: Annotator, allowed: Mapping[Task, int], free: Mapping[Task, int]) -> int:
    """About how many screens the rest of their shares takes. `free` has the tasks that may run out first."""
    screens = sum(
        min(math.ceil(length / task.mean_length), free.get(task, math.inf))
        * task.screen_count
        / max(1, task.place_count)
        for task, length in allowed.items()
    )
    return round(screens * (1 + annotator.campaign.check_rate / 100))


def screens_left(annotator: Annotator) -> int:
    """About how many they have yet to answer. It leases nothing."""
    if not annotator.may_work:
        return 0
    tasks, team = queries.tasks(annotator.campaign_id), team_of(annotator)
    had = length_had(annotator, tasks)
    allowed = {task: max(0, share_of(annotator, task, team) - had[task]) for task in tasks}
    # Someone who has not started has no arm yet. Either will do, since both have the same work.
    arm = annotator.arm or arms_of(annotator.campaign)[0]
    free = {task: queries.free_quotas(annotator.pk, task.pk, task.round, arm).count() for task in tasks}
    expired = sum(queries.returnable_assignments(annotator.pk).values_list("unanswered", flat=True))
    later = max(_later(annotator, allowed, free), expired)
    return len(queries.pending_screens(annotator.pk)) + later


def _up_to(length: int, quotas: list[Quota]) -> list[Quota]:
    """The first of them, until they are this long."""
    before = accumulate((quota.length for quota in quotas), initial=0)
    return [quota for quota, taken in zip(quotas, before, strict=False) if taken < length]


def _lease_stranded(annotator: Annotator, tasks: list[Task], team: Team) -> bool:
    """Give someone who has done their share the listings that too few others are left to complete."""
    for task in [] if annotator.from_crowd else tasks:
        with_room = [
            other.pk
            for other, theirs in seated(queries.team_with_work(annotator, task), team.size).items()
            if other != annotator and other.had < even_share(annotator.campaign, task, theirs)  # type: ignore[attr-defined]
        ]
        if quotas := queries.lock_stranded_quotas(annotator, task, with_room, BLOCK_LISTINGS):
            _lease(annotator, task, _up_to(BLOCK_LENGTH, quotas))
            return True
    return False


def _next_task(annotator: Annotator, tasks: list[Task], had: Counter[Task], team: Team) -> Task | None:
    """Usually the first. A sequential plan may stop at any look, so its tasks alternate between looks."""
    campaign = annotator.campaign
    if len(tasks) < 2 or campaign.stopping == Campaign.Stopping.FIXED or tasks[0].criteria[0].about_listing:
        return next(iter(tasks), None)

    def looks_done(task: Task) -> int:
        share = crowd_share(campaign, task) if annotator.from_crowd else even_share(campaign, task, team)
        return had[task] * LOOKS // max(1, share)

    return min(tasks, key=looks_done)


def _lock_quotas(annotator: Annotator, task: Task, team: Team, size: int) -> list[Quota]:
    """Skips quotas that another request has locked. If that leaves none, the browser asks again."""
    wanted = annotator.pk, task.pk, task.round, annotator.arm
    if has_seat(annotator, team):
        each, offset = annotator.campaign.annotators_per_listing, deal_offset(annotator.campaign, task, team)
        if dealt := queries.lock_dealt_quotas(*wanted, each, team.size, offset, size=size):
            return dealt
    return queries.lock_free_quotas(*wanted, size=size)


def _unseen_examples(annotator: Annotator, task: Task, use: str) -> list[Example]:
    examples = queries.examples(task.pk, use)
    if not examples:
        return []
    seen = set(annotator.screens.filter(example__in=examples).values_list("example_id", flat=True))
    return [example for example in examples if example.pk not in seen]


def _practice(annotator: Annotator, task: Task) -> list[Screen]:
    """A task's practice screens, for someone who has not begun its work. A test has every task's, once."""
    if annotator.campaign.pass_mark:
        tasks = [] if annotator.block_count else queries.tasks(annotator.campaign_id)
        test = [example for one in tasks for example in queries.examples(one.pk, Example.Use.PRACTICE)]
        screens = [example_screen(example, Screen.Kind.PRACTICE) for example in test]
        return _save(annotator, task, screens) if screens else []
    examples = _unseen_examples(annotator, task, Example.Use.PRACTICE)
    if not examples or annotator.assignments.filter(task=task).exists():
        return []
    return _save(annotator, task, [example_screen(example, Screen.Kind.PRACTICE) for example in examples])


def _lease(annotator: Annotator, task: Task, quotas: list[Quota]) -> list[Screen]:
    """Take a place of each of these quotas, which the caller has locked. Returns the screens to show."""
    campaign, protocol = annotator.campaign, protocol_of(task)
    shift(campaign, [quota.pk for quota in quotas], 1)
    candidates = defaultdict(list)
    owners = {pk: quota for quota in quotas for pk in quota.listing_ids}
    for candidate in queries.candidates(campaign.pk, task.round, list(owners)):
        candidates[candidate.listing_id].append(candidate)
    run_ids = [run_id for (run_id,) in queries.shown_runs(campaign.pk)]
    rng = random.Random(f"{campaign.seed} {annotator.name} {annotator.block_count}")
    screens = screens_of(campaign, protocol, quotas, candidates, run_ids, rng)

    counts = Counter(owners[screen.listing_id] for screen in screens if screen.kind == Screen.Kind.WORK)
    assignments = {
        quota: Assignment(
            quota=quota,
            task=task,
            round=task.round,
            length=quota.length,
            annotator=annotator,
            unanswered=counts[quota],
        )
        for quota in quotas
    }
    insert(list(assignments.values()))
    for screen in screens:
        screen.assignment = assignments[owners[screen.listing_id]]
    if campaign.check_rate:
        examples = _unseen_examples(annotator, task, Example.Use.CHECK)
        screens = with_checks(screens, campaign.check_rate / 100, examples, rng)
    return _save(annotator, task, screens)


def _save(annotator: Annotator, task: Task, screens: list[Screen]) -> list[Screen]:
    """Store a block, count its ties, and return the screens to show."""
    block = annotator.block_count + 1
    ties = [screen for screen in screens if screen.kind == Screen.Kind.TIE]
    pages = {screen.page.token: screen.page for screen in screens if screen.page}
    for page in pages.values():
        page.annotator = annotator
    insert(list(pages.values()))
    for screen in screens:
        screen.annotator, screen.block = annotator, block
        screen.page_id = screen.page.pk if screen.page else None
        screen.task_id = screen.task_id or task.pk
        screen.answer_key = "tie" if screen.kind == Screen.Kind.TIE else ""
    insert(screens)
    judgments = [Judgment(screen=screen, key="tie", answered_at=timezone.now()) for screen in ties]
    marks = [
        Mark(
            judgment=judgment,
            criterion=criterion.name,
            candidate_id=judgment.screen.candidate_ids[0],
            position=0,
            value=1,
        )
        for judgment in insert(judgments)
        for criterion in task.criteria
    ]
    insert(marks)
    update(
        annotator,
        block_count=block,
        judgment_count=annotator.judgment_count + len(ties),
        lease_expires_at=lease_end(),
    )
    return [screen for screen in screens if not screen.answer_key]
