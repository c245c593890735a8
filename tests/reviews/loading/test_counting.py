"""Every place that shows a round's votes gives the same count."""

import re

import pytest
from django.test import Client

from evaluations.readers import votes_from_rows
from evenhand.cli.commands.round import list_rounds
from reviews.exclusions import exclude_reviewer, reinstate_reviewer
from reviews.imported import import_votes
from reviews.links import release_quota, round_links
from teams.audit import OPERATOR
from tests.support.page_forms import visit
from tests.support.simulated_reviewers import grid, reviewers
from workspace.explorer.votes import standing_votes


@pytest.fixture
def counts(signed_in, api, capsys):
    def everywhere(round):
        study = round.study
        study.refresh_from_db()
        list_rounds(study.id, study.team)
        [review] = api.get(f"studies/{study.id}/report").json()["reviews"]
        progress = api.get(f"rounds/{round.id}").json()["progress"]
        assert (progress["n_skipped"], progress["n_reviewers"]) == (
            review["n_skipped"],
            review["n_reviewers"],
        )
        explored = standing_votes(study.id, study.dataset_version, [f"c{number}" for number in range(1, 9)])
        return {
            review["n_votes"],
            progress["n_votes"],
            sum(map(len, explored.values())),
            int(re.search(r"\t(\d+)( of \d+)? votes", capsys.readouterr().out)[1]),
            int(re.search(r"Votes\s*(\d+)", visit(signed_in, f"/rounds/{round.id}").text)[1]),
            int(re.search(r"candidates · (\d+)", visit(signed_in, f"/studies/{study.id}/rounds").text)[1]),
        }

    return everywhere


def test_counts_agree_through_changes_checks_and_exclusions(make_round, counts):
    round = make_round(grid(4), reviewers=3, checks=[{"input": "q", "better": "x", "worse": "y"}])
    first, second, third = reviewers(round)
    first.finish()
    first.send(first.last_pair(), "skip")
    second.finish("b")
    second.send(second.last_pair(), "tie")
    third.pair()
    assert counts(round) == {7}
    grounds = {"round": round, "reviewer": "Reviewer 1", "reason": "Hasty", "actor": OPERATOR}
    exclude_reviewer(**grounds)
    assert counts(round) == {4}
    reinstate_reviewer(**grounds)
    assert counts(round) == {7}


def test_counts_of_a_file_agree_after_an_exclusion(make_study, counts):
    study = make_study(grid(2))
    a, b = (row["candidate"] for row in grid(1))
    said = [("a", "Reviewer 1"), ("b", "Reviewer 2"), ("skip", "Reviewer 2"), ("tie", None)]
    rows = [{"case": "c1", "a": a, "b": b, "choice": choice, "reviewer": who} for choice, who in said]
    import_votes(study=study, votes=votes_from_rows(rows).votes, name="votes.csv", actor=OPERATOR)
    round = study.rounds.get()
    assert counts(round) == {3}
    exclude_reviewer(round=round, reviewer="Reviewer 2", reason="Hasty", actor=OPERATOR)
    assert counts(round) == {2}


def test_a_released_quota_is_not_misreported(make_round, signed_in):
    round = make_round(grid(4), reviewers=2, votes_per_pair=1)
    absent = round_links(round)[1]
    release_quota(round=round, link_id=absent.id, actor=OPERATOR)
    assert "This link has nothing to review" in visit(Client(), absent.url).text
    reviewers(round)[0].finish()
    assert re.search(r"Reviewer 1\D*4 answered", visit(signed_in, f"/rounds/{round.id}").text)
    assert "all the votes it needs" in visit(Client(), absent.url).text
