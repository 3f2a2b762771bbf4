from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from campaigns.access import access_campaign, access_example, examples_of
from campaigns.examples import add_example, answer_in_words, delete_example
from campaigns.forms import ExampleForm, ExplanationForm
from web.pages import cleaned, posted, refusals_into


def examples(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    form = ExampleForm(posted(request), campaign)
    if form.is_valid():
        with refusals_into(form):
            example = add_example(**form.cleaned_data)
            return redirect("annotate:example", example.pk)
    rows = [(example, answer_in_words(example)) for example in examples_of(campaign)]
    context = {"project": campaign.project, "campaign": campaign, "form": form, "rows": rows}
    return render(request, "campaigns/examples.html", context)


@require_POST
def explain_example(request: HttpRequest, example_id: int) -> HttpResponse:
    example = access_example(request.user, example_id)
    example.explanation = cleaned(ExplanationForm(request.POST))["explanation"]
    example.save(update_fields=["explanation"])
    return redirect("campaigns:examples", example.task.campaign_id)


@require_POST
def remove_example(request: HttpRequest, example_id: int) -> HttpResponse:
    example = access_example(request.user, example_id)
    regraded = delete_example(example)
    if regraded.answers:
        messages.success(request, regraded.in_words())
    return redirect("campaigns:examples", example.task.campaign_id)
