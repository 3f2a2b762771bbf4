"""Results, plans and exports of campaigns on whole products and documents."""

import io
import json
import random
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from analytics.planning.estimates import estimate_saved
from analytics.planning.looks import queue_due_looks
from analytics.stats.meta import MetricScores, meta_evaluate
from analytics.stats.sample_size.spread import measure_spread
from analytics.stats.slices import length_of
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import close_campaign
from campaigns.models import Judgment
from campaigns.simulation import simulate_block
from core.criteria import Criterion
from tests import make, study
from tests.analytics.reading import details_url, exported, figures, imported, results_url, table, words_of
from tests.analytics.stats.observations import leaves
from tests.analytics.test_one_verdict import analysed
from tests.exchange.helpers import confirm, upload_listings
from tests.hostile import HOSTILE_HTML
from tests.jobs import run_queued
from translation.access import latest_runs

PARTS = ["title", "description", "Colour"]


def closed(campaign):
    close_campaign(None, study.judge(campaign))
    return campaign


def rows_of(browser, campaign):
    return pd.read_csv(io.BytesIO(exported(browser, campaign)), keep_default_na=False)


def test_results_split_by_part_and_wholes_belong_to_none(api, as_lead, project, tmp_path, capsys):
    tasks = ["adequacy", "ranking"]
    campaign = closed(study.of_products(project, 8, tasks, annotators=2, compare_wholes=True, sample_size=6))
    page = words_of(as_lead.get(details_url(campaign)))
    for said in (
        "54 judgments of 18 parts in 6 products",
        "6 rankings of 6 products",
        "a random sample (seed 1) of 6 products from the 8 products",
        "errors clustered by product",
        "The parts judged were: title, description and Colour.",
    ):
        assert said in page
    assert "listing" not in page.partition("Method")[2].lower()
    rows = rows_of(as_lead, campaign)
    means = rows[rows["unit"] == "part"].pivot_table("value", "part", "system").loc[PARTS]
    shown = table(as_lead, campaign, "adequacy-parts")
    assert list(shown.index) == PARTS and np.allclose(shown[means.columns], means)
    assert "Adequacy: by part" in words_of(as_lead.get(results_url(campaign, "files/report.html")))

    whole = rows[rows["criterion"] == "ranking"].iloc[0]
    assert (whole["part"], whole["unit"]) == ("", "product")
    assert whole["source"].startswith("red wooden chair") and whole["source"].endswith("Oak\nred")
    slices, listings = (reverse(name, args=[campaign.pk]) for name in ("api:slices", "api:judged_listings"))
    for by, label in (("part", "(whole product)"), ("length", str(length_of(whole["source"])))):
        found = api.get(slices, {"criterion": "ranking", "by": by}).json()["slices"]
        assert [one["label"] for one in found] == [label]
    first = api.get(listings, {"criterion": "ranking"}).json()["results"][0]
    own = rows[(rows["criterion"] == "ranking") & (rows["document"] == first["document"])]
    assert {one["text"] for one in first["candidates"]} == set(own["translation"]) and first["part"] == ""
    behind = as_lead.get(results_url(campaign, "listings/?criterion=adequacy&by=part&slice=description"))
    assert "Description of product P" in words_of(behind) and b"<li>" in behind.content
    assert "Title of product" not in words_of(behind)

    shown = figures(api, campaign)
    printed = analysed(tmp_path, capsys, exported(as_lead, campaign), "--by", "part")["criteria"]
    copy = imported(api, project, tmp_path / "export.csv")
    again = figures(api, copy)
    for name, result in shown.items():
        for key in ("pairs", "counts", "method"):
            expected = pytest.approx(leaves(result[key]))
            assert leaves(printed[name][key]) == expected and leaves(again[name][key]) == expected
    assert [one["label"] for one in printed["adequacy"]["slices"]["slices"]] == sorted(PARTS)
    assert [one["label"] for one in printed["ranking"]["slices"]["slices"]] == ["(whole product)"]
    assert table(as_lead, copy, "adequacy-parts").equals(table(as_lead, campaign, "adequacy-parts"))
    texts = ["document", "part", "unit", "source", "translation"]
    assert {*map(tuple, rows_of(as_lead, copy)[texts].to_numpy())} == {*map(tuple, rows[texts].to_numpy())}


