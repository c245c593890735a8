"""The process that runs `--metric FILE.py:FUNCTION`. It has the user's modules on its path, and no app."""

import sys
from pathlib import Path
from typing import Any

from evenhand.library.calling import Limits
from evenhand.library.channel import Parent
from evenhand.library.errors import Error, describe
from evenhand.library.scorers import Scorers


def main() -> None:
    parent, scorers = Parent(), Scorers()
    sys.path.insert(0, str(Path.cwd()))

    def run(name: str, outputs: list[dict[str, Any]], limits: tuple[int, float]) -> list[Any]:
        return scorers.run(name, outputs, Limits(*limits))

    parent.serve(
        {"load": scorers.load, "run": run},
        lambda error: (str(error) if isinstance(error, Error) else describe(error), None),
    )
