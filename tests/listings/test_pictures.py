import pytest

from listings.picture_files import prepare_picture
from listings.pictures import discard_unused, store_picture, storing_pictures
from tests import make
from tests.exchange.helpers import stored_files


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


def test_of_two_imports_that_store_one_picture_at_once_only_one_keeps_its_files(project):
    prepared = prepare_picture(make.png(), "p")
    with storing_pictures(project, [prepared, prepared]) as record:
        first = store_picture(project, prepared)
        assert record() == [first, first]
    assert len(stored_files()) == 2 and first.file.read() == prepared.screen


def test_a_picture_that_is_deleted_while_an_import_counts_on_it_is_stored_again(project):
    prepared = prepare_picture(make.png(), "p")
    old = store_picture(project, prepared)
    with storing_pictures(project, [prepared]) as record:
        discard_unused([old.pk])
        (new,) = record()
    assert new.pk != old.pk and new.file.read() == prepared.screen
