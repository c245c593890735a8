"""Room that is set aside, since SQLite has to write to its log before it can delete anything."""

import os
import shutil
from pathlib import Path

from django.conf import settings

from core import limits
from core.db import on_sqlite

RESERVE_BYTES = 16 * limits.MIB


def keep_reserve() -> None:
    """Only while the disk has room to spare."""
    if on_sqlite() and not _path().exists() and _free_bytes() > 2 * RESERVE_BYTES:
        _path().write_bytes(os.urandom(RESERVE_BYTES))  # Some file systems store no zeros.


def spend_reserve_if_full() -> None:
    if _free_bytes() < RESERVE_BYTES:
        _path().unlink(missing_ok=True)


def _path() -> Path:
    return Path(settings.HOME, "reserve")


def _free_bytes() -> int:
    return shutil.disk_usage(settings.HOME).free
