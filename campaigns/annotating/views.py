from dataclasses import asdict

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET, require_POST

from accounts.links import absolute_url
from campaigns.access import annotator_of_link, campaign_of_open_link, picture_of_link
from campaigns.annotating.forms import FeedbackForm, WelcomeForm
from campaigns.annotating.payload import describe_receipt, describe_screens, page_settings
from campaigns.annotating.replies import by_link, json_body, speak
from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import Outlook, work_for
from campaigns.design.drafts import protocol_of
from campaigns.models import Annotator, Campaign, Judgment, Screen
from campaigns.team import annotators, crowd, timesheet
from campaigns.team.completion import advice_without_code, completion_for
from core.errors import Refusal
from listings.pictures import picture_response
from web.pages import cleaned, posted

# How far Back reaches after a reload.
HISTORY = 10
LONGEST_FEEDBACK = 20_000


def _annotator(request: HttpRequest, secret: str) -> Annotator:
    annotator = annotator_of_link(secret)
    speak(request, annotator.campaign)
    return annotator


def welcome(
    request: HttpRequest, campaign: Campaign, form: WelcomeForm | None, shared_link: bool = False
) -> HttpResponse:
    """The annotator's first page. Without a form, it only describes the work."""
    first_task = campaign.tasks.first()
    guide = protocol_of(first_task).prompt(False)["guide"] if first_task else ""
    context = {"campaign": campaign, "form": form, "guide": guide, "shared_link": shared_link}
    return render(request, "annotate/welcome.html", context)


@by_link
def page(request: HttpRequest, secret: str) -> HttpResponse:
    """Nothing happens on a GET, since mail and chat programs fetch links to preview them."""
    if revoked := Annotator.objects.filter(secret=secret, revoked=True, from_crowd=True).first():
        speak(request, revoked.campaign)
        raise crowd.Revoked(revoked)
    annotator = _annotator(request, secret)
    campaign = annotator.campaign
    if not annotator.started_at:
        if campaign.state != Campaign.State.OPEN:
            end = page_settings(campaign)["words"]["ends"][work_for(annotator).outlook]
            return render(request, "annotate/notice.html", {"message": end[0], "more": end[1]})
        form = WelcomeForm(campaign, posted(request))
        if not form.is_valid():
            return welcome(request, campaign, form)
        annotators.start(annotator, form.answers(), form.reading_seconds())
    if request.method == "POST":
        return redirect(annotator.path)
    routes = ("screens", "answers", "time", "feedback")
    urls = {name: reverse(f"annotate:{name}", args=[secret]) for name in routes}
    context = {
        "campaign": campaign,
        "settings": page_settings(campaign, annotator.sees_pictures, **urls),
        "own_link": absolute_url(request, annotator.path) if annotator.from_crowd else "",
    }
    return render(request, "annotate/page.html", context)


@by_link
@require_POST
@gzip_page
def screens(request: HttpRequest, secret: str) -> HttpResponse:
    annotator = _annotator(request, secret)
    campaign, wishes = annotator.campaign, json_body(request)
    if not isinstance(wishes, dict) or not annotator.started_at:
        raise Refusal("Open the link and press Start first.")
    if wishes.get("beyond_share"):
        Annotator.objects.filter(pk=annotator.pk).update(beyond_share=True)
    timesheet.write_off_breaks(annotator)
    work = work_for(annotator)
    wants_history = wishes.get("history") and campaign.state == Campaign.State.OPEN
    history = _history(annotator, work.screens) if wants_history else []

    link = annotator.path

    def picture_url(listing_id: int, number: int, _picture_id: int) -> str:
        return f"{link}pictures/{listing_id}/" + (f"{number}/" if number > 1 else "")

    given = {judgment.screen.token: judgment for judgment in history}
    # On a page, answers may have been given in any order.
    shown = sorted([judgment.screen for judgment in history] + work.screens, key=lambda screen: screen.pk)
    reply = describe_screens(campaign, shown, picture_url if annotator.sees_pictures else None)
    for described in reply["screens"]:
        if judgment := given.get(described["token"]):
            described["given"] = {
                "answer": judgment.answer,
                "skip": judgment.skip_reason,
                "comment": judgment.comment,
                "critical": judgment.critical or [],
            }
    over = not work.screens and work.outlook in (Outlook.DONE, Outlook.FAILED, Outlook.CLOSED)
    completion = completion_for(annotator) if over else None
    turned_away = (
        over and annotator.from_crowd and not completion and annotator.stop != Annotator.Stop.FINISHED
    )
    return JsonResponse(
        reply
        | {
            "outlook": work.outlook,
            "done": annotator.answer_count,
            "later": work.later,
            "completion": asdict(completion) if completion else None,
            "advice": advice_without_code(campaign) if turned_away else "",
        }
    )


