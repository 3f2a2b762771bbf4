from playwright.sync_api import expect

from tests import make
from tests.browsers import accessibility_faults, fits_its_width
from tests.exchange.formats import shop_exports as shop
from tests.exchange.formats.samples import as_csv, as_xlsx, as_zip, save
from tests.exchange.helpers import ROWS, TRICKY, outputs_of
from tests.jobs import run_queued
from tests.servers import wait_for


def test_a_spreadsheet_becomes_a_set_with_two_systems_in_two_steps(open_page, admin, project, tmp_path):
    page = open_page(f"/projects/{project.pk}/uploads/", admin)
    page.set_input_files(
        "input[name=files]", save(tmp_path, "Spring.xlsx", as_xlsx(S=[r[1:4] for r in ROWS])).path
    )
    page.get_by_label("Name of the system in items").fill("Moses")
    expect(page.locator(".sample").first).to_contain_text(f"{TRICKY} · id 1 Anna 2{ROWS[1][2]} Moses")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing Spring")).to_be_visible()
    run_queued()
    page.wait_for_url("**/sets/*/")
    assert list(outputs_of(project.sets.get())) == ["Anna 2", "Moses"]


def test_a_refused_file_and_a_long_list_of_problems_pass_axe(open_page, admin, project, tmp_path):
    rows = [["id", "title"], *([n, f"Oak chair {n}" if n % 2 else ""] for n in range(80))]
    page = open_page(f"/projects/{project.pk}/uploads/", admin, phone=True)
    page.set_input_files("input[name=files]", save(tmp_path, "Spring.csv", as_csv(rows)).path)
    page.locator("details:has(.problems)").evaluate("one => one.open = true")
    assert page.locator(".problems").evaluate("list => list.scrollHeight > list.clientHeight")
    assert accessibility_faults(page) == []
    page.get_by_role("combobox", name="title").select_option(label="Leave out")
    expect(page.locator("#preview > .error")).to_be_visible()
    assert accessibility_faults(page) == []


def test_on_a_phone_the_encoding_and_a_column_are_corrected_and_many_pictures_added(
    open_page, admin, project, tmp_path
):
    rows = [["title", "Notiz"], *([f"Chair {n}", f"Schwarzer Stuhl für Kinder {n}"] for n in range(9))]
    page = open_page(f"/projects/{project.pk}/uploads/", admin, phone=True)
    page.set_input_files(
        "input[name=files]", save(tmp_path, "t.csv", as_csv(rows).encode() + b"top\xa0,\n").path
    )
    expect(page.locator("#preview")).to_contain_text("t.csv is not valid Unicode, and is read as")
    page.get_by_text("How the file is read").click()
    page.get_by_label("Encoding").select_option(label="UTF-8")
    page.get_by_label("Notiz").select_option(label="Reference translation")
    expect(page.locator(".sample").first).to_contain_text("ReferenceSchwarzer Stuhl für Kinder 0")
    expect(page.get_by_label("Encoding")).to_be_visible()

    page.get_by_label("Name of the set").fill("Chairs")
    pictures = [save(tmp_path, f"{n}.png", make.png()).path for n in range(260, 0, -1)]  # two requests
    page.set_input_files("input[name=files]", pictures)
    expect(page.get_by_role("status")).to_contain_text("With a picture10", timeout=30_000)
    expect(page.get_by_label("Name of the set")).to_have_value("Chairs")
    assert fits_its_width(page)


