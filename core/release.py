"""Which code this is. Every commit between two releases has the same version, so that alone cannot say."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_REPORT_MAKERS = ("core", "evaluations", "reviews", "reports")


@cache
def build() -> str:
    """The version and a digest of the code that makes reports, as in `0.2.0+1a2b3c4d5e6f`."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for package in _REPORT_MAKERS:
        for path in sorted((root / package).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_bytes())
    return f"{version('evenhand')}+{digest.hexdigest()[:12]}"
