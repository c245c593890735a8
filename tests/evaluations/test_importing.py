import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.db import new_id
from core.errors import BadInput
from evaluations.dataset import load_cases, load_outputs
from evaluations.models import Output
from evaluations.versioning import staging
from evaluations.versioning.comparing import replaced_since


def row(id, candidate, output, **rest):
    return {"id": id, "input": f"question {id}", "candidate": candidate, "output": output, **rest}


def texts(study, version=None):
    outputs = load_outputs(study.id, version or study.dataset_version)
    return {(output.case_id, output.candidate): output.value for _, output in outputs}


ROWS = [row("1", "a", "one"), row("1", "b", "uno"), row("2", "a", "two"), row("2", "b", {"n": 2})]


def test_the_same_rows_again_change_nothing(make_study):
    make_study(ROWS)
    assert make_study(ROWS).dataset_version == 1
    assert Output.objects.count() == 4


def test_a_changed_output_makes_a_version_and_the_old_one_stays(make_study):
    make_study(ROWS)
    study = make_study([row("1", "a", "ONE")])
    assert study.dataset_version == 2
    assert texts(study) == texts(study, 1) | {("1", "a"): "ONE"}
    assert texts(study, 1)["1", "a"] == "one"
    assert replaced_since(study.id, 1) == {("1", "a")}


def test_adding_a_cost_or_a_reference_replaces_no_text(make_study):
    make_study(ROWS)
    make_study([row("1", "a", "one", cost_usd=0.5, reference="one")])
    study = make_study(ROWS)
    assert study.dataset_version == 2
    assert replaced_since(study.id, 1) == set()
    assert [case.reference for case in load_cases(study.id, 2)] == ["one", None]
    assert [output.cost_usd for _, output in load_outputs(study.id, 2, ["1"]) if output.candidate == "a"] == [
        0.5
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"input": None}, {"input": None, "reference": "one"}),
        ({"input": None}, {"input": "given late"}),
        ({"input": {"n": 1}}, {"input": '{"n": 1}', "tags": "new"}),
    ],
    ids=["still no input", "an input at last", "the same input as text"],
)
def test_a_case_that_asks_nothing_new_keeps_its_outputs_current(make_study, before, after):
    make_study([row("1", "a", "one", **before)])
    study = make_study([row("1", "a", "one", **after)])
    assert (study.dataset_version, replaced_since(study.id, 1)) == (2, set())


def test_a_new_input_cannot_inherit_an_old_answer(make_study):
    study = make_study(ROWS)
    with pytest.raises(BadInput, match=r"case '1' has another input.*'b'"):
        make_study([row("1", "a", "x", input="other"), row("1", "c", "y", input="other")])
    study.refresh_from_db()
    assert (study.dataset_version, Output.objects.count()) == (1, 4)
    make_study([row("1", "a", "one", input="other"), row("1", "b", "uno", input="other")])
    assert replaced_since(study.id, 1) == {("1", "a"), ("1", "b")}


def test_a_crash_part_way_shows_nothing_and_the_next_import_is_clean(make_study, monkeypatch):
    study = make_study(ROWS)
    before, real = texts(study), staging._set

    def crash_at_the_last_step(study, **fields):
        if "dataset_version" in fields:
            raise KeyboardInterrupt
        real(study, **fields)

    with monkeypatch.context() as patch:
        patch.setattr(staging, "_set", crash_at_the_last_step)
        with pytest.raises(KeyboardInterrupt):
            make_study([row("1", "a", "lost"), row("3", "c", "lost")])
    study.refresh_from_db()
    assert texts(study) == before
    assert texts(make_study([row("2", "a", "new")])) == before | {("2", "a"): "new"}


def test_a_value_keeps_its_nul_its_key_order_and_its_digits(make_study):
    value = {"z": "a\x00b", "a": 2**70}
    assert list(texts(make_study([row("1", "a", value)]))["1", "a"].items()) == list(value.items())


IMPORT = st.dictionaries(
    st.tuples(st.sampled_from("123"), st.sampled_from("ab")), st.sampled_from("xy"), min_size=1
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(IMPORT, min_size=1, max_size=4))
def test_every_version_is_the_imports_so_far(make_study, imports):
    name, versions = new_id("study"), [{}]
    for one in imports:
        study = make_study([row(*key, value) for key, value in one.items()], name)
        if versions[-1] | one != versions[-1]:
            versions.append(versions[-1] | one)
    assert [texts(study, version) for version in range(1, study.dataset_version + 1)] == versions[1:]
