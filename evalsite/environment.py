"""What the site finds on its machine: the data folder and the secret key. Imports no Django."""

import gc
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    folder = Path(os.environ.get("EVALSITE_DATA_DIR") or user_data_path("evalsite")).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not (path.exists() and path.read_text().strip()):
        # Processes that start together each append a key, and all take the first. That needs no hard link,
        # which exFAT and many shared folders lack.
        path.touch(mode=0o600)
        with path.open("a") as file:
            file.write(f"{secrets.token_urlsafe(50)}\n")
    return path.read_text().strip().splitlines()[0]


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Imports and migrations make so many objects that looking for garbage takes a fifth of their time."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@collecting_rarely()
def start_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    django.setup()
