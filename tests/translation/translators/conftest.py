import pytest

from tests.loopback_services import SPECIFICATIONS, Service
from translation.translators import get_kind
from translation.translators.base import TranslatorSetup


def start(connection, source="en", target="de", model="", **options):
    kind = get_kind(connection.kind)
    return kind.start(
        TranslatorSetup(model or kind.default_model or "model", source, target, options, connection)
    )


@pytest.fixture(params=SPECIFICATIONS)
def service(request):
    with Service(request.param) as server:
        yield server
