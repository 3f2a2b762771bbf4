"""A campaign that metrics assist, from its form to its verdict."""

import io
import random

import pandas as pd
import pytest
from django.urls import reverse

from analytics.planning.estimates import estimate_saved
from campaigns.access import pinned_runs
from campaigns.design.drafts import edit_campaign
from campaigns.growth import plan_growth
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Campaign
from campaigns.records import observations_of
from campaigns.simulation import simulate_block
from campaigns.team.annotators import add_annotators
from core.errors import Refusal
from exchange.formats.judgments import read_judgments
from scoring.run_scores import store_uploaded, uploads_of
from tests import make, study
from tests.analytics.opinions import drafted, judge
from tests.analytics.reading import details_url, exported, figures, imported, results_url, words_of
from tests.analytics.stats.observations import leaves
from tests.analytics.test_one_verdict import analysed
from tests.jobs import run_queued

METRIC = "uploaded:=QE, <b>"


def assisted_draft(project, listings=150, **settings):
    """The outputs vary in quality, and an uploaded metric sees that. It also has a liking for B."""
    rng, titles = random.Random(0), make.listing_set(project, listings)
    runs = []
    for at, name in enumerate("AB"):
        qualities = [
            0.5 if n < 10 else round(rng.uniform(0.1, 0.8) + 0.1 * (1 - at), 3) for n in range(listings)
        ]
        runs.append(make.run(titles, name, [f"Stuhl {n} 0 {quality}" for n, quality in enumerate(qualities)]))
        store_uploaded(
            runs[-1],
            METRIC.removeprefix("uploaded:"),
            [q + 0.3 * at for q in qualities],
            higher_is_better=True,
        )
    settings = {"sample_size": 40, "seed": 1, "overlap": False, "assisted_by": [METRIC], **settings}
    return study.create_campaign(titles, runs, {"direct_assessment": {}}, **settings)


@pytest.mark.parametrize(("stopping", "format"), [("fixed", "csv"), ("sequential", "jsonl")])
def test_the_page_the_report_the_api_and_the_export_give_one_corrected_verdict(
    api, as_lead, project, tmp_path, capsys, stopping, format
):
    campaign = judge(assisted_draft(project, stopping=stopping, difference=1), noise=0.05, taste=0)
    if campaign.is_running:
        close_campaign(None, campaign)
    uploads_of(campaign.listing_set).delete()  # opening fixed the scores
    [(name, result)] = figures(api, campaign).items()
    pair, saved = result["pairs"][0], result["assistance"]["saved_listings"]
    assert result["assistance"]["pool_listings"] == 140
    assert (
        pair["a"] == "A"
        and pair["assisted_cost"] < 0.8
        and pair["difference"] != pair["unassisted_difference"]
    )
    for url in (details_url(campaign), results_url(campaign, "files/report.html")):
        assert f"Assistance by =QE, <b> saved about {saved} listings" in words_of(as_lead.get(url))

    printed = analysed(tmp_path, capsys, exported(as_lead, campaign, format), suffix=format)["criteria"]
    again = figures(api, imported(api, project, tmp_path / f"export.{format}"))
    for key in ("pairs", "caveats", "assistance"):
        expected = pytest.approx(leaves(result[key]))
        assert leaves(printed[name][key]) == expected and leaves(again[name][key]) == expected


def test_the_form_offers_metrics_and_the_plan_counts_on_a_tenth(as_lead, project):
    campaign = assisted_draft(
        project, 60, assisted_by=[], difference=30, these_annotators=True, sample_size=None
    )
    url = reverse("campaigns:settings", args=[campaign.pk])
    form, plain = as_lead.get(url).context["form"], estimate_saved(campaign)
    values = {field.name: field.value() for field in form if field.value() is not None}
    values |= {
        field.html_name: field.value() for field in form.option_forms["direct_assessment"] if field.value()
    }
    assert as_lead.post(url, values | {"assisted_by": [METRIC, "judge"]}).status_code == 302
    campaign.refresh_from_db()
    assert estimate_saved(campaign).inputs["variance"] == 0.9 * plain.inputs.get("variance", 1)
    assert "Judge has no scores for A and B. An admin can start it" in words_of(
        as_lead.get(campaign.get_absolute_url())
    )
    with pytest.raises(Refusal, match="Judge has no scores"):
        open_campaign(None, campaign)
    assert not project.jobs.exists()


def test_products_are_assisted_by_a_metric_that_opening_asks_for(project):
    products = make.products(project, 5)
    products.listings.update(references=["roter Stuhl Modell gut"])
    type(products).objects.update(reference_count=15)
    products.refresh_from_db()
    settings = {"assisted_by": ["CHRF3"], "sample_size": 2, "judged_parts": ["title", "description"]}
    campaign = study.create_campaign(
        products, study.translated_products(products), {"adequacy": {}, "ranking": {}}, **settings
    )
    with pytest.raises(Refusal, match="Open the campaign in a moment"):
        open_campaign(None, campaign)
    run_queued()
    [annotator] = add_annotators(campaign, 1)
    open_campaign(None, campaign)
    assert (campaign.pool_listings, campaign.pool_documents) == (10, 5)
    while simulate_block(annotator, study.careful()):
        pass
    known = observations_of(campaign).groupby("criterion")["predictor:chrF3"].count()
    assert known.to_dict() == {"adequacy": 12, "ranking": 0}


def test_what_would_not_be_valid_is_refused(api, project):
    ranking = drafted(project, 4, ["ranking"])
    url = reverse("api:campaign", args=[ranking.pk])
    for names, message in [(["judge"], "cannot assist Ranking"), (["bleurt"], "no metric called")]:
        assert message in api.patch(url, {"assisted_by": names}, format="json").text

    campaign = assisted_draft(project, 30, sample_size=10)
    (a, b), titles = pinned_runs(campaign), campaign.listing_set
    with pytest.raises(Refusal, match="two or more systems"):
        edit_campaign(campaign, [a])
    part = make.run(titles, "C", ["Stuhl"] * 30)
    store_uploaded(part, METRIC.removeprefix("uploaded:"), [1] * 30, higher_is_better=True)
    part.outputs.filter(listing__position=20).delete()
    type(part).objects.filter(pk=part.pk).update(output_count=29)
    edit_campaign(campaign, [a, b, part])
    with pytest.raises(Refusal, match="C lacks 1 output"):
        open_campaign(None, campaign)
    edit_campaign(campaign, [a, b])
    open_campaign(None, campaign)
    with pytest.raises(Refusal, match="Once a campaign has opened"):
        edit_campaign(campaign, assisted_by=[])
    with pytest.raises(Refusal, match="takes no other system"):
        plan_growth(campaign, runs=[part])
    assert plan_growth(Campaign.objects.get(pk=campaign.pk), 25).after.listing_count == 20


def test_an_export_that_was_edited_keeps_its_metrics_or_says_that_it_lost_them(as_lead, project, tmp_path):
    rows = pd.read_csv(io.BytesIO(exported(as_lead, judge(assisted_draft(project, 14, sample_size=2)))))

    def read(edited):
        edited.to_csv(tmp_path / "export.csv", index=False)
        return read_judgments(tmp_path / "export.csv")

    assert read(rows.rename(columns=str.upper)).predictors == ["predictor:=QE, <B>"]
    assert "their columns are gone" in read(rows.iloc[:, :-1]).problems[0].message
    rows.iloc[1, -1] = None
    with pytest.raises(Refusal, match="row 3"):
        read(rows)
