"""Outputs for a stored set, through the pages and the API."""

import csv
import html
import io
import re

import pytest

from tests import make
from tests.exchange.formats.samples import as_csv
from tests.exchange.helpers import confirm, outputs_of, send, upload_listings
from tests.paths import FAULTS

TWO_NUMBERS = "ID,Your ID & more,Delta\n1,3,Tischlampe\n2,1,Eichenstuhl\n3,2,Wollschal\n"
RIGHT = {"Delta": ["Eichenstuhl", "Wollschal", "Tischlampe"]}


@pytest.fixture
def numbered(as_admin, project):
    return confirm(
        as_admin, upload_listings(as_admin, project, {"t.txt": "Oak chair\nWool scarf\nDesk lamp\n"})
    )


def upload_outputs(client, listing_set, content):
    return send(client, f"/sets/{listing_set.pk}/output-uploads/", {"t.csv": content})


def test_the_page_asks_which_column_holds_the_ids(as_admin, numbered):
    upload = upload_outputs(as_admin, numbered, TWO_NUMBERS)
    page = as_admin.post(upload.get_absolute_url(), {"confirm": ""}).text
    assert "“Tischlampe” goes to “Oak chair”." in page and "“Tischlampe” goes to “Desk lamp”." in page
    _, second = re.findall(r'name="alternative" [^>]* value="([^"]*)"', page)
    form = {"f0-file": "t.csv", "f0-role:ID": "", "f0-role:Your ID & more": ""}
    as_admin.post(upload.get_absolute_url(), {**form, "alternative": html.unescape(second)})
    assert outputs_of(confirm(as_admin, upload, **form)) == RIGHT


def test_so_does_the_api(api, as_admin, numbered):
    upload = upload_outputs(as_admin, numbered, TWO_NUMBERS)
    address = f"/api/v1/uploads/{upload.pk}"
    assert "more than one way" in api.post(f"{address}/confirm/").json()["detail"]
    _, second = api.get(f"{address}/preview/").json()["files"][0]["alternatives"]
    answered = api.patch(f"{address}/preview/", {"roles": second["roles"]}, format="json").json()
    assert (answered["error"], answered["files"][0]["alternatives"]) == ("", [])
    assert outputs_of(confirm(as_admin, upload)) == RIGHT


def test_a_table_with_an_edited_title_brings_one_system(as_admin, project):
    made = make.listing_set(project, [f"Oak chair model {n}" for n in range(3)])
    content = (FAULTS / "outputs-with-edited-titles.csv").read_bytes()
    upload = upload_outputs(as_admin, made, content)
    assert outputs_of(confirm(as_admin, upload)) == {"Delta": [f"Delta Stuhl {n}" for n in range(3)]}
    assert [(each["row"], "text of L1" in each["message"]) for each in upload.problems] == [(3, True)]


@pytest.mark.parametrize(("column", "system"), [("Gamma", "Gamma"), ("Translation", "t")])
def test_our_own_table_comes_back_with_one_new_system(as_admin, project, column, system):
    made = make.listing_set(project, 3, fields=[{"Shop text": f"Schöner alter Stuhl {n}"} for n in range(3)])
    made.field_names = ["Shop text"]
    made.save()
    for number, name in enumerate(["Alpha", "Alpha", "Beta"]):
        make.run(made, name, lambda n, number=number: f"=Stuhl {n} aus Holz {'sehr ' * number}rot")
    make.run(made, "Partial", ["Ein Stuhl", "", "x"]).outputs.filter(text="x").delete()
    before, new = outputs_of(made), [f"Holzstuhl Nummer {n}" for n in range(3)]
    exported = b"".join(as_admin.get(f"/sets/{made.pk}/export/?as=csv").streaming_content)
    rows = csv.reader(io.StringIO(exported.decode("utf-8-sig")))
    returned = as_csv([*row, cell] for row, cell in zip(rows, [column, *new], strict=True))
    assert outputs_of(confirm(as_admin, upload_outputs(as_admin, made, returned))) == before | {system: new}
