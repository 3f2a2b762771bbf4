"""A site that 1.0.0 left in the middle of its work opens and carries on. busy_site.py says how it was made.

Its campaigns, by their keys in `site.facts["campaigns"]`. All annotators are simulated.

taste       Sequential, and closed by 1.0.0, whose last look says that Alpha and Beta are different. Its three
            annotators give Alpha about 24, 14 and -6 points more, so a rule that allows for taste cannot tell
            the two apart. taste-judgments.csv is 1.0.0's export of it.
sequential  Open. Adequacy of three systems. It has taken one look, and the job for the second is queued.
fixed       Open, with a fixed plan. Error spans, ranking and adequacy, with examples and a crowd worker.
imported    Made from a file of judgments.

The first three share a set of 60 listings in 20 documents. Every tenth listing's outputs are all identical.
"""

import csv
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from evalsite.backup.tables import LEFT_OUT
from tests.production.kept_sites import WAYS, carried_on, facts_of, lost, upgraded
from tests.production.release import RELEASED

KEPT = RELEASED / "1.0.0-busy"
# This run scored a BLEU of 0 and was deleted. After a restore, 1.0.0 gave the next run its id and its score.
DELETED_RUN_ID = 8


@pytest.fixture(scope="module", params=WAYS)
def site(request, tmp_path_factory):
    with carried_on("1.0.0", request, tmp_path_factory.mktemp("busy")) as site:
        yield site


