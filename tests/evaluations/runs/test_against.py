import pytest

from core.errors import BadInput
from reports.build import build_report
from tests.support.reported_studies import run


def test_pairwise_judges_meet_only_the_named_candidate(make_study, provider):
    mock = provider(lambda request: {"reason": "Alike", "winner": "tie"})
    study = make_study([{"id": "c", "input": "q", "candidate": name, "output": name * 3} for name in "wxyz"])
    method = {"judges": ["openai:judge"], "judge_mode": "pairwise"}

    evaluation = run(study, **method, against="x")

    evaluation.refresh_from_db()
    assert len(mock.requests) == evaluation.calls_planned == 6
    outputs = build_report(study).cases[0].outputs
    met = {one.candidate: [each.opponent for each in one.verdicts[0].comparisons] for one in outputs}
    assert met == {"w": ["x"], "x": ["w", "y", "z"], "y": ["x"], "z": ["x"]}
    with pytest.raises(BadInput, match="'nobody' is not a candidate"):
        run(study, **method, against="nobody")
