"""Gemini's generateContent."""

import re
from typing import Any
from urllib.parse import quote

from core.answers import reply_text
from core.spelt_values import parsed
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

_PLACES = {
    name: f"generationConfig.{place}"
    for name, place in {
        "temperature": "temperature",
        "top_p": "topP",
        "top_k": "topK",
        "max_tokens": "maxOutputTokens",
        "seed": "seed",
        "stop": "stopSequences",
        "presence_penalty": "presencePenalty",
        "frequency_penalty": "frequencyPenalty",
        "effort": "thinkingConfig.thinkingLevel",
        "thinking_budget": "thinkingConfig.thinkingBudget",
    }.items()
}
_FILTERS = """SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION MODEL_ARMOR
    IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION IMAGE_OTHER"""
_ENDINGS: dict[str, Cause | None] = {"STOP": None, "MAX_TOKENS": "truncated", "CONTINUATION": "truncated"}
_ENDINGS.update(dict.fromkeys(_FILTERS.split(), "refused"))
# Gemini refuses an earlier call that has no signature of its own, unless it carries this.
_UNSIGNED = "skip_thought_signature_validator"
_GENERATION = re.compile(r"gemini-(\d+(?:\.\d+)?)")
_IGNORES_TEMPERATURE_FROM = 3.5


def _headers(server: Server) -> dict[str, str]:
    return {"x-goog-api-key": server.key or ""}


def write(server: Server, call: Call, without: set[str]) -> Post:
    model = call.model.removeprefix("models/")
    if call.transcribe:
        raise Unfit("it has no speech to text. Send the audio with a prompt that asks for a transcript")
    generation = _GENERATION.match(model)
    if "temperature" in call.parameters and generation and float(generation[1]) >= _IGNORES_TEMPERATURE_FROM:
        raise Unfit("this model ignores the parameter 'temperature'")
    version = "v1beta" if model.endswith("-latest") or _uses_tools(call) else "v1"
    path = f"/{version}/models/{quote(model, safe='')}:generateContent"
    post = start_post(call, _PLACES, without, path=path, headers=_headers(server))
    system, turns = conversation(call)
    post.body["contents"] = with_results_together(turns, _content, _result, "parts")
    tools, mode, forced = post.toolbox
    if tools:
        declared = [one.declared("parametersJsonSchema", strict=False) for one in tools]
        post.body["tools"] = [{"functionDeclarations": declared}]
    if mode:
        config = {"mode": "ANY" if mode == "required" else mode.upper()}
        post.body["toolConfig"] = {
            "functionCallingConfig": config | ({"allowedFunctionNames": [forced]} if forced else {})
        }
    if system:
        post.body["systemInstruction"] = {"parts": [{"text": system}]}
    if SCHEMA in post.settings:
        put(post.body, "generationConfig.responseMimeType", "application/json")
        put(post.body, "generationConfig.responseJsonSchema", call.reply_schema)
    return post


def _uses_tools(call: Call) -> bool:
    return "tools" in call.parameters or any(turn.calls for turn in call.messages)


def _content(turn: Message, media: list[MediaPart]) -> dict[str, Any]:
    parts: list[Any] = [{"inlineData": {"mimeType": part.mime_type, "data": encoded(part)}} for part in media]
    parts += [{"text": turn.text}] if turn.text or not (media or turn.calls) else []
    parts += [
        {"functionCall": {"name": use.name, "args": as_object(use.arguments)}, "thoughtSignature": _UNSIGNED}
        for use in turn.calls
    ]
    return {"role": "user" if turn.role == "user" else "model", "parts": parts}


def _result(turn: Message) -> dict[str, Any]:
    response = as_object(parsed(turn.text), "error" if turn.failed else "output")
    return {"functionResponse": {"name": turn.answers and turn.answers.name, "response": response}}


def _audio_tokens(usage: Any, details: str) -> int | None:
    return count_at(
        [one for one in list_at(usage, details) if dig(one, "modality") == "AUDIO"], 0, "tokenCount"
    )


def read(server: Server, call: Call, document: Any) -> Reply:
    usage, first = dig(document, "usageMetadata"), dig(document, "candidates", 0)
    parts = list_at(first, "content", "parts")
    text, turn = reply_text(parts), None if call.judge else {"role": "model", "parts": parts}
    reasoning = count_at(usage, "thoughtsTokenCount")
    # A count of zero is left out.
    nothing_said = 0 if usage and not text else None
    tokens = Tokens(
        input=count_at(usage, "promptTokenCount"),
        output=total(count_at(usage, "candidatesTokenCount"), reasoning, nothing_said),
        cache_read=count_at(usage, "cachedContentTokenCount"),
        reasoning=reasoning,
        audio=_audio_tokens(usage, "promptTokensDetails"),
        cached_audio=_audio_tokens(usage, "cacheTokensDetails"),
    )
    reply = Reply(served_model=text_at(document, "modelVersion"), tokens=tokens)
    if blocked := text_at(document, "promptFeedback", "blockReason"):
        return settle(reply, text, blocked, {blocked: "refused"})
    return settle(reply, text, text_at(first, "finishReason"), _ENDINGS, turn)


def listing(server: Server) -> tuple[str, dict[str, str]]:
    return "/v1beta/models?pageSize=1000", _headers(server)
