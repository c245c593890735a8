"""Starting Django on the data folder or, for work of which nothing is kept, on one that goes at exit."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from core.files import scratch_folder

cleanup = ExitStack()
_ELSEWHERE = ("EVENHAND_STORAGE", "EVENHAND_MEDIA_ROOT", "EVENHAND_SECRET_KEY")
_NOT_DURABLE = "PRAGMA synchronous=OFF; PRAGMA cache_size=-32000; PRAGMA wal_autocheckpoint=25000"


def start_kept() -> None:
    from evenhand import startup

    # Any other kind of database can only be that of the user's own project.
    if not os.environ.get("DATABASE_URL", "").startswith("postgres"):
        os.environ.setdefault("EVENHAND_DATABASE_URL", "")
    startup.start()


@cache
def folder() -> Path:
    return cleanup.enter_context(scratch_folder(Path(tempfile.gettempdir())))


@cache
def start() -> None:
    """With no tables, which drawing a report does not need."""
    import django
    from django.conf import settings

    for name in _ELSEWHERE:
        os.environ.pop(name, None)
    os.environ.update(
        EVENHAND_HOME=str(folder()), EVENHAND_DATABASE_URL="", DJANGO_SETTINGS_MODULE="evenhand.settings"
    )
    settings.DATABASES["default"]["OPTIONS"]["init_command"] = _NOT_DURABLE
    django.setup(set_prefix=False)


def start_empty() -> None:
    """With tables, and nothing in them from an earlier call."""
    start()
    from django.conf import settings
    from django.db import connection

    connection.ensure_connection()
    _empty_database().backup(connection.connection)
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)


@cache
def _empty_database() -> sqlite3.Connection:
    """Straight from the models, which is several times quicker than migrating."""
    from django.apps import apps
    from django.db import connection

    from core.db import fetch

    fetch("PRAGMA journal_mode=WAL")
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
    empty = sqlite3.connect(":memory:")
    cleanup.callback(empty.close)
    connection.connection.backup(empty)
    return empty
