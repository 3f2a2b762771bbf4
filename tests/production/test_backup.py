import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from evalsite.backup import FORMAT
from tests.migrated import copy_migrated_database
from tests.production.crowd import Browser, Crowd
from tests.production.site import Site


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory):
    """A site on SQLite that nobody is using, and its archive."""
    with Site(tmp_path_factory.mktemp("site")) as site:
        site.study = site.call("open_study", listings=12, annotators_per_listing=2)
        site.call("simulate_all", campaign=site.study["campaign"])
        site.deleted_id = site.call("add_and_delete_set")
        site.archive = site.folder / "backup.zip"
        site.run("evalsite", "backup", site.archive)
        yield site


def refusal(site, *command, **environment):
    done = site.run("evalsite", *command, check=False, **environment)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def rewritten(archive, path, **changes):
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(
                name, json.dumps(json.loads(content) | changes) if name == "manifest.json" else content
            )
    return path


def test_a_site_moves_from_sqlite_to_postgresql_and_s3_and_back(backed_up, postgresql, s3, tmp_path):
    expected = backed_up.call("contents")
    assert expected["campaigns.Judgment"][0] == 24
    with Site(tmp_path / "large", DATABASE_URL=postgresql.migrated_database(), **s3) as large:
        large.run("evalsite", "setup")  # as the first `docker compose up` leaves it
        for command in ("restore", backed_up.archive), ("backup", tmp_path / "large.zip"):
            assert "NoSuchBucket" in refusal(large, *command, EVALSITE_S3_BUCKET="mistyped")
        large.run("evalsite", "restore", backed_up.archive)
        assert large.call("contents") == expected
        assert large.call("add_and_delete_set") == backed_up.deleted_id + 1
        assert not (large.folder / "data" / "files").exists()
        assert not large.run("evalsite", "backup", tmp_path / "large.zip").stderr
        forgetful = large.run("evalsite", "backup", tmp_path / "rows.zip", EVALSITE_S3_BUCKET="")
        assert "lacks 2 files" in forgetful.stderr
        # New rows get new ids, and the pictures are served from the bucket.
        link = large.call("open_study")["links"][0]
        large.gunicorn()
        browser = Browser(large.port, link)
        browser.judge_one()
        assert not browser.errors
    with Site(tmp_path / "small") as small:
        small.restore(tmp_path / "large.zip")
        assert small.call("contents") == expected
        assert small.call("add_and_delete_set") == backed_up.deleted_id + 2


def test_a_catalogue_comes_back_with_its_parts_markup_and_photographs(tmp_path):
    with Site(tmp_path / "old") as old, Site(tmp_path / "new") as new:
        old.call("add_catalogue")
        expected = old.call("contents")
        assert (expected["listings.Catalogue"][0], expected["listings.FurtherPicture"][0]) == (1, 8)
        old.run("evalsite", "backup", tmp_path / "backup.zip")
        new.restore(tmp_path / "backup.zip")
        assert new.call("contents") == expected


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_made_while_annotators_work_adds_up(database, request, tmp_path):
    url = request.getfixturevalue("postgresql").migrated_database() if database == "postgresql" else ""
    with Site(tmp_path / "busy", DATABASE_URL=url) as busy:
        links = busy.call("open_study", listings=2000, team=4, annotators_per_listing=4)["links"]
        busy.gunicorn()
        with Crowd(busy.port, links, pause=0.02) as crowd:
            crowd.goes_on()
            before = crowd.acknowledged
            busy.run("evalsite", "backup", tmp_path / "backup.zip")
            crowd.goes_on()
        assert not crowd.errors
    with Site(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "backup.zip")
        ledger = restored.call("ledger")
    assert ledger["faults"] == {}
    assert all(entry in ledger["answers"] for entry in before)
    assert len(before) < len(ledger["answers"]) < len(crowd.acknowledged)


def test_what_an_emptied_site_still_held_is_gone_after_a_restore(backed_up, tmp_path):
    copy_migrated_database(path := tmp_path / "data" / "evalsite.sqlite3")
    with Site(tmp_path) as site, closing(sqlite3.connect(path, isolation_level=None)) as database:
        # It would sign its holder in as whoever has that id in the archive.
        database.execute("INSERT INTO django_session VALUES ('key', 'data', '2099-01-01')")
        site.restore(backed_up.archive)
        assert database.execute("SELECT * FROM django_session").fetchall() == []


