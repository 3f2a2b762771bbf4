"""Who sees the pictures, in a campaign that hides them from half its annotators."""

import random
from collections import Counter

from django.db.models import F
from django.utils import timezone

from campaigns.assignment import queries, quotas
from campaigns.models import Arm, Assignment, Campaign


def draw_arm(campaign: Campaign) -> str:
    """The smaller arm, of those that have work for a newcomer. The caller has locked the campaign."""
    sizes = Counter(dict(queries.team_by_arm(campaign.pk)))
    arms = _tossed(campaign, sizes.total() - sizes[""])
    return min(arms, key=lambda arm: (-_call_for_help(campaign, arm), sizes[arm]))


def _call_for_help(campaign: Campaign, arm: str) -> int:
    """How much an arm needs a newcomer. 3: it lacks judgments; 2: only places for agreement are free;
    1: all its work is leased; 0: it is done.
    """
    out = Assignment.objects.filter(
        task__campaign=campaign,
        round=F("task__round"),
        quota__arm=arm,
        state=Assignment.State.HELD,
        unanswered__gt=0,
    )
    abandoned = out.filter(annotator__lease_expires_at__lt=timezone.now())
    if quotas.short_quotas(campaign).filter(arm=arm).exists() or abandoned.exists():
        return 3
    if quotas.current_quotas(campaign).filter(arm=arm, taken__lt=F("places")).exists():
        return 2
    return 1 if out.exists() else 0


def team_size(campaign: Campaign, sizes: Counter[str], arm: str) -> int:
    """How many share the work of someone in this arm, once everyone has been drawn. `sizes` is by arm."""
    if not arm:
        return max(1, sizes.total())
    half, odd = divmod(sizes.total(), 2)
    if odd and _tossed(campaign, 2 * half)[0] == arm:
        half += 1
    return max(1, sizes[arm], min(half, sizes[arm] + sizes[""]))


def _tossed(campaign: Campaign, drawn: int) -> list[str]:
    """The arms in the order that settles a tie after this many draws. Seeded, so `team_size` knows it."""
    return random.Random(f"{campaign.seed} arm {drawn}").sample(Arm.values, 2)
