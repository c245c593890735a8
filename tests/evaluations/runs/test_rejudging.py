import pytest

from core.errors import BadInput
from core.schema import parse
from evaluations.judging import Panel
from evaluations.models import Study
from evaluations.readers.rows import Batch, CaseRow, OutputRow
from evaluations.runs.rejudging import Rejudging, third_parties
from evaluations.runs.running import run_evaluation
from evaluations.runs.spec import Spec
from evaluations.runs.starting import start_evaluation
from evaluations.versioning.importing import import_outputs
from evenhand.mcp.write_tools import WorkingTools
from reports.build import build_report
from reports.schema import Report
from tests.support.api_client import api_for, png
from tests.support.evaluation_runs import (
    by_name,
    cases,
    is_judging,
    launch,
    load,
    outputs,
    rows,
    save,
    verdict,
)
from tests.support.taught_judges import teaching_ids

SCORES = {"old": 2, "five": 5, "four": 4}


def script(request):
    return verdict(SCORES[request.model]) if is_judging(request) else "an answer"


def rejudging(team, document):
    report = Report.model_validate(document)
    return Rejudging(team=team, study_name=report.study.name, result=report.evaluation, cases=report.cases)


def rejudge(team, document):
    job = rejudging(team, document)
    evaluation = run_evaluation(job.seal(job.preflight(job.spec({"judges": ["vllm:five"]}))).id)
    return build_report(evaluation.study).model_dump(mode="json")


def test_rejudging_makes_nothing_again_and_can_keep_the_old_score(cli, provider):
    mock = provider(script)
    spec = {"cases": cases(2), "candidates": [launch("a")], "judges": ["vllm:old"]}
    cli("eval", save(cli, "spec.json", spec), "--report-json=old.json", env=mock.env)
    command = "rejudge", "old.json", "--judge=vllm:five", "--judge=vllm:four", "--out=new.json"
    for options, quality in ([], 0.875), (["--keep-existing"], 0.75):
        said = cli(*command, *options, env=mock.env).stderr
        assert said.startswith("The report's inputs, references and outputs will be sent to vllm:five")
        assert by_name(load(cli, "new.json"))["a"]["quality"] == quality
    old, new = load(cli, "old.json"), load(cli, "new.json")
    assert (new["study"], by_name(new)["a"]["cost_usd"]) == (old["study"], by_name(old)["a"]["cost_usd"])
    assert new["evaluation"]["id"] != old["evaluation"]["id"]
    assert sum(not is_judging(request) for request in mock.requests) == 2
    hashed = save(cli, "hashed.json", old | {"receipts": False})
    assert "lacks the outputs' text" in cli("rejudge", hashed, "--judge=demo:x", code=3).stderr
    assert "not an Evenhand report" in cli("rejudge", "spec.json", "--judge=demo:x", code=3).stderr


def test_a_report_from_elsewhere_gets_a_study_of_its_own(us, outsider, provider):
    provider(script)
    us.hand_in(rows(2, ["people"]))
    old = us.evaluate(candidates=[launch("a")], judges=["vllm:old"], repeat_n=2)
    new = rejudge(outsider.team, old)
    assert new["study"]["id"] != old["study"]["id"]
    kept = ("candidate", "pass", "output", "cost_usd", "call")
    assert [[one[name] for name in kept] for one in outputs(new)] == [
        [one[name] for name in kept] for one in outputs(old)
    ]
    assert {one["quality"] for one in outputs(new)} == {1}
    assert us.report()["evaluation"] == old["evaluation"]


def test_imported_scores_survive_evaluating_and_rejudging(us, outsider, provider):
    provider(script)
    output = OutputRow("1", "alpha", 1, "text", details={"imported_scores": {"theirs": 0.4}})
    import_outputs(
        study=Study.objects.get(), batch=Batch("export", cases=[CaseRow("1", "q")], outputs=[output])
    )
    imported, judged = us.report(), us.evaluate(judges=["vllm:old"])
    for report in imported, judged, rejudge(outsider.team, judged):
        assert outputs(report)[0]["imported_scores"] == {"theirs": 0.4}


def test_a_report_that_cannot_be_rejudged_is_refused(us, team, provider):
    provider(script)
    us.hand_in(rows(1))
    with pytest.raises(BadInput, match="has no evaluation"):
        rejudging(team, us.report())
    with pytest.raises(BadInput, match="ranked by exact"):
        rejudging(team, us.evaluate(metrics=["exact"], judges=["vllm:old"]))
    report = us.evaluate(judges=["vllm:old"])
    outputs(report)[0]["output"] = None
    for without_text in report, report | {"cases": []}:
        with pytest.raises(BadInput, match="lacks the outputs' text"):
            rejudging(team, without_text)


def test_images_are_rejudged_only_in_the_study_that_holds_them(us, team, outsider, provider):
    mock = provider(script)
    picture = us.api.upload("studies/study/media", "dot.png", png()).json()["value"]
    us.hand_in([{"input": "Draw a dot", "candidate": "alpha", "output": picture}])
    old = us.evaluate(judges=["vllm:old"])
    assert outputs(rejudge(team, old))[0]["quality"] == 1
    assert b"data:image/" in mock.requests[1].content
    with pytest.raises(BadInput, match="images or audio"):
        rejudging(outsider.team, old)


def test_the_notice_tells_third_parties_from_this_machine(provider, monkeypatch):
    provider()
    monkeypatch.setenv("EVENHAND_HOST_FAR_URL", "https://judges.invalid/v1")  # Only named: nothing is sent.
    notice = third_parties(parse(Panel, {"judges": ["far:a", "vllm:b"]}))
    assert "far:a (a third party, at judges.invalid), vllm:b (at a local address)" in notice


def test_a_taught_judge_can_be_named_for_a_study_that_is_not_made_yet(team):
    teaching_ids(api_for(team))
    row = {"input": "q", "candidate": "a", "output": "x"}
    tools = WorkingTools(team)
    spec = parse(Spec, {"name": "new", "cases": [row], "judges": ["taught:house"]})
    assert tools.create_experiment(spec).estimate.calls == 1
    study = team.studies.get(name="new")
    run_evaluation(start_evaluation(study=study, method=spec).id)
    elsewhere = build_report(study).model_dump(mode="json")
    elsewhere["evaluation"]["id"] = "ev_elsewhere"
    job = rejudging(team, elsewhere)
    assert job.preflight(job.spec({"judges": ["taught:house"]})).method.judges[0].version == 1
