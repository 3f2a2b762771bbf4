"""A tab computes only what it shows."""

import random

import numpy as np

from analytics.meta.asking import METRICS, standing_of
from tests import make, study
from translation.scoring.models import RunScores
from translation.scoring.recipes import Recipe
from translation.scoring.storing import score_runs
from worker.embedded import run_queued
from worker.jobs import enqueue
from worker.running import claim

WORDS = ["roter", "alter", "Stuhl", "aus", "massivem", "Holz", "mit", "hoher", "Lehne"]


def test_the_listings_that_are_shown_score_as_they_do_in_the_whole_set(project):
    chance = random.Random(0)
    references, outputs = ([" ".join(chance.choices(WORDS, k=7)) for _ in range(12)] for _ in range(2))
    run = make.run(make.listing_set(project, 12, references=references), "A", outputs)
    attempt, shown = claim(enqueue("demo", project, "Score", {}).pk), [2, 7, 11]
    part = score_runs(attempt, [run], Recipe(METRICS), attempt.progress, shown=shown).metrics
    assert not RunScores.objects.exists()
    whole = score_runs(attempt, [run], Recipe(METRICS), attempt.progress).metrics
    assert len(whole) == len(METRICS)
    for ours, theirs in zip(part, whole, strict=True):
        statistics = ours.runs[run.pk].statistics
        assert ours.signature == theirs.signature and np.flatnonzero(statistics[:, 0]).tolist() == shown
        assert np.array_equal(statistics[shown], theirs.runs[run.pk].statistics[shown]), ours.name


def test_the_metrics_tab_scores_only_the_judged_listings(project, monkeypatch):
    monkeypatch.setattr("analytics.meta.asking.METRICS", ("bleu",))
    campaign = study.judged(project, 12, sample_size=4)
    standing_of(campaign, "")
    run_queued()
    assert standing_of(campaign, "").findings and not RunScores.objects.exists()
