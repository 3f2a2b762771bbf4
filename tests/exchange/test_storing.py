from itertools import count

import pytest
from django.db import connection

from exchange.models import Upload
from exchange.previews import preview_upload
from listings.models import Listing, ListingSet, Picture
from listings.sets import purge_set
from tests import make
from tests.exchange.formats.samples import as_zip
from tests.exchange.helpers import PICTURES, TABLE, confirm, files, stored_files, upload_listings
from translation.models import Output, Run
from translation.runs import purge_run
from worker import bulk


@pytest.mark.django_db(transaction=True)
def test_purging_pauses_outside_its_transactions_and_keeps_slow_chunks_small(as_admin, project, monkeypatch):
    table = "id,title,MT 1,MT 2\n" + "".join(
        f"{n},Chair no {n},Stuhl Nr {n},Sessel {n}\n" for n in range(100)
    )
    pictures = as_zip({"0.png": make.png()})
    listing_set = confirm(as_admin, upload_listings(as_admin, project, {"t.csv": table, "p.zip": pictures}))
    ListingSet.objects.update(published=False)
    Run.objects.update(published=False)
    pauses, clock = [], count()

    class SlowTime:
        monotonic = staticmethod(lambda: next(clock))
        sleep = staticmethod(lambda _: pauses.append((Output.objects.count(), connection.in_atomic_block)))

    monkeypatch.setattr(bulk, "time", SlowTime)
    purge_run(listing_set.runs.first().pk)
    purge_set(listing_set.pk)
    assert pauses == [(left, False) for left in range(180, -1, -20) if connection.vendor == "sqlite"]
    assert not (
        Listing.objects.exists() or Run.objects.exists() or Picture.objects.exists() or stored_files()
    )


def test_a_table_inside_the_zip_of_pictures_is_named(as_admin, project):
    upload = upload_listings(as_admin, project, {"all.zip": as_zip({"a.png": make.png(), "t.csv": TABLE})})
    assert preview_upload(upload).error == "Only pictures are read from a zip. Unpack t.csv, and add it here."


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.numbers", PICTURES, "Apple Numbers"),
        ("p.zip", as_zip({"../a.png": make.png()}), "outside its own folder"),
        ("p.zip", PICTURES[:-30], "only part of one"),
    ],
    ids=["Numbers", "escaping", "cut off"],
)
def test_an_archive_that_cannot_be_used_is_refused_before_it_is_stored(
    as_admin, project, name, content, message
):
    url = f"/projects/{project.pk}/uploads/"
    response = as_admin.post(url, {"files": files({"t.csv": TABLE, name: content})}, follow=True)
    assert message in response.text
    assert not Upload.objects.exists() and not stored_files()
