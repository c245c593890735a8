"""Inspect's logs, as .eval or JSON. A log is one model's run."""

import re
from functools import partial
from typing import Any

from core import limits
from core.answers import without_reasoning
from core.values import dig, list_at
from evaluations.readers.cells import too_deep
from evaluations.readers.problems import Fault, quote
from evaluations.readers.tools.export import Export, Row, imported_scores
from evaluations.readers.tools.fields import messages, milliseconds, object_at, required, whole
from evaluations.readers.tools.files import ExportFile

NAME = "Inspect"

_ATTACHMENT = "attachment://"
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0, "yes": 1, "no": 0, "true": 1, "false": 0}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_INPUT_TOKENS = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")


def recognises(first: dict[str, Any]) -> bool:
    return object_at(first, "eval").keys() >= {"model", "task"}


def read(file: ExportFile, export: Export) -> None:
    model = file.first["eval"]["model"]
    candidate = export.only_candidate(model, "eval.model")
    export.each(file.records("samples"), partial(_take, export, str(model), candidate))
    if not export.rows:
        raise Fault("is an Inspect log with no samples. Run the task again without --no-log-samples")
    if (status := file.first.get("status", "started")) != "success":
        export.notes.append(f"The run's status is {quote(status)}, so samples may be missing.")


def _take(export: Export, model: str, candidate: str, sample: Row) -> None:
    resolved = partial(_resolved, object_at(sample, "attachments"))
    given = resolved(required(sample, "input"))
    given = given if isinstance(given, str) else messages(given, "input")
    target = sample.get("target")
    # A grader's calls are listed too, under its own model.
    usage = object_at(sample, "model_usage", model) or object_at(sample, "output", "usage")
    read = [count for key in _INPUT_TOKENS if (count := whole(usage, key)) is not None]
    error = sample.get("error")
    export.add(
        {
            "id": required(sample, "id"),
            "input": {"question": given, "choices": sample["choices"]} if sample.get("choices") else given,
            "reference": target[0] if isinstance(target, list) and len(target) == 1 else target or None,
            "candidate": candidate,
            "pass": sample.get("epoch"),
            "output": _reply(sample, resolved),
            "error": dig(error, "message") or error,
            "cost_usd": usage.get("total_cost"),
            "latency_ms": milliseconds(sample, "total_time"),
            "input_tokens": sum(read) if read else None,
            "output_tokens": usage.get("output_tokens"),
            "imported_scores": None if error else imported_scores("inspect", _scores(sample)),
        }
    )


def _reply(sample: Row, resolved: "partial[Any]") -> Any:
    """Older logs have no `completion`."""
    if completion := dig(sample, "output", "completion"):
        return resolved(completion)
    if choices := list_at(sample, "output", "choices"):
        return without_reasoning(resolved(dig(choices, 0, "message", "content")))
    return completion


def _resolved(attachments: Row, value: Any, depth: int = 0) -> Any:
    """A log keeps long texts and images apart from the messages that hold them."""
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, list):
        return [_resolved(attachments, item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {key: _resolved(attachments, item, depth + 1) for key, item in value.items()}
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        found = attachments.get(value.removeprefix(_ATTACHMENT))
        if not isinstance(found, str):
            raise Fault(f"lacks {quote(value)}", "attachments")
        return found
    return value


def _scores(sample: Row) -> dict[str, Any]:
    """A scorer gives one value, or several with names."""
    values: dict[str, Any] = {}
    for scorer, score in object_at(sample, "scores").items():
        if parts := object_at(score, "value"):
            values |= {f"{scorer}/{name}": value for name, value in parts.items()}
        else:
            values[scorer] = dig(score, "value")
    return {name: _number(value) if isinstance(value, str) else value for name, value in values.items()}


def _number(grade: str) -> float | None:
    return float(grade) if _NUMBER.fullmatch(grade) else _GRADES.get(grade, _GRADES.get(grade.lower()))
