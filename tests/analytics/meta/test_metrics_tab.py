import random
import re
from html import unescape

import pytest
import sacrebleu
from scipy import stats

from analytics.meta import job, status
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.records import observations_of
from campaigns.team.annotators import add_annotators, exclude
from scoring.run_scores import store_uploaded
from tests import make, study
from tests.jobs import run_queued
from tests.scoring.helpers import settled, words_of
from tests.study import simulate
from translation.models import Output
from worker.models import Job

WORDS = ["roter", "alter", "Stuhl", "aus", "massivem", "Holz", "mit", "hoher", "Lehne"]
# A system's type, and the share of words that it gets wrong.
SYSTEMS = {"Phrases": ("SMT", 0.15), "Neural $x_1$ <b>": ("NMT", 0.35), "Pictures": ("NMT", 0.6)}


def garbled_campaign(project, task, listings=14, annotators=2):
    """Simulated annotators count the wrong words, so the metrics should agree with them."""
    rng = random.Random(0)
    titles = make.listing_set(
        project, listings, references=[f"{' '.join(WORDS)} {n}" for n in range(listings)]
    )

    def output(n, wrong):
        return " ".join([*("falsch" if rng.random() < wrong else word for word in WORDS), str(n)])

    runs = [
        make.run(titles, name, [output(n, wrong) for n in range(listings)], kind)
        for name, (kind, wrong) in SYSTEMS.items()
    ]
    campaign = create_campaign(titles, runs, {task: {}}, seed=1, annotators_per_listing=annotators)
    add_annotators(campaign, annotators)
    open_campaign(None, campaign)
    for annotator in campaign.annotators.all():
        simulate(
            annotator,
            lambda screen: [1 - text.count("falsch") / 8 + rng.gauss(0, 0.05) for text in screen.texts],
        )
    return campaign


def url_of(campaign):
    return f"/campaigns/{campaign.pk}/metrics/"


@pytest.fixture
def bleu_only(monkeypatch):
    monkeypatch.setattr(status, "metrics_for", lambda campaign: ["bleu"])
    monkeypatch.setattr(job, "metrics_for", status.metrics_for)


def test_adequacy_and_fluency_lead_to_the_papers_tables(project, as_lead, api):
    campaign = garbled_campaign(project, "adequacy_fluency")
    close_campaign(None, campaign)
    page = settled(as_lead, url_of(campaign), criterion="fluency")
    assert re.search(
        r"Which metric to use for “Fluency” Use .+ on this data\. Where annotators", words_of(page)
    )
    assert "<b>" not in page.text

    judged = observations_of(campaign).query("criterion == 'fluency' and system == 'Phrases'")
    medians = judged.groupby("listing", observed=True)["value"].median()
    outputs = campaign.listing_set.runs.get(system__name="Phrases").outputs.all()
    ter = {o.listing.key: -sacrebleu.sentence_ter(o.text, o.listing.references).score for o in outputs}
    for table, correlate in zip(
        page.context["shown"].by_system, (stats.pearsonr, stats.spearmanr), strict=True
    ):
        expected = correlate(medians, [ter[key] for key in medians.index]).statistic
        column = [column.label for column in table.columns].index("Phrases")
        assert {row[0].text: row[column].values[0] for row in table.rows}["TER"] == pytest.approx(expected)
        assert len(table.rows) == len(status.METRICS)

    for name in ("pearson-by-type", "underrated", "overrated", "accuracies", "system-accuracies", "ranks"):
        assert f'id="table-{name}"' in page.text
    for link in re.findall(r'href="([^"]+/files/[^"]+\.(?:csv|tex|svg)\?[^"]+)"', page.text):
        assert as_lead.get(unescape(link)).status_code == 200, link
    found = api.get(f"/api/v1{url_of(campaign)}", {"criterion": "fluency"}).json()
    assert (found["fresh"], found["criteria"]) == (True, ["adequacy_5", "fluency"])
    assert found["findings"]["evaluation"]["counts"]["outputs"] == 42


