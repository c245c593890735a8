"""Exports as other versions and other projects write them."""

import io
import json
import zipfile

import pytest

from core import limits
from core.answers import ToolCall, calls_of, read_output
from core.errors import BadInput, TooLarge
from evaluations.dataset import load_outputs
from evaluations.readers import ReadOptions, decoding, is_export, read_together
from evaluations.studies import ensure_study
from teams.audit import OPERATOR
from tests.support.input_files import as_lines, contents, outputs, places, refusal, source
from tests.support.tool_exports import (
    HEADER,
    LOG,
    annotation,
    battle,
    failure,
    promptfoo,
    reply,
    request,
    result,
    sample,
    task,
    turns,
    zstandard_log,
)
from workspace.imports import import_into


def exported(value, name="file", **options):
    return outputs(json.dumps(value), name, **options)


def said(batch):
    return [(row.case_id, row.candidate, row.pass_number, row.error or row.value) for row in batch.outputs]


def test_promptfoo_lines_and_unnumbered_repeats_become_passes():
    rows = [result("second", testIdx=1), result("first")]
    batch = outputs(as_lines(rows))
    assert sorted(said(batch)) == [("t", "p", 1, "first"), ("t", "p", 2, "second")]
    assert contents(batch) == contents(exported(promptfoo(*rows)))
    assert batch.outputs[0].details is None  # With no assertions, its score of 1 is no grade.


def test_promptfoo_tests_that_share_a_description_stay_apart():
    batch = exported(promptfoo(result(), result(question="other", testIdx=1)))
    assert [case.input for case in batch.cases] == [{"question": "q"}, {"question": "other"}]


def test_promptfoo_prompts_of_one_provider_are_candidates_of_their_own():
    rows = [result(promptIdx=n, prompt={"label": "Say {{question}}"}) for n in range(2)]
    assert [row.candidate for row in exported(promptfoo(*rows)).outputs] == ["p (prompt 1)", "p (prompt 2)"]


@pytest.mark.parametrize(("template", "reference"), [("{{question}}", "x"), ("Is it {{ expected }}?", None)])
def test_a_variable_is_the_reference_only_if_no_prompt_uses_it(template, reference):
    [case] = exported(promptfoo(result(), prompts=[{"raw": template}])).cases
    assert (case.reference, "expected" in case.input) == (reference, reference is None)


@pytest.mark.parametrize(
    ("template", "check", "reference", "evidence"),
    [
        ("{{question}}", "equals", "Lima", {"why": "It is"}),
        ("{{question}}", "not-contains", None, {"gold": "Lima", "why": "It is"}),
        ("def prompt(context): ...", "contains", "Lima", None),
    ],
)
def test_a_variable_that_no_prompt_uses_is_not_shown_as_input(template, check, reference, evidence):
    variables = {"question": "q", "gold": "Lima", "why": "It is"}
    case = {"vars": variables, "assert": [{"type": check, "value": "{{ gold }}"}]}
    batch = exported(promptfoo(result(testCase=case), prompts=[{"raw": template}]))
    assert set(batch.cases[0].input) == ({"question"} if evidence else {"question", "why"})
    assert (batch.cases[0].reference, batch.outputs[0].details.get("evidence")) == (reference, evidence)


def test_numbers_that_became_text_or_gained_a_point_keep_their_meaning():
    one = sample(total_time="0.5", model_usage={"m": {"input_tokens": 3.0}})
    [output] = exported(HEADER | {"samples": [one]}).outputs
    assert (output.latency_ms, output.input_tokens) == (500, 3)
    assert exported([battle(question_id=81.0, turn="1")]).votes[0].case == "81-1"
    line = reply("1")
    line["response"]["status_code"] = "200"
    assert said(exported([line])) == [("1", "m", 1, "x")]


def test_a_long_export_is_read_an_item_at_a_time(monkeypatch):
    export = promptfoo(*(result(description=str(n), testIdx=n) for n in range(100))) | {"took": 12345.678}
    whole = contents(exported(export))
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 1_000)
    for size in (3, 7, 64):
        monkeypatch.setattr(decoding, "_CHUNK_BYTES", size)
        assert contents(exported(export)) == whole


def test_an_export_that_was_cut_short_is_refused():
    assert "not valid JSON" in str(refusal(outputs, json.dumps(promptfoo(result(), result()))[:-30]))


def test_inspect_keeps_reasoning_apart_and_resolves_attachments():
    parts = [{"type": "reasoning", "reasoning": "secret"}, {"type": "text", "text": "attachment://k"}]
    one = sample(
        output={"choices": [{"message": {"content": parts}}]},
        attachments={"k": "long"},
        scores={"s": {"value": "P"}, "d": {"value": {"a": 2}}, "n": {"value": float("nan")}},
        model_usage={"m": {"input_tokens": 3, "input_tokens_cache_read": 4}, "grader": {"input_tokens": 90}},
    )
    batch = exported(HEADER | {"samples": [one]})
    assert read_output(batch.outputs[0].value)[:2] == ("long", "secret")
    assert (batch.cases[0].reference, batch.outputs[0].input_tokens) == ("t", 7)
    assert batch.outputs[0].details == {"imported_scores": {"inspect/s": 0.5, "inspect/d/a": 2}}


