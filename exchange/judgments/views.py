from django.http import HttpRequest, HttpResponseBase

from accounts.access import signed_in
from campaigns.access import access_campaign
from exchange.judgments.exporting import export_response


def export(request: HttpRequest, campaign_id: int) -> HttpResponseBase:
    campaign = access_campaign(request.user, campaign_id)
    format, criterion = request.GET.get("as", "csv"), request.GET.get("criterion", "")
    return export_response(signed_in(request), campaign, format, criterion)
