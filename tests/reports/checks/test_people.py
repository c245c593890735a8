import io
import json

import pytest
from django.urls import reverse

from core.errors import BadInput
from core.schema import parse
from evaluations.readers.rows import Source
from evaluations.selectors import latest_evaluation
from reports.build import build_report
from reports.checks.comparison import counterpart
from reports.checks.policy import Policy
from reports.checks.rules import check
from reports.checks.runs import entrant, read_run
from tests.support.reported_studies import evaluate, import_rows, review, two_candidates
from workspace.baselines.checking import check_evaluation
from workspace.baselines.entrants import Entrants

WINS = {"min_win_rate": 0.6, "against": "old"}


def tagged(n_cases=24):
    """`new` is right, but for the last four cases, which are about refunds."""
    rows = two_candidates(n_cases, cost_usd=0.01, latency_ms=200, tags="general")
    for row in rows[-8:]:
        row |= {"tags": "refunds", "output": "wrong" if row["candidate"] == "new" else "right"}
    return rows


def saved(study):
    study.refresh_from_db()
    return build_report(study).to_json()


def results(study, candidate="new", reference=None, **policy):
    """Offline and, if the study has an evaluation, as the server checks it too."""
    wanted = parse(Policy, policy)
    now = entrant(read_run(Source("report.json", io.BytesIO(saved(study))), wanted), candidate)
    before = reference and counterpart(now, read_run(Source("before.json", io.BytesIO(reference))), None)
    rules = check(now, wanted, before).rules
    if (
        not reference
        and (evaluation := latest_evaluation(study))
        and not build_report(study).evaluation_is_stale
    ):
        assert check(Entrants().load(evaluation, candidate), wanted, None).rules == rules
    return {one.rule: one.result for one in rules}


def test_a_win_rate_is_held_to_its_lower_end(make_study):
    study = evaluate(make_study(two_candidates(10)))
    assert results(study, **WINS) == {"min_win_rate": "indeterminate"}
    review(study, limit=9)
    assert results(study, **WINS) == {"min_win_rate": "indeterminate"}
    review(study)
    assert results(study, min_win_rate=0.66, against="old") == {"min_win_rate": "pass"}
    assert results(study, min_win_rate=0.67, against="old") == {"min_win_rate": "fail"}
    assert results(study, "old", min_win_rate=0.1, against="new") == {"min_win_rate": "fail"}
    assert results(study, "old", **WINS) == {"min_win_rate": "indeterminate"}


def test_changed_outputs_need_new_votes_to_pass(make_study):
    study = make_study(two_candidates(20))
    review(study)
    assert results(study, **WINS) == {"min_win_rate": "pass"}
    make_study([{**row, "output": "reworded"} for row in two_candidates(6) if row["candidate"] == "new"])
    assert results(study, **WINS) == {"min_win_rate": "indeterminate"}
    review(study, only_new=True, picks="reworded")
    assert results(study, **WINS) == {"min_win_rate": "pass"}


def test_votes_alone_are_enough_for_a_rule_on_votes(voted):
    study = voted([("new", "old", "a")] * 20)
    assert results(study, **WINS, max_flag_rate=1, max_cost_usd=1, max_ungraded_rate=0) == {
        "max_ungraded_rate": "indeterminate",
        "min_win_rate": "pass",
        "max_flag_rate": "indeterminate",
        "max_cost_usd": "indeterminate",
    }
    with pytest.raises(BadInput, match="no evaluation"):
        results(study, min_quality=0.5)


def test_flags_are_a_share_of_what_links_showed(make_study):
    study = evaluate(make_study(tagged()))
    review(study, flag_other=True)
    for _ in range(2):
        assert results(study, max_flag_rate=4 / 24) == {"max_flag_rate": "pass"}
        assert results(study, max_flag_rate=0.16) == {"max_flag_rate": "fail"}
        import_rows(study, "a")


def test_cost_and_latency_are_bounded_where_they_are_missing(make_study):
    study = evaluate(make_study(tagged()))
    assert set(results(study, max_cost_usd=0.24, max_latency_ms=200).values()) == {"pass"}
    assert set(results(study, max_cost_usd=0.23, max_latency_ms=199).values()) == {"fail"}
    unmeasured = evaluate(make_study(two_candidates(), "unmeasured"))
    assert set(results(unmeasured, max_cost_usd=9, max_latency_ms=999).values()) == {"indeterminate"}


def test_a_tag_can_fail_where_the_whole_passes(make_study):
    study = evaluate(make_study(tagged()))
    review(study, flag_other=True)
    limits = {"min_quality": 0.8, "min_win_rate": 0.5, "max_flag_rate": 0.2, "max_cost_usd": 0.3}
    found = results(
        study, **limits, against="old", by_tag=dict.fromkeys(["refunds", "general", "typo"], limits)
    )
    assert {rule: result for rule, result in found.items() if result != "pass"} == {
        **dict.fromkeys((f"by_tag.refunds.{rule}" for rule in list(limits)[:3]), "fail"),
        "by_tag.typo": "indeterminate",
    }
    assert len(found) == 13


