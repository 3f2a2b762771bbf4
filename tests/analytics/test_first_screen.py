import io
import re
import zipfile

import pandas as pd
import pytest
from django.urls import reverse
from playwright.sync_api import expect

from analytics.quality.assessment import QualityQuestion
from campaigns.lifecycle import close_campaign
from campaigns.simulation import simulate_block
from campaigns.team.annotators import exclude
from tests import make, study
from tests.analytics import marking
from tests.analytics.reading import details_url, exported, figures, results_url, words_of
from tests.browsers import LAPTOP, accessibility_faults, fits_its_width
from tests.jobs import run_queued

TASKS = ["adequacy", "ranking", "direct_assessment"]


def with_every_warning(project):
    """Still open, with one annotator, who likes Stylish best and flags only one of its wrong sizes."""
    count, wrong = 16, range(1, 16, 3)
    outputs = {
        "Production": [f"Schuh Leder Modell {n} Größe 41" for n in range(count)],
        "Stylish": [f"Eleganter Lederschuh {n}, Größe {43 if n in wrong else 41}" for n in range(count)],
        "Literal": [f"Leder Schuh, Modell {n}, Größe 41" for n in range(count)],
        "Cheap": [f"Schuh, Modell {n}, Größe 41" for n in range(count)],
    }
    sources = [f"Leather shoe, model {n}, size 41" for n in range(count)]
    campaign = marking.on_texts(project, sources, outputs, ["direct_assessment", "ranking"])

    def answer_of(screen):
        if len(screen.texts) > 1:
            lengths = sorted({len(text) for text in screen.texts}, reverse=True)
            return {"answer": {"ranks": [lengths.index(len(text)) + 1 for text in screen.texts]}}
        (text,) = screen.texts
        score = (90 if "Elegant" in text else 50) + screen.listing.position * len(text) % 5
        return {"answer": {"score": score}} | ({"critical": [0]} if text == outputs["Stylish"][1] else {})

    return marking.answer_all(campaign, answer_of)


def of_seven_systems(project):
    systems = {f"System {n}": word for n, word in enumerate(["gut", *["mittel", "schlecht"] * 3])}
    campaign = study.judged(project, 4, TASKS, systems=systems, annotators=2)
    close_campaign(None, campaign)
    return campaign


@pytest.mark.parametrize("spread", [0, 1])
def test_a_dot_without_a_bar_is_explained(project, as_lead, spread):
    outputs = {name: [f"{name} Schuh {n}" for n in range(6)] for name in ("Alt", "Neu")}
    campaign = marking.on_texts(project, [f"Shoe {n}" for n in range(6)], outputs, ["direct_assessment"])

    def answer_of(screen):
        return {
            "answer": {"score": 50 + (spread * screen.listing.position if "Neu" in screen.texts[0] else 0)}
        }

    marking.answer_all(campaign, answer_of)
    as_lead.get(results_url(campaign))
    run_queued()
    assert ("A dot has no bar" in words_of(as_lead.get(results_url(campaign)))) == (not spread)


WARNINGS = [
    "Stylish has more critical errors than",
    "a wrong number in 5 of Stylish's outputs",
    "One person cannot show that others agree",
    "Until the campaign closes, intervals are widened",
    "Read these errors",
]


@pytest.mark.parametrize(
    ("build", "expected"), [(with_every_warning, WARNINGS), (of_seven_systems, ["Adequacy", "Ranking"])]
)
def test_results_open_on_one_screen_of_a_laptop_and_150_words(
    project, lead, as_lead, open_page, build, expected
):
    campaign = build(project)
    as_lead.get(results_url(campaign)), run_queued()
    page = open_page(results_url(campaign), lead)
    page.set_viewport_size(LAPTOP)
    text = page.locator("body").inner_text()
    assert [words for words in expected if words not in text] == []
    assert len(text.split()) <= 150, text
    assert page.locator("main img").count() == page.locator("main .primary").count() == 1
    assert page.locator("main img").evaluate("chart => chart.naturalWidth") > 0
    card = page.locator(".summary").bounding_box()
    assert card["y"] + card["height"] <= LAPTOP["height"] and "One-way" not in text
    assert accessibility_faults(page) == []
    page.set_viewport_size({"width": 390, "height": 844})
    page.emulate_media(color_scheme="dark")
    assert accessibility_faults(page) == [] and fits_its_width(page)


