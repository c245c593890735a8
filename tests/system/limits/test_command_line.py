import json
import os
import subprocess

import pytest

from core import limits
from tests.support.input_files import CROWD

ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 30)
)
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("deep.json", "[" * 1_000_000, "64"),
        ("deep.yaml", "cases: " + "[" * 100_000, "nest"),
        ("aliases.yaml", ALIASES, "1,000,000"),
        ("crowd.json", json.dumps(CROWD), "200 candidates"),
    ],
    ids=["json nesting", "yaml nesting", "aliases", "candidates"],
)
def test_a_file_past_a_limit_is_refused_by_name(cli, name, content, said):
    (cli.folder / name).write_text(content)
    message = cli("eval", name, code=3).stderr
    assert name in message
    assert said in message


@pytest.mark.parametrize(
    "command",
    [["eval"], ["review"], ["votes", "study"], ["push"], ["check", "--policy", "policy.json"]],
    ids=lambda command: command[0],
)
def test_a_huge_file_is_refused_unread(cli, command):
    (cli.folder / "policy.json").write_text('{"min_cases": 1}')
    with (cli.folder / "huge.json").open("wb") as file:
        file.truncate((limits.REPORT_BYTES if command[0] in ("push", "check") else limits.FILE_BYTES) + 1)
    assert "larger than the limit" in cli(*command, "huge.json", code=3).stderr


def test_a_long_reason_is_refused_by_row(cli):
    (cli.folder / "votes.csv").write_text(f"case,a,b,choice,reason\n1,x,y,a,{'r' * 5001}\n")
    message = cli("votes", "study", "votes.csv", code=3).stderr
    assert "row 2, column 'reason'" in message
    assert "5,000" in message


def test_accents_survive_an_ascii_locale(cli):
    (cli.folder / "café.csv").write_text("input,reference,naïve,模型\n¿qué?,sí,sí,不\n", "utf-8")
    assert "模型" in cli("eval", "café.csv", "--incumbent", "naïve", env=ASCII).stdout
    report = json.loads(cli("report", "café", "--json", env=ASCII).stdout)
    assert (report["study"]["name"], report["evaluation"]["incumbent"]) == ("café", "naïve")


def test_an_argument_that_is_not_text_is_named(cli):
    assert "UTF-8" in cli("report", os.fsdecode(b"caf\xe9"), code=3).stderr


def test_a_closed_pipe_is_quiet_and_is_not_a_failed_check(cli):
    (cli.folder / "piped.csv").write_text("input,reference,one,two\nq,a,a,b\n")
    reading, writing = os.pipe()
    os.close(reading)
    for command in (["eval", "piped.csv", "--report-json", "kept.json"], ["report", "piped", "--json"]):
        process = cli.spawn(*command, stdout=writing, stderr=subprocess.PIPE)
        assert "pipe" not in process.communicate()[1].replace("piped", "")
        assert process.returncode == 141
    os.close(writing)
    assert json.loads((cli.folder / "kept.json").read_text())["study"]["name"] == "piped"
