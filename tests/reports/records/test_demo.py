from evaluations.models import Evaluation, Study
from evaluations.selectors import latest_evaluation
from tests.support.published_records import checked, envelope_of, payload_of
from workspace.baselines.checking import check_evaluation
from workspace.demo import routing
from workspace.demo.examples import example_records


def test_the_demo_has_a_model_comparison_and_a_regression_check_each_with_a_record(team):
    comparison, regression = (record.model_dump() for _, record in example_records(team))
    for record in (comparison, regression):
        assert checked(envelope_of(record)).result == "pass"
        assert "synthetic" in payload_of(record)["study"]["name"]
    assert payload_of(comparison)["evaluation"]["winner"] == "medium-model"
    assert payload_of(regression)["evaluation"]["differences"][0]["ahead"] == routing.SHIPPED
    checks = check_evaluation(evaluation=latest_evaluation(Study.objects.get(name=routing.NAME))).checks
    assert [one.result for one in checks] == ["pass", "fail"]

    assert [record.id for _, record in example_records(team)] == [comparison["id"], regression["id"]]
    assert Evaluation.objects.count() == 3
