import numpy as np
import pytest

from reviews.stats.facts import LeftOut, LeftOutPair
from reviews.stats.standings import work_out_standings
from tests.support.pooled_rounds import closed, ever_names_a_winner
from tests.support.vote_shorthand import cases, record, review_of


def changed(n_cases, candidate="beta"):
    return {"stale": True, "replaced": [(f"c{n}", candidate) for n in range(n_cases)]}


@pytest.mark.parametrize(
    "facts", [{}, {"ending": "early"}, {"adaptive": True, "ending": "budget", "votes_per_pair": 2}]
)
def test_a_pair_from_one_review_keeps_its_kind_of_interval(facts):
    first = review_of(cases(*["a a", "a b", "a tie", "a"] * 10), **facts)
    [other] = closed(record(3, 3, b="gamma"))
    standings = work_out_standings([first, other])
    assert standings.pairs[0].interval == pytest.approx(first.pairs[0].interval, abs=1e-12)
    assert standings.pairs[1].interval == pytest.approx(other.pairs[0].interval, abs=1e-12)
    assert (standings.pairs[0].confidence, standings.pairs[0].n_reviews) == (first.confidence, 1)


def test_a_pair_from_several_has_the_interval_of_one_adaptive_round():
    days = record(30, 10), record(25, 15, prefix="d")
    [pair] = work_out_standings(closed(*days)).pairs
    assert (pair.n_votes, pair.n_reviews, pair.interval_kind) == (80, 2, "anytime")
    assert pair.interval == review_of([*days[0], *days[1]], adaptive=True).pairs[0].interval


def test_one_vote_adds_to_a_finished_result():
    standings = work_out_standings(closed(record(130, 44), record(0, 1, prefix="d")))
    assert (standings.n_votes, standings.preferred) == (175, "alpha")


def test_only_closed_sampled_reviews_of_the_most_voted_question_count():
    reviews = [
        review_of(record(5, 0), id="file", source="imported", ending=None),
        review_of(record(5, 0, prefix="d"), id="default", question="Which answer is better?"),
        review_of(record(0, 9), id="other", question="Which is kinder?"),
        review_of(record(0, 50), id="chosen", sampled=False),
        review_of(record(0, 50), id="open", state="open", ending=None),
    ]
    standings = work_out_standings(reviews)
    assert (standings.question, standings.review_ids) == ("Which answer is better?", ["file", "default"])
    assert work_out_standings(reviews[1:]).question == "Which is kinder?"
    assert work_out_standings(reviews[3:]) is None


def test_a_named_reviewers_latest_vote_replaces_theirs_alone():
    first = record(4, 0, reviewer="Ann") + record(4, 0, reviewer="Ben") + record(4, 0)
    again = cases("a", "skip", a="beta", b="alpha", reviewer="Ann") + cases("b")
    standings = work_out_standings(closed(first, again))
    assert (standings.pairs[0].a_wins, standings.pairs[0].b_wins, standings.n_superseded) == (11, 2, 1)


def test_voting_everything_again_is_still_a_second_look():
    ballots = record(14, 4, reviewer="Ann")
    assert work_out_standings(closed(ballots)).preferred == "alpha"
    twice = work_out_standings(closed(ballots, ballots))
    assert (twice.n_votes, twice.preferred) == (18, None)


def test_an_exclusion_holds_in_its_own_review():
    votes = record(3, 0, reviewer="Ann") + record(2, 0, reviewer="Ben")
    first = review_of(votes, excluded=[{"reviewer": "Ann", "reason": "Too quick"}])
    assert work_out_standings([first, *closed(record(0, 1, reviewer="Ann"))]).n_votes == 3


def test_a_changed_case_is_a_loss_until_it_has_a_new_vote():
    first = review_of(record(30, 0), **changed(12))
    standings = work_out_standings([first])
    assert (standings.n_votes, standings.n_set_aside, standings.preferred) == (18, 12, None)
    assert (standings.held_back_by_changes, standings.held_back_by_errors) == (True, False)
    assert standings.pairs[0].interval == review_of(record(18, 0)).pairs[0].interval
    assert standings.pairs[0].interval_with_losses[0] == pytest.approx(
        review_of(record(18, 12)).pairs[0].interval[0]
    )
    mended = work_out_standings([first, *closed(record(12, 0))])
    assert (mended.n_set_aside, mended.pairs[0].n_changed, mended.preferred) == (12, 0, "alpha")


def test_a_stale_review_that_does_not_say_what_changed_is_set_aside_whole():
    standings = work_out_standings([review_of(record(30, 0), stale=True)])
    assert (standings.n_votes, standings.n_set_aside, standings.preferred) == (0, 30, None)


def test_an_error_that_two_reviews_met_is_one_loss_until_the_case_has_a_vote():
    pairs = [LeftOutPair(case=f"e{n}", a="alpha", b="beta", why="failed", errored="alpha") for n in range(20)]
    left_out = LeftOut(n_failed=20, only_errored={"alpha": {"beta": 20}}, pairs=pairs)
    reviews = closed(record(15, 0), record(15, 0, prefix="d"), left_out=left_out)
    standings = work_out_standings(reviews)
    assert (standings.left_out.only_errored, standings.held_back_by_errors) == ({"alpha": {"beta": 20}}, True)
    mended = work_out_standings([*reviews, review_of(record(18, 0, prefix="e"), id="rd_9")])
    assert (mended.left_out.only_errored, mended.preferred) == ({"alpha": {"beta": 2}}, "alpha")


@pytest.mark.parametrize("design", ["cases", "people", "same"])
def test_five_rounds_between_equals_seldom_name_a_winner(design):
    rng = np.random.default_rng(3)
    assert np.mean([ever_names_a_winner(rng, design, n_cases=25) for _ in range(80)]) <= 0.075
