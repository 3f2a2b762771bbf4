"""Files of one upload that have the same name."""

import pytest
from django.core.files.base import ContentFile

from exchange.models import Upload
from tests import make
from tests.exchange.formats.samples import as_zip
from tests.exchange.helpers import TABLE, confirm, files, outputs_of, send, upload_listings

BOTH = {"output": ["eins", "zwei"], "output (2)": ["uno", "dos"]}


def add(client, upload, contents):
    return client.post(f"/uploads/{upload.pk}/files/", {"files": files(contents)}, follow=True).text


def test_a_second_file_of_outputs_is_kept_beside_the_first(as_admin, project):
    made = make.listing_set(project, 2)
    upload = send(as_admin, f"/sets/{made.pk}/output-uploads/", {"output.txt": "eins\nzwei\n"})
    assert "A second" not in add(as_admin, upload, {"output.txt": "eins\nzwei\n"})
    assert "A second output.txt is kept as output (2).txt" in add(
        as_admin, upload, {"output.txt": "uno\ndos\n"}
    )
    assert outputs_of(confirm(as_admin, upload)) == BOTH


def test_namesakes_in_one_request_are_both_kept(api, as_admin, project):
    both = [ContentFile(content, "output.txt") for content in (b"eins\nzwei\n", b"uno\ndos\n")]
    api.post(f"/api/v1/sets/{make.listing_set(project, 2).pk}/output-uploads/", {"files": both})
    assert outputs_of(confirm(as_admin, Upload.objects.get())) == BOTH


def test_beside_the_titles_outputs_are_kept_and_a_replacement_is_told(as_admin, project):
    upload = upload_listings(as_admin, project, {"titles.txt": "one\n", "output.txt": "eins\nzwei\n"})
    page = add(as_admin, upload, {"titles.txt": "one\ntwo\n", "output.txt": "uno\ndos\n"})
    assert "The new titles.txt has replaced the earlier one." in page
    assert outputs_of(confirm(as_admin, upload)) == BOTH


def test_a_second_zip_adds_to_the_first(as_admin, project):
    upload = upload_listings(as_admin, project, {"t.csv": TABLE, "p.zip": as_zip({"a.png": make.png()})})
    add(as_admin, upload, {"p.zip": as_zip({"b.png": make.png()})})
    assert confirm(as_admin, upload).picture_count == 2


@pytest.mark.parametrize(("second", "status"), [((0, 0, 0), 201), ((9, 9, 9), 400)])
def test_different_pictures_cannot_share_a_name(api, project, second, status):
    both = [ContentFile(make.png(colour), "main.png") for colour in [(0, 0, 0), second]]
    response = api.post(f"/api/v1/sets/{make.listing_set(project, 2).pk}/picture-uploads/", {"files": both})
    assert response.status_code == status
