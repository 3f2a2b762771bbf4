import io
import json
import re
from html import unescape
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from django.urls import reverse
from python_calamine import CalamineWorkbook
from scipy.stats import f_oneway
from sklearn.metrics import cohen_kappa_score

from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import work_for
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Campaign
from campaigns.simulation import answer_screen
from campaigns.team.annotators import add_annotators, exclude, start
from tests import make, study
from tests.analytics.reading import details_url, exported, figures, imported, results_url, table, words_of
from tests.jobs import run_queued
from tests.study import simulate

BOTH = ("adequacy", "ranking")
HARD = {'<NEW> 13.3" & <b>': "gut", "=1+1": "mittel", "$x$_": "mittel"}


@pytest.fixture
def campaign(project):
    made = study.judged(project, 8, BOTH, annotators=3, annotators_per_listing=2, noise=0.25)
    close_campaign(None, made)
    return made


def test_the_figures_equal_scipys_and_scikit_learns_from_the_export(as_lead, campaign):
    rows = pd.read_csv(io.BytesIO(exported(as_lead, campaign))).query("status == 'counted'")
    scores, ranks = (rows[rows["criterion"] == name] for name in BOTH)
    by_system, systems = scores.groupby("system")["value"], table(as_lead, campaign, "systems")
    assert systems["Adequacy ↓ mean"].to_dict() == pytest.approx(by_system.mean().to_dict())
    assert systems["Adequacy ↓ SD"].to_dict() == pytest.approx(by_system.std().to_dict())
    anova, page = f_oneway(*(values for _, values in by_system)), words_of(as_lead.get(details_url(campaign)))
    assert f"F(2, 45) = {anova.statistic:.2f}" in page
    assert page.index("Alpha is the best") < page.index("Differences between systems") < page.index("One-way")

    wide = scores.pivot(index=["listing", "system"], columns="annotator", values="value")
    shared = [wide[list(pair)].dropna() for pair in combinations(wide, 2)]
    kappas = [cohen_kappa_score(*both.T.to_numpy(), labels=[1, 2, 3, 4]) for both in shared]
    expected = np.average(kappas, weights=[len(both) for both in shared])
    assert table(as_lead, campaign, "agreement").loc["Adequacy", "Cohen's κ"] == pytest.approx(expected)

    places = ranks.pivot(index="screen", columns="system", values="value")
    for first, pair in table(as_lead, campaign, "ranking-pairs").iterrows():
        gap = places[pair["Second"]] - places[first]
        assert [pair["Wins"], pair["Ties"], pair["Losses"]] == [sum(gap > 0), sum(gap == 0), sum(gap < 0)]
    best = (places == 1).div((places == 1).sum(axis=1), axis=0).mean()
    assert table(as_lead, campaign, "ranking-places")["Best"].to_dict() == pytest.approx(best.to_dict())
    for _, pair in table(as_lead, campaign, "adequacy-pairs").iterrows():
        lead = by_system.mean()[pair["Second"]] - by_system.mean()[pair.name]
        assert pair["95% interval low"] < pair["First better by"] == pytest.approx(lead)


def test_the_export_has_skips_and_corrections_but_no_platform_id(as_lead, project):
    made = study.opened(project, 2)
    made.annotators.update(platform_id="5f00prolific")
    start(annotator := made.annotators.get(), {})
    corrected, skipped = work_for(annotator).screens[:2]
    for sequence, value in ((1, 4), (2, 1)):
        save_answer(annotator, SentAnswer(corrected.token, f"k{sequence}", sequence, {"adequacy": value}))
    save_answer(annotator, SentAnswer(skipped.token, "k3", 1, skip="broken", comment="=1+1"))
    rows = [json.loads(line) for line in exported(as_lead, made, "jsonl").splitlines()]
    assert [(row["status"], row["value"], row["details"], row["translation"]) for row in rows] == [
        ("superseded", 4, {"adequacy": 4}, corrected.texts[0]),
        ("counted", 1, {"adequacy": 1}, corrected.texts[0]),
        ("skipped", None, None, skipped.texts[0]),
    ]
    assert b"broken,'=1+1" in (text := exported(as_lead, made)) and b"prolific" not in text
    assert project.log.filter(action="exported").count() == 2
    assert "1 skipped" in words_of(as_lead.get(details_url(made)))


