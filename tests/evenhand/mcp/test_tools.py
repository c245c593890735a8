"""The SDK's own client, against the real command over standard input and output."""

import asyncio
import json

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from evenhand.mcp.answers import ANSWER_CHARACTERS

ROWS = [
    {"id": id, "input": question, "reference": right, "candidate": name, "output": output}
    for id, question, right, wrong in [("007", "2+2", "4", "4"), ("7", "3+3", "6", "7")]
    for name, output in [("careful", right), ("hasty", wrong)]
]


@pytest.fixture
def converse(cli):
    """Runs `await talk(call, tools)`. `call` gives a tool's text, and checks whether it was an error."""

    async def session(talk):
        command, *args = [*cli.program, "mcp"]
        async with Client(
            stdio_client(StdioServerParameters(command=command, args=args, env=cli.env))
        ) as client:

            async def call(tool, *, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text

            await talk(call, (await client.list_tools()).tools)

    return lambda talk: asyncio.run(session(talk))


def test_an_agent_runs_an_experiment_checks_it_and_opens_a_round(converse, cli):
    async def talk(call, tools):
        spec = {"name": "sums", "cases": ROWS, "metrics": ["exact"]}
        assert json.loads(await call("create_experiment", spec=spec))["n_cases"] == 2
        first = json.loads(await call("run_experiment", study="sums"))
        assert first["state"] == "complete"
        report = await call("get_report", study="sums")
        assert "careful" in report
        assert "No decision recorded" in report
        assert "Output: 7" in await call("get_cases", study="sums", candidate="hasty")
        assert "hasty failed" in await call(
            "check_policy", study="sums", policy={"min_quality": 0.9}, candidate="hasty"
        )

        await call("add_cases", study="sums", rows=[ROWS[0] | {"output": "5"}])
        await call("run_experiment", study="sums")
        against = {"policy": {"max_regression": 0.1}, "reference_evaluation": first["evaluation"]}
        assert "careful failed" in await call("check_policy", study="sums", candidate="careful", **against)
        round = json.loads(await call("open_round", study="sums", plan={"reviewers": 2}))
        assert [link.startswith("http://127.0.0.1") for _, link in round["links"]] == [True, True]
        assert json.loads(await call("list_studies", search="SUM"))["n_matching"] == 1

    converse(talk)
    stored = json.loads(cli("report", "sums", "--json").stdout)
    assert {one["candidate"]: one["quality"] for one in stored["evaluation"]["candidates"]} == {
        "careful": 0.5,
        "hasty": 0.5,
    }


def test_an_agent_reads_the_standings_and_why_and_asks_only_what_is_new(converse, cli):
    rows = [{"id": f"c{n}", "input": f"Question {n}", "new": "x", "old": "y"} for n in range(3)]
    (cli.folder / "votes.csv").write_text("case,a,b,choice,reason\nc0,new,old,b,A is rude.\nc1,new,old,a,\n")

    async def talk(call, tools):
        await call("add_cases", study="chat", rows=rows)
        assert "no standings" in await call("get_standings", study="chat")
        cli("votes", "chat", "votes.csv")
        assert "2 votes" in await call("get_standings", study="chat")
        assert "\\[new\\] is rude." in await call("get_why", study="chat", candidate="new")
        schema = json.dumps(next(one for one in tools if one.name == "open_round").input_schema)
        assert all(f'"{name}"' in schema for name in ("minutes", "show_evidence", "questions", "language"))
        plan = {
            "against": "old",
            "only_new": True,
            "votes_per_pair": 1,
            "questions": ["Which answer is better?", {"name": "safe", "type": "yes_no", "text": "Safe?"}],
            "reviewers": [{"name": "Reviewer 1", "language": "de"}],
        }
        assert "1 vote" in json.loads(await call("open_round", study="chat", plan=plan))["plan"]

    converse(talk)


def test_launched_candidates_are_estimated_then_run_and_judged(converse):
    async def talk(call, tools):
        spec = {
            "name": "launched",
            "cases": [{"input": "Say hello"}],
            "candidates": [{"name": "short", "provider": "demo", "model": "one"}],
            "judges": ["demo:two"],
        }
        assert json.loads(await call("create_experiment", spec=spec))["estimate"]["calls"] == 2
        started = json.loads(await call("run_experiment", study="launched", wait_seconds=0))
        ended = json.loads(await call("get_evaluation", evaluation=started["evaluation"]))
        assert (ended["state"], ended["progress"]["calls_done"]) == ("complete", 2)
        assert "Blocking" in await call("get_report", study="launched")

    converse(talk)


def test_refusals_name_their_cause_and_no_tool_votes_or_reaches_a_host(converse):
    async def talk(call, tools):
        names = " ".join(tool.name for tool in tools)
        assert [word for word in ("vote", "deci", "override", "publish", "delete") if word in names] == []
        assert "no study" in await call("get_report", study="nothing", fails=True)
        spec = {"name": "bad", "cases": ROWS}
        assert "exactly" in await call("create_experiment", spec=spec | {"metrics": ["exactly"]}, fails=True)
        for extra in ({"apps": {"mine": {"command": "true"}}}, {"cases": "outputs.csv"}):
            assert next(iter(extra)) in await call("create_experiment", spec=spec | extra, fails=True)
        not_held = {"$media": "a" * 64, "type": "image/png"}
        assert "media" in await call("add_cases", study="bad", rows=[{"input": not_held}], fails=True)
        assert json.loads(await call("list_studies"))["studies"] == []

    converse(talk)


def test_answers_about_a_large_study_stay_small(converse):
    rows = [
        {
            "id": str(case),
            "input": "q" * 5000,
            "reference": "a",
            "candidate": f"model {n}",
            "output": "b " * 2000,
        }
        for case in range(3)
        for n in range(150)
    ]

    async def talk(call, tools):
        await call("create_experiment", spec={"name": "large", "cases": rows, "metrics": ["exact"]})
        await call("run_experiment", study="large")
        report, cases = await call("get_report", study="large"), await call("get_cases", study="large")
        assert max(len(report), len(cases)) < ANSWER_CHARACTERS + 100
        assert "more characters]" in cases
        assert "3 cases" in report

    converse(talk)
