"""Who sees the pictures, in a campaign that hides them from half its annotators."""

import random
from collections import Counter

from campaigns import pool
from campaigns.models import Annotator, Arm, Campaign


def arms_of(campaign: Campaign) -> list[str]:
    return Arm.values if campaign.picture_arms else [""]


def draw_arm(campaign: Campaign) -> str:
    """The smaller arm. The caller has locked the campaign."""
    sizes = Counter(dict(pool.team_by_arm(campaign.pk)))
    return min(_tossed(campaign, sizes.total() - sizes[""]), key=sizes.__getitem__)


def team_of(annotator: Annotator) -> int:
    """How many share this annotator's work: the whole team, or their arm once everyone has been drawn."""
    campaign = annotator.campaign
    sizes = Counter(dict(pool.team_by_arm(campaign.pk)))
    if not annotator.arm:
        return max(1, sizes.total())
    half, odd = divmod(sizes.total(), 2)
    if odd and _tossed(campaign, 2 * half)[0] == annotator.arm:
        half += 1
    drawn = sizes[annotator.arm]
    return max(1, drawn, min(half, drawn + sizes[""]))


def _tossed(campaign: Campaign, drawn: int) -> list[str]:
    """The arms in the order that settles a tie after this many draws. Seeded, so shares can foresee it."""
    return random.Random(f"{campaign.seed} arm {drawn}").sample(Arm.values, 2)
