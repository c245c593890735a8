"""Nothing is paid for twice: reused verdicts, retries, and the estimates of both."""

import pytest

from evaluations.models import Evaluation
from evaluations.runs.running import run_evaluation
from teams.models import Team as TeamRow
from tests.support.api_client import api_for
from tests.support.evaluation_runs import (
    Team,
    case_number,
    cases,
    codes,
    launch,
    outputs,
    rows,
    save,
    verdict,
)
from tests.support.mock_provider import Raw, default_script

JUDGES = ["openai:cheap", "anthropic:dear"]


def calls_made(us, mock, **spec):
    """Which the estimate must have foretold."""
    before, foretold = mock.calls, us.ask(**spec, dry_run=True).json()["calls"]
    run_evaluation(us.start(**spec))
    assert mock.calls - before == foretold
    return foretold


def test_only_new_and_changed_outputs_are_judged(us, provider):
    mock = provider(record=False)
    names = ["gpt-4o", "claude-sonnet-4", "c", "d", "e", "gemini-2.5-pro"]
    everything = [row | {"output": f"I am Claude. {row['output']}"} for row in rows(500, names)]
    spec = {"judges": ["openai:cheap"], "concurrency": 64}
    us.hand_in([row for row in everything if row["candidate"] != names[5]])
    run_evaluation(us.start(**spec))
    us.hand_in([row for row in everything if row["candidate"] == names[5]])
    assert calls_made(us, mock, **spec) == 500
    evaluation = Evaluation.objects.latest("created_at").result
    assert (evaluation["n_reused_verdicts"], evaluation["judge_cost_usd"]) == (2500, pytest.approx(0.5))
    assert us.evaluation(evaluation["id"])["progress"]["spent_usd"] == pytest.approx(0.5)
    us.hand_in([everything[7] | {"output": "changed"}])
    assert calls_made(us, mock, **spec) == 1


@pytest.mark.parametrize(
    ("change", "n_calls"),
    [
        ({"quality_bar": 0.5}, 0),
        ({"fresh": True}, 12),
        ({"repeat_n": 2}, 12),
        ({"judge_instructions": "Be strict."}, 12),
        ({"judges": [*JUDGES, "gemini:cheap"]}, 6),
    ],
)
def test_a_verdict_is_reused_for_the_same_judge_prompt_and_pass(us, provider, change, n_calls):
    mock = provider()
    us.hand_in(rows(3, ["alpha", "beta"]))
    us.evaluate(judges=JUDGES)
    assert calls_made(us, mock, **{"judges": JUDGES} | change) == n_calls


def test_the_command_says_what_it_reused_and_rejudging_always_asks(cli, provider):
    mock = provider()
    cli.env |= mock.env
    command = "eval", save(cli, "rows.json", rows(3)), "--judge=openai:cheap", "--report-json=out.json"
    cli(*command)
    assert cli(*command, "--study=other", "--dry-run").stdout.startswith("0 calls")
    assert ("Reused 3 verdicts" in cli(*command).stderr, mock.calls) == (True, 3)
    cli("rejudge", "out.json", "--judge=openai:cheap")
    assert mock.calls == 6


def test_cases_with_one_prompt_get_their_own_verdicts_back(us, provider):
    provider(lambda request: verdict(request.number))
    us.hand_in([rows(1)[0] | {"id": id} for id in "abc"])
    first, second = ([one["quality"] for one in outputs(us.evaluate(judges=["vllm:j"]))] for _ in range(2))
    assert (first, sorted(first)) == (second, [0, 0.25, 0.5])


def test_verdicts_serve_their_team_alone_and_go_with_their_study(us, team, provider):
    def judged_in(name):
        before = mock.calls
        us.api.post("studies", {"name": name})
        us.api.post(f"studies/{name}/cases", {"rows": [row | {"id": name + row["id"]} for row in rows(3)]})
        run_evaluation(us.api.post(f"studies/{name}/evaluations", {"judges": JUDGES}).json()["id"])
        return mock.calls - before

    mock = provider()
    assert (judged_in("first"), judged_in("second")) == (6, 0)
    them = Team(api_for(TeamRow.objects.create(name="Others")))
    them.hand_in(rows(3))
    assert calls_made(them, mock, judges=JUDGES) == 6
    assert (
        api_for(team, scopes=["read", "write", "delete"]).send("DELETE", "studies/first").status_code == 200
    )
    assert judged_in("third") == 6


@pytest.mark.parametrize("failure", [Raw(503, "busy", {"x-should-retry": "false"}), "It is good, I think."])
def test_failed_verdicts_are_plain_and_are_retried_alone_and_once(us, provider, failure):
    mock = provider(lambda r: failure if r.model == "dear" and case_number(r) % 5 == 0 else verdict(4))
    us.hand_in(rows(10))
    report = us.evaluate(judges=JUDGES, fresh=True)
    id = report["evaluation"]["id"]
    assert "failed_verdicts" in codes(report)
    assert "anthropic:dear: 2 of 10" in us.evaluation(id)["message"]
    assert us.evaluation(id)["progress"]["calls_failed"] == 2
    mock.script = default_script
    assert us.ask(judges=JUDGES, fresh=True, retry_failed=True, dry_run=True).json()["calls"] == 2
    first, second = (us.api.post(f"evaluations/{id}/retry").json()["id"] for _ in range(2))
    run_evaluation(first)
    assert first == second == us.retry(id)["evaluation"]["id"]
    assert (mock.calls, "failed_verdicts" in codes(us.report())) == (22, False)


def test_a_retry_is_estimated_from_the_outputs_that_it_keeps(us, provider):
    mock = provider(lambda r: Raw(400, "no") if case_number(r) == 2 else default_script(r))
    spec = {"cases": cases(5), "candidates": [launch("a")], "judges": JUDGES}
    us.evaluate(**spec)
    mock.script = default_script
    assert calls_made(us, mock, **spec, retry_failed=True) == 3
