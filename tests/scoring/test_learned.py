"""The metrics that read the source, on the site."""

import json

import pytest
from django.urls import reverse

from campaigns.access import pinned_runs
from campaigns.lifecycle import close_campaign
from campaigns.models import Judgment
from exchange.corrections.details import forget_scores
from listings.models import ListingSet
from scoring.judges import JudgeChoice, choose_judge
from scoring.learned import start_learned, status_of
from scoring.models import RunScores
from scoring.settings import setup_of
from services.connections import save_connection
from services.models import Connection, Signature
from services.patience import JobPatience
from tests import make, study
from tests.browsers import accessibility_faults, fits_its_width
from tests.jobs import run_queued
from tests.judges import asked_about, by_length
from tests.loopback_services import KEY, error
from tests.scoring.helpers import settled, words_of
from translation.metrics.similarity import Similarity
from translation.translators.base import TranslatorSetup
from translation.translators.signatures import signature
from worker.lanes import route_of
from worker.models import Job, Result

# Model-written titles.
SOURCES = ["Red chair", "Set of 4 cups", "Blue rug"]
GOOD, POOR = (
    ["Roter Stuhl", "Satz mit 4 Tassen", "Blauer Teppich"],
    ["Roter Stuhl", "Satz mit 6 Tassen", "Teppich"],
)


def connected(admin, project, address, key=KEY):
    connection = Connection(project=project, kind="openai", address=address, allow_private=True)
    return save_connection(admin, connection, key=key)


@pytest.fixture
def connection(admin, project, judge_service):
    return connected(admin, project, judge_service.address)


@pytest.fixture
def titles(project):
    made = make.listing_set(project, SOURCES, pictures=True)
    make.run(made, "Good", GOOD), make.run(made, "Poor", POOR)
    return made


def start(admin, listing_set, name="judge", **options):
    job = start_learned(admin, setup_of(listing_set), name, **options)
    run_queued()
    job.refresh_from_db()
    return job


def table_of(api, listing_set):
    table = settled(api, reverse("api:score_table", args=[listing_set.pk])).json()
    return {
        row["name"]: {cell["metric"]: cell["score"] for cell in row["scores"]} for row in table["systems"]
    }


def test_an_admin_starts_the_judge_on_a_set_without_references_and_nothing_else_does(
    as_admin, as_lead, api, titles, connection, judge_service
):
    page, scores = (reverse(f"scoring:{name}", args=[titles.pk]) for name in ("learned", "scores"))
    assert "nor do similarity and an LLM judge" in words_of(as_lead.get(scores))
    as_admin.post(page, {"connection": connection.pk, "model": "model", "pictures": "on"})
    api.patch(
        reverse("api:score_settings", args=[titles.pk]),
        {"metrics": ["judge", "similarity", "comet"]},
        format="json",
    )
    assert "have not been started" in words_of(settled(as_admin, scores))
    settled(as_admin, reverse("scoring:differences", args=[titles.pk]))
    shown = as_admin.get(page)
    characters = len("".join([*SOURCES, *GOOD, *SOURCES[1:], *POOR[1:]]))
    assert (
        f"sends 5 requests to model at {judge_service.host}, with {characters} characters "
        "of your texts and 5 pictures" in words_of(shown)
    )
    assert "downloads 480 MB" in words_of(shown) and "COMET needs references" in words_of(shown)
    assert "admins can start it" in words_of(as_lead.get(page))
    assert not Job.objects.exists() and not judge_service.requests

    url, offer = (
        reverse("scoring:start_learned", args=[titles.pk, "judge"]),
        shown.context["statuses"][2].offer,
    )
    as_admin.post(url, {"offer": "an older one"})
    assert not Job.objects.exists()
    as_admin.post(url, {"offer": offer})
    run_queued()
    assert table_of(api, titles) == {"Good": {"judge": 100}, "Poor": {"judge": pytest.approx(200 / 3)}}
    assert len(judge_service.requests) == 5 and all(
        "image/jpeg" in str(one.body) for one in judge_service.requests
    )
    compared = words_of(settled(as_lead, reverse("scoring:differences", args=[titles.pk])))
    assert "Satz mit 6 Tassen" in compared and "Another number." in compared
    assert "one model's opinion, and no verdict" in words_of(settled(as_lead, scores))
    stored = RunScores.objects.get(run__system__name="Poor")
    sentences = api.get(reverse("api:sentence_scores", args=[stored.pk])).json()["results"]
    assert [[(span["text"], span["start"]) for span in one["errors"]] for one in sentences] == [
        [],
        [("6", 9)],
        [],
    ]
    assert "has used 5 requests, 150 input tokens, 35 output tokens" in words_of(as_lead.get(page))
    assert KEY not in json.dumps(list(Job.objects.values()), default=str)


