import pytest

from tests.translation.engines.shop import paint


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    return paint(tmp_path_factory.mktemp("pictures"))


@pytest.fixture(scope="session")
def small_resnet(tmp_path_factory):
    """A shallow, untrained ResNet whose third stage has ResNet-50's shape. It needs no network."""
    torch = pytest.importorskip("torch", reason="the neural extra is not installed")
    transformers = pytest.importorskip("transformers", reason="the neural extra is not installed")
    torch.manual_seed(0)
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16, 32, 1024, 8], depths=[1, 1, 1, 1])
    folder = tmp_path_factory.mktemp("resnet")
    transformers.ResNetModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def picture_options(small_resnet, tmp_path_factory):
    return {"resnet": str(small_resnet), "feature_cache": str(tmp_path_factory.mktemp("features"))}
