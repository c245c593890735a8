"""Which code this is. Every commit between two releases has the same version, so that alone cannot say."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_REPORT_MAKERS = ("core", "evaluations", "reviews", "reports")


@cache
def installed_version(package: str) -> str:
    from importlib.metadata import version

    return version(package)


@cache
def build() -> str:
    """The version and a digest of the code that makes reports, as in `0.2.0+1a2b3c4d5e6f`."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for package in _REPORT_MAKERS:
        for path in sorted(_sources(str(root / package))):
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                digest.update(file.read())
    return f"{installed_version('evenhand')}+{digest.hexdigest()[:12]}"


def _sources(package: str) -> Iterator[str]:
    """Every report waits for this, and `pathlib` would take three times as long."""
    for folder, inner, names in os.walk(package):
        inner[:] = [name for name in inner if name != "__pycache__"]
        yield from (f"{folder}/{name}" for name in names if name.endswith(".py"))
