import pytest
from django.utils import translation

from campaigns.annotating.payload import describe_screens
from campaigns.assignment.leasing import work_for
from campaigns.lifecycle import close_campaign, delete_campaign
from campaigns.models import Campaign, Judgment
from evalsite.cli import main
from tests import make, study
from tests.checking.shop import boots, settled
from tests.jobs import run_queued


@pytest.fixture
def campaign(project, as_lead):
    """Twin wrote what Stylish wrote for L1. L1 is confirmed, and L5 rejected."""
    titles, *_ = boots(project)
    make.run(titles, "Twin", lambda n: f"Acme Lederstiefel in Größe {33 if n == 1 else 30 + n}")
    assert as_lead.post(f"/sets/{titles.pk}/findings/confirm/").status_code == 400  # Twin is not checked yet
    run_queued()
    assert as_lead.post(f"/sets/{titles.pk}/findings/confirm/?check=number").status_code == 302
    return Campaign.objects.get()


def answered(campaign):
    study.simulate(campaign.annotators.get(), lambda screen: [float(screen.listing.key != "L1")])
    return campaign


def test_each_screen_shows_one_finding_in_the_annotators_language_and_no_system(campaign, as_lead):
    screens = work_for(campaign.annotators.get()).screens
    with translation.override("de"):
        reply = describe_screens(campaign, screens, None)
    first = min(reply["screens"], key=lambda screen: screen["finding"])
    assert len(screens) == 2 and first["finding"] == "Aus “31” wurde “33”." and "Stylish" not in str(reply)
    assert [[text for text, marked in side if marked] for side in (first["source"], *first["texts"])] == [
        ["31"],
        ["33"],
    ]
    assert "Aus" not in as_lead.post(f"/campaigns/{campaign.pk}/try/screens/").json()["screens"][0]["finding"]
    page = as_lead.get(f"/campaigns/{campaign.pk}/try/").text
    assert '"flags": false' in page and "<kbd>C</kbd>" not in page


def test_its_results_are_confirmations_which_outlast_checking_again(campaign, api, as_lead, admin):
    rows = api.get(f"/api/v1/campaigns/{answered(campaign).pk}/confirmations/").json()["results"]
    assert [(one["name"], one["confirmed"], one["rejected"], one["open"]) for one in rows] == [
        ("Stylish", 1, 1, 0),
        ("Twin", 1, 0, 0),
    ]
    api.patch(f"/api/v1/sets/{campaign.listing_set_id}/checks/settings/", {"off": ["unit"]}, format="json")
    found = settled(api, f"sets/{campaign.listing_set_id}/findings/")["results"]
    assert [one["confirmation"] for one in found] == ["confirmed", "confirmed", "rejected"]
    annotator = campaign.annotators.get()
    for path in (
        *(f"/campaigns/{campaign.pk}/{page}" for page in ("", "annotators/", "settings/")),
        f"/annotators/{annotator.pk}/",
    ):
        assert as_lead.get(path).status_code == 200, path
    close_campaign(admin, campaign), delete_campaign(admin, campaign), run_queued()
    assert not Campaign.objects.exists()


def test_it_yields_no_verdict_by_any_way(campaign, api, as_lead, admin, tmp_path):
    close_campaign(admin, answered(campaign))
    Judgment.objects.update(critical=[0], comment="Wrong size")
    assert "2 comments" in as_lead.get(f"/campaigns/{campaign.pk}/errors/").text
    page = as_lead.get(f"/campaigns/{campaign.pk}/results/", follow=True).text
    assert "no random sample" in page and "is better than" not in page
    pages = (
        "results/files/report.html",
        "results/files/tables.xlsx",
        "results/slices/",
        "results/listings/",
        "metrics/",
        "export/",
    )
    refused = [as_lead.get(f"/campaigns/{campaign.pk}/{page}") for page in pages]
    refused += [as_lead.post(f"/campaigns/{campaign.pk}/{page}", {"days": 1}) for page in ("share/", "copy/")]
    refused += [
        api.get(f"/api/v1/campaigns/{campaign.pk}/{path}")
        for path in ("results/", "judgments/", "judgments/?as=jsonl", "judgments/?as=mqm")
    ]
    assert [(one.status_code, "only confirms findings" in one.text) for one in refused] == [
        (400, True)
    ] * len(refused)
    file = tmp_path / "findings.csv"
    file.write_bytes(b"".join(as_lead.get(f"/campaigns/{campaign.pk}/confirmations.csv").streaming_content))
    assert file.read_text().count(",confirmed") == 2 and main(["analyze", str(file)]) != 0
    mixed = {"runs": [], "tasks": [{"protocol": "confirmation"}]}
    assert (
        api.post(f"/api/v1/sets/{campaign.listing_set_id}/campaigns/", mixed, format="json").status_code
        == 400
    )
