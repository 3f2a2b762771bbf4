from django.urls import reverse
from playwright.sync_api import expect

from tests.jobs import run_queued
from tests.servers import wait_for

FILE = "Who,ASIN,MT engine,MQM score\n" + "".join(
    f"{who},B{n},Ours,{n}\n{who},B{n},Vendor,9\n" for who in ("ann", "bo") for n in range(3)
)


def test_the_preview_follows_each_choice_and_the_import_keeps_them(open_page, lead, project):
    page = open_page(reverse("judgments:upload", args=[project.pk]), lead)
    page.get_by_label("Judgments").set_input_files(
        {"name": "lqa.csv", "mimeType": "text/csv", "buffer": FILE.encode()}
    )
    held = []
    page.route("**/drop.js", lambda route: held.append(route))
    page.get_by_role("button", name="Preview").click(no_wait_after=True)
    expect(page.get_by_text("No column names the annotator")).to_be_visible()
    page.get_by_label("Who").select_option("annotator")  # before the script has arrived
    wait_for(lambda: page.wait_for_timeout(10) or held)
    held[0].continue_()
    expect(page.get_by_text("No column names the annotator")).to_be_hidden()
    page.get_by_label("Lower is better").uncheck()
    expect(page.get_by_text("Vendor has the best mean")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing lqa")).to_be_visible()
    page.close()
    run_queued()
    campaign = project.campaigns.get()
    assert (campaign.annotators.count(), campaign.tasks.get().criteria[0].lower_is_better) == (2, False)