def test_the_papers_tables_are_one_click_further_and_download_from_where_they_stand(project, lead, open_page):
    page = open_page(results_url(study.judged(project, 3, annotators=2, annotators_per_listing=2)), lead)
    page.get_by_role("link", name="Details").click()
    page.get_by_role("heading", name="Agreement").wait_for()
    assert (
        "One-way ANOVA" in page.locator("main").inner_text()
        and not page.get_by_role("link", name="CSV").count()
    )
    page.locator("#table-systems summary").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename.endswith("-systems.csv")


def test_caveats_unfold_in_place_and_the_papers_tables_are_linked_by_name(project, lead, open_page):
    campaign = study.judged(project, 6, TASKS[:2], annotators=2, annotators_per_listing=2)
    page = open_page(results_url(campaign), lead)
    caveat = page.get_by_text("This verdict stays valid however often you look")
    assert not caveat.is_visible()
    page.get_by_text("1 caveat").click()
    assert caveat.is_visible() and page.url.endswith(results_url(campaign))
    for name, there in (("ANOVA", "F(2, "), ("Preference rates", "Wins"), ("Cohen's kappa", "Cohen's κ")):
        page.get_by_role("link", name=name).click()
        expect(page.locator(":target")).to_contain_text(there)
        page.go_back()


def test_the_details_list_their_sections_and_only_the_tables_that_they_have(project, as_lead):
    page = as_lead.get(details_url(study.judged(project, 3, ["ranking"], annotators=1))).text
    links = dict(
        re.findall(r'<a href="#([\w-]+)">([^<]+)', page.split("On this page:")[1].split("</nav>")[0])
    )
    assert {"Preference rates", "Ranking in detail", "Agreement", "Method"} <= {*links.values()}
    assert not re.search("ANOVA|kappa", str(links)) and all(f'id="{one}"' in page for one in links)


@pytest.mark.parametrize(
    ("scores", "told"),
    [
        ((50, 50, 50), "No two of the 3 systems can be told apart. From"),
        ((80, 80, 20), "None of the 3 systems is shown to be the best. A is better than C by"),
    ],
)
def test_the_headline_speaks_of_all_systems_and_the_api_of_each_pair(project, as_lead, api, scores, told):
    outputs = {name: [f"Stuhl {name}"] * 12 for name in "ABC"}
    settings = {"annotators": 3, "annotators_per_listing": 3}
    campaign = marking.on_texts(project, ["Chair"] * 12, outputs, ["direct_assessment"], **settings)

    def answer_of(screen):
        system = "ABC".index(screen.texts[0][-1])
        return {"answer": {"score": scores[system] + (screen.listing.position + system) % 3 * 5}}

    close_campaign(None, marking.answer_all(campaign, answer_of))
    assert told in words_of(as_lead.get(results_url(campaign)))
    (verdict,) = api.get(reverse("api:results", args=[campaign.pk])).json()["verdicts"].values()
    assert "A and B cannot be told apart" in verdict and "3 systems" not in verdict


def with_a_losers_wrong_sizes(project):
    count = 8
    outputs = {
        name: [f"{name} Schuh, Größe {43 if n < wrong else 41}" for n in range(count)]
        for name, wrong in (("Good", 0), ("Fair", 1), ("Cheap", 3))
    }
    campaign = marking.on_texts(project, ["Shoe, size 41"] * count, outputs, TASKS[1:])

    def answer_of(screen):
        worst = [1 + ("Good" not in text) for text in screen.texts]
        return {"answer": {"ranks": worst} if len(worst) > 1 else {"score": 100 - 30 * worst[0]}}

    return marking.answer_all(campaign, answer_of)


def test_wrong_numbers_are_told_whoever_wrote_them(project, as_lead):
    campaign = with_a_losers_wrong_sizes(project)
    as_lead.get(results_url(campaign)), run_queued()
    told = "a wrong number or unit in 3 of Cheap&#x27;s outputs, and in 1 from other systems."
    (url,) = re.findall(f'<a href="([^"]+)">[^<]+{told}', as_lead.get(results_url(campaign)).text)
    assert "Cheap Schuh" in words_of(as_lead.get(url))


