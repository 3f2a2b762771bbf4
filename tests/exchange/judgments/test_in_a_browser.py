from django.urls import reverse
from playwright.sync_api import expect

from tests.jobs import run_queued

FILE = "Who,ASIN,MT engine,MQM score\n" + "".join(
    f"{who},B{n},Ours,{n}\n{who},B{n},Vendor,9\n" for who in ("ann", "bo") for n in range(3)
)


def test_the_preview_follows_each_choice_and_the_import_keeps_them(open_page, lead, project):
    page = open_page(reverse("judgments:upload", args=[project.pk]), lead)
    page.get_by_label("Judgments").set_input_files(
        {"name": "lqa.csv", "mimeType": "text/csv", "buffer": FILE.encode()}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("No column names the annotator")).to_be_visible()
    page.get_by_label("Who").select_option("annotator")
    expect(page.get_by_text("No column names the annotator")).to_be_hidden()
    page.get_by_label("Lower is better").uncheck()
    expect(page.get_by_text("Vendor has the best mean")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing lqa")).to_be_visible()
    page.close()
    run_queued()
    campaign = project.campaigns.get()
    assert (campaign.annotators.count(), campaign.tasks.get().criteria[0].lower_is_better) == (2, False)
