from playwright.sync_api import expect

from tests import make
from tests.browsers import fits_its_width
from tests.exchange.formats.samples import save
from tests.exchange.helpers import outputs_of
from tests.jobs import run_queued


def test_on_a_phone_a_question_is_answered_and_mistakes_are_put_right(open_page, admin, project, tmp_path):
    made = make.listing_set(
        project, ["Oak chair", "Wool scarf"], references=["Stuhl", "Schal"], pictures=True
    )
    page = open_page(f"/sets/{made.pk}/output-uploads/", admin, phone=True)
    page.on("dialog", lambda dialog: dialog.accept())
    file = save(tmp_path, "output.csv", "Eichenstuhl,rot\nWollschal,blau\n")
    page.set_input_files("input[name=files]", file.path)
    expect(page.get_by_role("heading", name="How should output.csv be read?")).to_be_visible()
    page.get_by_role("button", name="Choose: Keep each line whole").click()
    expect(page.locator(".sample").first).to_contain_text("Eichenstuhl,rot")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing")).to_be_visible()
    run_queued()
    page.wait_for_url(f"**/sets/{made.pk}/")
    page.get_by_role("button", name="Remove the picture of listing L0").click()
    expect(page.get_by_role("img", name="Picture of listing")).to_have_count(1)

    page.get_by_role("link", name="Systems").click()
    page.get_by_role("link", name="Edit output").click()
    page.get_by_label("System", exact=True).fill("DeepL")
    assert fits_its_width(page)
    page.get_by_role("button", name="Move the outputs").click()

    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_label("New name of reference 1")).to_be_hidden()
    page.get_by_label("reference 1", exact=True).select_option(label="A system's output")
    page.get_by_label("New name of reference 1").fill("Anna")
    page.get_by_label("id", exact=True).select_option(label="Leave out")
    assert fits_its_width(page)
    page.get_by_role("button", name="Change the columns").click()
    page.wait_for_url("**/jobs/*/")
    run_queued()
    assert outputs_of(made) == {"DeepL": ["Eichenstuhl,rot", "Wollschal,blau"], "Anna": ["Stuhl", "Schal"]}
    page.wait_for_url(f"**/sets/{made.pk}/")
