from playwright.sync_api import expect

from tests.browsers import accessibility_faults, fits_its_width
from tests.training.helpers import ask_for
from translation.training.models import TrainedModel
from worker.embedded import run_queued
from worker.models import Job


def test_an_admin_trains_translates_and_asks_why_on_a_phone(
    open_page, transactional_db, project, admin, sets
):
    page = open_page(f"/projects/{project.pk}/models/", user=admin, phone=True)
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("train · 150 listings", exact=True).check()
    expect(page.get_by_text("Tuning PBSMT on 50 dev pairs or fewer costs quality")).to_be_visible()
    page.get_by_text("Options of PBSMT").click()
    page.get_by_label("Tuning rounds").fill("1")
    assert fits_its_width(page) and accessibility_faults(page) == []
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("Waiting to start")).to_be_visible()
    run_queued()

    page.get_by_label("Set to translate").select_option(label="test")
    curve = page.get_by_alt_text("Dev BLEU went from")
    expect(curve).not_to_have_js_property("naturalWidth", 0)
    assert fits_its_width(page) and accessibility_faults(page) == []
    page.get_by_role("button", name="Translate the set").click()
    expect(page.get_by_text("Waiting to start")).to_be_visible()
    run_queued()

    page.get_by_role("button", name="Explain").first.click()
    expect(page.get_by_text("Waiting to start")).to_be_visible()
    run_queued()
    expect(page.get_by_role("heading", name="Phrase by phrase")).to_be_visible()
    assert fits_its_width(page) and accessibility_faults(page) == []


def test_the_curves_follow_the_training_without_a_reload(open_page, transactional_db, lead, sets):
    model = ask_for(sets)
    Job.objects.update(state="running")
    page, curve = open_page(model.get_absolute_url(), user=lead), []
    for step, loss in [(10, 5.0), (20, 3.0)]:
        curve.append({"step": step, "loss": loss, "dev_bleu": None, "seconds_left": 120})
        TrainedModel.objects.update(curve=curve)
        chart = page.get_by_alt_text(f"Training loss went from 5.00 to {loss:.2f}")
        assert chart.evaluate("picture => picture.naturalWidth") > 0
    expect(page.get_by_text("Time left: 2 minutes")).to_be_visible()
