"""Why a campaign cannot finish, and the cure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.models import User
from campaigns import lifecycle
from campaigns.assignment import preparation, quotas
from campaigns.assignment.staffing import Staffing, staffing_of
from campaigns.assignment.status import counted_towards_cap
from campaigns.models import Annotator, Arm, Campaign
from campaigns.team import annotators
from core.errors import Refusal
from core.wording import counted

MOST_NAMES = 5


class ObstacleKind(StrEnum):
    PAUSED = "paused"
    UNPREPARED = "unprepared"  # the job that prepares its listings failed or was cancelled
    CAP = "cap"  # the open link lets in too few
    CROWD = "crowd"  # it has room, but nobody is working
    QUOTA = "quota"  # fewer annotators are left than a listing takes
    ARM = "arm"  # the same, in one arm
    SKIPPED = "skipped"
    RETURNED = "returned"  # work came back to the pool, and everyone has done their share
    ABSENT = "absent"  # those whose share it is are not working


@dataclass(frozen=True)
class Obstacle:
    kind: ObstacleKind
    why: str
    # What `cure` would do. Empty if the site can do nothing.
    cure: str = ""
    arm: str = ""
    add: int = 0
    # Those who are added go beyond an even share, as the work is nobody else's.
    take_all: bool = False
    replace: Sequence[Annotator] = ()
    crowd_size: int = 0


def obstacles_of(campaign: Campaign) -> list[Obstacle]:
    """Empty if the campaign is done, or is being worked on by people who can finish it."""
    if not campaign.is_running:
        return []
    if campaign.preparing:
        why = f"Not all of the {campaign.quota_word}s were prepared, since the job failed or was cancelled."
        return (
            []
            if preparation.preparation_of(campaign)
            else [Obstacle(ObstacleKind.UNPREPARED, why, "Prepare the rest")]
        )
    if campaign.state == Campaign.State.PAUSED:
        why = "The campaign is paused, so it hands out no work."
        return (
            [Obstacle(ObstacleKind.PAUSED, why, "Resume the work")]
            if quotas.short_quotas(campaign).exists()
            else []
        )
    # Otherwise only an annotator's request would notice those who have left, and none may come.
    quotas.expire_leases(campaign)
    if not (arms := staffing_of(campaign)):
        return []
    return list(_of_crowd(campaign, arms) if campaign.crowd_secret else _of_team(campaign, arms))


def _of_crowd(campaign: Campaign, arms: list[Staffing]) -> Iterator[Obstacle]:
    wanted, joined = (
        sum(arm.lacking_in_crowd for arm in arms),
        counted_towards_cap(campaign).count(),
    )
    room, takes = max(0, campaign.crowd_size - joined), counted(wanted, "more annotator")
    if wanted > room:
        cap = f"The limit of {counted(campaign.crowd_size, 'annotator')} " + (
            f"lets in only {room:,} more" if room else "is reached"
        )
        size = joined + wanted
        why = f"{cap}, and the rest of the work takes {takes}."
        yield Obstacle(ObstacleKind.CAP, why, f"Raise the limit to {size:,}", crowd_size=size)
    elif not any(arm.at_work for arm in arms):
        why = f"Nobody is working, and the rest takes {takes}. The open link has room for them: pass it on."
        yield Obstacle(ObstacleKind.CROWD, why)


def _of_team(campaign: Campaign, arms: list[Staffing]) -> Iterator[Obstacle]:
    idle = []
    for arm in arms:
        if arm.lacking or not (arm.at_work or arm.owing):
            yield _shortage(campaign, arm)
        elif not arm.at_work:
            idle.append(arm)
    if idle and _overdue(campaign, arms):
        owing = list(dict.fromkeys(one for arm in idle for one in arm.owing))
        where = _in_arm(campaign, idle[0].arm) if len(idle) == 1 else ""
        why = (
            f"Nobody{where} is working. The rest waits for {_names(owing)}. Ask them to open their "
            f"link{'s' if len(owing) > 1 else ''}, or replace them if they will not come."
        )
        who = owing[0].name if len(owing) == 1 else f"these {len(owing):,} annotators"
        if any(one.person for one in owing):
            yield Obstacle(ObstacleKind.ABSENT, f"{why} To do so, choose “Assign to people”.")
        else:
            yield Obstacle(ObstacleKind.ABSENT, why, f"Replace {who}", replace=owing)


def _overdue(campaign: Campaign, arms: list[Staffing]) -> bool:
    """Just after opening, people have had no time to come."""
    lately = timezone.now() - timedelta(minutes=settings.LEASE_MINUTES)
    if campaign.opened_at and campaign.opened_at < lately:
        return True
    return not any(arm.at_work for arm in arms) and campaign.annotators.exclude(started_at=None).exists()


def _shortage(campaign: Campaign, arm: Staffing) -> Obstacle:
    number, where, one = arm.lacking or arm.most_missing, _in_arm(campaign, arm.arm), arm.listings == 1
    word = campaign.quota_word
    ask = "" if arm.lacking else f" Ask {_names(arm.able, 'or')} to open their link again, or add someone."
    lack = f"{counted(arm.listings, word)}{where} {'lacks' if one else 'lack'} judgments"
    if arm.all_skipped:
        kind = ObstacleKind.SKIPPED
        skipped, waits = counted(arm.listings, f"skipped {word}"), "waits" if one else "wait"
        nobody = f" Too few are left who have not seen {'it' if one else 'them'}."
        why = f"{skipped}{where} {waits} for another annotator.{ask or nobody}"
    elif not arm.lacking:
        kind, why = ObstacleKind.RETURNED, f"{lack}, though everyone who can judge has done their share.{ask}"
    else:
        kind = ObstacleKind.ARM if arm.arm else ObstacleKind.QUOTA
        places = campaign.annotators_per_listing
        few = "too few annotators are left" if campaign.annotators.exists() else "there are no annotators yet"
        why = f"{lack}, and {few}"
        why += f": each {word} takes {places}, and nobody judges one twice." if places > 1 else "."
    cure = f"Add {counted(number, 'annotator')}" + (" to this half" if arm.arm else "")
    return Obstacle(kind, why, cure, arm.arm, add=number, take_all=not arm.owing)


def _in_arm(campaign: Campaign, arm: str) -> str:
    return f" in the “{Arm.name_of(arm, campaign.unit)}” half" if arm else ""


def _names(people: Sequence[Annotator], joint: str = "and") -> str:
    names = [str(one.person or one) for one in people[:MOST_NAMES]]
    if len(people) > MOST_NAMES:
        names.append(counted(len(people) - MOST_NAMES, "other"))
    return f" {joint} ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def cure(user: User, campaign: Campaign, kind: str, arm: str = "") -> list[Annotator]:
    """Do what the obstacle offers, if it still stands. Returns the annotators who need their links."""
    obstacle = next((one for one in obstacles_of(campaign) if (one.kind, one.arm) == (kind, arm)), None)
    if obstacle is None or not obstacle.cure:
        raise Refusal("That is not what holds the campaign up now. Look at it again.")
    if obstacle.kind == ObstacleKind.PAUSED:
        lifecycle.open_campaign(user, campaign)
    elif obstacle.kind == ObstacleKind.UNPREPARED:
        preparation.queue_preparation(campaign)
    elif obstacle.kind == ObstacleKind.CAP:
        campaign.crowd_size = obstacle.crowd_size
        campaign.save(update_fields=["crowd_size"])
    elif obstacle.add:
        number = min(obstacle.add, annotators.MOST_AT_ONCE)
        return _add(campaign, number, arm=arm, beyond_share=obstacle.take_all)
    added = []
    for gone in obstacle.replace:
        added += _add(campaign, 1, arm=gone.arm, group=gone.group)
        annotators.revoke(user, gone)
    return added


@transaction.atomic
def _add(campaign: Campaign, number: int, **values: object) -> list[Annotator]:
    added = campaign.annotators.filter(pk__in=[one.pk for one in annotators.add_annotators(campaign, number)])
    added.update(**values)
    return list(added)
