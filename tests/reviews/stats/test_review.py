import json
import subprocess
import sys

import pytest

from reviews.stats.facts import Ballot, LeftOut, LeftOutPair
from reviews.stats.results import Review
from reviews.stats.summary import summarise
from tests.support.vote_shorthand import cases, caveats_of, record, review_of


@pytest.mark.parametrize(
    ("facts", "preferred", "codes"),
    [
        ({}, "alpha", set()),
        ({"ending": "deadline"}, "alpha", set()),
        ({"source": "imported", "ending": None}, "alpha", {"imported_votes"}),
        ({"state": "open", "ending": None}, None, {"review_open"}),
        ({"ending": "early"}, "alpha", {"closed_early"}),
        ({"stale": True}, "alpha", {"stale_review"}),
        ({"n_masks": 3}, "alpha", {"masked_names"}),
    ],
)
def test_the_rounds_facts_decide_whether_it_names_a_preference_and_with_what_caveats(facts, preferred, codes):
    review = review_of(record(35, 5), **facts)
    assert (review.preferred, review.interim, review.leader) == (preferred, preferred is None, "alpha")
    assert set(caveats_of(review)) == codes


def test_the_preferred_candidate_must_clearly_beat_every_other():
    over_beta = record(20, 0)
    assert review_of(over_beta + record(20, 0, b="gamma")).preferred == "alpha"
    assert review_of(over_beta + record(11, 9, b="gamma")).preferred is None
    assert review_of(over_beta + record(20, 0, a="beta", b="gamma")).preferred is None
    assert review_of(over_beta, candidates=["alpha", "beta", "gamma"]).preferred is None


@pytest.mark.parametrize(("winner", "loser"), [("alpha", "beta"), ("beta", "alpha")])
@pytest.mark.parametrize(("errors", "holds"), [(1, True), (4, True), (5, False), (60, False)])
def test_a_case_on_which_only_the_leader_errored_counts_as_a_lost_vote(winner, loser, errors, holds):
    assert (review_of(record(14, errors)).preferred == "alpha") == holds
    left_out = LeftOut(n_failed=errors, only_errored={winner: {loser: errors}})
    review = review_of(record(14, 0, a=winner, b=loser), left_out=left_out)
    assert (review.preferred, review.held_back_by_errors) == (winner if holds else None, not holds)
    assert review.n_votes == 14


def test_a_rivals_errors_win_nothing():
    left_out = LeftOut(n_failed=50, only_errored={"beta": {"alpha": 50}})
    assert review_of(record(14, 6), left_out=left_out).preferred is None


def test_left_out_pairs_stand_apart_from_votes():
    listed = [LeftOutPair(case="c9", a="alpha", b="beta", why="identical")]
    review = review_of(record(2, 1), left_out=LeftOut(n_identical=4_000_000, pairs=listed))
    assert (review.left_out.n_identical, review.left_out.pairs) == (4_000_000, listed)
    assert (review.n_votes, review.pairs[0].ties) == (3, 0)


def test_flags_go_to_the_flagged_candidate_even_on_a_skip():
    ballots = [
        Ballot("1", "alpha", "beta", "a", flag_b=True),
        Ballot("2", "beta", "alpha", "skip", flag_a=True),
        Ballot("3", "gamma", "beta", "both_bad", flag_a=True, flag_b=True),
    ]
    assert review_of(ballots).flags == {"alpha": 0, "beta": 3, "gamma": 1}


def test_each_reviewer_has_their_own_win_rates():
    ballots = record(3, 1, reviewer="R2") + cases("a", "tie", "skip", a="beta", b="alpha", reviewer="R1")
    review = review_of(ballots + record(1, 0) + cases("skip", reviewer="R3"))
    assert [(r.reviewer, r.n_votes, r.skipped, r.win_rates) for r in review.reviewers] == [
        ("R1", 2, 1, {"alpha": 0.25, "beta": 0.75}),
        ("R2", 4, 0, {"alpha": 0.75, "beta": 0.25}),
        ("R3", 0, 1, {}),
    ]
    assert review.n_reviewers == 2


@pytest.mark.parametrize(("a", "b"), [("alpha", "beta"), ("beta", "alpha")])
@pytest.mark.parametrize(
    ("keen", "others", "needed"),
    [("R1", (5, 5), ["R1"]), ("R1", (6, 5), []), ("R1", (0, 0), ["R1"]), (None, (5, 5), [])],
)
def test_a_lead_that_rests_on_one_known_person_is_called_out(a, b, keen, others, needed):
    review = review_of(record(40, 0, a=a, b=b, reviewer=keen) + record(*others, a=a, b=b, reviewer="R2"))
    assert (review.preferred, review.lead_rests_on) == (a, needed)
    assert ("reviewer_dependent" in caveats_of(review)) == bool(needed)


def test_a_small_sample_is_counted_in_cases():
    assert "only 29 cases" in caveats_of(review_of(cases(*["a a tie"] * 29)))["small_sample"]
    assert "small_sample" not in caveats_of(review_of(record(20, 10)))


@pytest.mark.parametrize("candidates", [[], ["alpha"], ["alpha", "beta"]])
def test_a_round_without_votes_measures_nothing(candidates):
    review = review_of([], candidates=candidates)
    assert (review.n_votes, review.preferred, review.leader, review.pairs) == (0, None, None, [])
    assert [(rank.strength, rank.interval) for rank in review.ranking] == [(None, None)] * len(candidates)
    assert (review.agreement.alpha, review.agreement.raw, caveats_of(review)) == (None, None, {})


def test_a_review_can_be_worked_out_again_from_its_json():
    review = review_of(
        [*record(9, 2, reviewer="R1"), Ballot("x", "beta", "alpha", "a", "R2", "Clearer", True)]
    )
    text = review.model_dump_json()
    assert json.loads(text)["votes"][-1]["reason"] == "Clearer"
    loaded = Review.model_validate_json(text)
    assert summarise(loaded, loaded.votes) == review
    assert summarise(loaded, loaded.votes, evidence=False) == review.model_copy(update={"votes": []})


def test_results_and_caveats_load_without_numpy():
    code = "import sys, reviews.stats.results, reviews.stats.caveats; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
