"""The OpenAI Batch API's input, output and error files, which `custom_id` joins."""

import re
from functools import partial
from typing import Any

from core.values import dig, list_at
from evaluations.readers import cells
from evaluations.readers.problems import Fault, quote
from evaluations.readers.tools.export import UNCLAIMED, Export, Row
from evaluations.readers.tools.fields import ending, messages, object_at, reply_of, required, whole
from evaluations.readers.tools.files import ExportFile

NAME = "OpenAI Batch"

_DATE = re.compile(r"-\d{4}-\d\d-\d\d$")


def recognises(first: dict[str, Any]) -> bool:
    if "custom_id" not in first:
        return False
    return bool(object_at(first, "body") or object_at(first, "response") or object_at(first, "error"))


def read(file: ExportFile, export: Export) -> None:
    requested: set[str | None] = set()
    export.each(file.records(), partial(_take, export, requested))
    if len(requested) == 1:
        export.requested_model = requested.pop()
    results = [row for _, row in export.rows if "candidate" in row]
    names = _candidate_names(export, {row["candidate"] for row in results} - {None})
    for row in results:
        row["candidate"] = names[row["candidate"]]


def _candidate_names(export: Export, models: set[str]) -> dict[str | None, str]:
    """A reply names a dated snapshot of the model that was asked for. A failure names none."""
    if len(models) <= 1 and (given := export.given_names(1)):
        return dict.fromkeys([*models, None], given[0])
    undated = {model: _DATE.sub("", model) or model for model in sorted(models)}
    names = undated if len(set(undated.values())) == len(models) else {model: model for model in models}
    only = next(iter(names.values())) if len(names) == 1 else export.requested_model
    for model, name in names.items():
        if name != model:
            export.snapshots[name] = model
            export.notes.append(f"Took the replies of {quote(model)} as the candidate {quote(name)}.")
    return {None: only or UNCLAIMED} | dict(names.items())


def _take(export: Export, requested: set[str | None], line: Row) -> None:
    case = required(line, "custom_id")
    if request := object_at(line, "body"):
        requested.add(cells.name(request.get("model"), "model"))
        export.add({"id": case, "input": _input(request)})
    elif error := _error(line):
        export.add({"id": case, "candidate": None, "output": None, "error": error})
    else:
        body = object_at(line, "response", "body")
        usage = object_at(body, "usage")
        row = {"id": case, "candidate": cells.name(body.get("model"), "model")}
        # A request for several choices is billed once.
        tokens = {
            "input_tokens": usage.get("prompt_tokens", usage.get("input_tokens")),
            "output_tokens": usage.get("completion_tokens", usage.get("output_tokens")),
        }
        for number, (reply, reason) in enumerate(_replies(body), 1):
            outcome = {"pass": number, "output": reply, "error": ending(reason)}
            export.add(row | outcome | (tokens if number == 1 else {}))


def _input(request: Row) -> Any:
    if "messages" in request:
        return messages(request["messages"], "messages")
    given = request.get("input", request.get("prompt"))
    if given is None:
        raise Fault("has no 'messages', 'input' or 'prompt'", "body")
    if isinstance(given, list) and all(dig(item, "role") for item in given):
        given = messages(given, "input")
    if instructions := request.get("instructions"):
        turns = given if isinstance(given, list) else [{"role": "user", "content": given}]
        return [{"role": "system", "content": instructions}, *turns]
    return given


def _error(line: Row) -> Any:
    error = line.get("error") or dig(line, "response", "body", "error")
    status = whole(line.get("response"), "status_code")
    if error:
        return dig(error, "message") or error
    return None if status in (200, None) else f"HTTP {status}"


def _replies(body: Row) -> list[tuple[Any, Any]]:
    """With why each ended. A refusal or a tool call is a reply too."""
    if choices := list_at(body, "choices"):
        return [(_reply(choice), dig(choice, "finish_reason")) for choice in choices]
    if "output" not in body:
        raise Fault("holds no reply. Only chat completions, completions and responses are read", "response")
    items = [
        {"role": "assistant"} | one if dig(one, "type") == "message" else one
        for one in list_at(body, "output")
        if dig(one, "type") != "reasoning" or one.get("summary") or one.get("content")
    ]
    return [(reply_of(items), dig(body, "incomplete_details", "reason"))]


def _reply(choice: Any) -> Any:
    message = object_at(choice, "message")
    return reply_of([{"role": "assistant"} | message]) if message else dig(choice, "text")
