"""Transactions, and the plain SQL that hot paths use. Placeholders are `%s` on both databases."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from pydantic_core import from_json, to_json

T = TypeVar("T")

# Rows to a transaction in a bulk write: few enough that a vote never waits long behind one.
BATCH_ROWS = 2_000
# Parameters to a statement, which every build of SQLite allows.
_SQLITE_PARAMETERS = 999
_TEXTS_PARSED_AT_ONCE = 32

# SQLite has one writer, and its own wait for the lock is a sleep. A queue here is much quicker.
_sqlite_writer = threading.RLock()


def on_sqlite() -> bool:
    return connection.vendor == "sqlite"


@contextmanager
def write() -> Iterator[None]:
    """A transaction that writes. It may be nested."""
    with _sqlite_writer if on_sqlite() else nullcontext(), transaction.atomic():
        yield


def lock_row(model: type[models.Model], pk: object) -> None:
    """Hold a row until the transaction ends. On SQLite the transaction already holds everything."""
    if not on_sqlite():
        fetch(f"SELECT 1 FROM {model._meta.db_table} WHERE id = %s FOR NO KEY UPDATE", [pk])


def fetch(sql: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    return _run(sql, params, lambda cursor: list(cursor.fetchall()))


def execute(sql: str, params: Sequence[Any] = ()) -> int:
    return _run(sql, params, lambda cursor: int(cursor.rowcount))


def _run(sql: str, params: Sequence[Any], result: Callable[[Any], T]) -> T:
    """Django's cursor takes longer than SQLite does over a small statement, so it is used only if watched."""
    database = connections[DEFAULT_DB_ALIAS]
    is_watched = database.queries_logged or database.execute_wrappers
    if database.vendor == "sqlite" and database.connection and not is_watched:
        database.validate_no_broken_transaction()
        with database.wrap_database_errors:
            return result(database.connection.execute(sql % (("?",) * len(params)), params))
    with database.cursor() as cursor:
        cursor.execute(sql, params)
        return result(cursor)


def insert_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows already in database form. Outside a transaction, each batch is its own."""
    for batch in batches(rows):
        with write():
            insert_batch(connections[DEFAULT_DB_ALIAS], model, fields, batch)


def insert_batch(
    database: BaseDatabaseWrapper,
    model: type[models.Model],
    fields: Sequence[str],
    rows: Sequence[Sequence[Any]],
) -> None:
    """By the quickest way that the database has."""
    names = [model._meta.get_field(name).column for name in fields]  # type: ignore[union-attr]
    table, columns = model._meta.db_table, [database.ops.quote_name(str(name)) for name in names]
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            _insert_on_sqlite(cursor, table, columns, rows)
            return
        statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN"
        with database.wrap_database_errors, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)


def _insert_on_sqlite(
    cursor: CursorWrapper, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """The driver is slow to bind a NULL and to start a statement, so it is given few of either."""
    if not rows:
        return
    by_column = zip(columns, zip(*rows, strict=True), strict=True)
    filled = {column: cells for column, cells in by_column if cells.count(None) < len(rows)}
    values, width = list(chain.from_iterable(zip(*filled.values(), strict=True))), len(filled)
    insert, one_row = f"INSERT INTO {table} ({', '.join(filled)}) VALUES ", f"({', '.join(['%s'] * width)})"
    start = 0
    # Two lengths only, so that their compiled statements are used again.
    for n_rows in (_SQLITE_PARAMETERS // width, 1):
        size = n_rows * width
        if parts := [values[at : at + size] for at in range(start, len(values) - size + 1, size)]:
            cursor.executemany(insert + ", ".join([one_row] * n_rows), parts)
            start += size * len(parts)


def batches(items: Iterable[T], size: int = BATCH_ROWS) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def new_id(prefix: str) -> str:
    """An id that says what it names, and nothing of how many others there are."""
    return f"{prefix}_{secrets.token_hex(8)}"


def dump_json(value: object) -> str | None:
    """A value in `JsonText`'s database form."""
    return None if value is None else to_json(value).decode()


def load_json(text: str | None) -> Any:
    return None if text is None else from_json(text, cache_strings="keys")


def load_json_column(texts: Sequence[str | None]) -> Iterator[Any]:
    """`load_json` of each, in one call of the parser for many."""
    for some in batches(texts, _TEXTS_PARSED_AT_ONCE):
        yield from load_json(f"[{','.join([text or 'null' for text in some])}]")


class JsonText(models.Field):
    """JSON kept as text. PostgreSQL's `jsonb` would reorder keys and refuse a NUL."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return load_json(value)

    def get_prep_value(self, value: object) -> str | None:
        return dump_json(value)
