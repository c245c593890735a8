"""What the protocols share: a server, a request to it, and reading JSON that may hold anything."""

import base64
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple, Protocol

from core.answers import calls_of, read_output, reasoning_apart
from core.values import Value, as_text, dig
from evaluations.providers.calls import Call, Cause, MediaPart, Message, Reply, Unfit
from evaluations.providers.tools import Toolbox, read_toolbox

SCHEMA = "reply_schema"
CHAT = "chat_completions"
"""As an optional setting: a model that refuses it is asked through the Responses API."""
_TOOLS = ("tools", "tool_choice")
_CALLS_ENDINGS = ("tool_calls", "function_call", "tool_use")
_ALIASES = {
    "max_completion_tokens": "max_tokens",
    "max_output_tokens": "max_tokens",
    "reasoning_effort": "effort",
    "stop_sequences": "stop",
}


@dataclass(frozen=True)
class Server:
    provider: str
    protocol: "Speaker"
    url: str = field(repr=False)
    key: str | None = field(default=None, repr=False)
    key_variable: str | None = None
    relocated: bool = False
    """The operator gave the address, so anything may be behind it."""


@dataclass(slots=True)
class Post:
    path: str
    body: dict[str, Any]
    settings: dict[str, Any]
    headers: dict[str, str]
    optional: tuple[str, ...] = ()
    """The settings to do without if the server refuses them."""
    file: tuple[str, bytes, str] | None = None
    """With a file, `body` is sent as a form."""

    @property
    def toolbox(self) -> Toolbox:
        return read_toolbox(*map(self.settings.get, _TOOLS))


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes


class Speaker(Protocol):
    """A protocol's module. `without` names the optional settings that the model has refused."""

    def write(self, server: Server, call: Call, without: set[str]) -> Post: ...
    def read(self, server: Server, call: Call, document: Any) -> Reply: ...
    def listing(self, server: Server) -> tuple[str, dict[str, str]] | None: ...


def bearer(server: Server) -> dict[str, str]:
    return {"authorization": f"Bearer {server.key}"} if server.key else {}


def settings_of(call: Call) -> dict[str, Any]:
    """The call's parameters, each under the one name that is used for it here."""
    return {_ALIASES.get(name, name): value for name, value in call.parameters.items()}


def start_post(
    call: Call, places: Mapping[str, str], without: set[str], *, path: str, headers: dict[str, str]
) -> Post:
    """A request that holds the call's parameters, each at its dotted place in the body."""
    settings = settings_of(call)
    if len(settings) < len(call.parameters):
        raise Unfit("two of its parameters are names for one setting")
    taken = [*places, *(() if call.transcribe else _TOOLS)]
    if unknown := [name for name in settings if name not in taken]:
        raise Unfit(f"the parameter {unknown[0]!r} would not reach the model. It takes {', '.join(taken)}")
    optional = []
    if call.judge and "temperature" not in settings and "temperature" not in without:
        settings["temperature"] = 0
        optional.append("temperature")
    if isinstance(settings.get("stop"), str):
        settings["stop"] = [settings["stop"]]
    body: dict[str, Any] = {}
    for name, value in settings.items():
        if name in places:
            put(body, places[name], value)
    if call.reply_schema and SCHEMA not in without:
        settings[SCHEMA] = True
        optional += [SCHEMA] if call.judge else []
    return Post(path, body, settings, headers, tuple(optional))


def put(body: dict[str, Any], place: str, value: object) -> None:
    *parents, name = place.split(".")
    for parent in parents:
        body = body.setdefault(parent, {})
    body[name] = value


def conversation(call: Call) -> tuple[str, list[tuple[Message, list[MediaPart]]]]:
    """The system text, and the other turns with the media that each carries."""
    system = [call.system, *(turn.text for turn in call.messages if turn.role == "system")]
    turns = [turn for turn in call.messages if turn.role != "system"]
    if call.text or not turns or (call.media and turns[-1].role != "user"):
        turns.append(Message("user", call.text))
    earlier: list[tuple[Message, list[MediaPart]]] = [(turn, []) for turn in turns[:-1]]
    return "\n\n".join(filter(None, system)), [*earlier, (turns[-1], list(call.media))]


def with_results_together(
    turns: list[tuple[Message, list[MediaPart]]],
    said: Callable[[Message, list[MediaPart]], dict[str, Any]],
    result: Callable[[Message], dict[str, Any]],
    key: str,
) -> list[dict[str, Any]]:
    """For a protocol in which neighbouring results are parts, under `key`, of one turn of the user's."""
    messages: list[dict[str, Any]] = []
    for are_results, run in groupby(turns, lambda one: one[0].answers is not None):
        if are_results:
            messages.append({"role": "user", key: [result(turn) for turn, _ in run]})
        else:
            messages += [said(*one) for one in run]
    return messages


def as_object(value: Value, key: str = "input") -> Value:
    """For a protocol that takes only an object as a call's arguments or its result."""
    return value if isinstance(value, dict) else {key: value}


def encoded(part: MediaPart) -> str:
    return base64.b64encode(part.data).decode()


def data_url(part: MediaPart) -> str:
    return f"data:{part.mime_type};base64,{encoded(part)}"


def to_json(value: object) -> bytes:
    # A lone surrogate has no UTF-8, and its backslash form is its JSON escape.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def from_json(content: bytes) -> Any:
    """`None` for anything that is not JSON."""
    try:
        return json.loads(content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def text_at(value: Any, *path: str | int) -> str | None:
    found = dig(value, *path)
    return found if isinstance(found, str) else None


def amount_at(value: Any, *path: str | int) -> float | None:
    found = dig(value, *path)
    return float(found) if type(found) in (int, float) and 0 <= found < 2**31 else None


def count_at(value: Any, *path: str | int) -> int | None:
    found = amount_at(value, *path)
    return None if found is None else int(found)


def total(*counts: int | None) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def settle(
    reply: Reply, text: str, reason: str | None, endings: Mapping[str, Cause | None], message: Any = None
) -> Reply:
    """Only a reply that ended well, with words or calls, is an answer. `endings` maps good ones to `None`.

    `message` is a candidate's whole turn, in its vendor's form. A judge has none, as only its words are read.
    """
    cause, answer = endings.get(reason or "", "no_answer"), text
    if message:
        reply.reasoning, words = reasoning_apart(message), read_output(text)
        if calls_of(message) and (cause is None or reason in _CALLS_ENDINGS):
            whole = read_output(message)
            reply.value, reply.text, reply.reasoning = (
                whole.answer,
                as_text(whole.answer),
                whole.reasoning or None,
            )
            return reply
        if cause is None and words.unfinished:
            cause, reason = "truncated", f"{reason}, inside its reasoning"
        answer = as_text(words.answer)
    if cause is None and answer.strip():
        reply.text = text
        return reply
    what = {
        None: "The reply was empty",
        "truncated": "The reply was truncated at the token limit",
        "refused": "The model refused, or its reply was filtered",
    }.get(cause, "The model gave no finished answer")
    reply.error = f"{what} (finish reason: {reason or 'none given'})."
    reply.cause, reply.truncated, reply.partial_text = (
        cause or "no_answer",
        cause == "truncated",
        text or None,
    )
    return reply
