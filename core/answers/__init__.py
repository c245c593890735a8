"""Reading what a model gave: its answer, its reasoning, and a conversation's turns and calls.

Readers, metrics, providers, judges and pages know vendors' shapes only through this package.
"""

from typing import Any, Literal

from core.answers.conversation import ToolCall, Turn, calls_of, reasoning_apart, turns_of
from core.answers.outputs import (
    Reading,
    answer_digest,
    answer_of,
    final_answer,
    is_plain,
    plain_input,
    plain_result,
    plain_turns,
    read_output,
    reasoning_of,
)
from core.answers.reasoning import REASONING_TAG
from core.values import Value, as_text, dig, list_at

__all__ = [
    "REASONING_TAG",
    "Reading",
    "ToolCall",
    "Turn",
    "answer_digest",
    "answer_of",
    "calls_of",
    "final_answer",
    "is_plain",
    "plain_input",
    "plain_result",
    "plain_turns",
    "read_output",
    "reasoning_apart",
    "reasoning_of",
    "turns_of",
]

Role = Literal["system", "user", "assistant"]

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
}
_TEXT_PARTS = ("text", "input_text", "output_text")
_REASONING_PARTS = ("reasoning", "thinking", "redacted_thinking")


def chat_words(value: Any) -> list[str]:
    """What each message of a chat says."""
    return [turn.text for turn in turns_of(value) if turn.content and turn.role != "tool"]


def is_chat(value: Value) -> bool:
    """Whether it is a list of messages, each with a `role`."""
    return isinstance(value, list) and all(isinstance(dig(item, "role"), str) for item in value)


def plain_chat(messages: Any) -> list[dict[str, Any]]:
    """A chat's roles, words and tool calls, without reasoning or the ids that differ from run to run."""
    return [
        {"role": one["role"].strip().lower(), "content": without_reasoning(one.get("content"))}
        | {key: one[key] for key in ("name", "tool_calls", "tool_call_id") if one.get(key)}
        for one in messages
    ]


def chat_to_send(given: Value) -> list[tuple[Role, str]]:
    """The turns of an input that is a chat with a user in it, or an object with those `messages` alone."""
    items: Any = given["messages"] if isinstance(given, dict) and given.keys() == {"messages"} else given
    if not is_chat(items) or not all("content" in one and one["role"].lower() in _ROLES for one in items):
        return []
    turns = [(_ROLES[one["role"].lower()], _written_out(one["content"])) for one in items]
    return turns if any(role == "user" for role, _ in turns) else []


def without_reasoning(content: Any) -> Any:
    """A message's content as text or, if some of its parts are not text, as parts."""
    if not isinstance(content, list):
        return content
    parts = [part for part in content if not _is_reasoning(part)]
    texts = [part.get("text") if dig(part, "type") in _TEXT_PARTS else part for part in parts]
    if all(isinstance(text, str) for text in texts):
        return "\n".join(texts)
    return [
        {"type": "text", "text": text} if isinstance(text, str) else part
        for text, part in zip(texts, parts, strict=True)
    ]


def reply_text(content: Value) -> str:
    """The text of a provider's reply, which may come in pieces, without its reasoning."""
    if isinstance(content, str):
        return content
    texts = (dig(part, "text") for part in list_at(content) if not _is_reasoning(part))
    return "".join(text for text in texts if isinstance(text, str))


def unwrap_text(part: Value) -> Value:
    """A part's text if it holds nothing else, and otherwise the part."""
    if isinstance(part, dict) and "text" in part and part.keys() <= {"type", "text"}:
        return part["text"] if part.get("type", "text") in _TEXT_PARTS else part
    return part


def _is_reasoning(part: Value) -> bool:
    # Gemini's parts have no type. An object of the user's own may have a `thought` too, but as text.
    return dig(part, "type") in _REASONING_PARTS or dig(part, "thought") is True


def _written_out(content: Value) -> str:
    parts = content if isinstance(content, list) else [content]
    return "\n".join(as_text(part.get("text", part) if isinstance(part, dict) else part) for part in parts)
