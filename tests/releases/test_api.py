import os
import subprocess
import sys
import time

from django.urls import reverse

from accounts.credentials import create_token
from exchange import uploads
from releases.models import Release
from tests import make
from tests.releases import shop
from tests.releases.shop import text
from tests.site.test_manual import block

TWO = shop.TAGS[:2]


def begin(api, programme, **values):
    response = api.post(reverse("api:releases", args=[programme.pk]), values)
    shop.settle()
    return (
        api.get(reverse("api:release", args=[response.json()["id"]])).json()
        if response.status_code == 201
        else response.json()
    )


def products_file(**systems):
    rows = [["id", "title_en", *(f"{name} title_{tag}" for name in systems for tag in TWO)]]
    rows += [[f"N{n}", shop.source(n), *(own(n) for own in systems.values() for _ in TWO)] for n in range(14)]
    return shop.table_file(rows)


def test_a_programme_is_set_up_and_changed(api, project):
    sets = shop.catalogue(project)
    person = project.people.create(name="Anna", languages=["de"])
    url = reverse("api:programmes", args=[project.pk])
    assert "baseline" in api.post(url, {"catalogue": sets[0].catalogue_id}).json()["detail"]
    made = api.post(url, {"catalogue": sets[0].catalogue_id, "baseline": "Production"}).json()
    assert [(one["tag"], one["people"]) for one in made["languages"]] == [("de", [person.pk]), ("fr", [])]
    assert (made["margin"], made["together"]) == (10, True) and "Too few people" in made["plan"]["cautions"][
        0
    ]
    url = reverse("api:programme", args=[made["id"]])
    assert api.patch(url, {}, format="json").json() == made
    for wrong in (
        {"margin": 0},
        {"margin": "nan"},
        {"protocol": "ranking"},
        {"languages": {"de": [10**9]}},
        {"languages": {}},
    ):
        assert api.patch(url, wrong, format="json").status_code == 400, wrong
    changed = api.patch(url, {"protocol": "adequacy", "languages": {"de": [person.pk]}}, format="json").json()
    assert (changed["margin"], changed["languages"]) == (0.3, made["languages"][:1])


def test_an_upload_is_not_made_whole_with_last_months_outputs(api, programme):
    shop.add(programme, "New", text("gut"))
    rows = [
        ["id", "New title_de", "New title_fr"],
        *([f"L{n}", text("gleich")(n), text("gut")(n)] for n in range(16)),
    ]
    release = Release.objects.get(pk=begin(api, programme, files=shop.table_file(rows))["id"])
    assert [one.candidate.name for one in release.comparisons.all()] == ["New (run 2)", "New"]
    assert api.post(reverse("api:cancel_release", args=[release.pk])).json()["exit_code"] == 1
    release = Release.objects.get(
        pk=begin(api, programme, files=shop.outputs_file(["de"], 16, New=text("schlecht")))["id"]
    )
    assert [one.candidate and one.candidate.name for one in release.comparisons.all()] == [
        "New (run 3)",
        None,
    ]


def test_on_this_months_products_a_baseline_that_is_in_doubt_is_asked_for(api, programme):
    file = products_file(Production=text("alt"), New=text("gut"))
    first = shop.judge(Release.objects.get(pk=begin(api, programme, files=file, new_products=True)["id"]))
    shipped = api.post(reverse("api:rulings", args=[first.pk]), {"action": "ship", "candidate": "New"}).json()
    assert shipped["exit_code"] == 0 and shipped["candidates"]["New"]["languages"]["fr"]["total"] == 14
    second = begin(
        api, programme, files=products_file(Production=text("gut"), New=text("gleich")), new_products=True
    )
    assert (second["state"], second["exit_code"]) == ("draft", 1) and "which system" in second["obstacles"][0]
    assert (
        api.post(reverse("api:start_release", args=[second["id"]]), {"baseline": "Production"}).json()[
            "state"
        ]
        == "judging"
    )


def test_a_release_that_is_about_to_start_is_not_replaced(api, programme):
    url = reverse("api:releases", args=[programme.pk])
    assert api.post(url, {"files": shop.outputs_file(TWO, 16, New=text("gut"))}).json()["exit_code"] is None
    assert (
        "about to start" in begin(api, programme, files=shop.outputs_file(TWO, 16, B=text("gut")))["detail"]
    )
    assert programme.releases.get().state == "judging"


def test_an_uploads_choices_hold_however_soon_it_is_imported(api, programme, monkeypatch):
    confirm, states = uploads.confirm, []

    def with_a_quick_worker(*arguments, **options):
        confirm(*arguments, **options)
        shop.settle()
        states.append(programme.releases.get().state)

    monkeypatch.setattr(uploads, "confirm", with_a_quick_worker)
    file = shop.outputs_file(TWO, 16, A=text("gut"), B=text("gleich"))
    begin(api, programme, files=file, candidates=["B"], listings=5, deadline="2999-01-01")
    one = programme.releases.get().comparisons.get(tag="de")
    assert (states, one.name, one.sample_size, one.release.deadline.year) == (["judging"], "B", 5, 2999)


def test_a_file_that_cannot_be_read_leaves_nothing(api, programme):
    assert "detail" in begin(
        api, programme, files=shop.table_file([["id", "New title_de"], ["unknown", "Stuhl"]])
    )
    assert not programme.releases.exists() and not programme.project.uploads.exists()


def test_a_lead_uploads_nothing_and_a_viewer_reads_only_decisions(admin, lead, programme):
    url, viewer = reverse("api:releases", args=[programme.pk]), make.member(programme.project, "viewer")
    assert (
        make.api_of(lead).post(url, {"files": shop.outputs_file(TWO, 16, New=text("gut"))}).status_code == 403
    )
    shop.add(programme, "New", text("gut"))
    release, browser = shop.started(lead, programme), make.browser_of(viewer)
    assert browser.get(release.get_absolute_url()).status_code == 404
    shop.judge(release)
    for page in (release, programme.project):
        shown = browser.get(page.get_absolute_url()).text
        assert (
            "New can ship" in shown and "Overrule" not in shown and programme.get_absolute_url() not in shown
        )


def test_the_manuals_script_waits_and_exits_with_the_decision(admin, programme, live_server, tmp_path):
    (tmp_path / "outputs.csv").write_bytes(shop.outputs_file(TWO, 16, New=text("schlecht")).read())
    access = {
        "EVALSITE_URL": live_server.url,
        "EVALSITE_TOKEN": create_token(admin, "pipeline"),
        "WAIT_SECONDS": "0.3",
    }
    command = [sys.executable, "-c", block("releases.md", "python"), str(programme.pk), "outputs.csv"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | access, stdout=subprocess.PIPE, text=True
    ) as script:
        try:
            limit = time.monotonic() + 60
            while (
                not programme.project.campaigns.exists()
                and script.poll() is None
                and time.monotonic() < limit
            ):
                time.sleep(0.1)
                shop.settle()
            shop.settle()
            assert script.poll() is None
            shop.judge(programme.releases.get())
            printed = script.communicate(timeout=60)[0]
        finally:
            script.kill()
    assert script.returncode == 3 and "New is blocked in German and French." in printed
