"""From one export of a whole shop to annotators' links, and on to the results, through the pages alone."""

from playwright.sync_api import expect

from campaigns.models import Campaign
from tests import make, study
from tests.exchange.formats import shop_exports as shop
from tests.exchange.formats.samples import as_csv, as_zip, save
from tests.hostile import HOSTILE_HTML
from tests.jobs import run_queued

PRODUCTS, MOST_CLICKS = 200, 12
SYSTEMS = ["DeepL", "Alpha", "Our engine"]
HOSTILE = "".join(HOSTILE_HTML)
# Results quote no product, so a system's name carries a script there.
HOSTILE_NAME = "<script>window.pwned=2</script>"
# The browser counts, so that no step can be left out. Choosing a file is one more than its click.
COUNTING = """
  for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => counted(1), true);
  addEventListener("change", ({ target }) => counted(target.files?.length ?? 0), true);
"""
LIVE_MARKUP = "[onerror], [onload], [onmouseover], #pwned, [name=pwned], iframe, base, main :is(script, link)"


def export(folder):
    """Every text of the first product is hostile. In Dutch, only two products differ and need judging."""
    rows = list(shop.wide(PRODUCTS, shop.LANGUAGES, SYSTEMS))
    rows[1][1:-2] = [text + HOSTILE for text in rows[1][1:-2]]
    rows[0] = [header.replace(SYSTEMS[-1], HOSTILE_NAME) for header in rows[0]]
    for row in rows[3:]:
        row[-11:-2] = row[-5:-2] * 3
    colours = [make.png((red, 0, 0), (8, 8)) for red in (0, 120, 240)]
    pictures = {name: colours[at] for n in range(PRODUCTS) for at, name in enumerate(shop.pictures(n))}
    return [save(folder, "Spring.csv", as_csv(rows)).path, save(folder, "p.zip", as_zip(pictures)).path]


def assert_inert(page, shown=HOSTILE_HTML[1]):
    assert shown in page.text_content("body"), page.url
    assert page.evaluate("window.pwned") is None, page.url
    assert page.locator(LIVE_MARKUP).count() == 0, page.url


def test_a_shops_export_reaches_links_in_a_few_clicks_and_its_html_stays_inert(
    open_page, admin, project, tmp_path
):
    page, clicks, asked = open_page("/", admin), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.expose_function("counted", lambda number: clicks.append(number))
    page.add_init_script(COUNTING)
    page.goto(f"/projects/{project.pk}/")

    page.get_by_role("link", name="Upload listings").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose files").click()
    chooser.value.set_files(export(tmp_path))
    page.get_by_role("button", name="Read all parts").click()
    expect(page.get_by_role("status")).to_contain_text(f"Products{PRODUCTS} Languages6 Systems3")
    assert_inert(page)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Importing Spring")).to_be_visible()
    run_queued()
    page.get_by_role("link", name="New campaign").click()
    page.get_by_role("button", name="Open the campaign").click()
    page.wait_for_url("**/jobs/*/")
    run_queued()
    expect(page.get_by_label("link of Annotator")).to_have_count(6 * 3)
    links = page.url
    assert 0 < sum(clicks) <= MOST_CLICKS

    annotating = open_page(page.get_by_label("French link of Annotator 1").input_value())
    annotating.get_by_role("button", name="Start").click()
    expect(annotating.locator(".formatted[lang=en] b").first).to_contain_text("Oak dining chair")
    expect(annotating.locator(".formatted[lang=fr] li").first).to_have_text("rouge")
    expect(annotating.locator(".gallery .others img")).to_have_count(3)
    for photograph in annotating.locator(".gallery .others img").all():
        expect(photograph).to_have_js_property("naturalWidth", 8)

    dutch = study.judge(Campaign.objects.get(listing_set__target_language="nl"))
    results = f"/campaigns/{dutch.pk}/results/"
    for path in (dutch.listing_set.get_absolute_url(), f"{results}listings/"):
        page.goto(path)
        assert_inert(page)
    page.goto(results)
    assert_inert(page, "Download everything")
    page.goto(f"{links}results/")
    assert_inert(page, "Follow the progress")
    for path in (f"{results}details/", f"{links}results/details/"):
        page.goto(path)
        assert_inert(page, HOSTILE_NAME)
    report = tmp_path / "report.html"
    report.write_bytes(page.request.get(f"{results}files/report.html").body())
    page.goto(report.as_uri())
    assert_inert(page, HOSTILE_NAME)
    assert [url for url in asked if "pwned" in url] == []
