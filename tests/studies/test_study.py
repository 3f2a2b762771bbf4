"""The study in one step."""

import base64
import io
import re
from collections import Counter
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from PIL import Image

from analytics.results.trained_systems import how_trained, picture_answer
from campaigns.design.drafts import create_campaign
from campaigns.design.goals import PAPERS_TASKS
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.team.annotators import add_annotators
from core.errors import Refusal
from core.progress import silent
from studies import catalogue, scheduler, status
from studies.design import SYSTEMS
from studies.models import Study
from studies.titles import PRODUCTS, write_titles
from tests import make
from tests.analytics.reading import details_url, results_url, words_of
from tests.browsers import LAPTOP
from tests.jobs import run_next, run_queued
from tests.study import simulate
from tests.training.helpers import (
    QUICK,
    finished,
    monolingual_set,
    needs_neural,
    outputs_of,
    painted,
    references_of,
    shop_sets,
)
from tests.translation.engines.shop import titles
from training.attention_maps import overlay
from training.experiments.picture_check import contrast
from training.lifecycle import delete_model
from training.models import TrainedModel
from translation import metrics
from worker import jobs
from worker.models import Job, Queue
from worker.presence import report_presence
from worker.sweeper import sweep


@pytest.fixture
def start(project, api):
    sets = shop_sets(project, colourless=True)
    sets.german = monolingual_set(project, [pair.target for pair in titles()[30:36]])
    body = {
        "training_sets": [sets.train.pk],
        "dev_set": sets.dev.pk,
        "test_set": sets.test.pk,
        "options": QUICK,
    }

    def post(**changes):
        return api.post(reverse("api:studies", args=[project.pk]), body | changes, format="json")

    post.sets = sets
    return post


def states(api, study):
    return {
        step["name"]: step["state"] for step in api.get(reverse("api:study", args=[study.pk])).data["steps"]
    }


