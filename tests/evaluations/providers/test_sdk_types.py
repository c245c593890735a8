"""Requests, and the mock's replies, against each provider's own SDK."""

import json
from collections.abc import Iterator

import anthropic.types
import httpx
import openai.types.chat
import openai.types.responses
import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from google.genai import types as gemini
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter, ValidationError

from core.answers import calls_of, turns_of
from evaluations.providers.calls import MediaPart
from evaluations.readers.rows import CaseRow
from evaluations.runs.recipes import recipe_call, reply_output
from evaluations.runs.spec import CandidateSpec
from tests.support.mock_provider import MockProvider, Say
from tests.support.provider_calls import SCHEMA, ask, call

APIS = {"openai": {}, "responses": {"api": "responses"}, "anthropic": {}, "gemini": {}}
REQUESTS = {
    "openai": CompletionCreateParamsNonStreaming,
    "responses": ResponseCreateParamsNonStreaming,
    "anthropic": MessageCreateParamsNonStreaming,
}
REPLIES = {
    "openai": ("/v1/chat/completions", openai.types.chat.ChatCompletion),
    "responses": ("/v1/responses", openai.types.responses.Response),
    "anthropic": ("/v1/messages", anthropic.types.Message),
    "gemini": ("/v1/models/m:generateContent", gemini.GenerateContentResponse),
}
STOCK = {
    "name": "stock",
    "description": "Counts an item.",
    "parameters": {"type": "object", "properties": {}},
}
USES = [
    {"id": id, "type": "function", "function": {"name": "stock", "arguments": "{}"}} for id in ("t1", "t2")
]
CONVERSATION = [
    {"role": "user", "content": "In stock?"},
    {"role": "assistant", "content": None, "tool_calls": USES},
    {"role": "tool", "tool_call_id": "t1", "content": "3 left"},
    {"role": "tool", "tool_call_id": "t2", "content": "none"},
]
each_api = pytest.mark.parametrize("api", APIS)


@pytest.fixture(scope="module")
def check():
    adapters = {api: TypeAdapter(kind) for api, kind in REQUESTS.items()}

    def whole(value):
        if isinstance(value, dict):
            return {key: whole(one) for key, one in value.items()}
        return [*map(whole, value)] if isinstance(value, list | Iterator) else value

    def check(api, body):
        if api != "gemini":
            # Validating drops unknown keys, so any that was sent shows as a difference.
            assert whole(adapters[api].validate_python(body)) == body
            return
        kinds = {
            "contents": list[gemini.Content],
            "systemInstruction": gemini.Content,
            "generationConfig": gemini.GenerationConfig,
            "tools": list[gemini.Tool],
            "toolConfig": gemini.ToolConfig,
        }
        for key, value in body.items():
            TypeAdapter(kinds[key]).validate_json(json.dumps(value))

    return check


def recipe(api, **parameters):
    provider = "openai" if api == "responses" else api
    return CandidateSpec(
        name="c", provider=provider, model="m", system="Be brief.", parameters=APIS[api] | parameters
    )


def launch(api, given, say, **parameters):
    one = recipe(api, **parameters)
    reply, [request] = ask(recipe_call(one, CaseRow("1", given), 1), say)
    assert request.protocol == api
    return reply_output(one, "1", 1, reply), request.body


@each_api
@pytest.mark.parametrize("choice", ["required", "stock"])
def test_a_conversation_with_calls_is_sent_as_turns_in_the_providers_form(api, choice, check):
    settings = {"tools": [{"type": "function", "function": STOCK}], "tool_choice": choice}
    output, body = launch(api, CONVERSATION, Say("Yes"), max_tokens=99, effort="low", **settings)
    check(api, body)
    sent = turns_of(body.get("messages") or body.get("contents") or body["input"])
    assert [turn.role for turn in sent if turn.role != "system"] == ["user", "assistant", "tool", "tool"]
    assert [(turn.name, "3 left" in turn.text) for turn in sent[-2:]] == [("stock", True), ("stock", False)]
    assert "Counts an item." in json.dumps(body["tools"])
    assert output.value == "Yes"


@each_api
def test_a_judges_call_with_an_image_fits(api, check):
    provider, image = recipe(api).provider, MediaPart("image/png", b"png")
    one = call(provider, system="Grade.", reply_schema=SCHEMA, media=[image], parameters=APIS[api])
    reply, [request] = ask(one, {"reason": "fine", "score": 4})
    check(api, request.body)
    assert json.loads(reply.text)["score"] == 4


@each_api
def test_a_misspelt_request_fails_the_check(api, check):
    _, body = launch(api, "hello", Say("hi"))
    turns = body.get("messages") or body.get("contents") or body["input"]
    turns[-1]["contnet"] = "x"
    with pytest.raises((AssertionError, ValidationError)):
        check(api, body)


@each_api
def test_the_mocks_replies_are_the_providers(api):
    path, kind = REPLIES[api]
    says = [
        Say("a"),
        Say("a", "length"),
        Say(None, "refused"),
        Say("a", reasoning="b", calls=[("f", {"x": 1})]),
    ]
    with MockProvider(lambda request: says[request.number - 1]) as mock:
        for _ in says:
            answer = httpx.post(mock.url + path, json={"model": "m"}, trust_env=False)
            kind.model_validate_json(answer.content)


@each_api
def test_calls_are_an_answer_and_reasoning_is_kept_beside_it(api):
    output, _ = launch(
        api, "In stock?", Say(None, reasoning="Look.", calls=[("stock", {"item": 7})]), tools=[STOCK]
    )
    assert [(one.name, one.arguments) for one in calls_of(output.value)] == [("stock", {"item": 7})]
    assert output.details["reasoning"] == "Look."
    assert "call_1" not in json.dumps(output.value)
    output, _ = launch(api, "Capital?", Say("Oslo", reasoning="Bergen? No."))
    assert (output.value, output.details["reasoning"]) == ("Oslo", "Bergen? No.")


@each_api
def test_reasoning_that_never_ends_and_cut_calls_are_truncated(api):
    for say in (Say("<think>Bergen? Or"), Say(None, "length", calls=[("stock", {})])):
        output, _ = launch(api, "Capital?", say)
        assert (output.value, output.details["call"]["truncated"]) == (None, True)
    assert launch(api, "Capital?", Say("<think>No.</think>Oslo"))[0].value == "<think>No.</think>Oslo"