def test_other_tools_formats_come_back_with_the_same_comparisons(api, as_lead, project, campaign):
    def tallies(result):
        return {
            (pair["a"], pair["b"], pair["wins"], pair["ties"], pair["losses"]) for pair in result["pairs"]
        }

    ours = figures(api, campaign)
    for format, name in (("wmt-ranking", "ranking"), ("appraise-scores", "adequacy")):
        (theirs,) = figures(api, imported(api, project, exported(as_lead, campaign, format))).values()
        assert tallies(theirs) == tallies(ours[name])
    scores = pd.read_csv(io.BytesIO(exported(as_lead, campaign, "appraise-scores")), header=None)
    assert (scores[8] - scores[7]).tolist() == pytest.approx([5] * 48, abs=0.01)
    refused = api.get(
        reverse("api:export_judgments", args=[campaign.pk]), {"as": "wmt-ranking", "criterion": "adequacy"}
    )
    assert refused.status_code == 400 and "Choose one of: ranking" in refused.text


def test_metrics_join_the_table_and_the_methods_once_their_job_has_run(as_lead, lead, project):
    made = study.judged(project, 4, sample_size=3)
    page = words_of(as_lead.get(details_url(made)))
    assert "metrics are being computed" in page and "Close the campaign to get the final" in page
    assert project.jobs.get().created_by == lead
    run_queued()
    numbers = [
        listing.position
        for listing in made.listing_set.listings.filter(pk__in=made.candidates.values("listing"))
    ]
    outputs, references = ([f"roter Stuhl Modell {n} {end}" for n in numbers] for end in ("gut", "aus Holz"))
    bleu = sacrebleu.corpus_bleu(outputs, [references]).score
    assert table(as_lead, made, "systems").filter(like="BLEU").loc["Alpha"].iloc[0] == pytest.approx(bleu)
    page = words_of(as_lead.get(details_url(made)))
    assert "a random sample (seed 1) of 3" in page and "tok:13a" in page


def test_the_report_stands_alone_and_every_download_says_that_it_is_simulated(as_lead, project):
    made = study.judged(project, 3, systems=HARD, questionnaire="Native language? | Sorbian | German")
    made.annotators.update(questionnaire_answers={"Native language?": "Sorbian"})
    Campaign.objects.filter(pk=made.pk).update(simulated=True)
    report = as_lead.get(results_url(made, "files/report.html"))
    assert not re.findall(r'(?:src|href)="(?!data:)|<script|<NEW>', report.text)
    assert all(text in words_of(report) for text in (*HARD, "Sorbian", "All judgments are simulated"))
    links = re.findall(
        r'href="(/campaigns[^"]+\.(?:csv|svg|xlsx|tex))["?]',
        as_lead.get(reverse("analytics:export", args=[made.pk])).text + as_lead.get(details_url(made)).text,
    )
    assert len(links) > 15
    for link in links:
        response = as_lead.get(link)
        assert "simulated" in response["Content-Disposition"]
        assert link.endswith("xlsx") or b"imulated" in response.content
    book = CalamineWorkbook.from_filelike(
        io.BytesIO(as_lead.get(results_url(made, "files/tables.xlsx")).content)
    )
    assert {row[0] for row in book.get_sheet_by_index(0).to_python()[1:4]} == set(HARD)
    assert b"simulated Annotator" in exported(as_lead, made, "appraise-scores")


def test_a_count_of_answers_leads_to_the_listings_that_got_them(as_lead, api, campaign):
    rows = pd.read_csv(io.BytesIO(exported(as_lead, campaign))).query("criterion == 'adequacy'")
    links = [
        unescape(link)
        for link in re.findall(r'href="([^"]+/listings/\?[^"]+)"', as_lead.get(details_url(campaign)).text)
    ]
    (link,) = (link for link in links if link.endswith("system=Gamma&answer=4"))
    expected = set(rows.query("system == 'Gamma' and value == 4")["listing"])
    assert {row["key"] for row in api.get("/api/v1" + link).json()["results"]} == expected

    means = rows.groupby(["listing", "system"])["value"].mean().unstack()
    found = api.get("/api/v1" + results_url(campaign, "listings/?system=Beta&against=Alpha")).json()[
        "results"
    ]
    assert [row["figure"] for row in found] == sorted(means["Alpha"] - means["Beta"])
    given = rows[(rows["listing"] == found[0]["key"]) & (rows["system"] == "Beta")]
    answers = found[0]["candidates"][0]["answers"]
    assert {one["annotator"]: one["value"] for one in answers} == dict(
        given[["annotator", "value"]].to_numpy()
    )
    for query in ("system=Nobody", "criterion=%00", "by=colour", "annotator=%00x"):
        # A criterion of nothing but NUL is none, so the first is shown.
        expected = 200 if query == "criterion=%00" else 400
        assert as_lead.get(results_url(campaign, f"listings/?{query}")).status_code == expected


