"""Simulated annotators, who go through the same leasing and answering as people. The demo uses them."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from accounts.links import new_secret
from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import Outlook, work_for
from campaigns.design.drafts import protocol_of
from campaigns.models import Annotator, Screen
from campaigns.prepared import update
from campaigns.protocols.base import Shown
from campaigns.team.annotators import start

# How good an annotator finds each text on a screen (or its listing, if it has none), from 0 to 1.
Opinion = Callable[[Screen], Sequence[float]]
# The positions of the texts in which they flag a critical error.
Flags = Callable[[Screen], Sequence[int]]


def answer_screen(
    annotator: Annotator, screen: Screen, opinion: Opinion, seconds: float = 5, critical: Sequence[int] = ()
) -> dict[str, Any]:
    shown = Shown(screen.texts, bool(screen.listing.picture_id) and annotator.sees_pictures)
    qualities = [min(1, max(0, quality)) for quality in opinion(screen)]
    answer = protocol_of(screen.task).answer_for(qualities, shown)
    if annotator.started_at:
        # Simulated time does not pass on the server's clock, which limits the time worked.
        update(annotator, started_at=annotator.started_at - timedelta(seconds=seconds))
    given = SentAnswer(
        screen.token, new_secret(), screen.sequence + 1, answer, seconds=seconds, critical=critical
    )
    save_answer(annotator, given)
    return answer


def simulate_block(
    annotator: Annotator,
    opinion: Opinion,
    seconds: Callable[[], float] = lambda: 5,
    flags: Flags = lambda screen: (),
) -> bool:
    """Answer the annotator's next screens. Returns whether more follow."""
    if not annotator.started_at:
        start(annotator, {})
    annotator.campaign.refresh_from_db()
    work = work_for(annotator)
    for screen in work.screens:
        answer_screen(annotator, screen, opinion, seconds(), flags(screen))
    return work.outlook == Outlook.MORE
