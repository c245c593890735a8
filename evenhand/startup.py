"""Bring Django up on a data folder that is ready to use."""

import atexit
import os
from functools import cache
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connections

from core.db import fetch, on_sqlite
from core.errors import Conflict
from core.locks import hold


@cache
def start() -> None:
    start_unchecked()
    from core.installation import check_installation

    check_installation()


def start_unchecked() -> None:
    """For the few commands that give a database its secret."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "evenhand.settings"
    django.setup(set_prefix=False)
    atexit.register(connections.close_all)  # So that SQLite folds its log into the database.
    if unapplied_migrations("default"):
        _migrate()


def check_settings() -> None:
    """Refuse a bad setting as a server or worker starts, where the operator sees it."""
    from core.mail import Mailer, mail_is_set_up
    from evaluations.runs.calling.provider_concurrency import read_limits
    from workspace.webhooks.endpoints import read_webhooks

    read_limits()
    read_webhooks()
    if mail_is_set_up():
        Mailer()


def unapplied_migrations(database: str) -> set[tuple[str, str]]:
    """Compares file names with the ledger: loading the migration graph would double a short command."""
    connection = connections[database]
    shipped = _shipped_migrations()
    if "django_migrations" not in connection.introspection.table_names():
        return shipped
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        applied = set(cursor.fetchall())
    labels = {label for label, _ in shipped}
    if "teams" not in (theirs := {label for label, _ in applied}) and theirs - labels - {"procrastinate"}:
        raise Conflict(
            "DATABASE_URL names another Django project's database, which Evenhand leaves alone. "
            "Set EVENHAND_DATABASE_URL to one of its own, or to nothing for SQLite."
        )
    if any(label in labels for label, _ in applied - shipped):
        raise Conflict("This data was stored by a newer Evenhand. Upgrade to open it.")
    return shipped - applied


def _shipped_migrations() -> set[tuple[str, str]]:
    return {
        (app.label, path.stem)
        for app in apps.get_app_configs()
        for path in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def _migrate() -> None:
    with hold("migrate"):
        if on_sqlite():
            settings.DATABASES["default"]["NAME"].chmod(0o600)
            fetch("PRAGMA journal_mode=WAL")
        if on_sqlite() and not connections["default"].introspection.table_names():
            _create_tables()
        else:
            call_command("migrate", verbosity=0, skip_checks=True)


def _create_tables() -> None:
    """An empty database has no history to replay, and replaying it would take most of a first start."""
    from django.core.management.sql import emit_post_migrate_signal
    from django.db.migrations.recorder import MigrationRecorder

    ledger = MigrationRecorder.Migration
    with connections["default"].schema_editor() as editor:
        editor.create_model(ledger)
        for model in apps.get_models():
            editor.create_model(model)
        ledger.objects.bulk_create(ledger(app=app, name=name) for app, name in sorted(_shipped_migrations()))
    emit_post_migrate_signal(verbosity=0, interactive=False, db="default")
