"""Inspect's logs, as .eval or JSON. A log is one model's run."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Any

from core import limits
from core.answers import final_answer
from core.values import dig, list_at
from evaluations.readers.cells import too_deep
from evaluations.readers.problems import Fault, quote
from evaluations.readers.tools.export import Export, Row, imported_scores
from evaluations.readers.tools.fields import (
    amount,
    ending,
    messages,
    milliseconds,
    object_at,
    reply_of,
    required,
    whole,
)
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
    error = sample.get("error")
    error = dig(error, "message") or error or ending(dig(sample, "output", "choices", 0, "stop_reason"))
    export.add(
        {
            "id": required(sample, "id"),
            "input": {"question": given, "choices": sample["choices"]} if sample.get("choices") else given,
            "reference": target[0] if isinstance(target, list) and len(target) == 1 else target or None,
            "candidate": candidate,
            "pass": sample.get("epoch"),
            "output": _reply(sample, resolved),
            "error": error,
            **_usage(sample, model),
            "imported_scores": None if error else imported_scores("inspect", _scores(sample)),
        }
    )


def _usage(sample: Row, model: str) -> Row:
    """A sample's totals include its grader's, which by default is the very model that is evaluated."""
    usages = [object_at(sample, "model_usage", model) or object_at(sample, "output", "usage")]
    latency = milliseconds(sample, "total_time")
    solving, grading = _model_calls(sample)
    if grading:
        usages = [object_at(call, "output", "usage") for call in solving]
        times = (
            milliseconds(call, "working_time") or milliseconds(call.get("output"), "time") for call in solving
        )
        latency = _solving_time(sample) or _total(times)
    elif not solving and any(name.startswith("model_graded") for name in object_at(sample, "scores")):
        usages, latency = [object_at(sample, "output", "usage")], milliseconds(sample.get("output"), "time")
    costs = [amount(usage, "total_cost") for usage in usages]
    return {
        "cost_usd": None if None in costs else _total(costs),
        "latency_ms": None if any(call.get("cache") == "read" for call in solving) else latency,
        "input_tokens": _total(whole(usage, key) for usage in usages for key in _INPUT_TOKENS),
        "output_tokens": _total(whole(usage, "output_tokens") for usage in usages),
    }


def _total(numbers: Iterable[float | None]) -> float | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None


def _model_calls(sample: Row) -> tuple[list[Row], list[Row]]:
    """The solver's, and the scorers'. Older logs have steps where newer ones have spans."""
    solving: list[Row] = []
    grading: list[Row] = []
    scoring: set[str] = set()
    in_scoring_step = False
    for event in list_at(sample, "events"):
        kind, is_scorer = dig(event, "event"), dig(event, "type") in ("scorer", "scorers")
        if kind == "span_begin" and (is_scorer or str(event.get("parent_id")) in scoring):
            scoring.add(str(event.get("id")))
        elif kind == "step" and is_scorer:
            in_scoring_step = event.get("action") == "begin"
        elif kind == "model":
            is_grader = (
                in_scoring_step or str(event.get("span_id")) in scoring or event.get("role") == "grader"
            )
            (grading if is_grader else solving).append(event)
    return solving, grading


def _solving_time(sample: Row) -> float | None:
    """With the time that its tools took."""
    events = list_at(sample, "events")
    ids = [dig(event, "id") for event in events if dig(event, "type") == "solvers"][:1]
    ends = [dig(event, "timestamp") for event in events if dig(event, "id") in ids]
    try:
        start, end = map(datetime.fromisoformat, ends)
        return max((end - start).total_seconds() * 1000, 0)
    except (TypeError, ValueError):
        return None


def _reply(sample: Row, resolved: "partial[Any]") -> Any:
    """`completion` leaves out calls and reasoning, and older logs have none."""
    completion = resolved(dig(sample, "output", "completion"))
    message = object_at(sample, "output", "choices", 0, "message")
    reply = reply_of([{"role": "assistant"} | resolved(message)]) if message else None
    # A solver may have put something else in the completion, such as the answer that an agent submitted.
    if completion and (isinstance(reply, str | None) or final_answer(reply) != completion):
        return completion
    return completion if reply is None else reply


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
