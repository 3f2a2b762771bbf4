import pytest

from tests.exchange.formats.judgments.samples import read_with


@pytest.fixture
def saved(tmp_path):
    def save(content, name="judgments.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: read_with(saved(content), **options)
