import pytest

from core.errors import TooLarge
from evaluations.readers import read_document
from tests.support.input_files import refusal, source


def read(text, name="spec.yaml"):
    return read_document(source(text, name))


@pytest.mark.parametrize("text", ["007", "no", "2024-03-01", "1.10", "42", "true", "12:30", "0x1F", ".nan"])
def test_yaml_never_retypes_an_id_or_a_text(text):
    case = {"id": text, "input": text, "reference": text, "tags": [text]}
    assert read(f"cases:\n- id: {text}\n  input: {text}\n  reference: {text}\n  tags:\n  - {text}") == {
        "cases": [case]
    }


def test_yaml_settings_have_the_types_of_json():
    document = read("repeat_n: 3\nquality_bar: 0.80\non: true\nbar:\nquoted: '3'\ninput: {n: 1, zip: 007}")
    assert document == {
        "repeat_n": 3,
        "quality_bar": 0.8,
        "on": True,
        "bar": None,
        "quoted": "3",
        "input": {"n": 1, "zip": "007"},
    }


def test_yaml_aliases_and_merges_are_followed():
    assert read("a: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}")["b"] == {"x": 1, "y": 3}


def test_a_json_spec_keeps_its_ids_as_typed():
    text = '\ufeff{"cases": [{"id": 1.10}], "quality_bar": 0.50}'
    assert read(text, "spec.json") == {"cases": [{"id": "1.10"}], "quality_bar": 0.5}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("p.yaml", "a: 1\na: 2", "at line 2, the key 'a' is given twice"),
        ("p.yaml", "a: !!python/name:len ''", "is not allowed"),
        ("p.yaml", "a: &loop [*loop]", "names no anchor"),
        ("p.yaml", "a: 1\n---\na: 2", "several YAML documents"),
        ("p.yaml", "a: 1\nb: c: d", "not valid YAML at line 2"),
        ("p.yaml", "# nothing", "is empty"),
        ("p.json", '{"a": 1, "a": 2}', "has the key 'a' twice"),
        ("p.json", '{"a": NaN}', "NaN"),
        ("p.json", '{"a": 1}\n{"a": 2}', "not valid JSON at line 2"),
    ],
)
def test_a_doubtful_document_is_refused(name, text, cause):
    message = str(refusal(read, text, name))
    assert message.startswith(name)
    assert cause in message


def test_aliases_cannot_multiply_a_small_file():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    refusal(read, "\n".join(["l0: &l0 x", *levels]), kind=TooLarge)


@pytest.mark.parametrize("name", ["p.yaml", "p.json"])
@pytest.mark.parametrize("depth", [70, 100_000])
def test_deep_nesting_is_refused(name, depth):
    # libyaml looks ahead, and may meet its own limit of nesting first.
    assert " nest" in str(refusal(read, "[" * depth + "]" * depth, name))
