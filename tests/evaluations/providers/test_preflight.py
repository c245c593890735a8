import pytest

from evaluations.providers.calls import MediaPart
from evaluations.providers.gateway import Gateway
from tests.support.mock_provider import KEY, MockProvider, Raw, environment
from tests.support.provider_calls import PROTOCOLS, ask_all, call, run

ENV = environment("http://127.0.0.1:9")
WAV = MediaPart("audio/wav", b"wav")


@pytest.mark.parametrize(
    ("one", "changes", "words"),
    [
        (call("opnai"), {}, "The providers are openai"),
        (call("http://127.0.0.1"), {}, "no such provider"),
        (call("app", "other"), {}, "The apps are mock"),
        (call(), {"OPENAI_API_KEY": " "}, "Set OPENAI_API_KEY"),
        (call(), {"OPENAI_API_KEY": "a\nb"}, "OPENAI_API_KEY holds a line break"),
        (call(), {"OPENAI_BASE_URL": "localhost:80"}, "OPENAI_BASE_URL is not an address"),
        (call("azure"), {"AZURE_OPENAI_ENDPOINT": ""}, "AZURE_OPENAI_ENDPOINT"),
        (call("anthropic", parameters={"seed": 1}), {}, "'seed' would not reach"),
        (call("ollama", parameters={"top_k": 1}), {}, "'top_k' would not reach"),
        (call(parameters={"api_base": "x"}), {}, "'api_base' would not reach"),
        (call(parameters={"max_tokens": 1, "max_output_tokens": 2}), {}, "one setting"),
        (call("gemini", "gemini-3.5-flash", parameters={"temperature": 1}), {}, "ignores"),
        (call("anthropic", media=[WAV]), {}, "not audio/wav"),
        (call(transcribe=True), {}, "recording"),
        (call(transcribe=True, media=[WAV], system="x"), {}, "system prompt"),
        (call("app", "gone"), {"EVENHAND_APP_GONE_COMMAND": "./no-such-program"}, "not found"),
    ],
)
def test_what_cannot_reach_the_call_is_named(one, changes, words):
    [problem] = Gateway(environ=ENV | changes).problems(one)
    assert words in problem


@pytest.mark.parametrize("provider", [*PROTOCOLS, "ollama", "vllm"])
def test_every_parameter_that_passes_is_in_the_request(provider):
    names = ["temperature", "top_p", "top_k", "max_tokens", "seed", "effort", "presence_penalty", "min_p"]
    with MockProvider() as mock:
        calls = [call(provider, parameters={name: 4242}) for name in names]
        passed = [one for one in calls if not Gateway(environ=mock.env).problems(one)]
        ask_all(mock.env, calls)
    assert sum(b"4242" in request.content for request in mock.requests) == mock.calls == len(passed) >= 4


def probe(mock, *calls):
    return run(mock.env, lambda gateway: gateway.probe(calls))


@pytest.mark.parametrize("provider", PROTOCOLS)
@pytest.mark.parametrize("models", [None, [], ["m", "n:latest"], Raw(200, "<html>"), Raw(403), Raw(500)])
def test_one_free_listing_is_enough_and_none_is_needed(provider, models):
    with MockProvider(models=models) as mock:
        assert probe(mock, call(provider), call(provider, "n"), call("demo")) == []
    assert (len(mock.listings), mock.calls) == (1, 0)


def test_a_bad_key_is_found_before_any_call():
    with MockProvider(models=Raw(401, f"bad key {KEY}")) as mock:
        [problem] = probe(mock, call())
    assert "OPENAI_API_KEY" in problem
    assert KEY not in problem


def test_an_unlisted_model_is_refused_only_if_the_server_refuses_it():
    with MockProvider(
        lambda request: Raw(404) if request.model == "smal" else "ok", models=["small"]
    ) as mock:
        [problem] = probe(mock, *[call(model="smal", text="private"), call(model="alias")] * 2)
    assert problem == "openai:smal: the server has no such model. It lists small."
    assert [request.text for request in mock.requests] == ["Say OK."] * 2


def test_a_recipes_temperature_that_the_model_refuses_is_found():
    with MockProvider(lambda _: Raw(400, "temperature is not supported")) as mock:
        [problem] = probe(mock, call(model="gpt-5", parameters={"temperature": 1}), call(model="gpt-5"))
    assert "refuses the parameter 'temperature'" in problem
    assert mock.calls == 1


def test_a_named_host_gets_its_own_key_alone():
    with MockProvider() as mock:
        hosts = {
            "EVENHAND_HOST_MY_GPU_URL": f"{mock.url}/v1",
            "EVENHAND_HOST_B_URL": mock.url,
            "EVENHAND_HOST_B_KEY": "b",
        }
        ask_all(mock.env | hosts, [call("my-gpu"), call("b")], concurrency=1)
    assert [request.headers.get("authorization") for request in mock.requests] == [None, "Bearer b"]


def test_third_parties_are_hosts_off_this_machine():
    gateway = Gateway(environ={"OPENAI_API_KEY": KEY})
    assert [gateway.third_party(name, "m") for name in ("openai", "ollama", "demo")] == [
        "api.openai.com",
        None,
        None,
    ]