def test_a_shops_export_becomes_a_catalogue_and_its_grid_can_be_corrected(
    open_page, admin, project, tmp_path
):
    rows = list(shop.wide(languages=shop.LANGUAGES, systems=["DeepL", "Alpha", "Our engine"]))
    rows[1][2] += '<script>throw 1</script><img src=x onerror="throw 2">'
    pictures = as_zip({name: make.png() for n in range(3) for name in shop.pictures(n)})
    files = [save(tmp_path, "Spring.csv", as_csv(rows)).path, save(tmp_path, "p.zip", pictures).path]
    page = open_page(f"/projects/{project.pk}/uploads/", admin)
    page.set_input_files("input[name=files]", files)
    expect(page.get_by_role("status")).to_be_visible()
    page.get_by_role("button", name="Read all parts").click()
    expect(page.get_by_role("status")).to_contain_text("Products3 Languages6 Systems3")
    expect(page.locator(".sample .formatted b").first).to_have_text(shop.text(0, "title", "en"))
    page.get_by_role("checkbox", name="Polish").uncheck()
    expect(page.get_by_role("row", name="Polish")).to_contain_text("left out")
    page.get_by_text("columns read").click()
    column = page.get_by_role("listitem").filter(has_text="Alpha description_fr")
    column.get_by_text("French · description").click()
    column.get_by_label("System", exact=True).fill("Beta")
    column.get_by_label("System", exact=True).press("Enter")
    expect(page.get_by_role("row", name="French")).to_contain_text("DeepL, Our engine, Beta")
    expect(column.get_by_label("System", exact=True)).to_be_focused()
    assert accessibility_faults(page) == []
    phone = open_page(page.url, admin, phone=True)
    assert fits_its_width(phone)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing Spring")).to_be_visible()
    run_queued()
    page.wait_for_url("**/catalogues/*/")
    made = project.catalogues.get().published_sets
    assert [(each.target_language, each.parts) for each in made] == [
        (tag, shop.PARTS) for tag in shop.LANGUAGES if tag != "pl"
    ]
    assert list(outputs_of(made[1])) == ["DeepL", "Alpha", "Our engine", "Beta"]


def test_the_preview_warns_of_unread_translations_and_counts_systems_as_the_import_does(
    open_page, admin, project, tmp_path
):
    rows = list(shop.wide(systems=["live", "old"], name="{part} {tag} ({system})"))
    rows[0] = [name.replace(" en ()", "").replace("C:", "") for name in rows[0]]
    rows[0] = [name.replace("fr (old)", "fr (former)") for name in rows[0]]
    page = open_page(f"/projects/{project.pk}/uploads/", admin)
    page.set_input_files("input[name=files]", save(tmp_path, "Spring.csv", as_csv(rows)).path)
    expect(page.locator("#dropped-parts")).to_contain_text("description, Colour. They will not be imported")
    expect(page.get_by_role("status")).to_contain_text("Systems3")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Read all parts").click()
    expect(page.locator("#dropped-parts")).to_have_count(0)
    page.get_by_label("Name of the system in former").fill("old")
    page.keyboard.press("Tab")
    expect(page.get_by_role("status")).to_contain_text("Systems2")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing Spring")).to_be_visible()
    run_queued()
    made = project.catalogues.get().published_sets
    assert [(each.parts, list(outputs_of(each))) for each in made] == [(shop.PARTS, ["live", "old"])] * 2


def test_a_file_that_is_chosen_before_the_script_has_arrived_is_uploaded(open_page, admin, project, tmp_path):
    page, held = open_page(f"/projects/{project.pk}/sets/", admin), []
    page.route("**/drop.js", lambda route: held.append(route))
    page.goto(page.url.replace("/sets/", "/uploads/"), wait_until="commit")
    wait_for(lambda: page.wait_for_timeout(10) or held)
    page.set_input_files("input[name=files]", save(tmp_path, "a.txt", "red chair\n").path)
    held[0].continue_()
    expect(page.get_by_role("heading", name="Check the listings")).to_be_visible()


def test_a_role_that_is_changed_back_before_the_preview_returns_is_as_it_was(
    open_page, admin, project, tmp_path
):
    rows = [["title", "reference"], *([f"Chair {n}", f"Schwarzer Stuhl für Kinder {n}"] for n in range(9))]
    page = open_page(f"/projects/{project.pk}/uploads/", admin)
    page.set_input_files("input[name=files]", save(tmp_path, "t.csv", as_csv(rows).encode()).path)
    role, held = page.get_by_label("reference").first, []
    expect(role).to_be_visible()
    # The server has the first change, but its reply has not come.
    page.route(page.url, lambda route: held.append(route.fetch()), times=1)
    role.select_option(label="Leave out")
    while not held:
        page.wait_for_timeout(20)
    with page.expect_response(page.url) as reply:
        role.select_option(label="Reference translation")
    assert 'data-value="reference" selected' in reply.value.text()
