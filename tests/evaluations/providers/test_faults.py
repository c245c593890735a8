import asyncio
import itertools
import logging
import socket
import time
from contextlib import asynccontextmanager
from email.utils import formatdate

import pytest

from evaluations.providers.calls import Reply, StopRun
from evaluations.providers.failures import find_failure
from evaluations.providers.protocol import Answer, Server
from tests.support.mock_provider import KEY, MockProvider, Raw, Say, environment
from tests.support.provider_calls import PROTOCOLS, ask, ask_all, call, in_turn, run


def error(status, headers=None, **fields):
    return Raw(status, {"error": {"message": "no", **fields}}, headers or {})


@pytest.fixture
def dead_url():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_a_rate_limit_is_waited_out_and_the_reply_counted_once():
    reply, [first, second] = ask(call(), in_turn(Raw(429, "slow down", {"Retry-After": "1"}), "ok"))
    assert second.time - first.time >= 1
    assert (reply.text, reply.retries, reply.tokens.input) == ("ok", 1, 100)


def test_a_day_long_wait_is_given_up():
    reply, [_] = ask(call(), Raw(429, "slow down", {"Retry-After": "86400"}))
    assert reply.cause == "rate_limit"
    assert "rate limit" in reply.error


def test_every_way_to_ask_for_a_wait_is_read():
    def wait(headers, **fields):
        return find_failure(Server("x", None, ""), Answer(429, headers, b""), {"error": fields}).wait_seconds

    assert wait({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert wait({"retry-after": formatdate(time.time() + 100, usegmt=True)}) == pytest.approx(100, abs=10)
    assert wait({}, details=[{"@type": "google.rpc.RetryInfo", "retryDelay": "36s"}]) == 36
    assert [wait({"retry-after": odd}) for odd in ("nan", "-1", "soon", "")] == [None] * 4


@pytest.mark.parametrize(
    "fault",
    [
        *(Raw(status, "<html>") for status in (408, 409, 429, 500, 503, 529)),
        error(200, code=429),
        error(402, {"Retry-After": "0"}),
        Raw(200, {"choices": [{"finish_reason": "error"}]}),
        Raw(200, {"choices": [{"error": {"code": 502}}]}),
        Raw(None, b""),
        Raw(None, b"\x00\xffnot HTTP\r\n\r\n"),
        Raw(None, b"HTTP/1.1 200 \xff\r\nContent-Length: 99\r\n\r\n{"),
        Raw(None, b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"),
    ],
)
def test_a_passing_fault_is_tried_again(fault):
    reply, _ = ask(call("openrouter"), in_turn(fault, "ok"))
    assert (reply.text, reply.retries) == ("ok", 1)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(400), "rejected"),
        (error(404), "rejected"),
        (error(200, code=400), "rejected"),
        (error(400, code="content_filter"), "refused"),
        (error(403, metadata={"flagged_input": "…"}), "refused"),
        (error(500, type="exceed_context_size_error"), "rejected"),
        (error(500, {"x-should-retry": "false"}), "server_error"),
        (Raw(307, "", {"Location": "/v1/elsewhere"}), "rejected"),
        (Raw(200, {"choices": None}), "no_answer"),
        (Raw(200, b"\xff\x00<html>" * 9999), "bad_reply"),
        (Raw(200, "[" * 100_000), "bad_reply"),
        (Raw(200, chunks=itertools.repeat(b" " * 2**20)), "bad_reply"),
    ],
)
def test_a_lasting_fault_is_asked_once(fault, cause):
    reply, [_] = ask(call(judge=True), fault)
    assert (reply.text, reply.cause, reply.cost_usd) == (None, cause, None)
    assert len(reply.error) < 700


def test_a_trickle_times_out():
    reply, _ = ask(call(), Raw(200, chunks=itertools.repeat(b" "), pause=0.01), timeout_seconds=0.15)
    assert (reply.cause, reply.retries) == ("timeout", 1)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(401), "OPENAI_API_KEY"),
        (Raw(403, "<html>"), "OPENAI_API_KEY"),
        (error(400, details=[{"reason": "API_KEY_INVALID"}]), "API key"),
        (error(402), "credit"),
        (error(200, code=402), "credit"),
        (error(429, type="insufficient_quota"), "quota"),
        (error(429, code="project_spend_limit_exceeded"), "quota"),
        (error(429, details={"error_code": "workspace_spend_limit_reached"}), "quota"),
        (
            error(429, details=[{"violations": [{"quotaId": "RequestsPerDay"}]}, {"retryDelay": "1s"}]),
            "quota",
        ),
        (error(400, message="Your credit balance is too low"), "credit"),
    ],
)
def test_a_bad_key_or_an_empty_account_stops_the_run_at_once(fault, words):
    with MockProvider(lambda _: fault) as mock:
        ends = ask_all(mock.env, [call()] * 50 + [call("anthropic")], concurrency=4)
    assert all(isinstance(end, StopRun) and words in str(end) for end in ends)
    assert len(mock.requests) <= 4