def test_an_export_of_titles_has_no_further_columns(as_lead, project):
    assert list(rows_of(as_lead, study.judged(project, 2)))[-1] == "flagged"


def test_a_metric_scores_the_whole_that_was_ranked(api, project):
    """The titles agree, so only the descriptions can tell the metric which system is better."""
    products = make.products(project, 4, sources={"title": "chair {n}", "description": "a good chair {n}"})
    products.listings.update(references=["roter Stuhl Modell gut"])
    products.reference_count = 8
    products.save()
    runs = [
        make.run(products, name, lambda at, word=word: f"roter Stuhl Modell {word if at % 2 else 'gut'}")
        for name, word in (("Alpha", "gut"), ("Gamma", "schlecht"))
    ]
    campaign = closed(study.opened_on(products, runs, ["ranking"], compare_wholes=True))
    url = reverse("api:meta_evaluation", args=[campaign.pk])
    api.get(url)
    run_queued()
    metrics = {one["name"]: one for one in api.get(url).json()["findings"]["evaluation"]["metrics"]}
    assert metrics["wer"]["sentences"]["decided"]["value"] == 1


@pytest.mark.parametrize("format", ["appraise-scores", "pearmut"])
def test_other_tools_formats_carry_products_parts_and_spans(api, as_lead, project, tmp_path, format):
    campaign = closed(study.of_products(project, 5, ["error_spans"], annotators=2))
    marked = Judgment.objects.filter(screen__listing__key="P1#description").first()
    start = marked.screen.texts[0].index("Eiche")
    error = {"start": start, "end": start + len("Eiche"), "severity": "minor", "category": ""}
    Judgment.objects.filter(pk=marked.pk).update(answer=marked.answer | {"errors": [error]})
    (file := tmp_path / "export").write_bytes(content := exported(as_lead, campaign, format))
    if format == "pearmut":
        entries = json.loads(content)[campaign.name]
        assert len(entries) == 5 and all([item["part"] for item in one["item"]] == PARTS for one in entries)
        assert [
            item["tgt"][system][span["start_i"] : span["end_i"] + 1]
            for entry in entries
            for item, answers in zip(entry["item"], entry["annotation"], strict=True)
            for system, answer in answers.items()
            for span in answer["error_spans"]
            if span["start_i"] != "missing"
        ] == ["Eiche"]
    copy = imported(api, project, file)
    ours, theirs = figures(api, campaign)["error_span_score"], figures(api, copy)["score"]
    assert leaves(theirs["pairs"]) == pytest.approx(leaves(ours["pairs"])) and theirs["by_document"]
    assert copy.listing_set.parts == PARTS and theirs["counts"] == ours["counts"]
    kept = Judgment.objects.filter(screen__task__campaign=copy, screen__listing__key="P1#description")
    assert [error | {"weight": 1}] in [judgment.answer["errors"] for judgment in kept]


