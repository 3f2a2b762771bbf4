"""What a lead is told to do so that people come."""

from collections.abc import Sequence

from campaigns.models import Annotator, Campaign

SEND_LINKS = "Send each annotator their link."


def how_to_invite(campaigns: Sequence[Campaign], if_linked: str = SEND_LINKS) -> str:
    """For one campaign, or for a catalogue's languages together."""
    if Annotator.objects.filter(campaign__in=campaigns, revoked=False).exists():
        return if_linked
    if any(campaign.crowd_secret for campaign in campaigns):
        return "Pass on the open link."
    return "Add annotators next."
