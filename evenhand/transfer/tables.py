"""Copying all of Evenhand's rows between the configured database and a SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, models, transaction

from core.db import JsonText, batches, execute, insert_batch, on_sqlite, write
from core.errors import Conflict
from core.files import scratch_folder
from core.installation import mark_storage
from core.models import Installation
from evaluations.deletion_marks import name_while_deleted
from evaluations.models import Study
from evenhand.startup import unapplied_migrations
from teams.models import ApiKey, Person

_FILE = "file"
# Django fills these itself, and the queue is filled again from the evaluations that are unfinished.
_NOT_COPIED = {"auth", "contenttypes", "procrastinate"}
# Both drivers take these fields' values as they are read, which spares a call for each cell.
_PLAIN = (JsonText, models.TextField, models.IntegerField, models.FloatField, models.BooleanField)


def save_tables(path: Path) -> None:
    """Write the database, as it was at one moment, to a new SQLite file. Writers are not held up."""
    if on_sqlite():
        execute("VACUUM INTO %s", [str(path)])
        return
    with _attached(path), transaction.atomic(), transaction.atomic(using=_FILE):
        execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        _copy(DEFAULT_DB_ALIAS, _FILE)


def standing_studies(path: Path) -> list[str]:
    """The ids of the studies in a saved file, but for those that were being deleted."""
    with closing(sqlite3.connect(path)) as saved:
        studies = saved.execute(f"SELECT id, name FROM {Study._meta.db_table}")
        return [id for id, name in studies if name != name_while_deleted(id)]


def require_unused() -> None:
    if Study.objects.exists() or Person.objects.exists() or ApiKey.objects.exists():
        raise Conflict(
            "This database already holds studies, people or keys, and nothing was changed. "
            "Point EVENHAND_HOME (or DATABASE_URL) at a new one."
        )


def load_tables(path: Path) -> None:
    """Fill an unused database from a SQLite file, which is first brought up to date. All or nothing."""
    with _attached(path), write(), transaction.atomic(using=_FILE):
        require_unused()
        for model in _models():
            execute(f"DELETE FROM {model._meta.db_table}")
        _copy(_FILE, DEFAULT_DB_ALIAS)
        for statement in connections[DEFAULT_DB_ALIAS].ops.sequence_reset_sql(no_style(), _models()):
            execute(statement)
        if not on_sqlite():
            for installation in Installation.objects.all():
                mark_storage(installation)
    if not on_sqlite():
        execute("ANALYZE")  # Until it has run, PostgreSQL plans as if the tables were empty.


def load_copy(path: Path) -> None:
    """As `load_tables`, but the file stays as it is, so the release that wrote it can still open it."""
    require_unused()
    with scratch_folder(path.parent) as folder:
        copy = folder / path.name
        with closing(sqlite3.connect(path)) as source:
            source.execute("VACUUM INTO ?", [str(copy)])
        load_tables(copy)


@contextmanager
def _attached(path: Path) -> Iterator[None]:
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}
    connections.settings[_FILE] = connections.configure_settings({DEFAULT_DB_ALIAS: options})[
        DEFAULT_DB_ALIAS
    ]
    try:
        for label in {label for label, _ in unapplied_migrations(_FILE)} - {"procrastinate"}:
            call_command("migrate", label, database=_FILE, verbosity=0, skip_checks=True)
        yield
    finally:
        connections[_FILE].close()
        del connections[_FILE], connections.settings[_FILE]


def _models() -> list[type[models.Model]]:
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.app_label not in _NOT_COPIED and not model._meta.proxy]


def _copy(source: str, target: str) -> None:
    """Foreign keys are checked at commit, so the order of the tables does not matter."""
    database = connections[target]
    for model in _models():
        fields = model._meta.concrete_fields
        columns = [
            models.ExpressionWrapper(models.F(field.attname), models.TextField())
            if isinstance(field, JsonText)
            else field.attname
            for field in fields
        ]
        adapted = [(index, field) for index, field in enumerate(fields) if not _is_plain(field)]
        for batch in batches(model._base_manager.using(source).values_list(*columns).iterator(500), 500):
            rows = [list(row) for row in batch]
            for row in rows:
                for index, field in adapted:
                    row[index] = None if row[index] is None else field.get_db_prep_save(row[index], database)
            insert_batch(database, model, [field.name for field in fields], rows)


def _is_plain(field: models.Field) -> bool:
    return isinstance(field.target_field if isinstance(field, models.ForeignKey) else field, _PLAIN)
