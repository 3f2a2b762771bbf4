"""A tab computes only what it shows."""

import random

import numpy as np
from django.urls import reverse

from analytics.figures.summary import metrics_of
from analytics.meta.status import METRICS, meta_status
from scoring.models import RunScores
from scoring.run_scores import score_runs
from tests import make, study
from tests.jobs import run_queued
from tests.scoring.helpers import settled
from translation.metrics import load
from worker.execution import claim
from worker.jobs import enqueue

WORDS = ["roter", "alter", "Stuhl", "aus", "massivem", "Holz", "mit", "hoher", "Lehne"]


def test_the_listings_that_are_shown_score_as_they_do_in_the_whole_set(project):
    chance = random.Random(0)
    references, outputs = ([" ".join(chance.choices(WORDS, k=7)) for _ in range(12)] for _ in range(2))
    run = make.run(make.listing_set(project, 12, references=references), "A", outputs)
    attempt, shown = claim(enqueue("demo", project, "Score", {}).pk), [2, 7, 11]
    part = score_runs(attempt, [run], list(map(load, METRICS)), attempt.progress, shown=shown).metrics
    assert not RunScores.objects.exists()
    whole = score_runs(attempt, [run], list(map(load, METRICS)), attempt.progress).metrics
    assert len(whole) == len(METRICS)
    for ours, theirs in zip(part, whole, strict=True):
        statistics = ours.runs[run.pk].statistics
        assert ours.signature == theirs.signature and np.flatnonzero(statistics[:, 0]).tolist() == shown
        assert np.array_equal(statistics[shown], theirs.runs[run.pk].statistics[shown]), ours.name


def test_the_metrics_tab_scores_only_the_judged_listings(project, monkeypatch):
    monkeypatch.setattr("analytics.meta.status.METRICS", ("bleu",))
    campaign = study.judged(project, 12, sample_size=4)
    meta_status(campaign, "")
    run_queued()
    assert meta_status(campaign, "").findings and not RunScores.objects.exists()


def test_the_results_tab_scores_only_the_campaigns_sample(project, lead):
    campaign = study.judged(project, 12, sample_size=4)
    metrics_of(campaign, lead), run_queued()
    assert {column.listings for column in metrics_of(campaign, lead).columns} == {4}
    assert not RunScores.objects.exists()


def test_the_differences_tab_scores_two_runs_by_one_metric(project, as_lead):
    titles = make.listing_set(project, 3)
    a, b, c = (make.run(titles, name, lambda n, name=name: f"roter Stuhl {name}") for name in "ABC")
    url = reverse("scoring:differences", args=[titles.pk])
    page = settled(as_lead, url)
    assert set(RunScores.objects.values_list("run", "label")) == {(a.pk, "chrF3"), (b.pk, "chrF3")}
    assert (len(page.context["runs"]), len(page.context["table"].columns)) == (3, 4)
    found = settled(as_lead, url, b=c.pk, metric="bleu").context["found"]
    assert (found.a, found.b, found.metric.label, RunScores.objects.count()) == (a, c, "BLEU", 4)
