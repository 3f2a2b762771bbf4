"""A file without a key is never matched in silence: its first, middle and last rows are shown."""

import json

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from evalsite.cli import main
from exchange.formats.scores import read_scores
from tests import make
from tests.browsers import fits_its_width
from tests.exchange.formats.samples import as_csv, save
from tests.exchange.formats.test_matching import read
from tests.exchange.formats.test_row_order import OUTPUTS, PLAIN, TITLES
from tests.exchange.helpers import confirm, files, outputs_of, send, upload_listings

FEW_TITLES = ["Oak chair", "Wool scarf", "Desk lamp", "Rug", "Mirror"]
FEW = ["Spiegel", "Teppich", "Leuchte", "Tuch", "Stuhl"]  # the wrong way round
ROWS = "line 1, “Oak chair”, gets “{}”; line 3, “Desk lamp”, gets “{}”; line 5, “Mirror”, gets “{}”."
SHOWN = ROWS.format("Spiegel", "Leuchte", "Stuhl")
BUTTON = "The order is right: import"


@pytest.fixture
def few(project):
    return make.listing_set(project, FEW_TITLES)


def test_texts_that_fit_confirm_their_order_and_are_shown_all_the_same(project, as_admin):
    url = f"/sets/{make.listing_set(project, TITLES).pk}/output-uploads/"
    page = as_admin.get(send(as_admin, url, {"a.txt": "\n".join(OUTPUTS)}).get_absolute_url())
    rows = [(row.title, *row.cells) for row in page.context["preview"].order.samples]
    assert rows == [(TITLES[at], OUTPUTS[at]) for at in (0, 20, 39)]
    assert ("Matched line by line" in page.text, BUTTON in page.text) == (True, False)
    assert page.context["preview"].all_problems == []


def test_replies_give_the_rows_of_a_confirmed_order_too(project, as_admin, api, tmp_path, capsys):
    url = f"/sets/{make.listing_set(project, TITLES).pk}/output-uploads/"
    upload = send(as_admin, url, {"a.txt": "\n".join(OUTPUTS)})
    preview = api.get(f"/api/v1/uploads/{upload.pk}/preview/").json()
    last = f"line 40, “{TITLES[39]}”, gets “{OUTPUTS[39]}”."
    assert (preview["problems"], preview["line_order"][0].endswith(last)) == ([], True)
    titles, lines = (
        str(save(tmp_path, n, "\n".join(t)).path) for n, t in [("a.en", TITLES), ("a.de", OUTPUTS)]
    )
    for flags in ([], ["--json"]):
        assert main(["import_listings", titles, "--ref", lines, "--dry-run", *flags]) == 0
        out = capsys.readouterr().out
        assert last in (json.loads(out)["line_order"][0] if flags else out)


def test_a_file_with_a_key_needs_no_rows_shown(few, as_admin):
    table = as_csv([["id", "mt"], *([f"L{at}", text] for at, text in enumerate(FEW))])
    upload = send(as_admin, f"/sets/{few.pk}/output-uploads/", {"a.csv": table})
    page = as_admin.get(upload.get_absolute_url()).text
    assert ("Matched line by line" in page, BUTTON in page) == (False, False)


def test_an_unconfirmed_order_is_on_the_button_and_in_the_api_but_stops_nothing(few, as_admin, api):
    upload = send(as_admin, f"/sets/{few.pk}/output-uploads/", {"a.txt": "\n".join(FEW)})
    assert BUTTON in as_admin.get(upload.get_absolute_url()).text
    preview = api.get(f"/api/v1/uploads/{upload.pk}/preview/").json()
    (problem,) = preview["problems"]
    assert (preview["error"], problem["message"].endswith(SHOWN)) == ("", True)
    assert outputs_of(confirm(as_admin, upload)) == {"a": FEW}
    assert upload.problems == [problem]


@pytest.mark.parametrize("lost", range(35, 39))
@pytest.mark.parametrize("filler", ["", "Ende der Datei"])
def test_a_line_lost_near_the_end_is_never_confirmed(tmp_path, lost, filler):
    lines = [*OUTPUTS[:lost], *OUTPUTS[lost + 1 :], filler]
    found = read(tmp_path, "\n".join(lines) + "\n", PLAIN, "t.txt", trust_order=True)
    assert found.order.problems[0].message.endswith(f"line 40, “{TITLES[39]}”, gets “{filler}”.")


@pytest.mark.parametrize("doubled", range(35, 39))
def test_nor_is_a_line_that_pushes_the_last_one_out(tmp_path, doubled):
    lines = OUTPUTS[: doubled + 1] + OUTPUTS[doubled:39]
    found = read(tmp_path, "\n".join(lines), PLAIN, "t.txt", trust_order=True)
    assert found.order.problems[0].message.endswith(f"line 40, “{TITLES[39]}”, gets “{OUTPUTS[38]}”.")


