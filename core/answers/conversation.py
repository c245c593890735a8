"""A conversation's turns, calls and results, whichever vendor's format they came in."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from core.answers.parts import (
    ARGUMENT_KEYS,
    SPEAKER_KEYS,
    TEXT_PARTS,
    is_bare_call,
    is_call,
    is_part,
    is_picture,
    is_reasoning,
    is_result,
    kind_of,
    public_part,
    text_of,
    thought_of,
    word_at,
)
from core.answers.reasoning import has_marks, split_reasoning
from core.media import without_media
from core.spelt_values import parsed
from core.values import Value, as_text, dig, list_at

_ROLES = {
    name: role
    for role, names in {
        "system": "system developer systemmessage",
        "user": "user human humanmessage",
        "assistant": "assistant model ai gpt aimessage aimessagechunk function_call",
        "tool": "tool function observation ipython toolmessage",
    }.items()
    for name in names.split()
}
_SPEAKERS = ("user", "assistant", "system")
_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking", "reasoning_details")
_CONTENT_KEYS = ("content", "parts", "value", "text")
_CALL_KEYS = ("tool_calls", "invalid_tool_calls", "function_call")
# What vendors put on a message beside its words. Any other field is the user's own.
_VENDOR_KEYS = frozenset(
    "additional_kwargs annotations artifact audio cache_control example finish_reason id is_error model name "  # noqa: SIM905
    "phase reasoning reasoning_content reasoning_details refusal response_metadata status stop_reason "
    "stop_sequence thinking tool_call_id type usage usage_metadata".split()
).union(_CALL_KEYS)


@dataclass(slots=True)
class ToolCall:
    name: str
    arguments: Value
    """An object, unless the model wrote something that is not JSON."""
    id: str = field(default="", compare=False)
    """As it came, to find its result by. It names the vendor, so it is never shown."""


@dataclass(slots=True)
class Turn:
    role: str
    """`system`, `user`, `assistant` or `tool`. Any other speaker is as typed."""
    content: Value = ""
    """Text, or a list of texts and of parts that are not text. A tool's result is as it came."""
    calls: list[ToolCall] = field(default_factory=list)
    name: str = ""
    call: ToolCall | None = None
    """The earlier call that a tool's turn answers."""
    call_id: str = field(default="", compare=False)
    failed: bool = field(default=False, compare=False)
    reasoning: str = field(default="", compare=False)
    unfinished: bool = field(default=False, compare=False)
    """Its reasoning never ended."""
    rest: dict[str, Value] = field(default_factory=dict)
    """Fields that no vendor defines."""

    @property
    def text(self) -> str:
        if isinstance(self.content, list) and self.role != "tool":
            return "\n".join(map(as_text, self.content))
        return as_text(self.content)


def turns_of(value: Value) -> list[Turn]:
    """Empty unless the value is messages, or a message's parts, and nothing else.

    Each result is a turn of its own, and results are in the order of their calls.
    """
    items = _items(value)
    if any(map(is_part, items)) and all(is_part(item) or is_picture(item) for item in items):
        items = [{"role": "assistant", "content": items}]
    turns: list[Turn] = []
    for item in items:
        if plain := _plain_turn(item):
            found = [plain]
        elif message := _message(item):
            found = _turns(message)
        else:
            return []
        for turn in found:
            if turns and _continues(turns[-1], turn):
                _merge(turns[-1], turn)
            else:
                turns.append(turn)
    return _with_results_matched(turns) if any(turn.role == "tool" for turn in turns) else turns


def calls_of(value: Value) -> list[ToolCall]:
    """Every call of a conversation, or of bare calls such as `[{"name": …, "arguments": …}]`."""
    value = parsed(value)
    if turns := turns_of(value):
        return [call for turn in turns for call in turn.calls]
    items: list[Any] = list_at(value, "tool_calls") or (value if isinstance(value, list) else [value])
    return [_call(item) for item in items] if all(map(is_bare_call, items)) else []


def chat_words(value: Any) -> list[str]:
    """What each message of a chat says."""
    return [turn.text for turn in turns_of(value) if turn.content and turn.role != "tool"]


def reasoning_apart(message: Any) -> str | None:
    """The reasoning that a message has in parts or fields of its own."""
    parts = list_at(message, "content") or list_at(message, "parts")
    found = (
        list(filter(is_reasoning, parts)),
        *(map(message.get, _REASONING_KEYS) if isinstance(message, dict) else ()),
        dig(message, "additional_kwargs", "reasoning_content"),
    )
    return next(filter(None, map(thought_of, filter(None, found))), None)


