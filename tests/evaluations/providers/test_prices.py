import json

import pytest

from core.errors import BadInput
from evaluations.providers.calls import Tokens
from evaluations.providers.gateway import Gateway
from evaluations.providers.operator import Operator, Price
from tests.support.mock_provider import Say
from tests.support.provider_calls import ask, call

PRICED = Operator(prices={"m": Price(input=2, cache_read=0.5, cache_write=2.5, output=8)})
USAGE = {
    "openai": {
        "prompt_tokens": 1000,
        "completion_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": 800},
    },
    "anthropic": {"input_tokens": 200, "cache_read_input_tokens": 800, "output_tokens": 100},
    "gemini": {
        "promptTokenCount": 1000,
        "cachedContentTokenCount": 800,
        "candidatesTokenCount": 30,
        "thoughtsTokenCount": 70,
    },
}


@pytest.mark.parametrize("provider", USAGE)
def test_cached_tokens_are_counted_once_at_their_own_price(provider):
    reply, _ = ask(call(provider), Say("ok", usage=USAGE[provider]), operator=PRICED)
    assert (reply.tokens.input, reply.tokens.cache_read, reply.tokens.output) == (1000, 800, 100)
    assert reply.cost_usd == pytest.approx(0.0016)


def test_cache_writes_have_their_own_price():
    usage = {"input_tokens": 0, "cache_creation_input_tokens": 1000, "output_tokens": 0}
    assert ask(call("anthropic"), Say("ok", usage=usage), operator=PRICED)[0].cost_usd == pytest.approx(
        0.0025
    )


def test_the_catalogue_prices_the_model_that_was_served():
    reply, _ = ask(call(model="an-alias"), Say("ok", usage=USAGE["openai"], model="gpt-4.1-2025-04-14"))
    assert reply.cost_usd == pytest.approx(0.0016)


@pytest.mark.parametrize(
    ("provider", "model"), [("openai", "unheard-of"), ("ollama", "gpt-4.1"), ("openai", "whisper-1")]
)
def test_an_unknown_price_is_none_and_the_tokens_still_count(provider, model):
    reply, _ = ask(call(provider, model))
    assert (reply.cost_usd, reply.tokens.input) == (None, 100)


@pytest.mark.parametrize(
    "usage",
    [
        {},
        {"prompt_tokens": 5},
        {"prompt_tokens": 0, "completion_tokens": 0},
        {"prompt_tokens": -5, "completion_tokens": 1},
    ],
)
def test_missing_usage_is_not_free(usage):
    assert ask(call(), Say("ok", usage=usage), operator=PRICED)[0].cost_usd is None


def test_openrouters_own_cost_is_the_actual_cost():
    usage = USAGE["openai"] | {"cost": 0.01, "cost_details": {"upstream_inference_cost": 0.2}}
    reply, _ = ask(call("openrouter"), Say("ok", usage=usage), operator=PRICED)
    assert (reply.cost_usd, reply.list_cost_usd) == (0.01, pytest.approx(0.0016))
    assert ask(call("openrouter"), Say("ok", usage=usage | {"is_byok": True}))[0].cost_usd == pytest.approx(
        0.21
    )


def test_an_estimate_names_what_it_cannot_price():
    calls = [call(text="x" * 3999, parameters={"max_tokens": 100})] * 10 + [call("ollama", "other")]
    estimate = Gateway(PRICED, environ={}).prices.estimate(calls)
    assert (estimate.calls, estimate.unpriced) == (11, ["ollama:other"])
    assert estimate.cost_usd == pytest.approx(10 * (1000 * 2 + 100 * 8) / 1e6)
    assert Gateway(environ={}).prices.estimate(calls[-1:]).cost_usd is None


def test_the_operators_file_of_prices_comes_before_the_catalogue(tmp_path):
    file = tmp_path / "prices.json"
    file.write_text(json.dumps({"OpenAI:gpt-4.1": {"input": 1, "output": 1}}))
    gateway = Gateway(environ={"EVENHAND_PRICES": str(file)})
    assert gateway.prices.cost("openai", "gpt-4.1", Tokens(input=10**6, output=0)) == 1
    file.write_text('{"m": {"input": 1}}')
    with pytest.raises(BadInput, match=r"m\.output"):
        Gateway(environ={"EVENHAND_PRICES": str(file)})
