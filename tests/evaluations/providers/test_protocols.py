import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluations.providers import anthropic, apps, gemini, openai
from evaluations.providers.calls import MediaPart, Message
from evaluations.providers.failures import find_failure
from evaluations.providers.protocol import Answer, Server
from tests.support.mock_provider import KEY, MockProvider, Raw, Say
from tests.support.provider_calls import PROTOCOLS, SCHEMA, ask, ask_all, call, in_turn

PNG, WAV = MediaPart("image/png", b"png"), MediaPart("audio/wav", b"wav")
FULL = {
    "system": "Be brief.",
    "messages": [Message("user", "a"), Message("assistant", "b")],
    "parameters": {"max_tokens": 50, "effort": "low", "stop": "END"},
    "reply_schema": SCHEMA,
    "media": [PNG],
}
EARLIER = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]


def test_openai_is_sent_everything_in_its_own_words():
    _, [sent] = ask(call("openai", "gpt-5", **FULL))
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}}
    assert (sent.path, sent.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert sent.body == {
        "model": "gpt-5",
        "messages": [
            {"role": "system", "content": "Be brief."},
            *EARLIER,
            {"role": "user", "content": [{"type": "text", "text": "hello"}, image]},
        ],
        "max_completion_tokens": 50,
        "reasoning_effort": "low",
        "stop": ["END"],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": SCHEMA},
        },
    }


def test_anthropic_is_sent_everything_in_its_own_words():
    _, [sent] = ask(call("anthropic", **FULL))
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cG5n"}}
    assert (sent.path, sent.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert sent.headers["anthropic-version"] == "2026-10-21"
    assert sent.body == {
        "model": "m",
        "system": "Be brief.",
        "messages": [*EARLIER, {"role": "user", "content": [image, {"type": "text", "text": "hello"}]}],
        "max_tokens": 50,
        "stop_sequences": ["END"],
        "output_config": {"effort": "low", "format": {"type": "json_schema", "schema": SCHEMA}},
    }


def test_gemini_is_sent_everything_in_its_own_words():
    _, [sent] = ask(call("gemini", **FULL))
    assert (sent.path, sent.headers["x-goog-api-key"]) == ("/v1/models/m:generateContent", KEY)
    assert sent.body == {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [
            {"role": "user", "parts": [{"text": "a"}]},
            {"role": "model", "parts": [{"text": "b"}]},
            {
                "role": "user",
                "parts": [{"inlineData": {"mimeType": "image/png", "data": "cG5n"}}, {"text": "hello"}],
            },
        ],
        "generationConfig": {
            "maxOutputTokens": 50,
            "stopSequences": ["END"],
            "thinkingConfig": {"thinkingLevel": "low"},
            "responseMimeType": "application/json",
            "responseJsonSchema": SCHEMA,
        },
    }


@pytest.mark.parametrize(
    ("provider", "model", "path"),
    [
        ("gemini", "gemini-flash-latest", "/v1beta/models/gemini-flash-latest:generateContent"),
        ("Google", "a/../b?c", "/v1/models/a%2F..%2Fb%3Fc:generateContent"),
        ("azure", "mine", "/openai/v1/chat/completions"),
        ("llama.cpp", "m", "/v1/chat/completions"),
    ],
)
def test_each_provider_has_its_path(provider, model, path):
    assert ask(call(provider, model))[1][0].path == path


@pytest.mark.parametrize("provider", [*PROTOCOLS, "openrouter", "azure", "ollama", "vllm", "llamacpp"])
def test_text_goes_and_comes_back_unchanged_and_a_candidate_gets_no_temperature(provider):
    text = '{{ 7*7 }} "é" مرحبا\n\t😀 '
    reply, [sent] = ask(call(provider, text=text))
    assert (reply.text, reply.error, reply.served_model, reply.retries) == (text, None, "m", 0)
    assert (reply.tokens.input, reply.tokens.output) == (100, 20)
    assert b"temperature" not in sent.content


def test_the_output_cap_goes_by_a_name_that_the_server_reads():
    capped = {"parameters": {"max_tokens": 9}}
    assert "max_completion_tokens" not in ask(call("ollama", **capped))[1][0].body
    refusal = Raw(400, {"error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens'."}})
    reply, [first, second] = ask(call("openai", **capped), in_turn(refusal, "ok"))
    assert first.body["max_tokens"] == first.body["max_completion_tokens"] == 9
    assert (second.body.get("max_tokens"), second.body["max_completion_tokens"], reply.text) == (
        None,
        9,
        "ok",
    )


def test_openrouter_may_not_drop_a_recipes_parameters():
    assert ask(call("openrouter", parameters={"seed": 1}))[1][0].body["provider"] == {
        "require_parameters": True
    }


