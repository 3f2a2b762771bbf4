import re

from playwright.sync_api import expect

from campaigns.models import Quota
from people.workload import open_work
from releases.decisions import decision_of
from releases.models import Programme
from releases.rulings import rule_on
from tests.browsers import PHONE, accessibility_faults, fits_its_width
from tests.releases import shop
from tests.releases.shop import TAGS, text


def test_the_second_month_of_six_languages_takes_four_clicks_and_asks_about_no_unchanged_listing(
    admin, project, open_page
):
    programme = shop.programme(admin, shop.catalogue(project, TAGS, 8))
    shop.add(programme, "June", text("gut", changes=lambda n: n < 4))
    rule_on(admin, shop.decided(admin, programme), "ship", "June")
    file = shop.outputs_file(TAGS, 8, July=text("gut", changes=lambda n: n < 7))
    page = open_page(programme.get_absolute_url(), admin)
    assert not accessibility_faults(page)

    page.get_by_role("link", name="New release").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose files").click()
    chooser.value.set_files({"name": "july.csv", "mimeType": "text/csv", "buffer": file.read()})
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Its outputs are on their way")).to_be_visible()
    shop.settle()
    expect(page.get_by_role("cell", name="3 of 8")).to_have_count(6)
    assert not accessibility_faults(page)
    page.get_by_role("button", name="Start the release").click()
    expect(page.get_by_text("People are judging July")).to_be_visible()
    shop.settle()

    assert [len(open_work(person)) for person in project.people.all()] == [1] * 12
    asked = Quota.objects.filter(task__campaign__state="open").values_list("listing__position", flat=True)
    assert sorted(asked) == sorted([4, 5, 6] * 6)
    expect(page.get_by_text("0 of 3")).to_have_count(6)


def test_the_decision_shows_the_wrong_sizes_with_their_pictures_and_prints_as_one_page(
    admin, lead, project, open_page
):
    programme = shop.programme(admin, shop.catalogue(project, TAGS, 8, pictures=True))
    shop.add(
        programme, "Careless", text("gut", changes=lambda n: n < 2), fr=text("gut", wrong=lambda n: True)
    )
    shop.add(programme, "Better", text("gut", changes=lambda n: n < 4))
    shop.add(programme, "Vendor", text("gleich", changes=lambda n: n < 2))
    release = shop.decided(admin, programme)
    assert decision_of(release).candidates[0].decision == "blocked"
    page = open_page(release.get_absolute_url(), lead)
    expect(page.get_by_role("heading", name="Careless is blocked in French.")).to_be_visible()
    expect(page.locator(".regressions mark", has_text=re.compile(r"^52\d$"))).to_have_count(4)
    assert (
        page.locator(".regressions img").evaluate_all("all => all.map(one => one.naturalWidth > 0)")
        == [True] * 4
    )
    assert not accessibility_faults(page)
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    page.set_viewport_size(PHONE)
    assert fits_its_width(page)


def test_the_planner_answers_while_a_programme_is_set_up(lead, project, open_page):
    shop.catalogue(project)
    for name, tag in (("Anna", "de"), ("Bernd", "de"), ("Chloé", "fr")):
        project.people.create(name=name, languages=[tag])
    page = open_page(f"/projects/{project.pk}/programmes/new/", lead, phone=True)
    expect(page.locator("#plan")).to_contain_text("Too few people in French")
    assert fits_its_width(page) and not accessibility_faults(page)
    page.get_by_label("How many points worse").fill("20")
    expect(page.locator("#plan")).to_contain_text("less than 20 on a scale of 0 to 100")
    expect(page.locator("#plan")).to_contain_text("It takes 2 annotators")
    page.get_by_role("button", name="Set up the programme").click()
    expect(page.get_by_text("Baseline: Production.")).to_be_visible()
    assert [len(one.team) for one in Programme.objects.get(margin=20).languages.all()] == [2, 1]


def test_a_programme_starts_from_a_spreadsheet_that_is_too_small_for_the_usual_tolerance(
    admin, project, open_page
):
    shop.catalogue(project, ["it"], 2, name="Unrelated")
    rows = [["id", "title_en", *(f"{name} title_{tag}" for name in ("live", "new") for tag in TAGS[:2])]]
    rows += [[n, shop.source(n), *[text("alt")(n)] * 2, *[text("gut")(n)] * 2] for n in range(20)]
    page = open_page(f"/projects/{project.pk}/programmes/new/", admin)
    file = {"name": "january.csv", "mimeType": "text/csv", "buffer": shop.table_file(rows).read()}
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("The import goes on")).to_be_visible()
    shop.settle()
    page.get_by_label("How many points worse").fill("15")
    page.get_by_role("button", name="Add people for German").click()
    page.get_by_label("Add people").fill("Anna, de fr\nBernd, de fr")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("link", name="Bernd")).to_be_visible()
    page.get_by_role("link", name="Back to the programme").click()
    expect(page.locator("#plan")).to_contain_text("changes only 20 listings in each of 2 languages")
    expect(page.get_by_label("How many points worse")).to_have_value("15.0")
    expect(page.get_by_label("Bernd").first).to_be_checked()
    expect(page.locator("#plan").get_by_role("cell", name=re.compile(r"^20 of \d+ advised"))).to_have_count(2)
    assert not accessibility_faults(page)
    page.get_by_role("button", name="Allow 8.6 in 100").click()
    expect(page.locator("#plan")).to_contain_text("to be fewer than 8.6 in 100. Languages")
    expect(page.locator("#plan")).not_to_contain_text("only if it fixes")
    page.get_by_label("In production today").select_option("live")
    page.get_by_label("How many points worse").press("Enter")
    page.get_by_role("link", name="New release").click()
    expect(page.locator(".primary")).to_have_text(["Choose candidates"])
    assert not accessibility_faults(page)
