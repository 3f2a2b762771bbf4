"""The page and the endpoints of the metrics that read the source."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, IntegerField, Serializer

from accounts.access import signed_in
from accounts.endpoints import Endpoint, id_field
from listings.access import access_set
from scoring.forms import JudgeForm
from scoring.judges import JudgeChoice, choice_in, choose_judge
from scoring.learned import LearnedStatus, start_learned, status_of, statuses_of
from scoring.serializers import IdField
from scoring.settings import setup_of
from translation.translators import all_kinds
from web.pages import posted, refusals_into
from web.serializers import serializer_for


def learned(request: HttpRequest, set_id: int) -> HttpResponse:
    setup = setup_of(access_set(request.user, set_id, admin=request.method == "POST"))
    form, listing_set = JudgeForm(posted(request), setup), setup.listing_set
    if form.is_valid():
        with refusals_into(form):
            choose_judge(listing_set, JudgeChoice(**form.cleaned_data))
            return redirect(reverse("scoring:learned", args=[set_id]) + "#judge")
    context = {
        "project": listing_set.project,
        "set": listing_set,
        "statuses": statuses_of(setup),
        "form": form,
        "llm_kinds": [kind for kind in all_kinds() if kind.is_llm and kind.installed],
    }
    return render(request, "scoring/learned.html", context | {"judge": choice_in(setup)})


@require_POST
def start(request: HttpRequest, set_id: int, name: str) -> HttpResponse:
    setup = setup_of(access_set(request.user, set_id, admin=True))
    start_learned(
        signed_in(request), setup, name, retry="retry" in request.POST, offer=request.POST.get("offer", "")
    )
    return redirect(reverse("scoring:learned", args=[set_id]) + f"#{name}")


LearnedStatusSerializer = serializer_for(
    LearnedStatus,
    job=IdField(allow_null=True, help_text="At work, or the last if it failed."),
    obstacle="Why it cannot be started.",
    plan="What starting it would take.",
)


class LearnedStartSerializer(Serializer):
    retry = BooleanField(default=False, help_text="Also assess again the texts that got no score.")
    offer = CharField(default="", help_text="As last read. The start is refused if it has changed since.")


class JudgeChoiceSerializer(Serializer):
    connection = id_field(help_text="One of the project's connections to an LLM.")
    model = CharField(max_length=200)
    pictures = BooleanField(default=False, help_text="Whether the model can see, and is sent the pictures.")
    max_tokens = IntegerField(default=None, allow_null=True, min_value=1, help_text="The most in an answer.")


class LearnedMetric(Endpoint):
    serializer_class = LearnedStatusSerializer

    def get(self, request: Request, set_id: int, name: str) -> Response:
        """What `similarity`, `comet` or `judge` has scored, and what the rest would take."""
        return self.one(status_of(setup_of(access_set(self.user, set_id)), name))

    @extend_schema(request=LearnedStartSerializer, responses={202: LearnedStatusSerializer})
    def post(self, request: Request, set_id: int, name: str) -> Response:
        """Start it. Once `job` has ended, the set's table has its scores."""
        setup = setup_of(access_set(self.user, set_id, admin=True))
        start_learned(self.user, setup, name, **self.valid(LearnedStartSerializer))
        return self.one(status_of(setup, name), 202)


class JudgeOfSet(Endpoint):
    serializer_class = LearnedStatusSerializer

    @extend_schema(request=JudgeChoiceSerializer)
    def put(self, request: Request, set_id: int) -> Response:
        """Choose the set's judge. It starts nothing."""
        listing_set = access_set(self.user, set_id, admin=True)
        choose_judge(listing_set, JudgeChoice(**self.valid(JudgeChoiceSerializer)))
        return self.one(status_of(setup_of(listing_set), "judge"))
