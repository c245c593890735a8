"""Candidates whose outputs Evenhand makes."""

import io
import sys
import wave

import pytest

from evaluations.runs.running import run_evaluation
from tests.support.api_client import problem
from tests.support.evaluation_runs import (
    by_name,
    case_number,
    cases,
    codes,
    launch,
    load,
    outputs,
    rows,
    save,
)
from tests.support.mock_provider import Raw, Say

APP = """
import json, sys
case = json.load(sys.stdin)
print(json.dumps({"output": case["input"], "cost_usd": 0.5, "evidence": {"tests": "ok"}}))
"""


def recording():
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x01\x00" * 800)
    return file.getvalue()


def test_the_cheapest_that_passes_wins_among_launched_and_observed(us, provider):
    provider()
    us.hand_in(rows(4, ["people"]))
    report = us.evaluate(
        candidates=[launch("small"), launch("large", "dear", "anthropic")],
        metrics=["exact"],
        quality_bar=0.9,
        incumbent="large",
        volume_per_month=1000,
    )
    found = by_name(report)
    assert {name: (one["kind"], one["quality"]) for name, one in found.items()} == {
        "people": ("observed", 0),
        "small": ("launched", 1),
        "large": ("launched", 1),
    }
    small = found["small"]
    assert (report["evaluation"]["winner"], small["cost_usd"]) == ("small", pytest.approx(0.004))
    assert (small["savings"]["share"], small["projected_api_usd_per_month"]) == pytest.approx((0.9, 1))
    assert "stale_evaluation" not in codes(report)


def test_every_part_of_a_recipe_reaches_the_call_and_no_case_is_a_template(us, provider):
    mock = provider()
    recipe = launch(
        "one", prompt="Say {word} to {input.who}", system="Be brief", parameters={"temperature": 0.3}
    )
    us.evaluate(
        cases=[{"input": {"word": "{who}", "who": "all"}, "reference": "KEY-91"}], candidates=[recipe]
    )
    probe, request = mock.requests
    assert probe.text == "Say OK."
    assert (request.text, request.body["temperature"]) == ("Be brief\nSay {who} to all", 0.3)


def test_a_conversation_is_sent_as_its_turns(us, provider):
    mock = provider()
    turns = [{"role": role, "content": role} for role in ("user", "assistant", "user")]
    us.evaluate(cases=[{"input": turns, "reference": "x"}], candidates=[launch("one", prompt="Q: {input}")])
    assert [turn["content"] for turn in mock.requests[0].body["messages"]] == ["user", "assistant", "Q: user"]


def test_cached_tokens_have_their_own_price_and_no_price_is_never_zero(us, provider):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 800}}
    provider(lambda request: Say("a", usage=usage))
    id = us.start(cases=cases(1), candidates=[launch("known", "priced"), launch("unknown", "other", "vllm")])
    run_evaluation(id)
    known, unknown = outputs(us.report())
    assert (known["input_tokens"], known["cost_usd"]) == (1000, pytest.approx(0.0016))
    assert (unknown["input_tokens"], unknown["cost_usd"]) == (1000, None)
    progress = us.evaluation(id)["progress"]
    assert (progress["spent_usd"], progress["calls_unpriced"]) == (pytest.approx(0.0016), 1)
    assert "unpriced" in codes(us.report())


def test_repeats_are_fresh_calls_and_show_instability(us, provider):
    mock = provider(lambda request: request.text if request.number in (1, 4) else "wrong")
    gates = [{"metric": "stability", "min": 0.9}]
    report = us.evaluate(
        cases=cases(2), candidates=[launch("one")], metrics=["exact"], repeat_n=2, concurrency=1, gates=gates
    )
    one = by_name(report)["one"]
    assert [one[name] for name in ("quality", "quality_stdev", "stability", "unstable_items")] == [
        0.5,
        0,
        0,
        2,
    ]
    assert (mock.calls, one["result"]) == (4, "fail")


def test_a_failed_call_is_an_error_and_a_retry_asks_only_for_it(us, provider):
    mock = provider(lambda request: Raw(400, "no") if case_number(request) == 2 else request.text)
    first = us.evaluate(cases=cases(3), candidates=[launch("one")], judges=["vllm:j"], metrics=["exact"])
    assert (by_name(first)["one"]["n_errors"], by_name(first)["one"]["quality"], mock.calls) == (1, 1, 5)
    mock.script = lambda request: request.text
    second = us.retry(first["evaluation"]["id"])
    assert (by_name(second)["one"]["n_errors"], by_name(second)["one"]["n_scored"]) == (0, 3)
    assert us.evaluation(first["evaluation"]["id"])["result"] == first["evaluation"]
    made = [case_number(request) for request in mock.requests[5:] if request.model == "cheap"]
    assert made == [2]


