"""What the site finds on its machine: the data folder and the secret key. Imports no Django."""

import os
import secrets
from pathlib import Path

from platformdirs import user_data_path

from core.garbage_collection import collecting_rarely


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


@collecting_rarely()
def start_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    django.setup()
