"""Runs that stop early: a cap, a bad key, a cancellation, a crash."""

import asyncio
import re
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress

import httpx
import pytest

from core.db import write
from evaluations.models import StoredReply
from evaluations.providers.calls import StopRun
from evaluations.runs.calling import journal
from evaluations.runs.calling.call_thread import interrupts_held
from evaluations.runs.running import run_evaluation
from teams.models import Notice
from tests.support.api_client import problem
from tests.support.evaluation_runs import (
    by_name,
    case_number,
    cases,
    launch,
    load,
    outputs,
    rows,
    save,
    verdict,
)
from tests.support.mock_provider import KEY, Raw, default_script
from tests.support.processes import Server, wait_until

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
VARYING = {"id", "created_at", "generated_at", "latency_ms", "latency_p95_ms"}


def by_case(request):
    return verdict(case_number(request) % 5 + 1)


def stalling_after(n_calls):
    """Answers so many calls, and leaves the rest in flight."""

    async def script(request):
        if request.number > n_calls:
            await asyncio.Event().wait()
        return by_case(request)

    return script


def steady(value):
    """A report without its ids, times and latencies."""
    if isinstance(value, dict):
        return {name: steady(one) for name, one in value.items() if name not in VARYING}
    return [steady(one) for one in value] if isinstance(value, list) else value


def test_a_retry_waits_for_the_replies_on_their_way_to_a_cancelled_run(cli, provider):
    released = threading.Event()

    async def script(request):
        await asyncio.to_thread(released.wait, 60)
        return verdict(4)

    mock = provider(script)
    command = "eval", save(cli, "rows.json", rows(2)), "--judge=openai:cheap"
    first = cli.spawn(*command, env=mock.env, **QUIET)
    wait_until(lambda: mock.calls == 2)
    cli("evaluation", "cancel", re.search(r"ev_\w+", cli("evaluation", "list", "rows").stdout)[0])
    second = cli.spawn(*command, env=mock.env, **QUIET)
    wait_until(lambda: len(re.findall(r"\bev_", cli("evaluation", "list", "rows").stdout)) == 2)
    released.set()
    first.wait()
    assert (second.wait(), mock.calls) == (0, 2)
    assert cli("evaluation", "list", "rows").stdout.count("$0.0020 spent") == 2


@pytest.mark.parametrize("committed", [False, True])
def test_ctrl_c_while_replies_are_being_stored_loses_none(us, provider, monkeypatch, committed):
    @contextmanager
    def interrupted_write():
        with write():
            yield
            if hit := StoredReply.objects.exists():
                monkeypatch.setattr(journal, "write", write)
            if hit and not committed:
                raise KeyboardInterrupt
        if hit:
            raise KeyboardInterrupt

    mock = provider()
    us.hand_in(rows(5))
    id = us.start(judges=["openai:cheap"])
    monkeypatch.setattr(journal, "write", interrupted_write)
    with pytest.raises(KeyboardInterrupt):
        run_evaluation(id)
    assert (run_evaluation(id).calls_done, mock.calls) == (5, 5)


def test_an_empty_account_stops_the_run_and_what_was_paid_for_is_kept(us, provider):
    empty = Raw(429, {"error": {"code": "insufficient_quota", "message": "You exceeded your current quota"}})
    mock = provider(lambda request: empty if request.number > 5 else verdict(4))
    us.hand_in(rows(50))
    id = us.start(judges=["openai:cheap"], concurrency=1)
    with pytest.raises(StopRun):
        run_evaluation(id)
    failed = us.evaluation(id)
    assert (failed["state"], "quota" in failed["message"], mock.calls) == ("failed", True, 6)
    mock.script = default_script
    assert (us.retry(id)["evaluation"]["state"], mock.calls) == ("complete", 51)


def test_cancelling(us, provider):
    mock = provider(delay=0.02)
    us.hand_in(rows(100))
    id = us.start(judges=["openai:cheap"], concurrency=2)
    problem(us.api.post(f"evaluations/{id}/retry"), 409)
    run_evaluation(id, on_progress=lambda now: now.calls_done and us.api.post(f"evaluations/{id}/cancel"))
    cancelled = us.evaluation(id)
    assert (cancelled["state"], cancelled["result"]) == ("cancelled", None)
    assert cancelled["progress"]["calls_done"] == mock.calls < 100
    done = us.evaluate(judges=["openai:cheap"])["evaluation"]
    assert (done["state"], mock.calls) == ("complete", 100)
    problem(us.api.post(f"evaluations/{done['id']}/cancel"), 409)
    assert sorted(notice.data["state"] for notice in Notice.objects.all()) == ["cancelled", "complete"]


def test_a_rate_limit_is_waited_for_or_given_up_and_then_retried_alone(cli, provider):
    def judge(request):
        if request.model == "b":
            return Raw(429, "slow down", {"Retry-After": "86400"})
        return verdict(5) if asked("a")[1:] else Raw(429, "slow down", {"Retry-After": "1"})

    def asked(model):
        return [request.time for request in mock.requests if request.model == model]

    mock = provider(judge)
    command = (
        "eval",
        save(cli, "rows.json", rows(1)),
        "--judge=vllm:a",
        "--judge=vllm:b",
        "--report-json=out.json",
    )
    cli(*command, env=mock.env)
    first = load(cli, "out.json")
    assert [(one["score"], one["cause"]) for one in outputs(first)[0]["verdicts"]] == [
        (1, None),
        (None, "rate_limit"),
    ]
    assert asked("a")[1] - asked("a")[0] >= 1
    mock.script = lambda request: verdict(3)
    cli(*command, "--retry-failed", env=mock.env)
    second = load(cli, "out.json")
    assert [one["score"] for one in outputs(second)[0]["verdicts"]] == [1, 0.5]
    assert (len(asked("a")), len(asked("b"))) == (2, 2)
    assert second["evaluation"]["id"] != first["evaluation"]["id"]


