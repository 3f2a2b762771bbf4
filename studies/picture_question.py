"""The first paper's question, for an LLM: translate with and without the picture, and draft the campaign."""

from django.db import transaction

from accounts.models import User
from campaigns.catalogues.languages import USUAL_TEAM
from campaigns.design.drafts import create_campaign
from campaigns.design.goals import PAPERS_TASKS
from campaigns.team.annotators import add_annotators
from core.errors import Refusal
from listings.models import ListingSet
from services.access import shown_translations
from services.models import Translation, Translator
from services.translations import start_translations
from services.twins import blind_and_seeing
from worker import jobs
from worker.attempts import Attempt
from worker.models import Job

SECONDS_BETWEEN_LOOKS = 5


@transaction.atomic
def start_picture_question(user: User | None, translator: Translator, listing_set: ListingSet) -> Job:
    both = blind_and_seeing(user, translator, listing_set)
    ids = [start_translations(user, one, [listing_set])[0].pk for one in both]
    label = f"Translate {listing_set} with and without the picture, and draft the campaign"
    key = f"picture question {ids}"
    return jobs.enqueue("ask_picture_question", translator.project, label, {"ids": ids}, user=user, key=key)


def picture_question_job(attempt: Attempt, ids: list[int]) -> None:
    """It puts itself off until the two translations' own jobs have ended."""
    both = _translations(ids)
    if attempt.saved.get("was_stopped"):
        for stopped in (one.job for one in both if one.job and one.job.can_retry):
            jobs.retry(stopped)
        attempt.save(was_stopped=False)
    own_jobs = [one.job for one in both if one.job]
    if stopped_jobs := [job for job in own_jobs if job.can_retry]:
        raise Refusal(stopped_jobs[0].error or f"The job “{stopped_jobs[0]}” was cancelled.")
    if live := [job for job in own_jobs if job.is_live]:
        attempt.update(fraction=sum(job.fraction for job in own_jobs) / len(own_jobs))
        attempt.put_off(SECONDS_BETWEEN_LOOKS, f"Waiting for “{live[0]}”.")
    runs = [one.shown_run for one in both if one.shown_run]
    if len(runs) < len(both):
        raise Refusal(
            "The outputs of one of the two have been deleted. Start again from the translator's page."
        )
    blind, seeing = (one.settings for one in both)
    if {**blind, "options": blind["options"] | {"picture": True}} != seeing:
        raise Refusal(
            "The two translators now differ in more than the picture. Start again from the translator's page."
        )
    with attempt.writing():
        name = f"{runs[0].system.name[:150]}: does the picture help?"
        campaign = create_campaign(runs[0].listing_set, runs, PAPERS_TASKS, name=name)
        add_annotators(campaign, USUAL_TEAM)
        attempt.finish({"url": campaign.get_absolute_url(), "campaign": campaign.pk})


def stop_translations(job: Job) -> None:
    """When it fails or is cancelled. A retry takes them up again."""
    Job.objects.filter(pk=job.pk).update(saved={"was_stopped": True})
    for one in shown_translations().filter(pk__in=job.arguments["ids"]):
        if one.job and one.job.is_live:
            jobs.cancel(one.job)


def job_inputs(job: Job) -> None:
    """For `worker.retries`."""
    _translations(job.arguments["ids"])


def _translations(ids: list[int]) -> list[Translation]:
    found = shown_translations().in_bulk(ids)
    if len(found) < len(ids):
        raise Refusal("The set or one of the two translators has been deleted.")
    return [found[pk] for pk in ids]
