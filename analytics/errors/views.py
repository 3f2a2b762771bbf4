from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from analytics.downloads import exhibit_response
from analytics.errors.counts import COMMENT, CRITICAL, ERROR, FLAG, AllErrors, RemarkSelection
from analytics.errors.shown import shown_remarks
from analytics.errors.tables import error_tables
from analytics.stored_results import answer, ready
from campaigns.access import access_campaign, system_names
from web.pages import page_of

REMARKS_ON_A_PAGE = 20
TITLES = {
    "": "Errors, flags and comments",
    ERROR: "Marked errors",
    CRITICAL: "Critical errors",
    FLAG: "Flagged as critical",
    COMMENT: "Comments",
}


def errors(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    found = answer(campaign, AllErrors())
    context = {
        "project": campaign.project,
        "campaign": campaign,
        "found": found,
        "tables": error_tables(campaign, found.value) if found.value else [],
        "files": reverse("errors:errors", args=[campaign.pk]) + "files/",
    }
    return render(request, "errors/errors.html", context)


def file(request: HttpRequest, campaign_id: int, name: str) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    tables = error_tables(campaign, ready(answer(campaign, AllErrors())))
    return exhibit_response(request, campaign, tables, name)


def remarks(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    selection = RemarkSelection.checked(campaign, request.GET)
    found = answer(campaign, selection)
    page = page_of(request, found.value.places if found.value else (), REMARKS_ON_A_PAGE)
    named = ": ".join(filter(None, (selection.severity, selection.category)))
    context = {
        "project": campaign.project,
        "campaign": campaign,
        "found": found,
        "selection": selection,
        "title": named or TITLES[selection.kind],
        "kinds": {} if named else TITLES,
        "systems": system_names(campaign),
        "page": page,
        "rows": list(shown_remarks(campaign, page)),
    }
    return render(request, "errors/remarks.html", context)
