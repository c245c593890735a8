import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from core.errors import BadInput
from evenhand.cli.usage.records import check
from tests.support.mock_provider import MockProvider
from tests.support.processes import Cli

ROWS = "id,input,reference,tags,candidate,output\nc1,2+2,4,,alpha,4\nc2,3+3,6,,alpha,7\n"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks")
    (folder / "rows.csv").write_text(ROWS)
    Cli(folder / "home", folder)("eval", "rows.csv", "--metric", "exact", "--report-json", "report.json")
    return folder / "report.json"


@pytest.fixture
def offline(tmp_path):
    return Cli(tmp_path / "unused", tmp_path)


def invoke(folder, report, policy, *options):
    (folder / "report.json").write_bytes(report)
    (folder / "policy.json").write_text(policy)
    arguments = [str(folder / "report.json"), "--policy", str(folder / "policy.json"), *options]
    return CliRunner().invoke(check, arguments, standalone_mode=False, catch_exceptions=False)


@pytest.mark.parametrize(
    ("policy", "code", "said"),
    [
        ("min_quality: 0.9", 1, "min_quality  fail    Quality is 0.5;"),
        ("min_quality: 0.5", 0, "passed"),
        ("max_regression: 0", 2, "no reference run"),
        ("min_qualty: 0.5", 3, "min_qualty"),
    ],
)
def test_the_exit_code_is_the_result_and_no_data_folder_is_made(saved, offline, policy, code, said):
    (offline.folder / "policy.yaml").write_text(policy)
    done = offline("check", saved, "--policy", "policy.yaml", "--junit", "out/junit.xml", code=code)
    assert said in done.stdout + done.stderr
    assert (offline.folder / "out/junit.xml").exists() == (code != 3)
    assert not offline.home.exists()


def test_a_judge_whose_replies_were_all_dropped_never_passes(cli):
    (cli.folder / "rows.csv").write_text(ROWS)
    (cli.folder / "policy.yaml").write_text("min_quality: 0.5")
    with MockProvider(lambda call: "No idea.") as mock:
        cli(
            "eval",
            "rows.csv",
            "--metric",
            "judge",
            "--judge",
            "openai:j",
            "--report-json",
            "r.json",
            env=mock.env,
        )
    assert "Ungraded (2)" in cli("check", "r.json", "--policy", "policy.yaml", code=2).stdout


def test_checking_needs_no_django():
    script = "import sys, reports.checks.writing; print({'django', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_passes_against_itself_however_a_shell_saved_it(saved, tmp_path, encoding):
    report = saved.read_text().encode(encoding)
    done = invoke(tmp_path, report, '{"max_regression": 0}', "--reference", str(saved), "--json")
    printed = json.loads(done.stdout)
    assert (printed["result"], printed["excluded"]) == ("pass", [])
    assert set(printed["rules"][0]) == {"rule", "result", "detail"}


@pytest.mark.parametrize(
    "policy", ["", "{}", "[]", '{"min_quality": null}', '{"min_quality": 90}', '{"max_error_rate": true}']
)
def test_an_empty_or_senseless_policy_is_refused(saved, tmp_path, policy):
    with pytest.raises(BadInput, match=r"policy\.json"):
        invoke(tmp_path, saved.read_bytes(), policy)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda report: {**report, "format_version": 99}, "format version 99"),
        (lambda report: {"format_version": 99}, "format version 99"),
        (lambda report: {**report, "evaluation": None}, "has no evaluation"),
        (lambda report: {**report, "cases": []}, "has no cases"),
        (lambda report: {**report, "cases": report["cases"] * 2}, "'c1' twice"),
        (lambda report: {"min_quality": 1}, "not an Evenhand report"),
        (lambda report: [], "not an Evenhand report"),
        (lambda report: ROWS.splitlines()[0], "not an Evenhand report"),
        (lambda report: json.dumps(report).replace('"quality": 0.0', '"quality": NaN'), "outputs.0.quality"),
        (lambda report: "[" * 100_000, "not an Evenhand report"),
    ],
)
def test_a_file_that_cannot_be_checked_says_why(saved, tmp_path, spoil, message):
    spoilt = spoil(json.loads(saved.read_text()))
    text = spoilt if isinstance(spoilt, str) else json.dumps(spoilt)
    with pytest.raises(BadInput, match=message):
        invoke(tmp_path, text.encode(), '{"min_cases": 1}')
