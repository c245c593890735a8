import random
from xml.etree import ElementTree

import pytest

from core.caveats import METHODOLOGY_VERSION
from core.errors import BadInput
from reports.checks.policy import Policy
from reports.checks.runs import Run
from reports.checks.writing import render_junit, render_markdown, render_text
from tests.support.regression_checks import check_run, compare_runs
from tests.support.scored_candidates import ABSENT, FAILED, cases_of, evaluate, judged, panel


def run(*entries, name="a", others=None, **settings):
    candidates = {name: entries, **(others or {})}
    result, caveats = evaluate(candidates, **settings)
    return Run(
        methodology_version=METHODOLOGY_VERSION,
        evaluation=result.model_dump(mode="json"),
        cases=list(cases_of(candidates)),
        caveats=caveats,
    )


def outcome(now, reference=None, **rules):
    return check_run(now, Policy(**rules), reference=reference).result


@pytest.mark.parametrize(
    ("entries", "rules", "expected"),
    [
        ((1, 1, 1, None), {"min_quality": 0.75}, "pass"),
        ((1, 1, 1, None), {"min_quality": 0.9}, "indeterminate"),
        ((1, 0, 0, None), {"min_quality": 0.6}, "fail"),
        ((0.1,) * 10, {"min_quality": 0.1}, "pass"),
        ((1, None, FAILED), {"min_cases": 3}, "pass"),
        ((1, 1, 1), {"min_cases": 4}, "fail"),
        ((1, 1, None, FAILED), {"max_error_rate": 0.25}, "pass"),
        ((1, 1, None, FAILED), {"max_error_rate": 0}, "fail"),
        ((1, ABSENT), {"max_error_rate": 0}, "indeterminate"),
        ((1, ABSENT, None, FAILED), {"max_ungraded_rate": 0.75}, "pass"),
        ((1, ABSENT, None, FAILED), {"max_ungraded_rate": 0.74}, "fail"),
        ((1, 1), {"max_regression": 1}, "indeterminate"),
        ((0, 0), {"max_regression": 1, "min_quality": 0.5}, "fail"),
        ((None, None), {"min_cases": 1}, "indeterminate"),
        ((None, None), {"min_quality": 0}, "indeterminate"),
        ((judged("error"), judged("empty")), {"min_quality": 0.5}, "indeterminate"),
    ],
)
def test_rules_hold_over_every_case(entries, rules, expected):
    assert outcome(run(*entries), **rules) == expected


@pytest.mark.parametrize(
    ("now", "before", "limit", "expected"),
    [
        ((0.7,), (0.8,), 0.1, "pass"),
        ((0.7,), (0.8,), 0.09, "fail"),
        ((1, 1, 1, None), (1, 1, 1, 1), 0.25, "pass"),
        ((1, 1, 1, None), (1, 1, 1, 1), 0.2, "indeterminate"),
        ((1, 0), (1, None), 0.2, "indeterminate"),
        ((0, 0, 1), (1, 1, None), 0.3, "fail"),
        ((1, 1, 1), (1, 1), 0.5, "indeterminate"),
        ((0, 0, 1), (1, 1), 0.5, "fail"),
    ],
)
def test_a_regression_is_an_absolute_drop_on_shared_cases(now, before, limit, expected):
    assert outcome(run(*now), run(*before), max_regression=limit) == expected


def test_drift_is_listed_and_holds_back_any_pass():
    now, before = run(1, 1, 1, 1), run(1, 1, 1, 1)
    now.cases[0].input, now.cases[1].reference, now.cases[2].id = "reworded", "corrected", "new"
    check = check_run(now, Policy(min_quality=0), reference=before)
    assert (check.result, check.excluded) == ("indeterminate", ["c1", "c2", "new", "c3"])
    assert "2 cases changed" in check.rules[-1].detail


@pytest.mark.parametrize(
    ("now", "before"),
    [
        ({"metrics": ["exact"]}, {"metrics": ["contains"]}),
        ({"metrics": ["wer"]}, {"metrics": ["wer:normalize=true"]}),
        ({"judges": panel(1)}, {"judges": panel(1), "rubric": "debate"}),
        ({"judges": panel(1)}, {"metrics": ["exact"]}),
        ({"incumbent": "a", "evidence": {"sameness": True}}, {}),
    ],
)
def test_scores_made_another_way_are_not_compared(now, before):
    assert outcome(run(0, **now), run(1, **before), max_regression=0) == "indeterminate"
    assert outcome(run(0, **now), run(1, **now), max_regression=0) == "fail"


def test_another_panel_is_not_compared():
    now, before = run(judged(5), judges=panel(1)), run(judged(5, 5), judges=panel(2))
    assert compare_runs(now, before).differs_in == ["panel"]


def test_the_largest_drops_come_first():
    comparison = compare_runs(run(0.9, 0, 1, 0.5, FAILED, name="v2"), run(1, 1, 0, 1, 1, name="v1"))
    assert [case.id for case in comparison.regressed] == ["c2", "c4", "c1"]
    assert (comparison.n_better, comparison.no_longer_scored) == (1, ["c5"])
    assert comparison.change == pytest.approx(-0.15)


def test_one_of_several_candidates_must_be_named():
    both = run(1, others={"b": [0]})
    assert check_run(both, Policy(max_regression=0), reference=both, candidate="b").result == "pass"
    for name, message in [(None, "several candidates"), ("c", "no candidate 'c'")]:
        with pytest.raises(BadInput, match=message):
            check_run(both, Policy(min_cases=1), candidate=name)


def test_dropping_the_worst_scores_never_turns_anything_into_a_pass():
    rng, failures = random.Random(5), 0
    for _ in range(400):
        n, passes = rng.randint(1, 6), rng.randint(1, 3)
        now, before = (
            run(*(tuple(rng.randint(0, 4) / 4 for _ in range(passes)) for _ in range(n))) for _ in "ab"
        )
        policy = Policy(min_quality=rng.random(), max_regression=rng.random() / 3)
        first = check_run(now, policy, reference=before)
        held_back = {rule.rule for rule in first.rules if rule.result != "pass"}
        failures += first.result == "fail"
        rows = sorted(
            ((case, one) for case in now.cases for one in case.outputs), key=lambda row: row[1].quality
        )
        for case, output in rows:
            how = rng.choice(["unscored", "failed", "removed"])
            if how == "removed":
                case.outputs.remove(output)
                now.cases = [case for case in now.cases if case.outputs] or now.cases
            else:
                output.quality, output.error = None, "timeout" if how == "failed" else None
            rules = check_run(now, policy, reference=before).rules
            assert not held_back & {rule.rule for rule in rules if rule.result == "pass"}
    assert failures > 100


def test_names_stay_text_in_every_format():
    name = "<b>|\x1b[31m\uffff"
    check = check_run(run(0, FAILED, name=name), Policy(min_cases=1, min_quality=0.9, max_regression=0))
    suite = ElementTree.fromstring(render_junit(check)).find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [case[0].tag for case in suite.iter("testcase")] == ["system-out", "failure", "error"]
    assert "\x1b" not in render_text(check)
    assert r"\<b\>\|" in render_markdown(check)