@needs_neural
def test_one_call_trains_translates_scores_and_drafts_and_only_nmt_m_sees_the_colours(
    start, api, lead, as_lead, quick_resnet, open_page
):
    sets = start.sets
    study = Study.objects.get(pk=start(monolingual_set=sets.german.pk).data["id"])
    while run_next():
        sweep()
    study.refresh_from_db()
    assert set(states(api, study).values()) == {"done"} and study.finished_at
    assert Job.objects.filter(kind="train_model").count() == 4

    campaign = study.campaign
    assert (campaign.state, [task.protocol for task in campaign.tasks.all()]) == (
        "draft",
        ["adequacy", "ranking"],
    )
    runs = {entry.run.name: entry.run for entry in campaign.campaign_runs.all()}
    right = {
        name: sum(a == b for a, b in zip(outputs_of(run), references_of(sets.test), strict=True))
        for name, run in runs.items()
    }
    assert right["NMT_m"] >= 16 and max(right["PBSMT"], right["NMT_t"]) <= 9
    assert [run.origin.model.record["synthetic_pairs"] for run in runs.values()] == [6, 6, 6]
    assert "Significantly better than" in as_lead.get(study.get_absolute_url()).text

    open_campaign(None, campaign)
    right_titles = set(references_of(sets.test))
    for annotator in add_annotators(campaign, 3):
        simulate(annotator, lambda screen: [0.9 if text in right_titles else 0.1 for text in screen.texts])
    assert "People have judged" in as_lead.get(study.get_absolute_url()).text
    assert "Did the pictures help?" not in as_lead.get(results_url(campaign)).text
    close_campaign(None, campaign)
    assert campaign.judge_identical and results_url(campaign) in as_lead.get(study.get_absolute_url()).text
    told = words_of(as_lead.get(results_url(campaign)))
    assert re.search(r"Did the pictures help\? In adequacy( and ranking,|, .* In ranking, it is)", told)
    assert "what the paper found" in told
    assert int(re.search(r"NMT_m won \d+ of \d+ decided rankings against NMT_t \((\d+)%", told)[1]) > 50

    def judged(label, better, favoured=None):
        pair = SimpleNamespace(
            a="NMT_t", b="NMT_m", better=better, favoured=favoured, only_favoured=bool(favoured)
        )
        return SimpleNamespace(pairs=[pair], criterion=SimpleNamespace(label=label, kind="score"))

    for better, outcome in (("NMT_m", "better"), ("NMT_t", "worse"), (None, "not shown to be better")):
        answer = picture_answer(campaign, [judged("Adequacy", better), judged("Ranking", "NMT_m")]).text
        assert f"NMT_m is {outcome} than NMT_t, which sees none." in answer
        assert ("In adequacy and ranking," if better == "NMT_m" else "In ranking, it is better.") in answer
    answer = picture_answer(campaign, [judged("Adequacy", None, "NMT_m")]).text
    assert "NMT_m seems better than NMT_t" in answer
    assert "Its sets had 6 back-translated pairs." in how_trained(campaign)
    pairs = runs["NMT_t"].origin.model.record["pairs"]
    assert f"preset “cpu”) was trained on {pairs} pairs" in words_of(as_lead.get(details_url(campaign)))
    for name in ("NMT_t", "NMT_m"):
        tiny = runs[name].origin.model
        TrainedModel.objects.filter(pk=tiny.pk).update(record=tiny.record | {"settings": {"preset": "tiny"}})
        assert ("Did the pictures help?" in as_lead.get(results_url(campaign)).text) == (name == "NMT_m")
    assert "Tiny models" not in told and "Tiny models" in as_lead.get(results_url(campaign)).text
    for demo, words in ((True, "generated to need their pictures"), (False, "Tiny models")):
        Study.objects.update(demo=demo)
        assert words in as_lead.get(results_url(campaign)).text
        page = open_page(results_url(campaign), lead)
        page.set_viewport_size(LAPTOP)
        card = page.locator(".summary").bounding_box()
        assert len(page.locator("body").inner_text().split()) <= 150
        assert card["y"] + card["height"] <= LAPTOP["height"]

    nmt_m = runs["NMT_m"].origin.model
    asked = api.post(reverse("api:check_pictures", args=[nmt_m.pk]), {"listing_set": sets.test.pk})
    found = finished(Job.objects.get(pk=asked.data["id"]))
    assert (found["uses_picture"], found["listings"]) == (True, 20)
    assert "Yes. On test it translates worse" in as_lead.get(nmt_m.get_absolute_url()).text

    form = {"source": "Used: chair", "picture": SimpleUploadedFile("mine.png", painted("green"))}
    trial = as_lead.post(reverse("training:try", args=[nmt_m.pk]), form).url
    run_queued()
    page = as_lead.get(trial).text
    assert "Gebraucht: Stuhl in grün" in page and page.count("Where the model looked for") == 5
    again = {"source": "New: lamp", "after": trial.split("/")[-2]}
    trial = as_lead.post(reverse("training:try", args=[nmt_m.pk]), again).url
    run_queued()
    assert "Neu: Lampe in grün" in as_lead.get(trial).text


@needs_neural
def test_the_overview_leads_to_the_form_which_says_when_the_training_set_is_too_small(project, as_admin):
    url, warning = (
        reverse("study:studies", args=[project.pk]),
        "you can start, but the results will say little",
    )
    assert f'{url}">repeat the listing study of Calixto' in as_admin.get(project.get_absolute_url()).text
    systems = as_admin.get(reverse("translation:project_systems", args=[project.pk])).text
    assert f'{url}">Set up the study' in systems
    small = make.listing_set(project, 42)
    assert f"With 42 titles, {warning}" in as_admin.get(url).text
    make.listing_set(project, 1000)
    assert warning not in as_admin.get(url).text
    assert warning in as_admin.get(url, {"training_sets": small.pk}).text


@needs_neural
def test_a_first_try_is_tiny_unless_a_preset_is_chosen(start, project, as_admin):
    url = reverse("study:studies", args=[project.pk])
    page = as_admin.get(url)
    assert page.text.index("Is it all in one set?") < page.text.index('name="training_sets"')
    assert page.context["form"].engines["nmt_t"]["preset"].value() == ""
    form = {"training_sets": [start.sets.train.pk], "test_set": start.sets.test.pk}
    for more, presets in [
        ({}, [None, None, None]),
        ({"first_try": "on"}, [None, "tiny", "tiny"]),
        ({"first_try": "on", "nmt_m-preset": "cpu"}, [None, "tiny", "cpu"]),
    ]:
        assert as_admin.post(url, form | more).status_code == 302
        options = Study.objects.first().options
        assert [options[engine].get("preset") for engine in SYSTEMS] == presets


