from django.urls import reverse

from tests import make
from tests.browsers import accessibility_faults, fits_its_width
from tests.jobs import run_queued
from tests.loopback_services import KEY, completion
from tests.services.helpers import site_admin


def test_from_a_set_to_a_run_by_an_llm(open_page, project, llm):
    products = make.products(project, 6, pictures=1)
    page = open_page(
        f"{reverse('services:translators', args=[project.pk])}?set={products.pk}", site_admin(), phone=True
    )

    def looks_right():
        assert fits_its_width(page) and accessibility_faults(page) == []

    looks_right()
    page.get_by_role("link", name="Connect OpenAI-compatible").click()
    page.get_by_label("Key").fill(KEY)
    page.get_by_label("Address", exact=True).fill(llm.address)
    page.get_by_label("Allow a private address").check()
    looks_right()
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Model").fill("small")
    looks_right()
    page.get_by_role("button", name="Save").click()
    said = page.get_by_text("This sends").inner_text()
    looks_right()

    llm.script.append(completion("", "length"))
    page.get_by_role("button", name="Try 5 products first").click()
    page.get_by_text("Waiting to start").wait_for()
    run_queued()
    page.get_by_role("link", name="Translate the set").click()
    page.get_by_role("button", name="Translate", exact=True).click()
    page.get_by_text("Waiting to start").wait_for()
    run_queued()
    page.get_by_text("The answer was cut off").wait_for()
    page.get_by_role("link", name="See the outputs").wait_for()
    page.get_by_text("How it was made").click()
    looks_right()
    page.get_by_role("button", name="Ask for these again").click()
    page.get_by_text("Waiting to start").wait_for()
    run_queued()
    page.get_by_text("18 of 18 texts are translated").wait_for()
    page.get_by_role("link", name="small", exact=True).click()
    looks_right()
    assert len(llm.requests) == 14
    assert said == f"This sends 13 texts with {sum(map(len, set(llm.texts)))} characters to {llm.host}."
