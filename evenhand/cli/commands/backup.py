from datetime import UTC, datetime
from pathlib import Path

import click
from django.conf import settings

from core.address import running_server_url
from core.db import on_sqlite
from core.errors import BadInput
from core.home import DATABASE_FILE
from core.installation import adopt_installation
from evenhand.cli.asides import say
from evenhand.transfer.archive import restore_backup, write_backup
from evenhand.transfer.tables import load_copy


def backup(path: Path) -> None:
    if path.is_dir():
        path /= f"evenhand-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip"
    write_backup(path)
    click.echo(path)
    say("It holds every case and the server's secret, so keep it as safe as the server.")


def restore(path: Path) -> None:
    restore_backup(path)
    say("Restored. Links, keys and records work as they did.")


def move() -> None:
    source = settings.HOME / DATABASE_FILE
    if on_sqlite():
        raise BadInput("Set DATABASE_URL to the PostgreSQL database to move to.")
    if not source.exists():
        raise BadInput(f"There is no SQLite database at {source}. Check EVENHAND_HOME.")
    if url := running_server_url():
        raise BadInput(
            f"Stop the server at {url} first: votes that it took after the copy would be left behind."
        )
    load_copy(source)
    say("Moved. Keep DATABASE_URL set. Other machines need this one's secret and media (docs/operations.md).")


def adopt() -> None:
    adopt_installation()
    say("Adopted. Restart every server and worker. `evenhand round links` prints new links.")
