"""Throwaway PostgreSQL databases on the server that DATABASE_URL names."""

import os
import secrets
from contextlib import contextmanager
from urllib.parse import urlsplit

POSTGRES_URL = os.environ.get("DATABASE_URL")


@contextmanager
def scratch_database(copy_of=None):
    """The new database's URL, or `None` when the suite runs on SQLite."""
    if not POSTGRES_URL:
        yield None
        return
    name = f"evenhand_{secrets.token_hex(6)}"
    template = urlsplit(copy_of).path[1:] if copy_of else "template0"
    _administer(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield urlsplit(POSTGRES_URL)._replace(path=f"/{name}").geturl()
    finally:
        _administer(f"DROP DATABASE {name} WITH (FORCE)")


def _administer(sql):
    import psycopg

    with psycopg.connect(POSTGRES_URL, autocommit=True) as connection:
        connection.execute(sql)