def test_a_wmt_set_runs_on_whole_documents_and_its_export_gives_the_verdict(
    api, as_admin, project, data, tmp_path, capsys
):
    file = data / "formats/wmt-xml/wmttest2022.fr-de.all.xml.gz"
    listing_set = confirm(as_admin, upload_listings(as_admin, project, {file.name: file.read_bytes()}))
    runs = latest_runs(listing_set)[:3]
    campaign = study.opened_on(listing_set, runs, ["error_spans"], 3, sample_size=120)
    rng, merit = random.Random(1), {run.pk: 0.7 - 0.1 * at for at, run in enumerate(runs)}
    writers = dict(campaign.candidates.values_list("id", "run_ids"))
    for annotator in campaign.annotators.all():
        study.simulate(
            annotator, lambda screen: [rng.gauss(merit[writers[screen.candidate_ids[0]][0]], 0.15)]
        )
    close_campaign(None, campaign)

    rows = rows_of(as_admin, campaign)
    for document, judged in rows.groupby("document")["listing"]:
        assert set(judged) == {*listing_set.listings.filter(document=document).values_list("key", flat=True)}
    shown = figures(api, campaign)
    printed = analysed(tmp_path, capsys, exported(as_admin, campaign))["criteria"]
    for name, result in shown.items():
        assert result["by_document"] and printed[name]["by_document"]
        assert leaves(printed[name]["pairs"]) == pytest.approx(leaves(result["pairs"]))
        assert printed[name]["verdict"] == " ".join(result["verdict"] + result["caveats"])
    best = shown["error_span_score"]["pairs"]
    assert all(pair["p"] is not None for pair in best) and runs[0].name in [pair["better"] for pair in best]
    page = words_of(as_admin.get(details_url(campaign)))
    assert f"{rows['listing'].nunique()} segments in {rows['document'].nunique()} documents" in page
    for format in ("appraise-scores", "pearmut"):
        theirs = analysed(tmp_path, capsys, exported(as_admin, campaign, format))["criteria"]["score"]
        # Their differences are not scaled to the documents that were left out, which changes no p.
        assert [pair["p"] for pair in theirs["pairs"]] == pytest.approx([pair["p"] for pair in best])


def test_a_plan_counts_products_and_the_time_that_their_parts_take(project):
    products = make.products(project, 400, sources={"title": "t" * 60, "description": "d" * 860})
    runs = [make.run(products, name, lambda at, name=name: name) for name in "AB"]
    plans = {
        tuple(parts): estimate_saved(
            create_campaign(
                products, runs, {"adequacy": {}}, judged_parts=parts, overlap=False, these_annotators=True
            )
        )
        for parts in (["title"], ["title", "description"])
    }
    titles, both = (found.plan for found in plans.values())
    # The textbook's size for a t test of 0.3 SD: (1.96 + 0.84)² / 0.3² + 1.96² / 2.
    assert (titles.listings, both.listings, both.unit) == (90, 90, "product")
    assert (titles.judgments, both.judgments) == (180, 360)
    assert both.hours == pytest.approx(titles.hours * (100 + 900) / 100)
    assert "90 products" in both.summary and [found.size for found in plans.values()] == [400, 400]


def test_a_plan_allows_for_documents_being_taken_whole(as_lead, project):
    documents = make.listing_set(project, 400, document=[f"D{n // 4}" for n in range(400)])
    campaign = create_campaign(
        documents, study.graded_runs(documents)[:2], {"adequacy": {}}, these_annotators=True
    )
    assert estimate_saved(campaign).recommended == pytest.approx(4 * 88, abs=4)
    book = make.listing_set(project, 100, document=["book"] * 100)
    of_book = create_campaign(book, study.graded_runs(book)[:2], {"adequacy": {}}, these_annotators=True)
    assert estimate_saved(of_book).recommended == 90
    page = as_lead.get(reverse("planning:plan", args=[campaign.pk]))
    assert "segments and" in words_of(page) and "worst case" in words_of(page)
    chart = re.search(r'href="([^"]*power.svg[^"]*)"', page.content.decode())[1].replace("&amp;", "&")
    assert b"segments" in as_lead.get(chart).content


