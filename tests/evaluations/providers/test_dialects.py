"""What particular providers and proxies mean by what they say."""

import httpx
import pytest
from genai_prices import Usage, calc_price

from evaluations.providers.calls import MediaPart, StopRun
from evaluations.providers.gateway import Gateway
from evaluations.providers.transport import find_proxy
from tests.support.mock_provider import KEY, MockProvider, Raw, Say
from tests.support.processes import free_port
from tests.support.provider_calls import SCHEMA, ask, ask_all, call, in_turn, run

NO_HOST = "No endpoints found that can handle the requested parameters."
ONLY_RESPONSES = "This model is only supported in v1/responses and not in v1/chat/completions."


def error(status, message="No.", **fields):
    return Raw(status, {"error": {"message": message, **fields}})


def probe(script, *calls, models=("m",)):
    with MockProvider(script, models=list(models)) as mock:
        return run(mock.env, lambda gateway: gateway.probe(calls)), mock.requests


@pytest.mark.parametrize(
    ("provider", "answer", "cause"),
    [
        ("openrouter", error(403, metadata={"error_type": "refusal"}), "refused"),
        ("openrouter", error(403, metadata={"error_type": "content_policy_violation"}), "refused"),
        ("openrouter", error(403, metadata={"patterns": ["ssn"]}), "refused"),
        ("openai", error(400, code="invalid_prompt"), "refused"),
        (
            "openai",
            error(429, "Request too large for m on tokens per min", code="rate_limit_exceeded"),
            "rejected",
        ),
    ],
)
def test_one_refused_case_is_sent_once_and_stops_nothing(provider, answer, cause):
    reply, requests = ask(call(provider), answer)
    assert (reply.cause, len(requests)) == (cause, 1)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Provider returned error", metadata={"raw": "response_format is unknown"}),
        error(404, NO_HOST),
    ],
)
def test_a_judge_on_openrouter_does_without_a_refused_schema(refusal):
    reply, requests = ask(call("openrouter", judge=True, reply_schema=SCHEMA), in_turn(refusal, "ok"))
    assert (reply.text, ["response_format" in one.body for one in requests]) == ("ok", [True, False])


@pytest.mark.parametrize("finish", ["eos", "eos_token"])
def test_other_words_for_a_finished_reply(finish):
    assert ask(call("vllm"), Say("ok", finish))[0].text == "ok"


def only_responses(request):
    return "ok" if request.protocol == "responses" else error(404, ONLY_RESPONSES)


def test_a_model_that_speaks_only_the_responses_api_works():
    with MockProvider(only_responses) as mock:
        replies = ask_all(mock.env, [call(), call(judge=True), call()], concurrency=1)
    assert [(reply.text, reply.tokens.input) for reply in replies] == [("ok", 100)] * 3
    assert [one.protocol for one in mock.requests].count("responses") == 3
    assert probe(only_responses, call(parameters={"effort": "low"}))[0] == []
    assert "'stop' would not reach" in probe(only_responses, call(parameters={"stop": "."}))[0][0]


@pytest.mark.parametrize(
    ("one", "answer", "words"),
    [
        (call(parameters={"stop": "."}), error(400, "Unsupported parameter: 'stop'"), "parameter 'stop'"),
        (
            call(parameters={"effort": "low"}),
            error(400, "Unrecognized: reasoning_effort"),
            "parameter 'effort'",
        ),
        (call("openrouter", parameters={"min_p": 0.1}), error(404, NO_HOST), "parameter 'min_p'"),
        (call("azure", "gtp"), error(404, code="DeploymentNotFound"), "no such deployment"),
    ],
)
def test_what_would_fail_every_call_fails_preflight(one, answer, words):
    [problem], requests = probe(lambda _: answer, one, one)
    assert words in problem
    assert len(requests) == 1


def test_one_model_is_tried_at_each_of_its_temperatures():
    calls = [call(parameters={"temperature": degrees}) for degrees in (0.2, 1, 1)]
    [problem], requests = probe(
        lambda one: "ok" if one.body["temperature"] == 1 else error(400, "temperature"), *calls
    )
    assert "'temperature'" in problem
    assert len(requests) == 2


