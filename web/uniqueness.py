from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction

from core.errors import Refusal


@contextmanager
def refusing_duplicates(message: str) -> Iterator[None]:
    """A transaction in which a broken unique constraint is a refusal. Looking first would leave a race."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise Refusal(message) from None
