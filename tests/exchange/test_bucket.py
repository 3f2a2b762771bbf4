"""Uploads that are kept in S3."""

import random

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from exchange.models import Upload
from exchange.previews import preview_upload
from tests import make
from tests.exchange.formats.samples import as_zip
from tests.exchange.helpers import TABLE
from tests.exchange.test_api import confirm, post
from training.lifecycle import create_model
from training.models import Origin
from training.provenance import seen_by
from translation.engines.base import Pair, TrainingData
from translation.engines.folder import SEEN
from translation.engines.overlap import write_seen


@pytest.fixture
def fetched(s3, settings, monkeypatch):
    """The sizes of all that is fetched from the bucket."""
    for name, value in s3.items():
        monkeypatch.setenv(name, value)
    options = {"bucket_name": s3["EVALSITE_S3_BUCKET"], "endpoint_url": s3["EVALSITE_S3_ENDPOINT"]}
    bucket = {"BACKEND": "evalsite.bucket.Bucket", "OPTIONS": options | {"region_name": "us-east-1"}}
    settings.STORAGES = settings.STORAGES | {"default": bucket}
    sizes = []
    default_storage.bucket.meta.client.meta.events.register(
        "after-call.s3.GetObject", lambda parsed, **_: sizes.append(parsed["ContentLength"])
    )
    return sizes


def test_a_preview_fetches_a_zips_index_and_the_pictures_that_it_shows(api, project, fetched):
    unwanted = random.Random(0).randbytes(3_000_000)
    pictures = as_zip({"a.png": make.png(), "unwanted.png": unwanted, "b.png": make.png((0, 90, 0))})
    singles = {"c.png": make.png((0, 0, 90)), "unwanted too.png": unwanted}
    upload = post(api, f"projects/{project.pk}/uploads/", {"t.csv": TABLE, "p.zip": pictures, **singles})
    preview = api.get(f"{upload}preview/").json()
    assert preview["pictures"] == 3 and 0 < sum(fetched) < 300_000
    shown = preview_upload(Upload.objects.get())
    assert len({sample.thumbnail for sample in shown.samples} - {""}) == 3
    assert api.get(f"/api/v1/sets/{confirm(api, upload)['listing_set']}/").json()["picture_count"] == 3


def test_only_a_models_digests_are_fetched_to_find_the_listings_that_it_has_seen(project, fetched, tmp_path):
    listing_set = make.listing_set(project, ["Oak chair", "Wool scarf"])
    write_seen(tmp_path, TrainingData([Pair("wool scarf", "Wollschal")], dev=[]))
    weights = random.Random(0).randbytes(3_000_000)
    archive = ContentFile(as_zip({"weights": weights, SEEN: (tmp_path / SEEN).read_bytes()}))
    model = create_model(project, "Large", archive=default_storage.save("model.zip", archive))
    run = make.run(listing_set, "Large", lambda n: "Stuhl")
    Origin.objects.create(run=run, model=model)
    assert seen_by([run.pk]).listing_ids == {listing_set.listings.get(position=1).pk}
    assert 0 < sum(fetched) < 300_000


def test_a_preview_names_a_zip_that_is_damaged_or_gone(api, project, fetched):
    upload = post(api, f"projects/{project.pk}/uploads/", {"t.csv": TABLE, "p.zip": as_zip({"a.png": b""})})
    stored = str(Upload.objects.get().files.get(name="p.zip").file)
    default_storage.delete(stored)
    assert "p.zip is no longer stored" in api.get(f"{upload}preview/").json()["error"]
    default_storage.save(stored, ContentFile(b"PK"))
    assert "p.zip is not a zip file" in api.get(f"{upload}preview/").json()["error"]
