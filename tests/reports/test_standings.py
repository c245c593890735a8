import json

import pytest

from reports.build import build_report
from reports.figures.decision_evidence import cited_evidence
from reports.rendering.markdown import render_markdown
from reviews.rounds import close_round
from teams.audit import OPERATOR
from tests.support.published_records import checked, envelope_of, payload_of
from tests.support.reported_studies import review, two_candidates
from workspace.data_changes import remove_data

FIGURES = ("question", "n_votes", "n_set_aside", "preferred", "pairs", "ranking")


@pytest.fixture
def week(make_study):
    """A finished round, a changed output, and one vote in a round that was closed early."""
    study = make_study(two_candidates(30))
    review(study, reviewers=["Ann", "Ben", "Cy"], reason="Secret reason")
    make_study([{"id": "c0", "input": "q0", "candidate": "new", "output": "reworded"}])
    close_round(round=review(study, limit=1, reviewers=["Di"], votes_per_pair=1), actor=OPERATOR)
    study.refresh_from_db()
    return study


def test_the_standings_are_behind_the_headline_the_table_and_a_decision(week):
    review(week, limit=3, picks="wrong")
    report = build_report(week)
    assert (report.standings.n_votes, report.standings.n_set_aside) == (88, 3)
    assert report.headline.startswith("These 4 reviewers chose new 8")
    assert cited_evidence(report, 0).preferred == "new"
    text = render_markdown(report)
    assert "From 2 closed reviews" in text
    assert "88 votes" in text.partition("## Standings")[0]
    assert len(report.lead_votes()) == 88


def test_an_open_round_leads_only_when_there_is_nothing_else(make_study):
    study = make_study(two_candidates())
    review(study, limit=3)
    report = build_report(study)
    assert (report.standings, report.lead_review) == (None, report.reviews[0])


@pytest.mark.parametrize("receipts", [True, False])
def test_a_record_with_standings_verifies_offline(week, api, receipts):
    live = api.get("studies/study/report").json()["standings"]
    record = api.post("studies/study/records", {"show_receipts": receipts}).json()
    payload = payload_of(record)
    assert {name: payload["standings"][name] for name in FIGURES} == {name: live[name] for name in FIGURES}
    assert checked(envelope_of(record)).problems == []
    assert ('"c0"' in json.dumps(payload), '"Ann"' in json.dumps(payload)) == (receipts, receipts)


def test_a_pushed_report_gets_the_same_standings(week, api):
    report = api.get("studies/study/report").json()
    sent = report | {"standings": report["standings"] | {"preferred": "old"}}
    assert api.post("pushes", {"report": sent, "study": "pushed"}).status_code == 201
    pushed = api.get("studies/pushed/report").json()["standings"]
    assert {name: pushed[name] for name in FIGURES} == {name: report["standings"][name] for name in FIGURES}


def test_a_removed_candidate_leaves_the_standings(make_study):
    third = [{**row, "candidate": "third", "output": "bad"} for row in two_candidates()[::2]]
    study = make_study(two_candidates() + third)
    review(study)
    remove_data(study=study, candidates=["third"], actor=OPERATOR)
    study.refresh_from_db()
    standings = build_report(study).standings
    assert ([one.candidate for one in standings.ranking], standings.preferred) == (["new", "old"], "new")
