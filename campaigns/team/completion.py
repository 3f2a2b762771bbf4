"""What a crowd worker takes back to their platform: a code and an address, or else what to do there."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.db.models import Q
from django.utils.translation import gettext as _

from campaigns.assignment.status import has_finished
from campaigns.models import Annotator, Campaign

PROLIFIC_PARAMETER = "PROLIFIC_PID"
TURK_PARAMETER = "workerId"
PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete?cc={code}"
PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")


@dataclass(frozen=True)
class Completion:
    code: str
    url: str


def completion_for(annotator: Annotator) -> Completion | None:
    campaign = annotator.campaign
    if not annotator.from_crowd:
        return None
    finished = has_finished(annotator)
    if finished:
        code = annotator.completion_code or campaign.completion_code
    elif annotator.failed_test or annotator.screened_out_code:
        code = annotator.screened_out_code or campaign.screened_out_code
    else:
        return None
    url = campaign.completion_url or (
        PROLIFIC_COMPLETION if campaign.crowd_parameter == PROLIFIC_PARAMETER else ""
    )
    # An address without the placeholder may hold the code for finishing, which those who failed must not get.
    usable = bool(code) if "{code}" in url else finished
    values = {**annotator.platform_details, campaign.crowd_parameter: annotator.platform_id, "code": code}
    url = PLACEHOLDER.sub(lambda found: quote(values.get(found[1], ""), safe=""), url) if usable else ""
    return Completion(code, url) if code or url else None


def keep_earned_codes(campaign: Campaign, new_settings: Mapping[str, Any]) -> None:
    """Call it before the codes change. The pay file must give the code that a worker handed in."""
    earners = {"completion_code": Q(stop=Annotator.Stop.FINISHED), "screened_out_code": Q(failed_test=True)}
    for name, earned in earners.items():
        old = getattr(campaign, name)
        if new_settings.get(name, old) != old:
            campaign.annotators.filter(earned, from_crowd=True, **{name: ""}).update(**{name: old})


def advice_without_code(campaign: Campaign) -> str:
    """For whoever is turned away. Empty if no platform waits for them."""
    if campaign.crowd_parameter == PROLIFIC_PARAMETER:
        step = _("Please go back to Prolific and return your submission.")
    elif campaign.crowd_parameter == TURK_PARAMETER:
        step = _("Please go back to Mechanical Turk and return the HIT.")
    elif campaign.crowd_parameter or campaign.completion_code or campaign.completion_url:
        step = _("Please go back to the platform that sent you here and return the task.")
    else:
        return ""
    return (
        step + " " + _("You need no code for that. If you have spent time here, tell the researcher there.")
    )
