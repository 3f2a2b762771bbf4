"""One open link for many annotators, as crowd platforms want it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from accounts.links import absolute_url, new_secret
from campaigns.assignment.quotas import current_quotas, expire_leases
from campaigns.assignment.status import counted_towards_cap, has_finished
from campaigns.models import Annotator, Campaign
from campaigns.team.annotators import lock_campaign, pseudonyms, start
from campaigns.team.completion import PROLIFIC_PARAMETER, advice_without_code, keep_earned_codes
from core.errors import Refusal

SETTINGS = (
    "crowd_size",
    "crowd_listings",
    "crowd_parameter",
    "completion_code",
    "screened_out_code",
    "completion_url",
)
# What Prolific and Mechanical Turk send beside the participant's id.
DETAILS = ("STUDY_ID", "SESSION_ID", "assignmentId", "hitId")
# A worker's id is known to every study that they join. These ids are known only to this one.
SUBMISSION_IDS = ("SESSION_ID", "assignmentId")
# No placeholder that a platform left unfilled looks like this.
SUBMISSION_ID = re.compile(r"(?=.*\d)[\w-]{10,}")
MOST_PARAMETERS = 20
LONGEST_VALUE = 200
PARAMETER_NAME = re.compile(r"[\w.-]{1,50}")


class TurnedAway(Refusal):
    """`advice` says what to do next."""

    def __init__(self, message: str, advice: str) -> None:
        super().__init__(message)
        self.advice = advice


class Revoked(TurnedAway):
    def __init__(self, annotator: Annotator) -> None:
        # Someone who has finished is owed their pay, and must not give the task back.
        advice = "" if has_finished(annotator) else advice_without_code(annotator.campaign)
        super().__init__(
            _("This link does not work."), advice or _("Ask the person who sent it for a new one.")
        )


@transaction.atomic
def set_open_link(campaign: Campaign, **settings: Any) -> None:
    """Make the open link, or change its settings."""
    url = settings.get("completion_url", "")
    if url and not url.startswith(("https://", "http://")):
        raise Refusal("The return address must start with https:// or http://.")
    keep_earned_codes(campaign, settings)
    for name, value in settings.items():
        setattr(campaign, name, value)
    campaign.crowd_secret = campaign.crowd_secret or new_secret()
    campaign.save(update_fields=[*settings, "crowd_secret"])


def remove_open_link(campaign: Campaign) -> None:
    """Let nobody else in. Those who have joined keep their own links."""
    campaign.crowd_secret = ""
    campaign.save(update_fields=["crowd_secret"])


def open_link_of(request: HttpRequest, campaign: Campaign) -> str:
    """The address to give the platform, if there is one. Prolific fills in the placeholders."""
    if not campaign.crowd_secret:
        return ""
    link = absolute_url(request, reverse("annotate:open_link", args=[campaign.crowd_secret]))
    if campaign.crowd_parameter == PROLIFIC_PARAMETER:
        link += "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in (PROLIFIC_PARAMETER, *DETAILS[:2]))
    return link


def is_preview(parameters: Mapping[str, Any]) -> bool:
    return parameters.get("assignmentId") == "ASSIGNMENT_ID_NOT_AVAILABLE"


def is_usable(value: str) -> bool:
    """A placeholder that the platform did not fill in is no value."""
    return bool(value) and value.isprintable() and "{{" not in value and "${" not in value


def participant_id(campaign: Campaign, parameters: Mapping[str, Any]) -> str:
    """Empty if the campaign expects none or the link lacks it."""
    given = parameters.get(campaign.crowd_parameter, "").strip() if campaign.crowd_parameter else ""
    return given if is_usable(given) and len(given) <= LONGEST_VALUE else ""


def _details(campaign: Campaign, parameters: Mapping[str, Any]) -> dict[str, str]:
    kept = [
        name
        for name in sorted(parameters, key=lambda name: name not in DETAILS)
        if name != campaign.crowd_parameter and PARAMETER_NAME.fullmatch(name) and is_usable(parameters[name])
    ]
    return {name: parameters[name][:LONGEST_VALUE] for name in kept[:MOST_PARAMETERS]}


def returning(campaign: Campaign, parameters: Mapping[str, Any], secrets: Sequence[str]) -> Annotator | None:
    """Who comes back, if anyone. `secrets` are those of the personal links that their browser holds.

    An id alone opens nothing, since others know it.
    """
    if platform_id := participant_id(campaign, parameters):
        known = campaign.annotators.filter(platform_id__iexact=platform_id).first()
    else:
        known = campaign.annotators.filter(secret__in=secrets).first()
    if known is None:
        return None
    holds_link = any(constant_time_compare(known.secret, secret) for secret in secrets)
    if not holds_link and not _same_submission(known, parameters):
        raise TurnedAway(
            _("This id has already started, in another browser."),
            _(
                "Continue in that browser, or copy your personal link from its Help to this one. If you "
                "have neither, ask the researcher for it through your platform. Your answers are saved."
            ),
        )
    if known.revoked:
        raise Revoked(known)
    return known


def _same_submission(annotator: Annotator, parameters: Mapping[str, Any]) -> bool:
    """A wrong submission id uses up a guess, since a platform's ids need not be random."""
    offered = {name: parameters[name] for name in SUBMISSION_IDS if parameters.get(name)}
    if not offered or not annotator.guesses_left:
        return False
    if any(
        constant_time_compare(annotator.platform_details.get(name, ""), value)
        and _is_theirs_alone(annotator, name)
        for name, value in offered.items()
    ):
        return True
    Annotator.objects.filter(pk=annotator.pk, guesses_left__gt=0).update(guesses_left=F("guesses_left") - 1)
    return False


