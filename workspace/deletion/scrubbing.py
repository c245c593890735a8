"""Clearing deleted text out of SQLite's files.

`secure_delete`, which the settings turn on, zeroes each deleted row and freed page. That leaves the
write-ahead log, and the odd copy that SQLite made in a page's spare room when it moved a row.
"""

import logging
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import OperationalError

from core import limits
from core.db import execute, fetch, on_sqlite
from reviews.models import Round, Vote, open_rounds

logger = logging.getLogger(__name__)

# Rewriting this much stops writers for about as long as a few votes take.
QUICK_REWRITE_BYTES = 32 * limits.MIB
QUIET_SECONDS = 60
LONGEST_DELAY_SECONDS = 600
CHECKPOINT_WAIT_MS = 20
CHECKPOINT_PAUSE_SECONDS = 0.1
CHECKPOINT_TRIES = 300


def scrub(*, even_if_large: bool) -> None:
    """Call it outside any transaction. PostgreSQL reuses deleted rows' space by itself."""
    if not on_sqlite():
        return
    _remind()
    size = (_pragma("page_count") - _pragma("freelist_count")) * _pragma("page_size")
    if size <= QUICK_REWRITE_BYTES or (even_if_large and (_waited(LONGEST_DELAY_SECONDS) or not _voting())):
        _rewrite()
    _empty_log()


def scrub_if_due() -> None:
    """The rewrite that a deletion had to put off, once voting has paused or it has waited long enough."""
    if _waited(LONGEST_DELAY_SECONDS) or (_waited(QUIET_SECONDS) and not _voting()):
        scrub(even_if_large=True)


def _remind() -> None:
    """The file's time stays that of the first deletion that is still to be cleared."""
    with suppress(FileExistsError):
        _reminder().touch(exist_ok=False)


def _waited(seconds: float) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - _reminder().stat().st_mtime >= seconds
    return False


def _reminder() -> Path:
    return Path(settings.HOME, "rewrite-due")


def _voting() -> bool:
    latest = Vote.objects.order_by("-id").values_list("cast_at", flat=True).first() or 0
    return time.time() - latest < QUIET_SECONDS and Round.objects.filter(open_rounds()).exists()


def _rewrite() -> None:
    try:
        execute("VACUUM")
    except OperationalError:
        logger.exception(
            "The database could not be rewritten, perhaps for lack of disk. It will be tried again."
        )
        _reminder().touch()
    else:
        _reminder().unlink(missing_ok=True)


def _empty_log() -> None:
    """Emptying the log stops writers while it waits for readers, so it waits briefly and tries again."""
    usual_ms = _pragma("busy_timeout")
    fetch(f"PRAGMA busy_timeout={CHECKPOINT_WAIT_MS}")
    try:
        for _ in range(CHECKPOINT_TRIES):
            fetch("PRAGMA wal_checkpoint(PASSIVE)")
            if not _pragma("wal_checkpoint(TRUNCATE)"):
                return
            time.sleep(CHECKPOINT_PAUSE_SECONDS)
        logger.warning("A long read kept the write-ahead log from being emptied. It will be tried again.")
        _reminder().touch()
    finally:
        fetch(f"PRAGMA busy_timeout={usual_ms}")


def _pragma(name: str) -> int:
    return int(fetch(f"PRAGMA {name}")[0][0])
