import pytest

from listings.models import ListingSet
from tests import make
from tests.exchange.formats.test_row_order import OUTPUTS, TITLES
from tests.exchange.helpers import PICTURES, TABLE, files, outputs_of
from tests.jobs import run_queued


def post(api, path, contents):
    response = api.post(f"/api/v1/{path}", {"files": files(contents)})
    assert response.status_code == 201, response.json()
    return f"/api/v1/uploads/{response.json()['id']}/"


def confirm(api, upload):
    assert api.post(f"{upload}confirm/").status_code == 202
    run_queued()
    return api.get(upload).json()


def test_a_script_can_do_all_that_the_pages_do(api, project):
    upload = post(api, f"projects/{project.pk}/uploads/", {"t.csv": TABLE})
    [file] = api.get(f"{upload}preview/").json()["files"]
    assert [column["role"] for column in file["columns"]] == ["id", "source", "output", "output", "picture"]
    choices = {"name": "Mine", "roles": {"items": "reference"}, "systems": {"Anna 2": "A"}}
    assert api.patch(f"{upload}preview/", choices, format="json").json()["references"] == 3
    done = confirm(api, upload)
    made = ListingSet.objects.get(pk=done["listing_set"], name="Mine")
    assert (done["state"], done["files"]) == ("imported", [])

    confirm(api, post(api, f"sets/{made.pk}/picture-uploads/", {"p.zip": PICTURES}))
    outputs = post(api, f"sets/{made.pk}/output-uploads/", {"x.txt": "a\nb\nc\n"})
    api.patch(f"{outputs}preview/", {"systems": {"x.txt": "B"}}, format="json")
    confirm(api, outputs)
    assert (api.get(f"/api/v1/sets/{made.pk}/").json()["picture_count"], list(outputs_of(made))) == (
        3,
        ["A", "B"],
    )
    exported = b"".join(api.get(f"/api/v1/sets/{made.pk}/export/").streaming_content)
    assert exported.decode("utf-8-sig").startswith(
        "id,source (en),reference (de),output: A,output: B,picture"
    )
    assert api.patch(f"{upload}preview/", {"name": "Late"}, format="json").status_code == 400


@pytest.mark.parametrize(
    "choices",
    [
        {"roles": {"Title": "boss"}},
        {"roles": {"a\0": "id"}},
        {"header_row": -1},
        {"source_language": "no such language"},
        {"format": "pdf"},
        ["name"],
    ],
)
def test_choices_that_make_no_sense_are_refused(api, project, choices):
    upload = post(api, f"projects/{project.pk}/uploads/", {"t.csv": TABLE})
    assert api.patch(f"{upload}preview/", choices, format="json").status_code == 400


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"encoding": "rot13"}, "is not an encoding"),
        ({"header_row": 99}, "has nothing in row 99"),
        ({"format": "tmx"}, "not well-formed XML"),
        ({"roles": {"Title": "ignore"}}, "has no column of source texts"),
        ({"roles": {"SKU": "source", "Title": "source"}}, "cannot both be the title"),
    ],
)
def test_choices_that_do_not_fit_the_file_keep_it_from_being_confirmed(api, project, choices, message):
    upload = post(api, f"projects/{project.pk}/uploads/", {"t.csv": TABLE})
    assert message in api.patch(f"{upload}preview/", choices, format="json").json()["error"]
    response = api.post(f"{upload}confirm/")
    assert (response.status_code, message in response.json()["detail"]) == (400, True)


def test_a_set_without_addresses_has_nothing_to_fetch(api, project):
    assert api.post(f"/api/v1/sets/{make.listing_set(project).pk}/fetch-pictures/").status_code == 400


def test_outputs_that_seem_out_of_order_wait_for_an_answer(api, project):
    made = make.listing_set(project, TITLES)
    upload = post(api, f"sets/{made.pk}/output-uploads/", {"v.txt": "\n".join(sorted(OUTPUTS))})
    [answer] = api.get(f"{upload}preview/").json()["files"][0]["alternatives"]
    assert (answer["trust_order"], api.post(f"{upload}confirm/").status_code) == (True, 400)
    api.patch(f"{upload}preview/", {"trust_order": True}, format="json")
    assert "seems out of order" in confirm(api, upload)["problems"][0]["message"]
    assert outputs_of(made) == {"v": sorted(OUTPUTS)}


def test_a_preview_names_no_flag_of_the_command_line(api, project):
    content = "id,title\n1,Größe für Mädchen\n2,Schöne grüne Tür\n".encode("cp1252")
    upload = post(api, f"projects/{project.pk}/uploads/", {"t.csv": content})
    assert "choose its encoding: UTF-8" in api.get(f"{upload}preview/").json()["problems"][0]["message"]