def _is_theirs_alone(annotator: Annotator, name: str) -> bool:
    """A link that was set up wrongly sends everyone the same value, or a copy of one that others know."""
    details = annotator.platform_details
    value = details[name]
    known = {annotator.platform_id, *(details[other] for other in details.keys() - SUBMISSION_IDS)}
    everyones = annotator.campaign.annotators.values_list("platform_details", flat=True)
    senders = sum(theirs.get(name) == value for theirs in everyones)
    return bool(SUBMISSION_ID.fullmatch(value)) and value not in known and senders == 1


def require_room(campaign: Campaign, parameters: Mapping[str, Any]) -> None:
    """Refuse a newcomer if the crowd is full or no work is left."""
    _free_abandoned_work(campaign)
    _check_room(campaign, parameters)


def _free_abandoned_work(campaign: Campaign) -> None:
    # Leases expire only when somebody asks for work, and all who were at work may have left.
    if campaign.state == Campaign.State.OPEN:
        expire_leases(campaign)


def _check_room(campaign: Campaign, parameters: Mapping[str, Any]) -> None:
    advice = advice_without_code(campaign)
    if advice and not participant_id(campaign, parameters):
        # Without an id, this may be someone who is half done and has changed device.
        advice += " " + _(
            "If you have already started, continue in that browser or ask for your personal link."
        )
    if campaign.state != Campaign.State.OPEN:
        raise TurnedAway(_("This study is not taking participants at the moment."), advice)
    work_left = current_quotas(campaign).filter(taken__lt=F("places")).exists()
    if counted_towards_cap(campaign).count() >= campaign.crowd_size or not work_left:
        raise TurnedAway(
            _("This study has all the participants it needs. Thank you for your interest."), advice
        )


def secret_for(campaign: Campaign, parameters: Mapping[str, Any], nonce: str) -> str:
    """The link that one showing of the welcome page leads to, however often its Start is pressed."""
    joiner = f"{campaign.pk} {nonce} {participant_id(campaign, parameters)}"
    return salted_hmac("crowd link", joiner, algorithm="sha256").hexdigest()[:32]


def join(
    campaign: Campaign,
    parameters: Mapping[str, Any],
    questionnaire_answers: Mapping[str, str],
    secret: str = "",
    cookie: str = "",
    reading_seconds: float = 0,
    typed_id: bool = False,
) -> Annotator:
    """A newcomer gets the link with this `secret`. `cookie` is that of a link which their browser holds."""
    secret = secret or new_secret()
    # Before the transaction too, whose rollback would give back a wrong guess.
    if known := returning(campaign, parameters, [secret, cookie]):
        return known
    _free_abandoned_work(campaign)
    with transaction.atomic():
        lock_campaign(campaign)
        if known := returning(campaign, parameters, [secret, cookie]) or returning(campaign, {}, [secret]):
            return known
        _check_room(campaign, parameters)
        annotator = campaign.annotators.create(
            name=pseudonyms(campaign, 1)[0],
            secret=secret,
            from_crowd=True,
            platform_id=participant_id(campaign, parameters),
            platform_details=_details(campaign, parameters),
        )
        if typed_id:
            # A link without their id is the same for everyone, and so is any submission id in it.
            annotator.guesses_left = 0
            annotator.save(update_fields=["guesses_left"])
        start(annotator, questionnaire_answers, reading_seconds)
    return annotator