def test_after_kill_9_the_same_command_gives_the_same_report(cli, provider):
    mock = provider(by_case, record=False)
    file = save(cli, "rows.json", rows(1500, ["alpha", "beta"]))
    command = "eval", file, "--judge=openai:cheap", "--concurrency=64", "--fresh", "--report-json=out.json"
    cli(*command, "--study=whole", env=mock.env)
    whole = load(cli, "out.json")

    mock.calls, mock.delay = 0, 0.2
    process = cli.spawn(*command, env=mock.env, **QUIET)
    wait_until(lambda: mock.calls >= 1500)
    process.kill()
    process.wait()
    assert "\tinterrupted\t" in cli("evaluation", "list", "rows").stdout
    mock.delay = 0
    assert "Resuming" in cli(*command, env=mock.env).stderr
    assert 3000 <= mock.calls <= 3000 + 64 / 0.2
    assert steady(load(cli, "out.json") | {"study": None}) == steady(whole | {"study": None})


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("n_calls", [20, 60], ids=["generating", "judging"])
def test_a_spec_resumes_in_either_step(cli, provider, stop, n_calls):
    mock = provider(delay=0.05)
    spec = {"cases": cases(40), "candidates": [launch("a")], "judges": ["vllm:j"], "concurrency": 2}
    command = "eval", save(cli, "spec.json", spec), "--report-json=out.json"
    process = cli.spawn(*command, env=mock.env, **QUIET)
    wait_until(lambda: mock.calls >= n_calls)
    process.send_signal(stop)
    assert process.wait() == (130 if stop == signal.SIGINT else -stop)
    mock.delay = 0
    assert "Resuming" in cli(*command, env=mock.env).stderr
    assert 80 <= mock.calls <= (80 if stop == signal.SIGINT else 100)
    assert by_name(load(cli, "out.json"))["a"]["n_scored"] == 40


def test_a_server_resumes_its_evaluations_when_it_restarts(cli, provider):
    mock = provider(stalling_after(30))
    cli.env |= mock.env
    headers = {"Authorization": f"Bearer {cli('key', 'create').stdout.strip()}"}
    server = Server(cli).start()
    try:
        with httpx.Client(base_url=f"{server.url}/api/v1/", headers=headers, timeout=60) as http:
            http.post("studies", json={"name": "s"})
            http.post("studies/s/cases", json={"rows": rows(60)})
            started = http.post("studies/s/evaluations", json={"judges": ["openai:cheap"], "concurrency": 4})
            path = f"evaluations/{started.json()['id']}"
            wait_until(lambda: http.get(path).json()["progress"]["calls_done"] == 30 and mock.calls == 34)
            assert http.get(path).json()["progress"]["spent_usd"] == pytest.approx(0.03)
            server.kill()
            mock.script = by_case
            server.start()
            wait_until(lambda: http.get(path).json()["state"] == "complete")
            assert (http.get(path).json()["result"]["candidates"][0]["quality"], mock.calls) == (0.5, 64)
    finally:
        server.kill()


@pytest.mark.parametrize("in_server", [False, True])
def test_sigterm_stores_the_replies_on_their_way(cli, provider, in_server):
    released = threading.Event()

    async def script(request):
        await asyncio.to_thread(released.wait, 60)
        return verdict(4)

    mock = provider(script)
    cli.env |= mock.env
    command = "eval", save(cli, "rows.json", rows(12)), "--concurrency=4"
    if in_server:
        cli(*command)
        headers = {"Authorization": f"Bearer {cli('key', 'create').stdout.strip()}"}
        server = Server(cli).start()
        process, spec = server.process, {"judges": ["openai:cheap"], "concurrency": 4}
        httpx.post(f"{server.url}/api/v1/studies/rows/evaluations", json=spec, headers=headers, timeout=60)
    else:
        process = cli.spawn(*command, "--judge=openai:cheap", **QUIET)
    wait_until(lambda: mock.calls == 4)
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(2)
    released.set()
    process.wait(30)
    assert f"{mock.calls} of 12 calls, $0.0{mock.calls:02}" in cli("evaluation", "list", "rows").stdout


def test_a_key_that_a_server_echoes_is_in_no_message_report_or_file(cli, provider):
    echoes = [f"the key {KEY}", Raw(400, f"bad {KEY}"), {"reason": KEY, "score": 4}, Raw(401, f"wrong {KEY}")]
    mock = provider(lambda request: echoes[min(request.number, 4) - 1])
    spec = {"cases": cases(2), "candidates": [launch("a")], "judges": ["openai:dear"], "concurrency": 1}
    command = "eval", save(cli, "spec.json", spec), "--report-json=out.json"
    done, stopped = cli(*command, env=mock.env), cli(*command, "--fresh", env=mock.env, code=3)
    assert "OPENAI_API_KEY" in stopped.stderr
    assert outputs(load(cli, "out.json"))[0]["output"] == "the key [hidden]"
    assert KEY not in done.stdout + done.stderr + stopped.stdout + stopped.stderr
    assert not [
        path for path in cli.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


def test_ctrl_c_waits_for_a_reply_that_is_being_taken_in():
    taken = []

    @interrupts_held()
    def take():
        signal.raise_signal(signal.SIGINT)
        taken.append("reply")

    with pytest.raises(KeyboardInterrupt):
        take()
    assert taken == ["reply"]
