"""Judges, from the request to the report."""

import pytest

from tests.support.api_client import api_for, problem
from tests.support.evaluation_runs import by_name, case_number, codes, outputs, rows, verdict
from tests.support.mock_provider import Raw, Say

WRAPPED = [
    '```json\n{"score": 4, "reason": "fine"}\n```',
    '<think>Perhaps {"score": 1, "reason": "draft"}? No.</think>\n{"score": 4, "reason": "fine"}',
    'The set {a, b} is right. {"score": 4, "reason": "a stray } and a <think> tag"}',
]


@pytest.mark.parametrize("name", ["openai", "anthropic", "gemini"])
def test_a_wrapped_reply_is_read(us, provider, name):
    provider(lambda request: WRAPPED[case_number(request) - 1])
    us.hand_in(rows(3))
    found = outputs(us.evaluate(judges=[{"provider": name, "model": "cheap"}]))
    assert [one["quality"] for one in found] == [0.75] * 3
    assert [one["verdicts"][0]["reason"] for one in found] == ["fine", "fine", "a stray } and a <think> tag"]


def test_a_failed_judge_is_dropped_and_never_zero(us, provider):
    replies = {
        (1, "j1"): verdict(5),
        (1, "j2"): "",
        (1, "j3"): verdict(4),
        (2, "j1"): Say('{"score": 2, "reason": "The ans', finish="length"),
        (2, "j2"): "I cannot rate this.",
        (2, "j3"): Raw(500, "broken", {"Retry-After-Ms": "1"}),
    }
    provider(lambda request: replies[case_number(request), request.model])
    us.hand_in(rows(2))
    report = us.evaluate(judges=["vllm:j1", "vllm:j2", "vllm:j3"], quality_bar=0.8)
    first, second = outputs(report)
    assert (first["quality"], first["consensus"]["n_usable"], second["quality"]) == (0.875, 2, None)
    assert [one["cause"] for one in second["verdicts"]] == ["truncated", "unparseable", "server_error"]
    alpha, evaluation = by_name(report)["alpha"], report["evaluation"]
    assert (alpha["quality"], alpha["n_scored"], alpha["result"]) == (0.875, 1, "indeterminate")
    assert (evaluation["state"], evaluation["winner"]) == ("partial", None)
    assert evaluation["review_required"] == ["c2"]


def test_data_reaches_a_judge_letter_for_letter(us, provider):
    given, output = (
        "Explain {{ output }} and {reference}",
        r"{{ 7*7 }} {{ reference }} {% if x %} {# note {0} ${HOME} \1",
    )
    mock = provider()
    us.hand_in([{"input": given, "reference": "KEY-91", "candidate": "zebra-old", "output": output}])
    us.evaluate(judges=["vllm:j"])
    [request] = mock.requests
    assert given in request.text
    assert output in request.text
    assert (request.text.count("KEY-91"), "zebra" in request.text) == (1, False)


def test_every_repeat_is_a_fresh_call_and_is_reused_for_its_own_pass(us, provider):
    mock = provider(lambda request: verdict([2, 3, 5][(request.number - 1) % 3]))
    us.hand_in(rows(1))
    for fresh, expected_calls in ((False, 3), (False, 3), (True, 6)):
        report = us.evaluate(judges=["vllm:j"], repeat_n=3, concurrency=1, fresh=fresh)
        assert [one["quality"] for one in outputs(report)] == [0.25, 0.5, 1]
        assert mock.calls == expected_calls
    assert (by_name(report)["alpha"]["stability"], by_name(report)["alpha"]["n_scored"]) == (0, 1)


def test_pairwise_asks_both_orders_and_a_judge_that_picks_a_side_gives_ties(us, provider):
    mock = provider(lambda request: {"reason": "first", "winner": "A"})
    us.hand_in(rows(2, ["alpha", "beta"]))
    report = us.evaluate(judges=["vllm:j"], judge_mode="pairwise")
    assert (mock.calls, {one["quality"] for one in outputs(report)}) == (4, {0.5})
    assert by_name(report)["alpha"]["judges"][0]["order_flips"] == 2


def test_side_by_side_scores_go_to_the_outputs_that_earned_them(us, provider):
    def judge(request):
        in_order = request.text.index("answer-0") < request.text.index("answer-1")
        return {"output_1": verdict(5 if in_order else 1), "output_2": verdict(1 if in_order else 5)}

    mock = provider(judge)
    us.hand_in(rows(8, ["alpha", "beta"]))
    found = by_name(us.evaluate(judges=["vllm:j"], judge_mode="side_by_side"))
    assert (mock.calls, found["alpha"]["quality"], found["beta"]["quality"]) == (8, 1, 0)


def test_judges_see_only_the_evidence_that_is_named(us, provider):
    mock = provider()
    us.hand_in(
        [{**rows(1)[0], "evidence": {"tests": "12 passed", "log": "private"}, "facts": {"retries": 2}}]
    )
    report = us.evaluate(judges=["vllm:j"], judge_evidence=["tests"])
    assert ("12 passed" in mock.requests[0].text, "private" in mock.requests[0].text) == (True, False)
    assert [(one["name"], one["total"]) for one in by_name(report)["alpha"]["facts"]] == [("retries", 2)]


def test_the_judge_metric_uses_the_operators_judge_or_says_how_to_set_one(us, provider, monkeypatch):
    provider()
    us.hand_in(rows(1))
    assert "EVENHAND_JUDGE" in problem(us.ask(metrics=["judge"]), 400)["detail"]
    monkeypatch.setenv("EVENHAND_JUDGE", "vllm:house")
    assert outputs(us.evaluate(metrics=["judge"]))[0]["verdicts"][0]["judge"] == "vllm:house"


def test_the_demo_provider_is_marked_as_a_placeholder(us):
    us.hand_in(rows(2))
    assert "placeholder" in codes(us.evaluate(judges=["demo:any"]))


def test_grade_takes_judges(us, team, provider):
    mock = provider(lambda request: verdict({"a": 5, "b": 4, "c": 1}[request.model]))
    body = {"input": "?", "output": "Lima", "reference": "Lima", "judges": ["vllm:a", "vllm:b", "vllm:c"]}
    answer = us.api.post("grade", body).json()
    assert (answer["quality"], [one["score"] for one in answer["verdicts"]]) == (0.75, [1, 0.75, 0])
    both = us.api.post("grade", {**body, "metrics": ["exact"]}).json()
    assert (both["quality"], both["metrics"]) == (1, {"exact": 1, "judge": 0.75})
    problem(api_for(team, scopes=["read"]).post("grade", body), 403)
    problem(us.api.post("grade", {**body, "judges": ["nobody:a"]}), 400)
    assert (mock.calls, us.report()["evaluation"]) == (6, None)


@pytest.mark.parametrize("status", [400, 429, 500])
def test_a_call_that_was_turned_away_leaves_the_judges_cost_complete(us, provider, status):
    turned_away = Raw(status, "no", {"x-should-retry": "false"})
    provider(lambda request: turned_away if request.number == 1 else verdict(4))
    us.hand_in(rows(3))
    evaluation = us.evaluate(judges=["openai:cheap"])["evaluation"]
    assert (evaluation["judge_cost_usd"], evaluation["judge_cost_complete"]) == (pytest.approx(0.002), True)
