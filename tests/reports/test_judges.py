import json

import pytest

from evaluations.judging import Comparison, Verdict
from evaluations.runs.running import run_evaluation
from evaluations.runs.starting import start_evaluation
from evaluations.scoring.method import Method
from evaluations.scoring.results import CaseResult, EvaluationResult
from reports.build import build_report
from reports.figures.scorers import evaluation_scorers
from reports.records.push_format import SentReport
from reports.records.recomputing import recompute
from reports.rendering.html import render_html
from reviews.planning.plan import RoundPlan
from reviews.rounds import open_round
from reviews.stats.facts import Ballot, RoundFacts
from reviews.stats.judges.comparison import compare_with_people
from teams.audit import OPERATOR
from tests.support.mock_provider import MockProvider
from tests.support.reported_studies import evaluate, import_rows, review, two_candidates
from tests.support.vote_shorthand import FINISHED


def test_the_published_verdicts_give_the_expected_figures_through_the_command_line(cli, public_data):
    folder = public_data / "vicuna80"
    cli("eval", folder / "outputs.csv", "--study", "v")
    cli("votes", "v", folder / "judge_verdicts.csv")
    cli("votes", "v", folder / "votes.csv")
    report = json.loads(cli("report", "v", "--json").stdout)
    expected = json.loads((folder / "expected.json").read_text())["judges"]
    found = {one["judge"]: one for one in report["judges"]}
    assert found.keys() == expected.keys()
    for name, figures in expected.items():
        assert {key: found[name][key] for key in figures} == pytest.approx(figures, abs=1e-6)
    assert found["gpt4"]["own_lab"] == ["gpt35", "gpt4"]
    assert found["gpt4"]["length_lean"]["n_items"] > 0
    assert report["judges_advice"].startswith("The judge gpt4 comes nearest to the people")


def test_metrics_are_compared_in_their_own_direction(make_study):
    study = evaluate(make_study(two_candidates(40)), "exact", "wer")
    review(study)
    report = build_report(study)
    assert [(one.judge, one.kind, one.n_items, one.kappa) for one in report.judges] == [
        ("exact", "metric", 40, 1),
        ("wer", "metric", 40, 1),
    ]
    assert "It is near enough to gate on" in report.judges_advice


@pytest.mark.parametrize("votes_first", [True, False])
def test_only_text_that_both_saw_is_compared(make_study, votes_first):
    def score(study):
        import_rows(evaluate(study), "a", judge="j")

    def vote(study):
        import_rows(study, "a")

    def replace(case):
        return make_study([{**two_candidates()[2 * case], "output": "changed"}])

    first, second = (vote, score) if votes_first else (score, vote)
    first(make_study(two_candidates()))
    second(replace(0))
    # A change that came after both leaves what they saw the same.
    assert {one.judge: one.n_items for one in build_report(replace(1)).judges} == {"exact": 11, "j": 11}


def test_without_evidence_the_figures_stay_and_the_reasons_go(make_study):
    study = make_study(two_candidates())
    import_rows(study, "b", judge="j", reason="Shorter")
    assert (build_report(study).judges, build_report(study).judges_advice) == ([], None)
    import_rows(study, "a", reason="Correct")
    (full,), bare = build_report(study).judges, build_report(study, evidence=False)
    assert (full.disputes[0].people_reasons[0].text, full.disputes[0].judge_reasons[0].text) == (
        "Correct",
        "Shorter",
    )
    assert (bare.judges, bare.reviews[0].votes) == ([full.model_copy(update={"disputes": []})], [])


@pytest.mark.parametrize(("picks", "raised"), [("wrong", True), ("right", False)])
def test_the_report_says_when_people_reject_the_computed_winner(make_study, picks, raised):
    study = make_study(two_candidates())
    run_evaluation(start_evaluation(study=study, method=Method(metrics=["exact"], quality_bar=0.5)).id)
    review(study, picks=picks)
    assert ("review_disagrees" in {one.code for one in build_report(study).caveats}) == raised


