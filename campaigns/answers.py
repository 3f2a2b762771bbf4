"""Storing an answer. When `save_answer` returns, it is committed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from campaigns.assignment import quotas
from campaigns.design.drafts import protocol_of
from campaigns.models import Annotator, Assignment, Campaign, Judgment, Mark, Screen
from campaigns.prepared import insert, prepared, update
from campaigns.protocols.base import Protocol, Reading, Shown, whole_number
from campaigns.team.qualification import grade_test
from campaigns.team.timesheet import LONGEST_SCREEN_SECONDS, end_last_day, payable, require_seconds
from core.errors import Refusal
from core.text import UNSTORABLE

SKIP_REASONS = {
    "source": gettext_lazy("I do not understand the source"),
    "picture": gettext_lazy("The picture is missing or wrong"),
    "broken": gettext_lazy("The text is broken or in another language"),
    "other": gettext_lazy("Another reason"),
}
LONGEST_COMMENT = 2000


class Closed(Refusal):
    pass


class NotYours(Refusal):
    pass


@dataclass(frozen=True)
class SentAnswer:
    screen: str
    # The browser's name for this answer, so that sending it twice stores it once.
    key: str
    # Of a screen's answers, the one with the highest sequence stands, whenever it arrives.
    sequence: int
    answer: Mapping[str, Any] | None = None
    skip: str = ""
    comment: str = ""
    seconds: float | None = None
    # The positions of the translations that have a critical error.
    critical: Sequence[int] = ()

    @classmethod
    def from_json(cls, body: object) -> Self:
        try:
            answer = cls(**body)  # type: ignore[arg-type]
        except TypeError:
            raise Refusal("Send an object with screen, key, sequence, and answer or skip.") from None
        texts = (
            (answer.screen, 1, 64),
            (answer.key, 1, 64),
            (answer.skip, 0, 30),
            (answer.comment, 0, LONGEST_COMMENT),
        )
        if not all(
            isinstance(text, str) and low <= len(text) <= high and not UNSTORABLE.search(text)
            for text, low, high in texts
        ):
            raise Refusal(
                f"Screen, key, skip and comment are texts, a comment of up to {LONGEST_COMMENT} characters."
            )
        whole_number(answer.sequence, 1, 2**53, "The sequence")
        if not isinstance(answer.critical, list | tuple) or (answer.critical and answer.skip):
            raise Refusal("`critical` is a list of translations' positions, and goes with an answer.")
        if answer.seconds is not None:
            require_seconds(answer.seconds)
        if (answer.answer is None) != (answer.skip in SKIP_REASONS) or (
            answer.answer is not None and answer.skip
        ):
            raise Refusal(
                f"Send either an answer, or a skip with one of these reasons: {', '.join(SKIP_REASONS)}."
            )
        return answer


@prepared
def _given_screen(annotator_id: int, token: str) -> QuerySet[Any]:
    return (
        Screen.objects.select_related("task", "assignment")
        .filter(token=token, annotator=annotator_id)
        .annotate(picture_id=F("listing__picture"), campaign_state=F("task__campaign__state"))
    )


def save_answer(annotator: Annotator, answer: SentAnswer) -> Judgment:
    language = ""
    if isinstance(answer.answer, Mapping) and "text" in answer.answer:
        # Comparing texts can take seconds. It is done before the lock is taken, and its result is cached.
        language = annotator.campaign.listing_set.target_language
        for screen in _given_screen(annotator.pk, answer.screen):
            if (protocol := protocol_of(screen.task)).takes_text:
                protocol.reduce(answer.answer, Shown(screen.texts, False, language))
    with quotas.turn_of(annotator):
        return _store(annotator, answer, language)


def _store(annotator: Annotator, answer: SentAnswer, language: str) -> Judgment:
    campaign = annotator.campaign
    screen = next(iter(_given_screen(annotator.pk, answer.screen)), None)
    if screen is None:
        raise NotYours(_("This screen was not given to you."))
    first = not screen.answer_key
    before = None
    if not first:
        earlier = screen.judgments.select_related("screen__example")
        # Practice reveals the expected answer, so the first one stands.
        key = screen.answer_key if screen.kind == Screen.Kind.PRACTICE else answer.key
        stored = {judgment.key: judgment for judgment in earlier.filter(key__in=[key, screen.answer_key])}
        if key in stored:
            return stored[key]
        before = stored[screen.answer_key].seconds
    if screen.campaign_state == Campaign.State.CLOSED:
        raise Closed(_("This campaign has closed, so the answer was not stored."))

    protocol = protocol_of(screen.task)
    now = timezone.now()
    worked = payable(annotator, answer.seconds or 0, before or 0)
    # A correction adds to its screen's time: alone, it would make a careful annotator look hasty.
    seconds = answer.seconds if before is None else before + worked
    busy = seconds and min(seconds, LONGEST_SCREEN_SECONDS)
    shown = Shown(screen.texts, bool(screen.picture_id) and annotator.sees_pictures, language, busy)
    readings = [] if answer.answer is None else protocol.reduce(answer.answer, shown)
    flagged = {whole_number(at, 0, len(screen.texts) - 1, "A flagged position") for at in answer.critical}
    judgment = Judgment(
        screen=screen,
        key=answer.key,
        sequence=answer.sequence,
        answer=answer.answer,
        skip_reason=answer.skip,
        comment=answer.comment,
        critical=sorted(flagged) or None,
        seconds=seconds,
        passed=passed(screen, protocol, readings, bool(screen.picture_id)),
        answered_at=now,
    )
    insert([judgment])
    marks = [
        Mark(
            judgment=judgment,
            criterion=reading.criterion,
            candidate_id=screen.candidate_ids[reading.position]
            if screen.candidate_ids and reading.position is not None
            else None,
            position=reading.position,
            value=reading.value,
        )
        for reading in readings
    ]
    insert(marks)
    end_last_day(annotator, now)
    update(
        annotator,
        answer_count=annotator.answer_count + first,
        judgment_count=annotator.judgment_count + 1,
        seconds=annotator.seconds + worked,
        last_seen_at=now,
        lease_expires_at=quotas.lease_end(),
    )
    if answer.sequence > screen.sequence:
        update(screen, answer_key=answer.key, sequence=answer.sequence, skipped=bool(answer.skip))
        if screen.assignment:
            _keep_place(annotator, screen.assignment, first, bool(answer.skip))
        elif screen.kind == Screen.Kind.PRACTICE and campaign.pass_mark:
            grade_test(annotator)
    return judgment


def _keep_place(annotator: Annotator, assignment: Assignment, first: bool, skipped: bool) -> None:
    campaign = annotator.campaign
    if assignment.state != Assignment.State.HELD and not skipped and not annotator.excluded_at:
        quotas.retake(campaign, assignment)
    all_skipped = skipped and not assignment.screens.filter(skipped=False).exists()
    if all_skipped and assignment.state == Assignment.State.HELD:
        quotas.pass_on_skipped(campaign, assignment)
    if all_skipped and assignment.state == Assignment.State.RELEASED:
        update(assignment, state=Assignment.State.SKIPPED)
    if first:
        update(assignment, unanswered=assignment.unanswered - 1)


def passed(screen: Screen, protocol: Protocol, readings: Sequence[Reading], has_picture: bool) -> bool | None:
    if not readings:
        return False if screen.kind == Screen.Kind.PRACTICE else None
    if (example := screen.example) and example.answer is not None:
        expected = protocol.reduce(example.answer, Shown(example.texts, has_picture))
        return protocol.agrees(expected, readings, example.tolerance)
    if screen.degraded_position is not None and len(screen.texts) > 1:
        # Two positions show one candidate: the damaged copy, and the original that should beat it.
        damaged = screen.degraded_position
        copies = [
            reading
            for reading in readings
            if reading.position is not None
            and screen.candidate_ids[reading.position] == screen.candidate_ids[damaged]
        ]
        expected = [reading._replace(value=2 if reading.position == damaged else 1) for reading in copies]
        return protocol.agrees(expected, readings, 0)
    return None
