"""Where things are kept: the data folder, the server's secret in it, and media."""

import json
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from core.errors import BadInput

DATABASE_FILE = "evenhand.sqlite3"
SECRET_FILE = "secret.key"
SECRET_CHARACTERS = 32


def home_folder() -> Path:
    """The data folder, made private on first use."""
    named = os.environ.get("EVENHAND_HOME")
    if not named:
        from platformdirs import user_data_dir

        named = user_data_dir("evenhand", appauthor=False)
    folder = Path(named).expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def database_url() -> str:
    """Empty for SQLite. The longer name is for where `DATABASE_URL` is another program's."""
    return os.environ.get("EVENHAND_DATABASE_URL", os.environ.get("DATABASE_URL", ""))


def storage_settings() -> dict[str, Any]:
    """An entry for Django's `STORAGES`. No message repeats the variable, which may hold a key."""
    if not (given := os.environ.get("EVENHAND_STORAGE")):
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    with suppress(ValueError):
        if isinstance(storage := json.loads(given), dict) and "BACKEND" in storage:
            return storage
    raise BadInput('must be JSON such as {"BACKEND": "…", "OPTIONS": {}}', field="EVENHAND_STORAGE")


def server_secret() -> str:
    """The key behind sessions and links. It stays out of the database, so a dump opens nothing."""
    secret = os.environ.get("EVENHAND_SECRET_KEY") or _stored_secret(home_folder() / SECRET_FILE)
    if len(secret) < SECRET_CHARACTERS:
        raise BadInput(
            f"The secret (EVENHAND_SECRET_KEY, or {SECRET_FILE} in the data folder) "
            f"needs at least {SECRET_CHARACTERS} characters."
        )
    return secret


def replace_secret(secret: str) -> None:
    """Take on a backup's secret, so that its links work here."""
    if os.environ.get("EVENHAND_SECRET_KEY", secret) not in {secret, ""}:
        raise BadInput("is not the backup's secret, so its links would not work", field="EVENHAND_SECRET_KEY")
    path = home_folder() / SECRET_FILE
    path.unlink(missing_ok=True)
    _store_secret(path, secret)


def _stored_secret(path: Path) -> str:
    if not path.exists():
        _store_secret(path, secrets.token_urlsafe(48))
    return path.read_text().strip()


def _store_secret(path: Path, secret: str) -> None:
    # Linking a finished file means that two first starts agree on one secret.
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(secret)
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)
