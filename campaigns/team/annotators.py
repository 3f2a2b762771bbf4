"""Who annotates: links, exclusion and erasure."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from django.db import transaction
from django.utils import timezone

from accounts.links import new_secret
from accounts.models import User
from campaigns.annotator_log import erase_reasons, record_about
from campaigns.assignment import quotas
from campaigns.assignment.arms import draw_arm
from campaigns.lifecycle import note_change
from campaigns.models import Annotator, Assignment, Campaign, Judgment, Screen
from campaigns.protocols import TAKING_TEXT
from campaigns.records import COUNTED, judgments_of
from core.errors import Refusal
from core.rules import UNNAMED_ANNOTATOR
from web.uniqueness import refusing_duplicates
from worker.results import forget

MOST_AT_ONCE = 1000
LONGEST_NAME = 200
PSEUDONYM = "Annotator "  # before a number
ERASED = "the reason was erased"


def lock_campaign(campaign: Campaign) -> None:
    """Make changes to the team take turns."""
    campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update(no_key=True))


def pseudonyms(campaign: Campaign, number: int) -> list[str]:
    taken = set(campaign.annotators.values_list("name", flat=True))
    free = (name for n in count(1) if (name := f"{PSEUDONYM}{n}") not in taken)
    return [next(free) for _ in range(number)]


@transaction.atomic
def add_annotators(
    campaign: Campaign, number: int = 0, names: Sequence[str] = (), group: str = ""
) -> list[Annotator]:
    """One for each name or, without names, `number` with pseudonyms."""
    lock_campaign(campaign)
    if campaign.state == Campaign.State.CLOSED:
        raise Refusal("This campaign has closed, so it takes no more annotators.")
    if not 1 <= (len(names) or number) <= MOST_AT_ONCE:
        raise Refusal(f"Add from 1 to {MOST_AT_ONCE} annotators at a time.")
    if any(len(name) > LONGEST_NAME for name in names):
        raise Refusal(f"A name has {LONGEST_NAME} characters at most.")
    _refuse_nobodys_name(*names)
    uses = Counter([*names, *campaign.annotators.values_list("name", flat=True)])
    if twice := [name for name in names if uses[name] > 1]:
        raise Refusal(f"Two annotators would be called {twice[0]}. Give each a name of their own.")
    return Annotator.objects.bulk_create(
        Annotator(campaign=campaign, name=name, group=group) for name in names or pseudonyms(campaign, number)
    )


def _refuse_nobodys_name(*names: str) -> None:
    """The statistics take this name for any number of people, and would trust one person too much."""
    if UNNAMED_ANNOTATOR in names:
        raise Refusal(f"“{UNNAMED_ANNOTATOR}” stands for unnamed annotators. Choose another name.")


def edit_annotator(annotator: Annotator, name: str, group: str) -> None:
    if not annotator.campaign.imported:
        _refuse_nobodys_name(name)
    annotator.name, annotator.group = name, group
    with refusing_duplicates(f"Another annotator is called {name}."):
        annotator.save(update_fields=["name", "group"])
    note_change(annotator.campaign)


@transaction.atomic
def start(annotator: Annotator, questionnaire_answers: Mapping[str, str], reading_seconds: float = 0) -> None:
    """Note that they began. The arm is drawn now, as links that nobody uses would unbalance the arms."""
    campaign = annotator.campaign
    lock_campaign(campaign)
    quotas.lock(annotator)
    if annotator.started_at:
        return
    if campaign.picture_arms and not annotator.arm:
        annotator.arm = draw_arm(campaign)
    annotator.started_at = annotator.last_seen_at = timezone.now()
    annotator.questionnaire_answers = dict(questionnaire_answers)
    annotator.seconds = annotator.clock_offset = reading_seconds
    # A crowd worker counts towards the cap for as long as they have a lease.
    annotator.lease_expires_at = quotas.lease_end()
    annotator.save()


def revoke(user: User | None, annotator: Annotator) -> None:
    """Stop the link from working. Finished listings still count."""
    annotator.revoked = True
    annotator.save(update_fields=["revoked"])
    if annotator.campaign.is_running:
        quotas.release_unfinished(annotator)
    _note(user, annotator, "revoked the link of")


def renew_link(user: User | None, annotator: Annotator) -> None:
    # With no guesses left, a crowd worker's submission id does not lead to the new link.
    annotator.revoked, annotator.secret, annotator.guesses_left = False, new_secret(), 0
    annotator.save(update_fields=["revoked", "secret", "guesses_left"])
    _note(user, annotator, "made a new link for")


def exclude(user: User, annotator: Annotator, reason: str) -> None:
    """Leave their judgments out and return their listings to the pool. Nothing is deleted."""
    if not reason.strip():
        raise Refusal("Say why this annotator is excluded: the report gives the reason.")
    annotator.excluded_at, annotator.exclusion_reason = timezone.now(), reason.strip()
    annotator.save(update_fields=["excluded_at", "exclusion_reason"])
    quotas.release_all(annotator, annotator.assignments.all(), Assignment.State.EXCLUDED)
    _note(user, annotator, "excluded", reason)


@dataclass(frozen=True)
class Restored:
    """Of an annotator's judgments, those that count again and those whose listing others have taken."""

    counted: int
    surplus: int