@pytest.mark.parametrize("last", ["Stuhl", "Sessel"])
def test_a_study_whose_systems_agree_everywhere_leads_to_a_harder_set(project, as_admin, as_lead, last):
    _unsplit, train, test = (make.listing_set(project, 2, name=name) for name in ("All", "Train", "Test"))
    sets = {"training_sets": [train.pk], "test_set": test.pk}
    study = project.studies.create(name="Mine", sets=sets, finished_at=timezone.now())
    runs = [make.run(test, engine, ["Tisch", last if engine == "nmt_m" else "Stuhl"]) for engine in SYSTEMS]
    for engine, run in zip(SYSTEMS, runs, strict=True):
        job = project.jobs.create(kind="translate_set", state="done", result={"run": run.pk})
        study.steps.create(name=f"translate_{engine}", job=job)
    url = study.get_absolute_url()
    page = as_admin.get(url).text
    if last == "Sessel":
        assert "people can judge them" in page and "harder set" not in page
        return
    assert "wrote the same for the whole test set" in page and "people can judge them" not in page
    assert f'primary" href="{reverse("exchange:upload", args=[project.pk])}">Upload a harder set' in page
    hard = make.listing_set(project, 2, name="Hard", pictures=True)
    translate = reverse("training:choose_model", args=[hard.pk])
    assert f'primary" href="{translate}">Translate “Hard”' in as_admin.get(url).text
    assert translate not in as_lead.get(url).text
    for engine in SYSTEMS:
        assert translate in as_admin.get(url).text
        make.run(hard, engine, ["Tisch", engine])
    goal = reverse("planning:goals", args=[hard.pk]) + "?goal=listing_study"
    assert f'{goal}">New campaign' in as_lead.get(url).text and as_lead.get(goal).context["proposal"]
    made = as_lead.post(goal, {"goal": "listing_study"}).url
    page = as_lead.get(url).text
    assert f'{made}">Go to the campaign' in page and f'{hard.get_absolute_url()}">Read the trans' in page

    campaign = create_campaign(test, runs, PAPERS_TASKS, name="Mine")
    assert ">another set</a>" in as_admin.get(campaign.get_absolute_url()).text
    with pytest.raises(Refusal, match="or start a campaign on another set"):
        open_campaign(None, campaign)


@needs_neural
def test_a_running_study_warns_when_no_sweeper_would_start_its_next_step(start, as_lead):
    url = Study.objects.get(pk=start().data["id"]).get_absolute_url()
    assert "No sweeper is running" in as_lead.get(url).text
    sweep()
    assert "No sweeper is running" not in as_lead.get(url).text


@needs_neural
def test_a_stopped_study_goes_on_when_asked_and_starts_no_step_twice(start, api, admin):
    study = Study.objects.get(pk=start().data["id"])
    steps = status.steps_of(study)
    jobs.cancel(steps["train_nmt_t"].job)
    delete_model(admin, steps["train_nmt_m"].model)
    scheduler.advance_all()
    assert status.state_of(study) == "stopped"
    assert Counter(states(api, study).values()) == {"queued": 1, "cancelled": 2, "waiting": 5}

    assert api.post(reverse("api:resume_study", args=[study.pk])).data["state"] == "running"
    scheduler.advance_all()
    assert Job.objects.filter(kind="train_model", state="queued").count() == 3
    assert study.project.trained_models.count() == 3
    api.delete(reverse("api:study", args=[study.pk]))
    assert not Job.objects.filter(kind="train_model", state="queued").exists()


