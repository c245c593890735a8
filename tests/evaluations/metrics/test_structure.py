import json
import random
import socket

import jsonschema
import pytest

from core.errors import BadInput, TooLarge
from evaluations.metrics import MetricSpec, build_metric
from tests.support.metric_scores import score

TREE = {
    "$defs": {"name": {"type": "string", "pattern": "^[a-z]+$"}, "const": {"$ref": "#/$defs/name"}},
    "type": "object",
    "properties": {
        "name": {"$ref": "#/$defs/const", "maxLength": 2},
        "$ref": {"enum": [{"$ref": "#"}, 1]},
        "children": {"type": "array", "items": {"$ref": "#"}},
    },
    "unevaluatedProperties": False,
}


@pytest.mark.parametrize(
    ("output", "expected"),
    [(' {"a": [1]}\n', 1), ("null", 1), ({"a": 1}, 1), ("NaN", 0), ("{'a': 1}", 0), ("[1,]", 0), ("{} x", 0)],
)
def test_json_is_read_strictly(output, expected):
    assert score("json_valid", output) == expected


def test_endless_nesting_is_not_json():
    assert score("json_valid", "[" * 100_000) == 0


def test_a_code_fence_is_forgiven_only_on_request():
    output = 'Here:\n```json\n{"a": 1}\n```'
    for name, reference in [
        ("json_valid", None),
        ("json_fields", {"a": 1}),
        ("json_schema", {"type": "object"}),
    ]:
        assert (score(name, output, reference), score(name, output, reference, fenced=True)) == (0, 1)


@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [
        ('{"a": 1.0, "b": 3, "extra": 0}', '{"a": 1, "b": 2}', 0.5),
        ({"a": {"x": 1, "y": 0}, "b": [1]}, {"a": {"x": 1, "y": 2}, "b": [1]}, 2 / 3),
        ({"a": 1}, {"a": True}, 0),
        ({}, {"a": None}, 0),
        ({"cafe\u0301": "cafe\u0301"}, {"café": "café"}, 1),
        ("[]", {"a": 1}, 0),
        ("{}", "plain text", None),
        ("{}", {}, None),
    ],
)
def test_fields_are_counted_against_the_reference(output, reference, expected):
    assert score("json_fields", output, reference) == expected


def test_schema_verdicts_equal_another_validators():
    rng = random.Random(5)

    def tree(depth):
        parts = {
            "name": rng.choice(["a", "ab", "ab", "abc", "A", 1]),
            "$ref": rng.choice([{"$ref": "#"}, 1, 2]),
            "children": [tree(depth - 1) for _ in range(rng.randint(0, depth))],
        }
        return {key: value for key, value in parts.items() if rng.random() < 0.6}

    trees = [tree(3) for _ in range(200)] + [{"other": 1}]
    expected = [jsonschema.Draft202012Validator(TREE).is_valid(item) for item in trees]
    assert 20 < sum(expected) < 180
    by_option = build_metric(f"json_schema:schema={json.dumps(TREE)}")
    assert by_option.score(trees, [None] * len(trees)).values == expected
    assert (
        build_metric("json_schema").score(list(map(json.dumps, trees)), [TREE] * len(trees)).values
        == expected
    )


@pytest.mark.parametrize("reference", [{"city": "Oslo"}, {"type": "invoice"}, "text", True])
def test_a_reference_that_is_no_schema_is_unscored(reference):
    assert score("json_schema", "{}", reference) is None


def test_a_schema_reads_no_address_and_no_file(tmp_path):
    (tmp_path / "schema.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for address in (f"http://127.0.0.1:{server.getsockname()[1]}/s", (tmp_path / "schema.json").as_uri()):
            for schema in ({"$ref": address}, {"$schema": address}):
                with pytest.raises(BadInput, match="JSON Schema"):
                    build_metric(MetricSpec(name="json_schema", options={"schema": schema}))
                assert score("json_schema", "{}", schema) is None
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_schemas_patterns_do_not_backtrack():
    text, pattern = "a" * 200 + "!", "^(a+)+$"
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "pattern": pattern}
    assert score("json_schema", [text], schema={"items": schema}) == 0
    schema = {"patternProperties": {pattern: True}, "additionalProperties": False}
    assert score("json_schema", {text: 1}, schema=schema) == 0


def test_a_schema_that_names_itself_ends():
    schema = {"$ref": "#", "type": "integer"}
    assert (score("json_schema", 1, schema=schema), score("json_schema", [], schema=schema)) == (1, 0)


@pytest.mark.parametrize(("keyword", "last"), [("allOf", "integer"), ("anyOf", "string")])
def test_a_schema_whose_work_doubles_at_each_step_is_refused(keyword, last):
    definitions = {str(i): {keyword: [{"$ref": f"#/$defs/{i + 1}"}] * 2} for i in range(60)}
    schema = {"$ref": "#/$defs/0", "$defs": {**definitions, "60": {"type": last}}}
    with pytest.raises(TooLarge, match=r"follows \$ref"):
        score("json_schema", 1, schema=schema)
    with pytest.raises(BadInput, match="expands to more than"):
        score("json_schema", {}, schema={**schema, "unevaluatedProperties": False})


def test_deeply_nested_unevaluated_keywords_are_refused():
    schema = {"type": "object"}
    for _ in range(30):
        schema = {"anyOf": [schema], "unevaluatedProperties": False}
    with pytest.raises(BadInput, match="expands to more than"):
        score("json_schema", {}, schema=schema)
