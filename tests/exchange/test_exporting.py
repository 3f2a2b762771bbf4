import io
import zipfile

import pytest

from listings.models import ListingSet
from tests import make
from tests.exchange.helpers import TRICKY, confirm, outputs_of, upload_listings


@pytest.fixture
def original(project):
    made = make.listing_set(
        project,
        [TRICKY, "=1+1", "NA"],
        name='Spring "25"/ü',
        references=["-5 % Rabatt", "zwei", "@drei"],
        picture_name=["a.jpg", "", "c.jpg"],
        document=["d1", "d1", "d2"],
        fields=[{"title": "x"}, {}, {"title": "y"}],
    )
    ListingSet.objects.update(field_names=["title"], target_language="fr")
    make.run(made, "Notes/2", ["+1", "", "drei"])
    make.run(made, "source", ["a", "b", "c"])
    return made


def download(client, listing_set, format):
    return b"".join(client.get(f"/sets/{listing_set.pk}/export/?as={format}").streaming_content)


def listings_of(listing_set, *more):
    return list(listing_set.listings.values("key", "source", "references", "picture_name", "document", *more))


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_exported_table_imports_as_the_same_set(as_admin, project, original, format):
    content = download(as_admin, original, format)
    copy = confirm(as_admin, upload_listings(as_admin, project, {f"copy.{format}": content}))
    assert listings_of(copy, "fields") == listings_of(original, "fields")
    assert (outputs_of(copy), copy.target_language) == (outputs_of(original), "fr")


def test_exported_line_aligned_files_import_as_the_same_listings(as_admin, project, original):
    original.runs.get(system__name="source").delete()
    with zipfile.ZipFile(io.BytesIO(download(as_admin, original, "zip"))) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    copy = confirm(as_admin, upload_listings(as_admin, project, contents))
    assert listings_of(copy) == listings_of(original)
    assert outputs_of(copy) == {"Notes_2": ["+1", "", "drei"]}


def test_a_formula_is_text_in_the_csv_and_the_export_is_logged(as_lead, project, original):
    assert b"L1,'=1+1,zwei" in download(as_lead, original, "csv")
    assert project.log.first().action == "exported"


def test_a_title_stays_on_one_line_in_text(as_lead, project):
    assert download(as_lead, make.listing_set(project, ["oak\nchair", "=1+1"]), "txt") == b"oak chair\n=1+1\n"
