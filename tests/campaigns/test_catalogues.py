"""One campaign in every language of a catalogue, and its results side by side."""

import io

import pandas as pd
import pytest
from django.urls import reverse

from analytics import stored_results
from campaigns.catalogues import languages
from campaigns.models import Annotator, Campaign, CatalogueCampaign
from tests import make, study
from tests.analytics.reading import figures, words_of
from tests.browsers import PHONE, accessibility_faults, fits_its_width
from tests.jobs import run_queued

FRENCH = {"Alpha": "schlecht", "Beta": "gut"}
ADEQUACY = {"tasks": [{"protocol": "adequacy"}]}


def shop(project, count=6, **by_tag):
    catalogue = project.catalogues.create(name="Shop")
    for tag, systems in (by_tag or {"de": study.SYSTEMS, "fr": FRENCH, "it": {}}).items():
        products = make.products(project, count, name=f"Shop {tag}", target=tag, catalogue=catalogue)
        study.translated_products(products, systems)
    return catalogue


def start(api, catalogue, **values):
    return api.post(reverse("api:catalogue_campaigns", args=[catalogue.pk]), ADEQUACY | values, format="json")


def test_one_call_opens_the_same_products_in_each_language(api, as_lead, project):
    made = start(api, shop(project, 12), sample_size=4, judged_parts=["title"], baseline="Beta").json()
    assert [(one["target_language"], one["state"], len(one["annotators"])) for one in made["campaigns"]] == [
        ("de", "open", 3),
        ("fr", "open", 3),
    ]
    assert made["notes"] == ["French is judged without Gamma."]
    german, french = (
        ({*one.candidates.values_list("listing__key", flat=True)}, one.baseline.name)
        for one in Campaign.objects.all()
    )
    assert german == french and len(german[0]) == 4
    links = pd.read_csv(
        io.BytesIO(as_lead.get(reverse("campaigns:catalogue_links", args=[made["id"]])).content)
    )
    assert list(links["link"]) == [one["link"] for each in made["campaigns"] for one in each["annotators"]]

    def move(name):
        return api.post(reverse(f"api:{name}_languages", args=[made["id"]]))

    api.post(reverse("api:close_campaign", args=[made["campaigns"][0]["id"]]))
    for name, state in (("pause", "paused"), ("open", "open"), ("close", "closed")):
        assert [one["state"] for one in move(name).json()["campaigns"]] == ["closed", state]
    assert "no language to open" in move("open").content.decode()


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"languages": {"de": 1, "it": 1}}, "Italian: Adequacy needs at least one system"),
        ({"baseline": "Gamma"}, "French: The baseline, Gamma,"),
        ({"systems": ["Delta"]}, "no system “Delta”"),
        ({"judged_parts": ["size"]}, "no part “size”"),
        ({"languages": {"xx": 1}}, "no language “xx”"),
        ({"languages": {}}, "at least one language"),
        # Only opening finds this, when German has opened already.
        ({"languages": {"de": 1, "es": 1}}, "Spanish: This campaign has nothing to judge"),
    ],
)
def test_a_language_at_fault_is_named_and_nothing_is_made(api, project, values, said):
    same = {"Alpha": "gut", "Gamma": "gut"}
    refused = start(api, shop(project, 2, de=study.SYSTEMS, fr=FRENCH, it={}, es=same), **values)
    assert refused.status_code == 400 and said in str(refused.json())
    assert not (
        Campaign.objects.exists() or CatalogueCampaign.objects.exists() or project.sets.filter(frozen=True)
    )


def test_a_job_opens_a_large_catalogue_or_none_of_it(api, as_lead, project, monkeypatch):
    monkeypatch.setattr(languages, "IN_A_REQUEST", 10)
    catalogue = shop(project, 2, de=study.SYSTEMS, fr=FRENCH, es={"Alpha": "gut", "Gamma": "gut"})
    doomed = project.jobs.get(pk=start(api, catalogue).json()["job"])
    run_queued()
    assert "Spanish: This campaign has nothing to judge" in words_of(as_lead.get(doomed.get_absolute_url()))
    assert not Campaign.objects.exists()
    for opens in (True, False):
        made = start(api, catalogue, languages={"de": 1, "fr": 1}, open=opens).json()
        made = made if opens else api.post(reverse("api:open_languages", args=[made["id"]])).json()
        group = CatalogueCampaign.objects.get(pk=made["id"])
        assert (
            as_lead.get(group.get_absolute_url()).url == project.jobs.get(pk=made["job"]).get_absolute_url()
        )
        run_queued()
        assert group.states == ["open"] and "Annotator 1" in words_of(as_lead.get(group.get_absolute_url()))


def test_each_language_has_its_own_campaigns_figures_and_verdict(api, as_lead, project, monkeypatch):
    group = CatalogueCampaign.objects.get(pk=start(api, shop(project), check_rate=0).json()["id"])
    for campaign in group.members:
        study.judge(campaign, noise=0.05)
    api.post(reverse("api:close_languages", args=[group.pk]))
    # Enough for one campaign's results, but not for both.
    monkeypatch.setattr(stored_results, "MOST_IN_A_REQUEST", 2000)
    url, page = (reverse(name, args=[group.pk]) for name in ("api:language_results", "analytics:languages"))
    assert api.get(url).status_code == 202 and "being computed" in words_of(as_lead.get(page))
    run_queued()
    found = api.get(url).json()["languages"]
    table = pd.read_csv(io.BytesIO(as_lead.get(page + "files/adequacy-languages.csv").content), index_col=0)
    for campaign, language, (_, row) in zip(group.members, found, table.iterrows(), strict=True):
        own, shown = figures(api, campaign)["adequacy"], language["criteria"]["adequacy"]
        assert shown["verdict"] == own["verdict"][0] == row["Verdict"]
        assert shown["verdict"] in words_of(as_lead.get(page + "details/"))
        for system in own["systems"]:
            mean = system["summary"]["mean"]
            assert shown["systems"][system["name"]] == {"score": mean, "rank_range": system["rank_range"]}
            assert row.filter(like=system["name"]).tolist() == pytest.approx([mean, *system["rank_range"]])
    assert table["Verdict"].str.split().str[0].to_dict() == {"German": "Alpha", "French": "Beta"}


def test_two_clicks_lead_from_a_catalogue_to_working_links(open_page, lead, project):
    page = open_page(shop(project, 4).get_absolute_url(), lead)

    def is_well_made():
        size = page.viewport_size
        faults = accessibility_faults(page)
        page.set_viewport_size(PHONE)
        fits = fits_its_width(page)
        page.set_viewport_size(size)
        return faults == [] and fits

    page.get_by_role("link", name="New campaign").click()
    assert is_well_made()
    page.get_by_role("button", name="All settings").click()
    page.get_by_text("For German.").wait_for(state="attached")
    assert is_well_made()
    page.get_by_role("link", name="Start from a goal").click()
    page.get_by_role("button", name="Open the campaign").click()
    link = page.get_by_label("French link of Annotator 3").input_value()
    assert is_well_made()
    assert Annotator.objects.get(secret=link.split("/")[-2]).campaign.state == "open"
    assert page.request.get(link).ok
    group = CatalogueCampaign.objects.get()
    for campaign in group.members:
        study.judge(campaign)
    page.get_by_role("link", name="Results").click()
    page.get_by_role("link", name="Details").click()
    page.locator("#table-ranking-languages").wait_for(state="attached")
    assert page.locator("#table-ranking-languages tbody th").all_inner_texts() == ["German", "French"]
    assert is_well_made()