def _history(annotator: Annotator, pending: list[Screen]) -> list[Judgment]:
    answered = annotator.screens.filter(sequence__gt=0).exclude(kind=Screen.Kind.PRACTICE)
    last = list(answered.order_by("-id")[:HISTORY])
    if pages := {screen.page_id for screen in last + pending} - {None}:
        last += answered.filter(page__in=pages)
    keys = {screen.pk: screen.answer_key for screen in last}
    judgments = Judgment.objects.filter(screen__in=keys).select_related("screen").order_by("screen_id")
    return [judgment for judgment in judgments if judgment.key == keys[judgment.screen_id]]


@by_link
@require_POST
def answers(request: HttpRequest, secret: str) -> HttpResponse:
    annotator = _annotator(request, secret)
    return JsonResponse(describe_receipt(save_answer(annotator, SentAnswer.from_json(json_body(request)))))


@by_link
@require_POST
def time(request: HttpRequest, secret: str) -> HttpResponse:
    annotator, body = _annotator(request, secret), json_body(request)
    seconds = body.get("seconds") if isinstance(body, dict) else None
    timesheet.add_time(annotator, timesheet.require_seconds(seconds))
    return JsonResponse({"stored": True})


@by_link
@require_POST
def feedback(request: HttpRequest, secret: str) -> HttpResponse:
    annotator, body = _annotator(request, secret), json_body(request)
    text = cleaned(FeedbackForm(body if isinstance(body, dict) else {}))["text"]
    if text not in annotator.feedback:
        annotator.feedback = f"{annotator.feedback}\n\n{text}".strip()[-LONGEST_FEEDBACK:]
    annotator.save(update_fields=["feedback"])
    return JsonResponse({"stored": True})


@by_link
@require_GET
def picture(request: HttpRequest, secret: str, listing_id: int, number: int = 1) -> HttpResponseBase:
    return picture_response(picture_of_link(secret, listing_id, number))


@by_link
def open_link(request: HttpRequest, secret: str) -> HttpResponse:
    campaign = campaign_of_open_link(secret)
    speak(request, campaign)
    parameters = request.GET.dict()
    if crowd.is_preview(parameters):
        return welcome(request, campaign, None, shared_link=True)
    # A survey link on Mechanical Turk, for one, carries no id.
    asks_id = bool(campaign.crowd_parameter) and not crowd.participant_id(campaign, parameters)
    form = WelcomeForm(campaign, posted(request), asks_id)
    cookie = request.COOKIES.get("annotator", "").replace("\0", "")
    if form.is_valid():
        if asks_id:
            parameters[campaign.crowd_parameter] = form.cleaned_data["platform_id"]
        own = crowd.secret_for(campaign, parameters, form.nonce)
        annotator = crowd.join(
            campaign, parameters, form.answers(), own, cookie, form.reading_seconds(), typed_id=asks_id
        )
    elif known := crowd.returning(campaign, parameters, [cookie]):
        annotator = known
    else:
        crowd.require_room(campaign, parameters)
        return welcome(request, campaign, form, shared_link=True)
    response = redirect(annotator.path)
    response.set_cookie(
        "annotator",
        annotator.secret,
        max_age=90 * 86400,
        path=request.path,
        httponly=True,
        samesite="Lax",
        secure=request.is_secure(),
    )
    return response
