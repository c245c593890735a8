"""What the planner and the round's form suggest, and which votes the explorer takes to stand."""

import pytest

from reports.build import build_report
from reviews.stats.sequential.planner import plan_round
from tests.support.html_parsing import parse
from tests.support.reported_studies import review, two_candidates
from workspace.explorer.votes import standing_votes


@pytest.mark.parametrize(
    ("n_reviewers", "n_cases", "helps"), [(2, 500, True), (50, 100, False), (2, 10, False), (0, 500, None)]
)
def test_more_reviewers_are_advised_when_few_share_many_cases(n_reviewers, n_cases, helps):
    plan = plan_round(n_candidates=2, n_cases=n_cases, n_reviewers=n_reviewers)
    assert plan.more_reviewers_help is helps
    assert ("more reviewers would help more than more cases" in plan.sentence) is bool(helps)


def test_the_form_offers_only_what_is_new_once_votes_stand(make_study, signed_in):
    def offered():
        page = parse(signed_in.get(f"/studies/{study.id}/rounds/new").content)
        against = page.xpath("//select[@name='against']/option[@selected]/@value")
        return bool(page.xpath("//input[@name='only_new'][@checked]")), "".join(against)

    study = make_study(two_candidates())
    assert offered() == (False, "")
    review(study, reviewers=1)
    assert offered() == (True, "")
    make_study([row | {"candidate": "newest", "output": "other"} for row in two_candidates()[::2]])
    assert offered() == (True, "new")


def test_the_explorer_and_the_standings_agree_on_which_inputs_changed(make_study):
    study = make_study(two_candidates())
    review(study, reviewers=1)
    inputs = {"c0": " q0\n", "c1": "\u00a0q1\t", "c2": "another", "c3": "q 3"}
    make_study([row | {"input": inputs.get(row["id"], row["input"])} for row in two_candidates()])
    study.refresh_from_db()
    votes = standing_votes(study.id, study.dataset_version, [f"c{n}" for n in range(12)])
    assert {case for case, [vote] in votes.items() if not vote.same_text} == {"c2", "c3"}
    assert build_report(study).standings.n_set_aside == 2
