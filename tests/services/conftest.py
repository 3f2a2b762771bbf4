import pytest

from tests.loopback_services import Service


@pytest.fixture
def llm():
    with Service("openai") as service:
        yield service


@pytest.fixture
def deepl():
    with Service("deepl") as service:
        yield service