def test_a_stop_keeps_calls_in_flight_and_ends_waits():
    answers = {
        "slow": Say("paid", delay=0.2),
        "wait": error(429, {"Retry-After": "100"}),
        "bad": Raw(401, delay=0.05),
    }
    with MockProvider(lambda request: answers[request.text]) as mock:
        paid, *rest = ask_all(mock.env, [call(text=text) for text in answers])
    assert paid.text == "paid"
    assert [type(end) for end in rest] == [StopRun, StopRun]


def test_a_server_that_is_down_stops_the_run(dead_url):
    ends = ask_all(environment(dead_url), [call()] * 3000)
    assert all(isinstance(end, StopRun) and "connection refused" in str(end) for end in ends)


def test_a_server_that_never_answers_stops_the_run():
    with MockProvider(lambda _: Raw(None)) as mock:
        ends = ask_all(mock.env, [call()] * 3000, concurrency=4)
    assert "seems to be down" in str(ends[-1])
    assert 8 <= sum(isinstance(end, Reply) for end in ends) < len(mock.requests) < 60


def test_a_model_that_always_fails_is_soon_tried_once_a_call_and_spares_the_others():
    with MockProvider(lambda request: Raw(500) if request.model == "broken" else "ok") as mock:
        replies = ask_all(mock.env, [call(model="broken"), call()] * 100, concurrency=4)
    assert [reply.text or reply.cause for reply in replies] == ["server_error", "ok"] * 100
    assert (replies[0].retries, replies[-2].retries) == (3, 0)


def test_concurrency_backs_off_under_a_rate_limit_and_recovers():
    def script(request):
        if request.number == 300:
            mock.peak = 0
        return Raw(429) if request.number < 300 and mock.in_flight > 4 else "ok"

    with MockProvider(script, delay=0.015) as mock:
        replies = ask_all(mock.env, [call("vllm")] * 500, concurrency=16)
    assert all(reply.text == "ok" for reply in replies)
    assert sum(reply.retries for reply in replies) < 60
    assert 12 <= mock.peak <= 16


def test_a_shared_slot_is_held_for_each_request():
    shared = asyncio.Semaphore(2)

    @asynccontextmanager
    async def slot(provider):
        async with shared:
            yield

    with MockProvider(delay=0.02) as mock:
        ask_all(mock.env, [call()] * 8, shared_slot=slot)
    assert mock.peak <= 2
    assert mock.calls == 8


def test_cancelled_calls_free_their_slots():
    async def work(gateway):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(gateway.call, [call(text="slow")] * 3)), 0.05)
        return await gateway.call(call())

    with MockProvider(lambda request: Say("ok", delay=60 * (request.text == "slow"))) as mock:
        assert run(mock.env, work, concurrency=1).text == "ok"


@pytest.mark.parametrize("provider", [*PROTOCOLS, "app"])
@pytest.mark.parametrize(
    "echo",
    [
        Say(f"a {KEY}", model=KEY),
        Say(KEY, finish=KEY),
        error(401, message=f"Wrong key {KEY}, or {KEY[:12]}****{KEY[-4:]}"),
        Raw(400, "x" * 575 + KEY),
        Raw(200, KEY),
        Raw(200, {"output": {KEY: [KEY]}, "evidence": {"log": KEY}, "revision": KEY}),
        Raw(None, f"{KEY}\r\n\r\n"),
    ],
)
def test_a_key_that_the_server_echoes_goes_no_further(provider, echo, caplog):
    caplog.set_level(logging.DEBUG)
    with MockProvider(lambda _: echo) as mock:
        [end] = ask_all(mock.env, [call(provider, "mock")])
    assert mock.requests
    assert KEY[:12] not in repr(end) + caplog.text


def test_a_key_in_a_providers_address_goes_no_further():
    with MockProvider(lambda request: Raw(404, f"Cannot POST {request.path}")) as mock:
        [reply] = ask_all(mock.env | {"OPENAI_BASE_URL": f"{mock.url}/v1?code=0a1b2c3d"}, [call()])
    assert reply.error.endswith("/v1/chat/completions?code=[hidden]")


def test_a_stand_in_key_does_not_change_outputs():
    with MockProvider() as mock:
        assert ask_all(mock.env | {"OPENAI_API_KEY": "test"}, [call(text="a test")])[0].text == "a test"


def test_what_no_database_can_hold_is_replaced():
    assert ask(call(text="a\x00b\ud800"))[0].text == "a\ufffdb\ufffd"
