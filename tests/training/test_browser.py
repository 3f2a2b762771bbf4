from django.urls import reverse
from playwright.sync_api import expect

from tests.browsers import accessibility_faults, fits_its_width
from tests.jobs import run_queued
from tests.site.test_polling import in_a_browser, poll, watch
from tests.training.helpers import ask_for, shop_sets
from training.models import TrainedModel
from training.translate_job import start_translation
from worker import jobs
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


@in_a_browser
def test_a_models_bar_and_curves_keep_focus_and_scroll_and_cancel_returns_there(project, admin, open_page):
    model = ask_for(shop_sets(project))
    points = [{"step": step, "loss": 9 / step, "dev_bleu": None, "seconds_left": 60} for step in (1, 2)]
    TrainedModel.objects.update(curve=points[:1])
    page = watch(open_page, model.get_absolute_url(), admin)
    cancel = page.get_by_role("button", name="Cancel")
    cancel.focus()
    # The bar is then above the window, and the curves are in it.
    page.evaluate("scrollTo(0, 600)")
    TrainedModel.objects.update(curve=points)
    for part in (".curves", ".job-progress"):
        poll(page, part)
        expect(cancel).to_be_focused()
        assert page.evaluate("scrollY") == 600
    expect(page.get_by_alt_text("went from 9.00 to 4.50")).to_be_attached()

    cancel.click()
    expect(page.get_by_role("button", name="Retry")).to_be_visible()
    assert page.url.endswith(model.get_absolute_url())
    jobs.retry(model.job)  # from elsewhere
    with page.expect_navigation():
        page.clock.fast_forward(5000)
    expect(cancel).to_be_visible()


@in_a_browser
def test_the_models_and_a_models_translations_show_new_states(project, admin, open_page):
    sets = shop_sets(project)
    model = ask_for(sets)
    page = watch(open_page, reverse("training:models", args=[project.pk]), admin)
    link = page.get_by_role("link", name="PBSMT")
    link.focus()
    expect(page.locator("#models .badge")).to_have_text("queued")
    TrainedModel.objects.update(archive="a.zip", record={"settings": {}})
    poll(page, "#models")
    expect(page.locator("#models .badge")).to_have_text("ready")
    expect(link).to_be_focused()

    model.refresh_from_db()
    job = start_translation(admin, model, sets.test)
    link.click()
    page.get_by_label("Title").fill("red chair")
    expect(page.locator("#translations .badge")).to_have_text("queued")
    jobs.cancel(job)
    poll(page, "#translations")
    expect(page.locator("#translations .badge")).to_have_text("cancelled")
    expect(page.get_by_label("Title")).to_have_value("red chair")