def test_a_closed_campaign_without_warnings_has_none_and_leads_to_its_judgments(project, as_lead):
    campaign = study.judged(project, 12, annotators=3, annotators_per_listing=3)
    close_campaign(None, campaign)
    page = words_of(as_lead.get(results_url(campaign)))
    assert "Alpha is the best of the 3 systems." in page and "Where Alpha beats Beta" in page
    assert "cautious" not in page and "widened" not in page
    assert "One person" not in page and "critical" not in page


def test_the_first_screen_says_when_exclusions_changed_the_verdict(project, lead, as_lead):
    campaign = study.judged(project, 12, annotators=2, annotators_per_listing=2)
    close_campaign(None, campaign)
    exclude(lead, campaign.annotators.first(), "Too fast")
    assert "With the excluded annotators, a verdict would differ." in words_of(
        as_lead.get(results_url(campaign))
    )


def test_one_download_holds_every_file_and_is_not_for_viewers(project, as_lead, api):
    campaign = marking.marked(project)
    address = results_url(campaign, "files/everything.zip")
    archive = zipfile.ZipFile(io.BytesIO(as_lead.get(address).getvalue()))

    def read(folder, ending):
        (name,) = (n for n in archive.namelist() if n.startswith(folder) and n.endswith(ending))
        return archive.read(name)

    assert read("", "-judgments.csv") == exported(as_lead, campaign)
    assert read("", "-mqm.tsv") == exported(as_lead, campaign, "mqm")
    assert campaign.annotators.get().name not in read("", "-report.html").decode()
    results = api.get(reverse("api:results", args=[campaign.pk])).json()
    assert len(pd.read_excel(io.BytesIO(read("", ".xlsx")), sheet_name=None, engine="calamine")) >= len(
        results["tables"]
    )
    start = archive.namelist()[0].removesuffix("report.html")
    for name in results["tables"]:
        alone = as_lead.get(results_url(campaign, f"files/{name}.tex")).content
        assert archive.read(f"tables/{start}{name}.tex") == alone
    assert results["charts"]
    assert all(archive.read(f"charts/{start}{name}.pdf").startswith(b"%PDF") for name in results["charts"])
    assert make.browser_of(make.member(project, "viewer")).get(address).status_code == 404


def test_scales_that_run_in_opposite_directions_say_so_in_words(project, as_lead):
    mixed = words_of(as_lead.get(details_url(study.judged(project, 3, TASKS[:2]))))
    assert "Adequacy ↓ lower is better Ranking: Expected Wins ↑ higher is better" in mixed


@pytest.mark.parametrize(
    "build",
    [
        study.of_products,
        lambda project, **more: study.of_documents(project, [2, 3, 2], **more),
        lambda project, **more: study.of_documents(project, [2, 3, 2], whole_documents=False, **more),
    ],
)
def test_products_and_documents_are_not_called_listings(project, as_lead, build):
    campaign = study.judge(build(project, tasks=TASKS[:2], annotators=2, annotators_per_listing=2))
    for rest in ("", "details/", "listings/", "slices/"):
        page = words_of(as_lead.get(results_url(campaign, rest)))
        assert re.findall(r"(?i).{0,50}listing.{0,30}", page) == [], rest


def scored(project, means, tasks=("direct_assessment",), seconds=5, rank_sign=1, noise=8):
    """Closed. Each system's scores lie around its mean, and ranks follow them or, with -1, oppose them."""
    outputs = {name: [f"{name} Schuh {n}" for n in range(30)] for name in means}
    campaign = marking.on_texts(project, [f"Shoe {n}" for n in range(30)], outputs, tasks, annotators=3)

    def answer_of(screen):
        names, n = [text.split()[0] for text in screen.texts], screen.listing.position
        scores = [means[name] + noise * ((n + ord(name)) % 3 - 1) for name in names]
        ranks = [sorted(scores)[::-rank_sign].index(score) + 1 for score in scores]
        return {"answer": {"ranks": ranks} if scores[1:] else {"score": round(scores[0])}, "seconds": seconds}

    close_campaign(None, marking.answer_all(campaign, answer_of))
    return campaign


