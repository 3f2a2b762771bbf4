import pytest

from tests.training.helpers import shop_sets, trained
from tests.translation.engines.conftest import picture_options, small_resnet  # noqa: F401


@pytest.fixture
def sets(project):
    return shop_sets(project)


@pytest.fixture
def pbsmt(sets):
    return trained(sets, options={"tuning_rounds": 0})


@pytest.fixture
def quick_resnet(picture_options, monkeypatch):  # noqa: F811
    monkeypatch.setenv("EVALSITE_RESNET", picture_options["resnet"])
    monkeypatch.setenv("EVALSITE_FEATURE_CACHE", picture_options["feature_cache"])
