"""Pages about products, or about documents and their segments, never call them listings."""

import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analytics.results.report import REPORT
from analytics.slices import slice_column
from campaigns.design.goals import GOALS
from campaigns.lifecycle import close_campaign
from campaigns.records import criteria_of, observations_of
from evalsite.cli import main
from exchange.previews import preview_upload
from people.engagements import assign
from releases import drafts
from tests import make, study
from tests.analytics import marking
from tests.exchange.formats.samples import as_csv
from tests.exchange.helpers import confirm, send, upload_listings
from tests.jobs import run_queued
from tests.releases import shop

# The header is the project's, which holds sets of every kind. The first paper's study keeps its name.
_FRAME = re.compile(r"<header.*?</header>|<(script|style).*?</\1>|Run the listing study", re.DOTALL)
_SAID = re.compile(r'(?:alt|aria-label|title|placeholder|data-confirm)="([^"]*)"|>([^<]+)')
_LINK = re.compile(r'href="(/(?:sets|campaigns|annotators)/\d+/[^"?#.]*)"')
_ELSEWHERE = re.compile("/(results|goal|preview)/")


def listings_in(response):
    assert response.status_code == 200
    texts = (unescape("".join(found)) for found in _SAID.findall(_FRAME.sub("", response.text)))
    return [text.strip() for text in texts if "listing" in text.lower()]


@pytest.mark.parametrize("kind", ["products", "documents", "segments"])
def test_the_pages_of_a_set_and_its_campaign(project, admin, as_admin, kind):
    tasks = ["post_editing"]
    if kind == "products":
        campaign = study.of_products(project, 2, tasks, pictures=1)
    else:
        campaign = study.of_documents(project, [2, 2], tasks, whole_documents=kind == "documents")
    marking.answer_all(campaign, lambda s: {"answer": {"text": "anders"}, "critical": [0]})
    ada = project.people.create(name="Ada", languages=["de"])
    assign(admin, {campaign: [ada]})
    waiting = [campaign.get_absolute_url(), campaign.listing_set.get_absolute_url(), ada.path]
    found = {}
    while waiting:
        as_admin.get(url := waiting.pop())
        run_queued()
        page = as_admin.get(url, follow=True)
        is_page = page["Content-Type"].startswith("text/html")
        found[url] = listings_in(page) if is_page else []
        links = set(_LINK.findall(page.text)) if is_page else set()
        waiting += [link for link in links - {*found, *waiting} if not _ELSEWHERE.search(link)]
    assert {url: texts for url, texts in found.items() if texts} == {}
    assert {"checks", "edits", "errors", "extend", "scores"} <= {url.split("/")[-2] for url in found}


@pytest.mark.parametrize(
    ("header", "second", "noun"),
    [("part", "description", "product"), ("document", "A", "segment")],
)
def test_the_previews_of_a_set_and_of_its_outputs(project, as_admin, header, second, noun):
    first = ["A", "title", "Oak chair"] if noun == "product" else ["B", "A", "Oak chair"]
    rows = [["id", header, "source"], first, ["A", second, "A solid chair for the kitchen"]]
    upload = upload_listings(as_admin, project, {"t.csv": as_csv(rows)})
    page = as_admin.get(upload.get_absolute_url())
    assert listings_in(page) == [] and f"Check the {noun}s" in page.text
    made = confirm(as_admin, upload)
    assert made.unit == noun and listings_in(as_admin.get(upload.get_absolute_url())) == []
    outputs = {"DeepL.csv": "id,output\nA,Eichenstuhl\nZ,Lampe\n"}
    page = as_admin.get(send(as_admin, f"/sets/{made.pk}/output-uploads/", outputs).get_absolute_url())
    assert listings_in(page) == [] and f"No {made.row_word} has the id “Z”" in page.text


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"t.csv": "id,document,source,DeepL\n1,A,Oak chair,Stuhl\n2,A,A solid one,\n"}, "for 1 of 2 texts"),
        ({"t.csv": "id,part,source\n"}, "holds no texts, only a header"),
        ({"t.csv": "id,document,source\n1,A,Oak\n2,A,Elm\n", "t.de": "Eiche\n"}, "one line for each text"),
        ({"t.csv": "id,source,system,output\n1,Oak,A,Eiche\n1,Oak,A,Ulme\n"}, "give each text an id"),
    ],
)
def test_the_readers_messages_fit_every_kind_of_set(project, admin, as_admin, files, said):
    preview = preview_upload(upload_listings(as_admin, project, files))
    messages = " ".join([preview.error, *(problem.message for problem in preview.problems)])
    assert said in messages and "listing" not in messages.lower()