@pytest.mark.parametrize("provider", PROTOCOLS)
def test_a_refused_temperature_is_left_out_and_remembered(provider):
    def script(request):
        refused = b"temperature" in request.content
        return Raw(400, {"error": {"message": "`temperature` is not supported"}}) if refused else "ok"

    with MockProvider(script) as mock:
        replies = ask_all(mock.env, [call(provider, judge=True)] * 3, concurrency=1)
    assert [(reply.text, "temperature" in reply.settings) for reply in replies] == [("ok", False)] * 3
    assert len(mock.requests) == 4
    assert ask(call(provider, judge=True))[0].settings["temperature"] == 0
    reply, sent = ask(call(provider, parameters={"temperature": 0.7}), script)
    assert (reply.cause, len(sent)) == ("rejected", 1)


def test_a_judge_does_without_a_schema_that_the_server_refuses():
    refusal = Raw(400, {"error": "response_format type must be one of text"})
    reply, [_, second] = ask(call("vllm", judge=True, reply_schema=SCHEMA), in_turn(refusal, "ok"))
    assert (reply.text, reply.settings) == ("ok", {"temperature": 0})
    assert "response_format" not in second.body


@pytest.mark.parametrize("provider", PROTOCOLS)
@pytest.mark.parametrize(
    ("say", "cause"),
    [
        (Say("The ans", "length"), "truncated"),
        (Say(None, "length"), "truncated"),
        (Say("No.", "refused"), "refused"),
        (Say("text", "something_new"), "no_answer"),
        (Say("text", None), "no_answer"),
        (Say(" "), "no_answer"),
    ],
)
def test_only_a_complete_reply_with_text_is_an_answer_but_all_are_billed(provider, say, cause):
    reply, [_] = ask(call(provider), say)
    assert (reply.text, reply.cause, reply.partial_text) == (None, cause, say.text)
    assert (reply.truncated, reply.tokens.output) == (cause == "truncated", 20)


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("openai", {"choices": [{"message": {"refusal": "No."}, "finish_reason": "stop"}]}),
        ("gemini", {"promptFeedback": {"blockReason": "OTHER"}}),
    ],
)
def test_a_refusal_outside_the_finish_reason_is_seen(provider, body):
    assert ask(call(provider), Raw(200, body))[0].cause == "refused"


def test_thoughts_are_no_part_of_the_text():
    parts = [{"text": "hm", "thought": True}, {"text": "a"}, {"text": "b"}]
    google = {"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]}
    blocks = [
        {"type": "thinking", "text": "hm"},
        {"type": "text", "text": "a"},
        {"type": "text", "text": "b"},
    ]
    assert ask(call("gemini"), Raw(200, google))[0].text == "ab"
    assert ask(call("anthropic"), Raw(200, {"content": blocks, "stop_reason": "end_turn"}))[0].text == "ab"


def test_a_failed_schema_is_sent_again_and_both_tries_are_counted():
    reply, _ = ask(call("anthropic"), in_turn(Say("x", "schema_enforcement_failed"), "ok"))
    assert (reply.text, reply.retries, reply.tokens.input) == ("ok", 1, 200)


def test_a_prompt_that_ollama_cut_is_no_answer():
    full = Say("ok", usage={"prompt_tokens": 4096, "completion_tokens": 1})
    assert "OLLAMA_CONTEXT_LENGTH" in ask(call("ollama", text="word " * 9000), full)[0].error
    assert ask(call("ollama", text="word " * 3000), full)[0].text == "ok"


def test_speech_is_sent_as_a_form_and_silence_is_a_transcript():
    reply, [sent] = ask(call(text="", media=[WAV], transcribe=True, parameters={"language": "en"}), "")
    assert sent.body == {"model": "m", "language": "en", "file": ("audio.wav", b"wav")}
    assert (reply.text, reply.error, reply.cost_usd) == ("", None, None)


def test_audio_goes_with_a_chat():
    [part] = ask(call(text="", media=[WAV]), "ok")[1][0].body["messages"][0]["content"]
    assert part == {"type": "input_audio", "input_audio": {"data": "d2F2", "format": "wav"}}


def test_demo_replies_are_repeatable_placeholders_that_fit_the_schema():
    calls = [call("demo", text=str(n), judge=True, reply_schema=SCHEMA) for n in range(40)]
    replies = ask_all({}, calls)
    assert replies == ask_all({}, calls)
    assert all(reply.placeholder for reply in replies)
    assert {json.loads(reply.text)["score"] for reply in replies} == {1, 2, 3, 4, 5}


def test_the_gateway_imports_nothing_heavy():
    code = "import sys, evaluations.providers.gateway as g; g.Gateway(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"httpx", "aiohttp", "genai_prices", "django"} & set(loaded.split())


NAMES = """error choices message content usage cost is_byok candidates parts text usageMetadata code details
    promptTokenCount prompt_tokens finish_reason output facts evidence violations""".split()  # noqa: SIM905
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "stop", "429"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(NAMES), DOCUMENTS, max_size=4), st.sampled_from([200, 400, 429]))
def test_any_json_is_read_as_either_text_or_an_error(document, status):
    for protocol in (openai, anthropic, gemini, apps):
        server = Server("openrouter", protocol, "")
        if not find_failure(server, Answer(status, {}, b""), document):
            reply = protocol.read(server, call(), document)
            assert (reply.text is None) == bool(reply.error and reply.cause)
