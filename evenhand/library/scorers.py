"""The user's scorers: functions that take what they need by name, and return a score."""

import copy
import importlib.util
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from evenhand.library.calling import Calls, Limits
from evenhand.library.code_digest import code_digest
from evenhand.library.errors import Error, describe
from evenhand.library.progress import say
from evenhand.library.values import plain

ARGUMENTS = ("input", "output", "reference", "context", "sources", "facts")
_IN_FILE = re.compile(r"([^=]+\.py):(\w+)")


def in_file(metric: object) -> tuple[str, str] | None:
    """The two parts of `FILE.py:FUNCTION`."""
    found = _IN_FILE.fullmatch(metric) if isinstance(metric, str) else None
    return (found[1], found[2]) if found else None


class Scorers:
    def __init__(self) -> None:
        self._functions: dict[str, tuple[Callable[..., Any], list[str]]] = {}
        self._modules: dict[Path, Any] = {}

    def __bool__(self) -> bool:
        return bool(self._functions)

    @property
    def names(self) -> list[str]:
        return list(self._functions)

    def add(self, function: Callable[..., Any], name: str | None = None) -> dict[str, Any]:
        """Returns the metric that stands for it in a spec."""
        named = inspect.unwrap(function.func if isinstance(function, partial) else function)
        own_name: str = getattr(named, "__name__", type(named).__name__)
        label = stem = name or own_name.strip("<>")
        while label in self._functions and self._functions[label][0] is not function:
            label = f"{stem}_{int(label[len(stem) + 1 :] or 1) + 1}"
        self._functions[label] = function, _wanted(function, label)
        file = Path(named.__code__.co_filename) if hasattr(named, "__code__") else None
        module = getattr(named, "__module__", "")
        where = file.name if file and file.stem == module.rpartition(".")[2] else module
        options = {"source": f"{where}:{own_name}", "code": code_digest(function)}
        return {"name": "scorer", "label": label, "options": options}

    def load(self, file: str, name: str) -> dict[str, Any]:
        path = Path(file).resolve()
        if path not in self._modules:
            self._modules[path] = _run_file(path, file)
        function = getattr(self._modules[path], name, None)
        if not callable(function):
            raise Error(f"{file} has no function {name!r}.", 400)
        return self.add(function, name)

    def run(self, name: str, outputs: Sequence[dict[str, Any]], limits: Limits) -> list[Any]:
        """What it returned for each, for Evenhand to check. One that raises gives no score."""
        function, wanted = self._functions[name]
        calls = Calls(
            [partial(function, **{key: copy.deepcopy(one[key]) for key in wanted}) for one in outputs], limits
        )
        calls.run(f"scores by {name}")
        outcomes = [calls.outcomes[index] for index in range(len(outputs))]
        if failed := [
            (one, outcome.error) for one, outcome in zip(outputs, outcomes, strict=True) if outcome.error
        ]:
            first, error = failed[0]
            say(f"{name} failed on {len(failed):,} of {len(outputs):,}. On case {first['id']!r}: {error}")
        return [_sendable(outcome.value) for outcome in outcomes]


def _wanted(function: Callable[..., Any], name: str) -> list[str]:
    wanted: list[str] = []
    bound = function.keywords if isinstance(function, partial) else {}
    for one in inspect.signature(function).parameters.values():
        if one.kind is one.VAR_KEYWORD:
            wanted += ARGUMENTS
        elif one.name in ARGUMENTS and one.kind is not one.POSITIONAL_ONLY:
            wanted.append(one.name)
        elif one.default is one.empty:
            raise Error(
                f"The scorer {name} takes {one.name!r}. It can take, by name: {', '.join(ARGUMENTS)}.", 400
            )
    return [one for one in wanted if one not in bound]


def _sendable(value: object) -> Any:
    try:
        return value if type(value) in (float, bool, int) else plain(value)
    except (TypeError, ValueError):
        return repr(value)


def _run_file(path: Path, typed: str) -> Any:
    """As Python runs a script: it can import the files beside it."""
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if not (path.is_file() and spec and spec.loader):
        raise Error(f"There is no file {typed}.", 400)
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    try:
        # From its source: cached bytecode misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise Error(f"{typed} could not be loaded. {describe(error)}", 400) from error
    return module
