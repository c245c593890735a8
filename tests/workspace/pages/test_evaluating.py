import json

import pytest

from evaluations.models import Evaluation
from evaluations.runs.running import run_evaluation
from tests.support.mock_provider import Raw, default_script
from tests.support.page_forms import rows, visit


@pytest.fixture
def form(signed_in, study):
    return lambda: visit(signed_in, f"/studies/{study.id}/evaluations/new")


def finish(page):
    """A test's transaction never commits, so the server's own runner does not start."""
    run_evaluation(page.path.rpartition("/")[2])
    return visit(page.client, page.path)


def test_the_defaults_run_at_once_and_call_no_model(form, offered_judges):
    page = finish(form().press("Run the evaluation"))
    assert "Complete" in page.text
    assert Evaluation.objects.get().result["quality_metric"] == "token_f1"
    assert offered_judges.requests == []


def test_a_score_that_came_with_the_outputs_can_rank_and_is_remembered(signed_in, make_study):
    runs = [
        {"input": "Cancel.", "candidate": name, "output": name, "facts": {"success": success, "steps": 7}}
        for name, success in (("old", 0), ("new", 1))
    ]
    path = f"/studies/{make_study(runs).id}/evaluations/new"
    assert "facts.steps" not in visit(signed_in, path).text
    finish(
        visit(signed_in, path).press("Run the evaluation", quality_metric="facts.success", incumbent="old")
    )
    finish(visit(signed_in, path).press("Run the evaluation"))
    result = Evaluation.objects.latest("created_at").result
    assert (result["quality_metric"], result["incumbent"]) == ("facts.success", "old")
    assert [(one["candidate"], one["quality"]) for one in result["candidates"]] == [("new", 1), ("old", 0)]


def test_scores_on_different_cases_name_no_highest(signed_in, make_study):
    said = [("q1", "old", {"output": "b"}), ("q2", "old", {"output": "a"}), ("q1", "new", {"error": "Down"})]
    said.append(("q2", "new", {"output": "a"}))
    study = make_study([{"input": q, "reference": "a", "candidate": name, **one} for q, name, one in said])
    page = finish(visit(signed_in, f"/studies/{study.id}/evaluations/new").press("Run the evaluation"))
    assert "Scores cover different cases" in page.text


def test_moving_the_bar_changes_the_winner_and_stores_nothing(form, signed_in):
    page = finish(form().press("Run the evaluation", quality_bar="0.9"))
    assert "dear wins" in page.text
    assert "cheap wins" in visit(signed_in, f"{page.path}?bar=0.5").text
    assert "cheap wins" in visit(signed_in, f"{page.path}?bar=0").text
    assert "dear wins" in visit(signed_in, f"{page.path}?bar=0.51").text
    assert "must be a number from 0 to 1" in visit(signed_in, f"{page.path}?bar=nan").text
    assert Evaluation.objects.get().result["winner"] == "dear"


@pytest.mark.parametrize("is_paid", [False, True])
def test_a_moved_bar_reaches_the_report_with_no_new_call(form, signed_in, study, offered_judges, is_paid):
    launch = {"launch-0-name": "new", "launch-0-provider": "openai", "launch-0-model": "m"}
    page = form().press("Run the evaluation", **(launch | {"judges": ["openai:strict"]} if is_paid else {}))
    page = finish(page.press("Make the calls") if is_paid else page)
    offered_judges.requests = []
    finish(visit(signed_in, f"{page.path}?bar=0.9").press("Use this bar"))
    reported = signed_in.get(f"/studies/{study.id}/report.json")
    reported = json.loads(reported.getvalue())["evaluation"]
    assert (reported["bar"], reported["winner"]) == (0.9, "dear")
    assert not [one for one in offered_judges.requests if "Question" in one.text]


def test_the_estimate_comes_before_any_call_and_counts_them(form, offered_judges):
    launch = {"launch-0-name": "new", "launch-0-provider": "openai", "launch-0-model": "m"}
    launch["launch-0-prompt"] = "Be brief.\r\n{input}"
    page = form().press("Run the evaluation", judges=["openai:strict"], **launch)
    assert "Calls to candidates4" in page.text
    assert "Calls to judges12" in page.text
    assert not Evaluation.objects.exists()
    assert not [one for one in offered_judges.requests if "Question" in one.text]
    assert page.press("Change something").values("//input[@name='launch-0-model']/@value") == ["m"]
    finish(page.press("Make the calls"))
    asked = [one.text for one in offered_judges.requests if "Question" in one.text]
    assert len(asked) == 16
    assert "Be brief.\nQuestion 0" in asked


def test_an_import_since_the_estimate_brings_a_new_one(form, offered_judges, make_study):
    page = form().press("Run the evaluation", judges=["openai:strict"])
    make_study(rows(10))
    assert "Calls to judges20" in page.press("Make the calls").text
    assert not Evaluation.objects.exists()


