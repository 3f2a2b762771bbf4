"""Runs by a service: what is sent, what is kept, and how a job goes on after each kind of trouble."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from campaigns.design.drafts import create_campaign
from checking.glossary import save_entry
from checking.models import GlossaryEntry
from core.errors import Refusal
from listings.sets import delete_set
from services.connections import save_connection
from services.models import StoredAnswer
from services.patience import JobPatience
from services.translations import estimate, retry_failures, start_translations
from services.translators import delete_translator, save_translator
from tests import make
from tests.jobs import run_queued
from tests.loopback_services import KEY, Sent, completion, error
from tests.services.helpers import (
    outputs_of,
    site_admin,
    time_passes,
    translated,
    translator_of,
    worked_on,
)
from translation.access import runs_of
from translation.runs import delete_run
from translation.systems import edit_system
from translation.translators.prompts import DEFAULT_PROMPT
from worker import jobs
from worker.lanes import route_of

WORDS = ["oak", "ash", "elm", "fir", "yew", "box", "bay"]
CAPITALS = [word.upper() for word in WORDS]


@pytest.fixture
def words(project):
    return make.listing_set(project, WORDS)


def test_one_request_translates_a_catalogue_and_sends_what_it_said_it_would(api, project, deepl):
    catalogue = project.catalogues.create(name="Shop")
    sets = [make.products(project, 3, name=tag, target=tag, catalogue=catalogue) for tag in ("de", "pt-BR")]
    translator, body = translator_of(project, deepl), {"catalogue": catalogue.pk}
    said = api.post(reverse("api:translation_estimate", args=[translator.pk]), body).json()
    assert not deepl.requests
    started = api.post(reverse("api:translations", args=[translator.pk]), body).json()["translations"]
    run_queued()

    characters = sum(map(len, deepl.texts))
    assert said.pop("offer")
    assert said == {"texts": 14, "characters": characters, "pictures": 0, "answered": 0, "host": deepl.host}
    assert len(deepl.texts) == 14, "the colour is the same in every product"
    assert [request.body["target_lang"] for request in deepl.requests] == ["DE", "DE", "PT-BR", "PT-BR"]
    runs = [runs_of(each).get() for each in sets]
    assert [api.get(reverse("api:translation", args=[one["id"]])).json()["run"] for one in started] == [
        run.pk for run in runs
    ]
    assert {(run.system.name, run.system.type, run.output_count) for run in runs} == {("DeepL", "online", 9)}
    description = runs[0].outputs.get(listing__key="P0#description")
    assert (
        description.html == "<p>A <b>SOLID</b> CHAIR &amp; CUSHION.</p><ul><li>SIZE 0</li><li>OAK</li></ul>"
    )
    assert description.text == "A SOLID CHAIR & CUSHION.\nSIZE 0\nOAK"
    assert sum(run.signature.usage["characters"] for run in runs) == characters


def test_a_run_records_its_service_model_prompt_date_and_usage(api, as_admin, admin, project, llm, words):
    translator = translator_of(project, llm)
    run = translated(translator, words).run
    fields = dict(field.split(":", 1) for field in run.signature.text.split("|"))
    expected = {"service": "openai", "host": llm.host, "model": "model", "answered": "model-2026 (fp_1)"}
    assert fields.items() >= {**expected, "date": timezone.localdate().isoformat()}.items()
    assert run.signature.usage == {"requests": 7, "input_tokens": 210, "output_tokens": 49}
    shown = api.get(reverse("api:run", args=[run.pk])).json()
    assert (shown["signature"], shown["usage"]) == (run.signature.text, run.signature.usage)
    assert "210 input tokens" in as_admin.get(reverse("translation:edit_run", args=[run.pk])).text

    edit_system(admin, run.system, "Renamed", "LLM")
    translator.refresh_from_db()
    second = translated(save_translator(admin, translator, options={"prompt": "Be bold."}), words).run
    delete_translator(admin, translator)
    assert [(one.name, one.signature.prompt) for one in runs_of(words)] == [
        ("Renamed", DEFAULT_PROMPT),
        ("Renamed (run 2)", "Be bold."),
    ]
    assert fields["prompt"] not in second.signature.text


def test_a_trial_makes_no_run_and_is_not_paid_for_again(project, llm, words):
    translator = translator_of(project, llm)
    trial = translated(translator, words, trial=True)
    assert (llm.texts, trial.run, trial.is_trial) == (WORDS[:5], None, True)
    assert (estimate(translator, [words]).texts, estimate(translator, [words], afresh=True).texts) == (2, 7)
    assert outputs_of(translated(translator, words).run) == CAPITALS
    assert llm.texts == WORDS


def test_asking_again_costs_nothing_unless_it_is_afresh(admin, project, llm, words):
    translator = translator_of(project, llm)
    run = translated(translator, words).run
    assert translated(translator, words).run == run == words.runs.get()
    delete_run(admin, run)
    assert outputs_of(translated(translator, words).run) == CAPITALS
    assert llm.texts == WORDS
    assert translated(translator, words, afresh=True).run.name == "model (run 2)"
    assert llm.texts == WORDS * 2


def test_a_rate_limit_puts_the_job_off_for_as_long_as_the_service_asks(as_admin, project, llm, words):
    llm.script += [None, None, error(429, "Slow down", {"Retry-After": "90"})]
    translation = translated(translator_of(project, llm), words)
    job = translation.job
    assert (job.state, len(llm.requests)) == ("queued", 3)
    assert timedelta(seconds=60) < job.not_before - timezone.now() <= timedelta(seconds=90)
    assert "Slow down. It goes on at" in as_admin.get(translation.get_absolute_url()).text
    time_passes()
    assert outputs_of(worked_on(translation).run) == CAPITALS
    assert llm.texts == ["oak", "ash", "elm", *WORDS[2:]]


def test_a_lasting_outage_ends_the_job_and_a_retry_goes_on(project, deepl, words, monkeypatch):
    monkeypatch.setattr(JobPatience, "most_tries", 3)
    deepl.script += [Sent(503, {"message": "Maintenance"})] * 100
    translation, pauses = translated(translator_of(project, deepl), words), []
    while translation.job.is_put_off:
        pauses.append(round((translation.job.not_before - translation.job.heartbeat_at).total_seconds()))
        time_passes()
        translation = worked_on(translation)
    assert (pauses, translation.job.state, translation.run) == ([2, 4], "failed", None)
    assert "Maintenance" in translation.job.error
    deepl.script.clear()
    jobs.retry(translation.job)
    assert outputs_of(worked_on(translation).run) == CAPITALS


def test_a_spent_quota_stops_the_job_with_the_reason_and_loses_nothing(project, llm, words):
    llm.script += [None, None, error(429, "You exceeded your quota", code="insufficient_quota")]
    translation = translated(translator_of(project, llm), words)
    assert (translation.job.state, words.runs.count(), len(llm.requests)) == ("failed", 0, 3)
    assert "You exceeded your quota" in translation.job.error
    jobs.retry(translation.job)
    assert outputs_of(worked_on(translation).run) == CAPITALS
    assert len(llm.requests) == len(WORDS) + 1


def test_a_retry_takes_a_corrected_key_and_model(project, llm, words):
    translator = translator_of(project, llm)
    save_connection(site_admin(), translator.connection, key="mistyped")
    translation = translated(translator, words)
    assert "401: Incorrect API key" in translation.job.error
    save_connection(site_admin(), translator.connection, key=KEY)
    save_translator(None, translator, model="right")
    jobs.retry(translation.job)
    assert "|model:right|" in worked_on(translation).run.signature.text


def test_failed_answers_are_listed_never_stored_and_retried_on_request(api, admin, project, llm, words):
    llm.script += [completion("O", "length"), completion(None, refusal="No."), completion(" ")]
    translator = translator_of(project, llm, max_tokens=1)
    translation = translated(translator, words)
    assert (outputs_of(translation.run), translation.job.result["failed"]) == (CAPITALS[3:], 3)
    listed = api.get(reverse("api:translation_answers", args=[translation.pk]), {"failed": "true"}).json()[
        "results"
    ]
    assert [(one["key"], one["text"]) for one in listed] == [("L0", ""), ("L1", ""), ("L2", "")]
    translated(translator, words)
    assert llm.texts == WORDS

    save_translator(admin, translator, options={"max_tokens": 50})
    assert api.post(reverse("api:retry_failures", args=[translation.pk])).status_code == 202
    translation = worked_on(translation)
    assert (llm.texts[7:], llm.requests[-1].body["max_tokens"]) == (WORDS[:3], 50)
    assert [(run.name, outputs_of(run)) for run in words.runs.all()] == [("model", CAPITALS)]
    with pytest.raises(Refusal, match="No answer"):
        retry_failures(admin, translation)


def test_a_run_that_a_campaign_uses_stays_as_it_was(admin, project, llm, words):
    llm.script.append(completion(""))
    translation = translated(translator_of(project, llm), words)
    first = translation.run
    create_campaign(words, [first], {"adequacy": {}})
    retry_failures(admin, translation)
    second = worked_on(translation).run
    assert (outputs_of(first), outputs_of(second), second.name) == (CAPITALS[1:], CAPITALS, "model (run 2)")


def test_other_parts_and_pictures_are_sent_only_if_chosen(project, llm):
    products = make.products(project, 1, pictures=1)
    translated(translator_of(project, llm), products)
    assert not any(word in str(llm.requests[0].body["messages"][1]) for word in ("Colour", "image_url"))
    rich = translator_of(project, llm, other_parts=True, picture=True)
    assert estimate(rich, [products]).pictures == 3
    translated(rich, products)
    assert "description: A solid chair & cushion.\nSize 0\nOak\nColour: red" in llm.requests[3].prompt
    assert all("data:image/jpeg" in str(request.body) for request in llm.requests[3:])


def test_blank_sources_are_not_sent_and_a_set_needs_its_languages(project, deepl):
    translator = translator_of(project, deepl)
    assert outputs_of(translated(translator, make.listing_set(project, ["oak", ""])).run) == ["OAK", ""]
    assert deepl.texts == ["oak"]
    with pytest.raises(Refusal, match="both its languages"):
        start_translations(None, translator, [make.listing_set(project, WORDS, target="")])


def test_deleting_a_set_or_a_project_takes_the_answers_with_it(admin, project, deepl, words):
    translator = translator_of(project, deepl)
    translation = translated(translator, words, trial=True)
    start_translations(admin, translator, [words])
    delete_set(admin, words)
    run_queued()
    assert (len(deepl.requests), StoredAnswer.objects.filter(translation=translation).count()) == (1, 0)
    translated(translator, make.listing_set(project, WORDS))
    project.delete()
    assert not StoredAnswer.objects.exists()


def test_jobs_of_one_connection_take_turns_and_a_trial_waits_for_none(project, llm, deepl, words):
    translator, other = translator_of(project, llm), make.listing_set(project, name="Other")
    first, second = (route_of(one.job) for one in start_translations(None, translator, [words, other]))
    [elsewhere] = start_translations(None, translator_of(project, deepl), [words])
    [trial] = start_translations(None, translator, [make.listing_set(project, name="Third")], trial=True)
    assert first.changes == second.changes != route_of(elsewhere.job).changes
    assert (route_of(trial.job).changes, route_of(trial.job).lane == first.lane) == ("", False)
    assert first.winding_down == route_of(trial.job).winding_down > 0


def test_an_llm_is_given_the_projects_entries_and_asked_again_where_they_change(project, admin, words, llm):
    entry = GlossaryEntry(project=project, term="oak", translations=["Eiche"], target_language="de")
    save_entry(admin, entry)
    translator = translator_of(project, llm)
    translated(translator, words)
    assert sum("Eiche" in str(request.body) for request in llm.requests) == 1
    entry.translations = ["Eichenholz"]
    save_entry(admin, entry)
    assert translated(translator, words).shown_run.output_count == len(WORDS)
    assert len(llm.requests) == len(WORDS) + 1 and "Eichenholz" in str(llm.requests[-1].body)
