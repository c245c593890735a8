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
from core.values import Value, dig, list_at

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

_TEXT_PARTS = ("text", "input_text", "output_text")
_REASONING_PARTS = ("reasoning", "thinking", "redacted_thinking")


def chat_words(value: Any) -> list[str]:
    """What each message of a chat says."""
    return [turn.text for turn in turns_of(value) if turn.content and turn.role != "tool"]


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
