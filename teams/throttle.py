"""Rate limits, counted in fixed windows."""

import time

from django.core.cache import cache

from core import limits
from core.db import execute, fetch, on_sqlite, write
from core.errors import NotFound, Throttled
from core.tokens import keyed_digest, read_token


def spend(bucket: str, *, limit: int, window_seconds: int = 60, across_processes: bool = False) -> None:
    """Count one use, or raise `Throttled`. Call it outside any transaction that may roll back.

    `across_processes` is for what commands spend too.
    """
    now = int(time.time())
    # A bucket may name an address or an email, and neither needs keeping.
    key = keyed_digest("throttle", bucket).hex()[:32]
    count = _count_in_memory if on_sqlite() and not across_processes else _count_in_database
    used, ends_at = count(key, now, window_seconds)
    if used > limit:
        raise Throttled(max(1, ends_at - now))


def read_link_token(purpose: str, token: str, address: str) -> str:
    """The id in a link. Only wrong tokens are counted, so a guesser cannot lock out their neighbours."""
    id = read_token(purpose, token)
    if id is None:
        spend(f"bad token {address}", limit=limits.BAD_TOKENS_PER_MINUTE)
        raise NotFound("This link is not valid. Check that all of it was copied.")
    return id


def _count_in_memory(key: str, now: int, window_seconds: int) -> tuple[int, int]:
    """SQLite has one server, and its one writer is better spent on votes."""
    ends_at = cache.get_or_set(key, now + window_seconds, window_seconds) or now
    cache.add(f"{key}:{ends_at}", 0, 2 * window_seconds)
    return cache.incr(f"{key}:{ends_at}"), ends_at


def _count_in_database(key: str, now: int, window_seconds: int) -> tuple[int, int]:
    with write():
        execute("DELETE FROM teams_ratewindow WHERE bucket = %s AND ends_at <= %s", [key, now])
        [(used, ends_at)] = fetch(
            "INSERT INTO teams_ratewindow (bucket, ends_at, used) VALUES (%s, %s, 1) "
            "ON CONFLICT (bucket) DO UPDATE SET used = teams_ratewindow.used + 1 RETURNING used, ends_at",
            [key, now + window_seconds],
        )
    if used == 1:
        with write():
            execute("DELETE FROM teams_ratewindow WHERE ends_at < %s", [now - 3600])
    return used, ends_at
