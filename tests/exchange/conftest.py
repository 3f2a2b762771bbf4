import pytest


@pytest.fixture(autouse=True)
def own_storage(settings, tmp_path):
    """So that a test can see every file that it left behind."""
    settings.MEDIA_ROOT = tmp_path / "files"