def test_rows_can_be_added_without_losing_what_was_typed(form, offered_judges):
    page = form().press("Add another judge", **{"judge-0-provider": "gemini", "judge-0-model": "g"})
    page = page.press("Run the evaluation", **{"judge-1-provider": "openai", "judge-1-model": "o"})
    assert "gemini:g and openai:o" in page.text


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"quality_metric": "judge"}, "Choose a judge"),
        ({"judge-0-provider": "my-own-host", "judge-0-model": "m"}, "not one of the available choices"),
        ({"launch-0-name": "new", "launch-0-provider": "demo"}, "Name the model"),
        ({"launch-0-name": "dear", "launch-0-provider": "demo", "launch-0-model": "m"}, "were handed in"),
        ({"quality_metric": "regex", "pattern": "("}, "pattern"),
        ({"quality_bar": "80"}, "less than or equal to 1"),
    ],
)
def test_a_spec_that_cannot_run_stays_on_the_form(form, changes, said):
    page = form().press("Run the evaluation", **changes)
    assert page.path.endswith("/new")
    assert said in page.text
    assert page.tree.xpath("//*[@role='alert']")
    assert not Evaluation.objects.exists()


def test_a_retry_asks_only_for_what_failed(form, offered_judges):
    offered_judges.script = lambda request: (
        Raw(400, "no") if "Question 1" in request.text else default_script(request)
    )
    page = finish(form().press("Run the evaluation", judges=["openai:strict"]).press("Make the calls"))
    assert "Partial" in page.text
    offered_judges.script, offered_judges.requests = default_script, []
    assert "Complete" in finish(page.press("Retry what failed")).text
    assert ["Question 1" in one.text for one in offered_judges.requests] == [True, True]


def test_a_cancelled_run_can_be_carried_on(form, offered_judges):
    running = form().press("Run the evaluation", judges=["openai:strict"]).press("Make the calls")
    page = running.press("Cancel the run")
    assert Evaluation.objects.get().state == "cancelled"
    assert "Complete" in finish(page.press("Carry on")).text


def test_carrying_on_after_an_import_shows_the_cost_first(form, offered_judges, make_study):
    running = form().press("Run the evaluation", judges=["openai:strict"]).press("Make the calls")
    page = running.press("Cancel the run")
    make_study(rows(10))
    page = page.press("Carry on")
    assert "Calls to judges20" in page.text
    assert "20 of 20 calls" in finish(page.press("Make the calls")).text


def test_every_setting_of_a_spec_can_be_given_on_the_form(form, offered_judges):
    launch = {"name": "new", "provider": "openai", "model": "m", "system": "Be kind.", "revision": "r1"}
    launch |= {"parameters": '{"temperature": 0}', "replicates": 2, "role": "scribe", "iterations": 0}
    rows = {
        "launch": launch,
        "judge": {"provider": "openai", "model": "j", "lab": "Ours"},
        "role": {"role": "scribe", "criteria": "brevity: Few words"},
        "note": {"name": "dear", "model": "big"},
        "gate": {"metric": "error_rate", "max": 0},
    }
    typed = {f"{prefix}-0-{name}": one for prefix, row in rows.items() for name, one in row.items()}
    plain = {"judge_mode": "side_by_side", "judge_seed": 3, "judge_evidence_characters": 500}
    plain |= {"volume_per_month": 1000, "judge_instructions": "Mind the dose."}
    page = form().press(
        "Run the evaluation",
        **typed | plain,
        criteria="safety: Sends them to care\r\nplainness",
        written_metrics="wer:normalize=true",
        mask="Acme\r\nZed",
        tags="weekly",
        concurrency=3,
        weighted="on",
        fresh="on",
    )
    page = page.press("Make the calls")
    made = Evaluation.objects.get()
    assert plain.items() <= made.method.items()
    assert [one["name"] for one in made.method["rubric"]["criteria"]] == ["safety", "plainness"]
    assert (made.method["roles"], made.method["mask"]) == ({"new": "scribe"}, ["Acme", "Zed"])
    assert made.method["gates"] == [{"metric": "error_rate", "min": None, "max": 0}]
    assert (made.method["weighted"], made.fresh, made.concurrency) == (True, True, 3)
    assert (made.method["judges"][0]["lab"], made.method["metrics"][1]["name"]) == ("Ours", "wer")
    assert made.launches == [launch | {"prompt": "{input}", "parameters": {"temperature": 0}}]
    for said in ("Be kind.", "Mind the dose.", "Sends them to care", "Few words", "error_rate at most 0"):
        assert said in page.text


def test_a_saved_spec_runs_on_what_the_study_holds_by_then(form, signed_in, study, make_study):
    page = finish(
        form().press("Run the evaluation", quality_metric="exact", quality_bar="0.7", name="Weekly")
    )
    listing = page.press("Save", name="Weekly")
    assert study.saved_specs.count() == 1
    make_study(rows(6))
    finish(listing.press("Run"))
    result = Evaluation.objects.latest("created_at").result
    assert (result["quality_metric"], result["bar"], result["n_cases"]) == ("exact", 0.7, 6)
    listing.press("Delete")
    assert not study.saved_specs.exists()


def test_one_press_sends_the_cases_in_doubt_to_people(form, offered_judges, study):
    def script(request):
        return {
            "reason": "r",
            "score": 1 if request.model == "strict" and "Question 2" in request.text else 5,
        }

    offered_judges.script = script
    page = form().press(
        "Run the evaluation", quality_metric="judge", judges=["openai:strict", "anthropic:kind"]
    )
    page = finish(page.press("Make the calls")).press("Send it to people")
    round = study.rounds.get()
    assert page.path == f"/rounds/{round.id}"
    assert [case_id for case_id, _ in round.seal.cases] == ["c2"]
