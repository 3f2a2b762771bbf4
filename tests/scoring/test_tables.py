import numpy as np
import pytest
import sacrebleu

from core.errors import Refusal
from scoring.forms import SetupForm
from scoring.models import RunScores, Setup
from scoring.run_scores import store_uploaded
from scoring.settings import setup_of
from scoring.tables import NO_OUTPUTS, NO_REFERENCES, metric_table, score_table
from tests import make
from tests.jobs import run_queued
from translation.metrics.chrf import Chrf3
from translation.runs import add_outputs, publish_run, start_run
from worker.jobs import retry
from worker.models import Job

REFERENCES = [f"roter Stuhl Modell {n} aus massivem Holz" for n in range(20)]
OUTPUTS = {
    "Poor": [f"Sessel {n} von Holz" for n in range(20)],
    "Fair": [f"roter Stuhl Modell {n} von Holz" for n in range(20)],
    "Good": [f"roter Stuhl Modell {n} aus massivem {'Holz' if n % 3 else 'Stahl'}" for n in range(20)],
}
BLEU = Setup(metrics=["bleu"])


@pytest.fixture
def titles(project):
    return make.listing_set(project, 20, references=REFERENCES)


@pytest.fixture
def runs(titles):
    return [make.run(titles, name, texts) for name, texts in OUTPUTS.items()]


def finished(ask, *arguments, **options):
    ask(*arguments, **options)
    run_queued()
    return ask(*arguments, **options)


def bleu(outputs, references):
    return pytest.approx(sacrebleu.corpus_bleu(outputs, [references]).score)


def partial_run(listing_set, name, texts):
    run = start_run(listing_set, name)
    add_outputs(run, {listing_set.listings.get(position=at).pk: text for at, text in texts.items()})
    publish_run(run)
    return run


def test_the_table_has_sacrebleus_scores_and_the_papers_marks(runs):
    table = finished(metric_table, runs)
    assert [column.heading for column in table.columns] == ["BLEU ↑", "Meteor 1.5 ↑", "TER ↓", "chrF3 ↑"]
    for row, outputs in zip(table.rows, OUTPUTS.values(), strict=True):
        assert row.cells[0].score == bleu(outputs, REFERENCES)
        assert row.cells[2].score == pytest.approx(sacrebleu.corpus_ter(outputs, [REFERENCES]).score)
        assert row.cells[3].score == pytest.approx(sacrebleu.corpus_chrf(outputs, [REFERENCES], beta=3).score)
    assert [{cell.symbols for cell in row.cells} for row in table.rows] == [{""}, {"†"}, {"†‡"}]
    assert [{cell.best for cell in row.cells} for row in table.rows] == [{False}, {False}, {True}]
    assert table.legend == "Significantly better than Poor (†) or Fair (‡), with p < 0.01."
    good = table.rows[2].cells[0]
    assert good.low < good.score < good.high


def test_a_sample_is_scored_on_its_own_listings(titles, runs):
    sample = list(titles.listings.values_list("id", flat=True)[3:8])
    table = finished(metric_table, runs[2:], sample)
    assert table.rows[0].cells[0].score == bleu(OUTPUTS["Good"][3:8], REFERENCES[3:8])
    assert (table.columns[0].listings, table.legend) == (5, "")


def test_identical_systems_get_p_of_one_and_no_mark(titles, runs):
    table = finished(score_table, [[runs[1]], [make.run(titles, "Twin", OUTPUTS["Fair"])]], BLEU)
    assert [test.p for test in table.tests] == [1]
    assert not any(row.cells[0].symbols or row.cells[0].best for row in table.rows)