def compared(outputs):
    evaluation = EvaluationResult.model_construct(
        metrics=[], method=Method(judges=["p:one", "p:two", "p:three"])
    )
    scorers = evaluation_scorers(evaluation, [CaseResult(id="1", outputs=outputs)])
    results = compare_with_people(RoundFacts(**FINISHED), [Ballot("1", "x", "y", "a")], scorers)
    return {one.judge: (one.agreement, one.order_flips) for one in results}


def test_the_panel_is_the_median_of_first_pass_verdicts():
    def output(candidate, number, *scores):
        names = ("p:one", "p:two", "p:three")
        verdicts = [Verdict(judge=name, score=score) for name, score in zip(names, scores, strict=True)]
        return {"candidate": candidate, "pass": number, "verdicts": verdicts}

    outputs = [output("x", 1, 1, 0.5, None), output("x", 2, 0, 0, 0), output("y", 1, 0, 0.75, 0.5)]
    assert compared(outputs) == {"p:one": (1, None), "p:two": (0, None), "panel": (1, None)}


def test_a_pairwise_judge_is_compared_on_its_own_choices():
    def verdict(judge, opponent, first, second):
        both = Comparison(
            opponent=opponent, score=(first + second) / 2, shown_first=first, shown_second=second
        )
        return Verdict(judge=judge, score=0.5, comparisons=[both])

    outputs = [
        {"candidate": "x", "verdicts": [verdict("p:one", "y", 1, 1), verdict("p:two", "y", 1, 0)]},
        {"candidate": "y", "verdicts": [verdict("p:one", "x", 0, 0), verdict("p:two", "x", 1, 0)]},
    ]
    assert compared(outputs) == {"p:one": (1, 0), "p:two": (0, 1), "panel": (1, None)}


def test_a_real_panel_is_compared_with_the_people(cli, tmp_path):
    def judge(request):
        likes_right = request.protocol == "openai"
        return {"reason": request.protocol, "score": 5 if (b"RIGHT" in request.content) == likes_right else 2}

    rows = "".join(f"c{n},q{n},gpt-4o,RIGHT\nc{n},q{n},claude-x,other\n" for n in range(4))
    (tmp_path / "s.csv").write_text(f"id,input,candidate,output\n{rows}")
    votes = "".join(f"c{n},gpt-4o,claude-x,a\n" for n in range(4))
    (tmp_path / "votes.csv").write_text(f"case,a,b,choice\n{votes}")
    with MockProvider(judge) as mock:
        cli("eval", "s.csv", "--judge", "openai:gpt-4o", "--judge", "anthropic:claude-x", env=mock.env)
    cli("votes", "s", "votes.csv")
    found = {one["judge"]: one for one in json.loads(cli("report", "s", "--json").stdout)["judges"]}
    assert {name: (one["agreement"], one["own_lab"]) for name, one in found.items()} == {
        "openai:gpt-4o": (1, ["gpt-4o"]),
        "anthropic:claude-x": (0, ["claude-x"]),
        "panel": (0, ["claude-x", "gpt-4o"]),
    }
    assert found["anthropic:claude-x"]["disputes"][0]["judge_reasons"][0]["text"] == "anthropic"


def test_a_small_round_on_what_changed_does_not_displace_the_large_one(make_study):
    study = make_study(two_candidates(12))
    large = review(study)
    study = make_study([{"id": "c1", "input": "q1", "candidate": "new", "output": "better"}])
    review(study, only_new=True, picks="better")
    evaluate(study)
    report = build_report(study)
    pushed = recompute(SentReport.model_validate_json(report.model_dump_json()), file="report.json")
    for one in (report, pushed):
        assert [(judge.review_id, judge.n_items) for judge in one.judges] == [(large.id, 11)]


def test_no_jump_link_leads_to_an_empty_review(make_study):
    study = make_study(two_candidates())
    voted, empty = review(study), open_round(study=study, plan=RoundPlan(), actor=OPERATOR)
    page = render_html(build_report(study))
    assert [f'href="#review-{one.id}"' in page for one in (voted, empty)] == [True, False]
