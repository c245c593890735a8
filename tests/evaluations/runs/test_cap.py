"""The spend cap, held against a provider that keeps its own bill."""

import asyncio
import json
import random
from functools import partial
from pathlib import Path

import pytest

from evaluations.providers import gateway
from evaluations.providers.pacing import Patience
from evaluations.runs.running import run_evaluation
from tests.support.evaluation_runs import cases, codes, is_judging, launch, outputs, rows, save, verdict
from tests.support.mock_provider import Raw, Say

BROKEN_OFF = Raw(None, b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")
PRICE = {"input": 5, "output": 25, "cache_write": 20}


class Biller:
    """Writes `length(request)` tokens, or up to its limit. It bills a reply that is then lost, too."""

    def __init__(self, length, *, loses=lambda: False, most=None):
        self.length, self.loses, self.most, self.usd = length, loses, most, 0

    def __call__(self, request):
        limit = request.body["max_tokens"]
        if self.most and limit > self.most:
            return Raw(400, {"error": {"message": f"max_tokens is too large: {limit}."}})
        wanted, sent = self.length(request), len(request.text.encode()) // 2
        written = min(wanted, limit)
        self.usd += (sent * PRICE["cache_write"] + written * PRICE["output"]) / 1e6
        usage = {"prompt_tokens": sent, "completion_tokens": written}
        usage["prompt_tokens_details"] = {"cache_write_tokens": sent}
        text = verdict(4) if is_judging(request) else "an answer"
        return BROKEN_OFF if self.loses() else Say(text, "stop" if written == wanted else "length", usage)


@pytest.fixture
def billed(provider, monkeypatch):
    monkeypatch.setattr(gateway, "Patience", partial(Patience, first_wait_seconds=0.01))

    def start(*args, **options):
        biller = Biller(*args, **options)
        mock = provider(biller, delay=0.002)
        Path(mock.env["EVENHAND_PRICES"]).write_text(json.dumps({"m": PRICE}))
        return biller

    return start


@pytest.mark.parametrize("seed", range(16))
def test_no_run_passes_its_cap_nor_does_carrying_it_on(us, billed, seed):
    draw = random.Random(seed)
    n_short, share_lost = draw.choice([0, 3, 20]), draw.choice([0, 0, 0.2])
    biller = billed(
        lambda request: 300 if request.number <= n_short else draw.choice([20, 3_000, 30_000, 200_000]),
        loses=lambda: draw.random() < share_lost,
    )
    cap = draw.choice([0.02, 0.4, 1.5, 5])
    inputs = [{**case, "input": case["input"] + "語" * draw.choice([0, 3_000])} for case in cases(30)]
    report = us.evaluate(
        cases=inputs,
        candidates=[launch("a", "m", parameters=draw.choice([{}, {"max_tokens": 20_000}]))],
        judges=["openai:m"],
        concurrency=draw.choice([1, 16, 64]),
        max_spend_usd=cap,
    )
    assert biller.usd <= cap
    assert "spend_cap" in codes(report)
    again = us.api.post(f"evaluations/{report['evaluation']['id']}/retry", {"max_spend_usd": 2 * cap})
    spent_usd = run_evaluation(again.json()["id"]).spent_usd or 0
    assert spent_usd - 1e-9 <= biller.usd <= 2 * cap
    assert share_lost or spent_usd == pytest.approx(biller.usd)


@pytest.mark.parametrize("concurrency", [1, 64])
@pytest.mark.parametrize(("tokens", "most"), [(20, None), (300, 4_096), (12_000, 16_384), (30_000, None)])
def test_a_run_that_costs_half_its_cap_finishes_with_every_reply_whole(us, billed, tokens, most, concurrency):
    biller = billed(lambda request: tokens, most=most)
    cap = 2 * 20 * (tokens * 25 + 100 * 20) / 1e6
    report = us.evaluate(
        cases=cases(20), candidates=[launch("a", "m")], concurrency=concurrency, max_spend_usd=cap
    )
    assert (report["evaluation"]["state"], biller.usd <= cap) == ("complete", True)
    assert {one["output_tokens"] for one in outputs(report)} == {tokens}


def test_the_cap_stops_the_run_and_a_higher_one_finishes_it(us, provider):
    mock = provider()
    spec = {"cases": cases(40), "candidates": [launch("a", "dear")]}
    report = us.evaluate(**spec, max_spend_usd=0.2)
    evaluation = report["evaluation"]
    assert (evaluation["state"], 15 < mock.calls <= 20) == ("partial", True)
    assert "spend_cap" in codes(report) & codes(us.evaluation(f"{evaluation['id']}?bar=0.5"))
    assert us.ask(**spec, max_spend_usd=1, dry_run=True).json()["calls"] == 40 - mock.calls
    assert (us.evaluate(**spec, max_spend_usd=1)["evaluation"]["state"], mock.calls) == ("complete", 40)


def test_the_cap_holds_at_a_dearer_tier(us, provider):
    def fill_the_limit(request):
        usage = {"prompt_tokens": 10, "completion_tokens": request.body["max_completion_tokens"]}
        return Say("long", usage=usage)

    spent_usd = {}
    for tier in ("default", "priority"):
        mock = provider(fill_the_limit)
        candidate = launch("a", "gpt-4o", parameters={"service_tier": tier, "max_tokens": 4_000})
        id = us.start(cases=cases(40), candidates=[candidate], max_spend_usd=0.5, concurrency=64)
        spent_usd[tier] = run_evaluation(id).spent_usd
        assert 0.4 < spent_usd[tier] <= 0.5
        spent_usd[tier] /= mock.calls
    assert spent_usd["priority"] > 1.5 * spent_usd["default"]


def test_a_cap_of_nothing_allows_no_call(us, provider):
    mock = provider()
    report = us.evaluate(cases=cases(4), candidates=[launch("a")], judges=["openai:dear"], max_spend_usd=0)
    assert (mock.calls, "spend_cap" in codes(report)) == (0, True)


def test_an_app_that_reports_costs_is_called_one_case_at_a_time(us, provider):
    mock = provider(lambda request: Raw(200, {"output": "x", "cost_usd": 0.1}, delay=0.01))
    us.evaluate(cases=cases(20), candidates=[launch("a", "mock", "app")], max_spend_usd=0.55)
    assert (mock.calls, mock.peak) == (5, 1)


def test_a_capped_command_says_how_to_carry_on_without_paying_again(cli, provider):
    mock = provider()
    command = "eval", save(cli, "rows.json", rows(30)), "--judge=openai:cheap"
    assert "a higher --max-spend" in cli(*command, "--max-spend=0.035", env=mock.env).stderr
    assert 0 < mock.calls < 30
    for _ in range(2):
        assert "30 of 30 calls" in cli(*command, "--max-spend=1", "--retry-failed", env=mock.env).stderr
        assert mock.calls == 30


def test_a_cap_far_off_holds_no_call_back(us, provider):
    everyone = asyncio.Barrier(8)

    async def script(request):
        if request.number > 1:
            await asyncio.wait_for(everyone.wait(), 20)
        return verdict(4)

    provider(script)
    us.hand_in(rows(9))
    assert us.evaluate(judges=["openai:cheap"], max_spend_usd=5)["evaluation"]["state"] == "complete"


def test_a_reply_with_no_usage_counts_at_its_worst(us, provider):
    mock = provider(lambda request: Say("ok", usage={}))
    # At worst a call costs $0.0112.
    candidate = launch("a", parameters={"max_tokens": 400})
    report = us.evaluate(cases=cases(9), candidates=[candidate], max_spend_usd=0.05)
    assert ("spend_cap" in codes(report), mock.calls) == (True, 4)


def test_retries_that_use_up_the_cap_leave_the_waiting_calls_their_money(us, billed, monkeypatch):
    asked = []

    def length(request):
        asked.append(request.text)
        return 4_000

    biller = billed(length, loses=lambda: asked[1:2] == asked[-1:])
    patience = partial(Patience, retries=50, first_wait_seconds=0.001, longest_wait_seconds=0.001)
    monkeypatch.setattr(gateway, "Patience", patience)
    # At worst a call costs $0.105, so two can wait behind the one that keeps failing.
    candidate = launch("a", "m", parameters={"max_tokens": 4_000})
    report = us.evaluate(cases=cases(4), candidates=[candidate], concurrency=1, max_spend_usd=1)
    assert biller.usd <= 1
    assert [one["error"] is None for one in outputs(report)] == [True, False, True, True]