def test_connecting_an_llm_for_the_judge_leads_back_to_it(as_admin, project, titles):
    page = reverse("scoring:learned", args=[titles.pk])
    connect = f"{reverse('services:new_connection', args=[project.pk, 'anthropic'])}?set={titles.pk}&judge"
    assert connect.replace("&", "&amp;") in as_admin.get(page).text
    assert as_admin.post(connect, {"key": KEY, "concurrency": 1}).url == f"{page}#judge"
    assert "Choose the judge" in as_admin.get(page).text


def test_nothing_is_paid_for_twice(admin, as_admin, api, project, titles, connection, judge_service):
    Connection.objects.update(concurrency=1)
    api.put(
        reverse("api:judge", args=[titles.pk]), {"connection": connection.pk, "model": "model"}, format="json"
    )
    judge_service.answer = lambda request: (
        "Fine." if asked_about(request)[1] == "Teppich" else by_length(request)
    )
    judge_service.script += [
        None,
        error(429, "Slow down."),
        None,
        error(429, "No credit.", code="insufficient_quota"),
    ]
    job = start(admin, titles)
    assert job.state == "queued" and job.not_before
    Job.objects.update(not_before=None)
    run_queued()
    url = reverse("api:learned_metric", args=[titles.pk, "judge"])
    assert "No credit" in Job.objects.get().error and api.get(url).json()["work"]["texts"] == 3
    assert api.post(url).status_code == 202
    run_queued()
    assert len(judge_service.requests) == 5 + 2
    assert table_of(api, titles) == {"Good": {"judge": 100}, "Poor": {"judge": 55}}  # missing, and not 0

    forget_scores(titles)
    again = make.listing_set(project, SOURCES[:2], name="Again")
    make.run(again, "Good", GOOD[:2])
    choose_judge(again, JudgeChoice(connection.pk, "model"))
    for listing_set in (titles, again):
        listing_set.refresh_from_db()
        assert "costs nothing" in status_of(setup_of(listing_set), "judge").plan
        assert start(admin, listing_set).state == "done"
    assert len(judge_service.requests) == 7
    used = {"requests": 5, "input_tokens": 150, "output_tokens": 35}  # also for the unreadable answer
    assert api.get(url).json()["usage"] == [{"model": "model", "host": judge_service.host, **used}]

    assert "Ask again for 1" in words_of(as_admin.get(reverse("scoring:learned", args=[titles.pk])))
    judge_service.answer = by_length
    start(admin, titles, retry=True)
    assert [asked_about(one)[1] for one in judge_service.requests[7:]] == ["Teppich"]
    assert not status_of(setup_of(titles), "judge").due
    choose_judge(titles, JudgeChoice(connection.pk, "another"))
    start(admin, titles)
    assert {one.signature.split("|")[1] for one in RunScores.objects.filter(run__listing_set=titles)} == {
        "model:another"
    }


def test_a_text_that_the_judge_always_fails_on_has_no_score_in_the_end(
    admin, titles, connection, judge_service, monkeypatch
):
    monkeypatch.setattr(JobPatience, "most_tries", 2)
    judge_service.answer = lambda one: error(500, "Oops") if "6" in asked_about(one)[1] else by_length(one)
    choose_judge(titles, JudgeChoice(connection.pk, "model"))
    job = start(admin, titles)
    for _ in range(2):
        assert Job.objects.filter(pk=job.pk, state="queued").update(not_before=None)
        run_queued()
    status = status_of(setup_of(titles), "judge")
    assert (status.job, status.scored, status.work.failed, status.usage[0].requests) == (None, 5, 1, 4)


def test_a_judge_that_gives_no_score_fails_and_leaves_the_last_ones(
    admin, api, titles, connection, judge_service
):
    choose_judge(titles, JudgeChoice(connection.pk, "model"))
    start(admin, titles)
    judge_service.answer = lambda request: "Looks fine."
    choose_judge(titles, JudgeChoice(connection.pk, "chatty"))
    assert "gave no score. The answer could not be read" in start(admin, titles).error
    assert table_of(api, titles)["Good"] == {"judge": 100}


def test_pictures_that_came_after_the_count_are_not_sent(admin, titles, connection, judge_service):
    choose_judge(titles, JudgeChoice(connection.pk, "model", pictures=True))
    ListingSet.objects.update(picture_count=1)
    job = start_learned(admin, setup_of(ListingSet.objects.get()), "judge")
    ListingSet.objects.update(picture_count=3)
    run_queued()
    job.refresh_from_db()
    assert "has changed since" in job.error and not judge_service.requests


def test_a_large_set_gets_an_upper_bound_and_a_missing_extra_is_named(admin, as_admin, titles, monkeypatch):
    monkeypatch.setattr("scoring.learned.MOST_LOOKED_UP", 5)
    monkeypatch.setattr(Similarity, "requires", ())
    assert "at most 6 texts" in status_of(setup_of(titles), "similarity").plan
    monkeypatch.setattr(Similarity, "requires", ("no_such_module",))
    monkeypatch.setattr("translation.translators.base.Kind.installed", False)
    page = words_of(as_admin.get(reverse("scoring:learned", args=[titles.pk])))
    assert "pip install 'evalsite[neural]'" in page and "pip install 'evalsite[services]'" in page
    as_admin.post(reverse("scoring:start_learned", args=[titles.pk, "similarity"]))
    assert not Job.objects.exists()