def test_without_a_best_system_both_decided_pairs_are_told_with_the_scale(project, as_lead):
    page = words_of(as_lead.get(results_url(scored(project, {"A": 70, "B": 70, "C": 30}))))
    assert "None of the 3 systems is shown to be the best." in page and "scored 0 to 100." in page
    assert "A is better than C by" in page and "B is better than C by" in page
    assert "flagged" not in page


@pytest.mark.parametrize("rank_sign", [1, -1])
def test_tasks_that_disagree_are_remarked_on(project, as_lead, rank_sign):
    campaign = scored(project, {"A": 70, "B": 30}, ["direct_assessment", "ranking"], rank_sign=rank_sign)
    assert ("The tasks disagree" in words_of(as_lead.get(results_url(campaign)))) == (rank_sign < 0)


def test_flagged_annotators_are_told_until_they_are_excluded(project, lead, as_lead, monkeypatch):
    campaign = scored(project, {"A": 70, "B": 30}, seconds=0.4)
    # So that the flags take a job, as in a large campaign.
    monkeypatch.setattr(QualityQuestion, "work", lambda *_: 10**9)
    waiting = as_lead.get(results_url(campaign))
    assert "flagged" not in waiting.text and "every 5s" in waiting.text
    run_queued()
    page = as_lead.get(results_url(campaign), headers={"X-Seen": waiting.context["state"]}).text
    assert f'{reverse("quality:annotators", args=[campaign.pk])}">This includes annotators flagged' in page
    assert (
        "every 5s" not in page
        and "This includes annotators flagged" in as_lead.get(details_url(campaign)).text
    )
    for annotator in campaign.annotators.all():
        exclude(lead, annotator, "Too fast")
    assert "flagged" not in as_lead.get(results_url(campaign)).text


@pytest.mark.parametrize("tasks", [["direct_assessment", "ranking"], ["ranking", "direct_assessment"]])
def test_a_larger_campaign_is_planned_for_the_same_task(project, as_lead, tasks):
    campaign = scored(project, {"A": 51, "B": 50}, tasks, noise=20)
    form = as_lead.get(reverse("planning:larger", args=[campaign.pk])).context["form"]
    assert form["deciding_task"].value() == tasks[0]


def test_a_larger_campaign_is_planned_for_the_gap_that_was_seen(project, lead, api, open_page):
    campaign = scored(project, {"A": 51, "B": 50}, noise=20)
    (pair,) = figures(api, campaign)["direct_assessment"]["pairs"]
    page = open_page(results_url(campaign), lead)
    page.get_by_role("link", name="Plan a larger campaign").click()
    plan = page.locator("#plan")
    expect(plan).to_contain_text("Chance of finding the difference")
    expect(plan).to_contain_text("Judging all of it takes 30 listings and 30 annotators")
    expect(plan).to_contain_text(re.compile(r"has 30 listings to judge, of the \d+,\d+ needed"))
    page.get_by_role("button", name="Create the campaign").click()
    page.get_by_role("button", name="Open the campaign").wait_for()
    larger = project.campaigns.latest("pk")
    assert (larger.spread_from, larger.annotators.count()) == (campaign, 3)
    assert larger.difference == pytest.approx(abs(pair["difference"]), rel=0.05)
    assert [task.protocol for task in larger.tasks.all()] == ["direct_assessment"]


def test_a_scale_whose_best_point_is_the_lowest_says_so(project, as_lead):
    campaign = study.opened(project, 12, ["adequacy"], annotators=2)
    for seed, annotator in enumerate(campaign.annotators.all()):
        study.simulate(annotator, study.careful(seed, 0.05))
    assert "scored 1 to 4 (1 is best)." in words_of(as_lead.get(results_url(campaign)))


def test_a_task_that_one_person_did_is_named_beside_one_that_several_did(project, as_lead):
    campaign = study.opened(project, 12, TASKS[:2], annotators=3, annotators_per_listing=3)
    first, *others = campaign.annotators.all()
    study.simulate(first, study.careful())
    for number, annotator in enumerate(others, 1):
        while annotator.answer_count < 3 * 12:  # adequacy comes first
            simulate_block(annotator, study.careful(number))
            annotator.refresh_from_db()
    close_campaign(None, campaign)
    page = words_of(as_lead.get(results_url(campaign)))
    assert "Ranking rests on one person" in page and "One person cannot" not in page
