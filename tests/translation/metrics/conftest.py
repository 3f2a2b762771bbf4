import pytest

from translation.metrics.text.wordnet import find_wordnet


@pytest.fixture
def wordnet():
    found = find_wordnet(None)
    if not found or found.name != "wordnet-3.0":
        pytest.skip("no WordNet 3.0: install wordnet-base, or set WNSEARCHDIR to its folder")
    return found


@pytest.fixture
def no_wordnet(monkeypatch):
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setattr("translation.metrics.text.wordnet.SYSTEM_FOLDERS", ())