def test_a_regression_on_a_tag(make_study):
    before = saved(evaluate(make_study([{**row, "output": "right"} for row in tagged()])))
    study = evaluate(make_study(tagged()))
    found = results(study, reference=before, max_regression=0.2, by_tag={"refunds": {"max_regression": 0.2}})
    assert found == {"max_regression": "pass", "by_tag.refunds.max_regression": "fail"}


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({"min_win_rate": 0.5}, "needs `against`"),
        ({"by_tag": {"x": {"min_win_rate": 0.5}}}, "needs `against`"),
        ({"min_cases": 1, "against": "old"}, "only with min_win_rate"),
        ({"by_tag": {"x": {}}}, "no rule"),
        ({"by_tag": {}}, "by_tag"),
        ({"min_cases": 1, "min_rating": None}, "min_rating"),
        ({"min_rating": {"safe": True}}, "min_rating"),
        ({"max_cost_usd": None}, "must be a number"),
    ],
)
def test_a_policy_that_could_not_be_meant_is_refused(policy, cause):
    with pytest.raises(BadInput, match=cause):
        parse(Policy, policy)


def test_the_baseline_tab_listens_as_votes_come_in(make_study, signed_in):
    study = evaluate(make_study(tagged()))
    evaluation = latest_evaluation(study)
    address = reverse("workspace:accept_baseline", args=[study.id, evaluation.id])
    typed = {"after": 0, "candidate": "old", "min_win_rate": 0.5, "against": "old"}
    assert "The text" in signed_in.post(address, typed | {"by_tag": "general: {"}).text
    assert signed_in.post(address, typed | {"by_tag": "general: {min_cases: 20}"}).status_code == 302
    assert "general: {min_cases: 20}" in signed_in.get(address).text

    assert check_evaluation(evaluation=evaluation).result == "indeterminate"
    review(study)
    assert check_evaluation(evaluation=evaluation).result == "pass"
    page = signed_in.get(reverse("workspace:baseline", args=[study.id]), {"candidate": "new"}).text
    assert "The lower end of the win rate against old" in page

    make_study([{"id": "c0", "input": "q0", "candidate": "new", "output": "reworded"}])
    evaluation.study.refresh_from_db()
    assert check_evaluation(evaluation=evaluation, candidate="new").result == "indeterminate"


def test_a_rating_is_held_to_its_mean(cli):
    rows = "".join(f"c{n},q{n},{'hard' if n < 2 else 'easy'},wrong,right\n" for n in range(10))
    (cli.folder / "s.csv").write_text(f"id,input,tags,old,new\n{rows}")
    rated = "".join(f"c{n},new,safe,{'no' if n < 2 else 'yes'}\nc{n},new,clear,4\n" for n in range(10))
    (cli.folder / "rated.csv").write_text(f"case,candidate,question,value\n{rated}")
    cli("eval", "s.csv")
    cli("votes", "s", "rated.csv")
    (cli.folder / "report.json").write_text(cli("report", "s", "--json").stdout)
    policy = {
        "min_rating": {"safe": 0.8, "clear": 4.1, "kind": 1},
        "by_tag": {"hard": {"min_rating": {"safe": 0.8}}},
    }
    (cli.folder / "policy.json").write_text(json.dumps(policy))
    done = cli("check", "report.json", "--policy", "policy.json", "--candidate", "new", "--json", code=1)
    assert [one["result"] for one in json.loads(done.stdout)["rules"]] == [
        "pass",
        "fail",
        "indeterminate",
        "fail",
    ]


def test_ratings_of_unchanged_outputs_stand_beside_a_later_review(make_study, api):
    study = evaluate(make_study(two_candidates(10)))
    review(study)

    def rate(values):
        rows = [
            {"case": f"c{n}", "candidate": "new", "question": "safe", "value": value, "reviewer": "R"}
            for n, value in enumerate(values)
        ]
        assert api.post(f"studies/{study.id}/votes", {"votes": rows}).status_code == 201

    def outcomes(*bars):
        wanted = [parse(Policy, {"min_rating": {"safe": bar}}) for bar in bars]
        runs = (read_run(Source("report.json", io.BytesIO(saved(study))), one) for one in wanted)
        return [check(entrant(run, "new"), one, None).result for run, one in zip(runs, wanted, strict=True)]

    rate(["no"] * 6 + ["yes"] * 4)
    make_study([{"id": "c0", "input": "q0", "candidate": "new", "output": "reworded"}])
    assert outcomes(0.4, 0.5, 0.6) == ["pass", "indeterminate", "fail"]
    rate(["yes"])
    assert outcomes(0.5, 0.6) == ["pass", "fail"]
    report = json.loads(saved(study))
    [safe] = report["standings"]["ratings"][0]["candidates"]
    assert (safe["mean"], safe["n_cases"]) == (0.5, 10)
    assert "yes for new on 50% of cases" in report["headline"]