def test_a_failed_job_is_not_queued_again_and_its_retry_resumes(runs, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(Chrf3, "measure", lambda *_: 1 / 0)
        table = finished(metric_table, runs)
    assert "ZeroDivisionError" in table.job.error
    assert metric_table(runs).job == Job.objects.get(state="failed") == Job.objects.get()
    stored = set(RunScores.objects.values_list("id", flat=True))
    assert len(stored) == 9
    retry(table.job)
    assert finished(metric_table, runs).ready
    assert stored < set(RunScores.objects.values_list("id", flat=True))


def test_without_references_or_outputs_there_is_a_reason_and_no_job(project):
    bare = make.listing_set(project, ["red chair", "blue table"])
    assert metric_table([make.run(bare, "A", ["x", "y"])]).reason == NO_REFERENCES
    assert metric_table([]).reason == NO_OUTPUTS
    assert not Job.objects.exists()


def test_a_partial_run_puts_every_system_on_the_same_listings(titles, runs):
    partial = partial_run(titles, "Half", dict(enumerate(OUTPUTS["Fair"][:10])))
    table = finished(score_table, [[runs[2]], [partial]], Setup(metrics=["bleu", "wn"]))
    assert table.rows[0].cells[0].score == bleu(OUTPUTS["Good"][:10], REFERENCES[:10])
    assert table.rows[1].cells[1].score == 6
    assert "Half has outputs for 10 of 20 listings." in table.notes


def test_runs_that_share_no_listing_have_a_reason(titles):
    rows = [[partial_run(titles, name, {at: "Stuhl"})] for at, name in enumerate("AB")]
    assert "No text has both" in finished(score_table, rows, BLEU).reason


def test_empty_outputs_are_scored_and_missing_references_left_out(project):
    titles = make.listing_set(project, 20, references=REFERENCES)
    titles.listings.filter(position__gte=15).update(references=[])
    make.publish_set(titles)
    outputs = ["", " ", *OUTPUTS["Good"][2:]]
    table = finished(score_table, [[make.run(titles, "A", outputs)]], BLEU)
    assert table.rows[0].cells[0].score == bleu(outputs[:15], REFERENCES[:15])
    assert table.notes == [
        "All scores are on 15 of 20 listings, those that could be scored for every system.",
        "Listings of the set without a reference: 5.",
        "Empty outputs of A, scored as bad translations: 2.",
    ]


def test_an_overlong_output_costs_only_the_metric_that_refuses_it(titles):
    run = make.run(titles, "Loop", ["Stuhl " * 2001, *OUTPUTS["Good"][1:]])
    table = finished(score_table, [[run]], Setup(metrics=["bleu", "meteor"]))
    assert [column.name for column in table.columns] == ["bleu"]
    assert "Meteor 1.5 is left out. Loop: The output of text 1 is longer" in table.notes[0]


def test_pooled_runs_show_their_mean_and_spread(titles, runs):
    again = make.run(titles, "Fair", OUTPUTS["Good"])
    table = finished(score_table, [[runs[0]], [runs[1], again]], BLEU)
    scores = [sacrebleu.corpus_bleu(OUTPUTS[name], [REFERENCES]).score for name in ("Fair", "Good")]
    (cell,) = table.rows[1].cells
    assert (table.rows[1].name, cell.symbols) == ("Fair (2 runs)", "†")
    assert (cell.score, cell.s_opt) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)))


def test_uploaded_scores_get_marks_in_their_direction_and_can_be_replaced(runs):
    rows = [[run] for run in runs]
    store_uploaded(runs[0], "Errors", [3.0] * 20, higher_is_better=False)
    store_uploaded(runs[1], "Errors", [1.0] * 19 + [None], higher_is_better=False)
    cells = [row.cells[1] for row in finished(score_table, rows, BLEU).rows]
    assert [(cell.score, cell.symbols) for cell in cells] == [(3, ""), (1, "†"), (None, "")]
    store_uploaded(runs[1], "Errors", [2.0] * 20, higher_is_better=False)
    assert finished(score_table, rows, BLEU).rows[1].cells[1].score == 2


@pytest.mark.parametrize(
    ("name", "scores", "higher", "message"),
    [
        (" ", [1] * 20, True, "Give the scores a name"),
        ("COMET", [1] * 19, True, "19 COMET scores for 20 listings"),
        ("COMET", [None] * 20, True, "no COMET score"),
        ("COMET", [1e300] * 20, True, "listing 1 is too large"),
        ("COMET", [1] * 20, False, "where higher is better"),
    ],
)
def test_bad_scores_are_refused_and_the_earlier_ones_kept(runs, name, scores, higher, message):
    for run in runs[:2]:
        store_uploaded(run, "COMET", [0.5] * 20, higher_is_better=True)
    with pytest.raises(Refusal, match=message):
        store_uploaded(runs[0], name, scores, higher_is_better=higher)
    assert runs[0].scores.get().score == 0.5


def test_a_bleu_of_zero_for_want_of_four_words_says_so(project, runs):
    short = make.listing_set(project, ["Red scarf", "Table lamp"], references=["Roter Schal", "Tischlampe"])
    table = finished(metric_table, [make.run(short, "Good", ["Roter Schal", "Tischlampe"])])
    assert table.rows[0].cells[0].score == 0
    assert "no output has 4 words" in table.notes[-1]
    assert not finished(score_table, [runs], BLEU).notes


def test_no_screen_claims_sacrebleus_defaults_for_chinese(project):
    made = make.listing_set(project, ["Red wool scarf"], references=["红色羊毛围巾"], target="zh")
    table = finished(score_table, [[make.run(made, "A", ["红色围巾"])]], Setup(metrics=["ter"]))
    assert table.rows[0].cells[0].score != sacrebleu.corpus_ter(["红色围巾"], [["红色羊毛围巾"]]).score
    assert "sacreBLEU's default TER splits only at spaces" in table.notes[0]
    for listing_set, claims in [(made, False), (make.listing_set(project), True)]:
        assert ("sacreBLEU" in SetupForm(None, setup_of(listing_set)).fields["paper"].help_text) == claims
