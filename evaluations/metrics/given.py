"""Metrics that Evenhand does not work out: a number that came with an output, or a user's scorer's.

A scorer is only a name here. Its code runs in a process of the user's, which hands the scores in.
"""

from collections.abc import Mapping
from typing import Any

from core.errors import BadInput
from core.values import Value

SCORER = "scorer"
# From the start of a metric's name to the details of an output that hold its numbers.
CARRIED = {"facts": "facts", "imported": "imported_scores"}
# Some libraries overshoot a perfect score in the last digit.
_ROUNDING = 1e-9


def scorer(output: Value, reference: Value, *, source: str = "", code: str = "") -> None:
    """`source` says where the function is, and `code` is a digest of it."""


def carried(output: Value, reference: Value) -> None:
    """No text gives its score."""


def is_carried(name: str) -> bool:
    kind, _, rest = name.partition(".")
    return kind in CARRIED and bool(rest)


def carried_value(name: str, details: Mapping[str, Any] | None) -> float | None:
    """`imported.score` also finds `promptfoo/score`, where no other tool's has that name."""
    kind, _, wanted = name.partition(".")
    numbers: Mapping[str, float] = (details or {}).get(CARRIED[kind]) or {}
    if wanted in numbers or kind == "facts":
        return numbers.get(wanted)
    found = [value for key, value in numbers.items() if key.partition("/")[2] == wanted]
    return found[0] if len(found) == 1 else None


def carried_names(details: Mapping[str, Any] | None) -> list[str]:
    return [f"{kind}.{name}" for kind, key in CARRIED.items() for name in (details or {}).get(key) or ()]


def on_scale(value: object, *, metric: str, case_id: str, candidate: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, int | float) and -_ROUNDING <= value <= 1 + _ROUNDING:
        return min(max(float(value), 0.0), 1.0)
    raise BadInput(
        f"{metric} is {repr(value)[:80]} for the output of {candidate!r} on case {case_id!r}. "
        "A score must be a number from 0 to 1."
    )