def _items(value: Any) -> list[Any]:
    """A list, one message, or what a whole request or response holds."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else []
    for key in ("messages", "conversations", "contents"):
        if list_at(value, key) and value.keys() <= {key, "system"}:
            system = [{"role": "system", "content": value["system"]}] if value.get("system") else []
            return [*system, *value[key]]
    if value.get("object") == "response":
        return list_at(value, "output")
    message = dig(value, "choices", 0, "message") or dig(value, "candidates", 0, "content") or value
    found = _message(message)
    is_reply = _role(found) == "assistant" if found else is_part(message) and message.keys() != {"text"}
    return [message] if is_reply else []


def _plain_turn(item: Any) -> Turn | None:
    """A short cut for most messages, which hold a speaker's words and nothing else."""
    if isinstance(item, dict) and len(item) == 2 and (role := item.get("role")) in _SPEAKERS:
        words = item.get("content")
        if isinstance(words, str) and not has_marks(words):
            return Turn(role, words)
    return None


def _message(item: Any) -> dict[str, Any] | None:
    """The item with a `role` and a `content`, if it is a message."""
    if not isinstance(item, dict):
        return None
    if item.get("lc") and isinstance(item.get("kwargs"), dict) and list_at(item, "id"):
        item = {"type": item["id"][-1]} | item["kwargs"]
    elif item.keys() == {"type", "data"} and isinstance(item["data"], dict):
        item = item["data"] | {"type": item["type"]}
    rest = dict(item)
    speaker = next((rest.pop(key) for key in SPEAKER_KEYS if key in rest), None)
    kind = kind_of(item)
    if speaker is None and kind.lower() in _ROLES and "content" in item:
        speaker = kind
    elif speaker is None and kind not in TEXT_PARTS and is_part(item):
        # The Responses API lists calls, results and reasoning beside the messages.
        return {"role": "assistant", "content": [item]} if kind else None
    key = next((key for key in _CONTENT_KEYS if key in rest), None)
    if not isinstance(speaker, str) or not (key or any(map(rest.get, (*_CALL_KEYS, "refusal")))):
        return None
    content = rest.pop(key) if key else None
    if speaker == "function_call" and (calls := calls_of(content)):
        rest["tool_calls"], content = [{"name": one.name, "arguments": one.arguments} for one in calls], None
    return rest | {"role": speaker, "content": [content] if is_part(content) else content}


def _role(message: dict[str, Any]) -> str:
    speaker: str = message["role"]
    return _ROLES.get(speaker.strip().lower(), speaker)


def _turns(message: dict[str, Any]) -> list[Turn]:
    """The results that a message carries, and then what it says."""
    role, content = _role(message), message["content"]
    parts = content if isinstance(content, list) else [] if content is None else [content]
    results = [_result(part) for part in parts if is_result(part)]
    if role == "tool":
        return results or [_result(message)]
    rest = {key: value for key, value in message.items() if key not in ("role", "content")}
    if role not in _ROLES.values():
        return [Turn(role, content, rest=rest)]
    extra = message.get("additional_kwargs")
    # LangChain repeats a message's calls in its content and in `additional_kwargs`.
    calls = _listed_calls(message) or list(filter(is_call, parts)) or _listed_calls(extra)
    said = _said([part for part in parts if not is_result(part)], role)
    if not isinstance(content, list | str | None):
        said = content
    turn = Turn(
        role,
        word_at(message, "refusal") if said == "" else said,
        [_call(call) for call in calls],
        word_at(message, "name"),
        rest={key: value for key, value in rest.items() if key not in _VENDOR_KEYS},
    )
    if role == "assistant":
        thoughts = [reasoning_apart(message)]
        turn.unfinished = any(thoughts) and turn.content == "" and not calls
        if isinstance(turn.content, str) and turn.content:
            turn.content, thought, turn.unfinished = split_reasoning(turn.content)
            thoughts.append(thought)
        turn.reasoning = "\n\n".join(filter(None, thoughts))
    return results if results and turn.content == "" and not calls else [*results, turn]


def _said(parts: list[Any], role: str) -> Value:
    """Text, unless some part is neither words, reasoning nor a call."""
    if len(parts) == 1 and isinstance(parts[0], str):
        return parts[0]
    said: list[Any] = []
    # A reply is cut into parts anywhere, even inside a word. A prompt's parts are paragraphs.
    glue = "" if role == "assistant" else "\n"
    runs_on = False
    for part in parts:
        if is_reasoning(part) or is_call(part):
            runs_on = False
        elif (text := text_of(part)) is None:
            said.append(public_part(part))
        elif said and isinstance(said[-1], _Words):
            said[-1] += [glue if runs_on else "\n", text]
            runs_on = True
        else:
            said.append(_Words([text]))
            runs_on = True
    said = ["".join(part) if isinstance(part, _Words) else part for part in said]
    return "".join(said) if all(isinstance(part, str) for part in said) else said


