"""A judge that is far from the people cannot pass a check unasked."""

import pytest

from core.errors import BadInput
from core.schema import parse
from evaluations.models import Evaluation
from reports.build import build_report
from reports.checks.policy import Policy
from reports.checks.runs import Run
from tests.support.decision_steps import accept
from tests.support.regression_checks import check_run
from tests.support.reported_studies import import_rows, two_candidates
from workspace.baselines.checking import check_evaluation


@pytest.fixture
def judged(us, provider):
    provider(lambda request: {"reason": "So.", "score": 2 if "wrong" in request.text else 5})
    us.hand_in(two_candidates(40))
    us.evaluate(judges=["openai:cheap"], quality_metric="judge")
    return Evaluation.objects.get()


def checked(evaluation, candidate="new", **policy):
    run = Run.model_validate_json(build_report(evaluation.study).to_json())
    return check_run(run, Policy(**policy), candidate=candidate)


def test_a_judge_that_is_not_near_enough_passes_nothing_unless_allowed(judged):
    import_rows(judged.study, "b", 40)
    check = checked(judged, min_quality=0.5)
    assert (check.result, check.rules[-1].rule) == ("indeterminate", "unfit_judge")
    assert checked(judged, "old", min_quality=0.5).result == "fail"
    for policy in ({"min_quality": 0.5, "allow_unfit_judge": True}, {"min_cases": 40}):
        check = checked(judged, **policy)
        assert check.result == "pass"
        assert "not near enough to the people" in check.notes[-1]


def test_a_judge_that_agrees_with_the_people_passes(judged):
    import_rows(judged.study, "a", 40)
    check = checked(judged, min_quality=0.5)
    assert (check.result, check.notes) == ("pass", [])


@pytest.mark.parametrize(
    ("allowed", "result"), [({}, "indeterminate"), ({"allow_unfit_judge": "on"}, "pass")]
)
def test_a_baselines_check_follows_votes_that_came_after_it(judged, signed_in, allowed, result):
    accept(signed_in, judged, "new", min_quality=0.5, **allowed)
    assert check_evaluation(evaluation=judged, candidate="new").result == "pass"
    import_rows(judged.study, "b", 40)
    assert check_evaluation(evaluation=judged, candidate="new").result == result


@pytest.mark.parametrize("policy", [{"allow_unfit_judge": True}, {"min_cases": 1, "allow_unfit_judge": "no"}])
def test_the_allowance_is_a_switch_and_no_rule(policy):
    with pytest.raises(BadInput):
        parse(Policy, policy)