def test_an_endpoint_gets_the_case_but_never_its_reference(us, provider):
    mock = provider(lambda request: Raw(200, {"output": {"a": 1}, "facts": {"crashes": 0}}))
    report = us.evaluate(
        cases=[{"id": "1", "input": "q", "reference": {"a": 1, "secret": "KEY-91"}}],
        candidates=[launch("ours", "mock", "app", revision="4f2a")],
        metrics=["json_fields"],
    )
    [request], [output] = mock.requests, outputs(report)
    assert (request.body["revision"], b"KEY-91" in request.content) == ("4f2a", False)
    assert (output["output"], output["quality"], output["facts"]) == ({"a": 1}, 0.5, {"crashes": 0})


def test_a_spec_file_runs_a_command_beside_it_on_cases_from_a_file(cli):
    (cli.folder / "sub").mkdir()
    (cli.folder / "sub" / "app.py").write_text(APP)
    (cli.folder / "sub" / "cases.csv").write_text("id,input,reference\n1,yes,yes\n2,no,maybe\n")
    spec = {
        "cases": "cases.csv",
        "apps": {"agent": {"command": [sys.executable, "app.py"]}},
        "candidates": [launch("ours", "agent", "app")],
    }
    cli("eval", save(cli, "sub/spec.json", spec), "--metric", "exact", "--report-json", "out.json")
    report = load(cli, "out.json")
    ours = by_name(report)["ours"]
    assert (ours["quality"], ours["cost_usd"], ours["evidence"]) == (0.5, 1, {"tests": 2})
    assert (report["study"]["candidates"], "stale_evaluation" in codes(report)) == (["ours"], False)


def test_speech_to_text(us, provider):
    mock = provider(lambda request: "good morning")
    audio = us.api.upload("studies/study/media", "good morning all.wav", recording()).json()["value"]
    spec = {
        "cases": [{"id": "1", "input": audio, "reference": "good morning all"}],
        "candidates": [launch("ears", "whisper-1", transcribe=True, parameters={"language": "en"})],
        "metrics": ["wer"],
    }
    assert "judges.0" in problem(us.ask(**spec, judges=["anthropic:cheap"]), 400)["detail"]
    assert by_name(us.evaluate(**spec))["ears"]["metrics"] == {"wer": pytest.approx(1 / 3)}
    assert "judges.0" in problem(us.ask(judges=["anthropic:cheap"]), 400)["detail"]  # Now that it is stored.
    [request] = mock.requests
    assert request.body == {"model": "whisper-1", "language": "en", "file": ("audio.wav", recording())}


def test_without_references_scores_are_sameness_to_the_incumbent(us, provider):
    provider(lambda request: "same" if request.model == "cheap" or case_number(request) == 1 else "other")
    report = us.evaluate(
        cases=[{"input": "question-1"}, {"input": "question-2"}],
        candidates=[launch("old"), launch("new", "dear")],
        metrics=["exact"],
        incumbent="old",
    )
    assert (report["evaluation"]["sameness"], by_name(report)["new"]["quality"]) == (True, 0.5)


def test_what_is_added_after_the_start_changes_nothing(us, provider):
    provider()
    us.hand_in(rows(2, ["people"]))
    id = us.start(candidates=[launch("model")], metrics=["exact"])
    us.hand_in([{**row, "output": row["reference"]} for row in rows(3, ["people", "late"])])
    run_evaluation(id)
    sealed = us.report()
    assert {name: one["quality"] for name, one in by_name(sealed).items()} == {"model": 1, "people": 0}
    assert len(sealed["cases"]) == 2
    now = by_name(us.evaluate(metrics=["exact"]))
    assert {name: one["n_scored"] for name, one in now.items()} == {"late": 3, "model": 2, "people": 3}
    assert now["people"]["quality"] == 1
    us.evaluate(candidates=[launch("model", prompt="Changed {input}")])
    again = us.api.get(f"studies/study/report?evaluation={id}").json()
    assert (again["evaluation"], again["cases"]) == (sealed["evaluation"], sealed["cases"])


def test_another_bar_needs_no_call_and_changes_nothing(us, provider):
    mock = provider(
        lambda request: "no" if (request.model, case_number(request)) == ("cheap", 1) else request.text
    )
    candidates = [launch("small"), launch("large", "dear")]
    id = us.evaluate(cases=cases(2), candidates=candidates, metrics=["exact"], quality_bar=0.9)["evaluation"][
        "id"
    ]
    winners = [us.evaluation(path)["result"]["winner"] for path in (f"{id}?bar=0.5", id)]
    assert (winners, mock.calls) == (["small", "large"], 4)
