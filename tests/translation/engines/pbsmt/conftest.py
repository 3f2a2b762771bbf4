import pytest

from tests.translation.engines.pbsmt.toy import toy_examples, untuned


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    return untuned(toy_examples(300), tmp_path_factory.mktemp("toy"))
