import pytest

from exchange.formats.judgments import read_judgments


@pytest.fixture
def saved(tmp_path):
    def save(content, name="judgments.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: read_judgments(saved(content), **options)
