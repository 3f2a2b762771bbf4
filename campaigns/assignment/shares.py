"""How a task's listings are divided among annotators. Uneven workloads make a verdict less safe."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from campaigns.assignment import queries
from campaigns.assignment.arms import team_size
from campaigns.design.drafts import arms_of
from campaigns.models import Annotator, Campaign, Task

# Only in teams up to this size is each listing dealt to particular annotators (see `has_seat`). That takes a
# slower query, and large teams do without: they seldom end with listings that their last member has judged
# already.
MOST_SEATS = 20


class Team(NamedTuple):
    """Those who share an annotator's work."""

    size: int
    seat: int  # how many of them were added earlier


def team_of(annotator: Annotator) -> Team:
    rows = queries.team_before(annotator.campaign_id, annotator.pk)
    size = team_size(annotator.campaign, Counter({arm: count for arm, count, _ in rows}), annotator.arm)
    return Team(size, sum(earlier for arm, _, earlier in rows if arm == annotator.arm))


def share_of(annotator: Annotator, task: Task, team: Team) -> int:
    """The length of a task's work that one annotator gets. A single listing has the length 1."""
    campaign = annotator.campaign
    if annotator.from_crowd:
        return crowd_share(campaign, task)
    return _whole_sample(campaign, task) if annotator.beyond_share else even_share(campaign, task, team)


def even_share(campaign: Campaign, task: Task, team: Team) -> int:
    """The first seats get the remainder. Were all shares rounded up, the last would go short."""
    each, remainder = divmod(task.length // len(arms_of(campaign)), team.size)
    return _share(campaign, task, each + 1 if team.seat < remainder else each)


def crowd_share(campaign: Campaign, task: Task) -> int:
    return _share(campaign, task, round(campaign.crowd_listings * task.unit_length))


def _share(campaign: Campaign, task: Task, length: int) -> int:
    # Stretches are handed out until a share is reached, so the last one passes it by half, on average.
    whole = _whole_sample(campaign, task)
    return whole if length >= whole else max(1, length - int(task.last_length / 2))


def _whole_sample(campaign: Campaign, task: Task) -> int:
    return round(campaign.listing_count * task.unit_length)


def _places(campaign: Campaign, task: Task) -> int:
    return task.place_count // len(arms_of(campaign))


def seated(annotators: Iterable[Annotator], size: int) -> dict[Annotator, Team]:
    """What `team_of` gives, or will give, for each annotator of one arm. Those without an arm are last."""
    in_order = sorted(annotators, key=lambda one: (not one.arm, one.pk))
    return {one: Team(size, seat) for seat, one in enumerate(in_order)}


def length_had(annotator: Annotator, tasks: list[Task]) -> Counter[Task]:
    """By task, the length that counts towards their share: this round's, or a crowd worker's of all."""
    by_id, had = {task.pk: task for task in tasks}, Counter[Task]()
    for task_id, _, number, count in queries.length_had(annotator.pk):
        if annotator.from_crowd or number == by_id[task_id].round:
            had[by_id[task_id]] += count
    return had


def has_seat(annotator: Annotator, team: Team) -> bool:
    """Whether listings are dealt round the team, so that each annotator has their own to take first.

    Where a listing takes several annotators and each takes whichever come next, the slowest finds that they
    have had all those that are left, and the others must make up for it. A sequential plan does not deal:
    its looks would wait for the slowest.
    """
    campaign = annotator.campaign
    return (
        1 < campaign.annotators_per_listing < team.size <= MOST_SEATS
        and campaign.stopping == Campaign.Stopping.FIXED
        and not (campaign.crowd_secret or annotator.from_crowd or annotator.beyond_share)
    )


def deal_offset(campaign: Campaign, task: Task, team: Team) -> int:
    """Where dealing starts, so that the listings left over go to the seats that have larger shares."""
    places = campaign.annotators_per_listing
    return (places - 1 - team.seat - _places(campaign, task) // places // team.size) % team.size