def test_a_thinking_budget_must_leave_room_for_an_answer():
    parameters = {"thinking": {"type": "enabled", "budget_tokens": 2000}, "max_tokens": 1500}
    [problem] = Gateway(environ={"ANTHROPIC_API_KEY": KEY}).problems(call("anthropic", parameters=parameters))
    assert "must be under 'max_tokens'" in problem


@pytest.mark.parametrize(("tier", "factor"), [("priority", 2), ("flex", 0.5)])
def test_a_service_tier_has_its_own_price(tier, factor):
    standard, tiered = call(model="gpt-5"), call(model="gpt-5", parameters={"service_tier": tier})
    assert ask(tiered)[0].cost_usd == pytest.approx(factor * ask(standard)[0].cost_usd)
    assert Gateway(environ={}).prices.ceiling(tiered, 20) >= ask(tiered)[0].cost_usd


def test_minutes_cached_audio_and_geminis_long_names_are_priced():
    clip = call(model="whisper-1", text="", transcribe=True, media=[MediaPart("audio/wav", bytes(100_000))])
    assert ask(clip, Say("hi", usage={"type": "duration", "seconds": 120}))[0].cost_usd == pytest.approx(
        0.012
    )
    assert Gateway(environ={}).prices.ceiling(clip) >= 0.012
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 10, "cachedContentTokenCount": 500}
    usage["promptTokensDetails"] = [{"modality": "AUDIO", "tokenCount": 800}]
    usage["cacheTokensDetails"] = [{"modality": "AUDIO", "tokenCount": 400}]
    counts = {"input_audio_tokens": 800, "cache_read_tokens": 500, "cache_audio_read_tokens": 400}
    price = calc_price(
        Usage(input_tokens=1000, output_tokens=10, **counts), "gemini-2.5-flash", provider_id="google"
    )
    reply, _ = ask(call("gemini", "models/gemini-2.5-flash"), Say("hi", usage=usage))
    assert reply.cost_usd == pytest.approx(float(price.total_price))


@pytest.fixture
def variables(monkeypatch):
    def set_only(**given):
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"):
            monkeypatch.delenv(name.lower(), raising=False)
            monkeypatch.delenv(name, raising=False)
        for name, value in given.items():
            monkeypatch.setenv(name, value)

    return set_only


@pytest.mark.parametrize(
    ("spared", "is_proxied"),
    [("", True), ("models.test:8443", False), ("models.test:9", True), (".test", False), ("a,*", False)],
)
def test_all_proxy_and_no_proxy_with_a_port(variables, spared, is_proxied):
    variables(ALL_PROXY="127.0.0.1:1", NO_PROXY=spared)
    found = find_proxy(httpx.URL("https://models.test:8443/v1"))
    assert found == (("ALL_PROXY", "http://127.0.0.1:1") if is_proxied else ("", ""))


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("fault", ["407", "down", "socks"])
def test_a_proxy_that_fails_is_named(variables, scheme, fault):
    """The model's name is never looked up: every connection goes to the loopback proxy."""
    with MockProvider(lambda _: Raw(407)) as proxy:
        address = {
            "407": proxy.url,
            "down": f"http://127.0.0.1:{free_port()}",
            "socks": "socks5://127.0.0.1:1",
        }
        variables(ALL_PROXY=address[fault])
        [stopped] = ask_all({"VLLM_BASE_URL": f"{scheme}://models.invalid/v1"}, [call("vllm")])
    assert isinstance(stopped, StopRun)
    assert "ALL_PROXY" in str(stopped)


def test_a_missing_certificate_file_is_named(variables, tmp_path):
    variables(SSL_CERT_FILE=str(tmp_path / "none.pem"))
    [stopped] = ask_all({"VLLM_BASE_URL": f"https://127.0.0.1:{free_port()}/v1"}, [call("vllm")])
    assert "SSL_CERT_FILE cannot be read" in str(stopped)
