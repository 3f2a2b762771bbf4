from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from accounts.links import absolute_url
from analytics.erasure import consequences_of, erase_annotator, references_by_annotator
from analytics.quality import lists
from analytics.quality.assessment import QualityQuestion, by_annotator, count_flagged
from analytics.quality.forms import ReasonForm
from analytics.stats.quality.checks import LARGEST_CHANGE
from analytics.stored_results import answer
from campaigns.access import access_annotator, access_campaign
from campaigns.answers import SKIP_REASONS
from campaigns.assignment.status import status_of
from campaigns.design.questionnaire import parse_questionnaire, tally_questionnaire
from campaigns.models import Judgment
from campaigns.team import annotators
from campaigns.views.team import team_is_as_seen, team_state
from core.wording import counted
from web.pages import cleaned, page_of

REMARK = ~Q(comment="") | ~Q(skip_reason="")


def annotator_list(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    if team_is_as_seen(request, campaign):
        return HttpResponse(status=204)
    # Read before the annotators, so that the next poll notices anyone who joins in between.
    seen = team_state(campaign)
    found = answer(campaign, QualityQuestion())
    people = by_annotator(found.value)
    commented = Judgment.objects.filter(screen__task__campaign=campaign).exclude(comment="")
    comments = dict(commented.values_list("screen__annotator").annotate(Count("id")).order_by())
    rows = [
        (one, people.get(one.pk), comments.get(one.pk, 0) + (1 if one.feedback else 0))
        for one in campaign.annotators.select_related("engagement__person")
    ]
    rows.sort(key=lambda row: not (row[1] and row[1].flags))
    context = {
        "project": campaign.project,
        "campaign": campaign,
        "team_state": seen,
        "found": found,
        "flagged": count_flagged(campaign, found.value),
        "checked": any(
            one.known_answers.total or one.degraded.total or one.consistency.repeats
            for one in people.values()
        ),
        "largest_change": LARGEST_CHANGE,
        "page": page_of(request, rows, 100),
        "tallies": tally_questionnaire(campaign),
    }
    return render(request, "quality/annotators.html", context)


def annotator_page(request: HttpRequest, annotator_id: int) -> HttpResponse:
    annotator = access_annotator(request.user, annotator_id)
    campaign = annotator.campaign
    remarks = Judgment.objects.filter(REMARK, screen__annotator=annotator).select_related(
        "screen__listing", "screen__page"
    )
    page = page_of(request, remarks.order_by("-id"))
    practice = Judgment.objects.filter(screen__annotator=annotator, screen__kind="practice")
    context = {
        "project": campaign.project,
        "campaign": campaign,
        "annotator": annotator,
        "status": status_of(annotator),
        "is_decided": campaign.release_samples.filter(release__decided_at__isnull=False).exists(),
        "details": sorted(annotator.platform_details.items()),
        "link": absolute_url(request, annotator.path),
        "quality": by_annotator(answer(campaign, QualityQuestion()).value).get(annotator.pk),
        "practice": practice.aggregate(total=Count("passed"), right=Count("id", filter=Q(passed=True))),
        # In the order asked: PostgreSQL does not keep the order of an object's keys.
        "replies": [
            (question, annotator.questionnaire_answers[question])
            for question in parse_questionnaire(campaign.questionnaire)
            if question in annotator.questionnaire_answers
        ],
        "erasing": " ".join(consequences_of(references_by_annotator(annotator)).sentences()),
        "page": page,
        "remarks": [(judgment, SKIP_REASONS.get(judgment.skip_reason)) for judgment in page],
    }
    return render(request, "quality/annotator.html", context)


@require_POST
def exclude(request: HttpRequest, annotator_id: int) -> HttpResponse:
    annotator = access_annotator(request.user, annotator_id)
    annotators.exclude(signed_in(request), annotator, cleaned(ReasonForm(request.POST))["reason"])
    messages.success(request, f"{annotator} is excluded. Nothing was deleted, and you can restore them.")
    return redirect("quality:annotators", annotator.campaign_id)


@require_POST
def restore(request: HttpRequest, annotator_id: int) -> HttpResponse:
    annotator = access_annotator(request.user, annotator_id)
    restored = annotators.restore(signed_in(request), annotator, cleaned(ReasonForm(request.POST))["reason"])
    total = counted(restored.counted + restored.surplus, "judgment")
    message = f"{annotator} is restored. Counting again: {restored.counted:,} of their {total}."
    if restored.surplus:
        noun = annotator.campaign.quota_word
        message += f" For the other {restored.surplus:,}, the {noun}s have gone to other annotators."
    messages.success(request, message)
    return redirect("quality:annotators", annotator.campaign_id)


@require_POST
def erase(request: HttpRequest, annotator_id: int) -> HttpResponse:
    annotator = access_annotator(request.user, annotator_id)
    further = " ".join(erase_annotator(signed_in(request), annotator).sentences(done=True))
    messages.success(
        request, f"The personal data is erased. The judgments remain, under the name {annotator}. {further}"
    )
    return redirect("quality:annotator", annotator.pk)


def links(request: HttpRequest, campaign_id: int) -> HttpResponse:
    return lists.links_file(request, access_campaign(request.user, campaign_id))


def time_worked(request: HttpRequest, campaign_id: int) -> HttpResponse:
    return lists.time_file(request, access_campaign(request.user, campaign_id))
