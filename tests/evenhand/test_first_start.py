"""A first start makes its tables from the models. They must be the ones that the migrations give."""

import sqlite3
import subprocess
import sys
from contextlib import closing

from core.home import DATABASE_FILE
from tests.support.processes import Cli


def layout_after_start(home, folder):
    start = "from evenhand.startup import start; start()"
    subprocess.run([sys.executable, "-c", start], env=Cli(home, folder).env, check=True)
    with closing(sqlite3.connect(home / DATABASE_FILE)) as database:
        # Columns that a migration adds come last, so their order is left out.
        parts = {
            name: sorted(part.strip(" ()") for part in sql.partition("(")[2].split(","))
            for name, sql in database.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
        }
        others = set(database.execute("SELECT sql FROM sqlite_master WHERE type != 'table'"))
        ledger = set(database.execute("SELECT app, name FROM django_migrations"))
        return parts, others, ledger, set(database.execute("SELECT codename FROM auth_permission"))


def test_a_first_start_gives_the_tables_that_migrating_does(tmp_path):
    (tmp_path / "migrated").mkdir(mode=0o700)
    with closing(sqlite3.connect(tmp_path / "migrated" / DATABASE_FILE)) as database:
        database.execute("CREATE TABLE not_empty (id)")
    migrated = layout_after_start(tmp_path / "migrated", tmp_path)
    del migrated[0]["not_empty"]
    assert layout_after_start(tmp_path / "new", tmp_path) == migrated
