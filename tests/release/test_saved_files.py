"""The commands still take the report and the records that release 0.1.0 wrote."""

import json

import pytest

from tests.release.stored import FOLDER, RECORDS, stored
from tests.support.mock_provider import MockProvider

REPORT = FOLDER / "report.json"


def qualities(report):
    return {one["candidate"]: one["quality"] for one in report["evaluation"]["candidates"]}


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_verifies(cli, name):
    said = " ".join(cli("verify", FOLDER / name, "--jwks", FOLDER / "jwks.json").stdout.split())
    assert "the same when worked out again from 48 outputs and 84 votes" in said
    assert "Signed, but not worked out again: its wording" in said


@pytest.mark.parametrize(("candidate", "code"), [("careful", 0), ("brief", 1)])
def test_the_report_is_checked_against_itself(cli, candidate, code):
    (cli.folder / "policy.json").write_text('{"min_quality": 0.8, "max_regression": 0}')
    cli(
        "check", REPORT, "--candidate", candidate, "--policy", "policy.json", "--reference", REPORT, code=code
    )


def test_the_report_is_pushed(cli):
    cli("push", REPORT)
    old, new = stored("report.json"), json.loads(cli("report", "replies", "--json").stdout)
    assert qualities(new) == qualities(old)
    assert [one["n_votes"] for one in new["reviews"]] == [34, 8, 36, 6]
    assert [one["n_votes"] for one in new["reviews"][2]["more_results"]] == [31, 27]


def test_the_report_is_rejudged(cli):
    with MockProvider(lambda call: {"reason": "So.", "score": 5 if "No idea" in call.text else 2}) as mock:
        cli("rejudge", REPORT, "--judge", "openai:another", "--out", "new.json", env=mock.env)
    new = json.loads((cli.folder / "new.json").read_bytes())
    assert qualities(new) == {"handed-in": 1, "brief": 0.25, "careful": 0.25}
