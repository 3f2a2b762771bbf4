"""One open link for many annotators, as crowd platforms want it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.links import absolute_url, new_secret
from campaigns.annotators import lock_campaign, pseudonyms, start
from campaigns.models import Annotator, Campaign
from campaigns.places import current_needs, expire_leases
from core.errors import Refusal

SETTINGS = (
    "crowd_size",
    "crowd_listings",
    "crowd_parameter",
    "completion_code",
    "screened_out_code",
    "completion_url",
)
PROLIFIC_PARAMETER = "PROLIFIC_PID"
PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete?cc={code}"
# What Prolific and Mechanical Turk send beside the participant's id. It is kept for settling payments.
DETAILS = ("STUDY_ID", "SESSION_ID", "assignmentId", "hitId")


@dataclass(frozen=True)
class Completion:
    code: str
    url: str


def set_open_link(campaign: Campaign, **settings: Any) -> None:
    """Make the open link, or change its settings."""
    url = settings.get("completion_url", "")
    if url and not url.startswith(("https://", "http://")):
        raise Refusal("The return address must start with https:// or http://.")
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


def participant_id(campaign: Campaign, parameters: Mapping[str, Any]) -> str:
    """Empty if the campaign expects none."""
    if not campaign.crowd_parameter:
        return ""
    given = parameters.get(campaign.crowd_parameter, "").strip()
    if not given or "{{" in given or len(given) > 200 or not given.isprintable():
        raise Refusal(
            _("This link lacks your participant id. Please open the study from the platform's own page.")
        )
    return given


def require_room(campaign: Campaign) -> None:
    """Refuse a newcomer who would get no place or no work."""
    if campaign.state == Campaign.State.OPEN:
        # If those who gave up hold all the work, only a newcomer is there to notice.
        expire_leases(campaign)
    _check_room(campaign)


def _check_room(campaign: Campaign) -> None:
    if campaign.state != Campaign.State.OPEN:
        raise Refusal(_("This study is not taking participants at the moment."))
    # Someone who was excluded or failed the test leaves their place to another.
    joined = campaign.annotators.filter(from_crowd=True, excluded_at=None, failed_test=False).count()
    work_left = current_needs(campaign).filter(taken__lt=F("quota")).exists()
    if joined >= campaign.crowd_size or not work_left:
        raise Refusal(_("This study has all the participants it needs. Thank you for your interest."))


def join(
    campaign: Campaign, parameters: Mapping[str, Any], questionnaire_answers: Mapping[str, str]
) -> Annotator:
    platform_id = participant_id(campaign, parameters)
    with transaction.atomic():
        lock_campaign(campaign)
        if platform_id and (known := campaign.annotators.filter(platform_id=platform_id).first()):
            return known
        _check_room(campaign)
        annotator = campaign.annotators.create(
            name=pseudonyms(campaign, 1)[0],
            from_crowd=True,
            platform_id=platform_id,
            platform_details={
                name: parameters[name][:200] for name in DETAILS if parameters.get(name, "\0").isprintable()
            },
        )
        start(annotator, questionnaire_answers)
    return annotator


def completion_for(annotator: Annotator) -> Completion | None:
    campaign = annotator.campaign
    code = campaign.screened_out_code if annotator.failed_test else campaign.completion_code
    url = campaign.completion_url or (
        PROLIFIC_COMPLETION if campaign.crowd_parameter == PROLIFIC_PARAMETER else ""
    )
    # An address without the placeholder may hold the code for finishing, which those who failed must not get.
    usable = bool(code) if "{code}" in url else not annotator.failed_test
    url = url.replace("{code}", quote(code, safe="")) if usable else ""
    return Completion(code, url) if annotator.from_crowd and (code or url) else None
