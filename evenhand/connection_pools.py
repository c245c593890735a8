"""Keeping slow requests out of the reviewers' way.

The server has a thread for each request, so that one that waits holds up no other. Only a few of them work
at a time, since each needs a database connection and they all share one interpreter.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import LifoQueue

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

REVIEWER_SEATS = 4
TEAM_SEATS = 16
_REVIEWER_PATHS = ("/r/", "/static/", "/healthz")


class Lane:
    """A number of seats, each with its own connection, which opens when the seat is first used."""

    def __init__(self, n_seats: int) -> None:
        self._free: LifoQueue[BaseDatabaseWrapper] = LifoQueue()
        for _ in range(n_seats):
            connection = connections.create_connection(DEFAULT_DB_ALIAS)
            connection.inc_thread_sharing()
            self._free.put(connection)

    @contextmanager
    def seat(self) -> Iterator[None]:
        connections[DEFAULT_DB_ALIAS] = connection = self._free.get()
        try:
            yield
        finally:
            del connections[DEFAULT_DB_ALIAS]
            self._free.put(connection)


class Lanes:
    """Uploads, exports and calls to judges may take minutes. Reviewers have seats that those cannot take."""

    def __init__(self) -> None:
        self._reviewers, self._team = Lane(REVIEWER_SEATS), Lane(TEAM_SEATS)

    def for_path(self, path: str) -> Lane:
        return self._reviewers if path.startswith(_REVIEWER_PATHS) else self._team
