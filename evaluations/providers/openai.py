"""OpenAI's chat completions, and the ways in which compatible servers differ."""

import re
from typing import Any

from core.answers import reply_text
from core.values import as_text, dig
from evaluations.providers import responses, speech
from evaluations.providers.calls import Call, Cause, MediaPart, Message, Reply, Tokens, Unfit
from evaluations.providers.protocol import (
    CHAT,
    SCHEMA,
    Post,
    Server,
    amount_at,
    bearer,
    conversation,
    count_at,
    data_url,
    encoded,
    settle,
    start_post,
    text_at,
)

_SHARED = "temperature top_p max_tokens seed stop presence_penalty frequency_penalty response_format"
_HOSTED = "logit_bias verbosity service_tier api"
_OPEN = "top_k min_p logit_bias"
_OWN = {
    "openai": _HOSTED,
    "azure": _HOSTED,
    "ollama": "",
    "openrouter": f"{_OPEN} repetition_penalty verbosity",
    "vllm": f"{_OPEN} repetition_penalty chat_template_kwargs",
    "llamacpp": f"{_OPEN} repeat_penalty chat_template_kwargs",
}
_PLACES = {
    provider: {name: name for name in f"{_SHARED} {own}".split()} | {"effort": "reasoning_effort"}
    for provider, own in _OWN.items()
}
_ENDINGS: dict[str, Cause | None] = {
    "stop": None,
    # Together and TGI.
    "eos": None,
    "eos_token": None,
    "stop_sequence": None,
    "length": "truncated",
    "content_filter": "refused",
    "refusal": "refused",
}
_OPENAIS_OWN = re.compile(r"(chat)?gpt-\d|o\d")
_CONTEXT_SIZES = [2**power for power in range(11, 19)]


def write(server: Server, call: Call, without: set[str]) -> Post:
    if call.transcribe:
        return speech.write(server, call)
    if (api := call.parameters.get("api", "chat")) not in ("chat", "responses"):
        raise Unfit("the parameter 'api' must be chat or responses")
    if api == "responses" or CHAT in without:
        return responses.write(server, call, without)
    places = _PLACES.get(server.provider, _PLACES["vllm"])
    post = start_post(call, places, without, path="/chat/completions", headers=bearer(server))
    system, turns = conversation(call)
    messages: list[dict[str, Any]] = [{"role": "system", "content": system}] if system else []
    post.body |= {"model": call.model, "messages": messages + [chat_message(*turn) for turn in turns]}
    if not post.body.pop("api", None) and server.provider in ("openai", "azure"):
        post.optional += (CHAT,)
    tools, mode, forced = post.toolbox
    if tools:
        post.body["tools"] = [{"type": "function", "function": one.declared("parameters")} for one in tools]
    if mode:
        post.body["tool_choice"] = {"type": "function", "function": {"name": forced}} if forced else mode
    if SCHEMA in post.settings:
        schema = {"name": "reply", "strict": True, "schema": call.reply_schema}
        post.body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if "max_tokens" in post.body:
        cap = post.body.pop("max_tokens")
        names = _names_of_cap(server, call.model, without)
        post.body |= dict.fromkeys(names, cap)
        post.optional += names if len(names) > 1 else ()
    if server.provider == "openrouter" and call.parameters:
        # Otherwise it drops what a host cannot do, and says nothing.
        post.body["provider"] = {"require_parameters": True}
    return post


def chat_message(turn: Message, media: list[MediaPart]) -> dict[str, Any]:
    words = [{"type": "text", "text": turn.text}] if turn.text else []
    message: dict[str, Any] = {
        "role": turn.role,
        "content": [*words, *map(_part, media)] if media else turn.text,
    }
    if turn.answers:
        message["tool_call_id"] = turn.answers.id
    if turn.calls:
        message["content"] = turn.text or None
        message["tool_calls"] = [
            {
                "id": use.id,
                "type": "function",
                "function": {"name": use.name, "arguments": as_text(use.arguments)},
            }
            for use in turn.calls
        ]
    return message


def _names_of_cap(server: Server, model: str, without: set[str]) -> tuple[str, ...]:
    """OpenAI's reasoning models refuse the old name and Ollama ignores the new, so a stranger gets both."""
    if server.provider not in ("openai", "azure") and server.provider in _OWN:
        return ("max_tokens",)
    if server.provider == "azure" or not server.relocated or _OPENAIS_OWN.match(model):
        return ("max_completion_tokens",)
    return tuple(name for name in ("max_tokens", "max_completion_tokens") if name not in without) or (
        "max_tokens",
    )


def _part(part: MediaPart) -> dict[str, Any]:
    if part.mime_type.startswith("image/"):
        return {"type": "image_url", "image_url": {"url": data_url(part)}}
    if (ending := speech.EXTENSIONS.get(part.mime_type)) in ("wav", "mp3"):
        return {"type": "input_audio", "input_audio": {"data": encoded(part), "format": ending}}
    raise Unfit(f"it takes images, WAV and MP3, and not {part.mime_type}")


def read(server: Server, call: Call, document: Any) -> Reply:
    usage = dig(document, "usage")
    if call.transcribe:
        reply = speech.read(document)
    else:
        reply = (responses.read if "output" in document and "choices" not in document else _read_chat)(
            call, document
        )
    reply.service_tier = text_at(document, "service_tier") or text_at(call.parameters.get("service_tier"))
    if server.provider == "openrouter" and (cost := amount_at(usage, "cost")) is not None:
        upstream = amount_at(usage, "cost_details", "upstream_inference_cost") if usage.get("is_byok") else 0
        reply.cost_usd = None if upstream is None else cost + upstream
    if server.provider == "ollama" and reply.text and _was_cut(call, reply.tokens.input):
        reply.partial_text, reply.text, reply.cause = reply.text, None, "rejected"
        reply.error = f"Ollama cut the prompt to {reply.tokens.input} tokens. Raise OLLAMA_CONTEXT_LENGTH."
    return reply


def _was_cut(call: Call, tokens: int | None) -> bool:
    """Ollama gives no sign but a count that fills a context and is too low for the text."""
    if not tokens or call.characters < 5 * tokens:
        return False
    return any(0 <= size - tokens <= 8 for size in _CONTEXT_SIZES)


def _read_chat(call: Call, document: Any) -> Reply:
    usage, choice = dig(document, "usage"), dig(document, "choices", 0)
    reply = Reply(
        served_model=text_at(document, "model"),
        fingerprint=text_at(document, "system_fingerprint") or text_at(document, "provider"),
        tokens=Tokens(
            input=count_at(usage, "prompt_tokens"),
            output=count_at(usage, "completion_tokens"),
            cache_read=count_at(usage, "prompt_tokens_details", "cached_tokens"),
            cache_write=count_at(usage, "prompt_tokens_details", "cache_write_tokens"),
            reasoning=count_at(usage, "completion_tokens_details", "reasoning_tokens"),
            audio=count_at(usage, "prompt_tokens_details", "audio_tokens"),
        ),
    )
    if refusal := text_at(choice, "message", "refusal"):
        return settle(reply, refusal, "refusal", _ENDINGS)
    message = dig(choice, "message")
    turn = (
        {"role": "assistant", "content": None} | message
        if isinstance(message, dict) and not call.judge
        else None
    )
    return settle(
        reply, reply_text(dig(message, "content")), text_at(choice, "finish_reason"), _ENDINGS, turn
    )


def listing(server: Server) -> tuple[str, dict[str, str]]:
    return "/models", bearer(server)
