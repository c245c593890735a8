"""Scorers from files, and numbers that came with the outputs."""

import json

import pytest

import evenhand
from core.errors import BadInput
from evaluations.runs.running import run_evaluation
from evaluations.runs.spec import Spec
from evaluations.runs.starting import start_evaluation
from evenhand.library.scorers import Scorers
from reports.build import build_report
from tests.support.evaluation_runs import by_name

ROWS = [
    {
        "id": str(n),
        "input": "Help?",
        "candidate": name,
        "output": "please" if n < polite else "no",
        "facts": {"success": polite / 4, "steps": 7},
        "imported_scores": {"promptfoo/score": 1 - polite / 4},
    }
    for n in range(4)
    for name, polite in (("kind", 3), ("curt", 1))
]
SCORER = """
import re
WORDS = {"please", "kindly"}
CALLS = []

def words(text):
    return set(re.findall(r"\\w+", text))

class Limit:
    def __init__(self, most):
        self.most, self.calls = most, 0

    def __call__(self, text):
        self.calls += 1
        return len(text) < self.most

short = Limit(100)

def is_polite(output):
    CALLS.append(output)
    return bool(words(output) & WORDS) and short(output)

def unrelated():
    return 1
"""


@pytest.mark.sqlite
def test_a_scorer_in_a_file_ranks_and_a_check_notices_its_change(home):
    (home.folder / "core.py").write_text("import sys\nassert 'django' not in sys.modules\nprint('noise')")
    (home.folder / "scorers.py").write_text(f"import core{SCORER}")
    (home.folder / "rows.json").write_text(json.dumps(ROWS))
    done = home("eval", "rows.json", "--metric", "scorers.py:is_polite", "--report-json", "base.json")
    base = json.loads((home.folder / "base.json").read_text())
    assert {name: one["quality"] for name, one in by_name(base).items()} == {"kind": 0.75, "curt": 0.25}
    assert base["evaluation"]["metrics"][0]["options"]["source"] == "scorers.py:is_polite"
    assert "noise" not in done.stdout
    assert home("push", "base.json", "--study", "pushed", "--no-receipts", "--proof-link").stdout

    def check(source, *first):
        (home.folder / "moved.py").write_text(source)
        report = evenhand.evaluate(ROWS, metrics=[*first, "moved.py:is_polite"])
        return report.check("kind", "base.json", max_regression=0)

    assert check(SCORER)["result"] == "pass"
    changed = check(SCORER.replace("kindly", "thanks"))
    assert (changed["result"], "scorer's code" in changed["rules"][0]["detail"]) == ("indeterminate", True)
    notes = check(SCORER.replace("100", "99"), "facts.success")["notes"]
    assert notes == ["The code of is_polite has changed since the reference run."]


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import os\ndef f(output): os._exit(9)", "the scorer f: A child process ended with code 9"),
        ("def f(output): return 2", "f is 2 for the output of"),
        ("def g(): pass", "scorers.py has no function 'f'"),
    ],
)
def test_a_broken_scorer_ends_the_command_with_its_cause(cli, source, message):
    (cli.folder / "scorers.py").write_text(source)
    (cli.folder / "rows.json").write_text(json.dumps(ROWS))
    assert message in cli("eval", "rows.json", "--metric", "scorers.py:f", code=3).stderr


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("def is_polite(output):", '\n# Why.\ndef is_polite(output: str):\n    """Words."""', True),
        ("return 1", "return 2", True),
        ("CALLS = []", "CALLS = [1]", True),
        ("most, 0", "most,  0", True),
        ("& WORDS", "- WORDS", False),
        ("kindly", "thanks", False),
        ("\\w+", "\\S+", False),
        ("Limit(100)", "Limit(99)", False),
        ("< self.most", "<= self.most", False),
    ],
)
def test_the_digest_follows_what_a_scorer_does(tmp_path, monkeypatch, old, new, is_same):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "one.py").write_text(SCORER + "is_polite('please')")
    (tmp_path / "two.py").write_text(SCORER.replace(old, new))
    one, two = (Scorers().load(str(tmp_path / name), "is_polite") for name in ("one.py", "two.py"))
    assert old in SCORER
    assert (one["options"]["code"] == two["options"]["code"]) == is_same


@pytest.mark.parametrize(
    ("metric", "ranking"),
    [
        ("facts.success", ["kind", "curt"]),
        ("imported.promptfoo/score", ["curt", "kind"]),
        ("imported.score", ["curt", "kind"]),
    ],
)
def test_a_number_that_came_with_the_outputs_ranks_and_gates(make_study, metric, ranking):
    study = make_study(ROWS)
    spec = Spec(metrics=[metric], quality_bar=0, gates=[{"metric": metric, "min": 0.5}])
    run_evaluation(start_evaluation(study=study, method=spec).id)
    found = [(one.candidate, one.quality, one.result) for one in build_report(study).evaluation.candidates]
    assert found == [(ranking[0], 0.75, "pass"), (ranking[1], 0.25, "fail")]


@pytest.mark.parametrize(
    ("metric", "message"),
    [("facts.steps", "facts.steps is 7 for"), ("facts.sucess", "They have facts.steps, facts.success")],
)
def test_a_number_that_is_off_the_scale_or_absent_is_refused_before_the_run(make_study, metric, message):
    study = make_study(ROWS)
    with pytest.raises(BadInput, match=message):
        start_evaluation(study=study, method=Spec(metrics=[metric]))
    assert not study.evaluations.exists()


def test_no_api_client_makes_the_server_run_code(api, make_study, tmp_path):
    file = tmp_path / "scorers.py"
    file.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\ndef f(): return 1")
    study, named = make_study(ROWS), f"{file}:f"
    for metric in (named, {"name": named}, {"name": "scorer", "options": {"source": named}}):
        assert api.post(f"studies/{study.id}/evaluations", {"metrics": [metric]}).status_code == 400
        assert api.post("grade", {"output": "x", "metrics": [metric]}).status_code == 400
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("score", "version", "status"), [(0.5, 0, 409), (2, 1, 400), (0.5, None, 400)])
def test_handed_scores_must_fit_the_scale_and_the_data(api, make_study, score, version, status):
    study = make_study(ROWS)
    scores = [{"scorer": "tone", "id": "0", "candidate": "kind", "score": score}]
    body = {"metrics": ["scorer:label=tone"], "scores": scores, "scores_version": version}
    assert api.post(f"studies/{study.id}/evaluations", body).status_code == status
    assert not study.evaluations.exists()


def test_a_scorer_gets_the_users_variables_and_not_the_commands(cli):
    (cli.folder / "rows.json").write_text(json.dumps(ROWS))
    (cli.folder / "scorers.py").write_text(
        "import os\n"
        "assert os.environ['DJANGO_SETTINGS_MODULE'] == 'shop.settings'\n"
        "assert 'PYDANTIC_DISABLE_PLUGINS' not in os.environ\n"
        "def f(output): return 1\n"
    )
    done = cli(
        "eval", "rows.json", "--metric", "scorers.py:f", env={"DJANGO_SETTINGS_MODULE": "shop.settings"}
    )
    assert "Scored by f" in done.stdout
