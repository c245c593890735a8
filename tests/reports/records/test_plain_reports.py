"""Reports that another program wrote or cut down, with only the main fields."""

import io
import json

import pytest

from evaluations.readers.rows import Source
from reports.checks.comparison import compare
from reports.checks.runs import entrant, read_run
from tests.support.api_client import problem
from tests.support.evaluation_runs import by_name, load, save
from tests.support.published_records import checked, envelope_of, outputs

CANDIDATE = "candidate quality metrics corpus_metrics n_scored n_errors cost_usd"


def only(document, names):
    return {name: document[name] for name in names.split()}


def plain(report):
    def output(one):
        verdicts = [only(verdict, "judge score reason") for verdict in one["verdicts"]]
        return only(one, "candidate pass output error quality metrics") | {"verdicts": verdicts}

    evaluation = only(report["evaluation"], "id state quality_metric bar incumbent winner judge_cost_usd")
    evaluation["candidates"] = [only(one, CANDIDATE) for one in report["evaluation"]["candidates"]]
    return only(report, "methodology_version study decision caveats") | {
        "evaluation": evaluation,
        "reviews": [only(one, "kind source state n_votes preferred pairs") for one in report["reviews"]],
        "judges": [only(one, "judge n_items order_flips agreement kappa") for one in report["judges"]],
        "cases": [
            only(case, "id input reference tags") | {"outputs": list(map(output, case["outputs"]))}
            for case in report["cases"]
        ],
    }


@pytest.mark.parametrize("show_receipts", [False, True])
def test_it_is_pushed_with_the_same_figures_and_its_record_verifies(scored, show_receipts):
    whole = scored.report()
    stored = scored.push(plain(whole) | {"reviews": [], "decision": {"winner": "old"}})
    assert plain(stored)["evaluation"] == plain(whole)["evaluation"]
    assert stored["decision"] is None
    assert checked(envelope_of(scored.publish("pushed", show_receipts=show_receipts))).result == "pass"


def test_totals_without_votes_are_refused(scored):
    refused = problem(scored.api.post("pushes", {"report": plain(scored.report())}), 400)
    assert "but not its votes" in refused["detail"]


def test_cutting_a_report_down_does_not_lose_a_blocking_caveat(us):
    us.hand_in(outputs())
    sent = plain(us.evaluate(judges=["demo:j"]))
    assert "blocking caveat placeholder" in problem(us.api.post("pushes", {"report": sent}), 400)["detail"]


@pytest.mark.parametrize(
    ("method", "comparable"),
    [
        ({"metrics": ["wer"]}, True),
        ({"metrics": ["wer:normalize=true"]}, False),
        ({"judges": ["demo:j"]}, True),
        ({"judges": ["demo:j"], "rubric": "standard"}, False),
    ],
)
def test_a_check_takes_unstated_settings_as_the_defaults(us, method, comparable):
    us.hand_in(outputs())
    whole = us.evaluate(**method)
    runs = [read_run(Source("r", io.BytesIO(json.dumps(one).encode()))) for one in (plain(whole), whole)]
    assert (compare(*(entrant(run, "new") for run in runs)).regression is not None) == comparable


def test_it_is_rejudged(us, cli):
    us.hand_in(outputs())
    old = plain(us.evaluate(judges=["demo:j"], quality_bar=0.1)) | {"reviews": [{"n_votes": 3}]}
    cli("rejudge", save(cli, "old.json", old), "--judge=demo:k", "--out=new.json")
    new = load(cli, "new.json")
    assert (new["evaluation"]["bar"], by_name(new)["old"]["n_scored"]) == (0.1, 4)
    assert new["cases"][0]["outputs"][0]["verdicts"][0]["judge"] == "demo:k"