@needs_neural
def test_a_study_judges_nmt_m_without_pictures_only_when_asked(start, project, as_admin):
    plain = make.listing_set(project, name="Plain")
    assert "Plain have no picture" in start(test_set=plain.pk).data["detail"]
    url, form = reverse("study:studies", args=[project.pk]), {"training_sets": [start.sets.train.pk]}
    form["test_set"] = plain.pk
    page = as_admin.post(url, form).text
    assert "Plain have no picture" in page and 'name="without_pictures"' in page
    assert not Study.objects.exists()
    assert "reads only the text" in as_admin.post(url, {**form, "without_pictures": "on"}, follow=True).text
    assert start(test_set=plain.pk, without_pictures=True).status_code == 202
    assert Study.objects.count() == 2
    for pictures, code in [(9, 400), (10, 202)]:
        project.sets.filter(pk=start.sets.test.pk).update(picture_count=pictures)
        assert start().status_code == code


@needs_neural
def test_a_study_that_cannot_work_is_refused_before_any_job(start, project):
    plain = make.listing_set(project)
    for changes, message in [
        ({"training_sets": [plain.pk]}, "NMT_m learns from pictures"),
        ({"test_set": start.sets.dev.pk}, "both the dev set and the test set"),
        ({"monolingual_set": plain.pk}, "has translations already"),
        ({"options": {"moses": {}}}, "not under 'moses'"),
        ({"options": {"nmt_m": {"feature_cache": "here"}}}, "no option 'feature_cache'"),
    ]:
        assert message in start(**changes).data["detail"]
    assert not Job.objects.exists() and not Study.objects.exists()


@needs_neural
def test_the_demo_writes_its_catalogue_once_and_goes_on_to_training(project, as_admin, monkeypatch):
    monkeypatch.setattr(catalogue, "SIZES", dict.fromkeys(catalogue.SIZES, 3))
    url = reverse("study:demo", args=[project.pk])
    assert as_admin.post(url).url == as_admin.post(url).url == as_admin.get(url).url
    run_queued()
    scheduler.advance_all()
    assert [each.picture_count for each in project.sets.filter(published=True)] == [3, 3, 3, 3]
    assert project.trained_models.get().name == "NMT_t backwards"


def test_nothing_but_the_picture_tells_the_catalogues_ambiguous_products_apart():
    written = write_titles(2000)
    assert len({title.english for title in written}) == len({title.german for title in written}) == 2000
    for name in ("pot", "shade", "tumbler"):
        alike = [
            title for title in written if title.ambiguous and PRODUCTS[title.product].ambiguous_name == name
        ]
        (_, many), (_, fewer) = Counter(title.product for title in alike).most_common()
        assert many < 1.4 * fewer
        assert all(PRODUCTS[title.product].english not in title.english for title in alike)
        assert all(PRODUCTS[title.product].german in title.german for title in alike)


def test_outputs_that_do_not_change_with_the_picture_show_no_use_of_it():
    outputs, references = ["roter Stuhl", "blaue Lampe"], [["roter Stuhl"], ["grüne Lampe"]]
    found = contrast(metrics.load("chrf3"), outputs, outputs, references, silent)
    assert (found.p, found.own_is_better) == (1, False)


def test_the_overlay_is_clear_where_the_model_looked():
    image = Image.open(io.BytesIO(base64.b64decode(overlay([[0, 1], [0, 0]]).split(",")[1])))
    assert image.getpixel((1, 0))[1] == 0 < image.getpixel((0, 1))[1]


@needs_neural
def test_a_step_says_what_it_waits_for_and_how_long_it_has_left(start, as_lead, project):
    study = Study.objects.get(pk=start().data["id"])
    sweep()
    model = study.steps.filter(model__isnull=False).order_by("pk").first().model
    Job.objects.filter(pk=model.job_id).update(state="running", started_at=timezone.now())
    TrainedModel.objects.filter(pk=model.pk).update(curve=[{"step": 1, "seconds_left": 300}])
    report_presence(list(Queue))
    page = words_of(as_lead.get(study.get_absolute_url()))
    assert "Time left: 5 minutes, or less" in page and f"Waiting its turn. “{model.job}” runs now." in page
    Job.objects.filter(pk=model.job_id).update(project=make.project("Another"))
    assert "A job of another project runs now." in words_of(as_lead.get(study.get_absolute_url()))
    Job.objects.filter(pk=model.job_id).update(queue=Queue.GPU)
    assert "runs now." not in words_of(as_lead.get(study.get_absolute_url()))
