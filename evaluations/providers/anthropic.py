"""Anthropic's messages."""

from typing import Any

from core.answers import reply_text
from core.values import dig, list_at
from evaluations.providers.calls import Call, Cause, MediaPart, Message, Reply, Tokens, Unfit
from evaluations.providers.protocol import (
    SCHEMA,
    Post,
    Server,
    as_object,
    conversation,
    count_at,
    encoded,
    put,
    settle,
    start_post,
    text_at,
    total,
    with_results_together,
)

VERSION = "2026-10-21"
# The only version that takes a temperature, and then for older models alone.
SAMPLING_VERSION = "2023-06-01"
# A cap is required, and reasoning spends it.
DEFAULT_MAX_TOKENS = 8192

_SAMPLING = ("temperature", "top_p", "top_k")
_PLACES = {
    **{name: name for name in (*_SAMPLING, "max_tokens", "thinking")},
    "stop": "stop_sequences",
    "effort": "output_config.effort",
}
_ENDINGS: dict[str, Cause | None] = {
    "end_turn": None,
    "stop_sequence": None,
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "refusal": "refused",
    "schema_enforcement_failed": "server_error",
}


def _headers(server: Server) -> dict[str, str]:
    return {"x-api-key": server.key or "", "anthropic-version": VERSION}


def write(server: Server, call: Call, without: set[str]) -> Post:
    if call.transcribe:
        raise Unfit("it has no speech to text")
    post = start_post(call, _PLACES, without, path="/v1/messages", headers=_headers(server))
    if any(name in post.settings for name in _SAMPLING):
        post.headers["anthropic-version"] = SAMPLING_VERSION
    system, turns = conversation(call)
    messages = with_results_together(turns, _message, _result, "content")
    cap = post.settings.setdefault("max_tokens", DEFAULT_MAX_TOKENS)
    if (count_at(post.settings, "thinking", "budget_tokens") or 0) >= (count_at(cap) or DEFAULT_MAX_TOKENS):
        raise Unfit(f"the budget of 'thinking' must be under 'max_tokens', which is {cap}")
    tools, mode, forced = post.toolbox
    if tools:
        post.body["tools"] = [one.declared("input_schema") for one in tools]
    if mode:
        by_mode = {"type": "any" if mode == "required" else mode}
        post.body["tool_choice"] = {"type": "tool", "name": forced} if forced else by_mode
    post.body |= {"model": call.model, "messages": messages, "max_tokens": cap}
    if system:
        post.body["system"] = system
    if SCHEMA in post.settings:
        put(post.body, "output_config.format", {"type": "json_schema", "schema": call.reply_schema})
    return post


def _message(turn: Message, media: list[MediaPart]) -> dict[str, Any]:
    words = [{"type": "text", "text": turn.text}] if turn.text else []
    uses = [
        {"type": "tool_use", "id": use.id, "name": use.name, "input": as_object(use.arguments)}
        for use in turn.calls
    ]
    content = [*map(_part, media), *words, *uses] if media or uses else turn.text
    return {"role": turn.role, "content": content}


def _result(turn: Message) -> dict[str, Any]:
    result = {"type": "tool_result", "tool_use_id": turn.answers and turn.answers.id, "content": turn.text}
    return result | ({"is_error": True} if turn.failed else {})


def _part(part: MediaPart) -> dict[str, Any]:
    if not part.mime_type.startswith("image/"):
        raise Unfit(f"it takes images, and not {part.mime_type}")
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": part.mime_type, "data": encoded(part)},
    }


def read(server: Server, call: Call, document: Any) -> Reply:
    usage = dig(document, "usage")
    cache_read = count_at(usage, "cache_read_input_tokens")
    cache_write = count_at(usage, "cache_creation_input_tokens")
    tokens = Tokens(
        input=total(count_at(usage, "input_tokens"), cache_read, cache_write),
        output=count_at(usage, "output_tokens"),
        cache_read=cache_read,
        cache_write=cache_write,
        reasoning=count_at(usage, "output_tokens_details", "thinking_tokens"),
    )
    content = list_at(document, "content")
    turn = None if call.judge else {"role": "assistant", "content": content}
    reply = Reply(served_model=text_at(document, "model"), tokens=tokens)
    return settle(reply, reply_text(content), text_at(document, "stop_reason"), _ENDINGS, turn)


def listing(server: Server) -> tuple[str, dict[str, str]]:
    return "/v1/models?limit=1000", _headers(server)
