"""OTLP JSON. OpenTelemetry's instrumentation of the OpenAI client recorded the sample, from a mock model."""

import json
import random
from pathlib import Path

import pytest

from core.answers import calls_of, final_answer
from tests.support.input_files import as_lines, contents, outputs, refusal

TRACES = (Path(__file__).parent / "samples" / "traces.json").read_text()


def spans():
    return [span for scope in json.loads(TRACES)["resourceSpans"][0]["scopeSpans"] for span in scope["spans"]]


def exported(spans):
    """A request to a line, as a collector writes them."""
    return as_lines({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]} for span in spans)


def structured(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": structured(value[key])} for key in value]}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(structured, value))}}
    return {"stringValue": value}


def message_pairs(spans):
    return [pair for span in spans for pair in span["attributes"] if pair["key"].endswith(".messages")]


def test_an_agents_calls_are_one_output_and_models_meet_on_their_cases():
    batch = outputs(TRACES, "traces.json", columns={"reference": "app.expected"})
    agent = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Is the kettle in stock?"},
    ]
    assert [case[1:3] for case in batch.cases] == [
        ("Capital of Peru?", None),
        (agent, "Yes, 3 left."),
        ("Tell a story.", None),
    ]
    assert [
        (one.candidate, one.error or final_answer(one.value), one.input_tokens) for one in batch.outputs
    ] == [
        ("alpha", "Lima", 10),
        ("alpha", "Yes, 3 left.", 20),
        ("alpha", "The reply was truncated at the token limit (finish reason: length).", 10),
        ("beta", "Cusco", 10),
        ("beta", "Yes, 3 left.", 20),
        ("beta", "Error code: 400 - The prompt is too long.", None),
    ]
    assert [(call.name, call.arguments) for call in calls_of(batch.outputs[1].value)] == [
        ("stock", {"item": "kettle"})
    ]
    first = spans()[0]
    took = int(first["endTimeUnixNano"]) - int(first["startTimeUnixNano"])
    assert batch.outputs[0].latency_ms == pytest.approx(took / 1e6)


def test_order_repeats_structure_and_one_shared_trace_change_nothing():
    changed = [span | {"traceId": "1"} for span in spans()]
    for pair in message_pairs(changed):
        pair["value"] = structured(json.loads(pair["value"]["stringValue"]))
    changed *= 2
    random.Random(1).shuffle(changed)
    assert contents(outputs(exported(changed))) == contents(outputs(TRACES))


def test_a_question_asked_again_is_another_pass():
    first = spans()[0]
    batch = outputs(exported([first, first | {"spanId": "2"}]), candidates=("mine",))
    assert [output[1:3] for output in batch.outputs] == [("mine", 1), ("mine", 2)]


def test_an_agents_own_span_stands_for_the_calls_inside_it():
    every = spans()
    ask, answer = every[1:3]
    [agent] = [span for span in every if span["spanId"] == ask["parentSpanId"]]
    agent["attributes"] += [message_pairs([ask])[0], message_pairs([answer])[1]]
    [output] = outputs(exported([agent, ask, answer])).outputs
    assert output._replace(latency_ms=0) == outputs(TRACES).outputs[1]._replace(latency_ms=0)


def test_traces_that_cannot_be_read_say_why():
    assert "has no span with gen_ai.input.messages" in str(
        refusal(outputs, TRACES.replace(".messages", ".m"))
    )
    assert "has no attribute 'app.case'" in str(refusal(outputs, TRACES, columns={"id": "app.case"}))
    cut = spans()
    message_pairs(cut)[0]["value"]["stringValue"] = '[{"role":"user","parts":[{"conte'
    assert "cut it short" in str(refusal(outputs, exported(cut)))
