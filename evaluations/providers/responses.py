"""OpenAI's Responses API, for the models that speak nothing else and the recipes that ask for it."""

from collections.abc import Iterator
from typing import Any

from core.answers import reply_text
from core.values import as_text, dig, list_at
from evaluations.providers.calls import Call, Cause, MediaPart, Message, Reply, Tokens, Unfit
from evaluations.providers.protocol import (
    SCHEMA,
    Post,
    Server,
    bearer,
    conversation,
    count_at,
    data_url,
    put,
    settle,
    start_post,
    text_at,
)

_PLACES = {
    **{name: name for name in ("temperature", "top_p", "service_tier", "api")},
    "max_tokens": "max_output_tokens",
    "effort": "reasoning.effort",
    "verbosity": "text.verbosity",
    "response_format": "text.format",
}
_ENDINGS: dict[str, Cause | None] = {
    "completed": None,
    "max_output_tokens": "truncated",
    "content_filter": "refused",
    "refusal": "refused",
}


def write(server: Server, call: Call, without: set[str]) -> Post:
    post = start_post(call, _PLACES, without, path="/responses", headers=bearer(server))
    post.body.pop("api", None)
    post.settings["api"] = "responses"
    system, turns = conversation(call)
    items = [item for turn, media in turns for item in _items(turn, media)]
    # Unlike a chat completion, a response is kept by OpenAI unless it is told not to.
    post.body |= {"model": call.model, "input": items, "store": False}
    if system:
        post.body["instructions"] = system
    schema = dig(post.body, "text", "format", "json_schema")
    if SCHEMA in post.settings:
        schema = {"name": "reply", "strict": True, "schema": call.reply_schema}
    if isinstance(schema, dict):
        put(post.body, "text.format", {"type": "json_schema", **schema})
    tools, mode, forced = post.toolbox
    if tools:
        # Here a tool is strict unless it says otherwise.
        post.body["tools"] = [
            {"type": "function", "strict": False} | one.declared("parameters") for one in tools
        ]
    if mode:
        post.body["tool_choice"] = {"type": "function", "name": forced} if forced else mode
    return post


def _items(turn: Message, media: list[MediaPart]) -> Iterator[dict[str, Any]]:
    if turn.answers:
        yield {"type": "function_call_output", "call_id": turn.answers.id, "output": turn.text}
    elif media:
        words = [{"type": "input_text", "text": turn.text}] if turn.text else []
        yield {"role": turn.role, "content": [*words, *map(_part, media)]}
    elif turn.text or not turn.calls:
        yield {"role": turn.role, "content": turn.text}
    for use in turn.calls:
        yield {
            "type": "function_call",
            "call_id": use.id,
            "name": use.name,
            "arguments": as_text(use.arguments),
        }


def _part(part: MediaPart) -> dict[str, Any]:
    if not part.mime_type.startswith("image/"):
        raise Unfit(f"the Responses API takes images, and not {part.mime_type}")
    return {
        "type": "input_image",
        "detail": "auto",
        "image_url": data_url(part),
    }


def read(call: Call, document: Any) -> Reply:
    usage, items = dig(document, "usage"), list_at(document, "output")
    reply = Reply(
        served_model=text_at(document, "model"),
        tokens=Tokens(
            input=count_at(usage, "input_tokens"),
            output=count_at(usage, "output_tokens"),
            cache_read=count_at(usage, "input_tokens_details", "cached_tokens"),
            cache_write=count_at(usage, "input_tokens_details", "cache_write_tokens"),
            reasoning=count_at(usage, "output_tokens_details", "reasoning_tokens"),
        ),
    )
    parts = [part for item in items if dig(item, "type") == "message" for part in list_at(item, "content")]
    if refusal := "".join(text_at(part, "refusal") or "" for part in parts):
        return settle(reply, refusal, "refusal", _ENDINGS)
    turn = [
        part
        for item in items
        for part in (list_at(item, "content") if dig(item, "type") == "message" else [item])
    ]
    reason = text_at(document, "incomplete_details", "reason") or text_at(document, "status")
    return settle(
        reply,
        reply_text(parts),
        reason,
        _ENDINGS,
        None if call.judge else {"role": "assistant", "content": turn},
    )
