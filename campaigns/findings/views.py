from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import is_viewer, signed_in
from campaigns.access import access_campaign
from campaigns.findings import confirming, downloads
from campaigns.findings.forms import BaselineForm, SettingsForm
from checking.findings import FindingSelection
from checking.glossary import entries_of
from checking.status import change_settings, kept_checked
from listings.access import access_set
from translation.checks import CHECKS
from web.pages import cleaned, page_of, posted

FINDINGS_ON_A_PAGE = 25


def checks(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id)
    status = kept_checked(listing_set)
    form = SettingsForm(posted(request), status.settings)
    if form.is_valid():
        change_settings(listing_set, **form.settings())
        return redirect("findings:checks", set_id)
    selection = FindingSelection.named(status, request.GET)
    counts = selection.counts()
    applied = [check for check in CHECKS if any(check in own for own in counts.values())]
    columns = [check for check in applied if any(own.get(check) for own in counts.values())]
    rows = [
        (run, [(check, counts[run.pk].get(check)) for check in columns], sum(counts[run.pk].values()))
        for run in status.checked_runs
        if run.pk in counts and not (selection.only_new and run == status.baseline)
    ]
    page, outcomes = (
        page_of(request, selection.in_context, FINDINGS_ON_A_PAGE),
        confirming.outcomes_in(listing_set),
    )
    context = {
        "project": listing_set.project,
        "set": listing_set,
        "status": status,
        "selection": selection,
        "columns": columns,
        "clean": [check for check in applied if check not in columns],
        "rows": rows,
        "page": page,
        "findings": [(one, outcomes.get(confirming.identity_of(one))) for one in page],
        "most_to_confirm": confirming.MOST_FINDINGS,
        "has_glossary": entries_of(listing_set.project).exists(),
        "form": form,
    }
    return render(request, "findings/checks.html", context)


@require_POST
def baseline(request: HttpRequest, set_id: int) -> HttpResponse:
    listing_set = access_set(request.user, set_id)
    chosen = change_settings(listing_set, baseline_id=cleaned(BaselineForm(request.POST))["baseline"])
    return redirect(reverse("findings:checks", args=[set_id]) + ("?new=1" if chosen.baseline_id else ""))


def download(request: HttpRequest, set_id: int) -> HttpResponseBase:
    status = kept_checked(access_set(request.user, set_id))
    return downloads.findings_file(FindingSelection.named(status, request.GET))


@require_POST
def confirm(request: HttpRequest, set_id: int) -> HttpResponse:
    status = kept_checked(access_set(request.user, set_id))
    campaign = confirming.start_confirming(signed_in(request), FindingSelection.named(status, request.GET))
    messages.success(request, "The campaign is open. Send the annotator their link, or add more annotators.")
    return redirect(campaign)


def confirmations(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id, viewers=True)
    context = {
        "project": campaign.project,
        "campaign": campaign,
        "rows": confirming.confirmations_of(campaign),
    }
    page = "for_viewer" if is_viewer(request.user, campaign.project) else "confirmations"
    return render(request, f"findings/{page}.html", context)


def confirmations_file(request: HttpRequest, campaign_id: int) -> HttpResponseBase:
    return downloads.confirmations_file(access_campaign(request.user, campaign_id))
