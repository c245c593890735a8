"""JSON Schemas that users write. Nothing is fetched, patterns never backtrack, and the work is bounded."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from core.errors import TooLarge
from core.values import Value, as_text
from evaluations.metrics.documents import document

if TYPE_CHECKING:
    from jsonschema_rs import Validator

SCHEMA_CHARACTERS = 1_000_000
# Forty definitions that each name the next one twice would take a trillion steps to check one number.
BASE_STEPS = 10_000
STEPS_PER_CHARACTER = 50
EXPANDED_PARTS = 200_000
STEP = "x-evenhand-step"
REFS = ("$ref", "$dynamicRef", "$recursiveRef")
UNEVALUATED = ("unevaluatedProperties", "unevaluatedItems")
HOLD_DATA = {"const", "enum", "default", "examples"}
HOLD_NAMES = {"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}

_steps_left: ContextVar[int] = ContextVar("steps_left")


class Step:
    """A keyword that spends one step. With none left it fails, and the `$ref` after it is not followed."""

    def __init__(self, parent_schema: object, value: object, schema_path: object) -> None:
        pass

    def validate(self, instance: object) -> None:
        left = _steps_left.get() - 1
        _steps_left.set(left)
        if left < 0:
            raise ValueError("out of steps")


def with_steps(schema: Value) -> Value:
    """The same schema with a step before each `$ref`."""
    if isinstance(schema, list):
        return [with_steps(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    metered: dict[str, Value] = {}
    followed: list[Value] = []
    for key, value in schema.items():
        if key in REFS:
            followed += [{STEP: True}, {key: value}]
        elif key in HOLD_NAMES and isinstance(value, dict):
            metered[key] = {name: with_steps(part) for name, part in value.items()}
        else:
            metered[key] = value if key in HOLD_DATA else with_steps(value)
    if followed and isinstance(others := metered.get("allOf", []), list):
        metered["allOf"] = others + followed
    return metered


@contextmanager
def step_budget(characters: int) -> Iterator[None]:
    """Raises `TooLarge` if checking an output of this length ran out of steps: its verdict means nothing."""
    steps = BASE_STEPS + STEPS_PER_CHARACTER * characters
    _steps_left.set(steps)
    yield
    if _steps_left.get() < 0:
        raise TooLarge(f"The JSON Schema follows $ref more than {steps:,} times to check one output.")


def check_expansion(schema: Value) -> None:
    """Raises ValueError for a schema that the `unevaluated` keywords would blow up.

    For those the validator copies out every `$ref` before any step is counted, and goes over what is beneath
    each of them twice.
    """
    pending: list[tuple[Value, int, tuple[str, ...]]] = [(schema, 1, ())]
    parts = 0
    while pending:
        part, weight, followed = pending.pop()
        parts += weight
        if parts > EXPANDED_PARTS:
            raise ValueError(f"with an unevaluated keyword it expands to more than {EXPANDED_PARTS:,} parts")
        if isinstance(part, list):
            pending += [(item, weight, followed) for item in part]
        elif isinstance(part, dict):
            if part is not schema and isinstance(part.get("$id"), str):
                raise ValueError("with an unevaluated keyword it can have an $id only at its top")
            weight *= 2 ** sum(keyword in part for keyword in UNEVALUATED)
            for key, value in part.items():
                if key not in REFS or not isinstance(value, str):
                    pending.append((value, weight, followed))
                elif value not in followed:
                    pending.append((_pointed_at(schema, value), weight, (*followed, value)))


def _pointed_at(schema: Value, ref: str) -> Value:
    start, *path = unquote(ref).split("/")
    if start != "#":
        raise ValueError(f"with an unevaluated keyword a $ref must look like #/$defs/name, not {ref!r}")
    for key in path:
        parts = {str(i): item for i, item in enumerate(schema)} if isinstance(schema, list) else schema
        schema = parts.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(parts, dict) else None
    return schema


@lru_cache(maxsize=64)
def compile_schema(text: str) -> "Validator":
    """Raises ValueError, with the cause, for a schema that cannot be used."""
    import jsonschema_rs

    try:
        if len(text) > SCHEMA_CHARACTERS:
            raise ValueError(f"it is longer than {SCHEMA_CHARACTERS:,} characters")
        schema = document(text)
        if any(f'"{keyword}":' in as_text(schema) for keyword in UNEVALUATED):
            check_expansion(schema)
        schema = with_steps(schema)
        if not isinstance(schema, dict | bool):
            raise ValueError("it should be an object")
        return jsonschema_rs.validator_for(
            schema, offline=True, pattern_options=jsonschema_rs.RegexOptions(), keywords={STEP: Step}
        )
    except ValueError as error:
        raise ValueError(f"is not a usable JSON Schema: {str(error).splitlines()[0]}") from None


def conforms(instance: Value, validator: "Validator") -> bool:
    with step_budget(len(as_text(instance))):
        return validator.is_valid(instance)


def usable_schema(schema: Value) -> Value:
    compile_schema(as_text(schema))
    return document(schema)
