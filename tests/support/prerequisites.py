"""What a test needs from outside the repository."""

import os
from pathlib import Path

import pytest


def unavailable(reason):
    """Skip, loudly. In CI everything is installed, so a skip there would hide a fault."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared_folder(variable):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        unavailable(f"{variable} names no folder")
    return Path(folder).resolve()
