"""Making outputs with the user's functions."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from evenhand.library.calling import Calls, Limits, Outcome
from evenhand.library.values import plain

# A dict with `output` and no key but these is an output with its details, as an app's answer is.
_TOKENS = ("input_tokens", "output_tokens")
_DETAILS = ("error", "cost_usd", "latency_ms", "sources", "facts", "evidence", *_TOKENS)
_ANSWER = {"output", "usage", *_DETAILS}


class Candidates:
    def __init__(
        self,
        functions: Mapping[str, Callable[..., Any]],
        cases: Sequence[tuple[str, Any, Any]],
        passes: int,
        limits: Limits,
    ) -> None:
        # Case by case, so that a run which is cut short leaves whole pairs.
        self._keys = [(case, name, n + 1) for case in cases for n in range(passes) for name in functions]
        # Each call has its own copy: an app may well append to the messages that it is given.
        takes_context = {name: _takes_context(function) for name, function in functions.items()}
        jobs = []
        for (_, input, context), name, _ in self._keys:
            more = {"context": copy.deepcopy(context)} if takes_context[name] else {}
            jobs.append(partial(functions[name], copy.deepcopy(input), **more))
        self._calls = Calls(jobs, limits)

    def run(self) -> None:
        self._calls.run("outputs")

    def rows(self) -> list[dict[str, Any]]:
        """Of the calls that are done."""
        rows = []
        for index, outcome in sorted(self._calls.outcomes.items()):
            (case_id, *_), name, number = self._keys[index]
            rows.append({"id": case_id, "candidate": name, "pass": number, **_fields(outcome)})
        return rows


def _takes_context(function: Callable[..., Any]) -> bool:
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # Some built-in functions have none.
        return False
    is_bound = isinstance(function, partial) and "context" in function.keywords
    return "context" in list(parameters)[1:] and not is_bound


def _fields(outcome: Outcome) -> dict[str, Any]:
    timed = {"latency_ms": round(outcome.seconds * 1000, 3)}
    if outcome.error is not None:
        return timed | {"error": outcome.error}
    try:
        value = plain(outcome.value)
    except (TypeError, ValueError, RecursionError) as error:
        return timed | {"error": f"The function's answer is not usable: {error}"}
    if not (isinstance(value, dict) and "output" in value and value.keys() <= _ANSWER):
        return timed | {"output": value}
    usage = value.pop("usage", None)
    usage = usage if isinstance(usage, dict) else {}
    # OpenAI's chat completions have the second names.
    for name, other in zip(_TOKENS, ("prompt_tokens", "completion_tokens"), strict=True):
        value.setdefault(name, usage.get(name, usage.get(other)))
    return timed | {name: one for name, one in value.items() if one is not None or name == "output"}