@pytest.mark.parametrize(("second", "read"), [("A", "2 segments"), ("B", "2 listings")])
def test_the_import_command(tmp_path, capsys, second, read):
    (file := tmp_path / "t.csv").write_text(f"id,document,source\n1,A,Oak chair\n2,{second},A solid one\n")
    assert main(["import_listings", str(file), "--dry-run"]) == 0
    assert f"Read {read}" in capsys.readouterr().out


def test_the_preview_of_judgments_about_segments(project, as_admin):
    rows = [["annotator", "document", "id", "system", "score", "source"]]
    rows += [["Ada", "A", n, system, 50 + n, f"{system} {n}"] for n in (1, 2) for system in "XY"]
    url = reverse("judgments:upload", args=[project.pk])
    page = as_admin.post(url, {"file": SimpleUploadedFile("j.csv", as_csv(rows).encode())}, follow=True)
    assert "<dt>Segments</dt>" in page.text and "several source texts" in page.text
    assert listings_in(page) == []


@pytest.mark.parametrize("kind", ["products", "documents", "segments"])
def test_the_results_the_report_and_the_campaign_forms(project, admin, as_admin, kind):
    tasks, settings = ["adequacy", "ranking"], {"annotators": 2, "annotators_per_listing": 2}
    if kind == "products":
        settings = {"annotators": 4, "annotators_per_listing": 2, "picture_arms": True}
        campaign = study.of_products(project, 4, tasks, pictures=1, **settings)
    else:
        campaign = study.of_documents(
            project, [2] * 4, tasks, whole_documents=kind == "documents", **settings
        )
    close_campaign(admin, study.judge(campaign))
    goals = reverse("planning:goals", args=[campaign.listing_set_id])
    urls = [
        campaign.get_absolute_url(),
        reverse("quality:annotators", args=[campaign.pk]),
        reverse("quality:annotator", args=[campaign.annotators.first().pk]),
        *(reverse(f"analytics:{page}", args=[campaign.pk]) for page in ("results", "details")),
        reverse("analytics:file", args=[campaign.pk, REPORT]),
        *(f"{goals}?goal={goal}" for goal in GOALS),
        reverse("campaigns:new", args=[campaign.listing_set_id]),
    ]
    metrics = reverse("meta:metrics", args=[campaign.pk])
    as_admin.get(metrics), run_queued()
    assert {url: texts for url in (*urls, metrics) if (texts := listings_in(as_admin.get(url)))} == {}
    assert f"Annotators per {campaign.unit}" in as_admin.get(urls[-1]).text
    if campaign.picture_arms:
        assert "product and picture" in as_admin.get(reverse("analytics:details", args=[campaign.pk])).text
        sliced = slice_column(campaign, observations_of(campaign), "arm", criteria_of(campaign)[0])
        assert set(sliced) == {"product only", "product and picture"}


@pytest.mark.parametrize("noun", ["product", "document"])
def test_the_pages_of_a_release(project, admin, as_admin, noun):
    if noun == "product":
        judged = make.products(project, 4, pictures=1)
        study.translated_products(judged, {"Production": "alt"})
    else:
        judged = make.listing_set(project, 8, document=[f"D{n // 2}" for n in range(8)])
        make.run(judged, "Production", shop.text("alt"))
    old = judged.runs.get().outputs.order_by("listing__position")
    make.run(judged, "New", [(one.html or one.text).replace("alt", "gleich") for one in old])
    programme = shop.programme(admin, [judged], critical_margin=1)
    pages = [as_admin.get(drafts.new_draft(admin, programme).get_absolute_url())]
    release = shop.decided(admin, programme)
    for route in ("programme", "settings", "new_release", "known_errors"):
        pages.append(as_admin.get(reverse(f"releases:{route}", args=[programme.pk])))
    for route in ("regressions", "release"):
        pages.append(as_admin.get(reverse(f"releases:{route}", args=[release.pk])))
    assert [text for page in pages for text in listings_in(page)] == []
    assert f"{noun.capitalize()}s for each language" in pages[0].text
    assert f"0 fixed in 4 {noun}s" in pages[-1].text
