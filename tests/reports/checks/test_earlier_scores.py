"""A reference of an earlier methodology serves for as long as today's rules would score it the same."""

import json

import pytest

from evaluations.models import Evaluation, Score
from reports.build import build_report
from reports.checks.policy import Policy
from reports.checks.runs import Run
from reports.records.freezing import freeze
from reports.rendering.markdown import render_markdown
from tests.release.stored import stored
from tests.support.regression_checks import check_run
from tests.support.reported_studies import run, two_candidates
from workspace.baselines.checking import compare_evaluations

REASONED = "<think>Hmm.</think>right"


def result(now, before, candidate="new"):
    now, before = (Run.model_validate(one) for one in (now, before))
    return check_run(now, Policy(max_regression=0), reference=before, candidate=candidate).result


def as_of(report, version, **first_output):
    """The report as that version wrote it, with the first output of `new` changed."""
    report = json.loads(json.dumps(report)) | {"methodology_version": version}
    report["evaluation"].pop("methodology_version", None)
    next(one for one in report["cases"][0]["outputs"] if one["candidate"] == "new").update(first_output)
    return report


@pytest.mark.parametrize(
    ("version", "first_output", "expected"),
    [
        ("1", {}, "pass"),
        ("1", {"output": "wrong", "quality": 0}, "pass"),
        ("1", {"output": REASONED, "quality": 0}, "indeterminate"),
        ("1", {"output": None}, "indeterminate"),
        ("99", {}, "indeterminate"),
    ],
)
def test_a_metrics_scores_are_worked_out_again(us, version, first_output, expected):
    us.hand_in(two_candidates(3))
    now = us.evaluate(metrics=["exact"])
    assert result(now, as_of(now, version, **first_output)) == expected


def test_likeness_to_the_incumbent_is_worked_out_again(us):
    us.hand_in([row | {"reference": ""} for row in two_candidates(3)])
    now = us.evaluate(metrics=["cer"], incumbent="old")
    assert result(now, as_of(now, "1")) == "pass"
    assert result(now, as_of(now, "1", output="wrong")) == "indeterminate"


def test_a_judges_scores_stand_if_it_would_see_the_same_text(us, provider):
    provider(lambda request: {"reason": "So.", "score": 4})
    us.hand_in(two_candidates(3))
    now = us.evaluate(judges=["openai:cheap"], quality_metric="judge")
    assert result(now, as_of(now, "1")) == "pass"
    assert result(now, as_of(now, "1", output=REASONED)) == "indeterminate"
    assert result(now, as_of(now, "1", output="I am new, a model.")) == "indeterminate"
    assert result(now, as_of(now, "1", quality=1)) == "fail"


@pytest.mark.parametrize("candidate", ["careful", "brief", "handed-in"])
def test_the_report_of_the_first_release_is_still_a_reference(candidate):
    old = stored("report.json")
    assert result(old | {"methodology_version": "2"}, old, candidate) == result(old, old, candidate)


def test_a_stored_evaluation_keeps_its_scores_and_its_methodology(make_study):
    study = make_study(two_candidates(3))
    old = run(study, metrics=["exact"])
    figures = Evaluation.objects.get().result
    assert figures.pop("methodology_version") == "2"
    Evaluation.objects.update(result=figures)
    for report in (build_report(study), freeze(study, record_id="rec_1", show_receipts=False)):
        assert (report.methodology_version, report.evaluation.methodology_version) == ("2", "1")
        assert "scores were made under methodology 1" in render_markdown(report)

    def compared_with_the_old():
        new, before = (Evaluation.objects.get(id=one.id) for one in (run(study, metrics=["exact"]), old))
        return compare_evaluations(
            evaluation=new, candidate="new", reference=before, reference_candidate="new"
        )

    assert compared_with_the_old().change == 0
    Score.objects.filter(evaluation=old).update(quality=0.5)
    assert compared_with_the_old().differs_in == ["methodology version"]