def test_files_beside_the_titles_are_shown_with_them(project, as_admin):
    names = [f"{letter}.jpg" for letter in "abcde"]
    dropped = {"val.en": FEW_TITLES, "val.de": FEW, "images.txt": names}
    upload = upload_listings(as_admin, project, {name: "\n".join(lines) for name, lines in dropped.items()})
    page = as_admin.get(upload.get_absolute_url())
    assert BUTTON in page.text
    assert page.context["preview"].order.samples[-1].cells == ["Stuhl", "e.jpg"]
    assert confirm(as_admin, upload).reference_count == 5
    assert upload.problems[0]["message"].endswith(SHOWN)


def test_the_commands_state_an_unconfirmed_order(tmp_path, capsys):
    titles, lines = (
        str(save(tmp_path, n, "\n".join(t)).path) for n, t in [("a.en", FEW_TITLES), ("a.de", FEW)]
    )
    assert main(["import_listings", titles, "--ref", lines, "--dry-run", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["problems"][0]["message"].endswith(SHOWN)
    for outputs, stated in [(lines, 1), (titles, 0)]:
        assert main(["score", "--ref", titles, "--hyp", outputs, "--metrics", "chrf"]) == 0
        assert capsys.readouterr().err.count("is matched line by line") == stated


def test_scores_are_unconfirmed_unless_their_texts_or_ids_place_them(tmp_path):
    def problems(name, content):
        return [str(each) for each in read_scores(save(tmp_path, name, content), PLAIN).order.problems]

    last = f"line 40, “{TITLES[39]}”, gets “0.5”."
    numbered = [[at, 0.5] for at in range(1, 41)]
    for name, content in [
        ("s.txt", "0.5\n" * 40),
        ("s.csv", as_csv([["No", "comet"], *numbered])),
        ("m.seg.score", "A\t0.5\n" * 40),
        ("s.txt", "".join(f"a.de\tSegment {at}\tscore: 0.5\n" for at in range(40))),
    ]:
        assert problems(name, content)[0].endswith(last), content
    assert problems("s.csv", as_csv([["id", "comet"], *numbered])) == []
    assert problems("s.json", json.dumps({"a.de": [{"src": title, "COMET": 0.5} for title in TITLES]})) == []


def test_the_api_stores_bare_scores_and_gives_their_rows(few, api):
    make.run(few, "A", FEW)
    form = {"file": files({"s.txt": "0.1\n0.2\n0.3\n0.4\n0.5\n"})[0], "higher_is_better": True}
    reply = api.post(reverse("api:score_uploads", args=[few.pk]), form, format="multipart")
    assert (reply.status_code, reply.json()["problems"][0].endswith(ROWS.format(0.1, 0.3, 0.5))) == (
        201,
        True,
    )
    assert reply.json()["line_order"] == reply.json()["problems"]


def test_bare_scores_are_shown_before_the_one_click_that_stores_them(few, admin, open_page, tmp_path):
    run = make.run(few, "A", FEW)
    page = open_page(reverse("meta:upload", args=[few.pk]), admin, phone=True)
    page.set_input_files("input[name=file]", save(tmp_path, "s.txt", "0.1\n0.2\n0.3\n0.4\n0.5\n").path)
    expect(page.locator(".line-order tr").last).to_have_text("5Mirror 0.5")
    assert (fits_its_width(page), run.scores.exists()) == (True, False)
    page.get_by_role("button", name="The order is right: upload").click()
    expect(page.get_by_text("Stored the scores of s: 5")).to_be_visible()


def test_a_refused_upload_of_scores_keeps_its_file(few, admin, open_page, tmp_path):
    make.run(few, "A", FEW)
    run = make.run(few, "B", FEW)
    page = open_page(reverse("meta:upload", args=[few.pk]), admin)
    page.set_input_files("input[name=file]", save(tmp_path, "s.txt", "0.1\n0.2\n0.3\n0.4\n0.5\n").path)
    page.get_by_role("button", name="The order is right: upload").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose the system")
    page.get_by_label("System").select_option(str(run.pk))
    page.get_by_role("button", name="The order is right: upload").click()
    expect(page.get_by_text("Stored the scores of s: 5")).to_be_visible()
    assert (page.url.endswith(reverse("scoring:scores", args=[few.pk])), run.scores.exists()) == (True, True)


def test_an_upload_of_scores_shows_an_error_page(few, admin, open_page, tmp_path):
    make.run(few, "A", FEW)
    page = open_page(reverse("meta:upload", args=[few.pk]), admin)
    page.set_input_files("input[name=file]", save(tmp_path, "s.txt", "0.1\n0.2\n0.3\n0.4\n0.5\n").path)
    button = page.get_by_role("button", name="The order is right: upload")
    button.wait_for()
    admin.memberships.update(role="lead")
    button.click()
    expect(page.get_by_text("Only an admin of")).to_be_visible()


def test_the_button_follows_a_change_of_roles(project, admin, as_admin, open_page):
    upload = upload_listings(as_admin, project, {"val.en": "\n".join(FEW_TITLES), "val.de": "\n".join(FEW)})
    page = open_page(upload.get_absolute_url(), admin)
    expect(page.locator("#confirm")).to_have_text(BUTTON)
    page.get_by_label("val.de", exact=True).select_option(label="Leave out")
    expect(page.locator("#confirm")).to_have_text("Import")
