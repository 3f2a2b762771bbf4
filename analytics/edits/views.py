from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from analytics.edits.approvals import choose, set_approval
from analytics.edits.files import edits_response
from analytics.edits.selection import SHOWN, EditSelection, shown_edits, with_texts
from analytics.edits.sets import start_set_of_edits
from campaigns.access import access_campaign, system_names
from campaigns.edits import edits_of
from core.wording import counted
from web.pages import cleaned, page_of

EDITS_ON_A_PAGE = 20
LEFT = (
    "Bulk approval takes one edit for each output. It skips an unchanged one if it is flagged as "
    "critical, or if the checks found a wrong number, unit or term in it."
)


class ApprovalForm(forms.Form):
    """The button that was pressed."""

    approve = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1)
    undo = forms.IntegerField(required=False, min_value=1, max_value=2**63 - 1)
    # The ids of those that the page showed, since more may have come in.
    page = forms.RegexField(r"\A\d{1,18}( \d{1,18})*\Z", required=False, max_length=20 * EDITS_ON_A_PAGE)
    all = forms.ChoiceField(choices=[("approve", ""), ("undo", "")], required=False)


def edits(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    selection = EditSelection.checked(campaign, request.GET)
    page = page_of(request, with_texts(selection.edits(campaign)), EDITS_ON_A_PAGE)
    context = {
        "project": campaign.project,
        "campaign": campaign,
        "selection": selection,
        "systems": system_names(campaign),
        "choices": list(SHOWN),
        "total": edits_of(campaign).count(),
        "approved": EditSelection(show="approved").edits(campaign).count(),
        "has_markup": campaign.candidates.exclude(html="").exists(),
        "page": page,
        "rows": shown_edits(campaign, page),
    }
    return render(request, "edits/edits.html", context)


@require_POST
def approve(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, user = access_campaign(request.user, campaign_id), signed_in(request)
    selection, pressed = EditSelection.checked(campaign, request.GET), cleaned(ApprovalForm(request.POST))
    if pressed["approve"]:
        choose(campaign, pressed["approve"])
    elif pressed["undo"]:
        set_approval(user, campaign, selection, [pressed["undo"]], approved=False)
    elif pressed["all"] == "undo":
        undone = set_approval(user, campaign, selection, None, approved=False)
        messages.success(request, f"Withdrew {counted(undone, 'approval')}.")
    elif pressed["all"] or pressed["page"]:
        ids = None if pressed["all"] else list(map(int, pressed["page"].split()))
        done = f"Approved {counted(set_approval(user, campaign, selection, ids, approved=True), 'edit')}."
        rest = selection.edits(campaign) if ids is None else edits_of(campaign).filter(judgment__in=ids)
        messages.success(request, f"{done} {LEFT}" if rest.filter(approved=False).exists() else done)  # type: ignore[misc]
    back = f"{reverse('edits:edits', args=[campaign.pk])}?{request.GET.urlencode()}"
    one = pressed["approve"] or pressed["undo"]
    return redirect(f"{back}#edit-{one}" if one else back)


@require_POST
def make_set(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    return redirect(start_set_of_edits(signed_in(request), campaign, request.POST.get("use", "")))


def file(request: HttpRequest, campaign_id: int) -> HttpResponseBase:
    campaign = access_campaign(request.user, campaign_id)
    return edits_response(signed_in(request), campaign, request.GET.get("as", "tmx"))
