"""Which of the site's jobs wait for which, how much they give way, and where they can be stopped."""

import os
import signal

import pytest
from django.core.files.base import ContentFile
from django.db import connection

from exchange import footprints
from exchange.uploads import confirm, start_upload
from listings import sets
from listings.models import ListingSet, Picture
from tests import make
from tests.exchange.helpers import stored_files
from worker.jobs import enqueue
from worker.lanes import route_of
from worker.models import Job
from worker.pool import HEAVY_NICENESS, NICENESS, niceness_of
from worker.termination import exit_on_sigterm


def route_of_import(project, kind, listing_set=None, size=10, fetch_pictures=False):
    upload = start_upload(None, project, kind, [("t.txt", ContentFile(b"a" * size))], listing_set)
    upload.fetch_pictures = fetch_pictures
    upload.save()
    return route_of(confirm(None, upload, name="New"))


def test_small_imports_have_a_lane_of_their_own(project, monkeypatch):
    monkeypatch.setattr(footprints, "SMALL_BYTES", 10)
    small, large, downloading = (
        route_of_import(project, "listings", **options).lane
        for options in ({}, {"size": 11}, {"fetch_pictures": True})
    )
    assert small != large == downloading


def test_changes_to_one_sets_texts_keep_their_order_and_so_do_its_pictures(project):
    one, other = (make.listing_set(project, 1, name=name) for name in "AB")
    listings, outputs, pictures = (
        route_of_import(project, kind, one).changes for kind in ("listings", "outputs", "pictures")
    )
    roles = route_of(enqueue("change_roles", project, "", {"set_id": one.pk})).changes
    assert listings == outputs == roles
    assert len({outputs, pictures, route_of_import(project, "outputs", other).changes, ""}) == 4
    assert route_of_import(project, "listings").changes == ""


def test_jobs_that_often_hold_sqlites_lock_do_not_give_way():
    kinds = ["import_listings", "import_judgments", "prepare_campaign", "purge_set", "clean_up", "split_set"]
    expected = 0 if connection.vendor == "sqlite" else NICENESS
    assert {niceness_of(Job(kind=kind, queue="short")) for kind in kinds} == {expected}
    heavy = [Job(kind="score_table", queue="short"), Job(kind="train_model", queue="long")]
    assert set(map(niceness_of, heavy)) == {HEAVY_NICENESS}


def test_a_deletion_that_is_stopped_and_done_again_leaves_no_picture(project, monkeypatch):
    before = stored_files()
    listing_set = make.listing_set(project, 2, pictures=True)
    ListingSet.objects.update(published=False)
    discard_unused, usual = sets.discard_unused, signal.getsignal(signal.SIGTERM)

    def stopped_just_before(pictures):
        os.kill(os.getpid(), signal.SIGTERM)
        discard_unused(pictures)

    monkeypatch.setattr(sets, "discard_unused", stopped_just_before)
    exit_on_sigterm()
    try:
        with pytest.raises(SystemExit):
            sets.purge_set(listing_set.pk)
        sets.purge_set(listing_set.pk)
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert (ListingSet.objects.count(), Picture.objects.count(), stored_files()) == (0, 0, before)