def restore(user: User, annotator: Annotator, reason: str = "") -> Restored:
    """Count their judgments again, except where others have filled a listing's quota since."""
    annotator.excluded_at, annotator.exclusion_reason = None, ""
    annotator.save(update_fields=["excluded_at", "exclusion_reason"])
    quotas.retake_all(annotator, annotator.assignments.filter(state=Assignment.State.EXCLUDED))
    _note(user, annotator, "restored", reason)
    theirs = judgments_of(annotator.campaign).filter(
        screen__annotator=annotator, screen__kind=Screen.Kind.WORK
    )
    counts = Counter(theirs.values_list("status", flat=True))  # type: ignore[misc]
    return Restored(counts[COUNTED], counts["surplus"] + counts["unfinished"])


def erase(user: User, annotator: Annotator) -> None:
    """Remove what could identify the person. The judgments stay, under a pseudonym."""
    with transaction.atomic():
        lock_campaign(annotator.campaign)
        if not re.fullmatch(f"{PSEUDONYM}[0-9]+", annotator.name):
            annotator.name = pseudonyms(annotator.campaign, 1)[0]
        annotator.platform_id = annotator.feedback = ""
        annotator.platform_details, annotator.questionnaire_answers = {}, {}
        # A lead may have named them there, and the log repeats it.
        annotator.exclusion_reason = ERASED if annotator.exclusion_reason else ""
        erase_reasons(Annotator.objects.filter(pk=annotator.pk))
        annotator.save(
            update_fields=[
                "name",
                "platform_id",
                "feedback",
                "platform_details",
                "questionnaire_answers",
                "exclusion_reason",
            ]
        )
        judgments = Judgment.objects.filter(screen__annotator=annotator)
        judgments.exclude(comment="").update(comment="")
        edits = judgments.filter(answer__has_key="text")
        if not annotator.campaign.imported:
            edits = edits.filter(screen__task__protocol__in=TAKING_TEXT)
        edits.update(answer={"text": None})
        annotator.campaign.approved_edits.filter(judgment__screen__annotator=annotator).delete()
        if annotator.person:
            annotator.engagement.delete()
        # An imported campaign's file holds the name too. Without its campaign, the sweeper deletes it.
        annotator.campaign.uploads.update(campaign=None, imported=True)
    revoke(user, annotator)
    _note(user, annotator, "erased the personal data of")
    # Stored results may hold the name.
    forget(annotator.campaign)


def _note(user: User | None, annotator: Annotator, deed: str, reason: str = "") -> None:
    note_change(annotator.campaign)
    record_about(user, annotator, deed, reason)