@pytest.mark.parametrize("correlation", [0, 0.3, 0.8])
def test_a_pilot_measures_how_alike_a_documents_segments_are(correlation):
    rng = np.random.default_rng(1)
    gaps = rng.normal(0, correlation**0.5, (600, 1)) + rng.normal(0, (1 - correlation) ** 0.5, (600, 5))
    rows = pd.DataFrame({"listing": range(3000), "document": np.arange(3000) // 5, "annotator": "ann"})
    frame = pd.concat([rows.assign(system="A", value=gaps.ravel()), rows.assign(system="B", value=0)])
    found = measure_spread(frame, Criterion("score", "Score"))
    assert found.correlation == pytest.approx(correlation, abs=0.05)


def test_copies_within_a_product_do_not_narrow_a_metrics_interval():
    rng = np.random.default_rng(2)
    human = rng.normal(size=(2, 40))
    metric = human + rng.normal(size=(2, 40))

    def interval(copies):
        cells = [(s, n, f"{n:02}#{part}") for s in (0, 1) for n in range(40) for part in range(copies)]
        frame = pd.DataFrame(
            [("ann", key, f"{n:02}", "AB"[s], human[s, n]) for s, n, key in cells],
            columns=["annotator", "listing", "document", "system", "value"],
        )
        scores = {name: {key: metric[s, n] for s, n, key in cells if "AB"[s] == name} for name in "AB"}
        found = meta_evaluate(frame, Criterion("score", "Score", unit="part"), [MetricScores("m", scores)])
        return found.metrics[0].pearson.low, found.metrics[0].pearson.high

    assert interval(4) == pytest.approx(interval(1))


def test_looks_and_their_saving_are_counted_in_products(api, project):
    systems = {"Alpha": "gut", "Gamma": "schlecht"}
    campaign = study.of_products(
        project, 55, annotators=3, systems=systems, stopping="sequential", difference=0.3
    )
    team, opinion = list(campaign.annotators.all()), study.careful(0, 0.2)
    while campaign.is_running:
        for annotator in team:
            simulate_block(annotator, opinion)
        queue_due_looks()
        run_queued()
        campaign.refresh_from_db()
    found = api.get(reverse("api:looks", args=[campaign.pk])).json()
    assert "after 11, 22, 33, 44 and 55 products, in place of a fixed 50" in found["methods"]
    assert f"fewer than a fixed plan of the same design ({50 * 3 * 2})" in found["status"][-1]


def live_markup(html):
    """The tags that came from `HOSTILE_HTML`. Addresses and values may quote it, as text."""
    found, parser = [], HTMLParser()

    def check(tag, attributes):
        is_hostile = tag in ("iframe", "base", "math") or (tag == "script" and not attributes)
        if is_hostile or any(re.match("/?pwned|window|javascript|position", v or "") for _, v in attributes):
            found.append(tag)

    parser.handle_starttag = check
    parser.feed(html)
    return found


def test_hostile_markup_stays_inert_on_every_page_and_in_the_report(as_lead, project):
    hostile = "".join(HOSTILE_HTML)
    names = ["title", "description", *HOSTILE_HTML[:2], f"description {HOSTILE_HTML[3]}"]
    products = make.products(project, 3, sources=dict.fromkeys(names, f"<p>chair</p>{hostile}"))
    products.listings.update(references=[hostile], references_html=[hostile])
    products.reference_count = products.listing_count
    products.save()
    runs = [make.run(products, name, lambda at, name=name: f"<p>{name} {at}</p>{hostile}") for name in "AB"]
    campaign = closed(study.opened_on(products, runs, ["adequacy", "ranking"], compare_wholes=True))
    Judgment.objects.update(comment="odd")
    as_lead.get(metrics := reverse("meta:metrics", args=[campaign.pk]))
    run_queued()
    assert not live_markup(as_lead.get(results_url(campaign)).text)
    rests = ("details/", "listings/?criterion=adequacy", "listings/?criterion=ranking", "slices/?by=part")
    paths = [*(results_url(campaign, rest) for rest in rests), metrics]
    paths.append(reverse("quality:annotator", args=[campaign.annotators.get().pk]))
    for path in [*paths, results_url(campaign, "files/report.html")]:
        html = as_lead.get(path).content.decode()
        assert "window.pwned" in html and not live_markup(html), path
    assert re.search(r"<p>chair\s*</p>", as_lead.get(paths[2]).content.decode()) and live_markup(hostile)