class _Words(list[str]):
    """Neighbouring parts that are text."""


def _listed_calls(message: Any) -> list[Any]:
    if not isinstance(message, dict) or message.keys().isdisjoint(_CALL_KEYS):
        return []
    calls = [*list_at(message, "tool_calls"), *list_at(message, "invalid_tool_calls")]
    return [call for call in calls or [dig(message, "function_call")] if isinstance(call, dict)]


def _call(part: dict[str, Any]) -> ToolCall:
    inside = map(part.get, ("function", "custom", "functionCall", "function_call"))
    call = next((one for one in inside if isinstance(one, dict)), part)
    arguments = parsed(next((call[key] for key in (*ARGUMENT_KEYS, "action") if key in call), None))
    return ToolCall(
        word_at(call, "name", "function", "type"),
        {} if arguments in (None, "") else arguments,
        word_at(part, "call_id", "id") or word_at(call, "id"),
    )


def _result(part: dict[str, Any]) -> Turn:
    inside = part.get("functionResponse") or part.get("function_response")
    result = inside if isinstance(inside, dict) else part
    content = next((result[key] for key in ("content", "output", "response", "result") if key in result), "")
    if isinstance(content, list) and any(kind_of(one) in TEXT_PARTS for one in content):
        content = _said(content, "tool")
    return Turn(
        "tool",
        "" if content is None else content,
        name=word_at(result, "name"),
        call_id=word_at(result, "tool_call_id", "tool_use_id", "call_id", "id"),
        failed=result.get("is_error") is True or result.get("status") == "error",
    )


def _continues(earlier: Turn, turn: Turn) -> bool:
    """Some formats give one reply's reasoning, words and calls as items of their own."""
    return (
        earlier.role == turn.role == "assistant"
        and earlier.name == turn.name
        and "" in (earlier.content, turn.content)
    )


def _merge(earlier: Turn, turn: Turn) -> None:
    earlier.content = turn.content if earlier.content == "" else earlier.content
    earlier.calls += turn.calls
    earlier.rest |= turn.rest
    earlier.unfinished = turn.unfinished and earlier.content == "" and not earlier.calls
    if turn.reasoning:
        earlier.reasoning += f"\n\n{turn.reasoning}" if earlier.reasoning else turn.reasoning


def _with_results_matched(turns: list[Turn]) -> list[Turn]:
    """By id, else by name, else in order. Sorting them lets the ids go without losing which is whose."""
    waiting: dict[tuple[str, str], deque[int]] = {}
    calls: list[ToolCall] = []
    answered: set[int] = set()
    order: list[tuple[int, int]] = []
    for place, turn in enumerate(turns):
        if turn.role != "tool":
            order.append((place, -1))
            # Results follow the latest calls, unless an id says otherwise.
            fresh: dict[tuple[str, str], deque[int]] = {}
            for call in turn.calls:
                for key in (("id", call.id), ("name", call.name), ("any", "")):
                    fresh.setdefault(key, deque()).append(len(calls))
                calls.append(call)
            waiting |= fresh
            continue
        number = len(calls)
        wanted = [("id", turn.call_id)] if turn.call_id else []
        for key in (*wanted, ("name", turn.name) if turn.name else ("any", "")):
            queue = waiting.get(key, deque())
            while queue and queue[0] in answered:
                queue.popleft()
            if queue:
                answered.add(number := queue.popleft())
                turn.call, turn.name = calls[number], calls[number].name
                break
        order.append((order[-1][0] if order else 0, number))
    return [turns[place] for place in sorted(range(len(turns)), key=order.__getitem__)]


def preview(value: Value, characters: int, *, last_turn: bool = False) -> str:
    """The start of a value, on one line. Of a conversation, it is the turns' words.

    Cases from one chat start alike, and only their `last_turn` tells them apart.
    """
    if value is None:
        return ""
    value = without_media(value)
    if words := chat_words(value):
        value = words[-1] if last_turn else " · ".join(words)
    text = " ".join(as_text(value).split(maxsplit=characters)[:characters])
    return text if len(text) <= characters else f"{text[: characters - 1].rstrip()}…"
