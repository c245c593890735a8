"""What a stored output says: its answer, apart from its reasoning and its vendor's packaging."""

import hashlib
import json
from typing import Any, NamedTuple

from core.answers.conversation import Turn, turns_of
from core.answers.reasoning import has_marks, split_reasoning
from core.spelt_values import parsed
from core.values import Value, as_text

# Gemini takes only an object for a result, so callers put theirs under one of these.
_RESULT_WRAPPERS = ("output", "result", "content", "response")
_CONVERSATION_SIGNS = ('"role"', '"from"', '"type"')


class Reading(NamedTuple):
    answer: Value
    """Text, the user's own JSON, or a conversation as `plain_turns` writes it."""
    reasoning: str = ""
    unfinished: bool = False
    """The reasoning never ended, so the output was cut off."""
    last_turn: Value = None
    """What the assistant said last, if the answer is a conversation."""


def read_output(output: Value) -> Reading:
    if isinstance(output, str):
        # A spreadsheet holds a conversation as JSON text.
        if _may_be_messages(output) and (reading := _conversation(parsed(output), in_text=True)):
            return reading
        return Reading(*split_reasoning(output))
    if reading := _conversation(output):
        return reading
    if not isinstance(output, dict):
        return Reading(output)
    # An agent's state holds its messages beside other things.
    inside = {
        key: reading
        for key, field in output.items()
        if isinstance(field, list) and (reading := _conversation(field)) and reading.last_turn is not None
    }
    reasoning = "\n\n".join(one.reasoning for one in inside.values() if one.reasoning)
    return Reading(output | {key: one.answer for key, one in inside.items()}, reasoning)


def answer_of(output: Value) -> Value:
    """What judges and reviewers get of a stored output."""
    return output if is_plain(output) else read_output(output).answer


def final_answer(output: Value) -> Value:
    """What metrics get: as `answer_of`, but of a conversation only the assistant's last turn."""
    if is_plain(output):
        return output
    reading = read_output(output)
    return reading.answer if reading.last_turn is None else reading.last_turn


def answer_digest(output: Value) -> str:
    """Equal for outputs that a reviewer could not tell apart, and empty for none."""
    if output is None:
        return ""
    if is_plain(output):
        text = as_text(output)
    elif (reading := read_output(output)).last_turn is None:
        text = as_text(reading.answer)
    else:
        text = json.dumps(reading.answer, sort_keys=True)
    return hashlib.blake2b(text.strip().encode(), digest_size=16).hexdigest()


def reasoning_of(output: Value, details: dict[str, Any] | None) -> str | None:
    """From beside a stored output, where a provider sent it apart, or else from inside it."""
    apart: str | None = details.get("reasoning") if details else None
    return apart or (None if is_plain(output) else read_output(output).reasoning or None)


def is_plain(output: Value) -> bool:
    """Whether it is text that is all answer, at a glance."""
    if type(output) is not str or has_marks(output):
        return False
    return output[:1] not in "[{" or not _may_be_messages(output)


def plain_input(given: Value) -> Value:
    """An input or a reference for judges and reviewers, which is changed only if it is a conversation."""
    turns = [] if isinstance(given, str) else turns_of(given)
    if any(turn.role == "user" or turn.calls for turn in turns):
        return [turn.rest | plain for turn, plain in zip(turns, plain_turns(turns), strict=True)]
    return given


def plain_turns(turns: list[Turn]) -> list[dict[str, Value]]:
    """One spelling for every format, which `turns_of` reads back. Only what all of them can say is kept."""
    plain = []
    for turn in turns:
        content = plain_result(turn.content) if turn.role == "tool" else turn.content
        message: dict[str, Value] = {"role": turn.role}
        if turn.name:
            message["name"] = turn.name
        message["content"] = content.strip() if isinstance(content, str) else content
        if turn.calls:
            message["tool_calls"] = [{"name": call.name, "arguments": call.arguments} for call in turn.calls]
        plain.append(message)
    return plain


def plain_result(content: Value) -> Value:
    content = parsed(content)
    while isinstance(content, dict) and len(content) == 1 and next(iter(content)) in _RESULT_WRAPPERS:
        content = parsed(next(iter(content.values())))
    return content if isinstance(content, dict | list) else as_text(content)


def _may_be_messages(text: str) -> bool:
    return text[:1] in "[{" and any(sign in text for sign in _CONVERSATION_SIGNS)


def _conversation(value: Value, *, in_text: bool = False) -> Reading | None:
    is_no_message = isinstance(value, dict) and not value.keys() & {"role", "messages", "choices"}
    if in_text and is_no_message:
        return None  # More likely the JSON that the model was asked for than a part of a message.
    turns = turns_of(value)
    replies = [turn for turn in turns if turn.role == "assistant"]
    if not replies:
        return None
    last = replies[-1]
    reasoning = "\n\n".join(turn.reasoning for turn in replies if turn.reasoning)
    if len(turns) == 1 and not last.calls:
        return Reading(last.content, reasoning, last.unfinished)
    answer: Value = list(plain_turns(turns))
    return Reading(answer, reasoning, last.unfinished, last.content)