def test_an_inspect_archive_may_be_deflated_unfinished_or_in_several_frames():
    deflated = io.BytesIO()
    with zipfile.ZipFile(deflated, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in LOG.items():
            archive.writestr(name.replace("header", "_journal/start"), text)
    for content in (deflated.getvalue(), zstandard_log(LOG)):
        assert said(outputs(content, "log", candidates=("mine",))) == [("1", "mine", 1, "x")]


def test_an_inspect_archive_cannot_unpack_past_the_limits(monkeypatch):
    padded = LOG | {"samples/2_epoch_1.json": json.dumps(sample(id=2)) + " " * 3 * limits.MIB}
    assert "damaged" in str(refusal(outputs, zstandard_log(padded, size=1_000)))
    for limit in ("DOCUMENT_BYTES", "UNPACKED_BYTES"):
        monkeypatch.setattr(limits, limit, limits.MIB)
        refusal(outputs, zstandard_log(padded), kind=TooLarge)


def test_a_pydantic_dataset_and_its_repeated_report_agree():
    runs = [
        {"name": f"Case 1 [{n}/2]", "source_case_name": "Case 1", "inputs": {"input": 5}, "output": n}
        for n in (2, 1)
    ]
    report = exported({"name": "m", "cases": runs, "failures": []})
    assert said(report) == [("Case 1", "m", 2, 2), ("Case 1", "m", 1, 1)]
    for end in ("\n", "\r\n", "\r"):
        assert outputs(end.join(["# note", "cases:", "- inputs:", "    input: 5"]), "d").cases == report.cases


@pytest.mark.parametrize(
    "content",
    [
        "cases:\n- id: 1\n  input:\n    inputs: 2\n",
        '{"cases": [{"input": "q"}], "candidates": []}',
        'id,input\n1,"\ncases:\n- inputs: {"\n',
        as_lines([{"input": "q", "candidate": "c", "output": "x", "instruction": "i", "generator": "g"}]),
    ],
)
def test_evenhands_own_files_are_not_taken_for_exports(content):
    assert not is_export(source(content))


def test_label_studio_asks_for_what_its_export_does_not_say():
    assert "--candidates LEFT,RIGHT" in str(refusal(exported, [task()]))
    own = [task("right", ask="q", one="x", two="y")]
    assert "'ask', 'one', 'two'" in str(refusal(exported, own))
    batch = exported(own, candidates=("m", "n"), columns={"input": "ask", "left": "one", "right": "two"})
    assert [row[1:] for row in said(batch)] == [("m", 1, "x"), ("n", 1, "y")]
    assert [vote[1:5] for vote in batch.votes] == [("m", "n", "b", "Annotator 7")]


def test_label_studio_keeps_questions_apart_and_predictions_from_votes():
    one = task()
    [choice] = one["annotations"][0]["result"]
    one["predictions"] = [{"model_version": "v1", "result": [choice]}]
    assert [vote.judge for vote in exported([one], candidates=("m", "n")).votes] == [None, "v1"]
    one["annotations"][0]["result"].append(choice | {"from_name": "safer", "value": {"selected": "right"}})
    assert "--map choice=" in str(refusal(exported, [one], candidates=("m", "n")))
    assert exported([one], candidates=("m", "n"), columns={"choice": "safer"}).votes[0].choice == "b"


@pytest.mark.parametrize(
    ("judge", "model"),
    [
        *((name, name) for name in ("gpt4_pair", "gpt-4o", "claude-3-opus", "meta/llama-3", "m")),
        (["gpt-4", "pair-v2"], "gpt-4"),
        *((name, None) for name in ("expert_3", "arena_user_9", "user_1", "9f" * 16, "r@example.org", None)),
    ],
)
def test_a_models_verdict_is_never_a_vote(judge, model):
    assert [vote.judge for vote in exported([battle(judge=judge)]).votes] == [model]


@pytest.mark.parametrize("name", ["our-grader", "judge_1", "claude", "phi-4", "auto_rater", "r1"])
def test_a_judge_that_could_be_a_person_or_a_model_is_never_guessed(name):
    battles = [battle(judge="expert_1"), battle(judge=name), battle(judge="gpt4_pair")]
    with pytest.raises(BadInput, match=r"row 2.*could be a person or a model"):
        exported(battles)
    for role, model in ("reviewer", None), ("judge", name):
        votes = exported(battles, columns={role: "judge"}).votes
        assert {vote.row: vote.judge for vote in votes} == {1: None, 2: model, 3: "gpt4_pair"}


def test_arena_keys_a_case_on_the_user_turns():
    longer = battle(("q", "x", "more", "x2"), ("q", "y", "more", "y2"))
    batch = exported([battle(), battle(("q", "other")), longer, battle(model_b="m")])
    assert [case.input for case in batch.cases] == ["q", turns("q") + turns("more")]
    assert [row[1:] for row in said(batch)[:3]] == [("m", 1, "x"), ("n", 1, "y"), ("m", 2, "other")]
    assert batch.outputs[3].value == turns("q", "x", "more", "x2")[1:]
    assert len(batch.votes) == 3
    assert places(refusal(exported, [battle(), battle(winner="left")])) == [(2, "winner")]


def test_battles_without_conversations_are_votes_alone():
    batch = exported([{"model_a": "m", "model_b": "n", "winner": "tie (bothbad)"}] * 2)
    assert not batch.cases
    assert [(vote.case, vote.choice) for vote in batch.votes] == [(f"battle {n}", "both_bad") for n in (1, 2)]


def test_alpaca_preferences():
    batch = exported([annotation(value) for value in (1, 1.49, 1.5, 0, 1.51, 2, None, float("nan"))])
    assert [vote.choice for vote in batch.votes] == ["a", "a", "tie", "tie", "b", "b"]
    assert all(vote.judge for vote in batch.votes)
    assert places(refusal(exported, [annotation(0.7)])) == [(1, "preference")]


def test_batch_replies_of_every_kind():
    call = {"name": "find", "arguments": "{}"}
    items = [{"type": "reasoning"}, {"type": "message", "content": [{"type": "output_text", "text": "hi"}]}]
    lines = [
        reply("1", content=None, refusal="No."),
        reply("2", content=None, tool_calls=[{"id": "random", "function": call}]),
        {"custom_id": "3", "response": {"body": {"model": "m-2026-01-15", "output": items}}},
        failure("4"),
    ]
    calling = [{"role": "assistant", "content": None, "tool_calls": [{"id": "random", "function": call}]}]
    assert [row[1::2] for row in said(exported(lines))] == [
        ("m", x) for x in ("No.", calling, "hi", "HTTP 429")
    ]


def together(**files):
    return read_together((source(as_lines(lines), name), ReadOptions()) for name, lines in files.items())


def test_batch_files_given_together_tell_snapshots_and_failures_apart():
    old, new = "m-2025-01-01", "m-2026-01-01"
    batch = together(
        one_error=[failure("2")],
        one_input=[request("1", old), request("2", old)],
        one_output=[reply("1", old)],
        two_input=[request("1", new)],
        two_output=[reply("1", new, content="y")],
    )
    assert said(batch) == [("2", old, 1, "HTTP 429"), ("1", old, 1, "x"), ("1", new, 1, "y")]


def test_files_that_disagree_are_refused():
    error = refusal(together, first=[reply("1")], second=[reply("1", content="y")])
    assert str(error).startswith("second: gives 'm' another output")


def test_an_error_file_goes_to_the_one_candidate_that_lacks_its_cases(team):
    study = ensure_study(team=team, name="study")

    def store(lines, name="batch_1_error.jsonl", **options):
        import_into(study=study, batch=exported(lines, name, **options), actor=OPERATOR)

    assert "--candidates NAME" in str(refusal(store, [failure("2")]))
    store([reply("1", "m"), reply("2", "m"), reply("1", "n")])
    store([failure("2")])
    assert "'m', 'n'" in str(refusal(store, [failure("3")]))
    store([failure("3")], candidates=("m",))
    stored = load_outputs(study.id, study.dataset_version, ["2", "3"])
    assert {row[:2] for _, row in stored if row.error} == {("2", "n"), ("3", "m")}


def test_a_second_snapshot_of_a_model_does_not_replace_the_first(team):
    study = ensure_study(team=team, name="study")
    for model in ("m-2025-01-01", "m-2026-01-01") * 2:
        summary = import_into(study=study, batch=exported([reply("1", model, content=model)]), actor=OPERATOR)
        assert not summary.outputs_changed
    assert summary.candidates == ["m", "m-2026-01-01"]


def test_a_closing_assistant_turn_is_not_part_of_the_input():
    batch = exported([{"key": "k", "messages": turns("q", "x"), "private": "p"}], columns={"id": "key"})
    assert contents(batch) == ([("k", turns("q"), "x", None, None)], [], [])
    assert said(exported([{"id": 1, "messages": turns("q", "x"), "candidate": "m"}])) == [("1", "m", 1, "x")]


@pytest.mark.parametrize(
    ("more", "cost", "latency"),
    [
        ({"cost": 0}, None, 3),
        ({"cost": 0, "response": {"output": "x", "cost": 0}}, 0, 3),
        ({"cost": 0.5, "response": {"output": "x", "cached": True}}, 0.5, None),
        ({"cost": 0, "response": {"output": "x", "cached": True, "cost": 0}}, None, None),
    ],
)
def test_promptfoo_figures_that_were_never_measured_are_unknown(more, cost, latency):
    [output] = exported(promptfoo(result(latencyMs=3, **more))).outputs
    assert (output.cost_usd, output.latency_ms) == (cost, latency)


def test_older_promptfoo_files_have_their_results_at_the_top():
    old = {"prompt": {"raw": "q", "display": "{{q}}"}, "vars": {"q": "q"}, "response": {"output": "x"}}
    batch = exported(
        {"version": 2, "results": [old | {"provider": {"id": name}} for name in "pq"], "stats": {}}
    )
    assert [(output.candidate, output.value) for output in batch.outputs] == [("p", "x"), ("q", "x")]


def model_event(tokens, seconds, **more):
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_cost": tokens / 8}
    return {"event": "model", "model": "m", "output": {"usage": usage}, "working_time": seconds} | more


@pytest.mark.parametrize(
    "grading",
    [
        [
            {"event": "span_begin", "id": "s", "type": "scorers"},
            {"event": "span_begin", "id": "inner", "parent_id": "s"},
            model_event(900, 9, span_id="inner"),
        ],
        [{"event": "step", "action": "begin", "type": "scorer"}, model_event(900, 9)],
    ],
)
def test_inspect_charges_a_candidate_nothing_for_grading_itself(grading):
    totals = {"model_usage": {"m": {"input_tokens": 930, "output_tokens": 3}}, "total_time": 12}
    one = sample(events=[model_event(10, 1), model_event(20, 2), *grading], **totals)
    assert exported(HEADER | {"samples": [one]}).outputs[0][5:9] == (3.75, 3000, 30, 2)


def batch_reply(body):
    return [{"custom_id": "1", "response": {"status_code": 200, "body": {"model": "m"} | body}}]


@pytest.mark.parametrize(
    "export",
    [
        batch_reply({"choices": [{"message": {"content": "Onc"}, "finish_reason": "length"}]}),
        batch_reply({"output": [], "incomplete_details": {"reason": "max_output_tokens"}}),
        HEADER
        | {"samples": [sample(output={"completion": "Onc", "choices": [{"stop_reason": "max_tokens"}]})]},
        promptfoo(result(response={"output": "Onc", "finishReason": "length"})),
    ],
)
def test_a_reply_that_was_cut_off_is_truncated(export):
    [output] = exported(export).outputs
    assert (output.value, output.details["call"]) == (None, {"truncated": True})
    assert "truncated" in output.error


def test_fastchat_judgments_are_verdicts_in_both_orders():
    line = {"question_id": 81, "turn": 2, "model_1": "m", "model_2": "n", "judge": ["gpt-4", "pair-v2"]}
    winners = [("model_1", "model_1"), ("model_1", "model_2"), ("tie", "error")]
    batch = exported([line | {"g1_winner": first, "g2_winner": second} for first, second in winners])
    assert {(vote.case, vote.judge) for vote in batch.votes} == {("81-2", "gpt-4")}
    assert ["".join(vote[1:4]) for vote in batch.votes] == ["mna", "nmb", "mna", "nma", "mntie"]
    assert "named no winner, left out: 1" in batch.notes[-1]


CALL = {"id": "t1", "type": "function", "function": {"name": "stock", "arguments": "{}"}}


@pytest.mark.parametrize(
    "closing",
    [
        {"content": None, "tool_calls": [CALL]},
        {"content": "Let me see.", "tool_calls": [CALL]},
        {"content": None, "function_call": CALL["function"]},
        {"content": [{"type": "tool_use", "id": "t1", "name": "stock", "input": {}}]},
        {"parts": [{"functionCall": {"name": "stock", "args": {}}}]},
    ],
)
def test_a_closing_turns_call_is_kept(closing):
    [case] = exported([{"messages": [*turns("q"), {"role": "assistant"} | closing]}]).cases
    assert (case.input, calls_of(case.reference)) == (turns("q"), [ToolCall("stock", {})])


def test_a_candidates_calls_are_its_output_and_not_the_case():
    run = [{"role": "assistant", "content": None, "tool_calls": [CALL]}, {"role": "tool", "content": "3"}]
    asked, answer = turns("q", "Yes")
    rows = {"m": [asked, *run, answer], "n": [asked, answer]}
    batch = exported([{"candidate": name, "messages": said} for name, said in rows.items()])
    assert [case.input for case in batch.cases] == [[asked]]
    assert [output.value for output in batch.outputs] == [[*run, answer], "Yes"]
