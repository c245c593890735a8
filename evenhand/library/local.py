"""The child processes that hold Evenhand's rules and this machine's data."""

import atexit
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evenhand.library.channel import Child
from evenhand.library.errors import Error

_lock = threading.Lock()
# A child that keeps nothing serves the next call too, if that has the same surroundings.
_idle: dict[tuple[object, ...], Child] = {}


@contextmanager
def bridge(*, keeps: bool = False) -> Iterator[Child]:
    """One that `keeps` works in the data folder. Any other has a folder of its own, which goes with it."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    surroundings = os.getpid(), Path.cwd(), *sorted(variables.items())
    with _lock:
        child = None if keeps else _idle.pop(surroundings, None)
    if child is None or not child.is_running:
        if child:
            child.close()
        child = Child("evenhand.bridge.process", stderr=tempfile.TemporaryFile())  # noqa: SIM115
    reusable = False
    try:
        yield child
        reusable = not keeps
    except Error:
        reusable = not keeps
        raise
    finally:
        if reusable and child.is_running:
            _close_idle({surroundings: child})
        else:
            child.close()


def ask(function: str, /, **arguments: Any) -> Any:
    with bridge() as child:
        return child.call(function, **arguments)


@atexit.register
def _close_idle(instead: dict[tuple[object, ...], Child] | None = None) -> None:
    with _lock:
        children = [_idle.pop(key) for key in list(_idle) if key[0] == os.getpid()]
        _idle.update(instead or {})
    for child in children:
        child.close()