def test_a_ranking_gets_accuracies_and_uploaded_scores_take_part(project, as_lead, bleu_only):
    campaign = garbled_campaign(project, "ranking", annotators=1)
    for run in campaign.listing_set.runs.all():
        errors = [output.text.count("falsch") for output in run.outputs.order_by("listing")]
        store_uploaded(run, "Judge: errors", errors, higher_is_better=False)
        store_uploaded(run, "Backwards", errors, higher_is_better=True)
    store_uploaded(run, "Patchy", errors, higher_is_better=False)
    early = settled(as_lead, url_of(campaign))
    assert early.context["evaluation"].advice.headline == "Judge: errors is ahead on the judgments given."
    assert not re.search("p-values|share a rank|first rank", words_of(early))
    assert not any(ranking.tests for ranking in early.context["evaluation"].rankings.values())
    close_campaign(None, campaign)
    page = settled(as_lead, url_of(campaign))
    assert "p-values" in words_of(page)
    assert page.context["evaluation"].advice.headline == "Use Judge: errors or BLEU on this data."
    accuracy = {metric.label: metric.sentences.decided.value for metric in page.context["evaluation"].metrics}
    assert accuracy["Backwards"] == pytest.approx(1 - accuracy["Judge: errors"])
    assert "Backwards agrees with the annotators less than chance" in words_of(page)
    assert "Patchy is left out: it has scores for only 14 of 42 judged outputs." in words_of(page)
    assert "a ranking has accuracies but no correlations" in words_of(page)


def test_new_judgments_wait_for_an_update_but_an_exclusion_does_not(project, lead, as_lead, bleu_only):
    campaign = study.opened(project, 4, annotators=2)
    first, second = campaign.annotators.all()
    assert "no judgments yet" in words_of(as_lead.get(url_of(campaign)))
    simulate(first, study.careful())
    assert "From 6 judgments by 1 annotator" in words_of(settled(as_lead, url_of(campaign)))
    simulate(second, study.careful())
    assert "6 answers have come in since" in words_of(settled(as_lead, url_of(campaign)))
    as_lead.post(url_of(campaign))
    assert "From 12 judgments by 2 annotators" in words_of(settled(as_lead, url_of(campaign)))
    for annotator, expected in ((second, "From 6 judgments"), (first, "No output has both a judgment")):
        exclude(lead, annotator, "Careless")
        assert expected in words_of(settled(as_lead, url_of(campaign)))


def test_a_failed_job_shows_its_error_until_someone_tries_again(project, as_lead, bleu_only, monkeypatch):
    campaign = study.judged(project, 2)
    with monkeypatch.context() as patched:
        patched.setattr(job, "meta_evaluate", lambda *_, **__: 1 / 0)
        settled(as_lead, url_of(campaign))
    page = words_of(settled(as_lead, url_of(campaign)))
    assert "ZeroDivisionError" in page and "Retry" in page
    assert Job.objects.count() == 1
    as_lead.post(url_of(campaign))
    run_queued()
    assert "needs at least 10 judged texts" in words_of(as_lead.get(url_of(campaign)))


def test_no_retry_is_offered_where_no_metric_can_score_the_outputs(project, as_lead, bleu_only):
    campaign = study.judged(project, 2)
    Output.objects.update(text="Stuhl " * 20_000)
    page = words_of(settled(as_lead, url_of(campaign)))
    assert "BLEU is left out." in page and "Retry" not in page


def test_without_references_only_uploaded_scores_are_compared(project, as_admin):
    campaign = study.judged(project, 2)
    campaign.listing_set.listings.update(references=[])
    make.publish_set(campaign.listing_set)
    assert "no references, which most automatic metrics need. Upload scores" in words_of(
        as_admin.get(url_of(campaign))
    )
    for place, run in enumerate(campaign.listing_set.runs.all()):
        store_uploaded(run, "QE", [-place, -place], higher_is_better=True)
    (metric,) = settled(as_admin, url_of(campaign)).context["evaluation"].metrics
    assert (metric.label, metric.systems.agreeing_pairs) == ("QE", 3)


def test_uploaded_scores_that_lack_a_system_leave_it_to_the_other_metrics(project, as_lead, bleu_only):
    campaign = garbled_campaign(project, "adequacy", annotators=1)
    close_campaign(None, campaign)
    before = settled(as_lead, url_of(campaign)).context["evaluation"]
    for run in campaign.listing_set.runs.exclude(system__name="Phrases"):
        errors = [output.text.count("falsch") for output in run.outputs.order_by("listing")]
        store_uploaded(run, "Judge", errors, higher_is_better=False)
    page = settled(as_lead, url_of(campaign))
    assert page.context["evaluation"].metrics[0] == before.metrics[0]
    assert "Judge lacks scores for Phrases" in words_of(page)
    pearson = page.context["shown"].by_system[0]
    column = [column.label for column in pearson.columns].index("Phrases")
    assert [(row[0].text, row[column].values[0] is None) for row in pearson.rows] == [
        ("BLEU", False),
        ("Judge (lacks 1 system)", True),
    ]
    assert as_lead.get(url_of(campaign) + "files/scatter.svg?metric=uploaded:Judge").status_code == 200
