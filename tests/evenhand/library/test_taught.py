import json

import pytest

import evenhand
from tests.support.mock_provider import MockProvider
from tests.support.taught_judges import rows, stand_in, votes


def test_a_taught_judge_scores_without_a_study_and_nothing_is_kept(home, monkeypatch):
    (home.folder / "votes.json").write_text(json.dumps(votes(range(8))))
    with MockProvider(stand_in(obeys=True)) as mock:
        for name, value in mock.env.items():
            monkeypatch.setenv(name, value)
        evenhand.evaluate(rows(range(8)), study="cases")
        home("votes", "cases", "votes.json")
        home("teach", "cases", "--judge", "openai:judge", "--name", "house", env=mock.env)
        apps = {"cites": lambda _: "See the policy.", "rambles": lambda _: "Trust me. " * 9}
        report = evenhand.evaluate([{"input": "A new question"}], apps, judges=["taught:house"])
        assert {row["candidate"]: row["quality"] for row in report.rows()} == {"cites": 1, "rambles": 0.25}
        with pytest.raises(evenhand.Error, match="The team has house"):
            evenhand.evaluate([{"input": "A new question"}], apps, judges=["taught:home"])
    assert evenhand.report("cases").data["study"]["n_cases"] == 8
