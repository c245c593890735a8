import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import BadInput
from evaluations.metrics import MetricSpec, build_metric, metric_names, registry
from tests.support import ROOT

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


def test_the_docs_table_lists_every_metric_and_option():
    lines = (ROOT / "docs" / "metrics.md").read_text().splitlines()
    for name in metric_names():
        [row] = [line for line in lines if line.startswith(f"| `{name}` |")]
        assert all(f"`{option}`" in row for option in build_metric(name).options)


@pytest.mark.parametrize("name", sorted(set(metric_names()) - {"json_valid"}))
def test_no_reference_is_unscored_and_never_zero(name):
    assert build_metric(name).score(["1", "1", ""], [None, "", " \n"])[:2] == ([None] * 3, None)


@pytest.mark.parametrize("name", metric_names())
def test_an_empty_answer_is_a_real_zero(name):
    reference = {"json_schema": {"type": "object"}, "json_fields": {"a": 1}, "tool_calls": {"name": "f"}}.get(
        name, "it is 42"
    )
    metric = build_metric(name)
    [value] = metric.score([""], [reference]).values
    assert metric.quality(value) == 0


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(JSON, JSON)
def test_any_json_values_give_a_quality_from_zero_to_one_or_none(output, reference):
    for name in metric_names():
        metric = build_metric(name)
        [value] = metric.score([output], [reference]).values
        assert value is None or (type(value) is float and 0 <= metric.quality(value) <= 1)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(JSON)
def test_the_reference_itself_is_a_perfect_answer(reference):
    for name in set(metric_names()) - {"regex", "json_valid", "json_schema"}:
        metric = build_metric(name)
        [value] = metric.score([reference], [reference]).values
        assert value is None or metric.quality(value) == pytest.approx(1), name


def test_options_are_typed_and_recorded_with_the_library():
    import importlib.metadata

    info = build_metric("WER:normalize=true,label=plain").describe()
    assert (info.name, info.metric, info.options) == ("plain", "wer", {"normalize": True})
    assert (info.library, info.version) == ("jiwer", importlib.metadata.version("jiwer"))


def test_a_pattern_keeps_its_commas_colons_and_equals_signs():
    spec = MetricSpec.model_validate("regex:pattern=^a{1,3}: x=1, b$,ignore_case=yes")
    assert spec.options == {"pattern": "^a{1,3}: x=1, b$", "ignore_case": "yes"}


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("rogue", "no metric 'rogue'.*rouge_l"),
        ("", "name"),
        ("wer:normalise=true", "no option 'normalise'.*normalize"),
        ("wer:normalize", "option=value"),
        ("wer:normalize=maybe", "normalize: must be true or false"),
        ("wer:normalize=1,normalize=0", "twice"),
        ("numeric:tolerance=-1", "tolerance"),
        ("numeric:tolerance=nan", "tolerance"),
        ("bleu:tokenize=flores200", "tokenize"),
        ("regex:pattern=", "pattern"),
        ("regex:pattern=(", "unclosed group"),
        ("regex:pattern=(?=a)", "look-around"),
        ("regex:pattern=((a{999}){999}){999}", "size limit"),
        ("json_schema:schema={", "JSON Schema"),
        ("json_schema:schema=[]", "object"),
        ('json_schema:schema={"type": "text"}', "JSON Schema"),
        ('json_schema:schema={"$ref": "#/missing"}', "missing"),
    ],
)
def test_a_bad_spec_is_refused_with_its_cause(spec, cause):
    with pytest.raises(BadInput, match=cause):
        build_metric(spec)


def test_an_option_can_take_the_place_of_references():
    assert build_metric("regex").needs_reference
    assert not build_metric("regex:pattern=a").needs_reference
    assert not build_metric("json_schema:schema={}").needs_reference


def test_a_new_metric_is_one_function(request):
    @registry.metric(needs_reference=False)
    def brief(output: str, reference: str, *, limit: int = 280) -> bool:
        return len(output) <= limit

    request.addfinalizer(lambda: registry.DEFINITIONS.pop("brief"))
    assert build_metric("brief:limit=2").score(["ab", "abc"], [None, None]).values == [1, 0]


def test_simple_metrics_load_no_heavy_library():
    script = """
import sys
from evaluations.metrics import build_metric
for name in ("exact", "contains", "token_f1", "numeric", "regex", "json_valid"):
    build_metric(name).score(["a 1"], ["a 2"])
print(*{"django", "numpy", "jiwer", "sacrebleu", "rapidfuzz", "regex", "jsonschema_rs"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