def test_slices_split_the_listings_and_lead_back_to_them(as_lead, api, project):
    listing_set = make.listing_set(
        project, 5, fields=[{"kind": kind} for kind in ("a&b", "a&b", "c", "c", "c")]
    )
    listing_set.field_names = ["kind"]
    listing_set.save()
    made = create_campaign(listing_set, study.graded_runs(listing_set), {"adequacy": {}}, overlap=False)
    (annotator,) = add_annotators(made, 1)
    open_campaign(None, made)
    simulate(annotator, study.careful(noise=0))
    page = as_lead.get(results_url(made, "slices/?first=Gamma&second=Alpha"))
    assert "exploratory" in page.text and "Gamma against Alpha, by kind" in page.text
    pairs = pd.read_csv(
        io.BytesIO(as_lead.get(results_url(made, "slices/files/slice-pairs.csv?first=Gamma")).content)
    )
    assert pairs[["Slice", "First better by", "Losses"]].to_numpy().tolist() == [
        ["a&b", pytest.approx(-3), 2],
        ["c", pytest.approx(-3), 3],
    ]
    behind = api.get("/api/v1" + results_url(made, "listings/"), {"by": "field:kind", "slice": "a&b"}).json()
    assert {row["key"] for row in behind["results"]} == {"L0", "L1"}
    by_length = api.get("/api/v1" + results_url(made, "slices/?by=length")).json()
    assert [(part["label"], part["counts"]["listings"]) for part in by_length["slices"]] == [("5", 5)]


def test_the_result_is_given_with_and_without_an_excluded_annotator(as_lead, lead, project):
    made = study.opened(project, 3, annotators=2, annotators_per_listing=2)
    good, contrary = made.annotators.all()
    simulate(good, study.careful(noise=0))
    simulate(contrary, lambda screen: [1 - quality for quality in study.careful(noise=0)(screen)])
    assert table(as_lead, made, "systems")["Adequacy ↓ mean"]["Alpha"] == 2.5
    exclude(lead, contrary, "Read the scale backwards.")
    both = table(as_lead, made, "adequacy-exclusions").query("First == 'Alpha' and Second == 'Gamma'")
    assert both["First better by"].tolist() == pytest.approx([3, 0])
    assert "We excluded 1 annotator (Read the scale backwards)." in words_of(as_lead.get(details_url(made)))


def test_uneven_workloads_get_a_warning(as_lead, project):
    made = study.opened(project, 4, annotators=2, annotators_per_listing=2)
    busy, idle = made.annotators.all()
    simulate(busy, study.careful())
    assert "uneven" not in words_of(as_lead.get(details_url(made)))
    start(idle, {})
    answer_screen(idle, work_for(idle).screens[0], study.careful())
    assert "workloads are uneven, from 1 to 12 judgments" in words_of(as_lead.get(details_url(made)))


def test_the_picture_study_gives_the_papers_table_2(as_lead, project):
    made = study.opened(
        project, 1, ["picture_study"], systems={}, pictures=True, annotators=15, annotators_per_listing=9
    )
    ratings = [("listing only", n) for n in (2, 2, 3, 3, 3, 4)] + [
        ("listing and picture", n) for n in (1, *[2] * 7, 3)
    ]
    for annotator, (arm, rating) in zip(made.annotators.all(), ratings, strict=True):
        start(annotator, {})
        made.annotators.filter(pk=annotator.pk).update(arm=arm)
        annotator.refresh_from_db()
        simulate(annotator, lambda screen, rating=rating: [1.1 - rating / 5])
    assert "p" not in table(as_lead, made, "groups")
    Campaign.objects.filter(pk=made.pk).update(state="closed", completed=True, revision=99)
    page = words_of(as_lead.get(details_url(made)))
    assert (
        "listing and picture 9 2.00 ± 0.50 6.72 1, 13 0.022" in page and "listing only 6 2.83 ± 0.75" in page
    )
