"""The parts of a message: which are words, reasoning, calls or results, in each vendor's spelling."""

from typing import Any

from core.media import as_media
from core.values import Value, dig, list_at

SPEAKER_KEYS = ("role", "from", "speaker")
TEXT_PARTS = ("text", "input_text", "output_text")
_UNTYPED_TEXT_KEYS = {"text", "thought", "thoughtSignature", "thought_signature"}
_PART_KEYS = _UNTYPED_TEXT_KEYS.union(
    "annotations cache_control citations content data encrypted_content extras id index internal logprobs "  # noqa: SIM905
    "reasoning redacted refusal signature status summary thinking type".split()
)
_REASONING_PARTS = ("reasoning", "thinking", "redacted_thinking")
_CALL_PARTS = ("tool_use", "server_tool_use", "tool_call", "function_call", "custom_tool_call")
_RESULT_PARTS = ("tool_call_response", "function_call_output", "custom_tool_call_output")
ARGUMENT_KEYS = ("arguments", "args", "input", "parameters")
_PRIVATE_KEYS = ("id", "call_id", "tool_use_id", "signature", "thoughtSignature", "thought_signature")


def reply_text(content: Value) -> str:
    """The text of a provider's reply, which may come in pieces, without its reasoning."""
    if isinstance(content, str):
        return content
    texts = (dig(part, "text") for part in list_at(content) if not is_reasoning(part))
    return "".join(text for text in texts if isinstance(text, str))


def unwrap_text(part: Value) -> Value:
    """A part's text if it holds nothing else, and otherwise the part."""
    if isinstance(part, dict) and "text" in part and part.keys() <= {"type", "text"}:
        return part["text"] if part.get("type", "text") in TEXT_PARTS else part
    return part


def text_of(part: Any) -> str | None:
    if not isinstance(part, dict):
        return part if isinstance(part, str) else None
    text = None
    if kind_of(part) in (*TEXT_PARTS, "refusal"):
        text = part.get("text", part.get("content", part.get("refusal")))
    elif _given(part) <= _UNTYPED_TEXT_KEYS and not isinstance(part.get("thought"), str):
        text = part.get("text")
    return text if isinstance(text, str) else None


def thought_of(part: Any) -> str:
    if isinstance(part, list):
        return "\n\n".join(filter(None, map(thought_of, part)))
    if isinstance(part, dict):
        keys = ("thinking", "reasoning", "text", "content", "summary")
        return thought_of(next(filter(None, map(part.get, keys)), None))
    return part.strip() if isinstance(part, str) else ""


def is_part(part: Any) -> bool:
    """Whether it is a vendor's, and no object of the user's own that has the same `type`."""
    if not isinstance(part, dict) or not part.keys().isdisjoint(SPEAKER_KEYS):
        return False
    if text_of(part) is not None or is_reasoning(part):
        return {"type"} != _given(part) <= _PART_KEYS
    return is_call(part) or is_result(part)


def is_picture(part: Any) -> bool:
    return bool(as_media(part) or "image" in kind_of(part) or dig(part, "inlineData"))


def is_reasoning(part: Any) -> bool:
    # Gemini's parts have no type. An object of the user's own may have a `thought` too, but as text.
    return isinstance(part, dict) and (kind_of(part) in _REASONING_PARTS or part.get("thought") is True)


def is_call(part: Any) -> bool:
    if not isinstance(part, dict):
        return False
    kind = kind_of(part)
    return (
        (kind in _CALL_PARTS and bool(word_at(part, "name")))
        or (kind == "function" and dig(part, "function", "arguments") is not None)
        or bool(dig(part, "functionCall", "name") or dig(part, "function_call", "name"))
        # One that the vendor makes itself, such as the Responses API's `web_search_call`.
        or (kind.endswith("_call") and "id" in part and "status" in part)
    )


def is_bare_call(item: Any) -> bool:
    call = item.get("function", item) if isinstance(item, dict) else None
    return (
        isinstance(call, dict)
        and bool(word_at(call, "name"))
        and call.keys() <= {"name", "id", "type", *ARGUMENT_KEYS}
    )


def is_result(part: Any) -> bool:
    return isinstance(part, dict) and (
        (kind := kind_of(part)) in _RESULT_PARTS
        or kind.endswith("tool_result")
        or isinstance(part.get("functionResponse"), dict)
        or isinstance(part.get("function_response"), dict)
    )


def public_part(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    return {key: value for key, value in part.items() if key not in _PRIVATE_KEYS or not kind_of(part)}


def _given(part: dict[str, Any]) -> set[str]:
    """An SDK's dump names every field, with null in those that do not apply."""
    return {key for key, value in part.items() if value is not None}


def kind_of(part: Any) -> str:
    kind = part.get("type") if isinstance(part, dict) else None
    return kind if isinstance(kind, str) else ""


def word_at(fields: Any, *keys: str) -> str:
    if isinstance(fields, dict):
        for key in keys:
            if (word := fields.get(key)) and isinstance(word, str):
                return word
    return ""
