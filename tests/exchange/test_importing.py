"""Uploads through the pages' own requests, and their jobs."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import escape

from exchange import import_jobs, picture_storing
from exchange.choices import ALL_FILES
from exchange.models import Upload
from exchange.uploads import expire_uploads
from listings.models import Listing, ListingSet, Picture
from tests import make
from tests.exchange.formats.samples import as_csv, as_xlsx
from tests.exchange.formats.shop_server import running_shop
from tests.exchange.helpers import (
    PICTURES,
    ROWS,
    TABLE,
    TRICKY,
    confirm,
    files,
    outputs_of,
    send,
    stored_files,
    upload_listings,
)
from tests.jobs import run_queued
from translation.models import Output, Run, System
from worker import jobs
from worker.models import Job

OUTPUTS = {name: [row[column] for row in ROWS[1:]] for column, name in [(2, "Anna 2"), (3, "items")]}


def text_of(response):
    return response.content.decode()


def test_a_table_and_its_pictures_become_a_set_with_two_systems(as_admin, project):
    upload = upload_listings(as_admin, project, {"Spring.csv": TABLE, "pictures.zip": PICTURES})
    page = text_of(as_admin.get(upload.get_absolute_url()))
    assert (escape(TRICKY) in page, TRICKY in page, page.count("data:image/jpeg")) == (True, False, 3)
    assert not ListingSet.objects.exists()

    made = confirm(as_admin, upload)
    assert (made.name, made.published, made.listing_count, made.picture_count) == ("Spring", True, 3, 3)
    assert [[each.key, each.source] for each in made.listings.all()] == [row[:2] for row in ROWS[1:]]
    assert outputs_of(made) == OUTPUTS
    assert upload.job.result["url"] == made.get_absolute_url()
    assert len(stored_files()) == 6
    assert "uploads" not in stored_files()


def test_the_admins_choices_decide_what_is_imported(as_admin, project):
    rows = [["a", "b", "c"], ["en", "fr", "mt"], ["red chair", "chaise rouge", "rouge chaise"]]
    upload = upload_listings(as_admin, project, {"t.xlsx": as_xlsx(First=ROWS, Second=rows)})
    reading = {"f0-file": "", "f0-sheet": "Second", "f0-header_row": "2"}
    as_admin.post(upload.get_absolute_url(), {**reading, "target_language": "fr"})
    made = confirm(as_admin, upload, **reading, **{"name": "Mine", "f0-system:mt": "Moses", "f0-role:en": ""})
    listing = made.listings.get()
    assert (made.name, made.target_language, listing.references) == ("Mine", "fr", ["chaise rouge"])
    assert outputs_of(made) == {"Moses": ["rouge chaise"]}


def test_a_set_may_have_one_language(as_admin, project):
    upload = upload_listings(as_admin, project, {"shop.de": "roter Stuhl\n"})
    made = confirm(as_admin, upload, **{"f0-file": "", "target_language": "none"})
    assert (made.source_language, made.target_language) == ("de", "")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"t.csv": "id,title\n"}, "holds no texts"),
        ({"p.zip": PICTURES}, "Add the file with the source texts"),
        ({"a.csv": TABLE, "b.csv": TABLE}, "are both tables"),
    ],
)
def test_what_cannot_be_imported_is_explained_and_can_be_discarded(as_admin, project, contents, message):
    upload = upload_listings(as_admin, project, contents)
    assert message in text_of(as_admin.post(upload.get_absolute_url(), {"confirm": ""}))
    assert not Job.objects.exists()
    as_admin.post(f"/uploads/{upload.pk}/discard/")
    assert (Upload.objects.count(), stored_files()) == (0, [])


def test_a_corrected_file_replaces_the_one_of_its_name(as_admin, project):
    upload = upload_listings(as_admin, project, {"t.csv": "title\n", "other.csv": TABLE})
    as_admin.post(f"/uploads/{upload.pk}/files/", {"files": files({"t.csv": "title\nchair\n"})})
    as_admin.post(upload.get_absolute_url(), {"remove": upload.files.get(name="other.csv").pk})
    assert stored_files() == ["uploads"]
    assert confirm(as_admin, upload).listings.get().source == "chair"


def test_pressing_import_twice_imports_once(as_admin, project):
    upload = upload_listings(as_admin, project, {"t.csv": TABLE})
    as_admin.post(upload.get_absolute_url(), {"confirm": ""})
    confirm(as_admin, upload)
    confirm(as_admin, upload)
    assert ListingSet.objects.count() == Job.objects.count() == 1


def leftovers():
    return [model.objects.count() for model in (ListingSet, Listing, Picture, System, Run, Output)]


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
def test_an_import_that_ends_early_leaves_nothing_and_can_be_retried(as_admin, project, monkeypatch, ending):
    upload = upload_listings(as_admin, project, {"t.csv": TABLE, "p.zip": PICTURES})
    attach = picture_storing.attach_pictures

    def stop_after_one(attempt, listing_set, batch):
        attach(attempt, listing_set, batch[:1])
        assert not ListingSet.objects.filter(published=True).exists()
        assert leftovers() == [1, 3, 1, 2, 2, 6]
        if ending == "failed":
            raise OSError("No space left on device")
        jobs.cancel(attempt.job)
        attach(attempt, listing_set, batch[1:])

    with monkeypatch.context() as patch:
        patch.setattr(picture_storing, "attach_pictures", stop_after_one)
        confirm(as_admin, upload)
    assert (upload.job.state, "AssertionError" in upload.job.error) == (ending, False)
    assert (leftovers(), stored_files()) == ([0] * 6, ["uploads"] * 2)
    assert "Retry" in text_of(as_admin.get(upload.get_absolute_url()))
    assert outputs_of(confirm(as_admin, upload)) == OUTPUTS


def test_after_its_worker_died_an_import_is_made_once(as_admin, project, monkeypatch):
    upload = upload_listings(as_admin, project, {"t.csv": TABLE, "p.zip": PICTURES})

    def die(listing_set):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(import_jobs, "count_listings", die)
        confirm(as_admin, upload)
    Job.objects.update(state="queued")  # as the sweeper does
    run_queued()
    assert (leftovers(), len(stored_files())) == ([1, 3, 3, 2, 2, 6], 6)
    assert ListingSet.objects.get().published


def test_files_that_nobody_confirms_expire(as_admin, project):
    old, new = (upload_listings(as_admin, project, {"t.csv": TABLE}) for _ in range(2))
    Upload.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=8))
    expire_uploads()
    assert (list(Upload.objects.all()), stored_files()) == ([new], ["uploads"])


def test_files_for_a_set_go_with_it(as_admin, project):
    made = confirm(as_admin, upload_listings(as_admin, project, {"t.csv": TABLE}))
    upload = send(as_admin, f"/sets/{made.pk}/output-uploads/", {"a.txt": "eins\n"})
    as_admin.post(f"/sets/{made.pk}/delete/")
    run_queued()
    assert as_admin.get(upload.get_absolute_url()).status_code == 404
    expire_uploads()
    assert (Upload.objects.count(), stored_files()) == (0, [])


def test_missing_unreadable_and_unused_pictures_are_listed_and_can_be_added_later(as_admin, project):
    pictures = {"a.png": make.png(), "b.png": b"not a picture", "logo.png": make.png()}
    upload = upload_listings(as_admin, project, {"t.csv": TABLE, **pictures})
    made = confirm(as_admin, upload)
    assert [(problem["row"], problem["message"][:23]) for problem in upload.problems] == [
        (3, "b.png is not a JPEG, PN"),
        (4, "The picture “c.png” is "),
        (None, "Nothing uses logo.png."),
    ]
    assert "b.png is not a JPEG" in text_of(as_admin.get(upload.job.result["url"]))
    assert "2 listings without a picture" in text_of(as_admin.get(f"/sets/{made.pk}/pictures/"))

    later = {"a.png": make.png((1, 2, 3)), "009.png": make.png((1, 2, 3))}
    made = confirm(as_admin, send(as_admin, f"/sets/{made.pk}/pictures/", later))
    assert made.picture_count == 2
    assert (Picture.objects.count(), len(stored_files())) == (1, 2)  # the replaced one is gone


def test_a_frozen_set_takes_no_pictures_even_if_they_were_uploaded_before(as_admin, project):
    made = make.listing_set(project, 2)
    upload = send(as_admin, f"/sets/{made.pk}/pictures/", {"L0.png": make.png()})
    ListingSet.objects.update(frozen=True)
    confirm(as_admin, upload)
    assert "A campaign has opened" in upload.job.error
    assert (Picture.objects.count(), stored_files()) == (0, ["uploads"])
    response = as_admin.post(
        f"/sets/{made.pk}/pictures/", {"files": files({"L0.png": make.png()})}, follow=True
    )
    assert (Upload.objects.count(), "can no longer change" in text_of(response)) == (1, True)


def test_addresses_are_fetched_only_when_asked_for_and_allowed(as_admin, project, settings):
    with running_shop() as shop:
        rows = [
            ["title", "image"],
            *([path, f"{shop.url}/{path}"] for path in ["picture", "picture", "page"]),
        ]
        made = confirm(as_admin, upload_listings(as_admin, project, {"t.csv": as_csv(rows)}))
        as_admin.post(f"/sets/{made.pk}/fetch-pictures/")
        run_queued()
        assert "private network" in Upload.objects.first().problems[0]["message"]
        assert not shop.asked

        settings.FETCH_PRIVATE_ADDRESSES = True
        upload = upload_listings(as_admin, project, {"t.csv": as_csv(rows)})
        assert confirm(as_admin, upload, fetch_pictures="on").picture_count == 2
        assert shop.asked == {"picture": 1, "page": 1}
        assert [problem["row"] for problem in upload.problems] == [4]


def test_a_job_that_fetches_pictures_says_that_it_downloads(as_admin, project, settings, monkeypatch):
    settings.FETCH_PRIVATE_ADDRESSES, shown, prepare = True, [], picture_storing.prepare_pictures

    def watched(plan):
        shown.append(project.jobs.get().message)
        return prepare(plan)

    monkeypatch.setattr(picture_storing, "prepare_pictures", watched)
    with running_shop() as shop:
        rows = [["title", "image"], ["Red chair", f"{shop.url}/picture"]]
        confirm(as_admin, upload_listings(as_admin, project, {"t.csv": as_csv(rows)}), fetch_pictures="on")
    assert shown == ["Downloading picture 1 of 1"]


def test_more_outputs_come_by_line_and_by_id_and_make_new_runs(as_admin, project):
    made = confirm(as_admin, upload_listings(as_admin, project, {"t.csv": TABLE}))
    contents = {"moses.txt": "eins\n\ndrei\n", "second.csv": "id;Anna 2\n9;neun\n7;sieben\n"}
    upload = send(as_admin, f"/sets/{made.pk}/output-uploads/", contents)
    page = text_of(as_admin.get(upload.get_absolute_url()))
    assert all(words in page for words in ["matched line by line", "matched by id", "as a new run"])
    confirm(as_admin, upload, **{"f0-file": "moses.txt", "f0-system:moses.txt": "Moses"})
    assert outputs_of(made) == OUTPUTS | {"Moses": ["eins", "", "drei"], "Anna 2 (run 2)": ["sieben", "neun"]}


def test_one_bad_file_of_outputs_keeps_the_others_out(as_admin, project):
    made = make.listing_set(project, 2)
    upload = send(as_admin, f"/sets/{made.pk}/output-uploads/", {"a.txt": "eins\nzwei\n", "b.txt": "eins\n"})
    assert "b.txt has 1 line" in text_of(as_admin.post(upload.get_absolute_url(), {"confirm": ""}))
    assert not Job.objects.exists()


def test_files_may_live_in_a_storage_without_paths(as_admin, project, settings):
    settings.STORAGES = {
        **settings.STORAGES,
        "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"},
    }
    made = confirm(as_admin, upload_listings(as_admin, project, {"t.csv": TABLE, "p.zip": PICTURES}))
    assert (made.picture_count, stored_files()) == (3, [])


def test_a_column_in_doubt_becomes_a_system_with_one_button(as_admin, project):
    table = "Title,A&B\nOak dining chair,Solid and oiled wood\nRed wool scarf,Soft and washable\n"
    upload = upload_listings(as_admin, project, {"t.csv": table})
    address = upload.get_absolute_url()
    [button] = re.findall(r'name="alternative" value="(.*?)"', as_admin.get(address).text)
    page = as_admin.post(address, {"f0-file": ALL_FILES, "alternative": button}, follow=True)
    assert 'name="alternative"' not in page.text
    assert list(outputs_of(confirm(as_admin, upload))) == ["A&B"]


def test_a_column_that_is_mostly_empty_shows_what_it_has(as_admin, project):
    rows = [["title", "Notes"], *([f"Oak chair {n}", "ask the buyer" if n == 45 else ""] for n in range(60))]
    upload = upload_listings(as_admin, project, {"t.csv": as_csv(rows)})
    assert "ask the buyer" in as_admin.get(upload.get_absolute_url()).text