def test_nothing_is_overwritten(backed_up, tmp_path):
    before = backed_up.call("contents"), backed_up.archive.read_bytes()
    assert "exists already" in refusal(backed_up, "backup", backed_up.archive)
    assert "has accounts or projects already" in refusal(backed_up, "restore", backed_up.archive)
    assert (backed_up.call("contents"), backed_up.archive.read_bytes()) == before
    assert backed_up.archive.stat().st_mode & 0o077 == 0


def test_files_that_outlived_their_database_are_kept_if_they_are_the_same(backed_up, tmp_path):
    copy_migrated_database(tmp_path / "data" / "evalsite.sqlite3")
    with Site(tmp_path) as site:
        files = shutil.copytree(backed_up.folder / "data" / "files", tmp_path / "data" / "files")
        picture = next(files.rglob("*.jpg"))
        picture.write_bytes(b"another")
        assert f"another file {picture.relative_to(files)}" in refusal(site, "restore", backed_up.archive)
        picture.unlink()
        site.restore(backed_up.archive)
        assert site.call("contents") == backed_up.call("contents")


def test_an_archive_that_cannot_be_restored_is_refused_before_anything_is_written(backed_up, tmp_path):
    whole = backed_up.archive.read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "flipped.zip").write_bytes(whole[:500] + bytes([whole[500] ^ 1]) + whole[501:])
    member = next(name for name in zipfile.ZipFile(backed_up.archive).namelist() if name.startswith("files/"))
    cases = {
        tmp_path / "cut.zip": "not a whole backup",
        tmp_path / "flipped.zip": "is damaged",
        rewritten(backed_up.archive, tmp_path / "out.zip", files={"../x": member}): "outside the site",
        rewritten(backed_up.archive, tmp_path / "format.zip", format=FORMAT + 1): "Upgrade Evalsite",
        rewritten(
            backed_up.archive, tmp_path / "new.zip", migrations=[["worker", "0099_x"]]
        ): "worker.0099_x",
    }
    with Site(tmp_path / "site") as site:
        for path, message in cases.items():
            assert message in refusal(site, "restore", path)
        assert "no site to back up" in refusal(site, "backup", tmp_path / "empty.zip")
    assert not (tmp_path / "site" / "data" / "files").exists()
    assert not (tmp_path / "empty.zip").exists()


def test_a_damaged_database_is_said_to_be_so(tmp_path):
    with Site(tmp_path, EVALSITE_DATA_DIR=str(tmp_path)) as site:
        (tmp_path / "evalsite.sqlite3").write_text("something else")
        assert "file is not a database" in refusal(site, "backup", tmp_path / "backup.zip")


LATER = {"DJANGO_SETTINGS_MODULE": "tests.production.later.settings"}


def test_a_later_release_restores_the_archive_and_then_migrates_its_rows(backed_up, tmp_path):
    with Site(tmp_path, **LATER) as later:
        copy_migrated_database(tmp_path / "data" / "evalsite.sqlite3")
        later.run("evalsite", "setup")
        later.run("evalsite", "restore", backed_up.archive)
    with closing(sqlite3.connect(tmp_path / "data" / "evalsite.sqlite3")) as database:
        assert database.execute("SELECT title FROM accounts_project").fetchall() == [("SHOP",)]
        # Though the migration has made the table of sets anew.
        sequences = dict(database.execute("SELECT name, seq FROM sqlite_sequence"))
        assert sequences["listings_listingset"] == backed_up.deleted_id


def test_sqlite_is_copied_before_a_migration_and_an_older_release_keeps_its_hands_off(backed_up, tmp_path):
    data = shutil.copytree(backed_up.folder / "data", tmp_path / "data")
    with Site(tmp_path) as site:
        site.run("evalsite", "setup")
        assert not (data / "backups").exists()
        said = site.run("evalsite", "setup", **LATER).stderr
        assert "comes from a newer Evalsite" in refusal(site, "serve", "--port", site.port)
        (copy,) = (data / "backups").iterdir()
        assert str(copy) in said
        copy.replace(data / "evalsite.sqlite3")
        assert site.call("contents") == backed_up.call("contents")
