"""The form of a reply, as a schema and as an example for servers that take no schema.

A reason always comes before its score, so that the score can follow from it.
"""

import json
from collections.abc import Sequence

from core.values import Value
from evaluations.judging.panel import Mode
from evaluations.judging.rubrics import Rubric


def labels_of(mode: Mode, n_outputs: int) -> list[str]:
    """What a call's outputs are called, in the prompt and in the reply."""
    if mode == "side_by_side":
        return [f"output_{number + 1}" for number in range(n_outputs)]
    return ["output_A", "output_B"] if mode == "pairwise" else ["output"]


def reply_schema(mode: Mode, rubric: Rubric | None, labels: Sequence[str]) -> dict[str, Value]:
    """Keeps to what every provider takes: closed objects, all required, and lists of values for bounds."""
    if mode == "pairwise":
        return _reasoned("winner", {"type": "string", "enum": ["A", "B", "tie"]})
    one = _reasoned("score", {"type": "integer", "enum": [1, 2, 3, 4, 5]})
    if rubric:
        mark = _reasoned("score", {"type": "integer", "enum": list(range(11))})
        criteria = closed_object({criterion.name: mark for criterion in rubric.criteria})
        one = closed_object({"criteria": criteria, "reason": {"type": "string"}})
    return closed_object(dict.fromkeys(labels, one)) if mode == "side_by_side" else one


def reply_example(mode: Mode, rubric: Rubric | None, labels: Sequence[str]) -> str:
    """Not valid JSON, on purpose: it suggests no score, and a model that repeats it gives no verdict."""
    if mode == "pairwise":
        return '{"reason": "<why>", "winner": <"A", "B" or "tie">}'
    one = '{"reason": "<why>", "score": <a whole number from 1 to 5>}'
    if rubric:
        mark = '{"reason": "<why>", "score": <a whole number from 0 to 10>}'
        criteria = _written([criterion.name for criterion in rubric.criteria], mark)
        one = f'{{"criteria": {criteria}, "reason": "<overall>"}}'
    return _written(labels, one) if mode == "side_by_side" else one


def _written(keys: Sequence[str], value: str) -> str:
    return "{" + ", ".join(f"{json.dumps(key, ensure_ascii=False)}: {value}" for key in keys) + "}"


def _reasoned(key: str, schema: dict[str, Value]) -> dict[str, Value]:
    return closed_object({"reason": {"type": "string"}, key: schema})


def closed_object(properties: dict[str, Value]) -> dict[str, Value]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