@pytest.mark.slow
def test_comet_stands_beside_uploaded_scores_of_its_name(admin, api, project, comet_folder, monkeypatch):
    monkeypatch.setenv("EVALSITE_COMET_MODEL", str(comet_folder))
    titles = make.listing_set(project, ["Red leather handbag, new"], references=["Rote Lederhandtasche, neu"])
    run = make.run(titles, "A", ["Rote Handtasche aus Leder, neu"])
    api.post(
        reverse("api:run_scores", args=[run.pk]),
        {"name": "COMET", "higher_is_better": True, "sentences": [0.8]},
        format="json",
    )
    api.patch(reverse("api:score_settings", args=[titles.pk]), {"metrics": ["wn"]}, format="json")
    job = start(admin, titles, "comet")
    assert (job.queue, route_of(job).winding_down) == ("long", 0)
    assert table_of(api, titles)["A"] == {
        "wn": 6,
        "comet": pytest.approx(-0.189434, abs=1e-5),
        "uploaded:COMET": 0.8,
    }
    assert Job.objects.get(pk=job.pk).device


def judged_by_both(admin, project, connection, judge_service):
    """The judge takes its own model's middling outputs for the best, and finds one of two critical errors."""
    titles = make.listing_set(project, [f"red chair {n}" for n in range(12)])
    runs = study.graded_runs(titles, {"Alpha": "gut", "GPT-9 with prompt": "mittel", "Gamma": "schlecht"})
    campaign = study.judge(study.opened_on(titles, runs, ["direct_assessment"], 2), noise=0.01)
    for number in (3, 4):
        Judgment.objects.filter(screen__texts__0=f"roter Stuhl Modell {number} schlecht").update(critical=[0])
    close_campaign(None, campaign)

    def answer(request):
        *_, number, word = asked_about(request)[1].split()
        errors = [
            {"text": word, "reason": "Odd <b>word</b>.", "severity": "critical" if number == "3" else "minor"}
        ]
        return json.dumps({"errors": errors, "score": {"gut": 80, "mittel": 90, "schlecht": 20}[word]})

    judge_service.answer = answer
    choose_judge(titles, JudgeChoice(connection.pk, "openai/gpt-9"))
    start(admin, titles)
    return campaign


def test_the_metrics_tab_says_how_far_the_judge_can_be_trusted(
    admin, as_lead, project, connection, judge_service
):
    campaign = judged_by_both(admin, project, connection, judge_service)
    page = words_of(settled(as_lead, reverse("meta:metrics", args=[campaign.pk])))
    assert "the judge agrees in 67%" in page
    assert "a critical error in 2 translations, and the judge missed 1 of those" in page
    assert "L4 Gamma red chair 4 roter Stuhl Modell 4 schlecht minor: Odd <b>word</b>. 20" in page
    assert (
        "favours its own model: it prefers GPT-9 with prompt in 100% of decided comparisons, "
        "and your annotators do in 50%" in page
    )
    assert "Judge ↑" in words_of(settled(as_lead, reverse("analytics:details", args=[campaign.pk])))
    assert len(judge_service.requests) == 36

    # A system of any name is the judge's own if the site ran it with that model.
    setup = TranslatorSetup("openai/gpt-9", "en", "de", {}, judge_service.connection)
    Signature.objects.create(run=pinned_runs(campaign)[0], text=signature(setup, [], []))
    Result.objects.all().delete()
    page = words_of(settled(as_lead, reverse("meta:metrics", args=[campaign.pk])))
    assert "is not shown to favour its own model: it prefers Alpha and GPT-9 with prompt" in page


def test_a_real_server_judges_through_the_site(admin, project, llama_server):
    titles = make.listing_set(project, SOURCES[:1])
    run = make.run(titles, "A", GOOD[:1])
    connection = connected(admin, project, llama_server.address, llama_server.key)
    choose_judge(titles, JudgeChoice(connection.pk, llama_server.model, max_tokens=100))
    assert start(admin, titles).state == "done"
    assert 0 <= run.scores.get().score <= 100, status_of(setup_of(titles), "judge").work.problem


def test_the_pages_are_accessible_on_a_phone(open_page, admin, as_admin, project, connection, judge_service):
    campaign = judged_by_both(admin, project, connection, judge_service)
    settled(as_admin, metrics := reverse("meta:metrics", args=[campaign.pk]))
    for url in (reverse("scoring:learned", args=[campaign.listing_set_id]), metrics):
        page = open_page(url, admin, phone=True)
        assert fits_its_width(page) and not accessibility_faults(page)
