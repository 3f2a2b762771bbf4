"""Nothing is sent that the admin did not ask for, and nothing twice."""

import pytest
from django.urls import reverse

from checking.glossary import save_entry
from checking.models import GlossaryEntry
from core.errors import Refusal
from exchange.corrections.details import forget_scores
from listings.models import ListingSet
from services.connections import save_connection
from services.models import Connection, Translator
from services.translations import retry_failures, settings_of, start_translations
from services.translators import save_translator
from tests import make
from tests.jobs import run_queued
from tests.loopback_services import completion, error
from tests.services.helpers import outputs_of, time_passes, translated, translator_of, worked_on
from translation.translators.dispatch import MOST_USELESS
from worker import jobs


@pytest.fixture
def words(project):
    return make.listing_set(project, ["oak", "ash", "elm"])


def test_a_waiting_job_keeps_the_settings_that_it_was_started_with(project, llm, words):
    translator = translator_of(project, llm)
    [translation] = start_translations(None, translator, [words])
    save_translator(None, translator, model="dearer")
    worked_on(translation)
    assert [request.body["model"] for request in llm.requests] == ["model"] * 3


def add_teak(words):
    """As an addition ends."""
    words.listings.create(position=3, key="L3", source="teak")
    ListingSet.objects.filter(pk=words.pk).update(listing_count=4)
    forget_scores(words, same_texts=True)


def test_listings_that_are_added_while_a_job_waits_are_sent_only_once_counted(as_admin, project, llm, words):
    llm.script += [None, error(429, "Slow down")]
    translator = translator_of(project, llm)
    url = f"{reverse('services:translate', args=[translator.pk])}?set={words.pk}"
    stale, translation = as_admin.get(url).context["offer"], translated(translator, words)
    add_teak(words)
    time_passes()
    job = worked_on(translation).job
    assert "The set changed" in job.error and job.retry_obstacle
    assert url in as_admin.get(translation.get_absolute_url()).text
    as_admin.post(url, {"offer": stale})
    run_queued()
    assert llm.texts == ["oak", "ash"]

    page = as_admin.get(url)
    assert "This sends 3 texts" in page.text
    as_admin.post(url, {"offer": page.context["offer"]})
    assert outputs_of(worked_on(translation).run) == ["OAK", "ASH", "ELM", "TEAK"]


def test_nor_are_listings_sent_that_are_added_in_mid_run(project, llm, words, monkeypatch):
    def adding(attempt, done, total, message):
        if done == 1 and words.listings.count() == 3:
            add_teak(words)

    monkeypatch.setattr("services.questions.CHUNK", 3)
    monkeypatch.setattr("worker.attempts.Attempt.progress", adding)
    assert "The set changed" in translated(translator_of(project, llm), words).job.error
    assert "oak" in llm.texts and "teak" not in llm.texts


@pytest.mark.parametrize(("term", "state"), [("elm", "done"), ("oak", "failed")])
def test_a_new_glossary_entry_makes_no_answered_text_go_again(admin, project, llm, words, term, state):
    llm.script += [None, error(429, "Slow down")]
    translation = translated(translator_of(project, llm), words)
    save_entry(admin, GlossaryEntry(project=project, term=term, translations=["Holz"], target_language="de"))
    time_passes()
    assert (worked_on(translation).job.state, llm.texts.count("oak")) == (state, 1)


def test_a_retry_sends_no_pictures_that_were_not_counted(project, llm):
    llm.script.append(error(404, "No such model"))
    translator = translator_of(project, llm)
    translation = translated(translator, make.listing_set(project, 2, pictures=True))
    save_translator(None, translator, options={"picture": True})
    jobs.retry(translation.job)
    assert "The translator changed" in worked_on(translation).job.error and len(llm.requests) == 1


def test_retrying_an_old_job_does_not_repeat_what_was_started_anew(project, llm, words):
    llm.script.append(error(404, "No such model"))
    translator = translator_of(project, llm)
    failed = translated(translator, words)
    translated(save_translator(None, translator, model="right"), words)
    jobs.retry(failed.job)
    assert "new settings" in worked_on(failed).job.error
    assert llm.texts == ["oak", "oak", "ash", "elm"]


def test_a_former_admin_cannot_retry_what_they_started(project, lead, as_lead, as_admin, llm, words):
    llm.script.append(error(404, "No such model"))
    [translation] = start_translations(lead, translator_of(project, llm), [words])
    job = worked_on(translation).job
    assert job.created_by == lead
    retry = reverse("worker:retry", args=[job.pk])
    assert retry not in as_lead.get(job.get_absolute_url()).text
    assert as_lead.post(retry).status_code == 403
    assert as_admin.post(retry).status_code == 302


def test_asking_again_for_failures_sends_no_other_texts(admin, project, llm, words):
    llm.script += [completion("I'm sorry, but I can't help with that."), error(401, "Revoked")]
    translation = translated(translator_of(project, llm), words)
    assert "refused" in translation.failures.get().problem
    with pytest.raises(Refusal, match="would be sent too"):
        retry_failures(admin, translation)


def test_a_model_whose_answers_are_all_cut_off_is_stopped_and_a_retry_goes_on(project, llm):
    titles = make.listing_set(project, [f"oak {number}" for number in range(MOST_USELESS + 2)])
    llm.script += [completion("", "length")] * MOST_USELESS
    translation = translated(translator_of(project, llm), titles)
    assert "cut off" in translation.job.error and len(llm.requests) == MOST_USELESS
    jobs.retry(translation.job)
    assert len(outputs_of(worked_on(translation).run)) == 2


def test_a_trial_of_a_catalogue_leads_on_to_the_whole_catalogue(as_admin, project, deepl):
    catalogue = project.catalogues.create(name="Shop")
    make.products(project, 1, catalogue=catalogue)
    url = f"{reverse('services:translate', args=[translator_of(project, deepl).pk])}?catalogue={catalogue.pk}"
    tried = as_admin.post(url, {"trial": ""}).url
    run_queued()
    assert f'{url}">Translate the catalogue' in as_admin.get(tried).text


def test_answers_outlive_a_move_from_deepls_free_plan_to_a_paid_one(admin, project, words):
    """Only the settings are compared: nothing is queued or sent."""
    connection = save_connection(admin, Connection(project=project, kind="deepl"), key="free:fx")
    translator = Translator(project=project, kind="deepl", connection=connection)
    host, before = connection.host, settings_of(translator, words)
    save_connection(admin, connection, key="paid", address="")
    assert connection.host != host and settings_of(translator, words) == before