@pytest.mark.parametrize("kept", sorted(RELEASED.glob("*-busy")), ids=lambda folder: folder.name)
def test_every_table_has_a_row(kept, tmp_path):
    shutil.unpack_archive(kept / "data.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "evalsite.sqlite3")) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        counts = {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}
    # A form's reply is kept for seconds.
    assert {name for name, count in counts.items() if not count} <= {"accounts_submission"}
    with zipfile.ZipFile(kept / "backup.zip") as archive:
        for name in counts.keys() - {"django_migrations", "sqlite_sequence", *LEFT_OUT}:
            assert len(archive.read(f"tables/{name}.jsonl").splitlines()) == counts[name], name


def test_it_opens_with_all_that_users_stored(site):
    assert site.lost_at_first == []


def test_restored_on_sqlite_a_new_system_inherits_nothing_from_a_deleted_one(tmp_path):
    with upgraded("1.0.0", tmp_path, "backup") as site:
        assert site.losses() == []
        spare = site.facts["sets"]["spare"]
        new_id = site.do("add_perfect_run", listing_set=spare)
        assert new_id > DELETED_RUN_ID
        rows = site.do("score_table", token=site.facts["token"], listing_set=spare)["systems"]
    assert [row["name"] for row in rows] == ["Alpha", "Perfect"]
    assert rows[1]["scores"][0]["score"] == pytest.approx(100)


def test_the_jobs_that_were_queued_or_running_end_well(site):
    assert set(site.facts["live_jobs"].values()) == {
        "results", "score_table", "invented_words", "meta_evaluation", "take_looks", "purge_set",
        "import_listings", "import_outputs", "import_pictures", "import_judgments",
    }  # fmt: skip
    for pk, kind in site.facts["live_jobs"].items():
        job = site.api(f"jobs/{pk}/")
        assert (job["state"], job["error"]) == ("done", ""), kind
    for kind, upload in site.facts["uploads"]["confirmed"].items():
        assert site.api(upload)["state"] == "imported", kind
    _, imported = site.api(f"sets/{site.facts['sets']['spare']}/runs/")["results"]
    assert imported["id"] > DELETED_RUN_ID
    looks = site.do("looks", campaign=site.facts["campaigns"]["sequential"])
    assert len(looks) >= 2
    assert lost(site.facts["looks"]["sequential"], looks[:1]) == []


def test_uploads_that_waited_are_imported_as_their_owner_chose(site):
    uploads, spare = site.facts["uploads"]["waiting"], site.facts["sets"]["spare"]
    for upload in uploads.values():
        site.api(f"{upload}confirm/", "post")
    site.do("work")
    done = {kind: site.api(upload) for kind, upload in uploads.items()}
    assert {upload["state"] for upload in done.values()} == {"imported"}
    made = site.api(f"sets/{done['listings']['listing_set']}/")
    assert [made[key] for key in ("name", "listing_count", "picture_count", "reference_count")] == [
        "Chosen",
        3,
        3,
        3,
    ]
    newest = site.api(f"sets/{spare}/runs/")["results"][-1]
    outputs = site.api(f"runs/{newest['id']}/outputs/")["results"]
    assert [output["text"] for output in outputs] == ["eins", "zwei", "drei"]
    assert site.api(f"sets/{spare}/")["picture_count"] == 1
    path = f"campaigns/{done['judgments']['campaign']}/judgments/"
    rows = list(csv.DictReader(site.do("download", token=site.facts["token"], path=path).splitlines()))
    assert [row["best"] for row in rows] == ["low"] * 8


def test_an_imported_campaign_keeps_its_upload_and_can_be_turned_round(site):
    campaign = site.facts["campaigns"]["imported"]
    upload = site.api("judgment-uploads/1/")
    assert (upload["campaign"], upload["state"], upload["file_name"]) == (campaign, "imported", "scores.csv")
    was = site.api(f"campaigns/{campaign}/import/")
    (criterion,) = was["criteria"]
    end = "higher" if criterion["lower_is_better"] else "lower"
    now = site.api(f"campaigns/{campaign}/import/", "patch", {"directions": {criterion["name"]: end}})
    assert (now["upload"], now["criteria"][0]["lower_is_better"]) == (None, end == "lower")


def test_a_new_upload_of_judgments_gets_no_former_ones_number(site):
    campaign = site.api(site.facts["uploads"]["confirmed"]["judgments"])["campaign"]
    made = site.api(f"campaigns/{campaign}/import/again/", "post")
    listed = site.api(f"projects/{site.facts['project']}/judgment-uploads/")["results"]
    assert made["id"] > 3 and [upload["id"] for upload in listed] == [made["id"], 3, 2, 1]


def test_invitations_and_tokens_work_unless_their_maker_was_removed(site):
    statuses = {
        name: site.do("visit", path=path)["status"] for name, path in site.facts["invitations"].items()
    }
    assert statuses == {
        "admin's for a lead": 200,
        "former admin's for an admin": 404,
        "former admin's for a lead": 404,
    }
    (invitation,) = site.api(f"projects/{site.facts['project']}/invitations/")["results"]
    assert invitation["created_by"] == "admin"
    assert site.do("status_for", token=site.facts["former_token"], path="projects/") == 401


def test_every_page_answers(site):
    found = site.do("walk_pages", user="admin")
    assert {address: status for address, (_, status) in found.items() if status >= 400} == {}
    assert {route for route, _ in found.values()} >= {
        "analytics:results", "planning:plan", "meta:metrics", "quality:annotator", "campaigns:examples",
        "scoring:scores", "training:model", "study:study", "worker:job", "accounts:members",
    }  # fmt: skip


def test_annotators_finish_the_open_campaigns(site):
    campaigns = site.facts["campaigns"]
    page = site.do("visit", path=f"{site.facts['open_link']}?PROLIFIC_PID=p2")
    assert page["status"] == 200
    for name in ("fixed", "sequential"):
        site.do("finish_judging", campaign=campaigns[name])
    assert site.api(f"campaigns/{campaigns['sequential']}/")["state"] == "closed"
    assert site.api(f"campaigns/{campaigns['fixed']}/close/", "post")["completed"]
    assert lost(site.facts["looks"]["taste"], site.do("looks", campaign=campaigns["taste"])) == []
    for campaign in campaigns.values():
        assert site.api(f"campaigns/{campaign}/results/")["fresh"]


def test_erasure_finds_the_reason_that_the_old_log_kept(site):
    def reasons():
        entries = site.api(f"projects/{site.facts['project']}/log/")["results"]
        return [entry["subject"] for entry in entries if entry["action"] == "excluded"]

    assert reasons() == ["annotator no. 6 of campaign Fixed: Too quick"]
    site.api("annotators/6/erase/", "post")
    assert reasons() == ["annotator no. 6 of campaign Fixed"]


def test_the_closed_campaigns_annotators_differ_in_taste():
    (pair,) = facts_of("1.0.0")["looks"]["taste"][-1]["result"]["pairs"]
    assert pair["state"] == "different"
    rows = pd.read_csv(KEPT / "taste-judgments.csv").query("status == 'counted'")
    scores = rows.pivot(index=["annotator", "listing"], columns="system", values="value")
    leads = (scores["Alpha"] - scores["Beta"]).groupby("annotator").mean()
    assert sorted(leads > 0) == [False, True, True]
    assert ttest_1samp(leads, 0).pvalue > 0.2


def test_the_closed_campaign_keeps_its_look_gets_the_new_verdict_and_says_so(site):
    campaign = site.facts["campaigns"]["taste"]
    (result,) = site.api(f"campaigns/{campaign}/results/")["analysis"]["criteria"]
    (pair,), looks = result["pairs"], site.api(f"campaigns/{campaign}/looks/")
    stored = site.facts["looks"]["taste"][-1]["result"]
    # From the very judgments that the look saw.
    assert (pair["look"], pair["difference"]) == (
        stored["number"],
        pytest.approx(abs(stored["pairs"][0]["difference"])),
    )
    assert (pair["better"], looks["pairs"][0]["better"]) == (None, "Alpha")
    assert looks["sentences"] == result["verdict"]
    assert looks["departures"][0].endswith(f"look {stored['number']} found Alpha better than Beta.")
    assert "taste" in looks["departures"][1]
    assert (
        looks["departures"][0]
        in site.do("visit", path=f"/campaigns/{campaign}/results/", user="admin")["text"]
    )
