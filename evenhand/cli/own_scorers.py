"""`--metric FILE.py:FUNCTION`. The user's code runs in a process of its own, where `core` is the user's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from core import limits
from core.errors import BadInput
from core.values import Value
from evaluations.providers.calls import DEFAULT_CONCURRENCY
from evenhand.cli import USERS_VARIABLES


class OwnScorers:
    def __init__(self) -> None:
        self.names: list[str] = []
        self.concurrency = DEFAULT_CONCURRENCY
        self._child: Any = None

    def loaded(self, metrics: Iterable[object], folder: Path) -> list[object]:
        """The metrics, with what stands for each function in its place."""
        return [self._load(one, folder) if isinstance(one, str) and ".py:" in one else one for one in metrics]

    def run(self, name: str, outputs: list[dict[str, Value]]) -> list[object]:
        return list(
            self._call("run", name=name, outputs=outputs, limits=(self.concurrency, limits.CALL_SECONDS))
        )

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _load(self, metric: str, folder: Path) -> object:
        from evenhand.library.channel import Child  # Most commands have no scorer.
        from evenhand.library.scorers import in_file

        if not (place := in_file(metric)):
            return metric
        self._child = self._child or Child("evenhand.library.scorer_process", env=USERS_VARIABLES)
        loaded = self._call("load", file=str(folder / place[0]), name=place[1])
        self.names.append(loaded["label"])
        return loaded

    def _call(self, function: str, /, **arguments: Any) -> Any:
        from evenhand.library.errors import Error

        try:
            return self._child.call(function, **arguments)
        except Error as error:
            raise BadInput(str(error), field=f"the scorer {arguments['name']}") from None
