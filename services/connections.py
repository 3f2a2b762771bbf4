"""Making and changing connections, and keeping their keys."""

import base64
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_variables

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.wording import listed, numbered_if_taken
from services.models import Connection, SealedKey
from translation.translators.connection import OpenConnection
from translation.translators.errors import Denied
from web.uniqueness import refusing_duplicates

MOST_CONCURRENCY = 32


@sensitive_variables()
def opened(connection: Connection) -> OpenConnection:
    """With its key. For a job: never put it into a job's arguments, a page or a log."""
    if (key := _key_of(connection)) is None:
        raise Denied(
            f"The key of the connection {connection} is gone, as after a restore or a new secret key. "
            "Enter it again."
        )
    return OpenConnection(
        connection.kind, connection.address, key, connection.region, connection.allow_private
    )


def has_lost_key(connection: Connection) -> bool:
    return _key_of(connection) is None


@sensitive_variables()
@transaction.atomic
def save_connection(user: User, connection: Connection, *, key: str = "", **values: Any) -> Connection:
    """Make or change one. `values` are its fields. An empty `key` keeps the old one, at the same address."""
    kind, is_new, key = connection.description, connection.pk is None, key.strip()
    if not kind.usual_address:
        raise Refusal(f"{kind.label} runs on this site's workers, and needs no connection.")
    if not is_new:
        connection.refresh_from_db(from_queryset=Connection.objects.select_for_update())
    address = values.get("address", connection.address).strip().rstrip("/")
    if not address:
        address = kind.usual_address(key or _key_of(connection) or "")
    has_moved = address != connection.address
    if has_moved and not key and connection.has_key:
        raise Refusal(
            "A key goes only to the address that it was entered for. Enter it again for the new one."
        )
    if not (key or connection.has_key) and (kind.needs_key or address == kind.usual_address("")):
        raise Refusal(f"{kind.label} needs a key{'' if kind.needs_key else ', or the address of a server'}.")
    is_allowed = connection.allow_private and not has_moved
    allow_private = values.get("allow_private", is_allowed)
    if allow_private and not (is_allowed or user.is_superuser):
        raise PermissionDenied("Only the site's admin can allow a private address.")
    for name, value in {**values, "address": address, "allow_private": allow_private}.items():
        setattr(connection, name, value)
    OpenConnection(connection.kind, address, key, connection.region)  # refuses what is malformed
    if not connection.name:
        stem = kind.label if address == kind.usual_address(key) else connection.host
        connection.name = numbered_if_taken(
            stem[:190], {one.name for one in connection.project.connections.all()}
        )
    connection.has_key |= bool(key)
    taken = f"The project already has a connection called {connection}. Choose another name."
    with refusing_duplicates(taken):
        connection.save()
    if key:
        token = _cipher(connection).encrypt(key.encode()).decode()
        SealedKey.objects.update_or_create(connection=connection, defaults={"token": token})
    record(
        user,
        connection.project,
        "added" if is_new else "changed",
        f"connection {connection} to {connection.host}",
    )
    return connection


@transaction.atomic
def delete_connection(user: User, connection: Connection) -> None:
    if names := [translator.name for translator in connection.translators.all()]:
        raise Refusal(f"{connection} is used by {listed(names)}. Delete those first.")
    record(user, connection.project, "deleted", f"connection {connection}")
    connection.delete()


def _key_of(connection: Connection) -> str | None:
    """None if it was entered and is gone."""
    if not connection.has_key:
        return ""
    try:
        return _cipher(connection).decrypt(SealedKey.objects.get(pk=connection.pk).token).decode()
    except (SealedKey.DoesNotExist, InvalidToken):
        return None


def _cipher(connection: Connection) -> Fernet:
    """Made from the site's secret key and the address, so that no key can be opened for another address."""
    secret = salted_hmac("services.key", f"{connection.pk} {connection.address}", algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(secret.digest()))
