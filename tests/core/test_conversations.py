import json

import pytest

from core.answers import answer_digest, answer_of, final_answer, read_output
from core.text import render_sides
from evaluations.dataset import text_lengths
from evaluations.judging.parsing import parse_reply
from tests.support.evaluation_runs import Team, by_name, codes, outputs, verdict
from tests.support.html_parsing import parse

ASK, ARGS, LEFT, YES, HMM = "In stock?", {"item": 7}, "3 left", "Yes", "Let me think."
TEXT = json.dumps(ARGS)
USER = {"role": "user", "content": ASK}
CALL = {"name": "stock", "arguments": TEXT}


def parts(role, *parts, key="parts"):
    return {"role": role, key: list(parts)}


FORMATS = {
    "chat": [
        USER,
        {"role": "assistant", "content": None, "tool_calls": [{"id": "call_1", "function": CALL}]},
        {"role": "tool", "tool_call_id": "call_1", "content": LEFT},
        {"role": "assistant", "content": YES, "reasoning_content": HMM},
    ],
    "responses": [
        USER,
        {"type": "function_call", "call_id": "call_2", **CALL},
        {"type": "function_call_output", "call_id": "call_2", "output": LEFT},
        {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": HMM}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": YES}]},
    ],
    "blocks": [
        USER,
        parts(
            "assistant", {"type": "tool_use", "id": "toolu_1", "name": "stock", "input": ARGS}, key="content"
        ),
        parts("user", {"type": "tool_result", "tool_use_id": "toolu_1", "content": LEFT}, key="content"),
        parts(
            "assistant", {"type": "thinking", "thinking": HMM}, {"type": "text", "text": YES}, key="content"
        ),
    ],
    "contents": [
        parts("user", {"text": ASK}),
        parts("model", {"functionCall": {"name": "stock", "args": ARGS}, "thoughtSignature": "c2ln"}),
        parts("user", {"functionResponse": {"name": "stock", "response": {"result": LEFT}}}),
        parts("model", {"text": HMM, "thought": True}, {"text": YES}),
    ],
    "langchain": [
        {"type": "human", "data": {"content": ASK}},
        {"type": "ai", "content": "", "tool_calls": [{"id": "t1", "name": "stock", "args": ARGS}]},
        {"type": "tool", "content": LEFT, "tool_call_id": "t1", "status": "success"},
        {"type": "ai", "content": YES, "additional_kwargs": {"reasoning_content": HMM}},
    ],
    "sharegpt": [
        {"from": "human", "value": ASK},
        {"from": "function_call", "value": json.dumps(CALL)},
        {"from": "observation", "value": LEFT},
        {"from": "gpt", "value": f"<think>{HMM}</think>{YES}"},
    ],
    "otel": [
        parts("user", {"type": "text", "content": ASK}),
        parts("assistant", {"type": "tool_call", "id": "t9", "name": "stock", "arguments": ARGS}),
        parts("tool", {"type": "tool_call_response", "id": "t9", "response": LEFT}),
        parts("assistant", {"type": "reasoning", "content": HMM}, {"type": "text", "content": YES}),
    ],
}
OTHER = [*FORMATS["chat"][:3], {"role": "assistant", "content": "No"}]


@pytest.mark.parametrize("view", ["", "raw", "diff"])
def test_every_format_gives_the_same_page(view):
    runs = [*FORMATS.values(), *map(json.dumps, FORMATS.values())]
    assert len({render_sides(answer_of(run), answer_of(OTHER), None, None, view) for run in runs}) == 1
    assert len(set(map(answer_digest, runs))) == 1


def test_every_format_gives_the_same_prompt_and_scores(api, provider):
    mock, team = provider(lambda request: verdict(5)), Team(api)
    case = {"id": "c", "input": "q", "reference": YES}
    team.hand_in([case | {"candidate": f"m{n}", "output": run} for n, run in enumerate(FORMATS.values())])
    report = team.evaluate(metrics=["exact"], judges=["openai:cheap"])
    [prompt] = {
        request.text for request in mock.requests if request.method == "POST" and LEFT in request.text
    }
    assert HMM not in prompt
    assert [(one["metrics"]["exact"], one["reasoning"]) for one in outputs(report)] == [(1, HMM)] * 7
    assert [one["output"] for one in outputs(report)] == list(FORMATS.values())
    assert [one["n_with_reasoning"] for one in by_name(report).values()] == [1] * 7


def test_shared_turns_show_once_and_a_diff_marks_only_the_turn_that_differs():
    runs = answer_of(FORMATS["blocks"]), answer_of(OTHER)
    a, b, shared = render_sides(*runs, None, None)
    assert (ASK in shared, ASK in a + b, "differ from here" in a) == (True, False, True)
    assert parse(shared).find(".//summary").text_content() == "stock(item: 7)"
    marked = render_sides(*runs, None, None, "diff")[:2]
    assert [[mark.text for mark in parse(side).iter("mark")] for side in marked] == [[YES], ["No"]]


@pytest.mark.parametrize(
    "output",
    [
        "<think>Bergen? No.</think>Oslo",
        "Bergen? No.\n</thinking>\n\nOslo",
        "[THINK]Bergen? No.[/THINK]Oslo",
        "<seed:think>Bergen? No.</seed:think>Oslo",
        "◁think▷Bergen? No.◁/think▷Oslo",
        "<|START_THINKING|>Bergen? No.<|END_THINKING|><|START_RESPONSE|>Oslo<|END_RESPONSE|>",
        "<|channel>thought\nBergen? No.<channel|>Oslo",
        "<|channel|>analysis<|message|>Bergen? No.<|end|><|start|>assistant<|channel|>final<|message|>Oslo",
        [{"type": "thinking", "thinking": "Bergen? No."}, {"type": "text", "text": "Oslo"}],
        {"role": "assistant", "content": "Oslo", "reasoning": "Bergen? No.", "is_correct": True},
    ],
)
def test_reasoning_and_wrappers_are_not_the_answer(output):
    assert read_output(output)[:3] == ("Oslo", "Bergen? No.", False)


@pytest.mark.parametrize(
    "output",
    [
        "Write `</think>` to end it.",
        "It ends with </think> and goes on.",
        "Use <think>this</think>",
        "```\nx</think>y\n```",
        {"type": "reasoning", "steps": 3},
        {"text": "mine"},
        [{"speaker": "Ann", "text": "Hi"}],
    ],
)
def test_a_mention_and_the_users_own_json_stay(output):
    assert final_answer(output) == answer_of(output) == output


def test_a_judges_thinking_is_no_verdict():
    [mark] = parse_reply('[THINK]Maybe {"reason":"d","score":1}[/THINK] I cannot decide.')
    assert mark.score is None


def test_reasoning_that_never_ends_is_a_truncated_output(api):
    team = Team(api)
    team.hand_in([{"input": "q", "reference": "Oslo", "candidate": "m", "output": "<think>Oslo? Or"}])
    report = team.evaluate(metrics=["contains"])
    assert [(one["quality"], one["reasoning"]) for one in outputs(report)] == [(None, "<think>Oslo? Or")]
    assert "truncated" in codes(report)


def test_a_length_is_the_answers(make_study):
    said = [
        "Oslo",
        "<think>Hm.</think>Oslo",
        "◁think▷Hm.◁/think▷Oslo",
        {"role": "assistant", "content": "Oslo"},
    ]
    study = make_study(
        [{"id": "c", "input": "q", "candidate": f"m{n}", "output": x} for n, x in enumerate(said)]
    )
    assert [row[2] for row in text_lengths(study.id, 1, ["c"])] == [4] * 4
